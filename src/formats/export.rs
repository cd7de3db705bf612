//! The mesh of a whole model, and what both writers need of it.

use std::fmt;

use glam::IVec3;

use crate::mesh::Quad;
use crate::voxel::{Face, Look, Palette};

/// The quads of one chunk.
pub(crate) struct Piece {
    pub origin: IVec3,
    pub quads: Vec<Quad>,
}

impl Piece {
    pub fn faces(&self) -> u64 {
        self.quads.iter().map(|quad| u64::from(quad.area())).sum()
    }
}

/// The mesh of a whole [`Model`](crate::Model). Files have y up, one unit a voxel, and the low
/// corner of the model at the origin.
pub struct ModelMesh {
    pub(crate) pieces: Vec<Piece>,
    pub(crate) palette: Palette,
}

/// The quads that share a material in a file. Colours are in the vertices, so all matte quads are
/// one batch, and each glass or emissive colour is another.
pub(super) struct Primitive<'a> {
    pub name: String,
    /// Absent for the matte batch.
    pub look: Option<Look>,
    /// Each with the origin of its chunk.
    runs: Vec<(IVec3, &'a [Quad])>,
}

/// A quad as a file holds it. Its triangles are corners `0 1 2` and `0 2 3`.
pub(super) struct PlacedQuad {
    pub face: Face,
    pub material: u8,
    /// The position and occlusion of each corner.
    pub corners: [([u32; 3], u8); 4],
}

impl Primitive<'_> {
    pub fn len(&self) -> usize {
        self.runs.iter().map(|(_, quads)| quads.len()).sum()
    }

    pub fn quads(&self) -> impl Iterator<Item = PlacedQuad> {
        self.runs.iter().flat_map(|&(origin, quads)| {
            quads.iter().map(move |quad| PlacedQuad {
                face: quad.face(),
                material: quad.material(),
                corners: quad.vertices().map(|vertex| {
                    (
                        std::array::from_fn(|axis| {
                            (origin[axis] + i32::from(vertex.position()[axis])) as u32
                        }),
                        vertex.ao(),
                    )
                }),
            })
        })
    }
}

impl ModelMesh {
    /// `low` is the corner that goes to the origin.
    pub(crate) fn new(mut pieces: Vec<Piece>, low: IVec3, palette: &Palette) -> Self {
        pieces.iter_mut().for_each(|piece| piece.origin -= low);
        Self { pieces, palette: palette.clone() }
    }

    /// The number of quads. Each is two triangles.
    pub fn quads(&self) -> u64 {
        self.pieces.iter().map(|piece| piece.quads.len() as u64).sum()
    }

    /// The number of voxel faces that the quads cover.
    pub fn faces(&self) -> u64 {
        self.pieces.iter().map(Piece::faces).sum()
    }

    /// The batches that have quads.
    pub(super) fn batches(&self) -> Vec<Primitive<'_>> {
        let batch = |material: usize| {
            let look = self.palette.0[material];
            let (name, look) = match material {
                0 => ("matte".to_owned(), None),
                _ => (format!("{}_{material}", look.kind()), Some(look)),
            };
            Primitive { name, look, runs: Vec::new() }
        };
        let mut batches: Vec<Primitive> = (0..256).map(batch).collect();
        let place = |quad: &Quad| {
            let look = self.palette[quad.material()];
            if look.opacity < 1.0 || look.emission > 0.0 { usize::from(quad.material()) } else { 0 }
        };
        for piece in &self.pieces {
            for run in piece.quads.chunk_by(|a, b| place(a) == place(b)) {
                batches[place(&run[0])].runs.push((piece.origin, run));
            }
        }
        batches.retain(|batch| !batch.runs.is_empty());
        batches
    }

    /// For each material and level of occlusion, `encode` of its colour in linear light. It is
    /// darkened as the renderer darkens it.
    pub(super) fn shades<T>(&self, encode: impl Fn([f32; 3]) -> T) -> Vec<[T; 4]> {
        let shades = |look: &Look| {
            [0.4, 0.6, 0.8, 1.0].map(|light| encode(look.linear().map(|part| part * light)))
        };
        self.palette.0.iter().map(shades).collect()
    }
}

impl fmt::Debug for ModelMesh {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ModelMesh").field("quads", &self.quads()).finish_non_exhaustive()
    }
}
