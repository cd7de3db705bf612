//! A finished chunk, in the form that a GPU takes.

use std::ops::Range;

use strum::{IntoStaticStr, VariantArray};

use crate::mesh::caps::{self, Finish, Translucents};
use crate::mesh::{Algorithm, Mesh, Quad};
use crate::voxel::{AIR, ChunkKey, Face, PADDED, PaddedChunk};

/// One of the two packed forms.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, IntoStaticStr, VariantArray,
)]
#[strum(serialize_all = "kebab-case")]
pub enum Form {
    /// Two words a quad, which the vertex shader pulls from a storage buffer.
    #[default]
    Quads,
    /// Four words a quad, in a vertex buffer.
    Vertices,
}

impl Form {
    /// Both.
    pub const ALL: [Self; Self::VARIANTS.len()] = *Self::VARIANTS.as_array().unwrap();

    /// The `u32`s that a quad takes.
    pub fn words(self) -> u32 {
        match self {
            Self::Quads => 2,
            Self::Vertices => 4,
        }
    }

    /// The name on the command line.
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// How chunks are meshed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Meshing {
    /// The mesher.
    pub algorithm: Algorithm,
    /// Whether to compute ambient occlusion.
    pub ao: bool,
    /// How the quads are packed.
    pub form: Form,
}

impl Default for Meshing {
    fn default() -> Self {
        Self { algorithm: Algorithm::default(), ao: true, form: Form::default() }
    }
}

/// The three kinds of quad in a chunk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// The opaque surface.
    Opaque,
    /// The translucent surface.
    Translucent,
    /// Hidden faces on the border, drawn only beside another level.
    Cap,
}

/// The order of the groups. From three of the four quarters above, those that show are in a row, and
/// so take one draw.
const ORDER: [Face; 6] = [Face::NegZ, Face::PosX, Face::PosY, Face::PosZ, Face::NegX, Face::NegY];
/// Tiles along x and along z in a chunk.
const TILES: usize = 3;
/// A group with fewer quads is one tile, since a draw costs as much as dozens of quads.
const WORTH_TILING: usize = 192;

/// Quads of one part that look in one direction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Group {
    /// Their kind.
    pub part: Part,
    /// Their direction.
    pub face: Face,
    /// Their places among the chunk's quads. Never empty.
    pub quads: Range<u32>,
    /// The lowest and the highest corner of a box around them, in cells.
    pub bounds: [[u8; 3]; 2],
    /// A number that no other group or tile of the chunk has.
    pub slot: u8,
}

/// All that is kept of a chunk.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ChunkMesh {
    /// Which chunk it is.
    pub key: ChunkKey,
    /// How it was meshed.
    pub meshing: Meshing,
    /// The packed quads.
    pub words: Vec<u32>,
    /// Every quad is in one group.
    pub groups: Vec<Group>,
    /// The same quads in smaller groups, for culling a chunk that looks large.
    pub tiles: Vec<Group>,
    /// Whether any of them gives off light.
    pub has_lamps: bool,
    /// The number of quads that are not caps.
    pub(super) quads: u32,
    /// The number of cell faces that those cover.
    pub(super) faces: u32,
    /// A bit for each side on which a border cell is not opaque.
    pub(super) open: u8,
    /// Every finer chunk inside is as featureless as this one.
    pub(super) is_featureless: bool,
}

impl ChunkMesh {
    fn empty(key: ChunkKey, meshing: Meshing) -> Self {
        let (words, groups, tiles) = (Vec::new(), Vec::new(), Vec::new());
        Self {
            key,
            meshing,
            words,
            groups,
            tiles,
            has_lamps: false,
            quads: 0,
            faces: 0,
            open: 0,
            is_featureless: false,
        }
    }

    pub(super) fn uniform(
        key: ChunkKey,
        meshing: Meshing,
        material: u8,
        is_featureless: bool,
    ) -> Self {
        let mut packed = Self { is_featureless, ..Self::empty(key, meshing) };
        for face in Face::ALL {
            if material == AIR {
                packed.open |= 1 << face as u8;
            } else {
                packed.push(Part::Cap, face, &[caps::whole_side(face, material)]);
            }
        }
        packed
    }

