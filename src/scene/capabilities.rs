//! The [`Scene`] type. Callers ask what a scene can do, and never which format it came from.

use std::fmt;
use std::sync::{Arc, LazyLock};

use bitvox_core::{Aabb, Source};
use glam::{DVec3, IVec2, IVec3};
use serde::{Deserialize, Serialize};

use super::contents::Contents;
use super::editor::{Editor, SaveOutcome};
use super::outline::Outline;
use crate::edit::{CameraPose, EditedTerrain};
use crate::render::Surroundings;

/// A value that is computed on first use, because computing it may read files.
pub(crate) type Lazy<T> = LazyLock<T, Box<dyn FnOnce() -> T + Send>>;

pub(crate) fn lazy<T>(work: impl FnOnce() -> T + Send + 'static) -> Lazy<T> {
    LazyLock::new(Box::new(work))
}

/// An opened terrain, model, array, schematic, Minecraft world or site: its voxel source, and everything
/// needed to view, edit, export and describe it.
pub struct Scene {
    /// The name of the file or folder that the user opened.
    pub(crate) name: Option<String>,
    /// The name that Minecraft shows for a world.
    pub(crate) world_name: Option<String>,
    /// Whether the scene is a published site, which takes no packs.
    pub(crate) is_site: bool,
    /// A few words that describe the scene, shown after its name.
    pub(crate) caption: Option<String>,
    pub(crate) source: Arc<dyn Source>,
    pub(crate) surroundings: Surroundings,
    /// Where the camera starts. Already computed in any scene that was opened for viewing.
    pub(crate) framing: Lazy<Framing>,
    pub(crate) defaults: ViewDefaults,
    pub(crate) contents: Contents,
    pub(crate) editor: Option<Editor>,
    /// Whether the user may dig and build.
    pub(crate) can_edit: bool,
    /// The poses, if the scene is an animated model.
    pub(crate) poses: Option<Poses>,
    /// For a Minecraft world: the name of the open dimension, and the names of all the world's
    /// dimensions.
    pub dimensions: Option<(String, Vec<String>)>,
    /// The `DataVersion` of the Minecraft release that saved the scene's blocks.
    pub data_version: Option<i64>,
    /// For finite land: the box round its chunks if it is small, and otherwise round its regions. Only x
    /// and z are meaningful.
    pub(crate) borders: Option<Aabb>,
    /// The x and z of a Minecraft world's spawn point.
    pub(crate) spawn: Option<IVec2>,
    /// Whether the viewer reloads the scene when its file changes.
    pub(crate) reloads: bool,
    /// The scene's origin in its file's coordinates. It lets the camera keep its place when the
    /// file is reloaded.
    pub(crate) anchor: Option<IVec3>,
}

/// Where the camera starts.
#[derive(Clone, Serialize, Deserialize)]
pub enum Framing {
    /// The camera starts at this position and orientation.
    At(CameraPose),
    /// The camera starts with this yaw and pitch in degrees, as close to the object as it can be
    /// with the object's whole outline in view.
    Around(Outline, (f64, f64)),
}

/// The view settings that a scene needs, whatever the quality preset says.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct ViewDefaults {
    /// The minimum view distance in voxels.
    pub distance: f64,
    pub detail: Detail,
    /// Whether the scene has shadows and soft light at every quality preset.
    pub has_shadows: bool,
}

impl ViewDefaults {
    /// The defaults for an object with these bounds. It is shown whole and at full detail, as far
    /// as the memory budget allows. It is cheap to draw, so it has shadows at every quality preset.
    pub(crate) fn for_an_object(bounds: Aabb) -> Self {
        let diagonal = (bounds.high - bounds.low).as_dvec3().length().ceil();
        Self {
            distance: (16.0 * diagonal).max(1_048_576.0),
            detail: Detail::AtLeast((8.0 * diagonal).max(4096.0)),
            has_shadows: true,
        }
    }

    /// The defaults for an object that has coarse levels, and this many chunks at full detail.
    pub(crate) fn for_a_model(bounds: Aabb, chunk_count: usize) -> Self {
        /// A larger model uses coarser levels wherever a voxel is smaller than a pixel.
        const MAX_CHUNKS_AT_FULL_DETAIL: usize = 8192;
        let mut defaults = Self::for_an_object(bounds);
        if chunk_count > MAX_CHUNKS_AT_FULL_DETAIL {
            defaults.detail = Detail::UntilPixelSized;
        }
        defaults
    }
}

/// How far from the camera voxels are shown at full resolution.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Detail {
    /// Full resolution reaches this many voxels, or farther if the quality preset says so.
    AtLeast(f64),
    /// Full resolution reaches the distance at which a voxel is as small as a pixel.
    UntilPixelSized,
}

