//! Writing any file safely. This folder uses nothing else in the crate.

mod replace;
mod unfinished;

pub(crate) use replace::Replacement;
#[cfg(feature = "viewer")]
pub(crate) use unfinished::{Unfinished, abandon_unfinished, sync_if_supported};
