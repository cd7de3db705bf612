//! Compressed files: gzip, and zip archives as file systems.

mod directory;
mod entry;
pub(crate) mod gzip;
pub(crate) mod mounted;
mod reader;
pub(crate) mod zip;
