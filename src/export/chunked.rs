//! Anything that can be meshed whole, a chunk at a time.

use glam::IVec3;

use super::choices::{Colours, Export};
use crate::mesh::{Bodies, Mesh, Mesher, Quad, join_bodies};
use crate::voxel::{AIR, Look, PaddedChunk, Palette};

/// Voxels in parts, which threads can share out.
pub(crate) trait Chunked: Sync {
    fn palette(&self) -> &Palette;

    fn parts(&self) -> usize;

    /// Puts each chunk of a part into `chunk` in turn, and calls `visit` with its lowest voxel.
    fn for_each_chunk(
        &self,
        part: usize,
        chunk: &mut PaddedChunk,
        visit: &mut dyn FnMut(IVec3, &PaddedChunk),
    );
}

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

/// For each material, the first that a file need not tell from it but by colour.
pub(super) fn classes(palette: &Palette, colours: Colours) -> [u8; 256] {
    // Vertex colours cannot tint what a material emits.
    let essence = |look: Look| Look {
        colour: if colours == Colours::Vertex { look.colour } else { [0; 3] },
        pattern: Default::default(),
        ..look
    };
    let class = |look: Look| (1..=u8::MAX).find(|&first| essence(palette[first]) == essence(look));
    palette.0.map(|look| class(look).filter(|_| look.kind() != "matte").unwrap_or(0))
}

/// Meshes parts, with memory of its own. Each thread needs one.
pub(crate) struct PieceMaker {
    mesher: Mesher,
    palette: Palette,
    bodies: Bodies,
    export: Export,
    chunks: [PaddedChunk; 2],
    mesh: Mesh,
}

impl PieceMaker {
    /// The mesher is told which materials are translucent.
    pub fn new(mesher: Mesher, palette: &Palette, export: Export) -> Self {
        let mesher = match export.is_solid {
            true => mesher.with_ao(false).with_translucent([]),
            false => mesher.with_translucent(palette.translucent()),
        };
        // By shape alone, glass that differs only in colour has no faces inside it.
        let mut bodies = Bodies::of_water(palette);
        if export.colours == Colours::Baked {
            let class = classes(palette, Colours::Baked);
            let glass =
                palette.translucent().map(usize::from).filter(|&material| bodies.0[material] == 0);
            Vec::from_iter(glass)
                .into_iter()
                .for_each(|material| bodies.0[material] = class[material]);
        }
        Self {
            bodies,
            mesher,
            palette: palette.clone(),
            export,
            chunks: Default::default(),
            mesh: Mesh::default(),
        }
    }

    /// `watch` sees each chunk too.
    pub fn make(
        &mut self,
        voxels: &dyn Chunked,
        part: usize,
        mut watch: impl FnMut(IVec3, &PaddedChunk),
    ) -> Vec<Piece> {
        let (Self { mesher, palette, bodies, export, chunks: [chunk, changed], mesh }, mut pieces) =
            (self, Vec::new());
        voxels.for_each_chunk(part, chunk, &mut |origin, chunk| {
            watch(origin, chunk);
            let mut mesh_as = |materials: Option<[u8; 256]>| {
                if let Some(materials) = materials {
                    let cells = changed.as_bytes_mut().iter_mut().zip(chunk.as_bytes());
                    cells.for_each(|(new, &old)| *new = materials[usize::from(old)]);
                }
                let chunk = if materials.is_some() { &*changed } else { chunk };
                mesher.mesh(chunk, mesh);
                join_bodies(mesh, chunk, bodies);
                mesh.quads().to_vec()
            };
            let mut quads = mesh_as(
                export.is_solid.then(|| std::array::from_fn(|material| material.min(1) as u8)),
            );
            let is_glass = |material: u8| palette[material].opacity < 1.0;
            if export.is_watertight
                && !export.is_solid
                && palette.translucent().any(|glass| chunk.as_bytes().contains(&glass))
            {
                // Alone, glass has faces towards what is opaque too.
                quads.retain(|quad| !is_glass(quad.material()));
                quads.extend(mesh_as(Some(std::array::from_fn(|id| {
                    if is_glass(id as u8) { id as u8 } else { AIR }
                }))));
            }
            pieces.push(Piece { origin, quads });
        });
        pieces
    }
}
