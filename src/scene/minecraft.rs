//! Opens a Minecraft world as a scene.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::{Result, bail};
use bitvox_core::files::FileSystem;
use bitvox_core::{Aabb, VoxelSampler};
use bitvox_minecraft::{BlockCensus, Dimension, LodCache, WorldSource};
use rayon::prelude::*;

use super::capabilities::{Detail, Framing, Scene, ViewDefaults, lazy};
use super::contents::{Contents, Fact, Facts, StoredBlocks, block_facts};
use super::request::{OpenPurpose, SceneRequest};
use super::{packs, part};
use crate::edit::CameraPose;
use crate::render::{Camera, Surroundings};

/// The most regions whose tables of chunks are read to find a world's borders.
const MAX_MEASURED_REGIONS: usize = 4;

pub(crate) fn open(
    files: &Arc<dyn FileSystem>,
    path: &Path,
    request: &SceneRequest,
) -> Result<Scene> {
    let mut dimension =
        Dimension::open(files.clone(), path, request.dimension.as_deref(), request.crop)?;
    let data_version = dimension.data_version();
    let (registry, notes) = packs::open(path, data_version, request)?;
    dimension = dimension.with_packs(registry, notes);
    let world_name = dimension.world_name();
    if request.is_interactive() && request.crop.is_none() && !dimension.has_land() {
        let notes = dimension.notes();
        let cause = notes.iter().find(|note| note.is_loss || note.text.contains("damaged"));
        let cause = cause.map(|note| format!(": {}", note.text)).unwrap_or_default();
        bail!("it has no blocks that can be shown{cause}");
    }
    if request.crop.is_none() && request.purpose != OpenPurpose::Export {
        dimension = dimension.without_nether_roof();
    }
    let source = Arc::new(WorldSource::new(dimension, LodCache::in_user_folder()));
    let cut = request.crop;
    let for_framing = source.clone();
    let for_describing = source.clone();
    let for_naming = source.clone();
    let scene = land_scene(source.clone(), cut);
    Ok(Scene {
        caption: Some("a read-only Minecraft world".to_owned()),
        data_version,
        world_name,
        framing: lazy(move || framing(&for_framing, cut)),
        contents: Contents {
            describe: Box::new(move |counter| {
                Ok(describe(for_describing.dimension(), counter.progress))
            }),
            voxel_name: Box::new(move |at, _| {
                BlockCensus::name_at(for_naming.dimension(), at).unwrap_or_default()
            }),
            blocks: Some(StoredBlocks::World(source)),
            ..scene.contents
        },
        ..scene
    })
}

/// The parts of a scene that are the same for a Minecraft world and for a site published from one.
pub(crate) fn land_scene(source: Arc<WorldSource>, cut: Option<Aabb>) -> Scene {
    let dimension = source.dimension();
    let for_footprint = source.clone();
    Scene {
        surroundings: Surroundings::Land(WorldSource::SEA_LEVEL.into()),
        // Players want to see their whole world, and a long view costs nothing where there is no
        // land.
        defaults: ViewDefaults {
            distance: 1_048_576.0,
            detail: Detail::AtLeast(128.0),
            has_shadows: false,
        }
        .for_crop(cut),
        contents: Contents {
            footprint: Some(Box::new(move || Ok(for_footprint.dimension().footprint()))),
            ..Contents::default()
        },
        dimensions: Some((dimension.name().to_owned(), dimension.all_names().to_vec())),
        borders: if dimension.regions().len() <= MAX_MEASURED_REGIONS {
            dimension.footprint()
        } else {
            dimension.region_bounds()
        },
        spawn: dimension.spawn(),
        ..Scene::new(source.clone())
    }
}

/// The starting camera. It frames the blocks in the box `cut` if there are any, and otherwise it is
/// above the land.
pub(crate) fn framing(source: &WorldSource, cut: Option<Aabb>) -> Framing {
    let dimension = source.dimension();
    if let Some(bounds) = cut.and_then(|_| dimension.block_bounds()) {
        return part::framing(bounds);
    }
    let landing = dimension.start_position();
    let outlook = dimension.best_view_direction(landing);
    Framing::At(CameraPose {
        position: VoxelSampler::new(source).point_above_ground(landing.as_dvec2() + 0.5),
        look: outlook
            .map_or((30.0, -80.0), |heading| (Camera::yaw_towards(heading).round(), -25.0)),
    })
}

/// Counts blocks by name. It reads the region files, because voxels do not keep block names.
fn describe(dimension: &Dimension, progress: &(dyn Fn(u64, u64) + Sync)) -> Facts {
    let regions = Vec::from_iter(dimension.regions());
    let done = AtomicU64::new(0);
    let census = regions
        .par_iter()
        .map(|&region| BlockCensus::from_region(dimension, region))
        .inspect(|_| progress(done.fetch_add(1, Ordering::Relaxed) + 1, regions.len() as u64))
        .reduce(BlockCensus::default, BlockCensus::merge);
    let mut facts = vec![
        ("regions", Fact::new(regions.len())),
        ("chunks", Fact::new(census.chunks)),
        ("unfinished", Fact::new(census.unfinished)),
        ("damaged", Fact::new(census.damaged)),
    ];
    facts.extend(block_facts(census.bounds, &census.states));
    facts
}
