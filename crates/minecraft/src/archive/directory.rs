//! The list of a zip archive's files, which the format calls its *central directory*.
//!
//! A jar has tens of thousands of files, of which few are ever read. So reading the list only
//! groups the files by folder, with no allocation for each file. A folder's files are sorted when
//! the first of them is looked up.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::io::{self, ErrorKind};
use std::ops::{Bound, Range};
use std::sync::OnceLock;

use rawzip::ZipFileHeaderRecord;
use rawzip::extra_fields::ExtraFieldId;

use super::entry::Entry;
use super::reader::{Archive, damaged, to_io_error, too_large};

/// The most entries in one archive. The game's jar has about 30,000.
const MAX_ENTRIES: u64 = 500_000;
/// The most bytes in an archive's list of entries.
const MAX_DIRECTORY_BYTES: u64 = 128 << 20;

/// Chooses which files of an archive to list, by their names as the archive has them.
pub(crate) type NameFilter<'a> = &'a mut dyn FnMut(&[u8]) -> bool;

/// The files of an archive. A path has one `/` between its parts. A folder's path also ends in
/// `/`, except for that of the root, which is empty.
#[derive(Default)]
pub(super) struct Directory {
    /// The folders that have files directly in them. Other folders are implied by these.
    folders: Vec<Folder>,
    /// The index in `folders` of each folder, by its path.
    indices: BTreeMap<String, usize>,
}

/// The files that are directly in one folder.
#[derive(Default)]
struct Folder {
    /// The files' names, joined together.
    names: String,
    /// Each file's range in `names`, and its entry, in the archive's order.
    files: Vec<(Range<u32>, Entry)>,
    /// The indices of `files`, sorted by name.
    sorted: OnceLock<Vec<u32>>,
}

impl Directory {
    /// Lists the files that `keep` accepts, leaving out those with a `..` in their paths.
    pub fn read(archive: &Archive, buffer: &mut [u8], keep: NameFilter) -> io::Result<Self> {
        let too_many = || too_large(format!("it has more than {MAX_ENTRIES} entries"));
        if archive.entries_hint() > MAX_ENTRIES {
            return Err(too_many());
        }
        if archive.eocd_offset().saturating_sub(archive.directory_offset()) > MAX_DIRECTORY_BYTES {
            let limit = MAX_DIRECTORY_BYTES >> 20;
            return Err(too_large(format!("its list of entries is over {limit} MiB")));
        }
        let mut builder = DirectoryBuilder::default();
        let mut records = archive.entries(buffer);
        let mut count = 0;
        loop {
            let record = match records.next_entry().map_err(to_io_error) {
                Ok(Some(record)) => record,
                Err(error) if error.kind() != ErrorKind::InvalidData => return Err(error),
                _ if count < archive.entries_hint() => return Err(damaged()),
                // Other data may follow the stated number of entries.
                _ => return Ok(builder.directory),
            };
            count += 1;
            if count > MAX_ENTRIES {
                return Err(too_many());
            }
            if !record.is_dir() && keep(record.file_path().as_bytes()) {
                builder.add(&decode_path(&record), Entry::new(&record));
            }
        }
    }

    /// The entry of the file at `path`.
    pub fn file(&self, path: &str) -> Option<&Entry> {
        let (folder, name) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
        self.folders[*self.indices.get(folder)?].file(name)
    }

    /// Whether any file is under `folder`, at any depth.
    pub fn has_folder(&self, folder: &str) -> bool {
        self.folders_under(folder).next().is_some()
    }

    /// The sorted names of the files and folders that are directly in `folder`.
    pub fn list(&self, folder: &str) -> Vec<&str> {
        let mut names = Vec::new();
        for (path, inner) in self.folders_under(folder) {
            match path[folder.len()..].split_once('/') {
                Some((name, _)) => names.push(name),
                None => names.extend(inner.sorted_names()),
            }
        }
        names.sort();
        names.dedup();
        names
    }

    /// The path of every file, sorted by folder and then by name.
    pub fn paths(&self) -> impl Iterator<Item = String> {
        self.folders_under("")
            .flat_map(|(path, folder)| folder.sorted_names().map(move |name| [path, name].concat()))
    }

