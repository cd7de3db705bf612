//! A PNG in `textures`, cut into frames as its `.mcmeta` says.

use std::io::Cursor;

use bitvox_core::Image;
use glam::UVec2;
use png::{ColorType, Decoder, DecodingError, Limits, Transformations};
use serde_json::Value;

use super::error::AssetError;
use super::json::{check_count, number};
use super::pack::PackFile;

/// The largest PNG file that is read, in bytes.
const MAX_BYTES: u64 = 64 << 20;
/// The most texels in all the frames of one image: 32 frames of 1024 × 1024.
const MAX_TEXELS: u64 = 1 << 25;
/// The longest side of one frame, in texels.
const MAX_SIDE: u32 = 8192;
/// The most frames in an image, and the most entries in its animation's list of frames.
const MAX_FRAMES: usize = 4096;
/// The maximum duration of one frame of an animation, in game ticks: about 14 hours.
const MAX_TICKS: f64 = 1e6;
const TICKS_PER_SECOND: f32 = 20.0;

/// Reads a PNG texture, and its animation if it has a `.mcmeta` file.
pub(super) fn read(found: &PackFile) -> Result<Image, AssetError> {
    let mut image = decode(&found.bytes(MAX_BYTES)?).map_err(|cause| found.error(cause))?;
    if let Some(meta) = found.meta() {
        let json: Value = meta.json()?;
        if json["animation"].is_object() {
            image = animate(image, &json["animation"]).map_err(|cause| meta.error(cause))?;
        }
    }
    if image.size.max_element() > MAX_SIDE {
        return Err(found.error(format!("it is more than {MAX_SIDE} pixels across")));
    }
    Ok(image)
}

/// Decodes a PNG to RGBA. Checksums are ignored, because the game ignores them and some packs have
/// wrong ones.
fn decode(bytes: &[u8]) -> Result<Image, String> {
    let damaged = |error: DecodingError| format!("it is not a readable PNG: {error}");
    let limits = Limits { bytes: MAX_BYTES as usize };
    let mut decoder = Decoder::new_with_limits(Cursor::new(bytes), limits);
    decoder.set_transformations(Transformations::ALPHA | Transformations::STRIP_16);
    decoder.ignore_checksums(true);
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let (width, height) = decoder.read_header_info().map_err(damaged)?.size();
    let count = u64::from(width) * u64::from(height);
    if !(1..=MAX_TEXELS).contains(&count) {
        return Err(format!("it is {width} × {height}, and the limit is {MAX_TEXELS} pixels"));
    }
    let mut texels = vec![[0; 4]; count as usize];
    let mut reader = decoder.read_info().map_err(damaged)?;
    let frame = reader.next_frame(texels.as_flattened_mut()).map_err(damaged)?;
    if (frame.width, frame.height) != (width, height) {
        return Err("its first frame does not fill it".into());
    } else if frame.color_type == ColorType::GrayscaleAlpha {
        // Expand to RGBA in place, from the end, so that nothing is overwritten before it is read.
        for index in (0..texels.len()).rev() {
            let [grey, alpha] = texels.as_flattened().as_chunks().0[index];
            texels[index] = [grey, grey, grey, alpha];
        }
    }
    Ok(Image { size: UVec2::new(width, height), texels, timeline: Vec::new() })
}

/// Cuts a sprite sheet into the frames of an animation, row by row. Frames are square by default.
/// If `animation` gives only a width or only a height, the other dimension is that of the whole
/// sheet.
fn animate(sheet: Image, animation: &Value) -> Result<Image, String> {
    let side = |key| number(&animation[key]).filter(|side| *side >= 0.0).map(|side| side as u32);
    let size = match (side("width"), side("height")) {
        (None, None) => UVec2::splat(sheet.size.min_element()),
        (x, y) => UVec2::new(x.unwrap_or(sheet.size.x), y.unwrap_or(sheet.size.y)),
    };
    if size.min_element() == 0 || sheet.size % size != UVec2::ZERO {
        let UVec2 { x, y } = sheet.size;
        return Err(format!("frames of {} × {} do not fill {x} × {y}", size.x, size.y));
    }
    let grid = sheet.size / size;
    let mut timeline = timeline(animation, grid.element_product())?;
    // If the animation has fewer than two steps, the game shows the sheet's first frame.
    if timeline.len() < 2 {
        timeline.clear();
    }
    let count = if timeline.is_empty() { 1 } else { grid.element_product() };
    let mut texels = Vec::with_capacity((count * size.element_product()) as usize);
    for frame in 0..count {
        let corner = UVec2::new(frame % grid.x, frame / grid.x) * size;
        copy_region(&sheet, corner, size, &mut texels);
    }
    Ok(Image { size, texels, timeline })
}

/// Appends the rows of a region to `texels`. The region must lie inside `sheet`.
pub(super) fn copy_region(sheet: &Image, corner: UVec2, size: UVec2, texels: &mut Vec<[u8; 4]>) {
    for y in corner.y..corner.y + size.y {
        let start = (y * sheet.size.x + corner.x) as usize;
        texels.extend_from_slice(&sheet.texels[start..][..size.x as usize]);
    }
}

/// The steps of an animation of `count` frames, each as a frame's index and its duration in
/// seconds. As in the game, durations are whole ticks, and a listed frame that the image lacks is
/// skipped.
fn timeline(animation: &Value, count: u32) -> Result<Vec<(u32, f32)>, String> {
    let listed = animation["frames"].as_array().map_or(&[][..], Vec::as_slice);
    check_count(listed.len().max(count as usize), MAX_FRAMES, "frames")?;
    let seconds = |ticks: f64| ticks.floor().clamp(1.0, MAX_TICKS) as f32 / TICKS_PER_SECOND;
    let default_ticks = number(&animation["frametime"]).unwrap_or(1.0);
    let frame = |frame: &Value| {
        let index = number(frame).or(number(&frame["index"]))?;
        let time = seconds(number(&frame["time"]).unwrap_or(default_ticks));
        (0.0..f64::from(count)).contains(&index).then_some((index as u32, time))
    };
    Ok(match listed {
        [] => (0..count).map(|index| (index, seconds(default_ticks))).collect(),
        _ => listed.iter().filter_map(frame).collect(),
    })
}
