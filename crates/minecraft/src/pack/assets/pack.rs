//! One pack: finding its root folder, rejecting inputs that are not packs, and reading its files
//! within size limits.

use std::borrow::Cow;
use std::fmt::Display;
use std::hash::Hasher;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use bitvox_core::files::{FileSystem, has_extension};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::error::{AssetError, FileName, PackError, printable};
use super::json;
use super::meta::{self, EARLIEST_FORMAT, GameVersion, PackFormat};
use super::source::{PackSource, join};

/// The most bytes that are ever read from one pack, after decompression. This guards against zip
/// bombs.
const MAX_BYTES: u64 = 4 << 30;
/// A file that only the game's own jar has.
const GAME_MARKER: &str = "assets/.mcassetsroot";
/// How many levels of extra folders may be wrapped round a pack, as happens when its folder is
/// zipped.
const MAX_WRAPPING_FOLDERS: usize = 3;
/// A pack's root has at least one of these.
pub(super) const PACK_MARKERS: [&str; 2] = ["assets", "pack.mcmeta"];
/// The file that describes a Forge mod for Minecraft before 1.13.
const OLD_MOD_MARKER: &str = "mcmod.info";
/// The files that describe a mod to its loader. A mod is a valid pack even if it has no `assets`.
const MOD_MARKERS: [&str; 5] = [
    "fabric.mod.json",
    "quilt.mod.json",
    "META-INF/mods.toml",
    "META-INF/neoforge.mods.toml",
    OLD_MOD_MARKER,
];
/// The folders in which a mod keeps other jars: that of Fabric and Quilt, and that of Forge and
/// NeoForge.
const NESTED_JAR_FOLDERS: [&str; 2] = ["META-INF/jars", "META-INF/jarjar"];
/// The description of a jar that has no `assets` and is no mod.
pub(super) const JAR_WITHOUT_ASSETS: &str =
    "a jar with nothing to draw, such as a server or a library";
/// Files and folders that identify an input with no `assets` folder as something other than a pack,
/// each with a description for the error message. The first match is used.
const NON_PACK_MARKERS: [(&str, &str); 6] = [
    ("level.dat", "a world"),
    ("manifest.json", "a Bedrock Edition pack"),
    ("terrain.png", "a texture pack from before Minecraft 1.6"),
    ("shaders", "a shader pack"),
    ("META-INF", JAR_WITHOUT_ASSETS),
    ("data", "a data pack"),
];

/// An open pack.
pub(super) struct Pack {
    /// The pack's name in messages.
    pub path: PathBuf,
    source: PackSource,
    /// The folders to look for `assets` in: the overlays, topmost first, and then an empty path for
    /// the pack's root.
    layers: Vec<String>,
    /// The contents of `pack.mcmeta`, or null if that is missing or invalid, as it often is in a
    /// mod.
    meta: Value,
    /// The game's version, if this pack is the game's own jar.
    pub game: Option<GameVersion>,
    bytes_read: AtomicU64,
}

impl Pack {
    /// Opens a zip, a jar or a folder. Its overlays are not used until
    /// [`add_overlays`](Self::add_overlays).
    pub fn open(files: &Arc<dyn FileSystem>, path: &Path) -> Result<Self, PackError> {
        let source = PackSource::open(files, path);
        Self::new(source.map_err(|error| PackError::from_io(path, error))?, path)
    }

    /// Opens the pack in `source`. `path` is the pack's name in messages.
    pub fn new(source: PackSource, path: &Path) -> Result<Self, PackError> {
        let mut pack = Self {
            path: path.into(),
            source,
            layers: vec![String::new()],
            meta: Value::Null,
            game: None,
            bytes_read: AtomicU64::new(0),
        };
        pack.descend()?;
        let json = |name: &str| pack.find(name)?.json::<Value>().ok();
        let version = json("version.json").and_then(|json| GameVersion::from_json(&json));
        pack.meta = json("pack.mcmeta").unwrap_or_default();
        pack.game = version.or(pack.has(GAME_MARKER).then(GameVersion::default));
        if !pack.has("assets") && pack.meta["overlays"].is_null() && !pack.is_mod() {
            return Err(pack.not_a_pack_error());
        }
        if pack.is_old() { Err(PackError::Old(path.into())) } else { Ok(pack) }
    }

    /// Moves the root down into any extra folders that are wrapped round the pack.
    fn descend(&mut self) -> Result<(), PackError> {
        let is_pack = |pack: &Self, folder: &str| {
            PACK_MARKERS.iter().any(|marker| pack.has(&join(folder, marker)))
        };
        for _ in 0..MAX_WRAPPING_FOLDERS {
            if is_pack(self, "") || self.is_mod() || self.marker().is_some() {
                break;
            }
            let mut inner = self.source.list("");
            inner.retain(|name| name != "__MACOSX" && self.source.has_folder(name));
            if inner.len() > 1 {
                inner.retain(|name| is_pack(self, name));
            }
            match &inner[..] {
                [] => break,
                [only] => self.source.enter(only),
                [first, ..] => return Err(PackError::Several(self.path.clone(), printable(first))),
            }
        }
        Ok(())
    }

    fn is_mod(&self) -> bool {
        MOD_MARKERS.iter().chain(&NESTED_JAR_FOLDERS).any(|marker| self.has(marker))
    }

