//! The description of one block that a user writes, from which a table is built.

use glam::{Vec2, Vec3};

use super::{AlphaMode, LightBlocking};

/// A group of faces that are drawn with the same render state. Draw the passes in this order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Pass {
    /// Every texel is opaque. Only these faces hide the faces of other kinds of block.
    #[default]
    Opaque,
    /// Each texel is either opaque or a hole (alpha testing), as in leaves and plants.
    Cutout,
    /// Texels are partly transparent (alpha blending), as in water and stained glass.
    Translucent,
}

impl Pass {
    /// Every pass, in the order of their numbers (`pass as usize`).
    pub const ALL: [Self; 3] = [Self::Opaque, Self::Cutout, Self::Translucent];

    /// The pass for faces whose textures have an alpha mode.
    pub(super) fn from_alpha_mode(alpha: AlphaMode) -> Self {
        match alpha {
            AlphaMode::Solid => Self::Opaque,
            AlphaMode::Cutout => Self::Cutout,
            AlphaMode::Blended => Self::Translucent,
        }
    }

    /// How the alpha channel of this pass's textures is drawn.
    pub(super) fn alpha_mode(self) -> AlphaMode {
        match self {
            Self::Opaque => AlphaMode::Solid,
            Self::Cutout => AlphaMode::Cutout,
            Self::Translucent => AlphaMode::Blended,
        }
    }
}

/// One box of a block's shape.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct ShapeBox {
    pub bounds: [Vec3; 2],
    pub layers: [u16; 6],
}

/// One quad of a block's shape.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct ShapeQuad {
    pub corners: [Vec3; 4],
    pub uvs: Option<[Vec2; 4]>,
    pub layer: u16,
}

/// What a block has to do with fluids.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum FluidRole {
    #[default]
    Dry,
    /// The block is the source block of a fluid with these texture layers.
    Source([u16; 6]),
    /// The block's cell holds the fluid of the block `source`, up to `level`.
    Holds { source: u16, level: u8 },
}

/// The shape, textures, light and collision of one block id in a [`BlockTable`](crate::BlockTable).
///
/// Positions are in blocks, from the lowest corner of the block's cell, and are rounded to 1/4096.
/// A *layer* is the index of a texture in your texture array. Six layers are in the order of
/// [`Face::ALL`](crate::Face::ALL): +x, −x, top, bottom, +z, −z. Nothing is checked until the table
/// is built.
///
/// ```
/// use bitvox_mesh::{BlockType, Pass};
///
/// let grass = BlockType::cube([1, 1, 0, 2, 1, 1]);
/// let leaves = BlockType::cube([3; 6]).with_pass(Pass::Cutout);
/// let slab = BlockType::shape().with_box([0.0; 3], [1.0, 0.5, 1.0], [4; 6]);
/// let lava = BlockType::fluid([5; 6]).with_pass(Pass::Opaque).with_light(15);
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct BlockType {
    pub(super) boxes: Vec<ShapeBox>,
    pub(super) quads: Vec<ShapeQuad>,
    pub(super) pass: Pass,
    pub(super) is_joined: bool,
    pub(super) fluid: FluidRole,
    pub(super) light: Option<u8>,
    pub(super) light_blocking: Option<LightBlocking>,
    pub(super) collision: Option<Vec<[Vec3; 2]>>,
}

impl BlockType {
    /// The level of a fluid's source block. A fluid's surface is `level` ninths of a block high.
    pub const FULL_LEVEL: u8 = 8;

    /// Empty space. Any number of ids may be air, and id 0 need not be.
    pub fn air() -> Self {
        Self::default()
    }

    /// A cube that fills its cell, with a texture layer for each face.
    pub fn cube(layers: [u16; 6]) -> Self {
        Self::shape().with_box([0.0; 3], [1.0; 3], layers)
    }

    /// An empty shape, to fill with [`with_box`](Self::with_box) and [`with_quad`](Self::with_quad).
    pub fn shape() -> Self {
        Self::default()
    }

