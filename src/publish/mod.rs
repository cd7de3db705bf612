//! Writes a scene as a web site. The site's own files are described in [`crate::site`].
//!
//! | File | Job |
//! |---|---|
//! | `publication` | one run, for any scene |
//! | `history` | what one run leaves for the next |
//! | `dimension` | which regions of a Minecraft dimension must be made again |
//! | `region`, `surroundings` | making the pieces of one region, from its chunks and its neighbours' |
//! | `handover` | passing the chunks along a border to the next region |
//! | `visibility` | which blocks a visitor may see |

mod dimension;
mod handover;
mod history;
mod publication;
mod region;
mod surroundings;
mod visibility;

pub use self::publication::Publication;
