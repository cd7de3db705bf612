//! Where the camera starts in a dimension, and which way it looks.

use bitvox_core::Aabb;
use glam::{DVec2, IVec2, Vec2Swizzles, Vec3Swizzles};

use super::dimension::Dimension;
use crate::anvil::chunk::SECTION_SIDE;
use crate::anvil::column::REGION_SIDE;

/// About how many stored chunks of a region are compared to choose where to start.
const SAMPLES: usize = 96;
/// The horizontal distances, in blocks, to the ground seen at the bottom, middle and top of the
/// first view.
const VIEW_DISTANCES: [f64; 3] = [45.0, 70.0, 100.0];

impl Dimension {
    /// How many different materials there are in the stored chunk at a block's x and z, or `None`
    /// if it is empty. Players' buildings have the most materials, and seas and plains the fewest.
    fn variety(&self, xz: IVec2) -> Option<u32> {
        let area = Aabb { low: xz.xxy(), high: xz.xxy() + 1 };
        let (_, column) = self
            .chunk_columns(area.with_y_range(self.crop_box().low.y, self.crop_box().high.y))
            .pop()?;
        let catalogue = self.registry().catalogue().snapshot();
        let mut is_present = [false; 256];
        for run in column.layers.as_flattened().chunk_by(u16::eq) {
            is_present[usize::from(catalogue.material(run[0]))] = true;
        }
        let count: u32 = is_present[1..].iter().copied().map(u32::from).sum();
        (count > 0).then_some(count)
    }

    /// Whether any stored chunk can be read and has a block.
    pub fn has_land(&self) -> bool {
        let mut chunks = self.regions().flat_map(|region| self.chunks(region));
        chunks.any(|chunk| self.variety(chunk * SECTION_SIDE).is_some())
    }

    /// The x and z at which the camera starts: the world spawn or, if there is no land there, the most
    /// varied part of the nearest region that has land.
    pub fn start_position(&self) -> IVec2 {
        let spawn = self.spawn().filter(|spawn| spawn.abs().max_element() < i32::MAX / 2);
        if let Some(spawn) = spawn.filter(|&spawn| self.variety(spawn).is_some()) {
            return spawn;
        }
        let near = spawn.unwrap_or_default();
        let mut regions = Vec::from_iter(self.regions());
        regions.sort_by_key(|&region| {
            (region * REGION_SIDE + REGION_SIDE / 2)
                .as_i64vec2()
                .distance_squared(near.as_i64vec2())
        });
        regions.into_iter().find_map(|region| self.start_position_in(region)).unwrap_or(near)
    }

    /// The x and z, in blocks, of the sampled chunk that is nearest to the centre of a region's
    /// land. The centre is a weighted mean, in which chunks with more materials count for more.
    fn start_position_in(&self, region: IVec2) -> Option<IVec2> {
        let cut = self.crop_box();
        let chunks = self.chunks(region);
        let middle = |&chunk: &IVec2| {
            (chunk * SECTION_SIDE + SECTION_SIDE / 2).clamp(cut.low.xz(), cut.high.xz() - 1)
        };
        // The step is odd, since an even number would sample only a few rows of the region.
        let step = (chunks.len() / SAMPLES) | 1;
        let sample = |first: usize| {
            let columns = chunks.iter().skip(first).step_by(step).map(middle);
            Vec::from_iter(columns.filter_map(|column| Some((column, self.variety(column)?))))
        };
        let land = (0..step).map(sample).find(|land| !land.is_empty())?;
        let plainest = land.iter().map(|&(_, variety)| variety).min()?;
        let weight = |variety: u32| f64::from(1 + variety - plainest).powi(2);
        let centre =
            land.iter().map(|&(at, variety)| at.as_dvec2() * weight(variety)).sum::<DVec2>()
                / land.iter().map(|&(_, variety)| weight(variety)).sum::<f64>();
        land.into_iter()
            .map(|(at, _)| at)
            .min_by_key(|at| at.as_dvec2().distance_squared(centre) as u64)
    }

    /// Looks in eight horizontal directions from the x and z in `column`, and returns the direction
    /// with the most varied land. Returns `None` if no direction has land 70 blocks away.
    pub fn best_view_direction(&self, column: IVec2) -> Option<DVec2> {
        let heading =
            |eighth: u8| DVec2::from_angle((45.0 * f64::from(eighth) - 60.0).to_radians());
        let rated = (0..8).map(heading).filter_map(|heading| {
            let [low, middle, high] = VIEW_DISTANCES
                .map(|distance| self.variety(column + (heading * distance).as_ivec2()));
            Some((heading, low.unwrap_or(0) + middle? + high.unwrap_or(0)))
        });
        rated.rev().max_by_key(|&(_, variety)| variety).map(|(heading, _)| heading)
    }
}
