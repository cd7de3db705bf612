//! The exports behind JavaScript's `BlockTable` and `BlockMesher` classes.

use std::cell::RefCell;

use bitvox_mesh::{
    BlockMesh, BlockMesher, BlockTable, BlockType, BlockVertex, CollisionBoxes, Face,
    LightBlocking, Pass,
};

use crate::chunks::Chunks;
use crate::host::{report, send_array};
use crate::inputs::{Inputs, Slot};
use crate::light::LighterState;

/// Reads the list of numbers that `src/block-types.js` makes of a table's blocks.
struct BlockReader<'a>(&'a [f32]);

impl BlockReader<'_> {
    fn numbers<const N: usize>(&mut self) -> [f32; N] {
        let (numbers, rest) = self.0.split_first_chunk().expect("JavaScript wrote a whole block");
        self.0 = rest;
        *numbers
    }

    fn integer(&mut self) -> u16 {
        self.numbers::<1>()[0] as u16
    }

    fn layers(&mut self) -> [u16; 6] {
        self.numbers().map(|layer| layer as u16)
    }

    fn points<const N: usize, const AXES: usize>(&mut self) -> [[f32; AXES]; N] {
        [(); N].map(|()| self.numbers())
    }

    /// Reads one block, as steps that each start with their number. The numbers must match `Step`
    /// in `src/block-types.js`.
    fn block(&mut self) -> BlockType {
        use LightBlocking::{Bulky, Canopy, Clear, Solid};
        let mut block = BlockType::air();
        loop {
            block = match self.integer() {
                1 => BlockType::cube(self.layers()),
                2 => BlockType::cross(self.integer()),
                3 => BlockType::fluid(self.layers()),
                4 => block.with_box(self.numbers(), self.numbers(), self.layers()),
                5 => block.with_quad(self.points(), None, self.integer()),
                6 => block.with_quad(self.points(), Some(self.points()), self.integer()),
                7 => block.with_fluid(self.integer(), self.integer() as u8),
                8 => block.with_pass(Pass::ALL[usize::from(self.integer())]),
                9 => block.joined(),
                10 => block.with_light(self.integer() as u8),
                11 => block.with_light_blocking(
                    [Clear, Canopy, Bulky, Solid][usize::from(self.integer())],
                ),
                12 => {
                    let count = self.integer();
                    block.with_collision(&Vec::from_iter((0..count).map(|_| self.points())))
                }
                _ => return block,
            };
        }
    }
}

/// Builds a table from the `Slot::Kinds` buffer. Returns null if it reports an error.
#[unsafe(no_mangle)]
extern "C" fn table_new(inputs: &Inputs, blocks: usize) -> Option<Box<BlockTable>> {
    let mut reader = BlockReader(inputs.get(Slot::Kinds));
    let mut table = None;
    report(|| {
        table =
            Some(Box::new(BlockTable::new(Vec::from_iter((0..blocks).map(|_| reader.block())))?));
        Ok(())
    });
    table
}

#[unsafe(no_mangle)]
extern "C" fn table_free(_: Box<BlockTable>) {}

#[unsafe(no_mangle)]
extern "C" fn table_corners(table: &BlockTable) {
    send_array(table.corners());
}

/// Unpacks the block vertices in the `Slot::Ids` buffer, and sends an array for each attribute.
#[unsafe(no_mangle)]
extern "C" fn table_unpack(table: &BlockTable, inputs: &Inputs) {
    report(|| {
        let vertices = inputs.get::<BlockVertex>(Slot::Ids);
        let row = |&vertex: &BlockVertex| <[u32; 2]>::from(vertex)[1] as usize % (1 << 20);
        if let Some(index) = vertices.iter().position(|vertex| row(vertex) >= table.corners().len())
        {
            return Err(format!("vertex {index} was not meshed with this table").into());
        }
        let unpacked = Vec::from_iter(vertices.iter().map(|vertex| vertex.unpack(table)));
        send_array(&Vec::from_iter(unpacked.iter().map(|vertex| vertex.position)));
        send_array(&Vec::from_iter(unpacked.iter().map(|vertex| vertex.normal)));
        send_array(&Vec::from_iter(unpacked.iter().map(|vertex| vertex.uv)));
        send_array(&Vec::from_iter(unpacked.iter().map(|vertex| vertex.layer)));
        send_array(&Vec::from_iter(unpacked.iter().map(|vertex| vertex.occlusion)));
        send_array(&Vec::from_iter(unpacked.iter().map(|vertex| vertex.sky_light)));
        send_array(&Vec::from_iter(unpacked.iter().map(|vertex| vertex.block_light)));
        Ok(())
    });
}

thread_local! {
    /// The buffers that all tables reuse for collision boxes.
    static BOXES: RefCell<CollisionBoxes> = RefCell::default();
}

#[unsafe(no_mangle)]
extern "C" fn table_collision_boxes(table: &BlockTable, inputs: &Inputs) {
    report(|| {
        BOXES.with_borrow_mut(|boxes| {
            table.collision_boxes(Chunks::only(inputs)?, boxes)?;
            send_array(boxes.boxes());
            Ok(())
        })
    });
}

/// The mesher and the reusable output buffers of one JavaScript `BlockMesher`.
struct MesherState {
    mesher: BlockMesher,
    mesh: BlockMesh,
}

#[unsafe(no_mangle)]
extern "C" fn block_mesher_new(ao: bool, has_skirts: bool) -> Box<MesherState> {
    let mesher = BlockMesher::new().with_ao(ao).with_skirts(has_skirts);
    Box::new(MesherState { mesher, mesh: BlockMesh::default() })
}

#[unsafe(no_mangle)]
extern "C" fn block_mesher_free(_: Box<MesherState>) {}

/// Meshes a chunk. Sends the vertices of the three passes, then those of the six skirts.
#[unsafe(no_mangle)]
extern "C" fn block_mesher_mesh(
    state: &mut MesherState,
    inputs: &Inputs,
    table: &BlockTable,
    lighter: Option<&LighterState>,
) {
    let MesherState { mesher, mesh } = state;
    report(|| {
        let chunks = Chunks::new(inputs)?;
        let light = lighter.map(|lighter| &lighter.light);
        mesher.mesh_chunk(table, |offset| chunks.at(offset), light, mesh)?;
        for pass in Pass::ALL {
            send_array(mesh.vertices(pass));
        }
        for side in Face::ALL {
            send_array(mesh.skirt(side));
        }
        Ok(())
    });
}
