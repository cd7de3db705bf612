//! Meshes stored chunks of blocks into vertices, in three passes.

use bitvox_mesh::{BlockAttributes, BlockMesh, BlockMesher, BlockVertex, Face, Pass};

use crate::block_table::bitvox_block_table;
use crate::error::{bad_value, bitvox_status, report};
use crate::light::bitvox_chunk_light;
use crate::pointers::{
    as_mut, as_mut_slice, as_optional, as_ref, as_slice, create, free_box, init_output, ptr_or_null,
};
use crate::world::{bitvox_position, bitvox_world, with_chunks};

/// A mesher for blocks with shapes, textures and fluids. It owns the mesh of the latest chunk. Only
/// one thread may use it at a time.
pub struct bitvox_block_mesher {
    mesher: BlockMesher,
    mesh: BlockMesh,
}

/// Options for bitvox_block_mesher_new(). With all zeros or a null pointer, there is ambient
/// occlusion and there are no skirts.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct bitvox_block_mesher_options {
    /// Whether to leave out ambient occlusion.
    pub no_ao: bool,
    /// Whether to make skirts. Only worlds with levels of detail need them.
    pub skirts: bool,
}

/// One corner of a block's face. Read it with bitvox_unpack_block() in the shaders, or with
/// bitvox_unpack_block_vertices().
#[repr(C)]
pub struct bitvox_packed_block_vertex {
    /// Bits 0-6 are x, 7-13 are y and 14-20 are z of a cell. Bits 21-23 are how far a fluid's surface
    /// drops, in ninths of a block, and 24-31 are the sky light.
    pub place: u32,
    /// Bits 0-19 are a row of bitvox_block_corners, 20-23 the ambient occlusion and 24-31 the block
    /// light.
    pub look: u32,
}

/// The vertices of one draw: four for each quad, whose triangles are 0 1 2 and 0 2 3.
#[repr(C)]
#[derive(Default)]
pub struct bitvox_block_vertices {
    /// The length of `vertices`.
    pub vertex_count: usize,
    /// The vertices, or null if there are none.
    pub vertices: *const bitvox_packed_block_vertex,
}

impl From<&[BlockVertex]> for bitvox_block_vertices {
    fn from(vertices: &[BlockVertex]) -> Self {
        Self { vertex_count: vertices.len(), vertices: ptr_or_null(vertices).cast() }
    }
}

/// The mesh of a chunk of blocks. Positions count from the chunk's lowest corner.
#[repr(C)]
#[derive(Default)]
pub struct bitvox_block_mesh {
    /// The vertices of each bitvox_pass.
    pub passes: [bitvox_block_vertices; 3],
    /// The skirts of the sides towards +x, -x, +y, -y, +z and -z. Draw one in the opaque pass while
    /// the chunk on its side is drawn at another level of detail.
    pub skirts: [bitvox_block_vertices; 6],
}

/// A block vertex as plain attributes, for engines with stock shaders.
#[repr(C)]
pub struct bitvox_block_attributes {
    /// The position in blocks, from the lowest corner of the chunk.
    pub position: [f32; 3],
    /// The unit normal.
    pub normal: [f32; 3],
    /// The texture coordinates, from the top left. The texture must repeat.
    pub uv: [f32; 2],
    /// The layer of the texture array.
    pub layer: u32,
    /// Ambient occlusion, from 0 (dark) to 1 (open).
    pub occlusion: f32,
    /// The light from the sky, from 0 to 1.
    pub sky_light: f32,
    /// The light from blocks that emit it, from 0 to 1.
    pub block_light: f32,
}

const _: () = assert!(size_of::<bitvox_block_attributes>() == size_of::<BlockAttributes>());

/// Creates a block mesher. Free it with bitvox_block_mesher_free(). On failure `*mesher` is null.
///
/// # Safety
/// Each pointer is null or valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitvox_block_mesher_new(
    options: *const bitvox_block_mesher_options,
    mesher: *mut *mut bitvox_block_mesher,
) -> bitvox_status {
    // SAFETY: the caller guarantees that every pointer is null or valid.
    unsafe {
        create("mesher", mesher, || {
            let options = as_optional("options", options)?.copied().unwrap_or_default();
            let mesher = BlockMesher::new().with_ao(!options.no_ao).with_skirts(options.skirts);
            Ok(bitvox_block_mesher { mesher, mesh: BlockMesh::default() })
        })
    }
}

/// Meshes the chunk at `index`. The 26 chunks around it are read too.
///
/// With the chunk's `light`, each vertex gets smooth light. If `light` is null, each has full sky
/// light and no block light.
///
/// The arrays in `*mesh` belong to the mesher, and are valid until it meshes again or is freed. On
/// failure `*mesh` is empty.
///
/// # Safety
/// Each pointer is null or valid, and so are the chunks that `world` describes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitvox_block_mesher_mesh_chunk(
    mesher: *mut bitvox_block_mesher,
    table: *const bitvox_block_table,
    world: *const bitvox_world,
    index: bitvox_position,
    light: *const bitvox_chunk_light,
    mesh: *mut bitvox_block_mesh,
) -> bitvox_status {
    report(|| {
        // SAFETY: the caller guarantees that every pointer and length is valid.
        unsafe {
            let output = init_output("mesh", mesh)?;
            let bitvox_block_mesher { mesher, mesh } = as_mut("mesher", mesher)?;
            let table = &as_ref("table", table)?.0;
            let light = as_optional("light", light)?.map(|light| &light.0);
            with_chunks(world, index, |chunk_at| mesher.mesh_chunk(table, chunk_at, light, mesh))?;
            output.passes = Pass::ALL.map(|pass| mesh.vertices(pass).into());
            output.skirts = Face::ALL.map(|face| mesh.skirt(face).into());
        }
        Ok(())
    })
}

/// Writes the attributes of `vertex_count` vertices that were meshed with `table`.
///
/// # Safety
/// Each pointer is null or valid, and both arrays have room for `vertex_count` elements.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitvox_unpack_block_vertices(
    table: *const bitvox_block_table,
    vertices: *const bitvox_packed_block_vertex,
    vertex_count: usize,
    attributes: *mut bitvox_block_attributes,
) -> bitvox_status {
    report(|| {
        // SAFETY: the caller guarantees that every pointer and length is valid. The C structs have
        // the layouts of the Rust ones, for which any bits are valid.
        unsafe {
            let table = &as_ref("table", table)?.0;
            let vertices = as_slice::<BlockVertex>("vertices", vertices.cast(), vertex_count)?;
            let attributes =
                as_mut_slice::<BlockAttributes>("attributes", attributes.cast(), vertex_count)?;
            let rows = table.corners().len();
            for (index, (&vertex, output)) in vertices.iter().zip(attributes).enumerate() {
                let row = <[u32; 2]>::from(vertex)[1] as usize % (1 << 20);
                if row >= rows {
                    return Err(bad_value(format!(
                        "`vertices[{index}]` needs row {row} of the corners, but the table has {rows} rows"
                    )));
                }
                output.write(vertex.unpack(table));
            }
        }
        Ok(())
    })
}

/// Frees a block mesher and its arrays. Does nothing if `mesher` is null.
///
/// # Safety
/// Nothing uses the mesher or its arrays again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitvox_block_mesher_free(mesher: *mut bitvox_block_mesher) {
    // SAFETY: the pointer came from `bitvox_block_mesher_new`, and the caller gives it up.
    unsafe { free_box(mesher) }
}
