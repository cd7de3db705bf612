//! Builds the palette of a schematic, in which each block state appears once.

use foldhash::HashMap;

use super::error::{MAX_STATES, SchematicError};
use super::grid::AIR;
use crate::anvil::block_state::BlockState;
use crate::nbt::Tag;
use crate::pack::StateText;
use crate::renames::{NamingEra, naming_era, unambiguous_state, vanilla_name};
use crate::world::census::is_air;

/// Gives each block state other than air an index, in the order in which they are added. Every
/// kind of air has the index [`AIR`].
#[derive(Default)]
pub(super) struct PaletteBuilder(HashMap<String, u16>);

impl PaletteBuilder {
    /// The index of a state, which is added if it is new.
    pub fn add(&mut self, state: String) -> Result<u16, SchematicError> {
        if is_air(&state) {
            return Ok(AIR);
        } else if let Some(&known) = self.0.get(&state) {
            return Ok(known);
        }
        let next = u16::try_from(self.0.len() + 1).or(Err(SchematicError::TooVaried))?;
        self.0.insert(state, next);
        Ok(next)
    }

    /// Adds each entry of an NBT palette, and gives their indices. A block becomes air if
    /// `is_wanted` returns false for its name.
    pub fn add_palette(
        &mut self,
        palette: Tag,
        is_wanted: fn(&str) -> bool,
    ) -> Result<Vec<u16>, SchematicError> {
        if palette.items().len() > MAX_STATES {
            return Err(SchematicError::TooVaried);
        }
        let add = |state: BlockState| {
            if is_wanted(&state.name()) { self.add(state.text()) } else { Ok(AIR) }
        };
        BlockState::all_in(palette).map(add).collect()
    }

    /// The states, ordered by their indices. A name that meant another block in the game's version
    /// `data_version` is replaced by that block's name.
    pub fn into_list(self, data_version: Option<i64>) -> Vec<String> {
        // A palette with a slab of 1.14 is not from 1.13, whatever its file says.
        let is_later = |state: &String| {
            vanilla_name(StateText::parse(state).name) == Some("smooth_stone_slab")
        };
        let is_renamed =
            naming_era(data_version) != NamingEra::Current && !self.0.keys().any(is_later);
        let mut list = vec![String::new(); self.0.len() + 1];
        list[usize::from(AIR)] = "minecraft:air".to_owned();
        for (state, index) in self.0 {
            list[usize::from(index)] =
                if is_renamed { unambiguous_state(&state, data_version).into() } else { state };
        }
        list
    }
}
