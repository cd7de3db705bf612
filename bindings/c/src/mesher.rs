//! The chunk interface, for game engines: meshes one chunk at a time into reused buffers.

use bitvox_mesh::{Mesh, Mesher, PackedVertices, Triangles, Voxels};

use crate::error::{Result, bitvox_status, report};
use crate::options::{bitvox_mesher_options, mesher_from_options};
use crate::pointers::{as_mut, as_ref, as_slice, create, free_box, init_output, ptr_or_null};
use crate::triangles::bitvox_triangles;
use crate::voxels::bitvox_voxels;
use crate::world::{bad_id_bytes, bitvox_position, bitvox_world, with_chunks};

/// A chunk mesher. It owns the mesh of the latest chunk. Only one thread may use it at a time.
pub struct bitvox_mesher {
    mesher: Mesher,
    mesh: Mesh,
    custom: Vec<bitvox_custom>,
    triangles: Triangles,
    vertices: PackedVertices,
}

/// A rectangle of merged voxel faces, packed into two words. To get its vertices in a shader, use
/// bitvox_unpack() in bitvox.wgsl, bitvox.glsl or bitvox.hlsl.
#[repr(C)]
pub struct bitvox_quad {
    /// Bits 0-5 are x, 6-11 are z and 12-17 are y of the quad's lowest voxel. Bits 18-23 are
    /// width - 1, and 24-29 are height - 1. Width runs along x and height along y, except that width
    /// runs along z on a quad that faces +x or -x, and height along z on one that faces +y or -y.
    pub shape: u32,
    /// Bits 0-7 are the id's low byte, 8-15 the ambient occlusion of the four corners, 16-18 the
    /// face direction, and 24-31 the id's high byte.
    pub look: u32,
}

/// A voxel whose kind is BITVOX_KIND_CUSTOM. It gets no quads, so you draw it yourself.
#[repr(C)]
pub struct bitvox_custom {
    /// The voxel's x, y and z, counted from the chunk's lowest voxel that is not padding.
    pub position: [u8; 3],
    /// The voxel's id.
    pub id: u16,
}

/// A chunk's mesh. Positions count from its lowest voxel that is not padding. An empty array is null.
#[repr(C)]
#[derive(Default)]
pub struct bitvox_chunk {
    /// The length of `quads`.
    pub quad_count: usize,
    /// The packed quads, sorted into the groups that `groups` describes.
    pub quads: *const bitvox_quad,
    /// For each quad, the light of the voxels in front of it. Null if you passed no light.
    pub light: *const u8,
    /// Group n is the quads from `groups[n]` to before `groups[n + 1]`. Groups 0 to 5 are opaque
    /// and face +x, -x, +y, -y, +z and -z. Groups 6 to 11 are translucent, in that order.
    pub groups: [usize; 13],
    /// The length of `custom`.
    pub custom_count: usize,
    /// The voxels whose kind is BITVOX_KIND_CUSTOM, in no fixed order.
    pub custom: *const bitvox_custom,
}

/// One corner of a quad. Read it with bitvox_unpack_vertex() in the shaders.
#[repr(C)]
pub struct bitvox_packed_vertex {
    /// The x, y and z, each from 0 to 64.
    pub position: [u8; 3],
    /// The light of the voxels in front of the quad, or 0 if you passed no light.
    pub light: u8,
    /// The quad's `look`, with the number of the corner in bits 20 and 21.
    pub look: u32,
}

/// Four vertices for each quad, whose triangles are 0 1 2 and 0 2 3.
#[repr(C)]
#[derive(Default)]
pub struct bitvox_packed_vertices {
    /// The length of `vertices`.
    pub vertex_count: usize,
    /// The number of vertices of opaque quads, which come first. The rest are translucent.
    pub opaque_vertex_count: usize,
    /// The vertices, or null if there are none.
    pub vertices: *const bitvox_packed_vertex,
}

