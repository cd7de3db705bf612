//! Opens any supported input as a [`Scene`]: a voxel source, together with its starting camera,
//! view defaults, edits and description.
//!
//! To add a format, write one file here that builds a [`Scene`], and add one row to the table in
//! `formats`.
//!
//! | File | Purpose |
//! |---|---|
//! | `request`, `formats` | what the user asks to open, and the table of formats that opens it |
//! | `example` | the scenes that are built in |
//! | `preloaded` | a scene that is already in memory |
//! | `folder` | lists the models in a folder |
//! | `unsupported` | explains why a file cannot be opened |
//! | `inputs` | stops an output from overwriting an input |
//! | `terrain`, `model`, `array`, `minecraft`, `schematic`, `site` | opens each format as a scene |
//! | `packs` | chooses the Minecraft resource packs |
//! | `index` | the index file of a published site |
//! | `capabilities`, `contents`, `editor` | the `Scene` type; exporting and describing it; saving its edits |
//! | `outline`, `best_view`, `part` | fits an object in the picture; picks its best side; frames a box of land |

mod array;
mod best_view;
mod capabilities;
mod contents;
mod editor;
mod example;
#[cfg(feature = "app")]
mod folder;
mod formats;
mod index;
mod inputs;
pub(crate) mod minecraft;
mod model;
mod outline;
pub(crate) mod packs;
mod part;
mod preloaded;
mod request;
mod schematic;
pub(crate) mod site;
mod terrain;
mod unsupported;

pub use self::capabilities::{Detail, Framing, Scene};
pub(crate) use self::contents::StoredBlocks;
pub use self::contents::{DescribeContext, Fact, Facts, voxel_facts};
pub use self::editor::SaveOutcome;
pub use self::example::Example;
#[cfg(feature = "app")]
pub use self::folder::models_in;
#[cfg(feature = "app")]
pub(crate) use self::index::{SceneSnapshot, SiteContents, SiteIndex};
pub use self::inputs::ensure_not_an_input;
pub use self::outline::Outline;
#[cfg(feature = "app")]
pub(crate) use self::preloaded::Preloaded;
pub use self::request::{OpenPurpose, Packs, SceneLocation, SceneRequest};
