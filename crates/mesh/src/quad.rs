//! The two packed output formats, [`Quad`] and [`Vertex`]. The ready shaders read the same
//! bits.

use std::fmt;

use bytemuck::{Pod, Zeroable};

use super::ambient_occlusion::CornerAo;
use crate::voxel::{Face, Id, PaddedChunk};

/// A rectangle of faces that share one id and one ambient occlusion (AO) pattern, in two `u32`s.
///
/// ```text
/// word 0   bits 0–5 x    6–11 z    12–17 y    18–23 width − 1    24–29 height − 1
/// word 1   bits 0–7 id, low byte    8–15 AO, 2 bits a corner    16–18 face
///          bits 24–31 id, high byte
/// ```
///
/// The position is that of the quad's lowest voxel, padding removed. Width runs along u and height
/// along v, and the AO shades belong to corners 0 to 3: see [axes and
/// winding](crate#axes-and-winding). A slice of quads can be cast to bytes with `bytemuck` and
/// uploaded as it is.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C, align(8))]
pub struct Quad {
    /// The position and the size.
    shape: u32,
    /// The low byte of the id, the ambient occlusion, the face and the high byte of the id.
    attributes: [u8; 4],
}

impl Quad {
    /// The index in a padded chunk of (1, 1, 1), the first voxel that is not padding.
    pub(crate) const PADDING: u32 = 1 | 1 << 6 | 1 << 12;
    /// The bit offsets of x, y and z in the first word.
    pub(crate) const POSITION_SHIFTS: [u32; 3] = [0, 12, 6];
    pub(crate) const WIDTH_SHIFT: u32 = 18;
    pub(crate) const HEIGHT_SHIFT: u32 = 24;

    /// `cell` is `[u, v, slice]` in padded coordinates, and `size` is `[width, height]`.
    #[inline(always)]
    pub(crate) fn new(
        face: Face,
        cell: [usize; 3],
        size: [usize; 2],
        id: u16,
        occlusion: CornerAo,
    ) -> Self {
        let [x, y, z] = face.to_xyz(cell[0], cell[1], cell[2]);
        let [width, height] = size.map(|size| size as u32 - 1);
        let position = PaddedChunk::index(x, y, z) as u32 - Self::PADDING;
        let shape = position | width << Self::WIDTH_SHIFT | height << Self::HEIGHT_SHIFT;
        let [low, high] = id.to_le_bytes();
        Self { shape, attributes: [low, occlusion.0, face as u8, high] }
    }

    /// Sets the id of a quad whose id is 0.
    #[inline(always)]
    pub(crate) fn set_id<T: Id>(&mut self, id: T) {
        let [low, high] = id.into().to_le_bytes();
        self.attributes[0] = low;
        if size_of::<T>() > 1 {
            self.attributes[3] = high;
        }
    }

    /// Packs a face and ambient occlusion into a quad's second word, with the id 0.
    #[inline(always)]
    pub(crate) fn pack_attributes(face: Face, occlusion: CornerAo) -> u32 {
        u32::from(occlusion.0) << 8 | (face as u32) << 16
    }

    #[inline(always)]
    pub(crate) fn occlusion(self) -> CornerAo {
        CornerAo(self.attributes[1])
    }

    /// Converts quads that were meshed with permuted axes back to the caller's axes, and sets their
    /// `face`. `axes` holds the caller's axis for each of the permuted x, y and z.
    #[inline(always)]
    pub(crate) fn permute_axes(quads: &mut [Self], axes: [usize; 3], face: Face, swap_uv: bool) {
        let [x, y, z] = axes.map(|axis| Self::POSITION_SHIFTS[axis]);
        // If u and v swap, so do the width and height, and so do corners 1 and 3.
        let (sizes, corners) = if swap_uv { (63 << Self::WIDTH_SHIFT, 3 << 42) } else { (0, 0) };
        for quad in bytemuck::cast_slice_mut::<_, u64>(quads) {
            let position = (*quad & 63) << x | (*quad >> 12 & 63) << y | (*quad >> 6 & 63) << z;
            let (sizes, corners) = ((*quad ^ *quad >> 6) & sizes, (*quad ^ *quad >> 4) & corners);
            let rest = *quad ^ (sizes | sizes << 6) ^ (corners | corners << 4);
            *quad = position | rest & !(7 << 48 | 0o777777) | (face as u64) << 48;
        }
    }

