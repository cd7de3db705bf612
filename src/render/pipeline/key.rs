//! The list of render pipelines: for each one, its shader entry points, the render targets that it
//! samples and those that it writes.

use wgpu::{CompareFunction, TextureFormat};

use crate::render::frame::bands::ShadingFeatures;
use crate::render::pipeline::cache::SceneFeatures;
use crate::render::pipeline::targets::RenderTarget;
use crate::render::{Effect, Settings};
use crate::stream::{DrawMode, Packing};

/// How the mesh data that a vertex shader reads is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Geometry {
    pub packing: Packing,
    /// Whether the data is patches (faces of blocks that are not opaque cubes) rather than quads.
    pub has_patches: bool,
}

/// Identifies a render pipeline, apart from the settings that are compiled into it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum PipelineKey {
    /// Clears the scissored part of a shadow map.
    ClearShadowTiles,
    ShadowCaster(Geometry),
    /// Draws grassy top faces from above into the grass map, which says where plants stand.
    GrassMap(Geometry),
    /// Draws opaque quads into the G-buffer. If the camera is inside a solid, it draws their back
    /// faces.
    Opaque {
        geometry: Geometry,
        back_faces: bool,
    },
    Plants,
    Ground,
    AccumulateSoftLight,
    /// Accumulates translucent faces for OIT, with or without sampling the light volume.
    Translucent {
        geometry: Geometry,
        light_volume: bool,
    },
    BloomSource,
    LightShafts,
    Blur {
        vertical: bool,
    },
    /// Deferred shading of the G-buffer. This variant and the following ones write to a texture
    /// that has the output's format.
    Shade(TextureFormat, ShadingFeatures),
    Sky(TextureFormat, ShadingFeatures),
    /// Draws the outlines of caves, for a camera inside a solid.
    Outline(TextureFormat),
    Upscale(TextureFormat),
    Taa {
        format: TextureFormat,
        is_moving: bool,
        is_scaled: bool,
    },
}

/// The description from which the pipeline of a [`PipelineKey`] is compiled.
#[derive(Default)]
pub(crate) struct PipelineSpec {
    /// The name of the vertex entry point, before a packing suffix such as `_from_quads` is added.
    /// `None` draws a fullscreen triangle.
    pub vertex: Option<&'static str>,
    /// How the mesh data is packed, if the pipeline draws meshes.
    pub packing: Option<Packing>,
    pub fragment: Option<&'static str>,
    pub reads: &'static [RenderTarget],
    pub writes: Vec<TextureFormat>,
    /// Whether the pipeline blends additively into its targets.
    pub is_additive: bool,
    /// The depth comparison, and whether the pipeline writes depth.
    pub depth: Option<(CompareFunction, bool)>,
    pub cull_mode: Option<wgpu::Face>,
    /// The names of the shader overrides to set to true, besides those that the settings set.
    pub flags: Vec<&'static str>,
}

