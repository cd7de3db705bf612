//! Light, levels of detail, ray casts and collision boxes agree with plain references.

mod collision;
mod grid;
mod halving;
mod light;
mod palette_indices;
mod ray;
mod skirts;
