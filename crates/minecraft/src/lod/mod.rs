//! The coarser levels of detail (LODs) of each region, from which distant land is drawn.
//!
//! The module `importer` schedules the work. For each region, `pyramid` reads the stored chunks
//! into LOD level 1 (`level`), fills in the caves (`caves`), and halves the resolution repeatedly.
//! Each level is then compressed (`packed`) and saved (`disk_cache`).

mod caves;
pub(crate) mod disk_cache;
pub(crate) mod importer;
mod level;
pub(crate) mod packed;
pub(crate) mod pyramid;
