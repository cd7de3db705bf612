//! Packs a chunk's mesh for the GPU. Quads are sorted into groups by kind and direction, and large
//! groups into tiles, so that the renderer can cull each range separately.

use std::ops::Range;

use bitvox_core::{CatalogueMirror, ChunkKey, Climates};
use bitvox_mesh::{
    AIR, AlphaMode, Face, Facet, Mesh, PADDED, PaddedChunk, PaddedSkirts, Patch, Patches, Quad,
    SkirtMaterials,
};
use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::meshing::{DrawMode, MeshSettings, Packing};

/// The kinds of geometry in a chunk mesh. The first three are quads. The rest are patches: the
/// faces of Minecraft blocks that are not opaque cubes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum MeshPart {
    /// Quads of the opaque surface.
    Opaque,
    /// Quads of the translucent surface.
    Translucent,
    /// Hidden faces on the chunk's border, drawn only to close the seam with another level of
    /// detail.
    Cap,
    /// Opaque or alpha-tested patches that face exactly in their group's direction.
    Shape,
    /// Opaque or alpha-tested patches that may face in any direction.
    Slanted,
    /// Patches between leaf blocks, drawn only near the camera.
    Inner,
    /// Alpha-blended patches, such as water and glass.
    Blended,
}

impl MeshPart {
    /// Whether this part holds patches rather than quads.
    pub fn has_patches(self) -> bool {
        self as u8 >= Self::Shape as u8
    }

    /// Whether this part is alpha-blended with what is behind it.
    pub fn is_translucent(self) -> bool {
        matches!(self, Self::Translucent | Self::Blended)
    }
}

/// The geometry and biome tints that a chunk of Minecraft blocks has in addition to its opaque
/// cubes.
#[derive(Clone, Copy)]
pub(super) struct Shapes<'a> {
    pub patches: &'a Patches,
    pub facets: &'a [Facet],
    pub climates: &'a Climates,
}

/// What the ids of a chunk's quads mean.
#[derive(Clone, Copy)]
pub(super) enum QuadIds<'a> {
    Materials,
    /// Materials of a wide palette.
    WideMaterials,
    /// Minecraft's blocks, which come with the faces that are not quads.
    Blocks(Shapes<'a>),
}

/// The order in which the six directions are stored. For a camera above the chunk, in three of the
/// four quadrants, the visible directions are then adjacent and need only one draw call.
const FACE_ORDER: [Face; 6] =
    [Face::NegZ, Face::PosX, Face::PosY, Face::PosZ, Face::NegX, Face::NegY];
/// The number of tiles along each of a chunk's x and z axes.
const TILES_PER_SIDE: usize = 3;
/// A group with fewer quads than this stays one tile, because a draw call costs as much as dozens
/// of quads.
const MIN_QUADS_TO_TILE: usize = 192;

/// A contiguous range of a chunk's quads that are of one kind and face one direction.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct QuadGroup {
    /// The kind of geometry in the group.
    pub part: MeshPart,
    /// The direction in which the group's quads face.
    pub face: Face,
    /// The group's range of indices among the chunk's quads. Never empty.
    pub quads: Range<u32>,
    /// The minimum and maximum corners of the group's bounding box, in cells.
    pub bounds: [[i8; 3]; 2],
    /// The group's range of indices in [`ChunkMesh::tiles`]. If this `QuadGroup` is itself a tile,
    /// the range holds only its own index.
    pub tiles: Range<u16>,
}

/// One chunk's mesh, packed for the GPU, with the data needed to cull it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ChunkMesh {
    /// The chunk's position and level of detail.
    pub key: ChunkKey,
    /// The settings with which the chunk was meshed.
    pub meshing: MeshSettings,
    /// The layout of the quads in `words`.
    pub packing: Packing,
    /// The biome data that tints the chunk, if it is made of Minecraft blocks.
    pub climates: Option<Climates>,
    /// The packed quads.
    #[serde(with = "bitvox_mesh::raw")]
    pub words: Vec<u32>,
    /// The quads, grouped by kind and direction. Every quad is in exactly one group.
    pub groups: Vec<QuadGroup>,
    /// The groups subdivided along x and z, for finer culling of a chunk that is large on screen.
    pub tiles: Vec<QuadGroup>,
    /// Whether any face in the mesh gives off light.
    pub has_lamps: bool,
    /// The number of quads that are not caps.
    pub(super) quads: u32,
    /// The number of cell faces that the quads cover, not counting caps.
    pub(super) faces: u32,
    /// A bit for each side of the chunk on which some border cell is not opaque.
    pub(super) open: u8,
    /// The chunk is one material throughout, even at finer levels, so splitting it would add
    /// nothing.
    pub(super) is_featureless: bool,
}

impl ChunkMesh {
    fn empty(key: ChunkKey, meshing: MeshSettings) -> Self {
        Self {
            key,
            meshing,
            packing: Packing::Plain(meshing.draw_mode),
            climates: None,
            words: Vec::new(),
            groups: Vec::new(),
            tiles: Vec::new(),
            has_lamps: false,
            quads: 0,
            faces: 0,
            open: 0,
            is_featureless: false,
        }
    }

