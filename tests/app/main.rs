//! Tests of everything behind the `app` feature, in one binary so that wgpu is linked once.

mod chaos;
mod command;
mod desktop;
mod editing;
mod hud;
mod limits;
mod minecraft;
mod models;
mod monkey;
mod occlusion;
mod pictures;
mod rig;
mod saving;
mod stage;
mod streaming;
mod survival;
mod terrain;
mod views;
#[path = "../support/vox.rs"]
mod vox;
mod window;
