//! The lamps of a scene, in a balanced binary tree from which `lamps.wgsl` picks one for any point. The idea
//! is that of Conty Estevez and Kulla, "Importance Sampling of Many Lights with Adaptive Tree Splitting".
//!
//! Node 1 is the root, and the children of node `n` are `2n` and `2n + 1`. A node has two texels: the centre
//! of its lamps' box with their power, and half that box's size. After the nodes come two texels for each
//! leaf: its lamp's width, height and face, and its radiance.

use bitvox_core::{Catalogue, Palette};
use bitvox_mesh::{Face, Patch, Quad, srgb_bytes_to_linear};
use foldhash::{HashMap, HashSet};
use glam::{IVec3, Vec2, Vec3, Vec4};

use super::Texel;
use crate::stream::{ChunkMesh, MeshPart};

/// In place of a face: a lamp that shines from one point in every direction.
pub(super) const POINT_LAMP: u32 = 6;
/// A larger face is split into lamps of this many cells a side, so that the nearest part can be picked.
const MAX_LAMP_CELLS: u8 = 4;
/// The radiance of a face of the brightest block, such as glowstone, and the intensity of the brightest block
/// with any other shape. They light about as far as in the game.
const BLOCK_RADIANCE: f32 = 7.0;
const POINT_INTENSITY: f32 = 9.0;

/// A glowing rectangle or point.
#[derive(Clone, Copy, Default)]
pub(super) struct Lamp {
    centre: Vec3,
    /// Its width and height along its face's u and v axes. A point has neither.
    size: Vec2,
    face: Option<Face>,
    /// For a point, this is its intensity.
    radiance: Vec3,
}

impl Lamp {
    /// Returns the lamp with its centre moved by `offset`.
    pub fn moved(self, offset: Vec3) -> Self {
        Self { centre: self.centre + offset, ..self }
    }

    fn node(&self) -> Node {
        let half = 0.5 * self.size;
        let (extent, area) = match self.face {
            Some(face) => {
                (Vec3::from(face.to_xyz(half.x, half.y, 0.0)), self.size.element_product())
            }
            // A point shines on four times as much as a face of the same intensity.
            None => (Vec3::ZERO, 4.0),
        };
        Node {
            low: self.centre - extent,
            high: self.centre + extent,
            power: area * self.radiance.element_sum(),
        }
    }
}

/// The light that a block gives, with 1 for the brightest.
fn block_light((level, colour): (u8, [u8; 3])) -> Vec3 {
    let colour = srgb_bytes_to_linear(colour);
    colour / colour.max_element().max(1e-3) * (f32::from(level) / 15.0).powi(2)
}

/// The light of the block that each facet belongs to, if that block is a lamp.
pub(super) fn facet_lights(catalogue: &Catalogue) -> HashMap<usize, Vec3> {
    let mut lights = HashMap::default();
    for id in catalogue.ids().filter(|&id| catalogue[id].lamp.0 > 0) {
        for facet in catalogue.baked(id).facet_ranges().flatten() {
            // States share facets. Taking the brightest makes the result independent of their order.
            let light: &mut Vec3 = lights.entry(facet as usize).or_default();
            *light = light.max(block_light(catalogue[id].lamp));
        }
    }
    lights
}

/// Finds the lamps of one chunk. Their positions are in voxels from its lowest corner.
pub(super) struct LampFinder<'a> {
    pub palette: &'a Palette,
    pub catalogue: Option<&'a Catalogue>,
    pub facet_lights: &'a HashMap<usize, Vec3>,
}

