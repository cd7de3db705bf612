//! What is being shown: terrain with its edits and its file, a model, or a Minecraft world.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};

use glam::IVec2;

use super::cli::SceneFlags;
use super::exhibit::{Exhibit, stamp};
use super::subject::Subject;
use crate::edit::{Access, Edits, Pose, Saver, WorldFile};
use crate::minecraft::{Cache, Overview};
use crate::model::{Levels, Showcase};
use crate::render::Surroundings;
use crate::voxel::{Extent, Source};

const DEFAULT_SEED: u64 = 1;

/// What is being shown.
#[expect(missing_docs, reason = "the names say it")]
pub enum Scene {
    Terrain(Territory),
    Model(Box<Exhibit>),
    /// The camera frames `framed` if there is one, and else starts above `landing`.
    Minecraft {
        name: String,
        overview: Arc<Overview>,
        landing: IVec2,
        /// Towards more land from there.
        outlook: Option<glam::DVec2>,
        framed: Option<Extent>,
    },
    /// Any other source, with no air and nothing to edit. Tests and benchmarks show these.
    Bare(Arc<dyn Source>),
}

/// One seed's world.
pub struct Territory {
    pub(super) edits: Arc<Edits>,
    /// The camera that the file held.
    pub(super) camera: Option<Pose>,
    /// Absent in the commands that only read.
    saver: Option<Saver>,
}

/// What became of the edits when a scene was left.
pub(super) enum Kept {
    Saved,
    /// Their own file failed, so they are in another. The error tells the user so.
    Elsewhere(anyhow::Error),
}

impl Scene {
    pub(super) fn open(flags: &SceneFlags, access: Access) -> Result<Self> {
        let seed = flags.seed.unwrap_or(DEFAULT_SEED);
        ensure!(
            flags.model.is_some() || flags.selection.cut.is_none(),
            "--box needs a model or a Minecraft world to cut"
        );
        match (&flags.model, &flags.world, access) {
            (Some(path), ..) => Self::of_path(path, flags),
            (_, Some(path), _) => {
                if access == Access::Write && !path.exists() {
                    WorldFile::create(path, seed)
                        .with_context(|| format!("cannot create {}", path.display()))?;
                }
                Self::from_file(path, flags.seed, access)
            }
            (_, None, Access::Write) => Self::of_seed(seed),
            (_, None, Access::Read) => Ok(Self::untouched(seed)),
        }
    }

    /// A model, or a Minecraft world.
    pub(super) fn of_path(path: &Path, flags: &SceneFlags) -> Result<Self> {
        let name = path
            .canonicalize()
            .unwrap_or_default()
            .file_name()
            .unwrap_or_default()
            .display()
            .to_string();
        let stamp = stamp(path);
        Ok(match Subject::open(path, &flags.selection, flags.meshing.opaque)? {
            Subject::Model(model) => {
                let (levels, selection) = (Arc::new(Levels::new(*model)), flags.selection.clone());
                let showcase = Showcase::of(&levels);
                Self::Model(Box::new(Exhibit {
                    name,
                    levels,
                    showcase,
                    path: path.to_owned(),
                    selection,
                    stamp,
                }))
            }
            Subject::Minecraft(dimension) => {
                let dimension =
                    if flags.selection.cut.is_some() { *dimension } else { dimension.unroofed() };
                let landing = dimension.landing();
                let outlook = dimension.outlook(landing);
                let framed = flags.selection.cut.and_then(|cut| dimension.occupied(cut));
                let overview = Arc::new(Overview::new(dimension, Cache::of_the_user()));
                Self::Minecraft { name, overview, landing, outlook, framed }
            }
        })
    }

    /// What there is to tell of it once it has loaded.
    pub(super) fn notes(&self) -> Vec<String> {
        self.source().notes().into_iter().map(|note| note.text).collect()
    }

    /// The untouched terrain of a seed, with no file.
    pub fn untouched(seed: u64) -> Self {
        Self::Terrain(Territory { edits: Arc::new(Edits::new(seed)), camera: None, saver: None })
    }

