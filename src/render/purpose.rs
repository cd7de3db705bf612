//! What each pipeline draws: its shaders, what it reads and what it writes.

use wgpu::{CompareFunction, TextureFormat};

use super::targets::Image;
use super::{Effect, Settings};
use crate::world::Form;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Purpose {
    /// Empties a part of a shadow map.
    Wipe,
    Caster(Form),
    Turf(Form),
    /// The fronts of opaque quads, or from inside a solid their backs.
    Opaque {
        form: Form,
        backs: bool,
    },
    Plants,
    Ground,
    Gather,
    Shade,
    Outline,
    Sky,
    Translucent(Form),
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
    pub form: Option<Form>,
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
    pub fn all(settings: &Settings, form: Form, format: TextureFormat) -> Vec<Self> {
        use Purpose::*;
        let mut all = vec![Wipe, Caster(form), Ground, Shade, Outline, Sky, Translucent(form)];
        for flag in [false, true] {
            let format = (!settings.has_history()).then_some(format);
            all.extend([Opaque { form, backs: flag }, Blur { vertical: flag }]);
            all.extend([0, 1, 2, 3].map(|bits| Compose {
                format,
                translucent: flag,
                halo: bits & 1 == 1,
                underwater: bits > 1,
            }));
        }
        let optional = [
            (Effect::Plants, Turf(form)),
            (Effect::Plants, Plants),
            (Effect::SoftLight, Gather),
            (Effect::Glow, Glow),
            (Effect::Shafts, Shafts),
        ];
        all.extend(
            optional
                .into_iter()
                .filter(|(effect, _)| settings.has(*effect))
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
        let solid = |vertex, form| Recipe {
            vertex: Some(vertex),
            form,
            depth: Some((Greater, true)),
            ..Recipe::default()
        };
        let surface = |vertex, form| Recipe {
            fragment: Some("opaque"),
            writes: vec![Surfaces.format()],
            ..solid(vertex, form)
        };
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
            Self::Caster(form) => {
                Recipe { culls: Some(wgpu::Face::Back), ..solid("caster", Some(form)) }
            }
            Self::Turf(form) => solid("turf", Some(form)),
            Self::Opaque { form, backs } => Recipe {
                culls: Some(if backs { wgpu::Face::Front } else { wgpu::Face::Back }),
                ..surface("surface", Some(form))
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
            Self::Translucent(form) => Recipe {
                vertex: Some("surface"),
                form: Some(form),
                writes: vec![LayersWeighted.format(), LayersDepth.format()],
                adds: true,
                depth: Some((Greater, false)),
                flags: vec!["TRANSLUCENT"],
                ..screen("translucent", &[Scene], Scene)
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
