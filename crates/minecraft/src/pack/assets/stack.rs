//! The stack of open packs, and the search for a file in it.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use bitvox_core::files::FileSystem;
use rayon::prelude::*;

use super::error::PackError;
use super::folder::{SkippedPacks, list_packs};
use super::meta::{LATEST_FORMAT, PackFormat};
use super::nested::NestedJars;
use super::pack::{JAR_WITHOUT_ASSETS, Pack, PackFile};

/// The folders of a namespace in which files are looked up.
pub(super) const ASSET_KINDS: [&str; 4] = ["blockstates", "models", "textures", "atlases"];
/// The namespaces that are not looked for in jars inside jars: the game's and the built-in pack's.
/// Nearly every scene asks for some name in these that no pack has, so those jars would always be
/// opened.
const OWN_NAMESPACES: [&str; 2] = ["minecraft", "bitvox"];

/// The packs that the user gave, above the jars inside them.
#[derive(Default)]
pub(super) struct PackStack {
    outer: IndexedPacks,
    /// The jars inside the outer packs, which are opened by the first look-up that needs them.
    nested: OnceLock<IndexedPacks>,
    /// The game's pack format, which selects the packs' overlays.
    format: PackFormat,
}

/// Packs, with an index that lets a look-up skip those that lack its namespace.
#[derive(Default)]
struct IndexedPacks {
    /// The packs, from the lowest priority to the highest.
    packs: Vec<Pack>,
    /// For each namespace, the ascending indices of the packs that have it.
    by_namespace: BTreeMap<String, Vec<usize>>,
    skipped: SkippedPacks,
}

impl PackStack {
    /// Opens the packs, and the folders of packs, at `paths`. A bad pack is an error if it is in
    /// `paths` itself, and gets a note if it is in a folder.
    pub fn open(files: &Arc<dyn FileSystem>, paths: &[PathBuf]) -> Result<Self, PackError> {
        let mut all_paths = Vec::new();
        for path in paths {
            all_paths.extend(list_packs(&**files, path).unwrap_or_else(|| vec![path.clone()]));
        }
        let open = |path: &PathBuf| Pack::open(files, path);
        // Starting the threads would take longer than opening one pack.
        let opened: Vec<_> = if all_paths.len() > 1 {
            all_paths.par_iter().map(open).collect()
        } else {
            all_paths.iter().map(open).collect()
        };
        let mut packs = Vec::new();
        let mut skipped = SkippedPacks::default();
        for (path, outcome) in all_paths.iter().zip(opened) {
            match outcome {
                Ok(pack) => packs.push(pack),
                Err(error) if !paths.contains(path) => skipped.add(error),
                // A library that came with some mods has no assets, and does no harm.
                Err(error @ PackError::Other(_, JAR_WITHOUT_ASSETS)) => {
                    skipped.unreadable.push(error.to_string());
                }
                Err(error) => return Err(error),
            }
        }
        let format = packs.iter().rev().find_map(|pack| pack.game.as_ref()?.format);
        let format = format.unwrap_or(LATEST_FORMAT);
        for pack in &mut packs {
            pack.add_overlays(format);
        }
        Ok(Self { outer: IndexedPacks::new(packs, skipped), nested: OnceLock::new(), format })
    }

    /// The packs that are not inside other jars, from the lowest priority to the highest.
    pub fn outer(&self) -> &[Pack] {
        &self.outer.packs
    }

    /// The jars inside jars that have assets, from the lowest priority to the highest. The first
    /// call opens them.
    pub fn nested(&self) -> &[Pack] {
        &self.open_nested().packs
    }

    /// Notes for the user on the packs that have been left out so far.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = self.outer.skipped.notes();
        if let Some(nested) = self.nested.get() {
            notes.extend(nested.skipped.notes());
        }
        notes
    }

    /// Finds every file that has one of several paths, which are as [`find_topmost`] takes them and in
    /// one namespace. The topmost pack's come first. The jars inside jars are searched only if no other
    /// pack has any.
    pub fn find_all(&self, files: &[String]) -> Vec<PackFile<'_>> {
        let Some(namespace) = files.first().and_then(|file| namespace_of(file)) else {
            return Vec::new();
        };
        let find_in = |packs| {
            let candidates = IndexedPacks::having(packs, namespace);
            Vec::from_iter(
                candidates.flat_map(|pack| files.iter().filter_map(|file| pack.find(file))),
            )
        };
        let found = find_in(&self.outer);
        if found.is_empty() && may_be_nested(namespace) {
            find_in(self.open_nested())
        } else {
            found
        }
    }

    fn open_nested(&self) -> &IndexedPacks {
        self.nested.get_or_init(|| {
            let NestedJars { packs, skipped, .. } = NestedJars::open(self.outer(), self.format);
            IndexedPacks::new(packs, skipped)
        })
    }
}

impl IndexedPacks {
    fn new(packs: Vec<Pack>, skipped: SkippedPacks) -> Self {
        let mut by_namespace = BTreeMap::<String, Vec<usize>>::new();
        for (index, pack) in packs.iter().enumerate() {
            for namespace in pack.namespaces(&ASSET_KINDS) {
                // A disk that ignores case finds a folder `Minecraft` as `minecraft`.
                let indices = by_namespace.entry(namespace.to_ascii_lowercase()).or_default();
                if indices.last() != Some(&index) {
                    indices.push(index);
                }
            }
        }
        Self { packs, by_namespace, skipped }
    }

    /// The packs that have a namespace, topmost first.
    fn having(&self, namespace: &str) -> impl Iterator<Item = &Pack> + use<'_> {
        self.by_namespace
            .get(namespace)
            .into_iter()
            .flatten()
            .rev()
            .map(|&index| &self.packs[index])
    }

    fn find(&self, namespace: &str, file: &str) -> Option<PackFile<'_>> {
        self.having(namespace).find_map(|pack| pack.find(file))
    }
}

/// The namespace of a file such as `assets/minecraft/models/block/stone.json`.
fn namespace_of(file: &str) -> Option<&str> {
    Some(file.strip_prefix("assets/")?.split_once('/')?.0)
}

/// Whether the resources of a namespace are looked for in jars inside jars.
pub(super) fn may_be_nested(namespace: &str) -> bool {
    !OWN_NAMESPACES.contains(&namespace)
}

/// Finds a file, by a path such as `assets/minecraft/models/block/stone.json`, in the topmost pack
/// that has it. The folder after the namespace must be one of the [`ASSET_KINDS`].
pub(super) fn find_topmost<'a>(packs: &'a PackStack, file: &str) -> Option<PackFile<'a>> {
    let namespace = namespace_of(file)?;
    match packs.outer.find(namespace, file) {
        None if may_be_nested(namespace) => packs.open_nested().find(namespace, file),
        found => found,
    }
}