    /// The mesh of a chunk that is all one material. It has no surface, only caps.
    pub(super) fn uniform(
        key: ChunkKey,
        meshing: MeshSettings,
        material: u8,
        is_featureless: bool,
    ) -> Self {
        let mut packed = Self { is_featureless, ..Self::empty(key, meshing) };
        for face in Face::ALL {
            if material == AIR {
                packed.open |= 1 << face as u8;
            } else {
                packed.push_quads(MeshPart::Cap, face, &[PaddedSkirts::whole_side(face, material)]);
            }
        }
        packed
    }

    /// Packs a meshed chunk and adds its caps. `chunk` is needed only for the caps, so only its
    /// padding and the cells next to the padding are read.
    pub(super) fn pack(
        (key, meshing): (ChunkKey, MeshSettings),
        (mesh, ids): (&Mesh, QuadIds),
        chunk: &PaddedChunk,
        skirts: &mut PaddedSkirts,
        finish: SkirtMaterials,
    ) -> Self {
        let mut packed = Self::empty(key, meshing);
        let mut caps = Vec::new();
        let sides = Face::ALL.map(|face| {
            let start = caps.len();
            packed.open |= u8::from(skirts.add_side(chunk, face, finish, &mut caps)) << face as u8;
            start..caps.len()
        });
        let mut count = mesh.quads().len() + caps.len();
        if !matches!(ids, QuadIds::Materials) {
            packed.packing = Packing::for_wide_ids(meshing.draw_mode);
        }
        if let QuadIds::Blocks(Shapes { patches, climates, .. }) = ids {
            packed.climates = Some(climates.clone());
            count += patches.outer.len() + patches.inner.len();
        }
        packed.words.reserve_exact(count * packed.packing.words_per_quad() as usize);
        for face in FACE_ORDER {
            packed.push_quads(MeshPart::Opaque, face, mesh.opaque(face));
        }
        for face in FACE_ORDER {
            packed.push_quads(MeshPart::Translucent, face, mesh.translucent(face));
        }
        for face in FACE_ORDER {
            packed.push_quads(MeshPart::Cap, face, &caps[sides[face as usize].clone()]);
        }
        packed.quads = mesh.quads().len() as u32;
        packed.faces = mesh.quads().iter().map(|quad| quad.area()).sum();
        if let QuadIds::Blocks(shapes) = ids {
            packed.push_shapes(shapes);
        }
        packed
    }

    fn push_quads(&mut self, part: MeshPart, face: Face, quads: &[Quad]) {
        let packing = self.packing;
        let has_block_ids = self.climates.is_some() && part != MeshPart::Cap;
        self.push_group(part, face, quads, Quad::voxel, |quads, words| {
            match packing {
                Packing::Plain(DrawMode::Vertices) => {
                    words.extend(quads.iter().flat_map(|quad| quad.vertices().map(u32::from)))
                }
                _ if has_block_ids => write(
                    &Vec::from_iter(quads.iter().map(|quad| quad.with_block_flag())),
                    packing,
                    words,
                ),
                _ => write(quads, packing, words),
            }
            Quad::bounds(quads, face).map(|corner| corner.map(|at| at as i8))
        });
    }

    fn push_shapes(&mut self, Shapes { patches, facets, .. }: Shapes) {
        const PARTS: [MeshPart; 4] =
            [MeshPart::Shape, MeshPart::Slanted, MeshPart::Inner, MeshPart::Blended];
        let packing = self.packing;
        let mut groups = PARTS.map(|_| FACE_ORDER.map(|_| Vec::new()));
        let outer = patches.outer.iter().map(|patch| match &facets[patch.facet()] {
            facet if facet.alpha == AlphaMode::Blended => (patch, MeshPart::Blended, facet.face),
            facet if facet.is_slanted => (patch, MeshPart::Slanted, Face::PosY),
            facet => (patch, MeshPart::Shape, facet.face),
        });
        let inner =
            patches.inner.iter().map(|patch| (patch, MeshPart::Inner, facets[patch.facet()].face));
        for (&patch, part, face) in outer.chain(inner) {
            groups[part as usize - MeshPart::Shape as usize][face as usize].push(patch);
        }
        for (part, groups) in PARTS.into_iter().zip(&groups) {
            for face in FACE_ORDER {
                self.push_group(
                    part,
                    face,
                    &groups[face as usize],
                    Patch::voxel,
                    |patches, words| {
                        write(patches, packing, words);
                        let boxes =
                            patches.iter().map(|patch| patch.bounds(&facets[patch.facet()]));
                        let [low, high] = boxes.fold([Vec3::MAX, Vec3::MIN], |all, one| {
                            [all[0].min(one[0]), all[1].max(one[1])]
                        });
                        [low.floor(), high.ceil()]
                            .map(|corner| corner.to_array().map(|at| at as i8))
                    },
                );
            }
        }
        self.quads += patches.outer.len() as u32;
        self.faces += patches.outer.iter().map(|patch| patch.cell_count()).sum::<u32>();
    }

