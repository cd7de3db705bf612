//! Opens a published site as a scene.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use bitvox_core::files::{FileSystem, has_extension};
use bitvox_core::{Aabb, Catalogue, Cell, Chunk, Cropped, Source, VoxelCounts, VoxelSampler};
use bitvox_minecraft::pack::Registry;
use bitvox_minecraft::{LodCache, WorldSource, count_by_name, short_dimension_name};

use super::capabilities::{Framing, Scene, lazy};
use super::contents::{Contents, Facts, block_facts};
use super::index::{SceneSnapshot, SiteContents, SiteIndex};
use super::request::{OpenPurpose, SceneRequest};
use super::{minecraft, part};
use crate::render::Surroundings;
use crate::site::{FORMAT, Piece, SiteDimension, SiteReader, SnapshotSource, index_of};

const OTHER_FORMAT: &str =
    "it was published by another version of bitvox. Publish it again with this one and its viewer";

/// Whether a path is a site's folder, or the file of its index.
pub(crate) fn claims(files: &dyn FileSystem, path: &Path) -> bool {
    let is_an_index =
        path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"index-"));
    is_an_index && has_extension(path, &["bin"]) || index_of(files, path).is_some()
}

pub(crate) fn open(
    files: &Arc<dyn FileSystem>,
    path: &Path,
    request: &SceneRequest,
) -> Result<Scene> {
    let index_path = if has_extension(path, &["bin"]) {
        path.to_owned()
    } else {
        index_of(&**files, path).context("it is not a site")?
    };
    let (folder, index) = Piece::from_path(&index_path).context("it is not in a site")?;
    let site = SiteReader::new(files.clone(), folder);
    ensure!(site.read::<String>(&index)? == FORMAT, OTHER_FORMAT);
    let (_, SiteIndex { name, blocks, contents }): (String, _) = site.read(&index)?;
    let registry = blocks.map(|blocks| blocks.read(&site)).transpose()?.map(Arc::new);
    let mut scene = match contents {
        SiteContents::World(dimensions) => {
            open_world(dimensions, registry.context(OTHER_FORMAT)?, site, request)?
        }
        SiteContents::Snapshot(snapshot) => open_snapshot(*snapshot, registry, site, request)?,
    };
    if let Some(catalogue) = scene.source.catalogue().map(|catalogue| catalogue.snapshot()) {
        scene.contents.describe = {
            let source = scene.source.clone();
            let catalogue = catalogue.clone();
            Box::new(move |_| Ok(describe(&*source, &catalogue)))
        };
        let source = scene.source.clone();
        scene.contents.voxel_name =
            Box::new(move |at, _| match VoxelSampler::new(&*source).cell(at) {
                Some(Cell::Block(id)) if id != 0 => {
                    count_by_name(&[(catalogue.state(id).to_string(), 1)].into())
                        .into_keys()
                        .collect()
                }
                _ => String::new(),
            });
    }
    Ok(Scene { name, is_site: true, ..scene })
}

/// The scene of the dimension that the request asks for, or else of the site's first dimension.
fn open_world(
    dimensions: Vec<(SiteDimension, Framing)>,
    registry: Arc<Registry>,
    site: SiteReader,
    request: &SceneRequest,
) -> Result<Scene> {
    let names = Vec::from_iter(dimensions.iter().map(|(dimension, _)| dimension.name.clone()));
    let cut = request.crop;
    let wanted = request.dimension.as_deref().map(short_dimension_name);
    let (published, framing) = dimensions
        .into_iter()
        .find(|it| wanted.is_none_or(|wanted| wanted == it.0.name))
        .with_context(|| {
            format!(
                "it has no dimension `{}`. Choose one with --dimension: {}",
                wanted.unwrap_or_default(),
                names.join(", ")
            )
        })?;
    let note = "a published world has filler in place of whatever cannot be seen";
    let notes = Vec::from_iter((request.purpose == OpenPurpose::Export).then(|| note.to_owned()));
    let dimension = published.open(names, site, cut).with_packs(registry, notes);
    let world = Arc::new(WorldSource::new(dimension, LodCache::new(None, 0)));
    let scene = minecraft::land_scene(world.clone(), cut);
    Ok(Scene {
        caption: Some("a Minecraft world".to_owned()),
        // The site's coarse levels were not cropped to `cut` when they were published, so they are
        // cropped as they are read.
        source: Cropped::wrap(scene.source.clone(), cut),
        framing: lazy(
            move || if cut.is_some() { minecraft::framing(&world, cut) } else { framing },
        ),
        ..scene
    })
}

fn open_snapshot(
    published: SceneSnapshot,
    registry: Option<Arc<Registry>>,
    site: SiteReader,
    request: &SceneRequest,
) -> Result<Scene> {
    ensure!(request.dimension.is_none(), "only a Minecraft world has a --dimension");
    let SceneSnapshot { snapshot, caption, surroundings, framing, defaults, material_names } =
        published;
    let cut = request.crop;
    let bounds = cut.map_or(snapshot.bounds, |cut| cut.intersection(snapshot.bounds));
    Ok(Scene {
        caption,
        surroundings: if let Surroundings::Model(_) = surroundings {
            Surroundings::Model(bounds)
        } else {
            surroundings
        },
        framing: lazy(move || if cut.is_some() { part::framing(bounds) } else { framing }),
        defaults,
        contents: Contents {
            export_bounds: Box::new(move || Ok(bounds)),
            voxel_name: Box::new(move |_, material| {
                material_names.get(usize::from(material)).cloned().unwrap_or_default()
            }),
            ..Contents::default()
        },
        ..Scene::new(Cropped::wrap(Arc::new(SnapshotSource::new(snapshot, registry, site)), cut))
    })
}

/// Counts a site's blocks.
fn describe(source: &dyn Source, catalogue: &Catalogue) -> Facts {
    let mut counts = VoxelCounts::with_ids(1 << u16::BITS);
    let mut chunk = Chunk::default();
    for column in source.columns(Aabb::EVERYWHERE) {
        for key in source.chunks_in_column(column, Aabb::EVERYWHERE) {
            // A site's sources never fail. They return an empty chunk for data that they cannot
            // read, and report the failure in their notes.
            if let (Ok(()), Chunk::Blocks(blocks)) = (source.read(key, &mut chunk), &chunk) {
                let padded = Aabb::of_padded_chunk(key);
                counts.add_array(&blocks.ids[..], padded, padded.grown(-1), |id| id == 0);
            }
        }
    }
    let by_state = catalogue
        .ids()
        .map(|id| (catalogue.state(id).to_string(), counts.by_id()[usize::from(id)]));
    block_facts(counts.bounds(), &BTreeMap::from_iter(by_state.filter(|&(_, count)| count > 0)))
}
