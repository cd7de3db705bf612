//! The engine's path: one padded chunk at a time, into reused buffers.

use bitvox::{Face, Mesh, Mesher, Triangles, Voxels};

use crate::error::{bad_value, bitvox_status, report};
use crate::options::{self, bitvox_mesher_options};
use crate::pointers::{array, free, output, shared, start, unique};
use crate::triangles::bitvox_triangles;
use crate::voxels::bitvox_voxels;

/// Meshes chunks, and owns the latest one's mesh. One thread may use it at a time.
pub struct bitvox_mesher {
    mesher: Mesher,
    mesh: Mesh,
    custom: Vec<bitvox_custom>,
    triangles: Triangles,
}

/// A rectangle of faces that look alike. bitvox.glsl and bitvox.hlsl make its vertices.
#[repr(C)]
pub struct bitvox_quad {
    /// Bits 0-5 x, 6-11 z, 12-17 y of its lowest voxel; 18-23 width - 1; 24-29 height - 1.
    /// Width runs along x and height along y, and z takes the place of the one that it looks along.
    pub shape: u32,
    /// Bits 0-7 the id's low byte, 8-15 occlusion, 16-18 the face, 24-31 the id's high byte.
    pub look: u32,
}

/// A voxel of BITVOX_KIND_CUSTOM, for you to draw.
#[repr(C)]
pub struct bitvox_custom {
    /// x, y and z.
    pub position: [u8; 3],
    /// What it is made of.
    pub id: u16,
}

/// A chunk's mesh. Positions count from the first voxel inside the padding. An empty array is null.
#[repr(C)]
#[derive(Default)]
pub struct bitvox_chunk {
    /// Of `quads`.
    pub quad_count: usize,
    /// In the order of `groups`.
    pub quads: *const bitvox_quad,
    /// For each quad, the light in front of it. Null if none was given.
    pub light: *const u8,
    /// Group n is the quads from `groups[n]` to before `groups[n + 1]`. Groups 0 to 5 are opaque
    /// and look along +x, -x, +y, -y, +z and -z. Groups 6 to 11 are translucent, in that order.
    pub groups: [usize; 13],
    /// Of `custom`.
    pub custom_count: usize,
    /// In no fixed order.
    pub custom: *const bitvox_custom,
}

/// Makes a mesher, to be freed with bitvox_mesher_free(). On failure `*mesher` is null.
///
/// # Safety
/// Each pointer is null or valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitvox_mesher_new(
    options: *const bitvox_mesher_options,
    mesher: *mut *mut bitvox_mesher,
) -> bitvox_status {
    report(|| {
        // SAFETY: the caller promises both pointers.
        let (made, mesher) = unsafe { (output("mesher", mesher)?, options::mesher(options)?) };
        let (mesh, custom, triangles) = Default::default();
        *made = Box::into_raw(Box::new(bitvox_mesher { mesher, mesh, custom, triangles }));
        Ok(())
    })
}

/// Meshes up to 62 x 62 x 62 voxels inside one layer of padding, which holds their neighbours.
/// The size includes the padding, so each side is from 3 to 64.
///
/// `light` is null, or `light_count` bytes laid out like the ids. A face takes the byte of the
/// voxel in front of it, and merges only with faces that take the same.
///
/// The arrays in `*chunk` are the mesher's, and last until it meshes again or is freed. Once
/// they have grown to fit, nothing is allocated. On failure `*chunk` is empty.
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
        // SAFETY: the caller promises every pointer and length.
        let (chunk, mesher, voxels, bytes) = unsafe {
            let (chunk, mesher) = (output("chunk", chunk)?, unique("mesher", mesher)?);
            let given @ &bitvox_voxels { size, strides, .. } = shared("voxels", voxels)?;
            let voxels = match given.id_bytes {
                1 => Voxels::new(given.ids::<u8>()?, size, strides)?,
                2 => Voxels::new(given.ids::<u16>()?, size, strides)?,
                other => Err(bad_value(format!("`id_bytes` is {other}, but must be 1 or 2")))?,
            };
            (chunk, mesher, voxels, array("light", light, light_count)?)
        };
        *chunk = mesher.mesh(if light.is_null() { voxels } else { voxels.with_light(bytes)? });
        Ok(())
    })
}

/// Turns the latest chunk's quads into vertex arrays, in the same order: those to draw first, and
/// those to blend over them.
///
/// The arrays are the mesher's, and last until it makes triangles again or is freed.
///
/// # Safety
/// Each pointer is null or valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitvox_mesher_triangles(
    mesher: *mut bitvox_mesher,
    opaque: *mut bitvox_triangles,
    translucent: *mut bitvox_triangles,
) -> bitvox_status {
    report(|| {
        // SAFETY: the caller promises every pointer. The two results may be one place, so each
        // is borrowed only to be written.
        unsafe {
            output("opaque", opaque)?;
            output("translucent", translucent)?;
            let bitvox_mesher { mesh, triangles, .. } = unique("mesher", mesher)?;
            triangles.fill(mesh);
            opaque.write(triangles.opaque().into());
            translucent.write(triangles.translucent().into());
        }
        Ok(())
    })
}

/// Frees a mesher and its arrays. Null is ignored.
///
/// # Safety
/// Nothing uses them again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitvox_mesher_free(mesher: *mut bitvox_mesher) {
    // SAFETY: it came from `bitvox_mesher_new`, and the caller gives it up.
    unsafe { free(mesher) }
}

impl bitvox_mesher {
    fn mesh(&mut self, voxels: Voxels) -> bitvox_chunk {
        let Self { mesher, mesh, custom, .. } = self;
        mesher.mesh_voxels(voxels, mesh);
        custom.clear();
        custom.extend(mesh.custom().iter().map(|&(position, id)| bitvox_custom { position, id }));

        let halves = [Mesh::opaque, Mesh::translucent];
        let mut groups = [0; 13];
        for group in 0..12 {
            groups[group + 1] = groups[group] + halves[group / 6](mesh, Face::ALL[group % 6]).len();
        }
        bitvox_chunk {
            quad_count: mesh.quads().len(),
            quads: start(mesh.quads()).cast(),
            light: start(mesh.light()),
            groups,
            custom_count: custom.len(),
            custom: start(custom),
        }
    }
}
