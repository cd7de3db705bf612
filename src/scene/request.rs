//! What the user asks to open.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bitvox_core::Aabb;
use bitvox_core::files::{Disk, FileSystem};
use bitvox_minecraft::{is_resource_pack, short_dimension_name};
use serde::{Deserialize, Serialize};

use super::example::Example;
use super::preloaded::{DiskWithFile, Preloaded};
use crate::edit::EditedTerrain;
use crate::stream::encode_message;

/// Where a scene comes from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum SceneLocation {
    /// Terrain generated from a seed. If it is opened for editing, its first edit creates a world
    /// file in the user's data folder.
    #[default]
    Terrain,
    /// A file or folder of any format.
    File(PathBuf),
    /// A bitvox world file, whatever its name. If it is opened for editing and is missing, it is
    /// created.
    World(PathBuf),
    /// A scene that is built in.
    Example(Example),
}

/// What a scene is opened for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum OpenPurpose {
    /// The scene will be viewed, and also edited and saved if its format allows.
    Edit,
    /// The scene will only be viewed. Nothing is written.
    #[default]
    View,
    /// The scene will be exported or counted, so it keeps the parts that are cut away for viewing,
    /// such as the Nether's roof.
    Export,
}

/// The resource packs that give Minecraft blocks their appearance, on top of the built-in pack.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Packs {
    /// Whether to use the installed game, and the mods of the scene's instance, beneath the other
    /// packs. `None` means that the user has not said, and they are then used if they are found.
    pub game: Option<bool>,
    /// The paths of game jars and resource packs. Later ones override earlier ones.
    pub paths: Vec<PathBuf>,
}

/// Everything needed to open a scene: where it is, which part of it to use, and with which options.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct SceneRequest {
    /// Where the scene comes from.
    pub location: SceneLocation,
    /// What the scene will be used for.
    pub purpose: OpenPurpose,
    /// The terrain seed. Opening a world file fails if the file has a different seed.
    pub seed: Option<u64>,
    /// The dimension of a Minecraft world. `None` means the overworld, or else the world's only
    /// dimension.
    pub dimension: Option<String>,
    /// The frame number to show, for an animated model.
    pub frame: Option<u32>,
    /// Whether all the poses of an animated model will be shown in turn.
    pub plays_animation: bool,
    /// If set, the scene is cropped to the voxels in this box.
    pub crop: Option<Aabb>,
    /// For an array, the size of a cell along x, y and z. `None` means cubes of size 1.
    pub spacing: Option<[f32; 3]>,
    /// Whether to make a model's glass opaque.
    pub opaque: bool,
    /// The resource packs for a Minecraft world or a schematic.
    pub packs: Packs,
    /// Terrain that is already open, to use in place of a seed or a file. Nothing may edit it while
    /// the new scene is in use.
    #[serde(skip)]
    pub edits: Option<Arc<EditedTerrain>>,
    /// The scene itself, if it is in memory. The location then only gives it a name.
    #[serde(skip)]
    pub preloaded: Option<Preloaded>,
    /// The file system in which paths are looked up. `None` means the disk. A bitvox world file is
    /// always read from the disk.
    #[serde(skip)]
    pub files: Option<Arc<dyn FileSystem>>,
}

/// Names the scene in messages: its path, or "the terrain".
impl fmt::Display for SceneRequest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.path() {
            Some(path) => path.display().fmt(f),
            None => f.write_str("the terrain"),
        }
    }
}

impl SceneRequest {
    /// The file or folder that the user named.
    pub fn path(&self) -> Option<&Path> {
        match &self.location {
            SceneLocation::Terrain => None,
            SceneLocation::File(path) | SceneLocation::World(path) => Some(path),
            SceneLocation::Example(example) => Some(example.path()),
        }
    }

    /// Whether the scene is for the window or the web page. They keep their packs and flags from scene
    /// to scene, so one that a scene has no use for is no error.
    pub(crate) fn is_interactive(&self) -> bool {
        self.purpose == OpenPurpose::Edit || self.files.is_some()
    }

    /// Whether two requests are sure to give the same scene, because they open the same memory in the same
    /// way.
    pub(crate) fn opens_same_memory(&self, other: &Self) -> bool {
        let memories = self.preloaded.as_ref().zip(other.preloaded.as_ref());
        memories.is_some_and(|(own, other)| own.is_clone_of(other))
            && encode_message(self) == encode_message(other)
    }

    pub(crate) fn files(&self) -> Arc<dyn FileSystem> {
        match (&self.preloaded, self.path()) {
            (Some(Preloaded::File(bytes)), Some(path)) => {
                Arc::new(DiskWithFile { path: path.to_owned(), bytes: bytes.clone() })
            }
            _ => self.files.clone().unwrap_or_else(|| Arc::new(Disk)),
        }
    }

    /// Whether `path` is a resource pack, a jar or a folder of them. It may read the disk.
    pub(crate) fn is_pack(&self, path: &Path) -> bool {
        is_resource_pack(&*self.files(), path)
    }

    /// Whether the request is for this dimension. `None` means the overworld.
    pub(crate) fn is_in_dimension(&self, dimension: Option<&str>) -> bool {
        let [own, other] =
            [self.dimension.as_deref(), dimension].map(|it| it.unwrap_or("overworld"));
        short_dimension_name(own) == short_dimension_name(other)
    }

    /// A request for the whole of another dimension of this world, or `None` if `dimension` is the
    /// current one.
    pub fn for_dimension(&self, dimension: &str) -> Option<Self> {
        if self.is_in_dimension(Some(dimension)) {
            return None;
        }
        Some(Self {
            dimension: Some(short_dimension_name(dimension).to_owned()),
            ..self.for_location(self.location.clone())
        })
    }

    /// A request for the whole of another scene, with the same purpose, packs, opacity and file
    /// system.
    pub fn for_location(&self, place: SceneLocation) -> Self {
        Self {
            preloaded: self.preloaded.clone().filter(|_| place == self.location),
            location: place,
            purpose: self.purpose,
            opaque: self.opaque,
            packs: self.packs.clone(),
            files: self.files.clone(),
            ..Self::default()
        }
    }
}
