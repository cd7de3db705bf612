//! A read-only file system of the files that the user has dropped or chosen. The browser keeps the
//! files, and reads parts of them on demand. The data files (pieces) of a published site are in
//! this file system too, under `./data`.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use bitvox::internal::{
    FileStamp, FileSystem, OpenFile, SceneRequest, decode_message, encode_message,
};
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "./reader.js")]
extern "C" {
    #[wasm_bindgen(catch, js_name = readFile)]
    fn read_file(number: u32, offset: f64, length: f64) -> Result<Vec<u8>, js_sys::Error>;

    /// Makes the next reads go to the user's files themselves.
    #[wasm_bindgen(js_name = forgetCachedFiles)]
    pub fn forget_cached_files();

    #[wasm_bindgen(catch, js_name = fetchPiece)]
    fn fetch_piece(path: &str) -> Result<Vec<u8>, js_sys::Error>;
}

/// Whether the bytes that the web server has sent are the site's piece at `path`, undamaged.
#[wasm_bindgen(js_name = isIntactPiece)]
pub fn is_intact_piece(path: &str, bytes: &[u8]) -> bool {
    bitvox::internal::is_intact_piece(path, bytes)
}

/// One of the user's files.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct UserFile {
    /// The file's index in the `files` array of `page/reader.js`.
    number: u32,
    /// The file's size in bytes.
    length: u64,
    /// When the file was last modified, in milliseconds since 1970.
    modified: u64,
}

/// The user's files by path. Each path starts with the name of the file or folder that was dropped.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct UserFiles(BTreeMap<PathBuf, UserFile>);

impl UserFiles {
    /// Combines these files with `more`. A top-level file or folder in `more` replaces an earlier
    /// one of the same name.
    pub fn merged_with(&self, more: Self) -> Self {
        let roots = BTreeSet::from_iter(more.0.keys().map(|path| path.iter().next()));
        let mut all = self.0.clone();
        all.retain(|path, _| !roots.contains(&path.iter().next()));
        all.extend(more.0);
        Self(all)
    }

    /// The paths of all files at or below `folder`, relative to it.
    fn paths_under<'a>(&'a self, folder: &'a Path) -> impl Iterator<Item = &'a Path> {
        let from = self.0.range(folder.to_owned()..);
        from.map_while(move |(path, _)| path.strip_prefix(folder).ok())
    }
}

fn not_found() -> io::Error {
    io::Error::new(ErrorKind::NotFound, "it is not among the files that were given")
}

/// Downloads a piece of the published site, if the path names one. No dropped path starts with `./`.
fn site_piece(path: &Path) -> Option<io::Result<SitePiece>> {
    let name = path.to_str()?.strip_prefix("./").filter(|name| name.ends_with(".bin"))?;
    let fetched =
        fetch_piece(name).map_err(|error| io::Error::other(String::from(error.message())));
    Some(fetched.map(SitePiece))
}

/// The bytes of a downloaded piece.
struct SitePiece(Vec<u8>);

impl OpenFile for SitePiece {
    fn read_at(&mut self, offset: u64, length: u64, bytes: &mut Vec<u8>) -> io::Result<()> {
        let clamp = |position: u64| position.min(self.0.len() as u64) as usize;
        bytes.extend_from_slice(&self.0[clamp(offset)..clamp(offset.saturating_add(length))]);
        Ok(())
    }
}

impl FileSystem for UserFiles {
    fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        let names =
            BTreeSet::from_iter(self.paths_under(folder).filter_map(|rest| rest.iter().next()));
        let paths = Vec::from_iter(names.into_iter().map(|name| folder.join(name)));
        if paths.is_empty() { Err(not_found()) } else { Ok(paths) }
    }

    fn open(&self, file: &Path) -> io::Result<Box<dyn OpenFile>> {
        match site_piece(file) {
            Some(piece) => Ok(Box::new(piece?)),
            None => Ok(Box::new(*self.0.get(file).ok_or_else(not_found)?)),
        }
    }

    fn stamp(&self, path: &Path) -> io::Result<FileStamp> {
        if let Some(piece) = site_piece(path) {
            return Ok(FileStamp {
                is_folder: false,
                length: piece?.0.len() as u64,
                modified: None,
            });
        }
        let entry = self.0.get(path);
        self.paths_under(path).next().ok_or_else(not_found)?;
        Ok(FileStamp {
            is_folder: entry.is_none(),
            length: entry.map_or(0, |entry| entry.length),
            modified: entry
                .map(|entry| SystemTime::UNIX_EPOCH + Duration::from_millis(entry.modified)),
        })
    }
}

impl OpenFile for UserFile {
    fn read_at(&mut self, offset: u64, length: u64, bytes: &mut Vec<u8>) -> io::Result<()> {
        let length = length.min(self.length.saturating_sub(offset));
        // Reserving first turns a read that does not fit in memory into an error instead of a crash.
        bytes.try_reserve(usize::try_from(length).unwrap_or(usize::MAX))?;
        let read = read_file(self.number, offset as f64, length as f64);
        bytes.extend(read.map_err(|error| io::Error::other(String::from(error.message())))?);
        Ok(())
    }
}

/// Encodes what another worker needs to open a scene.
pub fn encode_scene(request: &SceneRequest, files: &UserFiles) -> Vec<u8> {
    encode_message(&(request, files))
}

/// Decodes the result of [`encode_scene`] into a request that reads from the user's files.
pub fn decode_scene(bytes: &[u8]) -> SceneRequest {
    let (request, files): (SceneRequest, UserFiles) = decode_message(bytes);
    SceneRequest { files: Some(Arc::new(files)), ..request }
}
