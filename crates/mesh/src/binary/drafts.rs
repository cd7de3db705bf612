//! Drafts: quads whose position and width are known, and that wait for their other fields.
//!
//! They are a struct of arrays, so that one vector holds the same field of several drafts.

use bytemuck::Zeroable;
use fearless_simd::prelude::*;

use super::lane::Words;
use super::queue;
use crate::voxel::PADDED;

/// The number of drafts that are finished together.
pub(super) const BATCH: usize = 16;
/// Drafts are finished once this many are waiting, while they are still in the L1 cache.
const ENOUGH: usize = 512;
/// Room for one more round of the queue, and for writing a whole row after the last draft. A second
/// spare row staggers the arrays in memory, as in the queue.
const CAPACITY: usize = ENOUGH + queue::CAPACITY + 2 * PADDED;

/// Why a slice that starts at a draft has 64 elements.
pub(super) const ROOM: &str = "the arrays have room for a whole row after the last draft";

/// The drafts that are waiting. Elements past `len` hold stale values, which may be read.
#[derive(Zeroable)]
#[repr(C, align(64))]
pub(super) struct Drafts {
    /// Each quad's first word, with no height, and with a position that includes the padding. Its top
    /// bit is [`Drafts::TALL`].
    pub shapes: [u32; CAPACITY],
    /// Each quad's [`Place`], until its ambient occlusion takes over the element.
    pub details: [u32; CAPACITY],
    /// Where each quad's id is in the caller's array.
    pub indices: [u32; CAPACITY],
    pub len: usize,
}

impl Drafts {
    /// Marks a quad of several rows. It is the sign bit, which a vector turns into a mask in one
    /// step.
    pub const TALL: u32 = 1 << 31;

    /// Whether it is time to finish the drafts.
    #[inline(always)]
    pub fn has_enough(&self) -> bool {
        self.len >= ENOUGH
    }

    /// The number of batches that hold the drafts.
    #[inline(always)]
    pub fn batches(&self) -> usize {
        self.len.div_ceil(BATCH)
    }
}

/// Where a draft is in the masks: the `64 * row + voxel` of the voxel just before the last face of
/// its first run. That number fills the top of the word, so any word is a valid place.
#[derive(Clone, Copy)]
pub(super) struct Place(pub u32);

impl Place {
    pub const SHIFT: u32 = 14;

    /// The places of a vector of drafts, from their bit numbers. Higher bits are dropped.
    #[inline(always)]
    pub fn pack<S: Simd>(bits: Words<S>) -> Words<S> {
        bits << Self::SHIFT
    }

    /// The number of the voxel's bit in the masks.
    #[inline(always)]
    pub fn bit(self) -> usize {
        (self.0 >> Self::SHIFT) as usize
    }
}