/// Creates a mesher. Free it with bitvox_mesher_free(). On failure `*mesher` is null.
///
/// # Safety
/// Each pointer is null or valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitvox_mesher_new(
    options: *const bitvox_mesher_options,
    mesher: *mut *mut bitvox_mesher,
) -> bitvox_status {
    // SAFETY: the caller guarantees that every pointer is null or valid.
    unsafe {
        create("mesher", mesher, || {
            Ok(bitvox_mesher {
                mesher: mesher_from_options(options)?,
                mesh: Mesh::default(),
                custom: Vec::new(),
                triangles: Triangles::default(),
                vertices: PackedVertices::default(),
            })
        })
    }
}

/// Meshes up to 62 x 62 x 62 voxels inside one layer of padding, which holds their neighbours.
/// The size includes the padding, so each side is from 3 to 64.
///
/// `light` is null, or `light_count` bytes laid out like the ids. A face takes the byte of the
/// voxel in front of it, and merges only with faces that have the same light.
///
/// The arrays in `*chunk` belong to the mesher, and are valid until it meshes again or is freed.
/// Once they are large enough, this function allocates nothing. On failure `*chunk` is empty.
///
/// # Safety
/// Each pointer is null or valid, and each array is as long as its count says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitvox_mesher_mesh(
    mesher: *mut bitvox_mesher,
    voxels: *const bitvox_voxels,
    light: *const u8,
    light_count: usize,
    chunk: *mut bitvox_chunk,
) -> bitvox_status {
    report(|| {
        // SAFETY: the caller guarantees that every pointer and length is valid.
        unsafe {
            let chunk = init_output("chunk", chunk)?;
            let mesher = as_mut("mesher", mesher)?;
            let input = as_ref("voxels", voxels)?;
            let mut voxels = match input.id_bytes {
                1 => Voxels::new(input.ids::<u8>()?, input.size, input.strides)?,
                2 => Voxels::new(input.ids::<u16>()?, input.size, input.strides)?,
                other => return Err(bad_id_bytes(other)),
            };
            let light_levels = as_slice("light", light, light_count)?;
            if !light.is_null() {
                voxels = voxels.with_light(light_levels)?;
            }
            mesher.mesher.mesh_voxels(voxels, &mut mesher.mesh);
            *chunk = mesher.chunk();
        }
        Ok(())
    })
}

/// Meshes the stored chunk at `index`. The 26 chunks around it are read too, so the result is that
/// of a padded array. `*chunk` is as for bitvox_mesher_mesh().
///
/// # Safety
/// Each pointer is null or valid, and so are the chunks that `world` describes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitvox_mesher_mesh_chunk(
    mesher: *mut bitvox_mesher,
    world: *const bitvox_world,
    index: bitvox_position,
    chunk: *mut bitvox_chunk,
) -> bitvox_status {
    // SAFETY: the caller guarantees that every pointer and length is valid.
    report(|| unsafe {
        let chunk = init_output("chunk", chunk)?;
        let state = as_mut("mesher", mesher)?;
        with_chunks(world, index, |chunk_at| state.mesher.mesh_chunk(chunk_at, &mut state.mesh))?;
        *chunk = state.chunk();
        Ok(())
    })
}

/// Meshes the skirts of the stored chunk at `index`: the faces on its border that opaque neighbours
/// hide. Groups 0 to 5 are the skirts of its six sides. Draw one while the chunk on that side is
/// drawn at another level of detail, and the seam has no gap.
///
/// The skirts take the place of the latest chunk, and `*skirts` is as for bitvox_mesher_mesh().
///
/// # Safety
/// Each pointer is null or valid, and so are the chunks that `world` describes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitvox_mesher_mesh_skirts(
    mesher: *mut bitvox_mesher,
    world: *const bitvox_world,
    index: bitvox_position,
    skirts: *mut bitvox_chunk,
) -> bitvox_status {
    // SAFETY: the caller guarantees that every pointer and length is valid.
    report(|| unsafe {
        let skirts = init_output("skirts", skirts)?;
        let state = as_mut("mesher", mesher)?;
        with_chunks(world, index, |chunk_at| state.mesher.mesh_skirts(chunk_at, &mut state.mesh))?;
        *skirts = state.chunk();
        Ok(())
    })
}