    pub(super) fn pack(
        key: ChunkKey,
        meshing: Meshing,
        mesh: &Mesh,
        chunk: &PaddedChunk,
        translucents: &Translucents,
        finish: Finish,
    ) -> Self {
        let mut packed = Self::empty(key, meshing);
        let mut caps = Vec::new();
        let sides = Face::ALL.map(|face| {
            let start = caps.len();
            packed.open |= u8::from(caps::cap_side(chunk, translucents, face, finish, &mut caps))
                << face as u8;
            start..caps.len()
        });
        packed
            .words
            .reserve_exact((mesh.quads().len() + caps.len()) * meshing.form.words() as usize);
        ORDER.into_iter().for_each(|face| packed.push(Part::Opaque, face, mesh.opaque(face)));
        ORDER
            .into_iter()
            .for_each(|face| packed.push(Part::Translucent, face, mesh.translucent(face)));
        ORDER
            .into_iter()
            .for_each(|face| packed.push(Part::Cap, face, &caps[sides[face as usize].clone()]));
        packed.quads = mesh.quads().len() as u32;
        packed.faces = mesh.quads().iter().map(|quad| quad.area()).sum();
        packed
    }

    fn push(&mut self, part: Part, face: Face, quads: &[Quad]) {
        let (first, slot) =
            (self.tiles.len(), (part as u8 * 6 + face as u8) * (1 + TILES * TILES) as u8);
        if quads.len() < WORTH_TILING {
            self.push_tile(part, face, slot + 1, quads);
        } else {
            let (sorted, starts) = sort_into_tiles(quads);
            for (slot, tile) in (slot + 1..).zip(starts.windows(2)) {
                self.push_tile(part, face, slot, &sorted[tile[0]..tile[1]]);
            }
        }
        let join = |a: Group, b: Group| {
            let corner = |end: usize, pick: fn(u8, u8) -> u8| {
                std::array::from_fn(|axis| pick(a.bounds[end][axis], b.bounds[end][axis]))
            };
            Group {
                quads: a.quads.start..b.quads.end,
                bounds: [corner(0, u8::min), corner(1, u8::max)],
                slot,
                ..a
            }
        };
        self.groups.extend(self.tiles[first..].iter().cloned().reduce(join));
    }

    fn push_tile(&mut self, part: Part, face: Face, slot: u8, quads: &[Quad]) {
        if quads.is_empty() {
            return;
        }
        let start = self.words.len() as u32 / self.meshing.form.words();
        let places = start..start + quads.len() as u32;
        self.tiles.push(Group {
            part,
            face,
            quads: places,
            bounds: Quad::bounds(quads, face),
            slot,
        });
        match self.meshing.form {
            Form::Quads => self.words.extend_from_slice(bytemuck::cast_slice(quads)),
            Form::Vertices => {
                self.words.extend(quads.iter().flat_map(|q| q.vertices().map(u32::from)))
            }
        }
    }

    /// The size of the packed quads.
    pub fn bytes(&self) -> u64 {
        size_of_val(&self.words[..]) as u64
    }
}

/// A counting sort. It also returns where each tile starts, and where the last one ends.
fn sort_into_tiles(quads: &[Quad]) -> (Vec<Quad>, [usize; TILES * TILES + 1]) {
    let tile = |quad: &Quad| {
        let [x, _, z] = quad.voxel().map(|at| usize::from(at) * TILES / PADDED);
        x + TILES * z
    };
    let mut ends = [0; TILES * TILES + 1];
    quads.iter().for_each(|quad| ends[tile(quad)] += 1);
    (1..ends.len()).for_each(|tile| ends[tile] += ends[tile - 1]);
    // Each tile fills from its end, which leaves that mark at its start.
    let mut sorted = quads.to_vec();
    for quad in quads {
        ends[tile(quad)] -= 1;
        sorted[ends[tile(quad)]] = *quad;
    }
    (sorted, ends)
}
