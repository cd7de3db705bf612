//! The folder of a site that is being published.
//!
//! Every file but `index.html` is named after its contents, so a publishing run leaves the old site
//! working until it replaces that page. Besides the page and the markers, bitvox owns two kinds of file, and
//! touches no other:
//!
//! - *Pieces*, which are recognised by the form of their names.
//! - The viewer's files, which are listed in the *marker* file, `.bitvox-site`. The marker's first
//!   line is JSON that describes the last finished run. Each further line is the quoted path of a
//!   file that some run has begun to write, and that no run has removed.
//!
//! Anyone can download the marker from the host, so it names only pieces that can be reached from
//! the page. An old piece may hold blocks that have since been hidden.

use std::collections::BTreeSet;
use std::fs::{self, File, TryLockError};
use std::io::{ErrorKind, Read, Write};
use std::path::{Component, Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, bail, ensure};
use bitvox_core::files::{AtomicFile, CleanupGuard, Disk};
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

use super::piece::{Piece, pack};

const MARKER: &str = ".bitvox-site";
/// The file that a run locks. Locking the marker instead would not work, since a run replaces the
/// marker.
const LOCK: &str = ".bitvox-lock";
pub(super) const PAGE: &str = "index.html";
/// The folder of the pieces.
const DATA: &str = "data";
/// An empty page, which hosts serve in place of a list of the pieces.
const DATA_PAGE: &str = "data/index.html";
/// How long the files of an old page are kept, for the visitors and the caches that still have that
/// page.
const GRACE_PERIOD: Duration = Duration::from_hours(1);

/// The first line of the marker, which describes the last run that finished.
#[derive(Default, Serialize, Deserialize)]
struct LastRun {
    /// The files that the run's page refers to, directly or through other files.
    files: BTreeSet<String>,
    /// When the run ended. Any newer file is from a later run that was killed.
    finished: Option<SystemTime>,
    /// What the publisher has recorded for the next run.
    record: Option<Box<RawValue>>,
}

/// Files by their paths within the site.
#[derive(Default)]
struct Lists {
    /// The files that the marker lists.
    listed: BTreeSet<String>,
    /// The files that this run's page will refer to, directly or through other files.
    needed: BTreeSet<String>,
    /// The files that this run has added.
    new: Vec<(String, CleanupGuard)>,
}

/// The size of a finished site.
pub struct Totals {
    /// How many files the site needs.
    pub files: u64,
    /// The size of those files.
    pub bytes: u64,
    /// How many of them this run has written.
    pub written: u64,
}

/// A site's folder, locked for one run. Dropping it before [`finish`](Self::finish) removes the files that
/// the run has added.
pub struct SiteFolder {
    root: PathBuf,
    marker: Option<File>,
    _lock: File,
    last: LastRun,
    lists: Mutex<Lists>,
}

fn stays_inside(path: &str) -> bool {
    !path.is_empty()
        && Path::new(path).components().all(|part| matches!(part, Component::Normal(_)))
}

/// Whether a path within a site has the form of a piece's path, as in
/// `data/index-0a1b2c3d-456.bin`.
fn is_piece(path: &str) -> bool {
    let stem = path.strip_prefix("data/").and_then(|name| name.strip_suffix(".bin"));
    match stem.unwrap_or_default().rsplitn(3, '-').collect::<Vec<_>>()[..] {
        [length, checksum, _label] => {
            length.parse::<u64>().is_ok()
                && checksum.len() == 8
                && u32::from_str_radix(checksum, 16).is_ok()
        }
        _ => false,
    }
}

/// The marker's line for a file. If a full disk cuts a line short, that line lacks its closing
/// quote and is ignored. Each line starts with a newline, so the next line is still intact.
fn line(path: &str) -> String {
    format!("\n{}", serde_json::Value::from(path))
}

