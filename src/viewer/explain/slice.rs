//! The voxels that a lesson is about.

use bitvox_core::{Aabb, Cell, Source, VoxelSampler};
use bitvox_mesh::BlockClass;
use glam::{DVec3, IVec3};
use serde::{Deserialize, Serialize};

/// How far above or below the aimed voxel a top face is looked for.
const MAX_SEARCH: i32 = 256;
/// The distance between the slices among which the first is chosen, in voxels.
const SEARCH_STEP: i32 = 8;
/// With about this many of a layer's 140 cells showing a top face, there is much to merge, and the mask
/// still has a shape.
const BEST_FACE_COUNT: usize = 85;

/// A small padded chunk of the scene, whose layer [`LAYER`](Self::LAYER) has the aimed top face.
#[derive(Clone, Serialize, Deserialize)]
pub struct Slice {
    /// The world position of the array's first voxel.
    origin: IVec3,
    /// The id of each opaque voxel, and 0 for any other. x runs fastest, then z, then y.
    pub(super) ids: Vec<u16>,
}

impl Slice {
    /// The array's size along x, y and z, with its padding.
    pub const SIZE: [usize; 3] = [14, 8, 10];
    /// The y of the explained layer in the array.
    pub const LAYER: usize = 4;
    /// The x and z of the aimed voxel in the array.
    pub const AIMED: [usize; 2] = [7, 5];

    /// Reads the slice of the nearest top face in the column of `voxel`.
    pub(crate) fn read(source: &dyn Source, voxel: IVec3) -> Option<Self> {
        Self::read_with(&mut VoxelSampler::new(source), source, voxel)
    }

    fn read_with(sampler: &mut VoxelSampler, source: &dyn Source, voxel: IVec3) -> Option<Self> {
        let mut opaque_id = |at: IVec3| match sampler.cell(at) {
            Some(Cell::Material(id)) if !source.palette()[id].is_translucent() => id,
            Some(Cell::Block(id))
                if source
                    .catalogue()
                    .is_some_and(|it| it.snapshot()[id].class == BlockClass::Opaque) =>
            {
                id
            }
            _ => 0,
        };
        let direction = if opaque_id(voxel) == 0 { IVec3::NEG_Y } else { IVec3::Y };
        let mut column = (0..MAX_SEARCH).map(|steps| voxel + steps * direction);
        let top = column.find(|&at| opaque_id(at) != 0 && opaque_id(at + IVec3::Y) == 0)?;
        let [x, z] = Self::AIMED;
        let origin = top - IVec3::from([x, Self::LAYER, z].map(|at| at as i32));
        let size = IVec3::from(Self::SIZE.map(|side| side as i32));
        let ids = Aabb { low: origin, high: origin + size }.cells().map(opaque_id).collect();
        Some(Self { origin, ids })
    }

    /// Of the slices near any of `voxels`, reads the one that makes the best lesson. Earlier voxels win ties.
    pub(crate) fn read_best_near(source: &dyn Source, voxels: &[IVec3]) -> Option<Self> {
        let sampler = &mut VoxelSampler::new(source);
        let steps = Aabb::from_corners(IVec3::new(-2, 0, -2), IVec3::new(2, 0, 2));
        let mut offsets = Vec::from_iter(steps.cells().map(|step| SEARCH_STEP * step));
        offsets.sort_by_key(|offset| offset.length_squared());
        let places = voxels.iter().flat_map(|&voxel| offsets.iter().map(move |&it| voxel + it));
        let slices = Vec::from_iter(places.filter_map(|it| Self::read_with(sampler, source, it)));
        slices.into_iter().min_by_key(|slice| {
            let above = slice.centre().as_ivec3();
            let is_under_water = sampler
                .cell(above)
                .is_some_and(|cell| source.palette()[cell.material(source)].is_water());
            (is_under_water, slice.flaws())
        })
    }

    /// How poor a lesson the slice makes: it has too few top faces or too many, or much stands in the way.
    fn flaws(&self) -> usize {
        let layers = Vec::from_iter(self.ids.chunks(Self::SIZE[0] * Self::SIZE[2]));
        let pairs = layers[Self::LAYER].iter().zip(layers[Self::LAYER + 1]);
        let top_faces = pairs.filter(|&(&id, &above)| id != 0 && above == 0).count();
        let in_the_way = layers[Self::SIZE[1] - 1].iter().filter(|&&id| id != 0).count();
        top_faces.abs_diff(BEST_FACE_COUNT) + in_the_way
    }

    /// The world position of a point of the array.
    pub fn to_world(&self, point: DVec3) -> DVec3 {
        self.origin.as_dvec3() + point
    }

    /// The world position of the point at `x` and `z` of the array, on top of the explained layer.
    pub fn on_top(&self, x: f64, z: f64) -> DVec3 {
        self.to_world(DVec3::new(x, Self::LAYER as f64 + 1.0, z))
    }

    pub(super) fn centre(&self) -> DVec3 {
        self.on_top(0.5 * Self::SIZE[0] as f64, 0.5 * Self::SIZE[2] as f64)
    }
}
