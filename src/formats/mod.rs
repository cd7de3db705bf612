//! Files in and out. This folder uses `voxel` and `mesh`.

mod replace;

pub(crate) use replace::Replacement;