impl SiteFolder {
    /// Locks the folder at `root`, which is created if it is missing.
    pub fn open(root: &Path) -> Result<Self> {
        fs::create_dir_all(root)?;
        ensure!(
            root.join(MARKER).exists() || fs::read_dir(root)?.next().is_none(),
            "it has files, and no {MARKER} to show that bitvox has published there. Name a new or empty folder"
        );
        let open =
            |name| File::options().read(true).append(true).create(true).open(root.join(name));
        let lock = open(MARKER).and_then(|_| open(LOCK))?;
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            bail!("another run is publishing there");
        }
        let mut marker = open(MARKER)?;
        let mut text = String::new();
        marker.read_to_string(&mut text)?;
        let mut lines = text.lines();
        let last =
            lines.next().and_then(|line| serde_json::from_str(line).ok()).unwrap_or_default();
        let listed = lines
            .flat_map(serde_json::from_str::<String>)
            .filter(|path| stays_inside(path))
            .collect();
        let lists = Mutex::new(Lists { listed, ..Lists::default() });
        Ok(Self { root: root.to_owned(), marker: Some(marker), _lock: lock, last, lists })
    }

    /// The record that the last run passed to [`finish`](Self::finish), if it has the expected type.
    pub fn last_record<T: DeserializeOwned>(&self) -> Option<T> {
        serde_json::from_str(self.last.record.as_ref()?.get()).ok()
    }

    /// Marks a file as bitvox's own, before anything is written to it.
    fn claim(&self, name: &str) -> Result<()> {
        let path = self.root.join(name);
        let is_free = path.symlink_metadata().is_err();
        let mut lists = self.lists.lock();
        if !is_piece(name) && !lists.listed.contains(name) {
            ensure!(is_free, "{name} is there already, and bitvox has not written it");
            if let Some(mut marker) = self.marker.as_ref() {
                marker.write_all(line(name).as_bytes())?;
            }
            lists.listed.insert(name.to_owned());
        }
        if is_free {
            lists.new.push((name.to_owned(), CleanupGuard::new(path)));
        }
        Ok(())
    }

    /// Writes a file that is named after its contents, unless it is there already.
    pub(super) fn put(&self, name: &str, bytes: &[u8]) -> Result<()> {
        self.claim(name)?;
        let path = self.root.join(name);
        if fs::read(&path).ok().as_deref() != Some(bytes) {
            path.parent().map_or(Ok(()), fs::create_dir_all)?;
            // Do not write through an existing file: it may be a symbolic link, or a hard link to a
            // file in a copy of the site.
            _ = fs::remove_file(&path);
            let written = File::create_new(&path).and_then(|mut file| file.write_all(bytes));
            written.with_context(|| format!("cannot write {name}"))?;
        }
        self.lists.lock().needed.insert(name.to_owned());
        Ok(())
    }

    /// Writes a file that other programs may rewrite, and that no run removes. With no `text`, the file
    /// is left as it is, or gets `default` if it is missing.
    pub fn write_unlisted(&self, name: &str, text: Option<&str>, default: &str) -> Result<()> {
        let path = self.root.join(name);
        if text.is_none() && path.symlink_metadata().is_ok() {
            return Ok(());
        }
        let text = text.unwrap_or(default);
        let written =
            AtomicFile::new(&path).and_then(|it| it.write(|out| out.write_all(text.as_bytes())));
        written.with_context(|| format!("cannot write {name}"))
    }

    /// Packs a value into a piece, whose name starts with `label`.
    pub fn add(&self, label: &str, contents: &impl Serialize) -> Result<Piece> {
        let bytes = pack(contents);
        let piece = Piece::new(label, &bytes);
        self.put(&piece.path, &bytes)?;
        Ok(piece)
    }

    /// Whether a file that an earlier `bitvox publish` wrote is still there, and undamaged.
    pub fn has(&self, piece: &Piece) -> bool {
        self.last.files.contains(&piece.path) && piece.read_bytes(&Disk, &self.root).is_ok()
    }

    /// Sets the pieces that the new page needs. Pieces that are added after this call are needed
    /// too.
    pub fn keep_only<'a>(&self, pieces: impl IntoIterator<Item = &'a Piece>) {
        self.lists.lock().needed = pieces.into_iter().map(|piece| piece.path.clone()).collect();
    }

    /// Removes a file, and its folder if that is then empty. Says whether the file is gone.
    fn remove(&self, name: &str) -> bool {
        let path = self.root.join(name);
        let outcome = fs::remove_file(&path);
        if let Some(parent) = path.parent().filter(|&parent| parent != self.root) {
            // This fails, harmlessly, unless the folder is empty.
            _ = fs::remove_dir(parent);
        }
        outcome.map_or_else(|error| error.kind() == ErrorKind::NotFound, |()| true)
    }

    /// The path of every piece in the folder.
    fn pieces(&self) -> Result<Vec<String>> {
        let mut pieces = Vec::new();
        for entry in fs::read_dir(self.root.join(DATA))? {
            let name = format!("{DATA}/{}", entry?.file_name().display());
            if is_piece(&name) {
                pieces.push(name);
            }
        }
        Ok(pieces)
    }

    /// Whether a file that the new page does not need is within its [`GRACE_PERIOD`]. For a file
    /// that the previous page needed, that period starts at `now`, and the start is recorded as the
    /// file's modification time.
    fn is_in_grace(&self, name: &str, now: SystemTime) -> bool {
        let path = self.root.join(name);
        if self.last.files.contains(name) {
            return File::options()
                .write(true)
                .open(path)
                .and_then(|it| it.set_modified(now))
                .is_ok();
        }
        let Ok(retired) = path.metadata().and_then(|metadata| metadata.modified()) else {
            return false;
        };
        self.last.finished.is_some_and(|finished| retired <= finished)
            && now.duration_since(retired).is_ok_and(|age| age < GRACE_PERIOD)
    }

    /// Puts the new page in place. Files that only older pages need are removed at once. With
    /// `may_keep_old_files`, they are instead removed by the first run after their [`GRACE_PERIOD`]
    /// has ended.
    pub fn finish(
        mut self,
        page: &str,
        record: &impl Serialize,
        may_keep_old_files: bool,
    ) -> Result<Totals> {
        self.put(DATA_PAGE, b"")?;
        self.claim(PAGE)?;
        let replace = |path: PathBuf, text: &str| {
            let file = AtomicFile::new(&path)?;
            file.fill(|out| out.write_all(text.as_bytes())).and_then(|()| file.publish())
        };
        // Drop the clean-up guards: once the new page is in place, a signal must not delete the
        // files that the page needs.
        let Lists { mut listed, mut needed, new } = std::mem::take(self.lists.get_mut());
        let new = Vec::from_iter(new.into_iter().map(|(name, _)| name));
        let replaced =
            replace(self.root.join(PAGE), page).with_context(|| format!("cannot write {PAGE}"));
        if replaced.is_err() {
            for name in &new {
                self.remove(name);
            }
        }
        replaced?;
        needed.insert(PAGE.to_owned());

        let now = SystemTime::now();
        let mut stuck = None;
        listed.extend(self.pieces()?);
        listed.retain(|name| {
            let stays = needed.contains(name) || may_keep_old_files && self.is_in_grace(name, now);
            let is_gone = !stays && self.remove(name);
            if !stays && !is_gone {
                stuck = Some(name.clone());
            }
            !is_gone && !is_piece(name)
        });

        let lengths =
            needed.iter().flat_map(|name| self.root.join(name).metadata()).map(|it| it.len());
        let totals =
            Totals { files: needed.len() as u64, bytes: lengths.sum(), written: new.len() as u64 };
        let record = Some(to_raw_value(record)?);
        let run = serde_json::to_string(&LastRun { files: needed, finished: Some(now), record })?;
        self.marker = None;
        replace(self.root.join(MARKER), &listed.iter().fold(run, |text, name| text + &line(name)))?;
        stuck.map_or(Ok(totals), |name| bail!("the site is new, but {name} cannot be removed"))
    }
}

impl Drop for SiteFolder {
    fn drop(&mut self) {
        for (name, _) in std::mem::take(&mut self.lists.get_mut().new) {
            self.remove(&name);
        }
    }
}
