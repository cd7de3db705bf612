//! The values that every shader reads, laid out as in `shaders/frame.wgsl`.

use bytemuck::{Pod, Zeroable};
use glam::{IVec3, Mat4, UVec2, Vec3, Vec4};

use super::daylight::Daylight;
use super::layouts::Layouts;
use super::shadows::{Map, Shadows};
use super::{Gpu, Scenery, Settings};
use crate::voxel::{Face, Look, Palette};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Frame {
    view_projection: Mat4,
    shadow_maps: [Mat4; 5],
    face_light: [Vec4; 6],
    shadow_texels: [f32; 4],
    eye_voxel: IVec3,
    cascades: u32,
    eye_fraction: Vec3,
    pixel: f32,
    top_left: Vec3,
    reach: f32,
    right: Vec3,
    seconds: f32,
    down: Vec3,
    eye_height: f32,
    light: Vec3,
    night: f32,
    light_colour: Vec3,
    exposure: f32,
    zenith: Vec3,
    haze: f32,
    horizon: Vec3,
    underwater: u32,
    glow: Vec4,
    water: Vec4,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct PackedLook {
    colour: [f32; 3],
    opacity: f32,
    emission: f32,
    pattern: u32,
    padding: [u32; 2],
}

impl From<Look> for PackedLook {
    fn from(look: Look) -> Self {
        let Look { opacity, emission, pattern, .. } = look;
        Self { colour: look.linear(), opacity, emission, pattern: pattern as u32, padding: [0; 2] }
    }
}

pub(super) struct Uniforms {
    frame: wgpu::Buffer,
    looks: wgpu::Buffer,
    /// What `looks` holds.
    palette: Option<Palette>,
    pub with_shadows: wgpu::BindGroup,
    /// For the passes that draw the shadow maps, and so cannot read them.
    pub without_shadows: wgpu::BindGroup,
}

impl Uniforms {
    pub fn new(gpu: &Gpu, layouts: &Layouts, shadows: &Shadows) -> Self {
        let buffer =
            |label, size: usize| gpu.buffer(label, size as u64, wgpu::BufferUsages::UNIFORM);
        let frame = buffer("frame", size_of::<Frame>());
        let looks = buffer("palette", size_of::<[PackedLook; 256]>());
        let resources = [
            (0, frame.as_entire_binding()),
            (1, looks.as_entire_binding()),
            (2, wgpu::BindingResource::TextureView(&shadows.all_maps)),
            (3, wgpu::BindingResource::Sampler(&shadows.sampler)),
        ];
        Self {
            with_shadows: gpu.bind(&layouts.frame, resources),
            without_shadows: gpu.bind(&layouts.caster_frame, [(0, frame.as_entire_binding())]),
            frame,
            looks,
            palette: None,
        }
    }

    pub fn write(
        &mut self,
        gpu: &Gpu,
        scenery: &Scenery,
        settings: &Settings,
        size: UVec2,
        maps: &[Map],
    ) {
        if self.palette.as_ref() != Some(scenery.palette) {
            gpu.queue.write_buffer(
                &self.looks,
                0,
                bytemuck::bytes_of(&scenery.palette.0.map(PackedLook::from)),
            );
            self.palette = Some(scenery.palette.clone());
        }
        let (camera, daylight) = (scenery.camera, Daylight::at(settings.hour));
        let [forward, right, up] = camera.rays(size);
        let mut frame = Frame {
            view_projection: camera.view_projection(size),
            eye_voxel: camera.position.floor().as_ivec3(),
            cascades: settings.cascades as u32,
            eye_fraction: camera.position.fract_gl().as_vec3(),
            pixel: 2.0 * up.length() / size.y as f32,
            top_left: forward - right + up,
            reach: scenery.reach as f32,
            right: right * (2.0 / size.x as f32),
            seconds: scenery.seconds,
            down: up * (-2.0 / size.y as f32),
            eye_height: camera.position.y as f32,
            face_light: Face::ALL.map(|face| daylight.on(IVec3::from(face.normal()).as_vec3())),
            light: daylight.direction,
            night: daylight.night,
            light_colour: daylight.colour,
            exposure: daylight.exposure,
            zenith: daylight.zenith,
            haze: if scenery.haze { 0.9 } else { 0.0 },
            horizon: daylight.horizon,
            underwater: scenery.underwater.into(),
            glow: daylight.glow.extend(0.0),
            water: daylight.in_water().extend(0.0),
            ..Frame::zeroed()
        };
        for map in maps {
            frame.shadow_maps[map.layer] = map.lookup();
            if let Some(texel) = frame.shadow_texels.get_mut(map.layer) {
                *texel = map.texel;
            }
        }
        gpu.queue.write_buffer(&self.frame, 0, bytemuck::bytes_of(&frame));
    }
}

#[cfg(test)]
mod tests {
    use std::mem::offset_of;

    use wgpu::naga::{self, TypeInner};

    use super::*;
    use crate::render::culler::{self, Culling};
    use crate::render::draws::Candidate;
    use crate::render::pipelines::SOURCE;
    use crate::render::{View, passes, shadows};
    use crate::voxel::Pattern;

    fn layout(source: &str, name: &str) -> (Vec<(String, usize)>, usize) {
        let module = naga::front::wgsl::parse_str(source)
            .unwrap_or_else(|e| panic!("{}", e.emit_to_string(source)));
        let mut validator =
            naga::valid::Validator::new(naga::valid::ValidationFlags::all(), Default::default());
        validator.validate(&module).unwrap_or_else(|e| panic!("{}", e.emit_to_string(source)));
        let (_, found) =
            module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some(name)).unwrap();
        let TypeInner::Struct { members, span } = &found.inner else {
            panic!("{name} is no struct")
        };
        (
            members.iter().map(|m| (m.name.clone().unwrap(), m.offset as usize)).collect(),
            *span as usize,
        )
    }

    macro_rules! rust_layout {
        ($name:ty: $($field:ident)*) => {
            (vec![$((stringify!($field).to_owned(), offset_of!($name, $field))),*], size_of::<$name>())
        };
    }

    #[test]
    fn the_shaders_are_valid_and_lay_uniforms_out_as_rust_does() {
        assert_eq!(
            layout(SOURCE, "Look"),
            rust_layout!(PackedLook: colour opacity emission pattern)
        );
        let frame = rust_layout!(Frame: view_projection shadow_maps face_light shadow_texels eye_voxel
            cascades eye_fraction pixel top_left reach right seconds down eye_height light night
            light_colour exposure zenith haze horizon underwater glow water);
        assert_eq!(layout(SOURCE, "Frame"), frame);
        for source in [1, 4].map(culler::source) {
            assert_eq!(
                layout(&source, "Candidate"),
                rust_layout!(Candidate: low slot high draw late_draw)
            );
            assert_eq!(
                layout(&source, "Culling"),
                rust_layout!(Culling: view_projection size count)
            );
        }
    }

    #[test]
    fn the_shaders_have_the_constants_that_rust_has() {
        use Pattern::*;
        let views = View::ALL.map(|view| (format!("VIEW_{view:?}"), view as usize));
        let patterns = [Plain, Grain, Rock, Foliage, Bark, Water, Pane]
            .map(|pattern| (format!("PATTERN_{pattern:?}"), pattern as usize));
        let others = [("OVERHEAD_MAP", shadows::OVERHEAD), ("TIERS", culler::TIERS)]
            .map(|(name, value)| (name.to_owned(), value));
        let source = SOURCE.to_owned() + &culler::source(1);
        for (name, value) in views.into_iter().chain(patterns).chain(others) {
            let line = format!("const {} = {value}u;", name.to_uppercase());
            assert!(source.contains(&line), "{line}");
        }
        assert!(source.contains(&format!("const SKY_DEPTH = {:?};", passes::NOTHING.a)));
    }
}