impl LampFinder<'_> {
    pub fn find(&self, mesh: &ChunkMesh) -> Vec<Lamp> {
        let mut lamps = Vec::new();
        let mut points = HashSet::default();
        let cell_size = mesh.key.cell_size().as_vec3();
        for group in
            mesh.groups.iter().filter(|group| mesh.has_lamps && group.part != MeshPart::Cap)
        {
            let Some(catalogue) = self.catalogue.filter(|_| group.part.has_patches()) else {
                for quad in mesh.unpack::<Quad>(group) {
                    let corner = quad
                        .corners()
                        .map(|it| Vec3::from(it.map(f32::from)))
                        .into_iter()
                        .fold(Vec3::MAX, Vec3::min);
                    let radiance = self.cube_radiance(mesh, quad.id());
                    add_rectangle(
                        &mut lamps,
                        corner,
                        quad.face(),
                        quad.size(),
                        cell_size,
                        radiance,
                    );
                }
                continue;
            };
            for patch in mesh.unpack::<Patch>(group) {
                let Some(&light) = self.facet_lights.get(&patch.facet()) else { continue };
                let facet = &catalogue.facets[patch.facet()];
                if facet.repeats.iter().all(Option::is_some) && !patch.is_sloped() {
                    let corner = patch.bounds(facet)[0];
                    add_rectangle(
                        &mut lamps,
                        corner,
                        facet.face,
                        patch.size(),
                        cell_size,
                        BLOCK_RADIANCE * light,
                    );
                    continue;
                }
                for cell in patch
                    .split_into_cells(facet)
                    .map(Patch::voxel)
                    .filter(|&cell| points.insert(cell))
                {
                    let centre = Vec3::from(cell.map(f32::from)) + Vec3::new(0.5, 0.6, 0.5);
                    lamps.push(Lamp {
                        centre,
                        radiance: POINT_INTENSITY * light,
                        ..Lamp::default()
                    });
                }
            }
        }
        lamps
    }

    fn cube_radiance(&self, mesh: &ChunkMesh, id: u16) -> Vec3 {
        match self.catalogue.filter(|_| mesh.climates.is_some()) {
            Some(catalogue) => BLOCK_RADIANCE * block_light(catalogue[id].lamp),
            None => Vec3::from(self.palette[id].linear_colour()) * self.palette[id].emission,
        }
    }
}

/// Adds the lamps of a rectangle of cells whose lowest corner is `corner`, if it glows.
fn add_rectangle(
    lamps: &mut Vec<Lamp>,
    corner: Vec3,
    face: Face,
    size: [u8; 2],
    cell_size: Vec3,
    radiance: Vec3,
) {
    if radiance == Vec3::ZERO {
        return;
    }
    let [us, vs] = size.map(|side| {
        let starts = (0..side).step_by(MAX_LAMP_CELLS.into());
        starts.map(move |start| [start, (side - start).min(MAX_LAMP_CELLS)].map(f32::from))
    });
    let [cell_width, cell_height, _] = face.to_plane(cell_size.to_array());
    for [u, width] in us {
        lamps.extend(vs.clone().map(|[v, height]| Lamp {
            centre: (corner + Vec3::from(face.to_xyz(u + 0.5 * width, v + 0.5 * height, 0.0)))
                * cell_size,
            size: Vec2::new(width * cell_width, height * cell_height),
            face: Some(face),
            radiance,
        }));
    }
}

/// The box round some lamps, and the sum of their powers.
#[derive(Clone, Copy)]
struct Node {
    low: Vec3,
    high: Vec3,
    power: f32,
}

impl Node {
    const EMPTY: Self = Self { low: Vec3::MAX, high: Vec3::MIN, power: 0.0 };

    fn join(self, other: Self) -> Self {
        Self {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
            power: self.power + other.power,
        }
    }
}

fn bits(floats: Vec4) -> Texel {
    floats.to_array().map(f32::to_bits)
}

pub(super) struct LampTree {
    pub texels: Vec<Texel>,
    /// The number of levels below the root.
    pub levels: u32,
    /// The voxel that the lamps' positions are relative to.
    pub origin: IVec3,
}

impl LampTree {
    /// The texels that a tree takes for each lamp, at most.
    pub const MAX_TEXELS_PER_LAMP: usize = 12;

    pub fn new(mut lamps: Vec<Lamp>, origin: IVec3) -> Self {
        let leaves = lamps.len().next_power_of_two();
        let mut tree = Self { texels: vec![[0; 4]; 6 * leaves], levels: leaves.ilog2(), origin };
        tree.fill(1, &mut lamps);
        tree
    }

    /// Fills in a node and all below it. The lamps are halved across the longest side of their box.
    fn fill(&mut self, index: usize, lamps: &mut [Lamp]) {
        let Some(&first) = lamps.first() else { return };
        let Node { low, high, power } = lamps.iter().map(Lamp::node).fold(Node::EMPTY, Node::join);
        self.texels[2 * index] = bits(low.midpoint(high).extend(power));
        self.texels[2 * index + 1] = bits((0.5 * (high - low)).extend(0.0));
        let leaves = 1 << self.levels;
        if index >= leaves {
            let face = first.face.map_or(POINT_LAMP, |face| face as u32);
            self.texels[2 * (index + leaves)] =
                [first.size.x.to_bits(), first.size.y.to_bits(), face, 0];
            self.texels[2 * (index + leaves) + 1] = bits(first.radiance.extend(0.0));
            return;
        }
        let axis = (high - low).max_position();
        let half = lamps.len() / 2;
        lamps.select_nth_unstable_by(half, |a, b| a.centre[axis].total_cmp(&b.centre[axis]));
        let (lower, upper) = lamps.split_at_mut(half);
        self.fill(2 * index, lower);
        self.fill(2 * index + 1, upper);
    }
}
