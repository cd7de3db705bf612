//! Expands quads to vertices of 8 bytes, a vector of quads at a time.
//!
//! Each lane holds one quad. A vertex's position has a byte for each axis, so adding the quad's
//! width or height, shifted to the right byte, walks round its corners. Three rounds of interleaving
//! then turn the eight vectors (two words for each of four corners) into consecutive vertices.

use std::fmt;

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
use fearless_simd::dispatch;
use fearless_simd::prelude::*;

use crate::{Face, InstructionSet, Mesh, Opacity, Quad};

/// The most quads in a vector, which is with AVX-512.
const MAX_LANES: usize = 16;
/// The position of the corner's number in a vertex's second word.
const CORNER_SHIFT: u32 = 20;

/// One corner of a quad in two `u32`s, with everything that a shader needs to draw it.
///
/// ```text
/// word 0   bits 0–7 x    8–15 y    16–23 z    24–31 light
/// word 1   the second word of the Quad (id, ambient occlusion and face), and
///          bits 20–21 the corner's index in Quad::corners
/// ```
///
/// [`PackedVertices`] makes them, and `bitvox_unpack_vertex` in [`shaders`](crate::shaders) reads
/// them.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C, align(8))]
pub struct PackedVertex {
    position: [u8; 3],
    light: u8,
    attributes: u32,
}

impl PackedVertex {
    /// The position as `[x, y, z]`, each from 0 to 64.
    #[inline]
    pub fn position(self) -> [u8; 3] {
        self.position
    }

    /// The direction in which its quad looks.
    #[inline]
    pub fn face(self) -> Face {
        self.quad_attributes().face()
    }

    /// The id of its quad.
    #[inline]
    pub fn id(self) -> u16 {
        self.quad_attributes().id()
    }

    /// Which of its quad's [`corners`](Quad::corners) it is, from 0 to 3.
    #[inline]
    pub fn corner(self) -> usize {
        (self.attributes >> CORNER_SHIFT & 3) as usize
    }

    /// The ambient occlusion, from 0 (dark) to 3 (open).
    #[inline]
    pub fn ao(self) -> u8 {
        self.quad_attributes().ao()[self.corner()]
    }

    /// Its quad's [`Mesh::light`], or 0 if the voxels had none.
    #[inline]
    pub fn light(self) -> u8 {
        self.light
    }

    /// A quad that has this vertex's id, ambient occlusion and face, but not its position.
    #[inline]
    fn quad_attributes(self) -> Quad {
        bytemuck::cast([0, self.attributes])
    }
}

impl fmt::Debug for PackedVertex {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PackedVertex")
            .field("position", &self.position)
            .field("face", &self.face())
            .field("corner", &self.corner())
            .field("id", &self.id())
            .field("ao", &self.ao())
            .field("light", &self.light)
            .finish()
    }
}

/// A [`Mesh`] as four [`PackedVertex`]es for each quad: 32 bytes, and no storage buffer.
///
/// Reuse one for many meshes, and it stops allocating. All meshes can share one index buffer, made
/// by [`quad_indices`](crate::quad_indices).
///
/// ```
/// use bitvox_mesh::{Algorithm, Mesh, Mesher, PackedVertices, PaddedChunk};
///
/// let one_voxel = PaddedChunk::from_fn(|x, y, z| u8::from([x, y, z] == [1, 1, 1]));
/// let (mut mesh, mut vertices) = (Mesh::default(), PackedVertices::default());
/// Mesher::new(Algorithm::BinaryGreedy).mesh(&one_voxel, &mut mesh);
/// vertices.fill(&mesh);
///
/// let bytes: &[u8] = bytemuck::cast_slice(vertices.opaque());
/// assert_eq!(bytes.len(), 6 * 4 * 8);
/// assert_eq!(vertices.opaque()[0].position(), [1, 0, 0]);
/// ```
#[derive(Clone, Default)]
pub struct PackedVertices {
    /// The vertices, followed by room for a vector that is only partly used. It never shrinks.
    storage: Vec<CacheLine>,
    opaque_quads: usize,
    quads: usize,
    instructions: InstructionSet,
}

/// The vertices of two quads. Stores that straddle cache lines would take twice as long.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct CacheLine([u64; 8]);

impl PackedVertices {
    /// Chooses the vector instructions, for tests and comparisons.
    #[must_use]
    pub fn with_instruction_set(self, instructions: InstructionSet) -> Self {
        Self { instructions, ..self }
    }

    /// Replaces the contents with the quads of `mesh`.
    pub fn fill(&mut self, mesh: &Mesh) {
        self.quads = mesh.quads().len();
        self.opaque_quads = mesh.group_range(Opacity::Translucent.group(Face::ALL[0])).start;
        let lines = (self.quads + MAX_LANES).div_ceil(2);
        if self.storage.len() < lines {
            self.storage.resize(lines, CacheLine::zeroed());
        }
        let out = cast_slice_mut(&mut self.storage);
        dispatch!(self.instructions.isa, simd => expand_mesh(simd, mesh, out));
    }

