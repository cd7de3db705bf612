//! A dimension in a published site. It has ids and no names, and only what a visitor may see.
//!
//! | File | Job |
//! |---|---|
//! | `sight` | which blocks can be seen from outdoors |
//! | `runs`, `tile` | a stored chunk as the changes up its columns, and 8×8 of those as a piece |
//! | `land` | the pieces of a dimension, and reading them |
//! | `press` | making those of one region |
//! | `edition` | which regions need that |

mod edition;
mod land;
mod press;
mod runs;
mod sight;
mod tile;

pub use self::edition::{Edition, Records};
pub use self::land::Land;
pub(super) use self::land::Published;
