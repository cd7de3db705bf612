//! Binary greedy meshing, and the rest of what a voxel engine needs between its stored chunks and
//! its GPU.
//!
//! | To | Start at |
//! |---|---|
//! | Mesh cubes | [`Mesher`], with a [`ChunkView`] or padded [`Voxels`] |
//! | Mesh textured blocks, shapes and fluids | [`BlockTable`], [`BlockMesher`] |
//! | Find the chunks that an edit affects | [`dirty_chunks`] |
//! | Spread light | [`Lighter`] |
//! | Make levels of detail | [`Halver`], [`Mesher::mesh_skirts`] |
//! | Cast rays and collide | [`BlockTable::cast_ray`], [`BlockTable::collision_boxes`] |
//! | Draw with no cracks | [`PackedVertices`], [`shaders`], [`Triangles`] |
//!
//! The crate is safe Rust, and uses no files, threads or graphics API. It picks the best vector
//! instructions that the processor has at run time.
//!
//! # Example
//!
//! ```
//! use bitvox_mesh::{Algorithm, Face, Mesh, Mesher, PaddedChunk, Triangles};
//!
//! // Flat ground of material 1. Material 0 is air.
//! let chunk = PaddedChunk::from_fn(|_x, y, _z| if y < 20 { 1 } else { 0 });
//!
//! // Reuse the mesher and its outputs from chunk to chunk, and they stop allocating.
//! let mut mesher = Mesher::new(Algorithm::BinaryGreedy).with_ao(true);
//! let mut mesh = Mesh::default();
//! mesher.mesh(&chunk, &mut mesh);
//!
//! // The 62 × 62 top faces merge into one quad. The padding hides the sides.
//! assert_eq!(mesh.quads().len(), 1);
//! assert_eq!(mesh.quads()[0].face(), Face::PosY);
//! assert_eq!(mesh.quads()[0].size(), [62, 62]);
//!
//! // Upload the 8-byte quads as they are, or expand them to vertex and index buffers.
//! let mut triangles = Triangles::default();
//! triangles.fill(&mesh);
//! assert_eq!(triangles.opaque().positions.len(), 4);
//! assert_eq!(triangles.opaque().indices, [0, 1, 2, 0, 2, 3]);
//! ```
//!
//! To mesh an array of your own in place, with `u8` or `u16` ids in any axis order, borrow it as
//! [`Voxels`]. [`Mesher::with_blocks`] says which ids are translucent or have their own shape.
//!
//! # Padding
//!
//! [`Mesher::mesh_chunk`] pads stored chunks itself. Otherwise, the outermost layer of the input is
//! *padding*: a copy of the neighbouring chunks' voxels. It hides faces and casts ambient occlusion,
//! but gets no faces. So a 32³ chunk is a 34³ array, and the largest is 62³ in 64³. Positions in
//! the mesh count from the first voxel inside the padding.
//!
//! # Axes and winding
//!
//! Axes are right-handed, with y up. A face lies in a *slice*, a plane perpendicular to its normal.
//! The plane's two axes are called `u` and `v`. A quad's width runs along u and its height along v.
//!
//! ```text
//!       y             faces   u  v  slice         v
//!       │             ±x      z  y  x             3───2
//!       └── x         ±y      x  z  y             │   │
//!      ╱              ±z      x  y  z             0───1 u
//!     z
//! ```
//!
//! Corners and triangles always wind counter-clockwise when seen from outside. That is the order
//! `0 1 2 3` for faces towards −x, −y and +z. For the other three directions, the outside is behind
//! the square in the diagram, so the order is `0 3 2 1`.
//!
//! # Reading the source
//!
//! Start with `naive_culled`, which defines the result. Then read `naive_greedy` (the classic
//! algorithm), `plane_greedy` (its bitwise form) and `binary` (the two vectorised meshers).
//! `stored` gathers chunks that have no padding, `blocks` adds blocks that are not cubes, `world`
//! has light and levels of detail, and `draw` makes vertices. The repository's `docs/mesher.md` is a tutorial.

#![forbid(unsafe_code)]

mod ambient_occlusion;
mod binary;
mod bits;
mod blocks;
mod draw;
mod input;
mod mesh;
mod mesher;
mod naive_culled;
mod naive_greedy;
mod plane_greedy;
mod quad;
#[cfg(feature = "serde")]
#[doc(hidden)]
pub mod raw;
mod simd;
mod stored;
#[doc(hidden)]
pub mod trace;
mod voxel;
mod world;

pub use blocks::*;
pub use draw::*;
pub use mesh::Mesh;
pub(crate) use mesh::Opacity;
pub use mesher::{Algorithm, Mesher};
pub use quad::{Quad, Vertex};
pub use simd::InstructionSet;
pub use stored::{ChunkError, ChunkView, dirty_chunks};
pub use voxel::{AIR, Block, CHUNK, Face, Id, PADDED, PaddedChunk, Voxels, VoxelsError};
pub use world::*;
// For the other bitvox crates. Like every `#[doc(hidden)]` item, these may change in any release.
#[doc(hidden)]
pub use {binary::MeshStage, voxel::Layout};

/// Makes the example in the README into a test.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
