//! Light, levels of detail, ray casts and collision boxes agree with plain references.

mod collision;
mod grid;
mod halving;
mod light;
mod ray;
mod skirts;
