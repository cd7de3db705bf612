//! The C interface. cbindgen generates `bitvox.h` from these files, including the doc comments,
//! so the types have C-style names.

#![allow(non_camel_case_types)]

mod block_mesher;
mod block_table;
mod block_type;
mod collision;
mod dirty;
mod error;
mod halver;
mod light;
mod mesher;
mod options;
mod pointers;
mod ray;
mod triangles;
mod volume;
mod voxels;
mod world;

#[cfg(panic = "abort")]
compile_error!("a panic must unwind, to be returned as an error: remove `panic = \"abort\"`");
