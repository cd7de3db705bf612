//! Refuses the flags that would do nothing, given the command and its other flags.
//!
//! The window's flags are not checked, since key presses can change the view later, so that any
//! flag may come to matter.

use clap::ArgMatches;
use clap::parser::ValueSource;

use crate::flags::SceneFlags;
use crate::jobs::needs_shadows;
use crate::render::{Effect, View};

/// Flags that would do nothing in some situation, and the reason to give the user.
pub(super) struct UnusedFlags {
    /// The flags' ids in clap, which are the names of their fields.
    pub ids: &'static [&'static str],
    reason: &'static str,
}

pub(super) const WITHOUT_A_WINDOW: UnusedFlags =
    UnusedFlags { ids: &["vsync", "no_vsync"], reason: "this command has no window" };
pub(super) const IN_COMPARE: UnusedFlags = UnusedFlags {
    ids: &[
        "mesher",
        "effects",
        "time",
        "sun",
        "background",
        "view",
        "wireframe",
        "headlamp",
        "no_occlusion",
        "exposure",
        "trace",
        "no_denoise",
        "bounces",
        "sky",
        "aperture",
        "focus",
    ],
    reason: "`compare` times every mesher and draws nothing",
};
const IN_A_MAP: UnusedFlags = UnusedFlags {
    ids: &["look", "fov", "effects", "headlamp", "sun", "trace"],
    reason: "a --map is a plain view from above, shaded from the north-west",
};
pub(super) const IN_A_SAVED_MAP: UnusedFlags =
    UnusedFlags { ids: &["render_scale"], reason: "a --map is drawn at its full size" };
const IN_THE_COVERAGE_VIEW: UnusedFlags = UnusedFlags {
    ids: &[
        "samples",
        "effects",
        "time",
        "sun",
        "background",
        "wireframe",
        "headlamp",
        "exposure",
        "trace",
    ],
    reason: "--view coverage is plain white on black",
};
pub(super) const WITHOUT_TRACING: UnusedFlags = UnusedFlags {
    ids: &["no_denoise", "bounces", "sky", "aperture", "focus"],
    reason: "it is for --trace",
};
const WHEN_TRACING: UnusedFlags = UnusedFlags {
    ids: &["view", "wireframe", "headlamp", "render_scale", "draw", "no_occlusion", "no_ao"],
    reason: "it is for the rasteriser, and not for --trace",
};
const WITHOUT_A_LENS: UnusedFlags =
    UnusedFlags { ids: &["focus"], reason: "everything is in focus unless there is an --aperture" };
const UNDER_AN_EVEN_SKY: UnusedFlags =
    UnusedFlags { ids: &["time", "sun"], reason: "--sky has no sun" };
pub(super) const IN_A_HDR: UnusedFlags =
    UnusedFlags { ids: &["exposure"], reason: "a .hdr file has the light before exposure" };
pub(super) const IN_FLY: UnusedFlags = UnusedFlags {
    ids: &["trace", "no_denoise", "bounces", "sky", "aperture", "focus"],
    reason: "`fly` times the rasteriser",
};
pub(super) const WITHOUT_A_PATH: UnusedFlags =
    UnusedFlags { ids: &["seconds", "fps"], reason: "it is for --path" };
pub(super) const ON_A_PATH: UnusedFlags =
    UnusedFlags { ids: &["position", "look"], reason: "--path places the camera" };
pub(super) const WITHOUT_AN_OUTPUT: UnusedFlags =
    UnusedFlags { ids: &["scale", "origin"], reason: "no file is written. Name one with -o" };
pub(super) const IN_AN_STL: UnusedFlags =
    UnusedFlags { ids: &["colours"], reason: "an .stl file has no colours" };
pub(super) const IN_A_VOXEL_FILE: UnusedFlags = UnusedFlags {
    ids: &["colours", "watertight", "objects", "scale", "origin", "mesher", "no_ao", "simd"],
    reason: "such a file holds voxels and no mesh",
};

impl UnusedFlags {
    /// Fails with a message if the user has given one of these flags.
    pub fn check(&self, matches: &ArgMatches) -> Result<(), String> {
        for id in matches.ids().map(clap::Id::as_str).filter(|id| self.ids.contains(id)) {
            if matches.value_source(id) == Some(ValueSource::CommandLine) {
                return Err(format!(
                    "--{} would do nothing: {}",
                    id.replace('_', "-"),
                    self.reason
                ));
            }
        }
        Ok(())
    }
}

/// Checks the camera and picture flags of a command that has no window.
pub(super) fn check_view(flags: &SceneFlags, matches: &ArgMatches) -> Result<(), String> {
    WITHOUT_A_WINDOW.check(matches)?;
    if flags.map.is_some() {
        IN_A_MAP.check(matches)?;
    }
    if flags.view == View::Coverage {
        IN_THE_COVERAGE_VIEW.check(matches)?;
    }
    let unused = if flags.tracing.trace { WHEN_TRACING } else { WITHOUT_TRACING };
    unused.check(matches)?;
    if flags.tracing.aperture.is_none() {
        WITHOUT_A_LENS.check(matches)?;
    }
    if flags.tracing.sky.is_some() {
        UNDER_AN_EVEN_SKY.check(matches)?;
    }
    for effect in Effect::ALL {
        if needs_shadows(effect)
            && flags.lists_effect(effect)
            && !flags.lists_effect(Effect::Shadows)
        {
            return Err(format!("--effects {} would do nothing without `shadows`", effect.name()));
        }
    }
    Ok(())
}

/// Checks that `--effects` does not have `none` together with an effect.
pub(super) fn check_effects(flags: &SceneFlags) -> Result<(), String> {
    let has_none = flags.effects.iter().flatten().any(|listed| listed.0.is_none());
    if has_none && Effect::ALL.into_iter().any(|effect| flags.lists_effect(effect)) {
        return Err("--effects cannot have `none` together with an effect".to_owned());
    }
    Ok(())
}
