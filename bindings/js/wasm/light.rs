//! The exports behind JavaScript's `Lighter` class and its `ChunkLight`.

use bitvox_mesh::{BlockTable, ChunkLight, Face, Light, Lighter};

use crate::chunks::Chunks;
use crate::host::{report, send_array};
use crate::inputs::Inputs;

/// The lighter of one JavaScript `Lighter`, and its latest result.
#[derive(Default)]
pub struct LighterState {
    lighter: Lighter,
    pub light: ChunkLight,
}

fn to_bytes(light: Light) -> [u8; 2] {
    [light.sky, light.block]
}

#[unsafe(no_mangle)]
extern "C" fn lighter_new() -> Box<LighterState> {
    Box::default()
}

#[unsafe(no_mangle)]
extern "C" fn lighter_free(_: Box<LighterState>) {}

#[unsafe(no_mangle)]
extern "C" fn lighter_reach() -> usize {
    Lighter::REACH
}

#[unsafe(no_mangle)]
extern "C" fn lighter_light(
    state: &mut LighterState,
    inputs: &Inputs,
    table: &BlockTable,
    chunks_above: usize,
) {
    let LighterState { lighter, light } = state;
    report(|| {
        let chunks = Chunks::new(inputs)?;
        Ok(lighter.light_chunk(table, chunks_above, |offset| chunks.at(offset), light)?)
    });
}

/// Returns a voxel's sky light in the low byte, and its block light in the next.
#[unsafe(no_mangle)]
extern "C" fn light_get(state: &LighterState, x: i32, y: i32, z: i32) -> u32 {
    u16::from_le_bytes(to_bytes(state.light.get([x, y, z]))).into()
}

/// Sends the sky light and the block light at each corner of a face.
#[unsafe(no_mangle)]
extern "C" fn light_corners(state: &LighterState, x: i32, y: i32, z: i32, face: usize) {
    send_array(&state.light.corners([x, y, z], Face::ALL[face]).map(to_bytes));
}

/// Sends the sky light and the block light of each voxel and of the layer around them. x runs
/// fastest, then y, then z.
#[unsafe(no_mangle)]
extern "C" fn light_all(state: &LighterState) {
    let [width, height, depth] = state.light.size().map(|side| side as i32);
    let mut values = Vec::with_capacity(((width + 2) * (height + 2) * (depth + 2)) as usize);
    for z in -1..=depth {
        for y in -1..=height {
            values.extend((-1..=width).map(|x| to_bytes(state.light.get([x, y, z]))));
        }
    }
    send_array(&values);
}
