//! What Minecraft's blocks look like. A block state is baked from the user's resource packs and the
//! built-in pack when a scene first names it, and then has an id in the scene's catalogue.
//!
//! | File | Job |
//! |---|---|
//! | `registry` | gives a state its id, and runs the steps below if the state is new |
//! | `definition` | block states and models, as a pack defines them |
//! | `block_type` | facts about a block that no pack has: its properties, light and behaviour |
//! | `assets`, `builtin` | the user's packs and the game's jar, and the built-in pack under them |
//! | `block` | one block: its type, and its definitions from the packs |
//! | `states`, `state_text` | a block's states, and a state written as text |
//! | `fallback`, `sprites` | choose the models of a state, and load their textures |
//! | `bake`, `state_baker` | turn a model into facets, and a state into a catalogue entry |
//! | `layering` | moves apart a state's facets that overlap in one plane |
//! | `problems` | notes on the blocks that do not look as they should |
//! | `climates` | biome tints |
//! | `materials`, `far_palette` | the colours of distant terrain |
//! | `subset` | the baked blocks of a published site |

mod assets;
mod bake;
mod block;
mod block_type;
mod builtin;
mod climates;
mod definition;
mod fallback;
mod far_palette;
mod layering;
mod materials;
mod problems;
mod registry;
mod sprites;
mod state_baker;
mod state_text;
mod states;
mod subset;

pub use self::assets::{LauncherFolders, find_game, is_game};
pub use self::block::built_in_states;
pub use self::builtin::block_names;
pub use self::climates::Climate;
pub use self::materials::{FarMaterials, SNOWFALL};
pub use self::problems::{LookProblem, LookProblems, ProblemKind};
pub use self::registry::{Registry, Resolved};
pub use self::state_text::StateText;
pub use self::subset::BlockSubset;
