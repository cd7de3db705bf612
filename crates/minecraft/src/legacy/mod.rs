//! Converts blocks from before 1.13 ("the Flattening"), which had numeric ids, to today's block states.
//!
//! A block was stored as a numeric id, called its *number* here, and a data value of four bits,
//! called its *variant*. The rest of its state was in its tile entity, or was worked out from its
//! neighbours whenever it was drawn. A [`LegacyBlock`] combines the number, the variant and that
//! extra state, and converts them to a block state. This module knows nothing of regions or of
//! block shapes.

mod entities;
mod names;
mod neighbours;
mod old_states;
mod properties;
mod side;
#[cfg(test)]
mod tests;
mod variants;

use bitvox_mesh::Face;
use glam::IVec3;

pub(crate) use self::old_states::{Vintage, vintage};
use crate::nbt::Tag;
use crate::pack::StateText;

/// A pattern that matches the numeric ids of all stairs.
macro_rules! stairs {
    () => {
        53 | 67 | 108 | 109 | 114 | 128 | 134..=136 | 156 | 163 | 164 | 180 | 203
    };
}
/// A pattern that matches the numeric ids of all doors.
macro_rules! doors {
    () => {
        64 | 71 | 193..=197
    };
}
/// A pattern that matches the numeric ids of all fence gates.
macro_rules! gates {
    () => {
        107 | 183..=187
    };
}
/// A pattern that matches the numeric ids of the wooden fences.
macro_rules! wooden_fences {
    () => {
        85 | 188..=192
    };
}
/// A pattern that matches the numeric ids of iron bars and glass panes.
macro_rules! panes {
    () => {
        101 | 102 | 160
    };
}
use {doors, gates, panes, stairs, wooden_fences};

/// A block from before 1.13: a numeric id, a variant (data value) and extra state. The default is air.
///
/// ```text
///  31             16 15        4 3       0
/// │      extra      │  number   │ variant │
/// ```
///
/// `extra` is the state that a tile entity or the neighbours add. No block has state from both
/// sources.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Debug)]
pub struct LegacyBlock(u32);

impl LegacyBlock {
    /// A block with no extra state, from its stored value: 16 times its numeric id, plus its variant.
    pub(crate) fn new(raw: u16) -> Self {
        Self(raw.into())
    }

    /// The block that a state from before 1.13 stands for, such as `stone[variant=granite]`, with no
    /// extra state. Gives `None` for a name that the game did not have then.
    pub(crate) fn from_old_state(state: StateText) -> Option<Self> {
        old_states::parse(state)
    }

    /// The block's numeric id.
    pub(crate) fn number(self) -> u16 {
        self.raw() >> 4
    }

    /// The block's stored value: 16 times its numeric id, plus its variant.
    pub(crate) fn raw(self) -> u16 {
        self.0 as u16
    }

    /// Whether part of the block's state is in a tile entity.
    pub(crate) fn has_entity(self) -> bool {
        matches!(self.number(), 26 | 140 | 144 | 176 | 177)
    }

    /// Adds the state in the block's tile entity: the colour of a bed or a banner, a skull's type
    /// and rotation, or the plant in a pot. If the entity has no usable data, the block is
    /// unchanged.
    pub(crate) fn with_entity(self, entity: Tag) -> Self {
        entities::extra(self.number(), entity).map_or(self, |extra| self.with_extra(extra))
    }

    /// Whether the block's state depends on its neighbours, as a fence's does.
    #[inline]
    pub(crate) fn depends_on_neighbours(self) -> bool {
        neighbours::depends_on_neighbours(self)
    }

    /// Adds the state that depends on the block's neighbours, if it has any such state.
    ///
    /// `neighbour` gives the stored block at an offset of at most one on each axis. `is_sturdy` says
    /// whether a stored block wholly fills one side of its cell, as stone and glass do.
    pub(crate) fn with_neighbours(
        self,
        neighbour: impl Fn(IVec3) -> Self,
        is_sturdy: impl Fn(Self, Face) -> bool,
    ) -> Self {
        let neighbourhood = neighbours::Neighbourhood { block: self, neighbour, is_sturdy };
        neighbourhood.extra().map_or(self, |extra| self.with_extra(extra))
    }

    /// The block's state in version 26.1, such as `minecraft:oak_log[axis=x]`, or `None` for an id
    /// that only mods use. A property that is left out has its value from the block's default
    /// state.
    pub(crate) fn state(self) -> Option<String> {
        let name = names::name(self)?;
        let properties = properties::properties(self);
        Some(if properties.is_empty() {
            format!("minecraft:{name}")
        } else {
            format!("minecraft:{name}[{properties}]")
        })
    }

    /// The block's variant. A stored variant that is not valid for this id is replaced by a valid
    /// one.
    fn variant(self) -> usize {
        variants::known(self.number(), self.raw() & 15).into()
    }

    fn extra(self) -> usize {
        (self.0 >> 16) as usize
    }

    fn with_extra(self, extra: usize) -> Self {
        Self(u32::from(self.raw()) | (extra as u32) << 16)
    }
}
