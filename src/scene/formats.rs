//! The table of formats, and the one way to open anything.

use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};

use super::capabilities::Scene;
use super::request::{Place, Purpose, Request};
use super::{minecraft, model, terrain};
use crate::minecraft::is_for_minecraft;

struct Format {
    /// Whether a path is meant as one. If it is a bad one, `open` says why.
    claims: fn(&Path) -> bool,
    open: fn(&Path, &Request) -> Result<Scene>,
    has_dimensions: bool,
    has_frames: bool,
}

const WORLD_FILE: Format = Format {
    claims: terrain::claims,
    open: terrain::open,
    has_dimensions: false,
    has_frames: false,
};
const MINECRAFT: Format = Format {
    claims: is_for_minecraft,
    open: minecraft::open,
    has_dimensions: true,
    has_frames: false,
};
const MAGICAVOXEL: Format =
    Format { claims: |_| true, open: model::open, has_dimensions: false, has_frames: true };

/// The first that claims a path opens it.
const FORMATS: [Format; 3] = [WORLD_FILE, MINECRAFT, MAGICAVOXEL];

impl Format {
    fn scene(&self, path: &Path, request: &Request) -> Result<Scene> {
        let open = || {
            ensure!(
                self.has_dimensions || request.dimension.is_none(),
                "only a Minecraft world has a --dimension"
            );
            ensure!(self.has_frames || request.frame.is_none(), "only a model has a --frame");
            (self.open)(path, request)
        };
        let scene = open().with_context(|| format!("cannot open {}", path.display()))?;
        let whole = path.canonicalize().unwrap_or_default();
        Ok(Scene { name: whole.file_name().map(|name| name.display().to_string()), ..scene })
    }
}

impl Scene {
    /// It may read files, so it is not for the frame thread.
    pub fn open(request: &Request) -> Result<Self> {
        let scene = match &request.place {
            Place::Terrain => terrain::of_seed(request)?,
            Place::World(path) => {
                terrain::create_if_missing(path, request)?;
                WORLD_FILE.scene(path, request)?
            }
            Place::File(path) => {
                let format = FORMATS.iter().find(|format| (format.claims)(path));
                format.expect("the last claims everything").scene(path, request)?
            }
        };
        if request.purpose != Purpose::Export {
            LazyLock::force(&scene.framing);
        }
        Ok(scene)
    }
}
