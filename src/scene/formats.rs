//! The table of formats, and the one way to open anything.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use anyhow::{Context, Result, ensure};

use super::capabilities::Scene;
use super::request::{Place, Purpose, Request};
use super::{minecraft, model, schematic, site, terrain};
use crate::files::Files;
use crate::minecraft::{is_for_a_schematic, is_for_minecraft};

struct Format {
    /// Whether a path is meant as one. If it is a bad one, `open` says why.
    claims: fn(&dyn Files, &Path) -> bool,
    open: fn(&Arc<dyn Files>, &Path, &Request) -> Result<Scene>,
    has_dimensions: bool,
    has_frames: bool,
}

const WORLD_FILE: Format = Format {
    claims: terrain::claims,
    open: |_, path, request| terrain::open(path, request),
    has_dimensions: false,
    has_frames: false,
};
const MINECRAFT: Format = Format {
    claims: is_for_minecraft,
    open: minecraft::open,
    has_dimensions: true,
    has_frames: false,
};
const SCHEMATIC: Format = Format {
    claims: is_for_a_schematic,
    open: schematic::open,
    has_dimensions: false,
    has_frames: false,
};
const SITE: Format =
    Format { claims: site::claims, open: site::open, has_dimensions: true, has_frames: false };
const MAGICAVOXEL: Format =
    Format { claims: |_, _| true, open: model::open, has_dimensions: false, has_frames: true };

/// The first that claims a path opens it.
const FORMATS: [Format; 5] = [SITE, WORLD_FILE, SCHEMATIC, MINECRAFT, MAGICAVOXEL];

impl Format {
    fn check(&self, request: &Request) -> Result<()> {
        ensure!(
            self.has_dimensions || request.dimension.is_none(),
            "only a Minecraft world has a --dimension"
        );
        ensure!(self.has_frames || request.frame.is_none(), "only a model has a --frame");
        Ok(())
    }

    fn scene(&self, files: &Arc<dyn Files>, path: &Path, request: &Request) -> Result<Scene> {
        let scene = self.check(request).and_then(|()| (self.open)(files, path, request));
        let scene = scene.with_context(|| format!("cannot open {}", path.display()))?;
        let whole = files.resolve(path).unwrap_or_default();
        let own = whole.file_name().map(|name| name.display().to_string());
        Ok(Scene { name: scene.name.clone().or(own), ..scene })
    }
}

impl Scene {
    /// It may read the disk, so it is not for the frame thread.
    pub fn open(request: &Request) -> Result<Self> {
        let scene = Self::open_lazily(request)?;
        if request.purpose != Purpose::Export {
            LazyLock::force(&scene.tables);
            LazyLock::force(&scene.framing);
        }
        Ok(scene)
    }

    /// The same, without what only a picture needs.
    pub fn open_lazily(request: &Request) -> Result<Self> {
        let files = &request.files();
        let scene = match (&request.edits, &request.place) {
            (Some(edits), _) => terrain::scene(edits.clone(), None, None, request)?,
            (_, Place::Terrain) => {
                WORLD_FILE.check(request).and_then(|()| terrain::of_seed(request))?
            }
            (_, Place::World(path)) => {
                terrain::create_if_missing(path, request)?;
                WORLD_FILE.scene(files, path, request)?
            }
            (_, Place::File(path)) => {
                let format = FORMATS.iter().find(|format| (format.claims)(&**files, path));
                format.expect("the last claims everything").scene(files, path, request)?
            }
        };
        // A window or a page keeps its packs for whatever is opened next.
        let uses_packs =
            scene.has_blocks() || request.purpose == Purpose::Edit || request.files.is_some();
        ensure!(
            uses_packs || request.packs.paths.is_empty(),
            "only a Minecraft world or a schematic has a --pack"
        );
        Ok(scene)
    }
}
