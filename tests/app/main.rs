//! Tests of everything behind the `app` feature, in one binary so that wgpu is linked once.

mod command;
mod desktop;
mod pictures;
mod rig;
mod stage;
mod streaming;
mod terrain;
mod views;
mod window;
