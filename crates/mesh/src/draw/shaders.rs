//! Functions for a vertex shader, which unpack quads and vertices and close the cracks between them.
//!
//! The three languages have the same functions and structs. There are no bindings and no entry
//! point, and every name has `bitvox_` in it, so put the source in front of your own shader.
//!
//! | Function | Returns |
//! |---|---|
//! | `bitvox_unpack(quad, vertex)` | A vertex of a [`Quad`](crate::Quad) |
//! | `bitvox_unpack_vertex(words)` | The fields of a [`PackedVertex`](crate::PackedVertex) |
//! | `bitvox_block_row(words)` | The index of a block vertex's row in the table of corners |
//! | `bitvox_unpack_block(words, row)` | The fields of a block vertex |
//! | `bitvox_expand(position, outwards, eye, pixel)` | The position, moved by a sliver of a pixel so that T-junctions leave no pinholes |
//!
//! ```
//! let entry_point = "
//!     struct Camera { clip_from_chunk: mat4x4f, eye: vec4f, pixel: f32 }
//!     @group(0) @binding(0) var<uniform> camera: Camera;
//!
//!     @vertex
//!     fn main(@location(0) words: vec2u) -> @builtin(position) vec4f {
//!         let vertex = bitvox_unpack_vertex(words);
//!         let position = bitvox_expand(vertex.position, vertex.outwards, camera.eye, camera.pixel);
//!         return camera.clip_from_chunk * vec4f(position, 1.0);
//!     }";
//! let source = [bitvox_mesh::shaders::WGSL, entry_point].concat();
//! ```

/// The functions in WGSL. Its comments explain each function and field.
pub const WGSL: &str = include_str!("../../shaders/bitvox.wgsl");

/// The functions for GLSL 3.30, GLSL ES 3.00 and later. Put your `#version` line in front.
pub const GLSL: &str = include_str!("../../shaders/bitvox.glsl");

/// The functions for HLSL shader model 5 and later.
pub const HLSL: &str = include_str!("../../shaders/bitvox.hlsl");
