//! The `.nbt` that a structure block saves: a palette, and a list of blocks with their positions.

use glam::{I64Vec3, IVec3};

use super::error::NOT_IN_PALETTE;
use super::error::SchematicError::{self, Damaged};
use super::grid::SparseGrid;
use super::palette::PaletteBuilder;
use super::{Schematic, check_span, upgrade};
use crate::nbt::{Fields, Tag, strip_vanilla_namespace};

/// Reads a position or a size. The game writes it as a list, and some tools as an array of ints.
fn vector(tag: Tag) -> Option<IVec3> {
    if let Tag::Ints(&[x, y, z]) = tag {
        return Some([x, y, z].map(i32::from_be_bytes).into());
    }
    let mut parts = tag.items().map(|part| i32::try_from(part.integer()?).ok());
    Some(IVec3::new(parts.next()??, parts.next()??, parts.next()??))
}

/// Reads a structure. As in the game, a block is placed wherever its position says, even outside
/// the structure's `size`.
pub(super) fn read(root: &Fields) -> Result<Schematic, SchematicError> {
    if vector(root.get("size")).ok_or(Damaged("it has no size"))?.min_element() < 0 {
        return Err(Damaged("its size is negative"));
    }
    let version = root.get("DataVersion").integer();
    // A structure may have several palettes, such as one for each kind of wood in a shipwreck. The
    // game picks one at random, and the first is used here.
    let palette = root.get("palettes").items().next().unwrap_or(root.get("palette"));
    let mut states = PaletteBuilder::default();
    let indices = states.add_palette(palette, |name| {
        strip_vanilla_namespace(name.as_bytes()) != b"structure_void"
    })?;
    let states = states.into_list(version);

    let mut points = Vec::new();
    let mut entities = Vec::new();
    for (_, [at, state, entity]) in root.get("blocks").items_with(["pos", "state", "nbt"]) {
        let at = vector(at).ok_or(Damaged("a block has no position"))?;
        let state = state.integer().and_then(|state| indices.get(usize::try_from(state).ok()?));
        points.push((at, *state.ok_or(NOT_IN_PALETTE)?));
        if entity.has_fields() {
            entities.push((at, entity));
        }
    }
    let positions = || points.iter().map(|&(at, _)| at);
    let low = positions().reduce(IVec3::min).unwrap_or_default();
    let high = positions().reduce(IVec3::max).unwrap_or_default();
    check_span(I64Vec3::from(high) - I64Vec3::from(low) + 1)?;
    for (at, _) in &mut points {
        *at -= low;
    }
    let grid = SparseGrid::from_points(points)?;
    upgrade::finish(grid, states, entities.into_iter().map(|(at, tag)| (at - low, tag)), version)
}
