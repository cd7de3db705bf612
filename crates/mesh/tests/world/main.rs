//! Light, levels of detail, ray casts and collision boxes agree with plain references.

mod grid;
mod light;
mod skirts;
