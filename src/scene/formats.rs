//! The table of file formats, and [`Scene::open`], through which every scene is opened.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use anyhow::{Context, Result, anyhow, bail, ensure};
use bitvox_core::files::FileSystem;
use bitvox_formats::array::looks_like_npy;
use bitvox_minecraft::{looks_like_schematic, looks_like_world};

use super::capabilities::Scene;
use super::preloaded::Preloaded;
use super::request::{OpenPurpose, SceneLocation, SceneRequest};
use super::unsupported::{explain_known_format, explain_unknown_format};
use super::{array, minecraft, model, schematic, site, terrain};

struct Format {
    /// Whether a path appears to be of this format. If the file is invalid, `open` says why.
    claims: fn(&dyn FileSystem, &Path) -> bool,
    open: fn(&Arc<dyn FileSystem>, &Path, &SceneRequest) -> Result<Scene>,
    has_dimensions: bool,
    has_frames: bool,
    has_seed: bool,
    has_spacing: bool,
}

const WORLD_FILE: Format = Format {
    claims: terrain::claims,
    open: |_, path, request| terrain::open(path, request),
    has_dimensions: false,
    has_frames: false,
    has_seed: true,
    has_spacing: false,
};
const MINECRAFT: Format = Format {
    claims: looks_like_world,
    open: minecraft::open,
    has_dimensions: true,
    has_frames: false,
    has_seed: false,
    has_spacing: false,
};
const SCHEMATIC: Format = Format {
    claims: looks_like_schematic,
    open: schematic::open,
    has_dimensions: false,
    has_frames: false,
    has_seed: false,
    has_spacing: false,
};
const SITE: Format = Format {
    claims: site::claims,
    open: site::open,
    has_dimensions: true,
    has_frames: false,
    has_seed: false,
    has_spacing: false,
};
const ARRAY: Format = Format {
    claims: looks_like_npy,
    open: array::open,
    has_dimensions: false,
    has_frames: false,
    has_seed: false,
    has_spacing: true,
};
const MAGICAVOXEL: Format = Format {
    claims: |_, _| true,
    open: |files, path, request| {
        model::open(files, path, request).map_err(|error| {
            explain_unknown_format(&**files, path).map_or(error, |message| anyhow!(message))
        })
    },
    has_dimensions: false,
    has_frames: true,
    has_seed: false,
    has_spacing: false,
};

/// The formats, in the order in which they are tried. A path is opened by the first format whose
/// `claims` function accepts it.
const FORMATS: [Format; 6] = [ARRAY, SITE, WORLD_FILE, SCHEMATIC, MINECRAFT, MAGICAVOXEL];

impl Format {
    /// Fails if the request has a flag that this format does not support.
    fn check_flags(&self, request: &SceneRequest) -> Result<()> {
        ensure!(
            self.has_dimensions || request.dimension.is_none(),
            "only a Minecraft world has a --dimension"
        );
        ensure!(self.has_frames || request.frame.is_none(), "only a model has a --frame");
        ensure!(self.has_spacing || request.spacing.is_none(), "only an array has a --spacing");
        // On the web page an unused seed is no error, because the URL may still hold a seed when
        // the page opens a file.
        ensure!(
            self.has_seed || request.seed.is_none() || request.files.is_some(),
            "only terrain has a --seed"
        );
        Ok(())
    }

    fn open_scene(
        &self,
        files: &Arc<dyn FileSystem>,
        path: &Path,
        request: &SceneRequest,
    ) -> Result<Scene> {
        let scene = self.check_flags(request).and_then(|()| (self.open)(files, path, request));
        let scene = scene.map_err(|error| {
            explain_known_format(&**files, path).map_or(error, |message| anyhow!(message))
        });
        let scene = scene.with_context(|| format!("cannot open {}", path.display()))?;
        let resolved = files.resolve(path).unwrap_or_default();
        let file_name = resolved.file_name().map(|name| name.display().to_string());
        let reloads = scene.reloads && request.preloaded.is_none();
        Ok(Scene { name: scene.name.clone().or(file_name), reloads, ..scene })
    }
}

fn open_file(files: &Arc<dyn FileSystem>, path: &Path, request: &SceneRequest) -> Result<Scene> {
    if let Some(Preloaded::Array(_)) = request.preloaded {
        return ARRAY.open_scene(files, path, request);
    }
    let format = FORMATS.iter().find(|format| (format.claims)(&**files, path));
    format.expect("the last format claims every path").open_scene(files, path, request)
}

impl Scene {
    /// Opens a scene. It may read the disk, so do not call it on the frame thread.
    pub fn open(request: &SceneRequest) -> Result<Self> {
        let scene = Self::open_lazily(request)?;
        if request.purpose != OpenPurpose::Export {
            // A palette may be chosen on first use, which must not be on the frame thread.
            scene.source.palette();
            LazyLock::force(&scene.framing);
        }
        Ok(scene)
    }

    /// Opens a scene, but leaves the starting camera and the palette to be computed on first
    /// use.
    pub fn open_lazily(request: &SceneRequest) -> Result<Self> {
        let files = &request.files();
        let scene = match (&request.edits, &request.location) {
            (Some(edits), _) => terrain::from_edits(edits.clone(), None, None, request)?,
            (_, SceneLocation::Terrain) => {
                WORLD_FILE.check_flags(request).and_then(|()| terrain::from_seed(request))?
            }
            (_, SceneLocation::World(path)) => {
                terrain::create_if_missing(path, request)?;
                WORLD_FILE.open_scene(files, path, request)?
            }
            (_, SceneLocation::File(path)) => open_file(files, path, request)?,
            (_, &SceneLocation::Example(example)) => {
                let files: Arc<dyn FileSystem> = Arc::new(example);
                open_file(&files, example.path(), request)?.into_view_only()
            }
        };
        if !request.is_interactive()
            && let Some(cause) = scene.unused_flag(request)
        {
            bail!(cause);
        }
        Ok(scene)
    }

    /// Returns an error message if `request` has a `--pack` or `--opaque` flag that has no effect
    /// on this scene.
    pub fn unused_flag(&self, request: &SceneRequest) -> Option<&'static str> {
        let has_packs = request.packs.game == Some(true) || !request.packs.paths.is_empty();
        if has_packs && !self.has_blocks() {
            Some("only a Minecraft world or a schematic has a --pack")
        } else if has_packs && self.is_site {
            Some("a site has its own packs, so it takes no --pack")
        } else if request.opaque && !self.is_model() {
            Some("only a .vox model has --opaque")
        } else {
            None
        }
    }

    /// Whether the scene is a MagicaVoxel model.
    pub fn is_model(&self) -> bool {
        self.contents.objects.is_some()
    }
}
