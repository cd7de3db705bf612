//! A plain mesher that looks at one cell at a time and never merges. It defines the result.

use bitvox_mesh::{ChunkLight, Face, Light, Pass};
use glam::{IVec3, Vec3};

use crate::sample_blocks::{
    Blocks, Eighths, FLUID_PASSES, Sample, WHOLE, World, cells, layers, source_id,
};
use crate::unit_faces::{STEPS, UnitFace};

pub struct Reference<'a> {
    pub blocks: &'a Blocks,
    pub world: &'a World,
    pub light: Option<&'a ChunkLight>,
    pub has_ao: bool,
}

/// The corners of a face in u, v order.
const ENDS: [[usize; 2]; 4] = [[0, 0], [1, 0], [1, 1], [0, 1]];

fn step(cell: IVec3, face: Face) -> IVec3 {
    cell + IVec3::from(face.normal())
}

/// The position of one side of a box along its normal's axis.
fn depth(bounds: Eighths, face: Face) -> i32 {
    bounds[usize::from(face.is_positive())][face.axis()]
}

/// Whether `boxes` fill every eighth that is just in front of one side of `bounds`. The boxes are
/// `shift` eighths along the axis of `face`.
fn is_covered(bounds: Eighths, face: Face, boxes: &[Eighths], shift: i32) -> bool {
    let [[u0, v0, _], [u1, v1, _]] = bounds.map(|corner| face.to_plane(corner));
    let slice = depth(bounds, face) - i32::from(!face.is_positive()) - shift;
    let is_filled = |at: [i32; 3]| {
        boxes
            .iter()
            .any(|[low, high]| (0..3).all(|axis| (low[axis]..high[axis]).contains(&at[axis])))
    };
    (u0..u1).all(|u| (v0..v1).all(|v| is_filled(face.to_xyz(u, v, slice))))
}

fn is_flush(bounds: Eighths, face: Face) -> bool {
    depth(bounds, face) == depth(WHOLE, face)
}

fn unit(light: Light) -> [f32; 2] {
    [light.sky, light.block].map(|value| f32::from(value) / 255.0)
}

