//! A deferred renderer that draws chunk meshes into any texture view. It knows nothing of windows.
//! The WGSL is in `shaders/`, with a file for each technique.
//!
//! Start reading at [`Renderer::draw`], and then at `frame/passes.rs`, which lists the passes.
//!
//! | Module | Job |
//! |---|---|
//! | `renderer` | Owns the GPU resources, and draws a frame |
//! | `settings`, `effects`, `camera` | The inputs of a frame |
//! | `arena` | The GPU memory of meshes |
//! | `frame` | TAA state, the frame's plan, its draw commands and its passes |
//! | `culling` | Frustum culling and Hi-Z occlusion culling |
//! | `lighting` | Daylight, shadow cascades and the light volume |
//! | `blocks` | The texture atlas and tables of Minecraft blocks |
//! | `pipeline`, `shaders` | Pipelines, uniforms, render targets and the shader module |
//! | `trace` | The path tracer |
//! | `device` | Adapters, device errors and GPU timing |
//! | `output` | Swap chains, off-screen canvases and image files |

mod arena;
mod blocks;
mod camera;
mod culling;
mod device;
mod effects;
mod frame;
mod lighting;
mod output;
mod pipeline;
mod renderer;
mod settings;
mod shaders;
mod trace;

pub use self::arena::MeshArena;
pub use self::camera::Camera;
pub use self::device::adapters::GpuError;
pub use self::device::gpu::{Capabilities, Gpu, GpuFault};
pub use self::device::timer::{GpuTimes, Stage};
pub use self::effects::{Effect, Effects};
pub use self::output::canvas::{Canvas, Picture};
pub use self::output::display::{Acquired, Display};
pub use self::output::image_encoder::{ImageEncoder, PictureFormat};
pub use self::pipeline::cache::SceneFeatures;
pub use self::pipeline::targets::Output;
pub use self::renderer::Renderer;
pub use self::settings::{Background, CameraMedium, Frame, Settings, Surroundings, View};
pub use self::trace::{TraceOptions, TraceOutput};