impl PipelineKey {
    /// Every pipeline that a frame with these settings may need. The list may have duplicates.
    pub fn all(
        settings: &Settings,
        draw_mode: DrawMode,
        SceneFeatures { has_blocks, has_wide_palette, .. }: SceneFeatures,
        format: TextureFormat,
    ) -> Vec<Self> {
        use PipelineKey::*;
        let quads = Geometry { packing: Packing::Plain(draw_mode), has_patches: false };
        let switch_values =
            |is_possible: bool| if is_possible { &[false, true][..] } else { &[false] };
        let translucent = |geometry| {
            switch_values(settings.has(Effect::Light))
                .iter()
                .map(move |&light_volume| Translucent { geometry, light_volume })
        };
        let mut all = vec![ClearShadowTiles, Ground, Outline(format)];
        all.extend(translucent(quads));
        let cubes = Geometry { packing: Packing::for_wide_ids(draw_mode), ..quads };
        if has_wide_palette {
            all.extend(translucent(cubes));
        }
        for geometry in
            if has_blocks || has_wide_palette { vec![quads, cubes] } else { vec![quads] }
        {
            all.push(ShadowCaster(geometry));
            all.extend([false, true].map(|back_faces| Opaque { geometry, back_faces }));
        }
        if has_blocks {
            let geometry = Geometry { has_patches: true, ..cubes };
            all.extend([ShadowCaster(geometry), Opaque { geometry, back_faces: false }]);
            all.extend(translucent(geometry));
        }
        let has_bloom = settings.has(Effect::Glow) || settings.has(Effect::Shafts);
        let mut features = vec![ShadingFeatures::ALL];
        if has_bloom {
            all.extend([Blur { vertical: false }, Blur { vertical: true }]);
        }
        for &bloom in switch_values(has_bloom) {
            for &light_volume in switch_values(settings.has(Effect::Light)) {
                features.extend([false, true].map(|translucency| ShadingFeatures {
                    translucency,
                    light_volume,
                    bloom,
                    general: false,
                }));
            }
        }
        all.extend(
            features.iter().flat_map(|&band| {
                [Shade(format, band.for_surfaces()), Sky(format, band.for_sky())]
            }),
        );
        if settings.has(Effect::Plants) && !has_blocks {
            all.extend([GrassMap(quads), Plants]);
        }
        if settings.has(Effect::SoftLight) {
            all.push(AccumulateSoftLight);
        }
        if settings.has(Effect::Glow) {
            all.push(BloomSource);
        }
        if settings.has(Effect::Shafts) {
            all.push(LightShafts);
        }
        if settings.has_history() {
            for is_scaled in [false, true] {
                for is_moving in [false, true] {
                    all.push(Taa { format, is_moving, is_scaled });
                }
            }
        } else {
            all.push(Upscale(format));
        }
        all
    }

    /// Whether this pipeline is compiled differently for different settings.
    pub fn depends_on_settings(self) -> bool {
        use PipelineKey::*;
        !matches!(self, ClearShadowTiles | ShadowCaster(_) | GrassMap(_) | Blur { .. } | Upscale(_))
    }

    /// Whether this pipeline draws triangle edges when the wireframe is on.
    pub fn draws_wireframe(self) -> bool {
        matches!(self, Self::Opaque { .. } | Self::Plants | Self::Ground | Self::Translucent { .. })
    }

    /// Whether this pipeline really samples `target`. Its spec binds every target that the shader
    /// could sample, but overrides switch some of those reads off.
    pub fn samples(self, target: RenderTarget) -> bool {
        match (self, target) {
            (Self::Shade(_, features), RenderTarget::OitColour | RenderTarget::OitAbsorption) => {
                features.translucency
            }
            (Self::Shade(_, features), RenderTarget::Bloom) => features.bloom,
            (Self::Shade(_, features), RenderTarget::SoftLightSums) => features.general,
            (Self::Taa { is_moving, .. }, RenderTarget::Remainder) => !is_moving,
            _ => true,
        }
    }