    /// All vertices. Vertices `4 * n` to `4 * n + 3` belong to the `n`th of [`Mesh::quads`], in the
    /// order of [`Quad::vertices`].
    #[inline]
    pub fn all(&self) -> &[PackedVertex] {
        &cast_slice(&self.storage)[..4 * self.quads]
    }

    /// The vertices of the opaque quads. Draw them first, without blending.
    #[inline]
    pub fn opaque(&self) -> &[PackedVertex] {
        &self.all()[..4 * self.opaque_quads]
    }

    /// The vertices of the translucent quads, to blend over the opaque ones.
    #[inline]
    pub fn translucent(&self) -> &[PackedVertex] {
        &self.all()[4 * self.opaque_quads..]
    }
}

impl fmt::Debug for PackedVertices {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.all()).finish()
    }
}

/// Writes the vertices of every quad. A group's last vector runs on into the next group, whose
/// vertices are written afterwards.
#[inline(always)]
fn expand_mesh<S: Simd>(simd: S, mesh: &Mesh, out: &mut [u64]) {
    let lanes = S::u32s::LEN;
    let quads = mesh.quads();
    let light = mesh.light();
    for group in 0..12 {
        let face = Face::ALL[group % 6];
        let range = mesh.group_range(group);
        let mut first = range.start;
        while first < range.end {
            let mut spare_quads = [Quad::zeroed(); MAX_LANES];
            let quads = whole_vector(&quads[first..], &mut spare_quads[..lanes]);
            let mut lights = S::u32s::splat(simd, 0);
            if !light.is_empty() {
                let mut spare_light = [0; MAX_LANES];
                let light = whole_vector(&light[first..], &mut spare_light[..lanes]);
                lights = S::u32s::from_fn(simd, |lane| light[lane].into());
            }
            expand_vector(simd, quads, lights, face, &mut out[4 * first..][..4 * lanes]);
            first += lanes;
        }
    }
}

/// The first `spare.len()` of `items`. If there are fewer, they are copied to `spare`.
#[inline(always)]
fn whole_vector<'a, T: Copy>(items: &'a [T], spare: &'a mut [T]) -> &'a [T] {
    if items.len() >= spare.len() {
        return &items[..spare.len()];
    }
    spare[..items.len()].copy_from_slice(items);
    spare
}

/// Writes the vertices of one vector of quads, which all look along `face`.
#[inline(always)]
fn expand_vector<S: Simd>(simd: S, quads: &[Quad], light: S::u32s, face: Face, out: &mut [u64]) {
    let (low, high) = cast_slice::<_, u32>(quads).split_at(S::u32s::LEN);
    let (shape, attributes) =
        S::u32s::from_slice(simd, low).deinterleave(S::u32s::from_slice(simd, high));

    // Spread x, y and z to a byte each, and step to the far side of the voxel if the face is there.
    let [u_shift, v_shift, slice_shift] = face.to_plane([0, 8, 16]);
    let voxel = (shape & 63) | (shape >> 4 & 63 << 8) | (shape << 10 & 63 << 16);
    let start = (voxel | light << 24) + (u32::from(face.is_positive()) << slice_shift);
    let width = ((shape >> 18 & 63) + 1) << u_shift;
    let height = ((shape >> 24) + 1) << v_shift;
    let (first_side, last_side) =
        if face.is_mirrored() { (height, width) } else { (width, height) };
    let corners = [start, start + first_side, start + width + height, start + last_side];

    // As in `CornerAo::first_corner`, start one corner later if the other diagonal is brighter.
    let diagonals = attributes >> 8 & 0x33;
    let others = attributes >> 10 & 0x33;
    let is_turned = ((diagonals + (diagonals >> 4)) & 7).simd_lt((others + (others >> 4)) & 7);
    let number = is_turned.select(attributes | 1 << CORNER_SHIFT, attributes);
    let next_number = number + (1 << CORNER_SHIFT);
    let opposite = 2 << CORNER_SHIFT;

    // Each pair holds one vertex of every quad, as 64-bit lanes in two vectors.
    let a = pair_up::<S>(is_turned.select(corners[1], corners[0]), number);
    let b = pair_up::<S>(is_turned.select(corners[2], corners[1]), next_number);
    let c = pair_up::<S>(is_turned.select(corners[3], corners[2]), number ^ opposite);
    let d = pair_up::<S>(is_turned.select(corners[0], corners[3]), next_number ^ opposite);
    let store = S::u64s::LEN;
    for half in 0..2 {
        let (ac, bd) = (a[half].interleave(c[half]), b[half].interleave(d[half]));
        let (front, back) = (ac.0.interleave(bd.0), ac.1.interleave(bd.1));
        for (index, vertices) in [front.0, front.1, back.0, back.1].iter().enumerate() {
            vertices.store_slice(&mut out[(4 * half + index) * store..][..store]);
        }
    }
}

/// Joins the two words of each lane's vertex.
#[inline(always)]
fn pair_up<S: Simd>(positions: S::u32s, attributes: S::u32s) -> [S::u64s; 2] {
    let (low, high) = positions.interleave(attributes);
    [S::u64s::from_bytes(low.to_bytes()), S::u64s::from_bytes(high.to_bytes())]
}
