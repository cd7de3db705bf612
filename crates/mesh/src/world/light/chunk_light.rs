//! The light of one chunk, and its smooth values at the corners of faces.

use std::fmt;

use crate::Face;
use crate::voxel::Layout;

/// The light at one place. Both channels run from 0 (dark) to 255, and fall by 17 for each block
/// that the light travels. So a voxel's value is 17 times its level from 0 to 15.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Light {
    /// The light from the sky, which is 255 wherever nothing above hides the sky.
    pub sky: u8,
    /// The light from blocks such as torches.
    pub block: u8,
}

impl Light {
    /// The light under the open sky, far from any lamp.
    pub const SKY: Self = Self { sky: 255, block: 0 };
}

/// One voxel of a [`ChunkLight`]. Bits 0–3 hold its level of sky light, and bits 4–7 its level of
/// block light. Bit `8 + face as u8` is set if that side of the voxel stops light.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Cell(u16);

impl Cell {
    /// The closed sides of a solid block.
    pub const ALL_SIDES: u8 = 0b11_1111;

    /// Both values of `light` must be multiples of 17.
    #[inline(always)]
    pub fn new(light: Light, closed_sides: u8) -> Self {
        Self(u16::from(light.sky & 0x0f | light.block & 0xf0) | u16::from(closed_sides) << 8)
    }

    #[inline(always)]
    fn levels(self) -> u8 {
        self.0 as u8
    }

    #[inline(always)]
    fn light(self) -> Light {
        Light { sky: 17 * (self.levels() & 15), block: 17 * (self.levels() >> 4) }
    }

    #[inline(always)]
    fn is_solid(self) -> bool {
        (self.0 >> 8) as u8 == Self::ALL_SIDES
    }

    #[inline(always)]
    fn is_open(self, side: Face) -> bool {
        self.0 >> 8 >> side as u8 & 1 == 0
    }

    /// Whether light can cross from this cell to `next`, which is on its side `side`.
    #[inline(always)]
    fn opens_into(self, side: Face, next: Self) -> bool {
        self.is_open(side) & next.is_open(side.opposite())
    }
}

/// The light of a chunk and of one layer of voxels around it, from
/// [`Lighter::light_chunk`](crate::Lighter::light_chunk).
///
/// It takes two bytes for each voxel, or none if the light is the same everywhere. If a chunk's
/// blocks have not changed and its new light equals its old light, its mesh is the same too.
#[derive(Clone, PartialEq, Eq)]
pub struct ChunkLight {
    size: [usize; 3],
    /// The voxels with their padding, x running fastest, then z, then y. Empty if all have the same
    /// light.
    cells: Vec<Cell>,
    /// The light of every voxel while `cells` is empty, and otherwise dark.
    everywhere: Light,
}

/// Full sky light, for a chunk of size 0.
impl Default for ChunkLight {
    fn default() -> Self {
        Self { size: [0; 3], cells: Vec::new(), everywhere: Light::SKY }
    }
}

impl ChunkLight {
    /// The size of the chunk that was lit, without the layer around it.
    #[inline]
    pub fn size(&self) -> [usize; 3] {
        self.size
    }

    /// The light of every voxel, if they all have the same.
    #[inline]
    pub fn uniform(&self) -> Option<Light> {
        self.cells.is_empty().then_some(self.everywhere)
    }

    /// The light of one voxel. Each coordinate runs from −1 to the chunk's side, and is clamped to
    /// that range. A solid block has only the light that it emits.
    #[inline]
    pub fn get(&self, voxel: [i32; 3]) -> Light {
        self.uniform().unwrap_or_else(|| self.cells[self.index(voxel, [1; 3])].light())
    }

    /// The smooth light at the corners of a face that looks along `face`, in the u, v order (0, 0),
    /// (1, 0), (1, 1), (0, 1).
    ///
    /// `cell` is the voxel in front of the face. That is the face's own voxel if the face lies
    /// inside it, as the top of a slab does. A corner has the mean light of the four voxels that
    /// touch it in that layer. Voxels that are solid, or that could be reached only through a wall
    /// or a diagonal gap, are left out.
    #[inline]
    pub fn corners(&self, cell: [i32; 3], face: Face) -> [Light; 4] {
        if let Some(light) = self.uniform() {
            return [light; 4];
        }
        // Each axis gets its own copy of the code, in which the sides of cells are constants.
        match face.axis() {
            0 => self.smooth_corners(cell, Face::PosX),
            1 => self.smooth_corners(cell, Face::PosY),
            _ => self.smooth_corners(cell, Face::PosZ),
        }
    }