    pub fn spec(self) -> PipelineSpec {
        use CompareFunction::*;
        use RenderTarget::*;
        let depth_only = |vertex, geometry: Option<Geometry>| PipelineSpec {
            vertex: Some(vertex),
            packing: geometry.map(|geometry| geometry.packing),
            depth: Some((Greater, true)),
            ..PipelineSpec::default()
        };
        let gbuffer = |vertex, geometry: Option<Geometry>| PipelineSpec {
            fragment: Some(if vertex == "patch" { "opaque_patch" } else { "opaque" }),
            writes: Vec::from_iter(GBuffer.format()),
            ..depth_only(vertex, geometry)
        };
        let vertex_entry =
            |geometry: Geometry| if geometry.has_patches { "patch" } else { "surface" };
        let fullscreen = |fragment, reads, target: RenderTarget| PipelineSpec {
            fragment: Some(fragment),
            reads,
            writes: Vec::from_iter(target.format()),
            ..PipelineSpec::default()
        };
        let flags = |all: &[(&'static str, bool)]| {
            all.iter().filter(|flag| flag.1).map(|flag| flag.0).collect()
        };
        let final_colour =
            |fragment, reads, format: TextureFormat, features: ShadingFeatures| PipelineSpec {
                writes: vec![format],
                flags: flags(&[
                    ("ENCODE_SRGB", !format.is_srgb()),
                    ("RESOLVE_OIT", features.translucency),
                    ("LIGHT_VOLUME", features.light_volume),
                    ("BLOOM", features.bloom),
                    ("GENERAL", features.general),
                ]),
                ..fullscreen(fragment, reads, SceneColour)
            };
        match self {
            Self::ClearShadowTiles => {
                PipelineSpec { depth: Some((Always, true)), ..PipelineSpec::default() }
            }
            Self::ShadowCaster(geometry) => PipelineSpec {
                cull_mode: Some(wgpu::Face::Back),
                fragment: geometry.has_patches.then_some("alpha_test"),
                ..depth_only(
                    if geometry.has_patches { "patch_caster" } else { "caster" },
                    Some(geometry),
                )
            },
            Self::GrassMap(geometry) => depth_only("grass_map", Some(geometry)),
            Self::Opaque { geometry, back_faces } => PipelineSpec {
                cull_mode: Some(if back_faces { wgpu::Face::Front } else { wgpu::Face::Back }),
                ..gbuffer(vertex_entry(geometry), Some(geometry))
            },
            Self::Plants => PipelineSpec { reads: &[GrassMap], ..gbuffer("plant", None) },
            Self::Ground => {
                PipelineSpec { cull_mode: Some(wgpu::Face::Back), ..gbuffer("ground", None) }
            }
            Self::AccumulateSoftLight => PipelineSpec {
                is_additive: true,
                depth: Some((Less, false)),
                ..fullscreen("accumulate_soft_light", &[GBuffer], SoftLightSums)
            },
            Self::Translucent { geometry, light_volume } => PipelineSpec {
                vertex: Some(vertex_entry(geometry)),
                packing: Some(geometry.packing),
                writes: [OitColour, OitAbsorption]
                    .into_iter()
                    .flat_map(RenderTarget::format)
                    .collect(),
                is_additive: true,
                depth: Some((Greater, false)),
                flags: flags(&[("TRANSLUCENT", true), ("LIGHT_VOLUME", light_volume)]),
                ..fullscreen(
                    if geometry.has_patches { "translucent_patch" } else { "translucent" },
                    &[GBuffer, History],
                    OitColour,
                )
            },
            Self::BloomSource => {
                PipelineSpec { is_additive: true, ..fullscreen("bloom_source", &[GBuffer], Bloom) }
            }
            Self::LightShafts => {
                PipelineSpec { is_additive: true, ..fullscreen("light_shafts", &[GBuffer], Bloom) }
            }
            Self::Blur { vertical: false } => fullscreen("blur", &[Bloom], BloomHalfBlurred),
            Self::Blur { vertical: true } => PipelineSpec {
                flags: vec!["VERTICAL"],
                ..fullscreen("blur", &[BloomHalfBlurred], Bloom)
            },
            Self::Shade(format, features) => PipelineSpec {
                depth: Some((Less, false)),
                ..final_colour(
                    "shade",
                    &[GBuffer, SoftLightSums, OitColour, OitAbsorption, Bloom],
                    format,
                    features,
                )
            },
            Self::Sky(format, features) => PipelineSpec {
                depth: Some((Equal, false)),
                ..final_colour("sky", &[OitColour, OitAbsorption, Bloom], format, features)
            },
            Self::Outline(format) => final_colour(
                "outline",
                &[GBuffer, OitColour, OitAbsorption, Bloom],
                format,
                ShadingFeatures::default(),
            ),
            Self::Upscale(format) => {
                final_colour("upscale", &[SceneColour], format, ShadingFeatures::default())
            }
            Self::Taa { format, is_moving, is_scaled } => {
                let history = if is_moving { &[History][..] } else { &[History, Remainder] };
                PipelineSpec {
                    writes: [format]
                        .into_iter()
                        .chain(history.iter().flat_map(|target| target.format()))
                        .collect(),
                    flags: flags(&[
                        ("ENCODE_SRGB", !format.is_srgb()),
                        ("MOVING", is_moving),
                        ("SCALED", is_scaled),
                    ]),
                    ..fullscreen(
                        if is_moving { "taa_moving" } else { "taa_still" },
                        &[GBuffer, SceneColour, History, Remainder],
                        SceneColour,
                    )
                }
            }
        }
    }
}
