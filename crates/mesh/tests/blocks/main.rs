//! Tests of tables of blocks and of the mesher for them.

mod meshing;
mod reference;
mod sample_blocks;
mod tables;
mod unit_faces;
