//! What materials look like in a file.

use super::choices::Colours;
use crate::voxel::{Look, Palette, Pattern};

/// The renderer makes water darker with depth. A file has one opacity for any.
const WATER_OPACITY: f32 = 0.6;
/// The renderer makes water and panes reflect, whatever their roughness.
const POLISHED: f32 = 0.1;

/// Puts into plain numbers what the renderer gets from a pattern.
pub(super) fn for_files(palette: &Palette) -> Palette {
    Palette(palette.0.map(|look| match look.pattern {
        _ if !look.is_translucent() => look,
        Pattern::Water => {
            Look { opacity: look.opacity.max(WATER_OPACITY), roughness: POLISHED, ..look }
        }
        Pattern::Pane => Look { roughness: POLISHED, ..look },
        _ => look,
    }))
}

/// For each material, the first that a file need not tell from it but by colour.
pub(super) fn classes(palette: &Palette, colours: Colours) -> [u8; 256] {
    // Vertex colours cannot tint what a material emits.
    let essence = |look: Look| Look {
        colour: if colours == Colours::Vertex { look.colour } else { [0; 3] },
        pattern: Default::default(),
        ..look
    };
    let class = |look: Look| (1..=u8::MAX).find(|&first| essence(palette[first]) == essence(look));
    palette.0.map(|look| class(look).filter(|_| look.kind() != "matte").unwrap_or(0))
}
