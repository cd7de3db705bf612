//! Places the shadow maps: cascades towards the sun, and one map from straight above.
//!
//! A map's size never depends on where the camera looks, and it moves only by whole texels, so
//! the edges of shadows stay still.

use glam::{DVec3, Mat4, UVec2, Vec3};

use super::daylight::Daylight;
use super::gpu::attachment;
use super::layouts::Layouts;
use super::pipelines::DEPTH;
use super::{Gpu, Scenery, Settings};

pub(super) const MAP_SIZE: u32 = 2048;
const LAYERS: usize = 5;
/// The layer of the map from above.
pub(super) const OVERHEAD: usize = 4;
/// Half the width of the nearest cascade, in voxels.
const NEAREST: f64 = 56.0;
/// How far from a map's middle something can be and still cast a shadow into it.
const THROW: f64 = 8_000.0;

/// One shadow map of one frame.
pub(super) struct Map {
    pub layer: usize,
    /// From positions relative to the camera to clip space, with depth 1 nearest the light.
    pub projection: Mat4,
    /// The unit vector towards the light.
    pub light: Vec3,
    /// The width of a texel in voxels.
    pub texel: f32,
}

impl Map {
    fn new(layer: usize, eye: DVec3, centre: DVec3, light: DVec3, radius: f64) -> Self {
        // The sun is never along z, so these axes turn smoothly through the day.
        let right = light.cross(DVec3::Z).normalize();
        let texel = 2.0 * radius / f64::from(MAP_SIZE);
        let row = |axis: DVec3, half: f64| {
            let middle = (centre.dot(axis) / texel).round() * texel;
            (axis.extend(eye.dot(axis) - middle) / half).as_vec4()
        };
        let depth = row(light, 2.0 * (radius + THROW)) + glam::Vec4::W * 0.5;
        let rows = [row(right, radius), row(light.cross(right), radius), depth, glam::Vec4::W];
        let projection = Mat4::from_cols(rows[0], rows[1], rows[2], rows[3]).transpose();
        Self { layer, projection, light: light.as_vec3(), texel: texel as f32 }
    }

    /// From positions relative to the camera to the map's u, v and depth.
    pub fn lookup(&self) -> Mat4 {
        Mat4::from_translation(Vec3::new(0.5, 0.5, 0.0))
            * Mat4::from_scale(Vec3::new(0.5, -0.5, 1.0))
            * self.projection
    }
}

pub(super) struct MapLayer {
    pub view: wgpu::TextureView,
    pub projection: wgpu::BindGroup,
}

pub(super) struct Shadows {
    pub size: u32,
    pub all_maps: wgpu::TextureView,
    pub sampler: wgpu::Sampler,
    pub layers: [MapLayer; LAYERS],
    projections: wgpu::Buffer,
}

/// The largest alignment that a device may ask of a uniform's offset.
const STRIDE: usize = 256;

impl Shadows {
    pub fn new(gpu: &Gpu, layouts: &Layouts, size: u32) -> Self {
        let mut descriptor = attachment("shadow maps", UVec2::splat(size), DEPTH);
        descriptor.size.depth_or_array_layers = LAYERS as u32;
        let texture = gpu.device.create_texture(&descriptor);
        let projections =
            gpu.buffer("shadow projections", (LAYERS * STRIDE) as u64, wgpu::BufferUsages::UNIFORM);
        let layer = |layer: usize| MapLayer {
            view: texture.create_view(&wgpu::TextureViewDescriptor {
                dimension: Some(wgpu::TextureViewDimension::D2),
                base_array_layer: layer as u32,
                array_layer_count: Some(1),
                ..Default::default()
            }),
            projection: {
                let (offset, size) = ((layer * STRIDE) as u64, wgpu::BufferSize::new(64));
                let binding = wgpu::BufferBinding { buffer: &projections, offset, size };
                gpu.bind(&layouts.shadow_projection, [(1, wgpu::BindingResource::Buffer(binding))])
            },
        };
        let sampler = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            compare: Some(wgpu::CompareFunction::GreaterEqual),
            ..Default::default()
        });
        let (all_maps, layers) =
            (texture.create_view(&Default::default()), std::array::from_fn(layer));
        Self { size, all_maps, sampler, layers, projections }
    }

    /// The maps of this frame, if it has shadows.
    pub fn aim(&self, gpu: &Gpu, scenery: &Scenery, settings: &Settings) -> Vec<Map> {
        if !settings.effects.shadows {
            return Vec::new();
        }
        let (eye, forward) = (scenery.camera.position, scenery.camera.forward());
        let light = Daylight::at(settings.hour).direction.as_dvec3();
        let cascade = |layer: usize| {
            let radius = NEAREST * 5f64.powi(layer as i32);
            Map::new(layer, eye, eye + forward * 0.6 * radius, light, radius)
        };
        let mut maps: Vec<Map> = (0..settings.cascades).map(cascade).collect();
        maps.push(Map::new(
            OVERHEAD,
            eye,
            eye + forward * 300.0,
            DVec3::Y,
            f64::from(MAP_SIZE) / 2.0,
        ));

        let mut bytes = [0; LAYERS * STRIDE];
        for map in &maps {
            bytes[map.layer * STRIDE..][..64].copy_from_slice(bytemuck::bytes_of(&map.projection));
        }
        gpu.queue.write_buffer(&self.projections, 0, &bytes);
        maps
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_point_keeps_its_place_within_a_texel_as_the_camera_moves() {
        let light = Daylight::at(15.0).direction.as_dvec3();
        for point in [DVec3::new(3.0, 20.0, 9.0), DVec3::new(999_999_000.0, 20.0, -999_999_000.0)] {
            let within_texel = |step: u32| {
                let eye = point + DVec3::new(0.37, 0.11, -0.23) * f64::from(step);
                let map = Map::new(0, eye, eye + DVec3::X * f64::from(step), light, NEAREST);
                (map.lookup().transform_point3((point - eye).as_vec3()).truncate()
                    * MAP_SIZE as f32)
                    .fract()
            };
            assert!((1..30).all(|step| within_texel(step).distance(within_texel(0)) < 0.01));
        }
    }
}