    /// Describes what the root folder is, such as "a world", if it has one of the
    /// [`NON_PACK_MARKERS`].
    fn marker(&self) -> Option<&'static str> {
        NON_PACK_MARKERS.iter().find(|(marker, _)| self.has(marker)).map(|(_, what)| *what)
    }

    /// The most helpful error for a folder or archive that has no `assets`.
    fn not_a_pack_error(&self) -> PackError {
        let is_archive = |name: &String| has_extension(name.as_ref(), &["zip", "jar"]);
        match (self.marker(), self.source.list("").into_iter().find(is_archive)) {
            (Some(what), _) => PackError::Other(self.path.clone(), what),
            (None, Some(inner)) => PackError::Several(self.path.clone(), printable(inner)),
            (None, None) => PackError::NoAssets(self.path.clone()),
        }
    }

    /// Whether the pack is for Minecraft before 1.13, which had `textures/blocks` in place of
    /// `textures/block`. A newer pack may keep textures of its own in `blocks`, so that folder
    /// alone proves nothing.
    fn is_old(&self) -> bool {
        let namespaces = match meta::format(&self.meta) {
            Some(format) if format >= EARLIEST_FORMAT => return false,
            None if !self.has(OLD_MOD_MARKER) => vec!["minecraft".to_owned()],
            _ => self.source.list("assets"),
        };
        let any = |kind| {
            namespaces
                .iter()
                .any(|namespace| self.has(&format!("assets/{namespace}/textures/{kind}")))
        };
        any("blocks") && !any("block")
    }

    /// Starts using the overlays that apply to a game with the pack format `game`.
    pub fn add_overlays(&mut self, game: PackFormat) {
        self.layers.splice(..0, meta::overlays(&self.meta, game).map(String::from));
    }

    /// The namespaces in which the pack has any of the folders `kinds`, such as `models`. A
    /// namespace is listed once for each layer that has it.
    pub fn namespaces(&self, kinds: &[&str]) -> Vec<String> {
        let mut namespaces = Vec::new();
        for layer in &self.layers {
            let assets = join(layer, "assets");
            for namespace in self.source.list(&assets) {
                if kinds.iter().any(|kind| self.has(&format!("{assets}/{namespace}/{kind}"))) {
                    namespaces.push(namespace);
                }
            }
        }
        namespaces
    }

    /// The jars inside this pack, sorted.
    pub fn nested_jars(&self) -> Vec<PackFile<'_>> {
        let mut jars = Vec::new();
        for folder in NESTED_JAR_FOLDERS {
            for name in self.source.list(folder) {
                if has_extension(name.as_ref(), &["jar"]) {
                    jars.extend(self.find(&join(folder, &name)));
                }
            }
        }
        jars
    }

    /// Finds a file, by a path such as `assets/minecraft/models/block/stone.json`, in the topmost
    /// layer that has it.
    pub fn find(&self, file: &str) -> Option<PackFile<'_>> {
        self.find_in(self.layers.len(), file)
    }

    /// Like [`find`](Self::find), but searches only the topmost `layers` layers.
    fn find_in(&self, layers: usize, file: &str) -> Option<PackFile<'_>> {
        let has_file = |folder: &String| self.source.has_file(&join(folder, file));
        let layer = self.layers[..layers].iter().position(has_file)?;
        Some(PackFile { pack: self, layer, file: file.into() })
    }

    /// Whether a file or a folder exists at `path` under the root. Overlays are not searched.
    pub fn has(&self, path: &str) -> bool {
        self.source.has(path)
    }

    /// Hashes what shows whether any file that may be read from the pack has changed.
    pub fn hash_contents(&self, hasher: &mut impl Hasher) {
        let mut paths =
            Vec::from_iter(self.layers.iter().map(|layer| join(layer, "assets").into()));
        paths.extend(["pack.mcmeta", "version.json"].map(String::from));
        paths.extend(NESTED_JAR_FOLDERS.map(String::from));
        self.source.hash_contents(paths, hasher);
    }
}

/// A file that has been found in a pack, and can be read.
pub(super) struct PackFile<'a> {
    pub pack: &'a Pack,
    layer: usize,
    file: String,
}

impl PackFile<'_> {
    /// The file's path under the pack's root.
    pub fn path(&self) -> Cow<'_, str> {
        join(&self.pack.layers[self.layer], &self.file)
    }

    /// The names of this file and its pack.
    pub fn name(&self) -> FileName {
        FileName { pack: self.pack.path.clone(), file: self.path().into_owned() }
    }

    /// An error that names this file and its pack.
    pub fn error(&self, cause: impl Display) -> AssetError {
        AssetError::new(&self.pack.path, &self.path(), cause)
    }

    /// Reads the whole file, or fails if it is larger than `max_bytes`.
    pub fn bytes(&self, max_bytes: u64) -> Result<Vec<u8>, AssetError> {
        let Pack { source, bytes_read, path: pack_path, .. } = self.pack;
        if bytes_read.load(Ordering::Relaxed) > MAX_BYTES {
            let cause = format!("more than {} GiB has been read", MAX_BYTES >> 30);
            return Err(AssetError::new(pack_path, "assets", cause));
        }
        let mut bytes = Vec::new();
        let read = source.read(&self.path(), max_bytes + 1, &mut bytes);
        // Even if the read failed, the bytes that it decompressed count against the pack's limit.
        let length = bytes.len() as u64;
        bytes_read.fetch_add(length, Ordering::Relaxed);
        if length > max_bytes {
            return Err(self.error(format!("it is larger than {} MiB", max_bytes >> 20)));
        }
        read.map_err(|error| self.error(error))?;
        Ok(bytes)
    }

    pub fn json<T: DeserializeOwned>(&self) -> Result<T, AssetError> {
        json::parse(&self.bytes(json::MAX_BYTES)?).map_err(|cause| self.error(cause))
    }

    /// This file's `.mcmeta` file, from the same layer or an overlay above it.
    pub fn meta(&self) -> Option<Self> {
        self.pack.find_in(self.layer + 1, &format!("{}.mcmeta", self.file))
    }
}
