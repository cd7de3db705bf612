//! Sorts a chunk's mesh into *bricks* of 4×4×4 cells, which a ray can step through. Only the cells that
//! have a face are stored, so the mesher has already done the work of hiding faces and sloping water.
//!
//! | Texels | Words |
//! |---|---|
//! | One for each brick of the box round the cells, in the order x, z, y | 0 and 1: a bit for each cell, in the same order. 2: the index of the word of its first cell. 3: its distance to a brick that is not empty |
//! | Then a word for each cell | For an opaque cube, its surface word. Otherwise [`CELL_HAS_FACES`], the number of its faces in bits 22–30, and the index of their first texel |
//! | Then lists of [faces](super::faces) | Cells with the same faces share a list |
//!
//! Indices count from the chunk's first texel.

use bitvox_core::{Aabb, Catalogue, Palette};
use bitvox_mesh::{CHUNK, Face, Patch, Quad};
use foldhash::{HashMap, HashSet};
use glam::IVec3;

use super::Texel;
use super::distances::chebyshev_distances;
use super::faces::{IS_BLOCK, TracedFace};
use crate::stream::{ChunkMesh, MeshPart};

pub(super) const CELL_HAS_FACES: u32 = 1 << 31;
/// The most faces in one cell.
const MAX_FACES: usize = 511;
/// The most texels in a chunk. Faces that would not fit are left out, which takes a million different ones.
const MAX_TEXELS: usize = 1 << 22;
/// The cells of a chunk.
const CELLS: Aabb = Aabb { low: IVec3::ZERO, high: IVec3::splat(CHUNK as i32) };

/// The bricks of one chunk.
pub(super) struct Bricks {
    pub texels: Vec<Texel>,
    /// The box round the bricks that are not empty, counted in bricks.
    pub bounds: Aabb,
    /// Whether any cell has a list of faces.
    pub has_faces: bool,
}

/// A number that orders cells by their bricks, and then by their bits in those.
fn cell_key(cell: IVec3) -> u32 {
    let brick: IVec3 = cell >> 2;
    let inside = cell & 3;
    (inside.x | inside.z << 2 | inside.y << 4 | brick.x << 6 | brick.z << 10 | brick.y << 14) as u32
}

fn brick_of(key: u32) -> IVec3 {
    (IVec3::splat(key as i32) >> IVec3::new(6, 14, 10)) & 15
}

/// Each cell of a rectangle that starts at `first`, and lies across the direction `face`.
fn cells_of(first: [u8; 3], face: Face, [width, height]: [u8; 2]) -> impl Iterator<Item = IVec3> {
    let low = IVec3::from(first.map(i32::from));
    Aabb { low, high: low + IVec3::from(face.to_xyz(width.into(), height.into(), 1)) }.cells()
}

/// Collects the contents of cells.
#[derive(Default)]
struct Builder {
    /// The key of a cell, and a cube's surface word or [`CELL_HAS_FACES`] with an index into `faces`.
    entries: Vec<(u32, u32)>,
    faces: Vec<[Texel; 4]>,
    face_indices: HashMap<[Texel; 4], u32>,
}

impl Builder {
    fn add_cube(&mut self, quad: Quad, flags: u32) {
        let cells = cells_of(quad.voxel(), quad.face(), quad.size());
        self.entries.extend(cells.map(|cell| (cell_key(cell), u32::from(quad.id()) | flags)));
    }

    /// Adds a face to each of some cells, and to any of their neighbours in the chunk that it overhangs.
    fn add_face(&mut self, face: TracedFace, cells: &[IVec3]) {
        let [low, last] = face.cells();
        for offset in Aabb::from_corners(low, last).cells() {
            let Some(texels) = face.texels(offset) else { return };
            let index = *self.face_indices.entry(texels).or_insert_with(|| {
                self.faces.push(texels);
                self.faces.len() as u32 - 1
            });
            let reached =
                cells.iter().map(|cell| cell + offset).filter(|&cell| CELLS.contains(cell));
            self.entries.extend(reached.map(|cell| (cell_key(cell), CELL_HAS_FACES | index)));
        }
    }

