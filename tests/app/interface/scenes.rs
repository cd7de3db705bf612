//! Tests of the Open panel: scenes, dimensions, packs, and the way back.

use std::fs;

use tempfile::TempDir;

use super::*;
use crate::minecraft::{red_stone_pack, two_dimensions, write_schematic};

fn pack_names(screen: &Screen) -> Vec<&str> {
    let paths = &screen.app.request().packs.paths;
    paths.iter().map(|path| path.file_name().unwrap().to_str().unwrap()).collect()
}

#[test]
fn back_and_a_dimension_return_to_the_view_before() {
    let folder = TempDir::new().unwrap();
    two_dimensions(folder.path());
    let mut screen = Screen::terrain();
    screen.go_to("10 900 20");
    let on_terrain = screen.app.query();
    screen.drop_files(&[folder.path()]);
    screen.go_to("30 50 40");
    for dimension in ["nether", "overworld"] {
        screen.press("Open");
        screen.choose("Dimension", dimension);
        assert_eq!(screen.app.viewer.session.scene().dimension_name(), dimension);
    }
    assert_eq!(screen.position(), [30.0, 50.0, 40.0].into());
    for _ in 0..3 {
        screen.key(Key::Backspace);
    }
    assert_eq!(screen.app.query(), on_terrain);

    screen.press("Open");
    screen.press(folder.path().file_name().unwrap().to_str().unwrap());
    assert_eq!(screen.app.request().path(), Some(folder.path()));
}

#[test]
fn packs_are_listed_ordered_and_removed_and_a_bad_or_deleted_one_blocks_nothing() {
    let folder = TempDir::new().unwrap();
    let [house, a, b] = ["house.schem", "a.zip", "b.zip"].map(|name| folder.path().join(name));
    write_schematic(&house, [2; 3], |_| "minecraft:stone");
    red_stone_pack(&a);
    red_stone_pack(&b);
    let old = folder.path().join("old");
    fs::create_dir_all(old.join("assets/minecraft/textures/blocks")).unwrap();
    fs::write(old.join("assets/minecraft/textures/blocks/stone.png"), "").unwrap();
    fs::write(old.join("pack.mcmeta"), r#"{"pack": {"pack_format": 3}}"#).unwrap();

    let mut screen = Screen::terrain();
    screen.drop_files(&[&old]);
    assert!(screen.problems().contains("1.13"), "{}", screen.problems());
    screen.drop_files(&[&a, &b, &house]);
    assert_eq!((pack_names(&screen), &*screen.problems()), (vec!["a.zip", "b.zip"], ""));
    screen.press("Open");
    screen.press("Move a.zip up");
    assert_eq!(pack_names(&screen), ["b.zip", "a.zip"]);
    screen.press("Remove a.zip");
    assert_eq!(pack_names(&screen), ["b.zip"]);

    fs::remove_file(&b).unwrap();
    screen.press("Cottage");
    assert!(screen.problems().contains("b.zip") && pack_names(&screen).is_empty());
    assert_eq!(screen.app.request().location, SceneLocation::Example(Example::Cottage));
}

#[test]
fn a_region_with_nothing_to_show_is_refused_and_the_scene_stays() {
    let folder = TempDir::new().unwrap();
    two_dimensions(&folder.path().join("w"));
    let whole = fs::read(folder.path().join("w/region/r.0.0.mca")).unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    let noise = Vec::from_iter((0..40_000).map(|_| random.u8(..)));
    let path = folder.path().join("r.0.0.mca");
    let mut screen = Screen::terrain();
    for bytes in [&[][..], &[0; 8192], &whole[..100], &whole[..8200], &noise] {
        fs::write(&path, bytes).unwrap();
        screen.drop_files(&[&path]);
        assert!(screen.problems().contains("r.0.0.mca"), "{}: {}", bytes.len(), screen.text());
        assert!(screen.app.viewer.session.scene().is_terrain());
    }
}
