//! Stores the chunks, streams them in and out, and lights and meshes them on other threads.

use std::{cell::RefCell, collections::HashMap, sync::Arc};

use bevy::tasks::{AsyncComputeTaskPool, Task, block_on};
use bevy::{camera::primitives::Aabb, prelude::*};
use bitvox_mesh::{BlockMesh, BlockMesher, ChunkError, ChunkLight, ChunkView, Lighter, Pass};

use crate::blocks::{self, AIR, STONE, TABLE};
use crate::material::{Materials, to_bevy_mesh};

const SIDE: usize = 32;
const SIZE: IVec3 = IVec3::splat(SIDE as i32);
/// The height of the world, and how far it is drawn from the camera, in chunks.
const HEIGHT: i32 = 2;
const RADIUS: i32 = 4;

type Meshes = Result<[Option<Mesh>; 3], ChunkError>;

#[derive(Resource, Default)]
pub struct Chunks {
    /// Each chunk's ids, and whether it has been edited. An edit copies the ids if a job has them.
    stored: HashMap<IVec3, (Arc<[u8]>, bool)>,
    /// A chunk's new job replaces and cancels its old one, so a stale mesh is never shown.
    pub jobs: HashMap<IVec3, Task<Meshes>>,
    shown: HashMap<IVec3, Entity>,
}

/// Every position in the box from `low` to `high`. y runs fastest, then z, then x.
pub fn cells(low: IVec3, high: IVec3) -> impl Iterator<Item = IVec3> {
    let columns = (low.x..=high.x).flat_map(move |x| (low.z..=high.z).map(move |z| (x, z)));
    columns.flat_map(move |(x, z)| (low.y..=high.y).map(move |y| IVec3::new(x, y, z)))
}

/// Borrows a cube of ids that are in the order of [`cells`].
pub fn view(ids: &[u8], side: usize) -> ChunkView<'_> {
    ChunkView::dense(ids, [side; 3], [side * side, 1, side]).expect("the ids fill the cube")
}

impl Chunks {
    /// The chunk at `key`, which is generated if it is not stored.
    fn chunk(&mut self, key: IVec3) -> &mut (Arc<[u8]>, bool) {
        let (low, high) = (key * SIZE, (key + 1) * SIZE - 1);
        let column = |at: IVec3| (low.y..=high.y).map(blocks::column(at.xz()));
        let generate = || (cells(low, high.with_y(low.y)).flat_map(column).collect(), false);
        self.stored.entry(key).or_insert_with(generate)
    }

    pub fn get(&mut self, at: IVec3) -> u8 {
        self.chunk(at.div_euclid(SIZE)).0[index(at)]
    }

    /// Replaces a block, and meshes again each chunk whose faces or light that may change.
    pub fn set(&mut self, at: IVec3, id: u8) {
        if (1..HEIGHT * SIZE.y).contains(&at.y) {
            let (ids, is_edited) = self.chunk(at.div_euclid(SIZE));
            (Arc::make_mut(ids)[index(at)], *is_edited) = (id, true);
            for key in Lighter::dirty_chunks(at.into(), [SIDE; 3], 0).map(IVec3::from) {
                if self.shown.contains_key(&key) || self.jobs.contains_key(&key) {
                    self.start_job(key);
                }
            }
        }
    }

    fn start_job(&mut self, key: IVec3) {
        let keys = cells((key - 1).with_y(0), (key + 1).with_y(HEIGHT - 1));
        let around = keys.map(|other| (other - key, self.chunk(other).0.clone())).collect();
        self.jobs.insert(key, AsyncComputeTaskPool::get().spawn(async move { mesh(key, around) }));
    }
}

fn index(at: IVec3) -> usize {
    at.rem_euclid(SIZE).dot(IVec3::new(SIZE.y * SIZE.z, 1, SIZE.y)) as usize
}

/// Lights and meshes the chunk at `key`. `around` has it and its neighbours, by their offsets.
fn mesh(key: IVec3, around: HashMap<IVec3, Arc<[u8]>>) -> Meshes {
    thread_local!(static KIT: RefCell<(Lighter, ChunkLight, BlockMesher, BlockMesh)> = default());
    let chunk_at = |offset: [i32; 3]| {
        let outside = if offset[1] < 0 { STONE } else { AIR };
        let stored = around.get(&IVec3::from(offset)).map(|ids| view(ids, SIDE));
        stored.or(Some(ChunkView::uniform(outside.into(), [SIDE; 3])))
    };
    KIT.with_borrow_mut(|(lighter, light, mesher, mesh)| {
        lighter.light_chunk(&TABLE, (HEIGHT - 1 - key.y) as usize, chunk_at, light)?;
        mesher.mesh_chunk(&TABLE, chunk_at, Some(light), mesh)?;
        Ok(Pass::ALL.map(|pass| to_bevy_mesh(mesh.vertices(pass))))
    })
}

/// Shows the jobs' meshes once all are ready, so that an edit on a border never opens a hole.
pub fn show_meshes(
    mut commands: Commands,
    mut chunks: ResMut<Chunks>,
    mut assets: ResMut<Assets<Mesh>>,
    materials: Res<Materials>,
) -> Result {
    if chunks.jobs.values().all(Task::is_finished) {
        for (key, job) in std::mem::take(&mut chunks.jobs) {
            let place = Transform::from_translation((key * SIZE).as_vec3());
            let mut chunk = commands.spawn((place, Visibility::default()));
            for (mesh, material) in block_on(job)?.into_iter().zip(&materials.0) {
                let Some(mesh) = mesh else { continue };
                let bounds = Aabb::from_min_max(Vec3::ZERO, SIZE.as_vec3());
                chunk.with_child((Mesh3d(assets.add(mesh)), material.clone(), bounds));
            }
            if let Some(old) = chunks.shown.insert(key, chunk.id()) {
                commands.entity(old).despawn();
            }
        }
    }
    Ok(())
}

/// Drops the chunks that are far from the camera, and starts on the nearest that are missing.
pub fn stream(mut commands: Commands, mut chunks: ResMut<Chunks>, eye: crate::Eye) {
    let centre = eye.translation.floor().as_ivec3().div_euclid(SIZE);
    let distance = |key: &IVec3| (key - centre).xz().abs().max_element();
    chunks.stored.retain(|key, (_, is_edited)| *is_edited || distance(key) <= RADIUS + 2);
    for (_, entity) in chunks.shown.extract_if(|key, _| distance(key) > RADIUS + 1) {
        commands.entity(entity).despawn();
    }
    if chunks.jobs.is_empty() {
        let near = cells((centre - RADIUS).with_y(0), (centre + RADIUS).with_y(HEIGHT - 1));
        let mut missing = Vec::from_iter(near.filter(|key| !chunks.shown.contains_key(key)));
        missing.sort_by_key(distance);
        for key in missing.into_iter().take(12) {
            chunks.start_job(key);
        }
    }
}
