//! Tests of reading textures and their animations.

use bitvox_core::Image;
use png::{BitDepth, ColorType};
use serde_json::{Value, json};

use super::*;

const PNG: &str = "assets/minecraft/textures/a.png";
const META: &str = "assets/minecraft/textures/a.png.mcmeta";

pub(super) fn encoded(
    [width, height]: [u32; 2],
    color: ColorType,
    depth: BitDepth,
    data: &[u8],
) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(color);
    encoder.set_depth(depth);
    if color == ColorType::Indexed {
        encoder.set_palette(&[1, 2, 3, 4, 5, 6][..]);
        encoder.set_trns(&[9][..]);
    }
    encoder.write_header().unwrap().write_image_data(data).unwrap();
    bytes
}

/// A PNG in which each texel holds its own index.
fn counting(size: [u32; 2]) -> Vec<u8> {
    let data = Vec::from_iter((0..size[0] * size[1]).map(|index| index as u8));
    encoded(size, ColorType::Grayscale, BitDepth::Eight, &data)
}

fn image(png: Vec<u8>, meta: Value) -> Result<Image, AssetError> {
    with(&[(PNG, png), (META, meta.to_string().into())], |assets| assets.image("a").unwrap())
}

fn animated(size: [u32; 2], animation: Value) -> Result<Image, AssetError> {
    image(counting(size), json!({"animation": animation}))
}

#[test]
fn every_kind_of_png_gives_rgba() {
    use {BitDepth::*, ColorType::*};
    for (color, depth, data, texels) in [
        (Grayscale, One, &[0x40][..], [[0, 0, 0, 255], [255; 4]]),
        (Grayscale, Sixteen, &[1, 0, 2, 0], [[1, 1, 1, 255], [2, 2, 2, 255]]),
        (GrayscaleAlpha, Eight, &[1, 2, 3, 4], [[1, 1, 1, 2], [3, 3, 3, 4]]),
        (Indexed, Four, &[0x01], [[1, 2, 3, 9], [4, 5, 6, 255]]),
        (Rgb, Eight, &[1, 2, 3, 4, 5, 6], [[1, 2, 3, 255], [4, 5, 6, 255]]),
        (Rgb, Sixteen, &[7; 12], [[7, 7, 7, 255]; 2]),
        (Rgba, Sixteen, &[7; 16], [[7; 4]; 2]),
    ] {
        assert_eq!(image(encoded([2, 1], color, depth, data), json!({})).unwrap().texels, texels);
    }
}

#[test]
fn any_size_is_still_without_an_animation() {
    for size in [[17, 17], [512, 512], [16, 64]] {
        let loaded = image(counting(size), json!({"texture": {"blur": true}})).unwrap();
        assert_eq!((loaded.size, loaded.timeline), (size.into(), vec![]));
    }
}

#[test]
fn frames_have_their_own_order_and_times() {
    let timeline = |animation| animated([2, 6], animation).unwrap().timeline;
    assert_eq!(timeline(json!({"interpolate": true})), [(0, 0.05), (1, 0.05), (2, 0.05)]);
    let frames = json!([2, 9, -1, {"index": 0, "time": 10.5}, {"index": 1.0}]);
    assert_eq!(
        timeline(json!({"frametime": 2.0, "frames": frames})),
        [(2, 0.1), (0, 0.5), (1, 0.1)]
    );
    let still = animated([2, 6], json!({"frames": [9]})).unwrap();
    assert_eq!((still.texels.len(), still.timeline.len()), (4, 0));
}

#[test]
fn frames_lie_in_rows() {
    let loaded = animated([4, 2], json!({"width": 2})).unwrap();
    assert_eq!(
        Vec::from_iter(loaded.texels.iter().map(|texel| texel[0])),
        [0, 1, 4, 5, 2, 3, 6, 7]
    );
    assert_eq!(animated([4, 2], json!({"height": 1})).unwrap().size, [4, 1].into());
}

#[test]
fn bad_images_are_errors() {
    assert_says(image(b"GIF89a".into(), json!({})).err(), "a.png in p.zip: it is not a readable");
    assert_says(animated([2, 5], json!({})).err(), "mcmeta in p.zip: frames of 2 × 2");
    assert_says(animated([2, 2], json!({"width": 0})).err(), "do not fill");
    assert_says(animated([1, 4097], json!({})).err(), "more than 4096 frames");
    assert_says(image(counting([8193, 1]), json!({})).err(), "8192 pixels across");
    let mut huge = counting([1, 1]);
    huge[16..24].copy_from_slice(&[0, 1, 0, 0, 0, 1, 0, 0]);
    assert_says(image(huge, json!({})).err(), "65536 × 65536");
}

#[test]
fn an_image_has_only_its_own_packs_animation_and_origin() {
    let sandbox = Sandbox::new();
    let (meta, version) = (br#"{"animation": {}}"#.to_vec(), br#"{"world_version": 1}"#.to_vec());
    let jar =
        sandbox.zip("jar", &[(PNG, counting([1, 2])), (META, meta), ("version.json", version)]);
    let pack = sandbox.zip("pack", &[(PNG, counting([1, 2]))]);
    for (paths, is_game) in [([&*jar, &pack], false), ([&pack, &jar], true)] {
        let assets = open(&paths).unwrap();
        assert_eq!(assets.image("minecraft:a").unwrap().unwrap().timeline.is_empty(), !is_game);
        assert_eq!(assets.is_from_game("a"), is_game);
    }
}
