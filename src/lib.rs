//! Fast voxel meshing: an array of ids goes in, and packed quads or vertex buffers come out.
//!
//! ```
//! use bitvox::{Algorithm, Mesh, Mesher, PaddedChunk};
//!
//! let chunk = PaddedChunk::from_fn(|x, y, z| u8::from(y < 20 + (x + z) / 8));
//! let mut mesher = Mesher::new(Algorithm::BinaryGreedy).with_ao(true);
//! let mut mesh = Mesh::default();
//! mesher.mesh(&chunk, &mut mesh); // replaces the contents and reuses the memory
//!
//! for quad in mesh.quads() {
//!     let corners: [[u8; 3]; 4] = quad.corners(); // counter-clockwise from outside
//!     let ao: [u8; 4] = quad.ao(); // 0 dark to 3 open
//!     let packed: [u32; 4] = quad.vertices().map(u32::from);
//!     assert_eq!(quad.material(), 1);
//! }
//! ```
//!
//! To mesh chunks of your own, see [`ChunkView`], [`Voxels`] and [`BlockMesher`]; to
//! draw the result, [`Triangles`]. For an array of
//! any size, with no padding, see [`Volume`]. Depend on this crate with `default-features = false`
//! to leave out the renderer and its crates.
//!
//! # The pipeline
//!
//! ```text
//! source (terrain, model, edits) → padded chunk → mesher → quads → GPU arena → WGSL → pixels
//! ```
//!
//! The library is the middle of this pipeline: [`Voxels`] or a [`PaddedChunk`], [`Mesher`],
//! [`Mesh`] and [`Quad`]. [`Model`] reads MagicaVoxel scenes into chunks, and [`ModelMesh`] writes
//! glTF, OBJ and STL. The `bitvox` command runs the whole pipeline.
//!
//! # Glossary
//!
//! | Word | Meaning |
//! |---|---|
//! | voxel | A unit cube. |
//! | id | What a voxel is made of: a `u8` or a `u16`. |
//! | block | A kind of voxel: a [`Block`] says how an id meshes, and Minecraft's blocks have names. |
//! | material | An id that is a byte, as in a [`PaddedChunk`]. 0 is air. |
//! | cell | What one byte of a chunk stands for: a voxel, or a box of them at a coarser level. |
//! | chunk | Cells that are meshed together: up to 62³ inside padding, or 64³ in a [`ChunkView`]. |
//! | padding | One layer round a chunk, copied from its neighbours, so it can be meshed alone. |
//! | volume | An array of ids of any size, with air all round. It is meshed a chunk at a time. |
//! | row | Up to 64 cells in a line: one `u64` mask. |
//! | lane | A row of faces: a `u32` if the chunk is at most 32 wide and deep, and else a `u64`. |
//! | face | One visible side of a cell. |
//! | run | Faces side by side in a row that look alike. |
//! | quad | A rectangle of faces that look alike. |
//! | level | How coarse a chunk is: its cells are 2^level voxels wide. |
//! | occlusion | The darkening of a face's corners, in four *shades*. Leaving hidden quads undrawn is *culling*. |
//! | source | Whatever gives chunks at every level: terrain, with or without edits, a model or a Minecraft world. |
//! | tile | The quads that face one way in a ninth of a chunk. They are culled together. |
//! | brick | 62³ voxels of light. The grid of bricks is offset from the chunks by half a chunk. |
//! | stamp | A file's metadata, which is compared to see whether the file has changed. |
//! | cap, skirt | A hidden face on a chunk's border, drawn only beside a chunk of another level. |
//! | revision | A source's changes, with their new meshes. All become visible in the same frame. |

#![forbid(unsafe_code)]

#[cfg(feature = "viewer")]
mod app;
#[cfg(feature = "app")]
mod commands;
#[cfg(feature = "viewer")]
mod edit;
#[cfg(feature = "viewer")]
mod flags;
#[cfg(feature = "viewer")]
mod jobs;
#[cfg(feature = "viewer")]
mod light;
#[cfg(feature = "viewer")]
mod markers;
#[cfg(feature = "app")]
mod publish;
#[cfg(feature = "viewer")]
mod render;
#[cfg(feature = "viewer")]
mod scene;
#[cfg(feature = "app")]
mod signals;
#[cfg(feature = "viewer")]
#[cfg_attr(
    not(feature = "app"),
    expect(dead_code, unused_imports, reason = "the page reads sites, and never writes them")
)]
mod site;
#[cfg(feature = "viewer")]
mod stream;
#[cfg(feature = "viewer")]
mod terrain;
#[cfg(feature = "viewer")]
mod viewer;
#[cfg(feature = "app")]
mod window;