    /// The user's own world of a seed. Its file is in their data folder, from its first edit on.
    pub(super) fn of_seed(seed: u64) -> Result<Self> {
        let folder = dirs::data_dir()
            .context("there is no data folder to keep edits in. Name a file with --world")?;
        let path = folder.join("bitvox").join(format!("seed-{seed}.bitvox"));
        if path.exists() {
            return Self::from_file(&path, Some(seed), Access::Write);
        }
        Self::land((Edits::new(seed), None), Some(path), Access::Write)
    }

    /// Opens a world file, which must be that of `seed` if one is given.
    pub fn from_file(path: &Path, seed: Option<u64>, access: Access) -> Result<Self> {
        let failure = || format!("cannot open {}", path.display());
        let opened = Edits::open(path, access).with_context(failure)?;
        let found = opened.0.seed();
        let asked = seed.unwrap_or(found);
        ensure!(
            asked == found,
            "{}: it holds the world of seed {found}, not of seed {asked}",
            failure()
        );
        Self::land(opened, Some(path.to_owned()), access)
    }

    fn land(
        (edits, camera): (Edits, Option<Pose>),
        path: Option<PathBuf>,
        access: Access,
    ) -> Result<Self> {
        let edits = Arc::new(edits);
        let saver =
            path.filter(|_| access == Access::Write).map(|path| Saver::start(edits.clone(), path));
        let saver = saver.transpose().context("cannot start the thread that saves edits")?;
        Ok(Self::Terrain(Territory { edits, camera, saver }))
    }

    pub(super) fn source(&self) -> Arc<dyn Source> {
        match self {
            Self::Terrain(land) => land.edits.clone(),
            Self::Model(exhibit) => exhibit.levels.clone(),
            Self::Minecraft { overview, .. } => overview.clone(),
            Self::Bare(source) => source.clone(),
        }
    }

    pub(super) fn exhibit(&self) -> Option<&Exhibit> {
        if let Self::Model(exhibit) = self { Some(exhibit) } else { None }
    }

    pub(super) fn surroundings(&self) -> Surroundings {
        match self {
            Self::Terrain(_) => Surroundings::Land(0.0),
            Self::Minecraft { .. } => Surroundings::Land(Overview::SEA.into()),
            Self::Model(exhibit) => Surroundings::Model(exhibit.model().extent()),
            Self::Bare(_) => Surroundings::Void,
        }
    }

    /// Only terrain can be edited.
    pub fn edits(&self) -> Option<&Edits> {
        match self {
            Self::Terrain(land) => Some(&land.edits),
            _ => None,
        }
    }

    /// Absent if the scene is only read.
    pub fn saver(&self) -> Option<&Saver> {
        match self {
            Self::Terrain(land) => land.saver.as_ref(),
            _ => None,
        }
    }

    /// Puts every edit on a disk. After an error they are only in memory, so the scene must stay.
    pub(super) fn keep_edits(&self) -> Result<Kept> {
        let Some(saver) = self.saver() else { return Ok(Kept::Saved) };
        let Some(error) = saver.flush().err().filter(|_| saver.has_unsaved_edits()) else {
            return Ok(saver
                .diversion()
                .map_or(Kept::Saved, |message| Kept::Elsewhere(anyhow!(message))));
        };
        let failure = format!("cannot save {}: {error}", saver.path().display());

        let name = saver.rescue_name();
        let folders = [
            saver.path().parent().map(Path::to_owned),
            dirs::home_dir(),
            Some(std::env::temp_dir()),
        ];
        let rescue = |copy: PathBuf| Some((saver.save_copy(&copy).ok()?, copy));
        let mut copies = folders.into_iter().flatten().map(|folder| folder.join(&name));
        let (is_whole, copy) = copies.find_map(rescue).with_context(|| {
            format!("{failure}. The latest edits are only in memory: free some space")
        })?;
        let saved = match is_whole {
            true => "The world and all its edits",
            false => "The latest edits, and the older ones that can still be read,",
        };
        Ok(Kept::Elsewhere(anyhow!("{failure}. {saved} are in {} instead", copy.display())))
    }
}
