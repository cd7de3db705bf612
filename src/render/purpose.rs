//! What each pipeline draws: its shaders, what it reads and what it writes.

use wgpu::{CompareFunction, TextureFormat};

use super::targets::Image;
use super::{Effect, Settings};
use crate::world::{Form, Packing};

/// What a vertex shader is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Geometry {
    pub packing: Packing,
    /// In place of quads.
    pub has_patches: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Purpose {
    /// Empties a part of a shadow map.
    Wipe,
    Caster(Geometry),
    Turf(Geometry),
    /// The fronts of opaque quads, or from inside a solid their backs.
    Opaque {
        geometry: Geometry,
        backs: bool,
    },
    Plants,
    Ground,
    Gather,
    Shade,
    Outline,
    Sky,
    Translucent(Geometry),
    Glow,
    Shafts,
    Blur {
        vertical: bool,
    },
    /// With no format it is not the last pass.
    Compose {
        format: Option<TextureFormat>,
        translucent: bool,
        halo: bool,
        underwater: bool,
    },
    Resolve(TextureFormat),
}

/// How to make the pipeline for a purpose.
#[derive(Default)]
pub(super) struct Recipe {
    /// The stem of the vertex shader's name, or nothing for one triangle over the screen.
    pub vertex: Option<&'static str>,
    /// That of the quads, if it draws any.
    pub packing: Option<Packing>,
    pub fragment: Option<&'static str>,
    pub reads: &'static [Image],
    pub writes: Vec<TextureFormat>,
    /// Whether it adds to what its targets hold.
    pub adds: bool,
    /// The depth test, and whether it writes depth.
    pub depth: Option<(CompareFunction, bool)>,
    pub culls: Option<wgpu::Face>,
    /// The overrides that are true, besides those of the settings.
    pub flags: Vec<&'static str>,
}

impl Purpose {
    /// Every one that a frame with these settings may come to need.
    pub fn all(
        settings: &Settings,
        form: Form,
        has_blocks: bool,
        format: TextureFormat,
    ) -> Vec<Self> {
        use Purpose::*;
        let quads = Geometry { packing: Packing::Plain(form), has_patches: false };
        let mut all = vec![Wipe, Ground, Shade, Outline, Sky, Translucent(quads)];
        let cubes = Geometry { packing: Packing::of_blocks(form), ..quads };
        for geometry in if has_blocks { vec![quads, cubes] } else { vec![quads] } {
            all.push(Caster(geometry));
            all.extend([false, true].map(|backs| Opaque { geometry, backs }));
        }
        if has_blocks {
            let geometry = Geometry { has_patches: true, ..cubes };
            all.extend([
                Caster(geometry),
                Opaque { geometry, backs: false },
                Translucent(geometry),
            ]);
        }
        for flag in [false, true] {
            let format = (!settings.has_history()).then_some(format);
            all.push(Blur { vertical: flag });
            all.extend([0, 1, 2, 3].map(|bits| Compose {
                format,
                translucent: flag,
                halo: bits & 1 == 1,
                underwater: bits > 1,
            }));
        }
        let optional = [
            (Effect::Plants, Turf(quads)),
            (Effect::Plants, Plants),
            (Effect::SoftLight, Gather),
            (Effect::Glow, Glow),
            (Effect::Shafts, Shafts),
        ];
        all.extend(
            optional
                .into_iter()
                .filter(|&(effect, _)| {
                    settings.has(effect) && !(has_blocks && effect == Effect::Plants)
                })
                .map(|(_, purpose)| purpose),
        );
        all.extend(settings.has_history().then_some(Resolve(format)));
        all
    }

    /// Whether its pipeline depends on the settings.
    pub fn varies(self) -> bool {
        !matches!(self, Self::Wipe | Self::Caster(_) | Self::Turf(_) | Self::Blur { .. })
    }