impl Reference<'_> {
    fn id(&self, cell: IVec3) -> u16 {
        self.world.id(cell.into()).unwrap_or_else(|| self.blocks.air())
    }

    fn block(&self, cell: IVec3) -> &Sample {
        &self.blocks.samples[usize::from(self.id(cell))]
    }

    fn fluid(&self, cell: IVec3) -> Option<(usize, u8)> {
        self.block(cell).fluid.filter(|_| !self.block(cell).is_opaque_cube())
    }

    pub fn faces(&self) -> Vec<UnitFace> {
        let mut faces = Vec::new();
        for cell in cells(self.world.size).map(IVec3::from) {
            for face in Face::ALL {
                let boxes = &self.block(cell).boxes;
                faces.extend(boxes.iter().filter_map(|&bounds| self.box_side(cell, bounds, face)));
                faces.extend(self.fluid_side(cell, face));
            }
            if self.block(cell).is_plant {
                faces.extend(self.plant(cell));
            }
        }
        faces
    }

    /// The opaque faces on one side of the chunk that the next chunk hides.
    pub fn skirt(&self, face: Face) -> Vec<UnitFace> {
        let last = self.world.size[face.axis()] as i32 - 1;
        let slice = if face.is_positive() { last } else { 0 };
        cells(self.world.size)
            .map(IVec3::from)
            .filter(|&cell| cell[face.axis()] == slice && self.block(cell).pass == Pass::Opaque)
            .flat_map(|cell| self.block(cell).boxes.iter().map(move |&bounds| (cell, bounds)))
            .filter(|&(cell, bounds)| self.neighbour_covers(cell, bounds, face, false))
            .map(|(cell, bounds)| self.side(cell, bounds, face, false))
            .collect()
    }

    /// Whether the next block's opaque boxes cover one side of a box. With `joins`, the boxes of a
    /// block of the same id count too.
    fn neighbour_covers(&self, cell: IVec3, bounds: Eighths, face: Face, joins: bool) -> bool {
        let next = step(cell, face);
        let hides =
            self.block(next).pass == Pass::Opaque || joins && self.id(next) == self.id(cell);
        let shift = if face.is_positive() { 8 } else { -8 };
        let boxes = &self.block(next).boxes;
        hides
            && is_flush(bounds, face)
            && (boxes == &[WHOLE] || is_covered(bounds, face, boxes, shift))
    }

    fn box_side(&self, cell: IVec3, bounds: Eighths, face: Face) -> Option<UnitFace> {
        let block = self.block(cell);
        let joins = block.is_joined || block.pass == Pass::Translucent;
        if self.neighbour_covers(cell, bounds, face, joins)
            || is_covered(bounds, face, &block.boxes, 0)
        {
            return None;
        }
        let is_dry_cube = bounds == WHOLE && self.fluid(cell).is_none();
        let is_among_leaves = is_dry_cube && self.id(step(cell, face)) == self.id(cell);
        let is_glowing_shape = !is_dry_cube && block.light > 0;
        Some(self.side(cell, bounds, face, self.has_ao && !is_among_leaves && !is_glowing_shape))
    }

    /// One side of a box, with its shading.
    fn side(&self, cell: IVec3, bounds: Eighths, face: Face, has_ao: bool) -> UnitFace {
        let front = if is_flush(bounds, face) { step(cell, face) } else { cell };
        let light = self.light.map_or([Light::SKY; 4], |light| light.corners(front.into(), face));
        let [a, b, c, d] = [0, 1, 2, 3].map(|nth| {
            let [sky, block] = unit(light[nth]);
            Vec3::new(if has_ao { self.occlusion(front, face, ENDS[nth]) } else { 1.0 }, sky, block)
        });
        let in_plane = bounds.map(|corner| face.to_plane(corner));
        let corners = ENDS.map(|[u_end, v_end]| {
            let (u, v) = (in_plane[u_end][0], in_plane[v_end][1]);
            let within = IVec3::from(face.to_xyz(u, v, depth(bounds, face)));
            let (u, v) = (u as f32 / 8.0, v as f32 / 8.0);
            ((cell * STEPS + within * (STEPS / 8)).into(), a.lerp(b, u).lerp(d.lerp(c, u), v))
        });
        let layer = layers(self.id(cell))[face as usize].into();
        UnitFace { pass: self.block(cell).pass, layer, direction: face.normal(), corners }
    }

    fn occlusion(&self, front: IVec3, face: Face, ends: [usize; 2]) -> f32 {
        let [u, v] = ends.map(|end| 2 * end as i32 - 1);
        let [beside_u, beside_v, diagonal] = [(u, 0), (0, v), (u, v)].map(|(u, v)| {
            u8::from(self.block(front + IVec3::from(face.to_xyz(u, v, 0))).is_opaque_cube())
        });
        let shade = if beside_u + beside_v == 2 { 0 } else { 3 - beside_u - beside_v - diagonal };
        f32::from(shade) / 3.0
    }

    fn has_fluid(&self, cell: IVec3, fluid: usize) -> bool {
        self.fluid(cell).is_some_and(|(other, _)| other == fluid)
    }

    fn fluid_side(&self, cell: IVec3, face: Face) -> Option<UnitFace> {
        let (fluid, _) = self.fluid(cell)?;
        let next = step(cell, face);
        let is_covered = match face {
            Face::PosY => {
                let touches = |[x, z]: [usize; 2]| {
                    self.drop(cell + IVec3::new(x as i32, 0, z as i32), fluid) == 0
                };
                self.block(next).is_opaque_cube() && ENDS.into_iter().all(touches)
            }
            _ => self.neighbour_covers(cell, WHOLE, face, false),
        };
        if is_covered || self.has_fluid(next, fluid) {
            return None;
        }
        let mut side = self.side(cell, WHOLE, face, false);
        if face == Face::PosY {
            // The surface has the light of its own cell, as the top of the cell below would.
            let below = self.side(cell - IVec3::Y, WHOLE, face, false);
            for ((_, shading), (_, own)) in side.corners.iter_mut().zip(below.corners) {
                *shading = own;
            }
        }
        for (position, _) in &mut side.corners {
            if position[1] > cell.y * STEPS {
                let corner = IVec3::new(position[0] / STEPS, cell.y, position[2] / STEPS);
                position[1] -= self.drop(corner, fluid) * (STEPS / 9);
            }
        }
        let layer = layers(source_id(&self.blocks.samples, fluid))[face as usize].into();
        Some(UnitFace { pass: FLUID_PASSES[fluid], layer, ..side })
    }

    /// How many ninths a fluid's surface is lowered at the corner of `cell` with the least x and z.
    fn drop(&self, cell: IVec3, fluid: usize) -> i32 {
        let (mut sum, mut weights) = (0, 0);
        for [x, z] in ENDS {
            let cell = cell - IVec3::new(x as i32, 0, z as i32);
            if let Some((_, level)) = self.fluid(cell).filter(|&(other, _)| other == fluid) {
                if self.has_fluid(cell + IVec3::Y, fluid) {
                    return 0;
                }
                let weight = if level == 8 { 10 } else { 1 };
                sum += weight * (9 - i32::from(level));
                weights += weight;
            }
        }
        ((sum + weights / 2) / weights).min(7)
    }

    fn plant(&self, cell: IVec3) -> [UnitFace; 4] {
        let [sky, block] = unit(self.light.map_or(Light::SKY, |light| light.get(cell.into())));
        [[1, 1], [1, -1], [-1, 1], [-1, -1]].map(|[normal_x, normal_z]| {
            let corners = ENDS.map(|[x, y]| {
                let z = if normal_x == normal_z { 1 - x } else { x };
                let within = IVec3::from([x, y, z].map(|end| end as i32));
                (((cell + within) * STEPS).into(), Vec3::new(1.0, sky, block))
            });
            let layer = layers(self.id(cell))[0].into();
            UnitFace { pass: Pass::Cutout, layer, direction: [normal_x, 0, normal_z], corners }
        })
    }
}
