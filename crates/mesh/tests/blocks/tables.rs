//! What a table derives from its blocks, and what it refuses.

use std::iter::repeat_n;

use bitvox_mesh::{
    Block, BlockFault, BlockMesh, BlockMesher, BlockTable, BlockTableError, BlockType, ChunkView,
    LightBlocking, Pass,
};

const FLOOR: [[f32; 3]; 4] = [[0.0; 3], [0.0, 0.0, 1.0], [1.0, 0.0, 1.0], [1.0, 0.0, 0.0]];

fn boxed(min: [f32; 3], max: [f32; 3]) -> BlockType {
    BlockType::shape().with_box(min, max, [0; 6])
}

#[test]
fn each_wrong_block_is_an_error_that_names_it() {
    let cube = || BlockType::cube([0; 6]);
    let quad = |corners, uvs| BlockType::shape().with_quad(corners, uvs, 0);
    let [a, b, c, d] = FLOOR;
    for (block, cause) in [
        (
            boxed([f32::NAN; 3], [1.0; 3]),
            "box 0 has the coordinate NaN, but each must be from -1 to 2",
        ),
        (boxed([0.0; 3], [16.0; 3]), "box 0 has the coordinate 16"),
        (cube().with_box([0.0, 0.6, 0.0], [1.0, 0.5, 1.0], [0; 6]), "box 1 is inverted or flat"),
        (boxed([0.0; 3], [1.0, 1.0, 0.0]), "below its max along z"),
        (quad([a, b, c, [f32::INFINITY; 3]], None), "quad 0 has the coordinate inf"),
        (quad([a, a, c, c], None), "quad 0 has no area"),
        (quad([a, b, d, c], None), "its corners are not in order"),
        (quad(FLOOR, Some([[16.0; 2]; 4])), "the texture of quad 0 has the coordinate 16"),
        (cube().with_collision(&[[[0.0; 3], [1.5; 3]]]), "collision box 0 has the coordinate 1.5"),
        (cube().with_collision(&[[[1.0; 3], [0.0; 3]]]), "collision box 0 is inverted"),
        (cube().with_fluid(0, 8), "it holds the fluid 0"),
        (BlockType::air().with_fluid(900, 8), "it holds the fluid 900"),
        (BlockType::air().with_fluid(1, 0), "the fluid's level is 0"),
        (BlockType::air().with_fluid(1, 9), "the fluid's level is 9, but it must be from 1 to 8"),
        (BlockType::fluid([0; 6]).with_quad(FLOOR, None, 0), "cannot have a shape"),
        (cube().with_light(16), "the emitted light is 16"),
    ] {
        let error = BlockTable::new([BlockType::air(), BlockType::fluid([0; 6]), block]);
        let message = error.unwrap_err().to_string();
        assert!(message.starts_with("block 2: ") && message.contains(cause), "{message}");
    }
}

#[test]
fn a_table_holds_exactly_its_limits() {
    let error = |id, fault| Some(BlockTableError { id, fault });
    assert_eq!(BlockTable::new([]).err(), error(0, BlockFault::Missing));
    for (block, most, fault) in [
        (BlockType::air(), BlockTable::MAX_BLOCKS, BlockFault::TooManyBlocks),
        (BlockType::air().with_light(1), BlockTable::MAX_BLOCKS - 1, BlockFault::TooManyBlocks),
        (BlockType::fluid([0; 6]), BlockTable::MAX_FLUIDS, BlockFault::TooManyFluids),
        (BlockType::cube([9; 6]), BlockTable::MAX_FACES / 6, BlockFault::TooManyFaces),
    ] {
        let table = BlockTable::new(repeat_n(block.clone(), most)).unwrap();
        assert_eq!(table.len(), most);
        let layers = Pass::ALL.map(|pass| lone_block(&table, most as u16 - 1, pass).len());
        assert_eq!(layers.iter().sum::<usize>(), if table.corners().len() > 1 { 24 } else { 0 });
        assert_eq!(BlockTable::new(std::iter::repeat(block)).err(), error(most as u16, fault));
    }
}