    /// A plant: two cut-out quads that cross on the cell's diagonals, and show from both sides.
    pub fn cross(layer: u16) -> Self {
        let uvs = [[0.0, 0.0], [0.0, 1.0], [1.0, 1.0], [1.0, 0.0]];
        let mut plant = Self::shape().with_pass(Pass::Cutout);
        for [x, z] in [[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]] {
            let [far_x, far_z] = [1.0 - x, 1.0 - z];
            let corners = [[x, 1.0, z], [x, 0.0, z], [far_x, 0.0, far_z], [far_x, 1.0, far_z]];
            plant = plant.with_quad(corners, Some(uvs), layer);
        }
        plant
    }

    /// The source block of a new fluid, which is translucent unless you choose another pass. Other
    /// blocks name the fluid by this block's id.
    pub fn fluid(layers: [u16; 6]) -> Self {
        Self { fluid: FluidRole::Source(layers), pass: Pass::Translucent, ..Self::default() }
    }

    /// Fills the cell around the block's shape with the fluid whose source block has the id
    /// `source`, up to a `level` from 1 to [`FULL_LEVEL`](Self::FULL_LEVEL).
    ///
    /// Add it to a shape for a block that stands in the fluid, or to [`air`](Self::air) for flowing
    /// fluid. The surface slopes between cells of different levels.
    pub fn with_fluid(self, source: u16, level: u8) -> Self {
        Self { fluid: FluidRole::Holds { source, level }, ..self }
    }

    /// Adds a box to the shape. Each side shows the part of its texture that a cube has there.
    /// Coordinates may be from −1 to 2.
    pub fn with_box(mut self, min: [f32; 3], max: [f32; 3], layers: [u16; 6]) -> Self {
        self.boxes.push(ShapeBox { bounds: [min, max].map(Vec3::from), layers });
        self
    }

    /// Adds a one-sided quad to the shape, with its corners counter-clockwise from the front.
    /// Coordinates may be from −1 to 2.
    ///
    /// `uvs` count from the texture's top left, and may be from −7 to 7. With `None`, the texture is
    /// projected from the side of a cube that is nearest to the quad's direction.
    pub fn with_quad(
        mut self,
        corners: [[f32; 3]; 4],
        uvs: Option<[[f32; 2]; 4]>,
        layer: u16,
    ) -> Self {
        let uvs = uvs.map(|uvs| uvs.map(Vec2::from));
        self.quads.push(ShapeQuad { corners: corners.map(Vec3::from), uvs, layer });
        self
    }

    /// Chooses the pass in which the block's own faces are drawn.
    pub fn with_pass(self, pass: Pass) -> Self {
        Self { pass, ..self }
    }

    /// Removes the faces between cut-out blocks of this id, as for clear glass. Opaque and
    /// translucent blocks never have such faces.
    pub fn joined(self) -> Self {
        Self { is_joined: true, ..self }
    }

    /// Makes the block emit light, at a level from 0 to 15. By default it emits as much as the
    /// fluid that it holds, or none.
    pub fn with_light(self, level: u8) -> Self {
        Self { light: Some(level), ..self }
    }

    /// Overrides how the block obstructs light.
    ///
    /// By default a block that is opaque on all six sides is `Solid`. One that is opaque on a whole
    /// side and fills over 40% of its cell, as a slab does, is `Bulky`. A cut-out cube is a `Canopy`
    /// unless it is [`joined`](Self::joined), and all other blocks are `Clear`.
    pub fn with_light_blocking(self, blocking: LightBlocking) -> Self {
        Self { light_blocking: Some(blocking), ..self }
    }

    /// Overrides the boxes that bodies and rays hit, as `[min, max]` within the cell. With no
    /// boxes, bodies pass through the block, and rays still hit its shape.
    ///
    /// By default bodies hit the shape's boxes, and pass through quads and fluids.
    pub fn with_collision(self, boxes: &[[[f32; 3]; 2]]) -> Self {
        let boxes = boxes.iter().map(|bounds| bounds.map(Vec3::from)).collect();
        Self { collision: Some(boxes), ..self }
    }
}
