//! The C structs that describe one block, and their conversion into a [`BlockType`].

use bitvox_mesh::{BlockType, LightBlocking, Pass};

use crate::error::{Result, choose};
use crate::pointers::as_slice;

/// The shape that a block has before its boxes and quads are added.
#[repr(C)]
#[expect(dead_code, reason = "the enum names the numbers in the header")]
pub enum bitvox_shape {
    /// Nothing. With no boxes, quads or fluid, the block is air.
    Empty = 0,
    /// A cube that fills its cell.
    Cube = 1,
    /// A plant: two quads that cross on the cell's diagonals, with the texture `layers[0]`.
    Cross = 2,
    /// The source block of a new fluid. Other blocks name the fluid by this block's id.
    Fluid = 3,
}

/// A group of faces that are drawn with the same render state. Draw the passes in this order.
#[repr(C)]
#[expect(dead_code, reason = "the enum names the numbers in the header")]
pub enum bitvox_pass {
    /// Every texel is opaque. Only these faces hide the faces of other kinds of block.
    Opaque = 0,
    /// Each texel is either opaque or a hole (alpha testing), as in leaves and plants.
    Cutout = 1,
    /// Texels are partly transparent (alpha blending), as in water and stained glass.
    Translucent = 2,
}

/// How a block obstructs sky light and block light.
#[repr(C)]
#[expect(dead_code, reason = "the enum names the numbers in the header")]
pub enum bitvox_light_blocking {
    /// By its shape: an opaque cube is solid, a slab is bulky, a cut-out cube that is not joined is
    /// a canopy, and the rest are clear.
    Default = 0,
    /// Light passes freely.
    Clear = 1,
    /// Light spreads through the block, but cells below it do not count as under open sky.
    Canopy = 2,
    /// The block stops light, but is itself lit through the sides that it does not cover.
    Bulky = 3,
    /// The block stops light.
    Solid = 4,
}

/// A box whose sides are parallel to the axes, in blocks.
#[repr(C)]
pub struct bitvox_box {
    /// The lowest x, y and z.
    pub min: [f32; 3],
    /// The highest x, y and z.
    pub max: [f32; 3],
}

/// One box of a block's shape. Each side shows the part of its texture that a cube has there.
#[repr(C)]
pub struct bitvox_shape_box {
    /// The box, from the lowest corner of the block's cell. Coordinates may be from -1 to 2.
    pub bounds: bitvox_box,
    /// The texture layers of the sides towards +x, -x, +y, -y, +z and -z.
    pub layers: [u16; 6],
}

/// One one-sided quad of a block's shape.
#[repr(C)]
pub struct bitvox_shape_quad {
    /// The corners, counter-clockwise from the front. Coordinates may be from -1 to 2.
    pub corners: [[f32; 3]; 4],
    /// The corners' texture coordinates, from -7 to 7, counted from the top left. With all zeros,
    /// the texture is projected from the nearest side of a cube.
    pub uvs: [[f32; 2]; 4],
    /// The texture layer.
    pub layer: u16,
}

/// The shape, textures, light and collision of one block id. All zeros means air. A layer is the
/// index of a texture in your texture array.
#[repr(C)]
pub struct bitvox_block_type {
    /// A bitvox_shape.
    pub shape: u8,
    /// The texture layers of `shape`, for the sides towards +x, -x, +y, -y, +z and -z.
    pub layers: [u16; 6],
    /// The bitvox_pass of the block's own faces.
    pub pass: u8,
    /// Whether cut-out blocks of this id have no faces between them, as clear glass has none.
    pub joined: bool,
    /// Boxes to add to the shape, or null.
    pub boxes: *const bitvox_shape_box,
    /// The length of `boxes`.
    pub box_count: usize,
    /// Quads to add to the shape, or null.
    pub quads: *const bitvox_shape_quad,
    /// The length of `quads`.
    pub quad_count: usize,
    /// The level from 1 to 8 of a fluid that fills the cell around the shape, or 0 for none.
    pub fluid_level: u8,
    /// The id of that fluid's source block.
    pub fluid_source: u16,
    /// The light that the block emits, up to 15. With 0, it emits only as its fluid does.
    pub light: u8,
    /// A bitvox_light_blocking.
    pub light_blocking: u8,
    /// Whether bodies pass through the block, whatever its boxes. Rays still hit its shape.
    pub passable: bool,
    /// Boxes within the cell that bodies and rays hit in place of the shape's boxes, or null.
    pub collision: *const bitvox_box,
    /// The length of `collision`.
    pub collision_count: usize,
}

impl bitvox_block_type {
    /// Checks the enums and the pointers. The table checks the rest.
    ///
    /// # Safety
    /// Each array is null, or as long as its count says.
    pub unsafe fn block_type(&self) -> Result<BlockType> {
        let shapes: [fn([u16; 6]) -> BlockType; 4] = [
            |_| BlockType::shape(),
            BlockType::cube,
            |layers| BlockType::cross(layers[0]),
            BlockType::fluid,
        ];
        let mut block = choose("shape", self.shape, "bitvox_shape", shapes)?(self.layers)
            .with_pass(choose("pass", self.pass, "bitvox_pass", Pass::ALL)?);
        // SAFETY: the caller guarantees the lengths.
        let (boxes, quads, collision) = unsafe {
            (
                as_slice("boxes", self.boxes, self.box_count)?,
                as_slice("quads", self.quads, self.quad_count)?,
                as_slice("collision", self.collision, self.collision_count)?,
            )
        };
        for bitvox_shape_box { bounds, layers } in boxes {
            block = block.with_box(bounds.min, bounds.max, *layers);
        }
        for &bitvox_shape_quad { corners, uvs, layer } in quads {
            block = block.with_quad(corners, (uvs != [[0.0; 2]; 4]).then_some(uvs), layer);
        }
        if self.joined {
            block = block.joined();
        }
        if self.fluid_level > 0 {
            block = block.with_fluid(self.fluid_source, self.fluid_level);
        }
        if self.light > 0 {
            block = block.with_light(self.light);
        }
        use LightBlocking::*;
        let choices = [None, Some(Clear), Some(Canopy), Some(Bulky), Some(Solid)];
        if let Some(blocking) =
            choose("light_blocking", self.light_blocking, "bitvox_light_blocking", choices)?
        {
            block = block.with_light_blocking(blocking);
        }
        if self.passable {
            block = block.with_collision(&[]);
        } else if !collision.is_empty() {
            let boxes = Vec::from_iter(collision.iter().map(|bounds| [bounds.min, bounds.max]));
            block = block.with_collision(&boxes);
        }
        Ok(block)
    }
}