    #[inline(always)]
    fn smooth_corners(&self, cell: [i32; 3], face: Face) -> [Light; 4] {
        let middle = self.index(cell, face.to_xyz(0, 0, 1));
        let [u_step, v_step, _] = face.to_plane(self.layout().strides);
        let first = middle - u_step - v_step;
        let mut around = [Cell(0); 9];
        for (nth, cell) in around.iter_mut().enumerate() {
            *cell = self.cells[first + nth % 3 * u_step + nth / 3 * v_step];
        }
        let front = around[4];
        let is_like_front = |cell: &Cell| (cell.levels() == front.levels()) | cell.is_solid();
        if around.iter().fold(!front.is_solid(), |all, cell| all & is_like_front(cell)) {
            return [front.light(); 4];
        }
        let [high_u, high_v, _] = face.to_plane([Face::PosX, Face::PosY, Face::PosZ]);
        let [low_u, low_v] = [high_u.opposite(), high_v.opposite()];
        [
            corner_light([front, around[3], around[1], around[0]], low_u, low_v),
            corner_light([front, around[5], around[1], around[2]], high_u, low_v),
            corner_light([front, around[5], around[7], around[8]], high_u, high_v),
            corner_light([front, around[3], around[7], around[6]], low_u, high_v),
        ]
    }

    #[inline]
    fn layout(&self) -> Layout {
        Layout::contiguous(self.size.map(|side| side + 2))
    }

    /// The index in `cells` of a voxel, which is first moved to within `margin` of the chunk.
    #[inline(always)]
    fn index(&self, voxel: [i32; 3], margin: [i32; 3]) -> usize {
        let padded = |axis: usize| {
            let last = self.size[axis] as i32 - 1 + margin[axis];
            (voxel[axis].max(-margin[axis]).min(last) + 1) as usize
        };
        self.layout().index([padded(0), padded(1), padded(2)])
    }

    /// Gives a chunk of `size` the same light everywhere.
    pub(super) fn fill(&mut self, size: [usize; 3], light: Light) {
        self.size = size;
        self.cells.clear();
        self.everywhere = light;
    }

    /// Lets `write` push the cells of a chunk of `size`, with its padding.
    #[inline(always)]
    pub(super) fn write(&mut self, size: [usize; 3], write: impl FnOnce(&mut Vec<Cell>)) {
        self.fill(size, Light::default());
        write(&mut self.cells);
        let first = self.cells[0];
        let differences = |cells: &[Cell]| cells.iter().fold(0, |all, cell| all | cell.0 ^ first.0);
        if self.cells.chunks(512).all(|cells| differences(cells) as u8 == 0) {
            self.fill(size, first.light());
        }
    }
}

/// The mean light at the corner where four cells meet. The second is on the side `along_u` of the
/// first, the third is on its side `along_v`, and the last is diagonally opposite.
#[inline(always)]
fn corner_light(cells: [Cell; 4], along_u: Face, along_v: Face) -> Light {
    let [front, beside_u, beside_v, diagonal] = cells;
    // A skirt has a solid cell in front of it, and takes the light of the open cells beside that.
    let start = if front.is_solid() { Cell(0) } else { front };
    let reaches_u = start.opens_into(along_u, beside_u);
    let reaches_v = start.opens_into(along_v, beside_v);
    let reaches_diagonal = reaches_u & beside_u.opens_into(along_v, diagonal)
        | reaches_v & beside_v.opens_into(along_u, diagonal);
    // The sum has the levels of sky light in its low byte, and those of block light in the next.
    // Its third byte counts the cells.
    let term = |cell: Cell, counts: bool| {
        let levels = u32::from(cell.levels());
        ((levels | levels << 4) & 0x0f0f | 1 << 16) * u32::from(counts)
    };
    let sum = term(front, !front.is_solid())
        + term(beside_u, reaches_u)
        + term(beside_v, reaches_v)
        + term(diagonal, reaches_diagonal);
    let [sky, block, count, _] = sum.to_le_bytes();
    if count == 0 {
        return front.light();
    }
    let means = &MEANS[usize::from(count - 1) % 4];
    Light { sky: means[usize::from(sky) % 64], block: means[usize::from(block) % 64] }
}

/// The rounded mean light from 0 to 255, for one to four cells and each sum of their levels.
static MEANS: [[u8; 64]; 4] = {
    let mut means = [[0; 64]; 4];
    let mut index = 0;
    while index < 4 * 64 {
        let (count, sum) = (index / 64 + 1, index % 64);
        means[count - 1][sum] = ((17 * sum + count / 2) / count) as u8;
        index += 1;
    }
    means
};

impl fmt::Debug for ChunkLight {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ChunkLight")
            .field("size", &self.size)
            .field("uniform", &self.uniform())
            .finish_non_exhaustive()
    }
}
