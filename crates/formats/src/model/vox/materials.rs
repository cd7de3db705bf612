//! Colours and materials: the `RGBA`, `MATL` and `MATT` sections.

use bitvox_core::{Appearance, Palette, Pattern};

use super::reader::{Result, SectionReader};

/// The roughness that MagicaVoxel gives a material by default.
const DEFAULT_ROUGHNESS: f32 = 0.1;

/// MagicaVoxel's palette: a cube of 6³ colours without black, then ramps of red, green, blue, grey.
pub(super) fn default_palette() -> Palette {
    const RAMP: [u8; 10] = [0xee, 0xdd, 0xbb, 0xaa, 0x88, 0x77, 0x55, 0x44, 0x22, 0x11];
    const HUES: [[u8; 3]; 4] = [[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 1]];
    let colour = |index: usize| match index {
        0 => [0; 3],
        1..216 => [36, 6, 1].map(|step| 255 - 51 * ((index - 1) / step % 6) as u8),
        _ => HUES[(index - 216) / 10].map(|on| on * RAMP[(index - 216) % 10]),
    };
    Palette::new((0..256).map(|index| Appearance::matte(colour(index), Pattern::Plain)))
}

/// Reads an `RGBA` section. Entry `i` is the colour of material `i + 1`. Editors disagree on what
/// alpha means, so it is ignored.
pub(super) fn read_colours(mut reader: SectionReader, palette: &mut Palette) -> Result<()> {
    for appearance in &mut palette.narrow_mut()[1..] {
        let [red, green, blue, _] = reader.word()?;
        appearance.colour = [red, green, blue];
    }
    Ok(())
}

/// Reads a `MATL` section: the glass, metal or emission properties of one material.
pub(super) fn read_material(mut reader: SectionReader, palette: &mut Palette) -> Result<()> {
    let id = reader.int()?;
    let properties = reader.dictionary()?;
    let Some(appearance) = appearance_mut(id, palette) else { return Ok(()) };
    // Older files use the one key `_weight` for transparency, metalness or emission, depending on
    // the material's type.
    let amount = |keys: &[&str]| keys.iter().find_map(|key| properties.number(key)).map(clamp_unit);
    let transparency = amount(&["_trans", "_alpha", "_weight"]);
    match properties.text("_type").as_deref() {
        Some("_glass") => make_glass(appearance, transparency.unwrap_or(0.5)),
        Some("_media") => make_glass(appearance, 0.6),
        Some("_blend") => {
            let transparency = amount(&["_trans", "_alpha"]).unwrap_or(0.0);
            if transparency > 0.0 {
                make_glass(appearance, transparency);
            }
        }
        Some("_emit") => {
            let power = properties.number("_flux").map_or(0.0, |flux: f32| clamp_unit(flux / 4.0));
            appearance.emission =
                amount(&["_emit", "_weight"]).unwrap_or(0.0) * (2.0 + 6.0 * power);
        }
        _ => {}
    }
    // The file gives every material a roughness, but it applies only to these kinds of material.
    match properties.text("_type").as_deref() {
        Some("_metal") => appearance.metal = amount(&["_metal", "_weight"]).unwrap_or(0.0),
        Some("_blend") => appearance.metal = amount(&["_metal"]).unwrap_or(0.0),
        Some("_glass") => {}
        _ => return Ok(()),
    }
    appearance.roughness = amount(&["_rough"]).unwrap_or(DEFAULT_ROUGHNESS);
    Ok(())
}

/// Reads a `MATT` section, which older files have in place of `MATL`: a kind and a weight.
pub(super) fn read_old_material(mut reader: SectionReader, palette: &mut Palette) -> Result<()> {
    const METAL: i32 = 1;
    const GLASS: i32 = 2;
    const EMISSIVE: i32 = 3;
    let id = reader.int()?;
    let kind = reader.int()?;
    let weight = clamp_unit(f32::from_le_bytes(reader.word()?));
    let Some(appearance) = appearance_mut(id, palette) else { return Ok(()) };
    match kind {
        METAL => {
            appearance.metal = weight;
            appearance.roughness = DEFAULT_ROUGHNESS;
        }
        GLASS => make_glass(appearance, weight),
        EMISSIVE => appearance.emission = 2.0 * weight,
        _ => {}
    }
    Ok(())
}

/// The palette entry of a material id from 1 to 255. Files also describe materials 0 and 256, but
/// no voxel uses those.
fn appearance_mut(id: i32, palette: &mut Palette) -> Option<&mut Appearance> {
    palette.narrow_mut().get_mut(usize::try_from(id).ok().filter(|&id| id > 0)?)
}

/// Makes a material glass. The opacity is clamped, so that glass always passes some light and is
/// never invisible.
fn make_glass(appearance: &mut Appearance, transparency: f32) {
    appearance.opacity = (1.0 - transparency).clamp(0.12, 0.9);
    appearance.roughness = DEFAULT_ROUGHNESS;
}

/// Clamps a value to the range from 0 to 1. NaN becomes 0.
fn clamp_unit(value: f32) -> f32 {
    if value.is_nan() { 0.0 } else { value.clamp(0.0, 1.0) }
}