/// The poses of an animation.
pub struct Poses {
    /// The frame number at which each pose begins. There are at least two poses.
    pub frames: Vec<u32>,
    /// The index in `frames` of the pose that is shown.
    pub current: usize,
}

impl fmt::Display for Poses {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "pose {} of {}", self.current + 1, self.frames.len())
    }
}

impl Scene {
    /// A scene for any source, with empty surroundings and the camera at the origin. Each format
    /// starts from this and overrides what it needs.
    pub fn new(source: Arc<dyn Source>) -> Self {
        Self {
            name: None,
            world_name: None,
            is_site: false,
            caption: None,
            source,
            surroundings: Surroundings::Void,
            framing: lazy(|| Framing::At(CameraPose { position: DVec3::ZERO, look: (0.0, 0.0) })),
            defaults: ViewDefaults {
                distance: 0.0,
                detail: Detail::AtLeast(0.0),
                has_shadows: false,
            },
            contents: Contents::default(),
            editor: None,
            can_edit: false,
            poses: None,
            dimensions: None,
            data_version: None,
            borders: None,
            spawn: None,
            reloads: false,
            anchor: None,
        }
    }

    /// Turns off editing and reloading, for a viewer that can do neither.
    pub fn into_view_only(self) -> Self {
        Self { can_edit: false, reloads: false, ..self }
    }

    /// Whether the scene is made of Minecraft blocks, which take their appearance from resource
    /// packs.
    pub fn has_blocks(&self) -> bool {
        self.source.catalogue().is_some()
    }

    /// The name of each material, for a scene that is not made of blocks.
    pub(crate) fn material_names(&self) -> Vec<String> {
        let materials = (0..=u16::MAX).take(self.source.palette().appearances().len());
        materials.map(|material| (self.contents.voxel_name)(IVec3::ZERO, material)).collect()
    }

    /// Whether the user's packs decide how the scene looks.
    pub(crate) fn takes_packs(&self) -> bool {
        self.has_blocks() && !self.is_site
    }

    /// The name of the open dimension. A scene that has no dimensions counts as an overworld.
    pub fn dimension_name(&self) -> &str {
        match &self.dimensions {
            Some((name, all)) if !all.is_empty() => name,
            _ => "overworld",
        }
    }

    /// The seed, if the scene is generated terrain.
    pub fn seed(&self) -> Option<u64> {
        self.edits().map(EditedTerrain::seed)
    }

    /// Whether the scene is generated terrain, which has no end.
    pub fn is_terrain(&self) -> bool {
        self.editor.is_some()
    }

    /// The source of the scene's voxels.
    pub fn source(&self) -> &Arc<dyn Source> {
        &self.source
    }

    /// Steps through an animation's poses from index `from`, or from the current pose, wrapping at
    /// the ends. Returns the new pose's index and frame number, or `None` if the scene is not
    /// animated.
    pub fn pose_after(&self, from: Option<usize>, steps: isize) -> Option<(usize, u32)> {
        let Poses { frames, current: present } = self.poses.as_ref()?;
        let pose = (from.unwrap_or(*present) as isize + steps).rem_euclid(frames.len() as isize);
        Some((pose as usize, frames[pose as usize]))
    }

    /// The window title: the name of the scene's file or folder, then the program's name.
    pub fn title(&self) -> String {
        self.name.as_ref().map_or("bitvox".to_owned(), |name| format!("{name} - bitvox"))
    }

    /// The scene's edits, if it is editable terrain.
    pub fn edits(&self) -> Option<&EditedTerrain> {
        self.editor.as_ref().map(|editor| &*editor.edits)
    }

    /// Writes every edit to disk. After an error the edits exist only in memory, so the scene must
    /// stay open.
    pub(crate) fn save_edits(&self) -> anyhow::Result<SaveOutcome> {
        self.editor.as_ref().map_or(Ok(SaveOutcome::Saved), Editor::save)
    }

    /// The scene's bounding box over all its poses, if the scene is an object rather than land. An
    /// object stands on a ground plane and is viewed from outside.
    pub fn object_bounds(&self) -> Option<Aabb> {
        if let Surroundings::Model(bounds) = self.surroundings { Some(bounds) } else { None }
    }

    /// The outline that the starting camera fits into the picture, or `None` if the camera starts
    /// at a fixed pose.
    pub(crate) fn outline(&self) -> Option<&Outline> {
        if let Framing::Around(outline, _) = &*self.framing { Some(outline) } else { None }
    }
}
