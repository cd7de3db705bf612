//! The flags that describe a scene and a view of it. The commands take them on the command line, and the
//! web page in its address.
//!
//! | File | Contents |
//! |---|---|
//! | `scene_flags`, `values` | the flags, and the parsers of their values |
//! | `address` | the same flags in a link, or in a command that has been pasted |

mod address;
mod scene_flags;
pub(crate) mod values;

pub use self::address::Address;
#[cfg(feature = "app")]
pub(crate) use self::scene_flags::{
    MesherFlags, SCENE_HELP, SceneFlags, SelectionFlags, thread_pool,
};