pub use bitvox_formats::export::{Colours, Export, ModelMesh, Origin};
pub use bitvox_formats::model::{Model, ModelError, ModelFile};
pub use bitvox_formats::volume::{
    Integer, LabelMeshes, Volume, VolumeBuffers, VolumeError, VolumeMesh,
};
pub use bitvox_mesh::*;

/// Makes the examples in the manual into tests.
#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
#[doc = include_str!("../docs/blocks.md")]
#[doc = include_str!("../docs/drawing.md")]
#[doc = include_str!("../docs/worlds.md")]
#[doc = include_str!("../README.md")]
struct Manual;

/// For this package's own binary, web page, tests and benchmarks. It may change in any release.
#[cfg(feature = "viewer")]
#[doc(hidden)]
pub mod internal {
    pub use crate::app::{
        Action, App, Environment, FileKind, FingerPhase, Host, HudLevel, Interface, KeyInput,
        Modifiers, OpenOutcome, OpenTask, Platform, Transition, interface, key_table,
    };
    #[cfg(feature = "app")]
    pub use crate::commands::{EmbeddedRenderer, EmbeddedScene, FlagError, main};
    pub use crate::edit::{
        Access, Brush, CameraPose, Edit, EditedTerrain, Stroke, WorldFile, WorldFileError,
        WorldSaver,
    };
    pub use crate::flags::Address;
    pub use crate::jobs::{
        Cancelled, ExportJob, JobSpec, JobStage, MaterialsJob, Monitor, PictureJob, Progress,
        ViewSpec,
    };
    pub use crate::light::{LightCoverage, LightEngine, LightTexels, LightUpdate};
    pub use crate::markers::Markers;
    pub use crate::render::{
        Acquired, Background, Camera, CameraMedium, Canvas, Capabilities, Display, Effect, Effects,
        Gpu, GpuError, GpuFault, MeshArena, Output, Picture, Renderer, Settings, TraceOptions,
        View,
    };
    pub use crate::scene::{Example, OpenPurpose, Packs, Scene, SceneLocation, SceneRequest};
    pub use crate::site::FORMAT as SITE_FORMAT;
    pub use crate::site::is_intact_piece;
    pub use crate::stream::{
        BudgetFit, ChunkMesh, DrawMode, LodLens, MeshId, MeshPart, MeshSettings, MeshStore,
        Observer, QueryHandler, QueryPriority, RemotePool, RemoteWorker, Shortage, ViewRange,
        WorkerSettings, World, decode_message, encode_message,
    };
    pub use crate::terrain::{Terrain, materials};
    pub use crate::viewer::{
        Button, CameraController, CameraMode, Comparison, Controls, EffectOverrides, Key,
        MoveIntent, OptionOverrides, Options, Pin, Position, Preferences, Quality, RenderScale,
        Score, Scores, Scroll, Selection, Session, Setup, Stance, Start, Tool, ToolAction, Viewer,
        limits, milliseconds, query_handler,
    };
    #[cfg(target_arch = "wasm32")]
    pub use bitvox_core::files::take_downloads;
    pub use bitvox_core::files::{Disk, FileStamp, FileSystem, OpenFile};
    pub use bitvox_core::{
        Aabb, BackgroundImport, Cell, CellShape, Chunk, ChunkKey, Cropped, LodPolicy, Note,
        Palette, ReadError, Source, VoxelSampler, read_chunk,
    };
    pub use bitvox_core::{BlockChunk, Catalogue, SharedCatalogue};
    pub use bitvox_mesh::MeshStage;
    pub use bitvox_mesh::{AlphaMode, BlockClass, BlockEntry, Facet, Fluid, Tint};
    pub use bitvox_minecraft::pack::{
        ProblemKind, Registry, Resolved, block_names, built_in_states,
    };
    pub use bitvox_minecraft::{
        BlockCensus, Dimension, LodCache, Schematic, SchematicSource, WorldSource, count_by_name,
    };
}