    pub fn recipe(self) -> Recipe {
        use CompareFunction::*;
        use Image::*;
        let solid = |vertex, geometry: Option<Geometry>| Recipe {
            vertex: Some(vertex),
            packing: geometry.map(|geometry| geometry.packing),
            depth: Some((Greater, true)),
            ..Recipe::default()
        };
        let surface = |vertex, geometry: Option<Geometry>| Recipe {
            fragment: Some(if vertex == "patch" { "opaque_patch" } else { "opaque" }),
            writes: vec![Surfaces.format()],
            ..solid(vertex, geometry)
        };
        let stem = |geometry: Geometry| if geometry.has_patches { "patch" } else { "surface" };
        let screen = |fragment, reads, target: Image| Recipe {
            fragment: Some(fragment),
            reads,
            writes: vec![target.format()],
            ..Recipe::default()
        };
        let flags = |all: &[(&'static str, bool)]| {
            all.iter().filter(|flag| flag.1).map(|flag| flag.0).collect()
        };
        match self {
            Self::Wipe => Recipe { depth: Some((Always, true)), ..Recipe::default() },
            Self::Caster(geometry) => Recipe {
                culls: Some(wgpu::Face::Back),
                fragment: geometry.has_patches.then_some("cut_out"),
                ..solid(
                    if geometry.has_patches { "patch_caster" } else { "caster" },
                    Some(geometry),
                )
            },
            Self::Turf(geometry) => solid("turf", Some(geometry)),
            Self::Opaque { geometry, backs } => Recipe {
                culls: Some(if backs { wgpu::Face::Front } else { wgpu::Face::Back }),
                ..surface(stem(geometry), Some(geometry))
            },
            Self::Plants => Recipe { reads: &[Turf], ..surface("plant", None) },
            Self::Ground => Recipe { culls: Some(wgpu::Face::Back), ..surface("ground", None) },
            Self::Gather => Recipe {
                adds: true,
                depth: Some((Less, false)),
                ..screen("gather", &[Surfaces], Gathered)
            },
            Self::Shade => Recipe {
                depth: Some((Less, false)),
                ..screen("shade", &[Surfaces, Gathered], Scene)
            },
            Self::Outline => screen("outline", &[Surfaces], Scene),
            Self::Sky => Recipe { depth: Some((Equal, false)), ..screen("sky", &[], Scene) },
            Self::Translucent(geometry) => Recipe {
                vertex: Some(stem(geometry)),
                packing: Some(geometry.packing),
                writes: vec![LayersWeighted.format(), LayersDepth.format()],
                adds: true,
                depth: Some((Greater, false)),
                flags: vec!["TRANSLUCENT"],
                ..screen(
                    if geometry.has_patches { "translucent_patch" } else { "translucent" },
                    &[Scene],
                    Scene,
                )
            },
            Self::Glow => Recipe { adds: true, ..screen("glow", &[Surfaces], Halo) },
            Self::Shafts => Recipe { adds: true, ..screen("shafts", &[Surfaces], Halo) },
            Self::Blur { vertical: false } => screen("blur", &[Halo], HalfBlurred),
            Self::Blur { vertical: true } => {
                Recipe { flags: vec!["VERTICAL"], ..screen("blur", &[HalfBlurred], Halo) }
            }
            Self::Compose { format, translucent, halo, underwater } => Recipe {
                writes: vec![format.unwrap_or(Composed.format())],
                flags: flags(&[
                    ("TRANSLUCENT", translucent),
                    ("HALO", halo),
                    ("UNDERWATER", underwater),
                    ("LAST", format.is_some()),
                    ("ENCODE_SRGB", format.is_some_and(|format| !format.is_srgb())),
                ]),
                ..screen("compose", &[Scene, LayersWeighted, LayersDepth, Halo], Composed)
            },
            Self::Resolve(format) => Recipe {
                writes: vec![NextHistory.format(), format],
                flags: flags(&[("ENCODE_SRGB", !format.is_srgb())]),
                ..screen("resolve", &[Surfaces, Composed, History], NextHistory)
            },
        }
    }
}
