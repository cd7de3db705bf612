//! The interactive viewer: a scene, a camera, and the tools that work on them. It has no controls of its
//! own: [`crate::app`] turns keys and buttons into calls to a [`Viewer`]. This module uses no command
//! line, window or file path, and builds for `wasm32`.
//!
//! | File | Job |
//! |---|---|
//! | `state` | [`Viewer`] |
//! | `choices`, `preferences`, `quality` | The settings that the user has chosen |
//! | `options`, `start` | Those settings combined with the scene's defaults |
//! | `session`, `blocking` | Streaming and drawing, which is all that the headless commands need |
//! | `pacer`, `refresh`, `lod` | Dynamic resolution, and the LOD that suits a resolution |
//! | `keys`, `controls`, `motion` | Moving the camera with keys, the mouse and fingers |
//! | `travel`, `map` | Jumping to a place, and the top-down map |
//! | `probe`, `selection`, `tool`, `projection` | Picking voxels, selecting a box, and editing |
//! | `query`, `ground` | The queries that workers answer for the viewer |
//! | `marker_layer` | The markers that are shown |
//! | `explain` | The lesson that steps through the meshing of one slice |
//! | `mesher_table`, `comparison`, `benchmark`, `scores` | Timing the five meshers |
//! | `meter`, `notices`, `units` | Frame times, messages, and number formatting |

mod benchmark;
mod blocking;
mod choices;
mod comparison;
mod controls;
mod explain;
mod ground;
mod keys;
mod lod;
mod map;
mod marker_layer;
mod mesher_table;
mod meter;
mod motion;
mod notices;
mod options;
mod pacer;
mod preferences;
mod probe;
mod projection;
mod quality;
mod query;
mod refresh;
mod scores;
mod selection;
mod session;
mod start;
mod state;
mod tool;
mod travel;
pub(crate) mod units;

pub use self::choices::{OptionOverrides, limits};
pub use self::comparison::Comparison;
pub use self::controls::{Button, Controls, Scroll};
pub use self::explain::{BitRow, Explanation, Method, Rgb, Slice};
pub use self::keys::Key;
pub use self::motion::{CameraController, CameraMode, MoveIntent};
pub use self::options::Options;
pub use self::pacer::RenderScale;
pub use self::preferences::{EffectOverrides, Preferences};
pub use self::projection::{ScreenProjection, edges};
pub use self::quality::Quality;
pub use self::query::query_handler;
pub use self::scores::{Score, Scores};
pub use self::selection::Selection;
pub use self::session::{Session, Setup};
pub use self::start::{Position, Start};
pub use self::state::Viewer;
pub use self::tool::{Tool, ToolAction};
pub use self::travel::{CameraState, Pin, Stance};
pub use self::units::milliseconds;