/// Converts the latest chunk's quads into vertices of 8 bytes, in the same order.
///
/// The array belongs to the mesher, and is valid until it packs vertices again or is freed.
///
/// # Safety
/// Each pointer is null or valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitvox_mesher_packed_vertices(
    mesher: *mut bitvox_mesher,
    vertices: *mut bitvox_packed_vertices,
) -> bitvox_status {
    // SAFETY: the caller guarantees that every pointer is null or valid.
    report(|| unsafe {
        let output = init_output("vertices", vertices)?;
        let bitvox_mesher { mesh, vertices, .. } = as_mut("mesher", mesher)?;
        vertices.fill(mesh);
        *output = bitvox_packed_vertices {
            vertex_count: vertices.all().len(),
            opaque_vertex_count: vertices.opaque().len(),
            vertices: ptr_or_null(vertices.all()).cast(),
        };
        Ok(())
    })
}

/// Converts the latest chunk's quads into vertex arrays, in the same order. Draw `*opaque` first,
/// then blend `*translucent` over it.
///
/// The arrays belong to the mesher, and are valid until it makes triangles again or is freed.
///
/// # Safety
/// Each pointer is null or valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitvox_mesher_triangles(
    mesher: *mut bitvox_mesher,
    opaque: *mut bitvox_triangles,
    translucent: *mut bitvox_triangles,
) -> bitvox_status {
    // SAFETY: the caller guarantees that every pointer is null or valid.
    report(|| unsafe { fill_triangles(mesher, false, opaque, translucent) })
}

/// As bitvox_mesher_triangles(), but with no T-junctions, so the triangles draw without cracks in any
/// shader. They match those of any neighbouring chunk that is watertight too.
///
/// # Safety
/// Each pointer is null or valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitvox_mesher_watertight_triangles(
    mesher: *mut bitvox_mesher,
    opaque: *mut bitvox_triangles,
    translucent: *mut bitvox_triangles,
) -> bitvox_status {
    // SAFETY: the caller guarantees that every pointer is null or valid.
    report(|| unsafe { fill_triangles(mesher, true, opaque, translucent) })
}

/// Frees a mesher and its arrays. Does nothing if `mesher` is null.
///
/// # Safety
/// Nothing uses the mesher or its arrays again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitvox_mesher_free(mesher: *mut bitvox_mesher) {
    // SAFETY: the pointer came from `bitvox_mesher_new`, and the caller gives it up.
    unsafe { free_box(mesher) }
}

/// Converts a mesher's latest quads into vertex arrays.
///
/// # Safety
/// Each pointer is null or valid.
unsafe fn fill_triangles(
    mesher: *mut bitvox_mesher,
    is_watertight: bool,
    opaque: *mut bitvox_triangles,
    translucent: *mut bitvox_triangles,
) -> Result<()> {
    // SAFETY: the caller guarantees that every pointer is null or valid. The two outputs may alias,
    // so no reference to either is kept.
    unsafe {
        init_output("opaque", opaque)?;
        init_output("translucent", translucent)?;
        let bitvox_mesher { mesh, triangles, .. } = as_mut("mesher", mesher)?;
        *triangles = std::mem::take(triangles).with_watertight(is_watertight);
        triangles.fill(mesh);
        opaque.write(triangles.opaque().into());
        translucent.write(triangles.translucent().into());
    }
    Ok(())
}

impl bitvox_mesher {
    /// Describes the latest mesh.
    fn chunk(&mut self) -> bitvox_chunk {
        let Self { mesh, custom, .. } = self;
        custom.clear();
        custom.extend(mesh.custom().iter().map(|&(position, id)| bitvox_custom { position, id }));

        bitvox_chunk {
            quad_count: mesh.quads().len(),
            quads: ptr_or_null(mesh.quads()).cast(),
            light: ptr_or_null(mesh.light()),
            groups: mesh.group_offsets(),
            custom_count: custom.len(),
            custom: ptr_or_null(custom),
        }
    }
}
