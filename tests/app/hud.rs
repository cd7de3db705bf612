//! The HUD's panels, with no window and no adapter.

use bitvox::internal::*;
use egui::accesskit::Role;
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;

use crate::rig::painted;
use crate::stage::Stage;

struct Desk {
    stage: Stage,
    hud: Hud,
    seeds: Vec<Result<u64, String>>,
}

fn harness(size: [u32; 2], stage: Stage) -> Harness<'static, Desk> {
    let keys = vec![("F2, F11".to_owned(), "screenshot, full screen"); 24];
    let show = move |ui: &mut egui::Ui, desk: &mut Desk| {
        Hud::style(ui.ctx());
        let (session, tool) = (&desk.stage.session, &Tool::default());
        let readout = Readout {
            session,
            handling: Handling::default(),
            tool,
            keys: &keys,
            size: size.into(),
            mouse_is_taken: false,
        };
        let Asked { options, seed, .. } = desk.hud.show(ui, &readout);
        desk.stage.session.set_options(options);
        desk.seeds.extend(seed.map(|seed| seed.map_err(|error| error.to_string())));
    };
    let desk = Desk { stage, hud: Hud::default(), seeds: Vec::new() };
    let mut harness =
        Harness::builder().with_size(size.map(|side| side as f32)).build_ui_state(show, desk);
    harness.get_by_label("Settings").click();
    harness.run_steps(4);
    harness
}

fn bare() -> Stage {
    Stage::on(&Gpu::inert(), Scene::Bare(painted(|voxel| u8::from(voxel.y < 0))))
}

#[test]
fn a_switch_and_the_seed_are_asked_for_and_nothing_else_changes() {
    let mut harness = harness([1280, 720], bare());
    let mut expected = harness.state().stage.options;
    harness.get_by_label_contains("clouds").click();
    harness.run_steps(2);
    expected.settings.effects.set(Effect::Clouds, true);
    assert_eq!(harness.state().stage.session.options(), expected);

    for text in [" 42 ", "-1"] {
        harness.get_by_role_and_label(Role::TextInput, "seed").click();
        harness.run_steps(2);
        harness.get_by_role_and_label(Role::TextInput, "seed").type_text(text);
        harness.key_press(egui::Key::Enter);
        harness.run_steps(2);
    }
    assert!(
        matches!(&harness.state().seeds[..], [Ok(42), Err(message)] if message.contains("whole number"))
    );
}

#[test]
fn in_a_small_window_the_last_key_can_be_scrolled_to() {
    let mut harness = harness([960, 540], bare());
    let last = |harness: &Harness<Desk>| {
        harness.get_all_by_label_contains("full screen").last().unwrap().rect()
    };
    assert!(last(&harness).bottom() > 540.0);
    harness.get_all_by_label_contains("full screen").last().unwrap().scroll_to_me();
    harness.run_steps(8);
    assert!(last(&harness).bottom() <= 540.0 && last(&harness).right() <= 960.0);
}

#[test]
fn a_view_that_cannot_fit_is_explained() {
    let mut stage = bare();
    stage.options.range.budget = 1;
    stage.settle();
    harness([1280, 720], stage).get_by_label_contains("even the coarsest view does not fit");
}

#[test]
fn the_table_keeps_its_scores_when_occlusion_is_switched_and_its_labels_explain_themselves() {
    let mut harness = harness([1280, 720], bare());
    for ao in [true, false] {
        harness.state_mut().stage.options.meshing.ao = ao;
        harness.state_mut().stage.settle();
        harness.run_steps(3);
    }
    let rows = harness
        .get_all_by_label_contains("binary-greedy")
        .map(|row| row.value().unwrap_or_default());
    assert_eq!(rows.filter(|row| row.contains("KiB")).count(), 2);
    harness.get_by_label_contains("generate").hover();
    harness.run_steps(8);
    harness.get_by_label_contains("The median time to make");
}

#[test]
fn the_comparison_has_a_row_for_each_mesher_with_and_without_occlusion() {
    let mut stage = bare();
    stage.options.range.detail = 16.0;
    stage.settle();
    let mut harness = harness([1280, 720], stage);
    let Desk { hud, stage, .. } = harness.state_mut();
    hud.toggle_comparison(&stage.session);
    crate::rig::until("the results", || {
        harness.step();
        harness.query_all_by_label_contains("×").count() == 10
    });
}