    /// `folder` and the folders under it that have files directly in them, with their paths.
    fn folders_under<'a>(&'a self, folder: &str) -> impl Iterator<Item = (&'a str, &'a Folder)> {
        self.indices
            .range::<str, _>((Bound::Included(folder), Bound::Unbounded))
            .take_while(move |(path, _)| path.starts_with(folder))
            .map(|(path, &index)| (path.as_str(), &self.folders[index]))
    }
}

/// Hashes the path, the length and the checksum of every file.
impl Hash for Directory {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        for (path, folder) in self.folders_under("") {
            (path, &folder.names).hash(hasher);
            for (name, entry) in &folder.files {
                (name.end, entry.checksum, entry.length()).hash(hasher);
            }
        }
    }
}

impl Folder {
    fn name(&self, index: u32) -> &str {
        let (range, _) = &self.files[index as usize];
        &self.names[range.start as usize..range.end as usize]
    }

    /// The indices of the files, sorted by name. Of files with the same name, the last one counts.
    fn sorted(&self) -> &[u32] {
        self.sorted.get_or_init(|| {
            let indices = (0..self.files.len() as u32).rev();
            let mut named = Vec::from_iter(indices.map(|index| (self.name(index), index)));
            named.sort_by_key(|&(name, _)| name);
            named.dedup_by_key(|&mut (name, _)| name);
            named.iter().map(|&(_, index)| index).collect()
        })
    }

    fn sorted_names(&self) -> impl Iterator<Item = &str> {
        self.sorted().iter().map(|&index| self.name(index))
    }

    fn file(&self, name: &str) -> Option<&Entry> {
        let sorted = self.sorted();
        let position = sorted.binary_search_by_key(&name, |&index| self.name(index)).ok()?;
        Some(&self.files[sorted[position] as usize].1)
    }
}

/// Adds files to a [`Directory`]. It remembers the last file's folder, since the files of a folder
/// usually follow each other.
#[derive(Default)]
struct DirectoryBuilder {
    directory: Directory,
    /// The last file's folder, as the archive spells it.
    last_folder: String,
    /// The index of that folder in the directory, if its path is valid.
    last_index: Option<usize>,
}

impl DirectoryBuilder {
    fn add(&mut self, path: &str, entry: Entry) {
        let separator = path.bytes().rposition(|byte| byte == b'/' || byte == b'\\');
        let (folder, name) = path.split_at(separator.map_or(0, |position| position + 1));
        if matches!(name, "" | "." | "..") {
            return;
        }
        if self.last_index.is_none() || folder != self.last_folder {
            self.last_index = self.folder_index(folder);
            self.last_folder.clear();
            self.last_folder.push_str(folder);
        }
        if let Some(index) = self.last_index {
            let Folder { names, files, .. } = &mut self.directory.folders[index];
            let start = names.len() as u32;
            names.push_str(name);
            files.push((start..names.len() as u32, entry));
        }
    }

    /// Finds or adds a folder, and returns its index. Returns `None` if its path has a `..`.
    fn folder_index(&mut self, spelling: &str) -> Option<usize> {
        let Directory { folders, indices } = &mut self.directory;
        if let Some(&index) = indices.get(spelling) {
            return Some(index);
        }
        let mut path = String::with_capacity(spelling.len());
        for part in spelling.split(['/', '\\']) {
            match part {
                ".." => return None,
                "" | "." => {}
                _ => path.extend([part, "/"]),
            }
        }
        let index = *indices.entry(path).or_insert(folders.len());
        if index == folders.len() {
            folders.push(Folder::default());
        }
        Some(index)
    }
}

/// An entry's path as text. A path that is not UTF-8 is in the code page of whoever made the
/// archive, which is unknown. Unless the entry has a copy in UTF-8, the path is then read as
/// Latin-1, which at least keeps different paths different.
fn decode_path<'a>(record: &ZipFileHeaderRecord<'a>) -> Cow<'a, str> {
    let bytes = record.file_path().as_bytes();
    if let Ok(path) = str::from_utf8(bytes) {
        return path.into();
    }
    let copy = record.extra_fields().find(|(id, _)| *id == ExtraFieldId::INFO_ZIP_UNICODE_PATH);
    // The copy follows a version of one byte and a checksum of four.
    match copy.and_then(|(_, field)| str::from_utf8(field.get(5..)?).ok()) {
        Some(path) => path.to_owned().into(),
        None => bytes.iter().copied().map(char::from).collect(),
    }
}
