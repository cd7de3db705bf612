//! Tests of everything behind the `app` feature, in one binary so that wgpu is linked once.

mod arrays;
mod backends;
mod camera_motion;
mod chaos;
mod command;
mod desktop;
mod editing;
mod effects;
mod exports;
mod flags;
mod image_formats;
mod interface;
mod light;
mod lod_cracks;
mod minecraft;
mod model_screenshots;
mod models;
mod monkey;
mod occlusion_culling;
mod output_files;
mod ready_shaders;
mod render_harness;
mod render_scale;
mod rendering;
mod resource_limits;
mod selection;
mod shadow_cache;
mod stream_harness;
mod streaming;
mod terrain;
#[path = "../support/vox.rs"]
mod vox;
mod window;
mod window_editing;
mod world_file;
