//! `bitvox compare`.

use anyhow::Result;
use serde_json::{Value, json};

use super::cli::{Compare, SceneFlags};
use super::comparison::{Placing, Race};
use super::headless::load;
use super::progress::progress;
use super::quality::Quality;
use super::report::{Report, print, rounded};
use super::scene::Scene;
use super::session::Session;
use super::units;
use crate::edit::Access;
use crate::render::Gpu;

pub(super) fn run(Compare { json, scene }: &Compare) -> Result<()> {
    let flags = &SceneFlags {
        quality: scene.quality.or(Some(Quality::Low)),
        effects: Some(Vec::new()),
        ..scene.clone()
    };
    let mut session =
        Session::of_flags(Gpu::inert(), Scene::open(flags, Access::Read)?, flags, false)?;
    load(&mut session, flags)?;
    let (race, simd) = (Race::of(&session, flags.draw), session.workers().instructions.name());
    let [_, chunks] = race.progress();
    let bar = progress("comparing", chunks);
    let placings = race.run(|| bar.set_position(race.progress()[0]))?;
    drop(bar);

    if *json {
        let mut report = Report::default();
        report.add("chunks", chunks);
        report.add("simd", simd);
        report.add("meshers", Vec::from_iter(placings.iter().map(as_json)));
        return report.print(true);
    }
    let row = |[name, ao, time, faster, triangles, size]: [&str; 6]| {
        format!("{name:<15}{ao:<10}{time:>9}{faster:>14}{triangles:>13}{size:>11}\n")
    };
    let mut table =
        format!("{} chunks, {simd}. Speed is against naive-culled.\n\n", units::count(chunks))
            + &row(["mesher", "occlusion", "a chunk", "times faster", "triangles", "size"]);
    for placing in placings {
        let (time, faster) =
            (units::time(placing.microseconds), format!("{:.1}×", placing.times_faster));
        table += &row([
            placing.algorithm.name(),
            if placing.ao { "on" } else { "off" },
            &time,
            &faster,
            &units::count(placing.triangles),
            &units::bytes(placing.bytes),
        ]);
    }
    print(&table)
}

fn as_json(
    &Placing { algorithm, ao, microseconds, times_faster, triangles, bytes }: &Placing,
) -> Value {
    json!({ "mesher": algorithm.name(), "ao": ao, "mesh_us": rounded(microseconds), "times_faster": rounded(times_faster), "triangles": triangles, "bytes": bytes })
}
