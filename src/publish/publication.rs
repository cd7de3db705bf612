//! Writes any scene as a web site.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use bitvox_core::files::{Disk, FileSystem};
use bitvox_core::{Aabb, Note};
use bitvox_minecraft::pack::Registry;
use bitvox_minecraft::{Dimension, LodCache, WorldSource};

use super::dimension::DimensionPublisher;
use super::history::{DimensionRecord, RunRecord, Scope};
use crate::markers;
use crate::scene::{
    OpenPurpose, Packs, Scene, SceneRequest, SceneSnapshot, SiteContents, SiteIndex, minecraft,
    packs, site,
};
use crate::site::{FORMAT, SiteBlocks, SiteFolder, Snapshot, WebViewer};

/// The most files that some free hosts accept.
const FREE_HOST_FILES: u64 = 20_000;
/// The most bytes that some free hosts accept.
const FREE_HOST_BYTES: u64 = 1_000_000_000;

/// A note for a site that is too large for the usual free hosts.
fn size_note(files: u64, bytes: u64) -> Option<Note> {
    let mut excesses = Vec::new();
    if files > FREE_HOST_FILES {
        excesses.push(format!("{files} files, and some free hosts take only 20,000"));
    }
    if bytes > FREE_HOST_BYTES {
        excesses.push(format!("{} MB, and some free hosts take only 1 GB", bytes / 1_000_000));
    }
    let excess =
        excesses.into_iter().reduce(|first, second| format!("{first}; it has {second}"))?;
    Some(format!("the site has {excess}. --dimension or --box makes it smaller").into())
}

/// What a run has published.
#[derive(Default)]
pub struct Published {
    /// The names of a world's dimensions that have blocks.
    pub dimensions: Vec<String>,
    /// How many of the game's chunks those dimensions have.
    pub chunks: u64,
    /// How many files the site needs.
    pub files: u64,
    /// The total size of the site's files.
    pub bytes: u64,
    /// How many of the site's files this run has written.
    pub written: u64,
    /// What was left out or guessed.
    pub notes: Vec<Note>,
}

/// A request to publish a scene.
pub struct Publication<'a> {
    /// The scene to publish.
    pub request: &'a SceneRequest,
    /// Whether to publish all of a world's dimensions, and not only the one that the request opens.
    pub has_all_dimensions: bool,
    /// Whether to publish a world's deep caves and sealed rooms.
    pub has_caves: bool,
    /// The site's title, in place of the scene's name.
    pub title: Option<&'a str>,
    /// The text of a file of markers for the site.
    pub markers: Option<&'a str>,
    /// The web page that will show the site.
    pub viewer: &'a WebViewer,
    /// A callback that receives the current stage's name, its number of finished steps, and its
    /// total number of steps.
    pub progress: &'a (dyn Fn(&str, u64, u64) + Sync),
}

/// The state of a run that has locked its folder.
struct Run<'a> {
    folder: &'a SiteFolder,
    record: RunRecord,
    last: Option<RunRecord>,
    outcome: Published,
    /// The ids of the blocks that the site's pieces have.
    used_ids: BTreeSet<u16>,
}