/// The vertices of one block with nothing around it.
fn lone_block(table: &BlockTable, id: u16, pass: Pass) -> Vec<bitvox_mesh::BlockAttributes> {
    let mut mesh = BlockMesh::default();
    let chunk_at = |offset| (offset == [0; 3]).then(|| ChunkView::uniform(id, [1; 3]));
    BlockMesher::new().mesh_chunk(table, chunk_at, None, &mut mesh).unwrap();
    mesh.vertices(pass).iter().map(|vertex| vertex.unpack(table)).collect()
}

#[test]
fn a_quad_keeps_its_corners_texture_and_normal() {
    let corners = [[-1.0, 0.0, 0.25], [-1.0, 0.75, 1.25], [2.0, 0.75, 1.25], [2.0, 0.0, 0.25]];
    let uvs = [[-7.0, 0.5], [0.25, 7.0], [1.0, 1.0], [0.0, -0.125]];
    let table =
        BlockTable::new([BlockType::shape().with_quad(corners, Some(uvs), 65_535)]).unwrap();
    let vertices = lone_block(&table, 0, Pass::Opaque);
    assert_eq!(vertices.len(), 4);
    for (position, uv) in corners.into_iter().zip(uvs) {
        let vertex = vertices.iter().find(|vertex| vertex.position == position).unwrap();
        assert_eq!((vertex.uv, vertex.layer), (uv, 65_535));
        let angle = glam::Vec3::from(vertex.normal).angle_between([0.0, 0.8, -0.6].into());
        assert!(angle.to_degrees() < 2.0, "{vertex:?}");
    }
}

#[test]
fn kinds_light_and_collision_have_defaults_and_overrides() {
    use Block::{Air, Custom, Opaque, Translucent};
    use LightBlocking::{Bulky, Canopy, Clear, Solid};
    let cube = || BlockType::cube([0; 6]);
    let slab = || boxed([0.0; 3], [1.0, 0.5, 1.0]);
    let half = [[[0.0; 3], [0.5; 3]]];
    // Each block has its kind, how it blocks light, its light, its volume and whether it is passable.
    let cases = [
        (BlockType::fluid([0; 6]).with_light(9), (Translucent, Clear, 9, 0.0, true)),
        (BlockType::air().with_fluid(0, 3), (Translucent, Clear, 9, 0.0, true)),
        (slab().with_fluid(0, 8).with_light(2), (Custom, Bulky, 2, 0.5, false)),
        (BlockType::air(), (Air, Clear, 0, 0.0, true)),
        (BlockType::air().with_collision(&half), (Air, Clear, 0, 0.125, false)),
        (BlockType::air().with_light_blocking(Solid), (Air, Solid, 0, 0.0, true)),
        (cube(), (Opaque, Solid, 0, 1.0, false)),
        (cube().with_collision(&[]), (Opaque, Solid, 0, 1.0, true)),
        (cube().with_pass(Pass::Cutout), (Translucent, Canopy, 0, 1.0, false)),
        (cube().with_pass(Pass::Cutout).joined(), (Translucent, Clear, 0, 1.0, false)),
        (cube().with_pass(Pass::Translucent), (Translucent, Clear, 0, 1.0, false)),
        (slab().with_light_blocking(Clear), (Custom, Clear, 0, 0.5, false)),
        (boxed([0.0; 3], [0.5, 2.0, 0.5]), (Custom, Clear, 0, 0.25, false)),
        (BlockType::cross(0), (Custom, Clear, 0, 1.0, true)),
        (BlockType::shape().with_quad(FLOOR, None, 0), (Custom, Clear, 0, 1.0 / 32.0, true)),
    ];
    let table = BlockTable::new(cases.iter().map(|case| case.0.clone())).unwrap();
    for (id, (_, expected)) in (0..).zip(cases) {
        let entry = table.entry(id).unwrap();
        let (blocking, light) = (entry.light_blocking, entry.lamp.0);
        let found = (table.kind(id), blocking, light, entry.volume(), entry.is_passable);
        assert_eq!(found, expected, "block {id}");
    }
    assert!(table.entry(15).is_none());
    assert_eq!(table.kind(15), Opaque);
}
