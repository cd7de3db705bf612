//! A session with no window, and `bitvox fly`.

use std::time::{Duration, Instant};

use anyhow::Result;
use cpu_time::ThreadTime;
use glam::Vec3Swizzles;

use super::cli::{Fly, SceneFlags};
use super::flight;
use super::progress::progress;
use super::report::{Report, milliseconds};
use super::scene::Scene;
use super::session::Session;
use super::subject::tell;
use crate::edit::Access;
use crate::render::{Abilities, Canvas, Gpu, Stage};
use crate::world::Timings;

const FRAMES_A_SECOND: f64 = 60.0;

pub(super) fn open(flags: &SceneFlags) -> Result<Session> {
    let scene = Scene::open(flags, Access::Read)?;
    Session::of_flags(Gpu::headless(Abilities::ALL)?, scene, flags, false)
}

pub(super) fn load(session: &mut Session, flags: &SceneFlags) -> Result<()> {
    // Finer chunks come to light as coarser ones are built, so the whole is not known beforehand.
    let bar = progress("loading", 1);
    session.load(|session| {
        let (world, built) = (session.world(), session.world().totals().chunks);
        let ([done, all], message) = match world.source().progress() {
            Some([done, all]) => ([done, all], format!("loading: {done} of {all} regions")),
            None => ([built, built + world.waiting() as u64], format!("loading: {built} chunks")),
        };
        bar.set_length(all);
        bar.set_position(done);
        bar.set_message(message);
    })?;
    drop(bar);
    if let (Scene::Minecraft { .. }, 0) = (&**session.scene(), session.world().totals().chunks) {
        log::warn!("note: there are no blocks to show");
    }
    flags.model.iter().for_each(|path| tell(path, &session.scene().notes()));
    Ok(())
}

pub(super) fn fly(arguments: &Fly) -> Result<()> {
    let mut session = open(&arguments.scene)?;
    load(&mut session, &arguments.scene)?;
    let gpu = session.renderer().gpu().clone();
    let ground = |at: glam::DVec3| {
        let place = at.xz().as_ivec2();
        match session.scene().edits() {
            Some(edits) => edits.terrain().height(place).into(),
            None => session.world().source().ceiling(place).into(),
        }
    };
    let path =
        flight::plan(session.camera(), arguments.frames, arguments.speed / FRAMES_A_SECOND, ground);

    // The first frame compiles the pipelines, and is not counted.
    let canvas = Canvas::new(&gpu, arguments.scene.size());
    session.prepare(canvas.output().format);
    session.draw(canvas.output(), |_| ());
    session.finish()?;
    let (compiled, mut shadow_quads, mut most_draws) =
        (session.renderer().pipelines_compiled(), 0, 0);

    let timings = || Timings::new(arguments.frames);
    let (mut frame_ms, mut cpu_ms, mut gpu_ms) = (timings(), timings(), timings());
    let mut stages = Stage::ALL.map(|_| timings());
    // These keep only the latest times, so that first frame drops out.
    let mut take_times = |session: &mut Session| {
        for times in session.finished_frames() {
            gpu_ms.push(times.total());
            Stage::ALL.into_iter().zip(&mut stages).for_each(|(stage, all)| all.push(times[stage]));
        }
    };
    let bar = progress("flying", arguments.frames as u64);
    for (frame, camera) in (1..).zip(bar.wrap_iter(path.into_iter())) {
        let (start, cpu) = (Instant::now(), ThreadTime::now());
        session.move_to(camera, camera.ahead() * arguments.speed);
        session.set_seconds((f64::from(frame) / FRAMES_A_SECOND) as f32);
        session.stream()?;
        session.ensure_fit()?;
        session.draw(canvas.output(), |_| ());
        session.finish()?;
        let workload = session.renderer().workload();
        (shadow_quads, most_draws) =
            (shadow_quads + workload.shadow_quads, most_draws.max(workload.draws));
        take_times(&mut session);
        cpu_ms.push(milliseconds(cpu.elapsed()));
        frame_ms.push(milliseconds(start.elapsed()));
        std::thread::sleep(
            Duration::from_secs_f64(1.0 / FRAMES_A_SECOND).saturating_sub(start.elapsed()),
        );
    }
    gpu.finish()?;
    take_times(&mut session);
    drop(bar);

    let mut report = view_report(&session, shadow_quads / arguments.frames as u64);
    report.add("most_draws", most_draws);
    report.add("pipelines_compiled", session.renderer().pipelines_compiled() - compiled);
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

pub(super) fn view_report(session: &Session, shadow_quads: u64) -> Report {
    let (totals, mut report) = (session.world().totals(), Report::default());
    report.add("adapter", session.renderer().gpu().name());
    report.add("simd", session.workers().instructions.name());
    report.add("position", session.camera().position.to_array());
    report.add("look", [session.camera().yaw, session.camera().pitch]);
    report.add("chunks", totals.chunks);
    report.add("quads", totals.quads);
    report.add("faces", totals.faces);
    report.add("quads_drawn", session.renderer().workload().quads);
    report.add("shadow_quads_drawn", shadow_quads);
    report.add("draws", session.renderer().workload().draws);
    report.add("gpu_bytes", totals.bytes);
    report.add("ready_ms", session.ready().map(|time| super::report::rounded(milliseconds(time))));
    report.add("mesh_us", session.world().mesh_times().summary());
    report.add("generate_us", session.world().generate_times().summary());
    report
}