impl Publication<'_> {
    /// Writes the site into the folder `output`, on the current rayon pool. After an error, the
    /// site is as it was.
    pub fn write(&self, output: &Path) -> Result<Published> {
        let scene = self.open_without_packs()?;
        let default_box = (scene.contents.export_bounds)()?;
        let folder = SiteFolder::open(output)?;
        let mut run = Run {
            folder: &folder,
            record: RunRecord::new(self.scope()),
            last: folder.last_record(),
            outcome: Published::default(),
            used_ids: BTreeSet::new(),
        };
        let mut pack_paths = Vec::new();
        let mut registry = None;
        if scene.has_blocks() {
            pack_paths = self.find_packs(&scene, &mut run);
            registry = Some(self.open_packs(&pack_paths, &mut run)?);
        }
        let has_packs = !pack_paths.is_empty();
        let contents = match (&scene.dimensions, &registry) {
            (Some((opened, all)), Some(registry)) => {
                let mut names = vec![self.request.dimension.as_deref()];
                if self.has_all_dimensions {
                    names.extend(all.iter().filter(|&name| name != opened).map(|it| Some(&it[..])));
                }
                self.write_world(&names, registry, &mut run)?
            }
            _ => {
                self.write_snapshot(&scene, default_box, pack_paths, registry.as_deref(), &mut run)?
            }
        };

        let Run { record, last, mut outcome, used_ids, .. } = run;
        if let Some(loss) = outcome.notes.iter().find(|note| note.is_loss) {
            bail!("{}", loss.text);
        }
        let blocks = match registry {
            Some(registry) => Some(SiteBlocks::write(&registry, &used_ids, has_packs, &folder)?),
            None => None,
        };
        let name = self.title.map(str::to_owned).or(scene.world_name).or(scene.name);
        let title = name.clone().unwrap_or_else(|| "Terrain".to_owned());
        let index = folder.add("index", &(FORMAT, SiteIndex { name, blocks, contents }))?;
        let page = self.viewer.install(&folder, &index, &title)?;
        let is_other_scene = last.as_ref().is_some_and(|it| it.scope.source != record.scope.source);
        let markers = match self.markers {
            Some(text) => Some(text),
            // The markers of another scene would be wrong here, and might give that scene away.
            None if is_other_scene => Some(markers::EMPTY_FILE),
            None => None,
        };
        folder.write_unlisted(markers::SITE_FILE, markers, markers::EMPTY_FILE)?;
        let may_keep_old_files = last.is_some_and(|last| record.covers(&last));
        let totals = folder.finish(&page, &record, may_keep_old_files)?;
        outcome.notes.extend(size_note(totals.files, totals.bytes));
        Ok(Published {
            files: totals.files,
            bytes: totals.bytes,
            written: totals.written,
            ..outcome
        })
    }

    /// Opens the scene without its resource packs, which is cheap, to see what kind it is, and
    /// checks that the flags suit it.
    fn open_without_packs(&self) -> Result<Scene> {
        let request = self.request;
        let packs = Packs { game: Some(false), paths: Vec::new() };
        let scene = Scene::open_lazily(&SceneRequest { packs, ..request.clone() })?;
        ensure!(
            !request.path().is_some_and(|path| site::claims(&Disk, path)),
            "{request} is a site already"
        );
        if let Some(refusal) = scene.unused_flag(request) {
            bail!(refusal);
        }
        ensure!(
            scene.dimensions.is_some() || !self.has_caves,
            "only a Minecraft world has --caves. Anything else is published whole"
        );
        Ok(scene)
    }

    fn scope(&self) -> Scope {
        let path = self.request.path().and_then(|path| path.canonicalize().ok());
        Scope {
            format: FORMAT.to_owned(),
            source: path.map(|path| crc32fast::hash(path.as_os_str().as_encoded_bytes())),
            has_caves: self.has_caves,
            packs: None,
            cut: self.request.crop,
        }
    }

    /// The paths of the packs that the user asks for. The installed game and the mods beside the
    /// scene are included only with `--pack game`.
    fn find_packs(&self, scene: &Scene, run: &mut Run) -> Vec<PathBuf> {
        let mut request = self.request.clone();
        request.packs.game.get_or_insert(false);
        let path = self.request.path().unwrap_or(Path::new(""));
        let (paths, notes) = packs::find(path, scene.data_version, &request);
        run.outcome.notes.extend(notes.into_iter().map(Note::from));
        paths
    }

    /// Opens the packs, as the registry from which the site's blocks are taken.
    fn open_packs(&self, paths: &[PathBuf], run: &mut Run) -> Result<Arc<Registry>> {
        if paths.is_empty() {
            return Ok(Registry::built_in());
        }
        let registry = Registry::open(&disk(), paths)?;
        let licence = "the site has the packs' textures. Make sure that you may publish them";
        run.outcome.notes.push(licence.to_owned().into());
        run.record.scope.packs = Some(registry.fingerprint());
        Ok(registry)
    }

    /// Writes the pieces of some dimensions of a Minecraft world. `None` names its default dimension.
    fn write_world(
        &self,
        names: &[Option<&str>],
        registry: &Arc<Registry>,
        run: &mut Run,
    ) -> Result<SiteContents> {
        let path = self.request.path().context("a world has a path")?;
        let cut = self.request.crop;
        run.record.blocks_fingerprint = registry.fingerprint();
        let mut reusable = run.last.as_mut().filter(|last| run.record.can_reuse(last));
        if let Some(last) = &mut reusable {
            last.restore_ids(registry);
        }
        let mut dimensions = Vec::new();
        for &name in names {
            let open = |cut| {
                Dimension::open(disk(), path, name, cut)
                    .map(|dimension| dimension.with_packs(registry.clone(), Vec::new()))
                    .with_context(|| format!("in the {}", name.unwrap_or("world")))
            };
            let whole = open(None)?;
            let shown = if cut.is_some() { open(cut)? } else { open(None)?.without_nether_roof() };
            let shown = WorldSource::new(shown, LodCache::new(None, 0));
            let name = whole.name();
            let publisher = DimensionPublisher {
                whole: &whole,
                shown: shown.dimension(),
                has_caves: self.has_caves,
                folder: run.folder,
                progress: &|done, total| (self.progress)(name, done, total),
            };
            let last = reusable.as_ref().and_then(|last| last.dimensions.get(name));
            let (dimension, record) =
                publisher.publish(last.unwrap_or(&DimensionRecord::default()))?;
            let about_packs = registry.notes();
            for note in whole.notes().into_iter().filter(|note| !about_packs.contains(&note.text)) {
                run.outcome
                    .notes
                    .push(Note { text: format!("in the {name}, {}", note.text), ..note });
            }
            if record.chunk_count() > 0 {
                run.outcome.chunks += record.chunk_count();
                run.outcome.dimensions.push(name.to_owned());
                dimensions.push((dimension, minecraft::framing(&shown, cut)));
            }
            run.record.dimensions.insert(name.to_owned(), record);
        }
        run.outcome.notes.extend(registry.notes().into_iter().map(Note::from));
        if let Some(last) = &run.last {
            run.outcome.notes.extend(run.record.notes_on_lost_land(last, self.has_all_dimensions));
        }
        let has_unread_files = run.outcome.notes.iter().any(|note| note.is_loss);
        if dimensions.is_empty() && !has_unread_files {
            let causes: String =
                run.outcome.notes.iter().map(|note| format!("; {}", note.text)).collect();
            bail!("there are no blocks to publish{causes}");
        }
        run.folder.keep_only(run.record.dimensions.values().flat_map(DimensionRecord::pieces));
        run.used_ids = run.record.dimensions.values().flat_map(DimensionRecord::ids).collect();
        run.record.store_states(registry);
        Ok(SiteContents::World(dimensions))
    }

    /// Writes the pieces of any scene but a Minecraft world. `bare` is that scene without its packs, and
    /// `default_box` is the box that an export of it would have.
    fn write_snapshot(
        &self,
        bare: &Scene,
        default_box: Aabb,
        pack_paths: Vec<PathBuf>,
        registry: Option<&Registry>,
        run: &mut Run,
    ) -> Result<SiteContents> {
        let cut =
            if bare.object_bounds().is_some() { self.request.crop } else { Some(default_box) };
        // A world file can be open only once, so the new scene shares the edits of the bare one.
        let edits = bare.editor.as_ref().map(|editor| editor.edits.clone());
        let packs = Packs { game: Some(false), paths: pack_paths };
        let mut request = SceneRequest { crop: cut, packs, edits, ..self.request.clone() };
        if request.spacing.is_some() {
            // Only a scene that is opened to be viewed has its cells stretched.
            request.purpose = OpenPurpose::View;
        }
        let scene = Scene::open_lazily(&request)?;
        let bounds = scene.object_bounds().unwrap_or(default_box);
        let progress = &|done, total| (self.progress)("publishing", done, total);
        let (snapshot, used_ids) = Snapshot::write(&*scene.source, bounds, run.folder, progress)?;
        ensure!(!snapshot.is_empty(), "there are no voxels to publish");
        run.record.scope.cut = cut;
        if let (Some(registry), Some(catalogue)) = (registry, scene.source.catalogue()) {
            // The scene has opened the packs again, so it has ids of its own.
            let catalogue = catalogue.snapshot();
            run.used_ids
                .extend(used_ids.into_iter().map(|id| registry.id_of_baked(catalogue.state(id))));
        }
        run.outcome.notes.extend(scene.source.notes());
        let mut material_names = Vec::new();
        if !scene.has_blocks() {
            material_names = scene.material_names();
        }
        Ok(SiteContents::Snapshot(Box::new(SceneSnapshot {
            snapshot,
            caption: scene.caption.clone(),
            surroundings: scene.surroundings,
            framing: (*scene.framing).clone(),
            defaults: scene.defaults,
            material_names,
        })))
    }
}

fn disk() -> Arc<dyn FileSystem> {
    Arc::new(Disk)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_site_past_the_limits_of_free_hosts_gets_a_note() {
        assert!(size_note(20_000, 1_000_000_000).is_none());
        assert!(size_note(20_001, 5).unwrap().text.starts_with("the site has 20001 files, and"));
        assert!(size_note(5, 1_200_000_000).unwrap().text.starts_with("the site has 1200 MB, and"));
    }
}
