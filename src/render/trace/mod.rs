//! The path tracer. It traces the meshes that streaming holds, and shares the frame's uniforms, the sky, the
//! textures and the tone mapping with the rasteriser. Its WGSL is in `shaders/trace`.
//!
//! | File | Job |
//! |---|---|
//! | `bricks`, `faces`, `distances` | sort a chunk's mesh into cells that a ray can step through |
//! | `chunk_tree`, `lamps` | the trees in which a ray finds chunks and lamps |
//! | `cutouts` | the holes in textures |
//! | `scene` | uploads all of those |
//! | `schedule` | tiles, and pieces of work |
//! | `pipelines` | pipelines, uniforms and targets |
//! | `tracer` | runs the passes |

mod bricks;
mod chunk_tree;
mod cutouts;
mod distances;
mod faces;
mod lamps;
mod pipelines;
mod scene;
mod schedule;
mod tracer;

use serde::{Deserialize, Serialize};

pub(super) use self::tracer::{Tracer, traced_size};

/// Four words of the texture that holds the scene.
type Texel = [u32; 4];

/// The user's options for path tracing.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct TraceOptions {
    /// The most times that light bounces before the bounce that sends it to the camera.
    pub bounces: u32,
    /// Whether the picture is denoised.
    pub denoise: bool,
    /// The sRGB colour of an even light from all sides, in place of the sun, the sky, the ground and the haze.
    pub sky: Option<[u8; 3]>,
    /// The diameter of the lens, in voxels. With 0, everything is in focus.
    pub aperture: f32,
    /// The distance that is in focus, in voxels. `None` focuses on the middle of the picture.
    pub focus: Option<f32>,
}

impl Default for TraceOptions {
    fn default() -> Self {
        Self { bounces: 100, denoise: true, sky: None, aperture: 0.0, focus: None }
    }
}

/// What a traced image is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TraceOutput {
    /// The screen. The rasteriser draws until the camera rests, and the image is shown as it improves.
    #[default]
    Preview,
    /// A picture, which is complete once it has converged.
    Picture,
    /// The same, but each pixel's four bytes are its linear radiance in the RGBE format.
    Radiance,
}

#[cfg(test)]
mod tests {
    use std::mem::offset_of;

    use wgpu::naga::{self, Expression, Literal, TypeInner};

    use super::pipelines::TraceUniforms;
    use super::*;
    use crate::render::shaders::TRACER;

    #[test]
    fn the_shaders_have_the_same_constants_and_uniforms() {
        let module = naga::front::wgsl::parse_str(&TRACER.source).unwrap();
        let constant = |name: &str| {
            let (_, found) =
                module.constants.iter().find(|(_, it)| it.name.as_deref() == Some(name)).unwrap();
            let Expression::Literal(Literal::U32(value)) = module.global_expressions[found.init]
            else {
                panic!()
            };
            value
        };
        macro_rules! assert_constants {
            ($($module:ident :: $name:ident),*) => {$(
                assert_eq!(constant(stringify!($name)), $module::$name, stringify!($name));
            )*};
        }
        assert_constants! {
            faces::IS_BLOCK, faces::IS_FACET, faces::IS_TRIANGLE, faces::IS_TWO_SIDED, faces::IS_CUTOUT,
            faces::IS_TRANSLUCENT, faces::IS_WATER, bricks::CELL_HAS_FACES, lamps::POINT_LAMP,
            chunk_tree::ENTRY_EMPTY, chunk_tree::ENTRY_NODE, chunk_tree::ENTRY_CHUNK, scene::MEMORY_WIDTH_LOG2
        }

        let (_, uniforms) =
            module.types.iter().find(|(_, it)| it.name.as_deref() == Some("Trace")).unwrap();
        let TypeInner::Struct { members, span } = &uniforms.inner else { panic!() };
        macro_rules! offsets {
            ($($field:ident),*) => { [$((stringify!($field), offset_of!(TraceUniforms, $field))),*] };
        }
        let offsets = offsets! {
            eye_unit, root_shift, eye_in_unit, aperture, root_low, focus, root_size, bounces, low, lamp_tree,
            high, lamp_levels, eye_among_lamps, first_sample, even_sky, end_sample, tile_low, tile_size,
            first_square, is_focusing, filter_step, is_denoised
        };
        let found =
            members.iter().map(|member| (member.name.as_deref().unwrap(), member.offset as usize));
        assert_eq!(Vec::from_iter(found), offsets);
        assert_eq!(*span as usize, size_of::<TraceUniforms>());
    }
}
