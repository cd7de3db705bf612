//! `bitvox screenshot` and `bitvox fly`.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use cpu_time::ThreadTime;
use glam::Vec3Swizzles;

use super::cli::{Fly, SceneFlags, Screenshot};
use super::flight;
use super::report::{Report, milliseconds};
use super::scene::Scene;
use super::session::Session;
use crate::edit::Access;
use crate::formats::Replacement;
use crate::render::{Abilities, Canvas, Gpu, Stage};
use crate::world::Timings;

const FRAMES_A_SECOND: f64 = 60.0;

fn loaded(flags: &SceneFlags) -> Result<Session> {
    let scene = Scene::open(flags, Access::Read)?;
    let mut session = Session::new(Gpu::headless(Abilities::ALL)?, scene, flags)?;
    session.load()?;
    Ok(session)
}

pub(super) fn screenshot(arguments: &Screenshot) -> Result<()> {
    let failure = || format!("cannot write {}", arguments.output.display());
    let file = Replacement::new(&arguments.output).with_context(failure)?;
    let mut session = loaded(&arguments.scene)?;
    // Occlusion culling learns from the frame before, so there is one, as there is in the window.
    if session.settings.occlusion {
        session.picture(arguments.scene.size())?;
    }
    let picture = session.picture(arguments.scene.size())?;
    file.write(|out| picture.write_png(out)).with_context(failure)?;
    view_report(&session).print(arguments.json)
}

pub(super) fn fly(arguments: &Fly) -> Result<()> {
    let mut session = loaded(&arguments.scene)?;
    let gpu = session.renderer.gpu().clone();
    let ground = |at: glam::DVec3| {
        let place = at.xz().as_ivec2();
        match session.scene.edits() {
            Some(edits) => edits.terrain().height(place).into(),
            None => session.world.source().ceiling(place).into(),
        }
    };
    let path =
        flight::plan(session.camera, arguments.frames, arguments.speed / FRAMES_A_SECOND, ground);

    // The first frame compiles the pipelines, and is not counted.
    let canvas = Canvas::new(&gpu, arguments.scene.size());
    session.draw(canvas.output(), |_| ());
    gpu.finish()?;
    session.renderer.finished_frames().for_each(drop);

    let timings = || Timings::new(arguments.frames);
    let (mut frame_ms, mut cpu_ms, mut gpu_ms) = (timings(), timings(), timings());
    let mut stages = Stage::ALL.map(|_| timings());
    for camera in path {
        let (start, cpu) = (Instant::now(), ThreadTime::now());
        session.camera = camera;
        session.velocity = camera.ahead() * arguments.speed;
        session.seconds += 1.0 / FRAMES_A_SECOND as f32;
        session.stream()?;
        session.draw(canvas.output(), |_| ());
        gpu.finish()?;
        for times in session.renderer.finished_frames() {
            gpu_ms.push(times.total());
            Stage::ALL.into_iter().zip(&mut stages).for_each(|(stage, all)| all.push(times[stage]));
        }
        cpu_ms.push(milliseconds(cpu.elapsed()));
        frame_ms.push(milliseconds(start.elapsed()));
        std::thread::sleep(
            Duration::from_secs_f64(1.0 / FRAMES_A_SECOND).saturating_sub(start.elapsed()),
        );
    }

    let mut report = view_report(&session);
    report.add("frames", arguments.frames);
    report.add("frame_ms", frame_ms.summary());
    report.add("cpu_ms", cpu_ms.summary());
    report.add("gpu_ms", gpu.abilities.timestamps.then(|| gpu_ms.summary()));
    for (stage, all) in Stage::ALL.into_iter().zip(stages) {
        report.add(
            &format!("gpu_{}_ms", stage.name()),
            gpu.abilities.timestamps.then(|| all.summary()),
        );
    }
    report.print(arguments.json)
}

fn view_report(session: &Session) -> Report {
    let (totals, mut report) = (session.world.totals(), Report::default());
    report.add("adapter", session.renderer.gpu().name());
    report.add("simd", session.workers.instructions.name());
    report.add("position", session.camera.position.to_array());
    report.add("look", [session.camera.yaw, session.camera.pitch]);
    report.add("chunks", totals.chunks);
    report.add("quads", totals.quads);
    report.add("faces", totals.faces);
    report.add("quads_drawn", session.renderer.quads_drawn());
    report.add("gpu_bytes", totals.bytes);
    report.add("ready_ms", session.ready.map(|time| super::report::rounded(milliseconds(time))));
    report.add("mesh_us", session.world.mesh_times.summary());
    report.add("generate_us", session.world.generate_times.summary());
    report
}
