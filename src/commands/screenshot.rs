//! `bitvox screenshot`.

use anyhow::{Context, Result};
use glam::{DVec3, UVec2};

use super::cli::Screenshot;
use super::headless::{conclude, load, open, view_report};
use super::progress::progress;
use super::values::ensure_apart;
use crate::files::Replacement;
use crate::render::{Background, Camera, Canvas, Effect, Film, Settings};
use crate::scene::Purpose;
use crate::viewer::Session;

/// The frames of a picture with smoothing, unless others are asked for.
const SMOOTH: u32 = 8;

pub(super) fn run(arguments: &Screenshot) -> Result<()> {
    let (flags, failure) =
        (&arguments.scene, || format!("cannot write {}", arguments.output.display()));
    let (request, setup) = (flags.request(Purpose::Look), flags.setup(false));
    request.path().map_or(Ok(()), |input| ensure_apart(input, &arguments.output))?;
    let file = Replacement::new(&arguments.output).with_context(failure)?;
    let mut session = open(&request, &setup)?;
    let mut options = session.options();
    options.settings = sampled(options.settings, arguments.samples);
    session.set_options(options);
    let cameras = match arguments.turntable {
        Some(views) => turntable(&mut session, views, flags.position.is_none(), setup.size),
        None => vec![session.camera()],
    };
    session.move_to(cameras[0], DVec3::ZERO);
    load(&mut session)?;

    let canvas = Canvas::new(session.renderer().gpu(), setup.size);
    let bar =
        progress("drawing", cameras.len() as u64 * u64::from(options.settings.samples.max(2)));
    // The outer error is the file's, and the inner one the picture's.
    let filled = file.fill(|out| {
        let mut film =
            Film::new(out, setup.size, flags.background == Background::None, arguments.turntable)?;
        for camera in cameras {
            session.move_to(camera, DVec3::ZERO);
            match session.load(|_| ()).and_then(|()| session.still(&canvas, || bar.inc(1))) {
                Ok(picture) => film.add(&picture)?,
                Err(error) => return Ok(Err(error)),
            }
        }
        film.finish().map(Ok)
    });
    drop(bar);
    filled.with_context(failure)??;
    conclude(&session, &request)?;
    file.publish().with_context(failure)?;
    view_report(&session, session.renderer().workload().shadow_quads).print(arguments.json)
}

/// Only samples that are asked for soften the light.
fn sampled(mut settings: Settings, samples: Option<u32>) -> Settings {
    settings.samples = samples.unwrap_or(if settings.has(Effect::Smoothing) { SMOOTH } else { 1 });
    settings.effects = match samples {
        Some(2..) => settings.effects.with(&[Effect::Shadows, Effect::SoftLight]),
        _ => settings.effects.without(&[Effect::SoftLight]),
    };
    settings
}

/// Cameras all round what is being looked at, at one distance. If that `is_framed`, it fits in every view.
fn turntable(session: &mut Session, views: u16, is_framed: bool, size: UVec2) -> Vec<Camera> {
    let first = session.camera();
    let turned = || {
        (0..views).map(|view| Camera {
            yaw: first.yaw + 360.0 * f64::from(view) / f64::from(views),
            ..first
        })
    };
    let (pivot, distance) = match session.scene().outline().filter(|_| is_framed) {
        Some(outline) => (
            outline.middle,
            turned().map(|camera| outline.distance(camera, size)).fold(0.0, f64::max),
        ),
        None => (session.focus(), session.focus().distance(first.position)),
    };
    session.set_pivot(Some(pivot));
    turned()
        .map(|camera| Camera { position: pivot - camera.forward() * distance, ..camera })
        .collect()
}