    fn add_translucent(&mut self, quads: &[Quad], palette: &Palette) {
        let cells = |quad: &Quad| cells_of(quad.voxel(), quad.face(), quad.size());
        let filled = HashSet::from_iter(quads.iter().flat_map(cells));
        for quad in quads {
            // Between two kinds of glass, a ray meets only the front of the one that it enters.
            let normal = IVec3::from(quad.face().normal());
            let (inner, outer): (Vec<_>, Vec<_>) =
                cells(quad).partition(|cell| filled.contains(&(cell + normal)));
            for (cells, borders_air) in
                [(inner, false), (outer, true)].iter().filter(|it| !it.0.is_empty())
            {
                let appearance = &palette[quad.id()];
                self.add_face(
                    TracedFace::of_translucent_cell(
                        quad.face(),
                        quad.id(),
                        appearance,
                        *borders_air,
                    ),
                    cells,
                );
            }
        }
    }

    fn add_patch(&mut self, patch: Patch, catalogue: &Catalogue) {
        let facet = &catalogue.facets[patch.facet()];
        let cells = Vec::from_iter(cells_of(patch.voxel(), facet.face, patch.size()));
        for face in TracedFace::of_patch(patch, facet) {
            self.add_face(face, &cells);
        }
    }

    fn finish(mut self) -> Option<Bricks> {
        // In a cell, a cube comes before any face. A textured cube comes before its untextured cap.
        self.entries
            .sort_unstable_by_key(|&(key, word)| u64::from(key) << 32 | u64::from(word ^ IS_BLOCK));
        let cells = Vec::from_iter(self.entries.chunk_by(|a, b| a.0 == b.0));
        let bricks = cells.iter().map(|entries| brick_of(entries[0].0));
        let bounds = bricks.map(|brick| Aabb::from_corners(brick, brick)).reduce(Aabb::union)?;

        let first_list = bounds.volume() + cells.len().div_ceil(4);
        let mut texels = vec![[0; 4]; first_list];
        let mut lists = HashMap::default();
        for (word_index, entries) in (4 * bounds.volume()..).zip(cells) {
            let (key, mut word) = entries[0];
            if word & CELL_HAS_FACES != 0 {
                let indices =
                    entries.iter().take(MAX_FACES).map(|(_, word)| word & !CELL_HAS_FACES);
                word = *lists.entry(Vec::from_iter(indices)).or_insert_with_key(
                    |indices: &Vec<u32>| {
                        if texels.len() + 4 * indices.len() > MAX_TEXELS {
                            return CELL_HAS_FACES;
                        }
                        let first = texels.len() as u32;
                        texels.extend(indices.iter().flat_map(|&index| self.faces[index as usize]));
                        CELL_HAS_FACES | (indices.len() as u32) << 22 | first
                    },
                );
            }
            texels[word_index / 4][word_index % 4] = word;
            let brick = &mut texels[bounds.index_of(brick_of(key))];
            if brick[..2] == [0, 0] {
                brick[2] = word_index as u32;
            }
            brick[key as usize >> 5 & 1] |= 1 << (key & 31);
        }

        let grid = &mut texels[..bounds.volume()];
        let distances =
            chebyshev_distances(bounds.size(), grid.iter().map(|brick| brick[..2] == [0, 0]));
        for (brick, distance) in grid.iter_mut().zip(distances) {
            brick[3] = distance.into();
        }
        Some(Bricks { texels, bounds, has_faces: !lists.is_empty() })
    }
}

impl Bricks {
    /// The bricks of a mesh, with its caps on the sides that have a bit in `caps`. `None` if it is empty.
    pub fn new(
        mesh: &ChunkMesh,
        caps: u8,
        palette: &Palette,
        catalogue: Option<&Catalogue>,
    ) -> Option<Self> {
        let mut builder = Builder::default();
        let cube_flags = if mesh.climates.is_some() { IS_BLOCK } else { 0 };
        let mut translucent = Vec::new();
        for group in &mesh.groups {
            match (group.part, catalogue) {
                (MeshPart::Opaque, _) => {
                    for quad in mesh.unpack(group) {
                        builder.add_cube(quad, cube_flags);
                    }
                }
                (MeshPart::Cap, _) if caps >> group.face as u8 & 1 == 1 => {
                    for quad in mesh.unpack(group) {
                        builder.add_cube(quad, 0);
                    }
                }
                (MeshPart::Translucent, _) => translucent.extend(mesh.unpack::<Quad>(group)),
                (part, Some(catalogue)) if part.has_patches() => {
                    for patch in mesh.unpack(group) {
                        builder.add_patch(patch, catalogue);
                    }
                }
                _ => {}
            }
        }
        builder.add_translucent(&translucent, palette);
        builder.finish()
    }
}
