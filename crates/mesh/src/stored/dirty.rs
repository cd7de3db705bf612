//! Which chunks an edit affects.

/// The indices of the chunks to mesh again after `voxel` has changed, each once.
///
/// Chunk `[0, 0, 0]` starts at voxel `[0, 0, 0]`. A chunk is listed if it has a voxel within `reach`
/// of the changed one along every axis. Meshes read one voxel past their chunk, so their `reach` is
/// 1, which gives one to eight chunks.
///
/// ```
/// use bitvox_mesh::dirty_chunks;
///
/// assert!(dirty_chunks([5, 5, 5], [32; 3], 1).eq([[0, 0, 0]]));
/// assert!(dirty_chunks([0, 5, 5], [32; 3], 1).eq([[-1, 0, 0], [0, 0, 0]]));
/// ```
///
/// # Panics
/// If a side of `chunk_size` is 0.
pub fn dirty_chunks(
    voxel: [i32; 3],
    chunk_size: [usize; 3],
    reach: usize,
) -> impl Iterator<Item = [i32; 3]> + Clone {
    assert!(!chunk_size.contains(&0), "the chunk size {chunk_size:?} has a side of 0");
    let [along_x, along_y, along_z] = [0, 1, 2].map(|axis| {
        let reach = u32::try_from(reach).unwrap_or(u32::MAX);
        let side = i32::try_from(chunk_size[axis]).unwrap_or(i32::MAX);
        let first = voxel[axis].saturating_sub_unsigned(reach).div_euclid(side);
        first..=voxel[axis].saturating_add_unsigned(reach).div_euclid(side)
    });
    along_y.flat_map(move |y| {
        let along_x = along_x.clone();
        along_z.clone().flat_map(move |z| along_x.clone().map(move |x| [x, y, z]))
    })
}