    /// Moves the quad by `offset`. Its position must stay under 64.
    #[inline(always)]
    pub(crate) fn translate(&mut self, [x, y, z]: [usize; 3]) {
        let [x_shift, y_shift, z_shift] = Self::POSITION_SHIFTS;
        self.shape += (x << x_shift | y << y_shift | z << z_shift) as u32;
    }

    /// The index of the quad's lowest voxel in a padded chunk, minus [`Self::PADDING`].
    #[inline(always)]
    pub(crate) fn index(&self) -> usize {
        (self.shape % (1 << Self::WIDTH_SHIFT)) as usize
    }

    /// One of the five 6-bit fields of the first word.
    #[inline]
    fn field(self, index: u32) -> u8 {
        (self.shape >> (6 * index) & 63) as u8
    }

    /// The `[x, y, z]` of the lowest voxel behind the quad, padding removed, so each is under 64.
    #[inline]
    pub fn voxel(self) -> [u8; 3] {
        [self.field(0), self.field(2), self.field(1)]
    }

    /// The width along u and the height along v, each in `1..=62`. See
    /// [axes and winding](crate#axes-and-winding).
    #[inline]
    pub fn size(self) -> [u8; 2] {
        [self.field(3) + 1, self.field(4) + 1]
    }

    /// The direction in which the quad looks.
    #[inline]
    pub fn face(self) -> Face {
        Face::ALL[usize::from(self.attributes[2] & 7) % 6]
    }

    /// The id of the voxels behind the quad.
    #[inline]
    pub fn id(self) -> u16 {
        u16::from_le_bytes([self.attributes[0], self.attributes[3]])
    }

    /// A copy of the quad with another id.
    #[doc(hidden)]
    #[inline]
    pub fn with_id(mut self, id: u16) -> Self {
        [self.attributes[0], self.attributes[3]] = id.to_le_bytes();
        self
    }

    /// A copy of the quad with bit 19 of its second word set, which tells shaders that its id is a
    /// block in a catalogue and not a material.
    #[doc(hidden)]
    #[inline]
    pub fn with_block_flag(mut self) -> Self {
        self.attributes[2] |= 8;
        self
    }

    /// The low byte of the [`id`](Self::id), which is all of it if the ids are bytes.
    #[inline]
    pub fn material(self) -> u8 {
        self.attributes[0]
    }

    /// The number of voxel faces that the quad covers.
    #[inline]
    pub fn area(self) -> u32 {
        (u32::from(self.field(3)) + 1) * (u32::from(self.field(4)) + 1)
    }

    /// The corners as `[x, y, z]` in `0..=64`, counter-clockwise from outside.
    #[inline]
    pub fn corners(self) -> [[u8; 3]; 4] {
        let face = self.face();
        let [u0, v0, slice] = face.to_plane(self.voxel());
        let (u1, v1) = (u0 + self.field(3) + 1, v0 + self.field(4) + 1);
        let plane = slice + u8::from(face.is_positive());
        self.wind([(u0, v0), (u1, v0), (u1, v1), (u0, v1)].map(|(u, v)| face.to_xyz(u, v, plane)))
    }

