//! The game's content: its blocks, their textures and the terrain.

use std::sync::LazyLock;

use bevy::prelude::*;
use bitvox_mesh::{BlockTable, BlockType, Pass};

pub const AIR: u8 = 0;
pub const STONE: u8 = 1;
pub const SLAB: u8 = 2;
const LEAVES: u8 = 3;
pub const WATER: u8 = 4;
const FLOWER: u8 = 6;
const GRASS: u8 = 7;
const WOOD: u8 = 8;
pub const WET_SLAB: u8 = 9;
const SEA_LEVEL: i32 = 24;

/// A block's id is its index here. The numbers in brackets are layers of [`texel`].
pub static TABLE: LazyLock<BlockTable> = LazyLock::new(|| {
    let slab = BlockType::shape().with_box([0.0; 3], [1.0, 0.5, 1.0], [0; 6]);
    let torch = BlockType::shape().with_box([0.4375, 0.0, 0.4375], [0.5625, 0.625, 0.5625], [3; 6]);
    BlockTable::new([
        BlockType::air(),
        BlockType::cube([0; 6]),
        slab.clone(),
        BlockType::cube([1; 6]).with_pass(Pass::Cutout),
        BlockType::fluid([2; 6]),
        torch.with_light(14).with_collision(&[]),
        BlockType::cross(4),
        BlockType::cube([6, 6, 5, 7, 6, 6]),
        BlockType::cube([7; 6]),
        slab.with_fluid(WATER.into(), BlockType::FULL_LEVEL),
    ])
    .expect("the blocks above are valid")
});

fn hash(at: IVec3) -> u32 {
    let mixed = at.as_uvec3().wrapping_mul(UVec3::new(0x9e37_79b1, 0x85eb_ca6b, 0x27d4_eb2f));
    (mixed.x ^ mixed.y ^ mixed.z).wrapping_mul(0xc2b2_ae35) >> 16
}

/// One sRGB texel of eight textures of 16 × 16. The layer is `at.z`.
pub fn texel(at: IVec3) -> [u8; 4] {
    let [red, green, blue, alpha] = match at.to_array() {
        [_, _, 0] => [128, 128, 128, 255],
        [_, _, 1] => [40, 104, 36, if hash(at / 2) % 10 < 3 { 0 } else { 255 }],
        [_, _, 2] => [40, 110, 190, 170],
        [_, ..9, 3] | [5..11, 4..8, 4] => [230, 200, 70, 255],
        [7..9, 8..16, 4] | [_, _, 5] | [_, ..4, 6] => [90, 150, 60, 255],
        [_, _, 4] => [0; 4],
        _ => [120, 86, 56, 255],
    };
    let grain = (hash(at) % 24) as u8;
    [red + grain, green + grain, blue + grain, alpha]
}

/// The height of the ground in a column. Its top block is at the height rounded down.
fn height(column: IVec2) -> f32 {
    let [u, v] = (column.as_vec2() / 23.0).to_array();
    27.0 + 7.0 * u.sin() * (0.8 * v).cos() + 2.5 * (1.3 * u + 2.1 * v).sin()
}

/// The blocks of one column of terrain, as a function of y. Each square of 16 × 16 may have a tree.
pub fn column(column: IVec2) -> impl Fn(i32) -> u8 {
    let square = column.div_euclid(IVec2::splat(16));
    let trunk = 16 * square + 4 + IVec2::from([0, 1].map(|n| hash(square.extend(n)) as i32 % 8));
    let crown = height(trunk) as i32 + 6;
    let has_tree = crown > SEA_LEVEL + 7 && !hash(square.extend(2)).is_multiple_of(3);
    let ground = height(column);
    move |y| match y - ground as i32 {
        0 if y >= SEA_LEVEL => GRASS,
        ..=0 => STONE,
        _ if has_tree && column == trunk && y <= crown => WOOD,
        _ if has_tree && (column - trunk).extend(y - crown).length_squared() < 9 => LEAVES,
        1 if ground.fract() > 0.5 && y <= SEA_LEVEL => WET_SLAB,
        _ if y <= SEA_LEVEL => WATER,
        1 if ground.fract() > 0.5 && y < SEA_LEVEL + 3 => SLAB,
        1 if hash(column.extend(y)).is_multiple_of(47) => FLOWER,
        _ => AIR,
    }
}
