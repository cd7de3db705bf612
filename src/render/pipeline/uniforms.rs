//! The uniform buffers that every shader reads. `shaders/frame.wgsl` has the same structs and
//! documents their fields, and a test here compares the layouts.

use bitvox_core::{Appearance, Palette, Pattern};
use bitvox_mesh::Face;
use bytemuck::{Pod, Zeroable};
use glam::{IVec3, Mat4, UVec4, Vec2, Vec3, Vec4};

use crate::render::blocks::textures::BlockTextures;
use crate::render::frame::plan::FramePlan;
use crate::render::frame::taa::Change;
use crate::render::frame::view::FrameView;
use crate::render::lighting::light_volume::LightVolume;
use crate::render::lighting::shadow_maps::{FIRST_CASCADE, MAX_SHADOW_MAPS, ShadowMaps};
use crate::render::pipeline::layouts::{Layouts, is_in_depth_only_group};
use crate::render::{Background, CameraMedium, Gpu, Surroundings};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct PackedShadowMap {
    lookup: Mat4,
    light: Vec3,
    texel: f32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct PackedFrameView {
    eye_fraction: Vec3,
    pixel: f32,
    forward: Vec3,
    parallel: f32,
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
    underwater: f32,
    glow: Vec3,
    mist: f32,
    water: Vec3,
    headlamp: f32,
    top_light: Vec4,
    size: Vec2,
    output_size: Vec2,
    jitter: Vec2,
    blend: f32,
    min_sky_light: f32,
}

impl PackedFrameView {
    fn new(frame_view: &FrameView) -> Self {
        let &FrameView { frame, settings, size, output, daylight, taa, .. } = frame_view;
        let camera = frame.camera;
        let eye = frame.camera.position;
        let jitter = frame_view.jitter();
        let [forward, right, up] = camera.ray_basis(output);
        let sea = if let Surroundings::Land(sea) = frame.surroundings { Some(sea) } else { None };
        let has_atmosphere = f32::from(sea.is_some() && !settings.is_map);
        Self {
            eye_fraction: eye.fract_gl().as_vec3(),
            pixel: 2.0 * up.length() / size.y as f32,
            forward,
            parallel: camera.ortho_distance.unwrap_or(0.0) as f32,
            top_left: right * (jitter.x - 1.0) + up * (jitter.y + 1.0),
            reach: frame.view_distance as f32,
            right: right * (2.0 / size.x as f32),
            seconds: frame.seconds,
            down: up * (-2.0 / size.y as f32),
            eye_height: (eye.y - sea.unwrap_or(0.0)) as f32,
            light: daylight.direction,
            night: daylight.night,
            light_colour: daylight.colour,
            exposure: daylight.exposure,
            zenith: daylight.zenith,
            haze: 0.9 * has_atmosphere,
            horizon: daylight.horizon,
            underwater: (frame.medium == CameraMedium::Water).into(),
            glow: daylight.glow,
            mist: daylight.mist * has_atmosphere,
            water: daylight.water_colour(),
            headlamp: settings.headlamp.into(),
            top_light: daylight.face_light(Vec3::Y),
            size: size.as_vec2(),
            output_size: output.as_vec2(),
            jitter: taa.jitter,
            blend: taa.blend,
            min_sky_light: frame_view.min_sky_light(),
        }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct PackedFrame {
    shot: PackedFrameView,
    view_projection: Mat4,
    last_projection: Mat4,
    maps: [PackedShadowMap; MAX_SHADOW_MAPS],
    face_light: [Vec4; 6],
    bricks: [UVec4; 64],
    eye_voxel: IVec3,
    cascades: u32,
    ground: Vec4,
    background: Vec4,
    volume: Vec3,
    shafts: f32,
    lit: Vec4,
    plant_area: IVec3,
    has_changed: u32,
    has_soft_light: u32,
    has_translucency: u32,
    has_bloom: u32,
    has_history: u32,
}

impl PackedFrame {
    fn new(
        frame_view: &FrameView,
        shadows: &ShadowMaps,
        volume: &LightVolume,
        plan: Option<&FramePlan>,
    ) -> Self {
        let &FrameView { frame, settings, output, daylight, taa, .. } = frame_view;
        let eye = frame.camera.position;
        let last = taa.last_camera.unwrap_or(frame.camera);
        let mut packed = Self {
            shot: PackedFrameView::new(frame_view),
            view_projection: frame_view.projection(),
            last_projection: last.view_projection(output)
                * Mat4::from_translation((eye - last.position).as_vec3()),
            maps: shadows.shadow_views.map(|shadow_view| {
                shadow_view.map_or(PackedShadowMap::zeroed(), |shadow_view| PackedShadowMap {
                    lookup: shadow_view.lookup(eye),
                    light: shadow_view.light.as_vec3(),
                    texel: shadow_view.texel() as f32,
                })
            }),
            face_light: Face::ALL
                .map(|face| daylight.face_light(IVec3::from(face.normal()).as_vec3())),
            eye_voxel: eye.floor().as_ivec3(),
            cascades: shadows.shadow_views[FIRST_CASCADE..].iter().flatten().count() as u32,
            shafts: daylight.shafts,
            ground: frame_view.ground().unwrap_or_default(),
            background: match settings.background {
                Background::Colour(colour) => {
                    Vec3::from(Appearance::matte(colour, Pattern::Plain).linear_colour())
                        .extend(0.0)
                }
                _ => Vec4::W,
            },
            has_changed: (taa.change != Change::Nothing).into(),
            has_soft_light: taa.has_samples.into(),
            has_history: taa.last_camera.is_some().into(),
            ..Self::zeroed()
        };
        if let Some(plan) = plan {
            packed.plant_area = plan.plant_area.first.extend(plan.plant_area.count.x);
            packed.has_translucency = (!plan.translucent.is_empty()).into();
            packed.has_bloom = (plan.has_glow || plan.has_shafts).into();
        }
        if let Some(coverage) = frame.light_coverage {
            packed.bricks = volume.table(coverage);
            packed.volume = (coverage.voxels().low.as_dvec3() - eye).as_vec3();
            packed.lit = (coverage.centre - eye).extend(coverage.radius).as_vec4();
        }
        packed
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct PackedAppearance {
    colour: [f32; 3],
    opacity: f32,
    emission: f32,
    pattern: u32,
    metal: f32,
    roughness: f32,
}

impl From<Appearance> for PackedAppearance {
    fn from(appearance: Appearance) -> Self {
        let Appearance { opacity, emission, pattern, metal, roughness, .. } = appearance;
        Self {
            colour: appearance.linear_colour(),
            opacity,
            emission,
            pattern: pattern as u32,
            metal,
            roughness,
        }
    }
}

pub(crate) struct Uniforms {
    frame: wgpu::Buffer,
    palette_buffer: wgpu::Buffer,
    /// The palette that was last uploaded to `palette_buffer`.
    palette: Option<Palette>,
    /// Bind group 0 for passes that draw colour.
    pub frame_group: wgpu::BindGroup,
    /// Bind group 0 for depth-only and compute passes. It leaves out the shadow maps, which a pass
    /// cannot both draw and sample.
    pub depth_only_group: wgpu::BindGroup,
}

impl Uniforms {
    pub fn new(
        gpu: &Gpu,
        layouts: &Layouts,
        shadows: &ShadowMaps,
        volume: &LightVolume,
        textures: &BlockTextures,
    ) -> Self {
        let buffer =
            |label, size: usize| gpu.buffer(label, size as u64, wgpu::BufferUsages::UNIFORM);
        let frame = buffer("frame", size_of::<PackedFrame>());
        let palette_buffer = buffer("palette", size_of::<[PackedAppearance; 256]>());
        let [shadow_sampler, linear_sampler] = [Some(wgpu::CompareFunction::GreaterEqual), None]
            .map(|compare| {
                let filter = wgpu::FilterMode::Linear;
                gpu.device.create_sampler(&wgpu::SamplerDescriptor {
                    mag_filter: filter,
                    min_filter: filter,
                    compare,
                    ..Default::default()
                })
            });
        let resources = [
            (0, frame.as_entire_binding()),
            (1, palette_buffer.as_entire_binding()),
            (2, wgpu::BindingResource::TextureView(&shadows.all_maps)),
            (3, wgpu::BindingResource::Sampler(&shadow_sampler)),
            (4, wgpu::BindingResource::TextureView(&volume.view)),
            (5, wgpu::BindingResource::Sampler(&linear_sampler)),
        ];
        let resources = resources.into_iter().chain(textures.resources());
        Self {
            depth_only_group: gpu.bind(
                &layouts.depth_only_frame,
                resources.clone().filter(|(binding, _)| is_in_depth_only_group(*binding)),
            ),
            frame_group: gpu.bind(&layouts.frame, resources),
            frame,
            palette_buffer,
            palette: None,
        }
    }

    /// Writes a frame's uniforms. A traced frame has no `plan`.
    pub fn write(
        &mut self,
        gpu: &Gpu,
        frame_view: &FrameView,
        shadows: &ShadowMaps,
        volume: &LightVolume,
        plan: Option<&FramePlan>,
    ) {
        let palette = frame_view.frame.palette;
        if !self.palette.as_ref().is_some_and(|last| last.is_clone_of(palette)) {
            let narrow = &palette.appearances()[..Palette::NARROW_LEN];
            let packed = Vec::from_iter(narrow.iter().copied().map(PackedAppearance::from));
            gpu.queue.write_buffer(&self.palette_buffer, 0, bytemuck::cast_slice(&packed));
            self.palette = Some(palette.clone());
        }
        gpu.queue.write_buffer(
            &self.frame,
            0,
            bytemuck::bytes_of(&PackedFrame::new(frame_view, shadows, volume, plan)),
        );
    }
}

#[cfg(test)]
mod tests {
    use std::mem::offset_of;

    use bitvox_mesh::SurfaceKind;
    use strum::VariantArray;
    use wgpu::naga::{self, TypeInner};

    use super::*;
    use crate::render::View;
    use crate::render::blocks::tables::{FIRST_FACET, NO_OVERLAY};
    use crate::render::blocks::textures::TINT_PERIOD;
    use crate::render::culling::candidates::{Candidate, SPAN_QUADS};
    use crate::render::culling::occlusion_culling::{Phase, SPAN_BYTES};
    use crate::render::frame::plan::{PLANT_DISTANCE, TRIANGLES_PER_PLANT};
    use crate::render::lighting::light_volume::BRICK_STORED;
    use crate::render::lighting::shadow_maps::{OVERHEAD_MAP, SKY_MAP};
    use crate::render::pipeline::targets::{GRASS_MAP_SIDE, HI_Z_LEVELS, RenderTarget};
    use crate::render::shaders::RASTERISER;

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
            layout(&RASTERISER.source, "Appearance"),
            rust_layout!(PackedAppearance: colour opacity emission pattern metal roughness)
        );
        assert_eq!(
            layout(&RASTERISER.source, "ShadowMap"),
            rust_layout!(PackedShadowMap: lookup light texel)
        );
        let view = rust_layout!(PackedFrameView: eye_fraction pixel forward parallel top_left reach right seconds
            down eye_height light night light_colour exposure zenith haze horizon underwater glow mist water
            headlamp top_light size output_size jitter blend min_sky_light);
        assert_eq!(layout(&RASTERISER.source, "FrameView"), view);
        let frame = rust_layout!(PackedFrame: shot view_projection last_projection maps face_light bricks
            eye_voxel cascades ground background volume shafts lit plant_area has_changed has_soft_light has_translucency
            has_bloom has_history);
        assert_eq!(layout(&RASTERISER.source, "Frame"), frame);
        assert_eq!(
            layout(&RASTERISER.source, "Candidate"),
            rust_layout!(Candidate: low quads high first_span origin scale first_vertex draw)
        );
        let phase =
            rust_layout!(Phase: projection shift margin size spans candidates already_tested draws);
        assert_eq!((layout(&RASTERISER.source, "Phase").0, 256), phase);
        assert_eq!(layout(&RASTERISER.source, "Span").1 as u64, SPAN_BYTES);
    }

    #[test]
    fn an_entry_point_that_reads_the_private_view_has_set_it() {
        let module = naga::front::wgsl::parse_str(&RASTERISER.source).unwrap();
        let mut validator =
            naga::valid::Validator::new(naga::valid::ValidationFlags::all(), Default::default());
        let info = validator.validate(&module).unwrap();
        let mut globals = module.global_variables.iter();
        let (private_view, _) =
            globals.find(|(_, global)| global.name.as_deref() == Some("view")).unwrap();
        for (nth, entry) in module.entry_points.iter().enumerate() {
            assert_ne!(
                info.get_entry_point(nth)[private_view],
                naga::valid::GlobalUse::READ,
                "{}",
                entry.name
            );
        }
    }

    #[test]
    fn the_shaders_have_the_constants_that_rust_has() {
        let views = View::ALL.map(|view| (format!("VIEW_{view:?}"), view as usize));
        let patterns = Pattern::VARIANTS
            .iter()
            .map(|&pattern| (format!("PATTERN_{pattern:?}"), pattern as usize));
        let others = [
            ("OVERHEAD_MAP", OVERHEAD_MAP),
            ("SKY_MAP", SKY_MAP),
            ("FIRST_CASCADE", FIRST_CASCADE),
            ("HI_Z_LEVELS", HI_Z_LEVELS),
            ("SPAN_QUADS", SPAN_QUADS as usize),
            ("BRICK_STORED", BRICK_STORED as usize),
            ("TRIANGLES_PER_PLANT", TRIANGLES_PER_PLANT as usize),
            ("FIRST_FACET", FIRST_FACET),
            ("NO_OVERLAY", NO_OVERLAY.into()),
            ("TINT_PERIOD", TINT_PERIOD as usize),
            ("SURFACE_LEAF", SurfaceKind::Leaf as usize),
            ("SURFACE_WATER", SurfaceKind::Water as usize),
            ("UP", Face::PosY as usize),
        ];
        let numbers = views
            .into_iter()
            .chain(patterns)
            .chain(others.map(|(name, value)| (name.to_owned(), value)));
        let mut lines = Vec::from_iter(
            numbers.map(|(name, value)| format!("const {} = {value}u;", name.to_uppercase())),
        );
        lines.extend([
            format!("const GRASS_MAP_SIDE = {GRASS_MAP_SIDE};"),
            format!("const WATER_OPACITY = {:?};", Appearance::WATER_OPACITY),
            format!("const PLANT_DISTANCE = {PLANT_DISTANCE:?};"),
        ]);
        for target in RenderTarget::ALL.into_iter().filter(|target| {
            !matches!(
                target,
                RenderTarget::BloomHalfBlurred
                    | RenderTarget::NextHistory
                    | RenderTarget::NextRemainder
                    | RenderTarget::Depth
            )
        }) {
            lines.push(format!("@binding({}) var {target:?}:", target.binding()));
        }
        let plain = |text: &str| text.to_lowercase().replace('_', "");
        let source = plain(&RASTERISER.source);
        for line in lines {
            assert!(source.contains(&plain(&line)), "{line}");
        }
    }
}