    /// The minimum and maximum corners of the bounding box of `quads`, which all look along `face`.
    #[doc(hidden)]
    pub fn bounds(quads: &[Self], face: Face) -> [[u8; 3]; 2] {
        // Shifts of the fields that hold u, v and the slice.
        let [u, v, slice] = face.to_plane(Self::POSITION_SHIFTS);
        let (mut low, mut high) = ([64; 3], [0; 3]);
        for Self { shape, .. } in quads {
            let field = |shift: u32| (shape >> shift & 63) as i16;
            let first = [field(u), field(v), field(slice) + i16::from(face.is_positive())];
            let last = [
                first[0] + field(Self::WIDTH_SHIFT) + 1,
                first[1] + field(Self::HEIGHT_SHIFT) + 1,
                first[2],
            ];
            for axis in 0..3 {
                (low[axis], high[axis]) = (low[axis].min(first[axis]), high[axis].max(last[axis]));
            }
        }
        [low, high].map(|[u, v, slice]| face.to_xyz(u as u8, v as u8, slice as u8))
    }

    /// The ambient occlusion at each of [`corners`](Self::corners), from 0 (dark) to 3 (open).
    #[inline]
    pub fn ao(self) -> [u8; 4] {
        self.wind(self.occlusion().shades())
    }

    /// The ambient occlusion at each corner, in u, v order and not in winding order.
    #[doc(hidden)]
    #[inline]
    pub fn shades(self) -> [u8; 4] {
        self.occlusion().shades()
    }

    /// The corners as packed vertices, to draw as the triangles `0 1 2` and `0 2 3`.
    ///
    /// The vertices start at corner 0 or corner 1, whichever puts the shared edge on the brighter
    /// diagonal. Ambient occlusion then looks the same whichever way the quad is turned.
    ///
    /// # Panics
    /// If a corner is at 64, which a [`Vertex`] cannot hold. Only chunks with a side of 64 have such
    /// corners. [`PackedVertex`](crate::PackedVertex) holds them.
    #[inline]
    pub fn vertices(self) -> [Vertex; 4] {
        let corners = self.corners();
        // Corner 2 is the highest along every axis.
        let [x, y, z] = corners[2];
        assert!(x | y | z < 64, "a Vertex cannot hold the coordinate 64: use PackedVertex");
        let ao = self.ao();
        let first = self.occlusion().first_corner();
        let shared = (self.face() as u32) << 18 | u32::from(self.material()) << 23;
        std::array::from_fn(|slot| {
            let corner = (slot + first) % 4;
            let [x, y, z] = corners[corner].map(u32::from);
            let shade = u32::from(ao[corner]);
            Vertex(x | y << 6 | z << 12 | shade << 21 | shared | (first as u32) << 31)
        })
    }

    /// Puts values that are in u, v order into counter-clockwise order.
    #[inline]
    fn wind<T>(self, [a, b, c, d]: [T; 4]) -> [T; 4] {
        if self.face().is_mirrored() { [a, d, c, b] } else { [a, b, c, d] }
    }
}

impl fmt::Debug for Quad {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Quad")
            .field("face", &self.face())
            .field("corners", &self.corners())
            .field("id", &self.id())
            .field("ao", &self.ao())
            .finish()
    }
}

/// One corner of a quad in a `u32`.
///
/// ```text
/// bits 0–5 x    6–11 y    12–17 z    18–20 face    21–22 AO    23–30 material
/// bit 31 is set if the quad's vertices start at corner 1, not corner 0
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Vertex(u32);

impl Vertex {
    /// The position as `[x, y, z]` in `0..=63`.
    #[inline]
    pub fn position(self) -> [u8; 3] {
        [0, 6, 12].map(|shift| (self.0 >> shift & 63) as u8)
    }

    /// The direction in which its quad looks.
    #[inline]
    pub fn face(self) -> Face {
        Face::ALL[(self.0 >> 18 & 7) as usize % 6]
    }

    /// The low byte of its quad's id. A vertex has no room for the high one.
    #[inline]
    pub fn material(self) -> u8 {
        (self.0 >> 23) as u8
    }

    /// The ambient occlusion, from 0 (dark) to 3 (open).
    #[inline]
    pub fn ao(self) -> u8 {
        (self.0 >> 21 & 3) as u8
    }
}

impl From<Vertex> for u32 {
    #[inline]
    fn from(vertex: Vertex) -> Self {
        vertex.0
    }
}
