//! Textured blocks, such as Minecraft's: chunks of block ids, and the catalogue that says what each id
//! looks like.
//!
//! | File | Job |
//! |---|---|
//! | `block_chunk` | a chunk of block ids, with its biome tints |
//! | `image`, `sprite` | a texture's pixels, and a named texture |
//! | `baked_block` | one block state, ready to be added to a catalogue |
//! | `catalogue` | the blocks that a scene has named so far |
//! | `shared` | a catalogue that grows while other threads use it |
//! | `rows` | copying blocks between catalogues, for Web Workers and published sites |

mod baked_block;
mod block_chunk;
mod catalogue;
mod image;
mod rows;
mod shared;
mod sprite;

pub use baked_block::{BakedBlock, BlockMaterials, LazyMaterials};
pub use block_chunk::{BlockChunk, CLIMATE_STEP, CLIMATES_ACROSS, Climates};
pub use catalogue::{Catalogue, ClimateTints};
pub use image::Image;
pub use rows::{CatalogueMirror, CatalogueRows, RowCursor};
pub use shared::{CatalogueFull, SharedCatalogue};
pub use sprite::Sprite;