    /// Adds a group of quads or patches, split into tiles if it is large. `write` appends the packed
    /// words of one tile, and returns that tile's bounding box.
    fn push_group<T: Copy>(
        &mut self,
        part: MeshPart,
        face: Face,
        quads: &[T],
        voxel: impl Fn(T) -> [u8; 3],
        write: impl Fn(&[T], &mut Vec<u32>) -> [[i8; 3]; 2],
    ) {
        let first = self.tiles.len();
        let mut push_tile = |quads: &[T]| {
            if !quads.is_empty() {
                let start = self.words.len() as u32 / self.packing.words_per_quad();
                let range = start..start + quads.len() as u32;
                let bounds = write(quads, &mut self.words);
                let index = self.tiles.len() as u16;
                self.tiles.push(QuadGroup {
                    part,
                    face,
                    quads: range,
                    bounds,
                    tiles: index..index + 1,
                });
            }
        };
        if quads.len() < MIN_QUADS_TO_TILE {
            push_tile(quads);
        } else {
            let (sorted, starts) = sort_into_tiles(quads, voxel);
            for tile in starts.windows(2) {
                push_tile(&sorted[tile[0]..tile[1]]);
            }
        }
        let join = |a: QuadGroup, b: QuadGroup| {
            let corner = |end: usize, pick: fn(i8, i8) -> i8| {
                std::array::from_fn(|axis| pick(a.bounds[end][axis], b.bounds[end][axis]))
            };
            QuadGroup {
                quads: a.quads.start..b.quads.end,
                tiles: a.tiles.start..b.tiles.end,
                bounds: [corner(0, i8::min), corner(1, i8::max)],
                ..a
            }
        };
        self.groups.extend(self.tiles[first..].iter().cloned().reduce(join));
    }

    /// Translates a remote worker's block ids and facets into those of our own catalogue.
    pub(super) fn renumber_blocks(&mut self, mirror: &CatalogueMirror) {
        if self.climates.is_none() {
            return;
        }
        let words_per_quad = self.packing.words_per_quad() as usize;
        for QuadGroup { part, quads, .. } in
            self.groups.iter().filter(|it| it.part != MeshPart::Cap)
        {
            let words = words_per_quad * quads.start as usize..words_per_quad * quads.end as usize;
            for pair in self.words[words].as_chunks_mut::<2>().0 {
                *pair = if part.has_patches() {
                    let patch: Patch = bytemuck::cast(*pair);
                    bytemuck::cast(patch.with_facet(mirror.facet(patch.facet())))
                } else {
                    let quad: Quad = bytemuck::cast(*pair);
                    bytemuck::cast(quad.with_id(mirror.id(quad.id())))
                };
            }
        }
    }

    /// The quads or the patches of a group. The mesh must have been packed for [`DrawMode::Quads`].
    pub(crate) fn unpack<T: bytemuck::Pod>(&self, group: &QuadGroup) -> impl Iterator<Item = T> {
        let pairs: &[[u32; 2]] = self.words.as_chunks().0;
        pairs[group.quads.start as usize..group.quads.end as usize]
            .iter()
            .map(|&pair| bytemuck::cast(pair))
    }

    /// The size of the packed quads in bytes.
    pub fn bytes(&self) -> u64 {
        size_of_val(&self.words[..]) as u64
    }
}

/// Appends two-word quads or patches to `words`: once each, or four times for
/// [`Packing::Repeated`].
fn write<T: bytemuck::Pod>(quads: &[T], packing: Packing, words: &mut Vec<u32>) {
    let once: &[u32] = bytemuck::cast_slice(quads);
    match packing {
        Packing::Plain(_) => words.extend_from_slice(once),
        Packing::Repeated => {
            words.extend(once.as_chunks::<2>().0.iter().flat_map(|&quad| [quad; 4]).flatten())
        }
    }
}

/// Sorts quads by tile with a counting sort. Also returns the index at which each tile starts,
/// followed by the total count.
fn sort_into_tiles<T: Copy>(
    quads: &[T],
    voxel: impl Fn(T) -> [u8; 3],
) -> (Vec<T>, [usize; TILES_PER_SIDE * TILES_PER_SIDE + 1]) {
    let tile = |quad: &T| {
        let [x, _, z] = voxel(*quad).map(|at| usize::from(at) * TILES_PER_SIDE / PADDED);
        x + TILES_PER_SIDE * z
    };
    let mut ends = [0; TILES_PER_SIDE * TILES_PER_SIDE + 1];
    for quad in quads {
        ends[tile(quad)] += 1;
    }
    for index in 1..ends.len() {
        ends[index] += ends[index - 1];
    }
    // Each tile is filled backwards from its end, which turns `ends` into the start indices.
    let mut sorted = quads.to_vec();
    for quad in quads {
        ends[tile(quad)] -= 1;
        sorted[ends[tile(quad)]] = *quad;
    }
    (sorted, ends)
}
