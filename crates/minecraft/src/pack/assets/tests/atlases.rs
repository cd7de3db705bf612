//! Tests of textures that an atlas names.

use png::{BitDepth, ColorType};
use serde_json::{Value, json};

use super::images::encoded;
use super::*;

const ATLAS: &str = "assets/minecraft/atlases/blocks.json";

/// A PNG with one row of grey texels.
fn row(greys: &[u8]) -> Vec<u8> {
    encoded([greys.len() as u32, 1], ColorType::Grayscale, BitDepth::Eight, greys)
}

fn pack(sources: Value) -> Vec<u8> {
    zipped(&[
        (ATLAS, json!({"sources": sources}).to_string().into_bytes()),
        ("assets/m/textures/some/a.png", row(&[1, 2, 3, 4])),
        ("assets/m/textures/key.png", row(&[3, 1])),
        ("assets/m/textures/gold.png", row(&[30, 10])),
    ])
}

/// The greys of the texture `name` in a stack of packs.
fn greys(packs: &[Vec<u8>], name: &str) -> Option<Result<Vec<u8>, AssetError>> {
    let sandbox = Sandbox::new();
    for (index, bytes) in packs.iter().enumerate() {
        sandbox.file(&format!("mods/{index}.jar"), bytes);
    }
    let image = open(&[&sandbox.path("mods")]).unwrap().image(name)?;
    Some(image.map(|image| image.texels.iter().map(|texel| texel[0]).collect()))
}

fn single(file: &str) -> Vec<u8> {
    pack(json!([{"type": "single", "resource": file, "sprite": "m:alias"}]))
}

#[test]
fn every_type_of_source_names_textures() {
    let region = |name, x| json!({"sprite": name, "x": x, "y": 0, "width": 1, "height": 1});
    let regions = [region("m:half", 1), region("m:outside", 2)];
    let packs = [pack(json!([
        {"type": "m:unknown"},
        {"type": "single"},
        {"type": "minecraft:single", "resource": "m:key", "sprite": "alias"},
        {"type": "directory", "source": "some", "prefix": "other/"},
        {"type": "unstitch", "resource": "m:some/a", "divisor_x": 2, "regions": regions},
        {"type": "paletted_permutations", "textures": ["m:some/a"], "palette_key": "m:key",
            "permutations": {"gold": "m:gold", "long": "m:some/a"}},
    ]))];
    for (name, expected) in [
        ("alias", &[3, 1][..]),
        ("m:other/a", &[1, 2, 3, 4]),
        ("m:half", &[3, 4]),
        ("m:some/a_gold", &[10, 2, 30, 4]),
    ] {
        assert_eq!(greys(&packs, name).unwrap().unwrap(), expected, "{name}");
    }
    assert!(greys(&packs, "m:other/b").is_none() && greys(&packs, "m:some/a_tin").is_none());
    assert_says(greys(&packs, "m:outside").unwrap().err(), "outside it");
    assert_says(greys(&packs, "m:some/a_long").unwrap().err(), "`palette_key`");
}

#[test]
fn the_atlases_of_all_packs_add_up() {
    let bad = zipped(&[(ATLAS, "bad")]);
    let packs = [single("m:key"), single("m:gold"), single("m:absent"), pack(json!([])), bad];
    assert_eq!(greys(&packs, "m:alias").unwrap().unwrap(), [30, 10]);
    let outer = zipped(&[("META-INF/jars/a.jar", single("m:key"))]);
    assert_eq!(greys(&[outer], "m:alias").unwrap().unwrap(), [3, 1]);
}
