//! A whole volume in one call.

use std::ffi::c_void;

use bitvox::{Integer, Volume, VolumeBuffers, VolumeError};

use crate::error::{Error, Result, bad_value, bitvox_status, report};
use crate::pointers::{array, free, output, shared, start, unique};
use crate::triangles::bitvox_triangles;
use crate::voxels::bitvox_voxels;

/// How to mesh a volume. Id 0 is air. All zeros, or a null pointer, means the defaults.
#[repr(C)]
#[derive(Default)]
pub struct bitvox_volume_options {
    /// Whether to work out ambient occlusion.
    pub ao: bool,
    /// The ids that are BITVOX_KIND_TRANSLUCENT, or null. The rest are opaque.
    pub translucent: *const u32,
    /// The length of `translucent`.
    pub translucent_count: usize,
    /// The size of a voxel along x, y and z. Three zeros mean three ones.
    pub spacing: [f32; 3],
}

/// The mesh of a volume, to be freed with bitvox_surface_free().
#[repr(C)]
#[derive(Default)]
pub struct bitvox_surface {
    /// Voxel (0, 0, 0) is the box from 0 to the spacing.
    pub triangles: bitvox_triangles,
    /// How many of the first indices are opaque. The rest are translucent.
    pub opaque_index_count: usize,
    /// What holds the arrays. Leave it as it is.
    pub owner: *mut c_void,
}

struct Owner {
    _buffers: Box<dyn Send>,
    _ids: Vec<u32>,
}

/// Meshes a volume of any size, with no padding and with air all round it, on all cores.
///
/// A side may be up to 2^24 voxels and the whole 2^40, with 65,535 different ids besides air. On
/// failure `*surface` is empty.
///
/// # Safety
/// Each pointer is null or valid, and each array is as long as its count says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitvox_mesh_volume(
    voxels: *const bitvox_voxels,
    options: *const bitvox_volume_options,
    surface: *mut bitvox_surface,
) -> bitvox_status {
    report(|| {
        let defaults = bitvox_volume_options::default();
        // SAFETY: the caller promises every pointer and length.
        unsafe {
            let (surface, voxels) = (output("surface", surface)?, shared("voxels", voxels)?);
            let options = if options.is_null() { &defaults } else { shared("options", options)? };
            let translucent = array("translucent", options.translucent, options.translucent_count)?;
            *surface = match voxels.id_bytes {
                1 => mesh(voxels.ids::<u8>()?, voxels, options, translucent),
                2 => mesh(voxels.ids::<u16>()?, voxels, options, translucent),
                4 => mesh(voxels.ids::<u32>()?, voxels, options, translucent),
                other => Err(bad_value(format!("`id_bytes` is {other}, but must be 1, 2 or 4"))),
            }?;
        }
        Ok(())
    })
}

/// Frees a surface's arrays, and leaves it empty. A null pointer or an empty surface is ignored.
///
/// # Safety
/// Nothing uses the arrays again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitvox_surface_free(surface: *mut bitvox_surface) {
    // SAFETY: the caller promises the pointer, and `mesh` made its owner.
    unsafe {
        if let Ok(surface) = unique("surface", surface) {
            free(std::mem::take(surface).owner.cast::<Owner>());
        }
    }
}

fn mesh<T: Integer + TryFrom<u32> + Into<u32>>(
    ids: &[T],
    &bitvox_voxels { size, strides, .. }: &bitvox_voxels,
    options: &bitvox_volume_options,
    translucent: &[u32],
) -> Result<bitvox_surface> {
    let signed = strides.map(usize::cast_signed);
    if signed.iter().any(|stride| stride.is_negative()) {
        let message = format!("the strides are {signed:?}, but none may be negative");
        return Err(Error(bitvox_status::BadStrides, message));
    }
    let spacing = if options.spacing == [0.0; 3] { [1.0; 3] } else { options.spacing };
    let volume = Volume::new(ids, size, signed)?
        .with_ao(options.ao)
        .with_translucent(translucent.iter().filter_map(|&id| T::try_from(id).ok()))
        .with_spacing(spacing)?;
    let buffers = volume.mesh()?.buffers()?;

    let VolumeBuffers { positions, normals, uvs, occlusion, indices, .. } = &buffers;
    let mut ids = Vec::new();
    ids.try_reserve_exact(buffers.ids.len()).map_err(|_| VolumeError::OutOfMemory)?;
    ids.extend(buffers.ids.iter().map(|&id| id.into()));
    let triangles = bitvox_triangles {
        vertex_count: positions.len(),
        positions: start(positions).cast(),
        normals: start(normals).cast(),
        uvs: start(uvs).cast(),
        ids: start(&ids),
        occlusion: start(occlusion),
        light: std::ptr::null(),
        index_count: indices.len(),
        indices: start(indices),
    };
    let opaque_index_count = buffers.opaque_indices;
    let owner = Box::new(Owner { _buffers: Box::new(buffers), _ids: ids });
    Ok(bitvox_surface { triangles, opaque_index_count, owner: Box::into_raw(owner).cast() })
}
