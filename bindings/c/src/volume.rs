//! The volume interface: meshes an array of any size in one call.

use std::ffi::c_void;

use bitvox_formats::volume::{Integer, Volume, VolumeBuffers, VolumeError};

use crate::error::{Error, Result, bad_value, bitvox_status, report};
use crate::pointers::{as_mut, as_optional, as_ref, as_slice, free_box, init_output, ptr_or_null};
use crate::triangles::bitvox_triangles;
use crate::voxels::bitvox_voxels;

/// Options for bitvox_mesh_volume(). Id 0 is air. All zeros, or a null pointer, means the defaults.
#[repr(C)]
#[derive(Default)]
pub struct bitvox_volume_options {
    /// Whether to compute ambient occlusion.
    pub ao: bool,
    /// The ids that are BITVOX_KIND_TRANSLUCENT, or null. Other ids, except 0, are opaque.
    pub translucent: *const u32,
    /// The length of `translucent`.
    pub translucent_count: usize,
    /// The size of a voxel along x, y and z. All zeros means the default, which is 1, 1, 1.
    pub spacing: [f32; 3],
}

/// The mesh of a volume. Free it with bitvox_surface_free().
#[repr(C)]
#[derive(Default)]
pub struct bitvox_surface {
    /// The vertex and index arrays. Voxel (0, 0, 0) is the box from the origin to `spacing`.
    pub triangles: bitvox_triangles,
    /// The number of indices of opaque triangles, which come first. The rest are translucent.
    pub opaque_index_count: usize,
    /// Private: owns the memory of the arrays. Do not change it.
    pub owner: *mut c_void,
}

/// Keeps the arrays of a `bitvox_surface` alive until the surface is freed.
struct Owner {
    _buffers: Box<dyn Send>,
    _ids: Vec<u32>,
}

/// Meshes a volume of any size, with no padding and with air all round it, on all cores.
///
/// The limits are 2^24 voxels along a side, 2^40 voxels in total, and 65,535 different ids besides
/// air. On failure `*surface` is empty.
///
/// # Safety
/// Each pointer is null or valid, and each array is as long as its count says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitvox_mesh_volume(
    voxels: *const bitvox_voxels,
    options: *const bitvox_volume_options,
    surface: *mut bitvox_surface,
) -> bitvox_status {
    // SAFETY: the caller guarantees that every pointer and length is valid.
    report(|| unsafe { mesh_volume(voxels, options, false, surface) })
}

/// As bitvox_mesh_volume(), but with no T-junctions, so the triangles draw without cracks in any
/// shader. Once equal positions are merged, the opaque triangles form a closed surface.
///
/// # Safety
/// Each pointer is null or valid, and each array is as long as its count says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitvox_mesh_watertight_volume(
    voxels: *const bitvox_voxels,
    options: *const bitvox_volume_options,
    surface: *mut bitvox_surface,
) -> bitvox_status {
    // SAFETY: the caller guarantees that every pointer and length is valid.
    report(|| unsafe { mesh_volume(voxels, options, true, surface) })
}

/// Frees a surface's arrays, and leaves it empty. A null pointer or an empty surface is ignored.
///
/// # Safety
/// Nothing uses the arrays again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitvox_surface_free(surface: *mut bitvox_surface) {
    // SAFETY: the caller guarantees that the pointer is null or valid, and `mesh` boxed the owner.
    unsafe {
        if let Ok(surface) = as_mut("surface", surface) {
            free_box(std::mem::take(surface).owner.cast::<Owner>());
        }
    }
}

/// Checks the arguments, and meshes the volume by the type of its ids.
///
/// # Safety
/// Each pointer is null or valid, and each array is as long as its count says.
unsafe fn mesh_volume(
    voxels: *const bitvox_voxels,
    options: *const bitvox_volume_options,
    is_watertight: bool,
    surface: *mut bitvox_surface,
) -> Result<()> {
    let defaults = bitvox_volume_options::default();
    // SAFETY: the caller guarantees that every pointer and length is valid.
    unsafe {
        let surface = init_output("surface", surface)?;
        let voxels = as_ref("voxels", voxels)?;
        let options = as_optional("options", options)?.unwrap_or(&defaults);
        let translucent = as_slice("translucent", options.translucent, options.translucent_count)?;
        *surface = match voxels.id_bytes {
            1 => mesh(voxels.ids::<u8>()?, voxels, options, translucent, is_watertight),
            2 => mesh(voxels.ids::<u16>()?, voxels, options, translucent, is_watertight),
            4 => mesh(voxels.ids::<u32>()?, voxels, options, translucent, is_watertight),
            other => Err(bad_value(format!("`id_bytes` is {other}, but must be 1, 2 or 4"))),
        }?;
    }
    Ok(())
}

fn mesh<T: Integer + TryFrom<u32> + Into<u32>>(
    ids: &[T],
    voxels: &bitvox_voxels,
    options: &bitvox_volume_options,
    translucent: &[u32],
    is_watertight: bool,
) -> Result<bitvox_surface> {
    let strides = voxels.strides.map(usize::cast_signed);
    if strides.iter().any(|stride| stride.is_negative()) {
        let message = format!("the strides are {strides:?}, but none may be negative");
        return Err(Error { status: bitvox_status::BadStrides, message });
    }
    let spacing = if options.spacing == [0.0; 3] { [1.0; 3] } else { options.spacing };
    let volume = Volume::new(ids, voxels.size, strides)?
        .with_ao(options.ao)
        .with_watertight(is_watertight)
        .with_translucent(translucent.iter().filter_map(|&id| T::try_from(id).ok()))
        .with_spacing(spacing)?;
    let buffers = volume.mesh()?.buffers()?;

    let VolumeBuffers { positions, normals, uvs, occlusion, indices, .. } = &buffers;
    let mut ids = Vec::new();
    ids.try_reserve_exact(buffers.ids.len()).map_err(|_| VolumeError::OutOfMemory)?;
    ids.extend(buffers.ids.iter().map(|&id| id.into()));
    let triangles = bitvox_triangles {
        vertex_count: positions.len(),
        positions: ptr_or_null(positions).cast(),
        normals: ptr_or_null(normals).cast(),
        uvs: ptr_or_null(uvs).cast(),
        ids: ptr_or_null(&ids),
        occlusion: ptr_or_null(occlusion),
        light: std::ptr::null(),
        index_count: indices.len(),
        indices: ptr_or_null(indices),
    };
    let opaque_index_count = buffers.opaque_indices;
    let owner = Box::new(Owner { _buffers: Box::new(buffers), _ids: ids });
    Ok(bitvox_surface { triangles, opaque_index_count, owner: Box::into_raw(owner).cast() })
}
