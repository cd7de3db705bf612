//! Checks that a published site includes a resource pack's textures and models only for the blocks
//! that are in the site.

use std::fs;
use std::io::Read;

use bitvox::internal::*;
use serde_json::json;

use super::packs::{Pack, element};
use super::publishing::{PublishFixture, write};
use super::write_schematic;

const PRIVATE: &str = "C:/Users/alice";
const SHOWN_COLOUR: [u8; 4] = [201, 13, 77, 255];
const BURIED_COLOUR: [u8; 4] = [19, 211, 83, 255];
const UNUSED_COLOUR: [u8; 4] = [23, 89, 223, 255];
/// The colour that an image editor left in the transparent texels of a published block's texture.
const ERASED_COLOUR: [u8; 4] = [151, 157, 163, 0];

/// Writes `mod.jar`, a mod with three blocks. Every field that can hold text contains the author's
/// private path.
fn write_mod(fixture: &PublishFixture) {
    let mut pack = Pack::default();
    pack.cube("mod:buried_ore", "buried_texture").plain("buried_texture", BURIED_COLOUR);
    pack.cube("mod:unused_thing", "unused_texture").plain("unused_texture", UNUSED_COLOUR);

    let mut part = element([0.0; 3], [16.0, 8.0, 16.0], "#all");
    part["name"] = json!(PRIVATE);
    let model = json!({
        "credit": PRIVATE,
        "groups": [{ "name": PRIVATE }],
        "textures": { "all": "block/alice/shown", "spare": "block/unused_texture" },
        "elements": [part],
    });
    pack.file("models/block", "shown.json", model.to_string());
    let variants = json!({ "": { "model": "block/shown" } });
    pack.states("mod:shown", json!({ "__comment": PRIVATE, "variants": variants }));

    let mut png = Vec::new();
    let mut encoder = png::Encoder::new(&mut png, 16, 16);
    encoder.set_color(png::ColorType::Rgba);
    encoder.add_text_chunk("Source".to_owned(), PRIVATE.to_owned()).unwrap();
    let texels = [[SHOWN_COLOUR; 128], [ERASED_COLOUR; 128]];
    encoder.write_header().unwrap().write_image_data(texels.as_flattened().as_flattened()).unwrap();
    pack.file("textures/block", "alice/shown.png", png);
    pack.file("textures/block", "alice/shown.png.mcmeta", json!({ "by": PRIVATE }).to_string());
    let meta = json!({ "pack": { "pack_format": 34, "description": PRIVATE } });
    pack.0.insert("pack.mcmeta".to_owned(), meta.to_string().into());
    pack.write(&fixture.path("mod.jar"));
}

/// The decompressed contents of all the site's data files, concatenated.
fn contents(fixture: &PublishFixture) -> Vec<u8> {
    let mut all = Vec::new();
    for path in fixture.pieces() {
        let file = fs::File::open(path).unwrap();
        flate2::read::ZlibDecoder::new(file).read_to_end(&mut all).unwrap();
    }
    all
}

fn has(contents: &[u8], wanted: impl AsRef<[u8]>) -> bool {
    contents.windows(wanted.as_ref().len()).any(|window| window == wanted.as_ref())
}

fn has_texels(contents: &[u8], colour: [u8; 4]) -> bool {
    has(contents, [colour; 4].as_flattened())
}

fn assert_has_only_the_shown_block(fixture: &PublishFixture) {
    let contents = contents(fixture);
    assert!(has(&contents, "mod:shown") && has_texels(&contents, SHOWN_COLOUR));
    for text in ["alice", "buried", "unused", "diamond"] {
        assert!(!has(&contents, text), "{text}");
    }
    for colour in [BURIED_COLOUR, UNUSED_COLOUR, ERASED_COLOUR] {
        assert!(!has_texels(&contents, colour), "{colour:?}");
    }
}

/// The blocks of a test world: granite with a buried ore, under one layer of the block `top`.
fn land(top: &'static str) -> impl Fn([i32; 3]) -> &'static str {
    move |at| match at {
        [5, 5, 5] => "mod:buried_ore",
        [_, ..12, _] => "granite",
        [_, 12, _] => top,
        _ => "air",
    }
}

#[test]
fn a_site_has_no_text_of_a_pack_and_nothing_of_blocks_that_are_hidden_or_left_out() {
    let world = PublishFixture::new();
    write_mod(&world);
    write(&world.path("w/region"), [[0, 0]].into_iter(), 1, land("mod:shown"));
    world.publish("w --pack mod.jar");
    assert_has_only_the_shown_block(&world);

    let schematic = PublishFixture::new();
    write_mod(&schematic);
    let state = |[x, ..]: [i32; 3]| ["mod:shown", "mod:buried_ore"][x as usize];
    write_schematic(&schematic.path("a.schem"), [2, 1, 1], state);
    schematic.publish("a.schem --pack mod.jar --box 0,0,0,0,0,0");
    assert_has_only_the_shown_block(&schematic);
}

#[test]
fn regions_that_are_not_made_again_keep_their_looks_when_the_site_gains_or_loses_a_block() {
    let fixture = PublishFixture::new();
    write_mod(&fixture);
    let regions = fixture.path("w/region");
    write(&regions, [[70, 0]].into_iter(), 1, land("mod:shown"));
    let is_of_kept_region = |name: &str| name.contains("_0_8_0-") || name.contains("_2_0-");
    let mut kept_pieces = None;
    for top in ["oak_leaves", "mod:unused_thing", "oak_leaves"] {
        write(&regions, [[0, 0]].into_iter(), 1, land(top));
        fixture.publish("w --pack mod.jar");
        let expected = ["granite", "mod:shown", "stone", top].map(str::to_owned);
        assert_eq!(fixture.names(""), expected.into());

        let mut pieces = fixture.pieces();
        pieces.retain(|path| is_of_kept_region(path.to_str().unwrap()));
        assert_eq!(*kept_pieces.get_or_insert(pieces.clone()), pieces);

        let request = SceneRequest {
            location: SceneLocation::File(fixture.path("site")),
            ..SceneRequest::default()
        };
        let site = Scene::open(&request).unwrap();
        let sprites = &site.source().catalogue().unwrap().snapshot().sprites;
        let has_colour = |colour| sprites.iter().any(|sprite| sprite.image.texels[0] == colour);
        assert!(has_colour(SHOWN_COLOUR));
        assert_eq!(has_colour(UNUSED_COLOUR), top == "mod:unused_thing");
    }
    assert_eq!(fixture.publish("w --pack mod.jar")["new_files"], 0);
}
