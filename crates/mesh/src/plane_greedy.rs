//! Binary greedy meshing in its first, simplest form, after TanTan's demonstration.
//!
//! Columns of voxels become bit masks, and one shift culls a whole column. The faces that remain
//! are sorted into one bit plane for each slice and merge key (id, light and ambient occlusion).
//! All faces in one plane may merge with each other, so merging is bit arithmetic. The cost is the
//! work on each voxel to build the masks, and on each face to sort it.

use super::bits::Bits;
use super::input::{Input, MergeKey, MeshRules};
use super::mesh::Groups;
use crate::trace::{PlaneGreedyTrace, TracedPlane, TracedQuad};
use crate::voxel::{Block, Face, Id, Layout, PADDED};

/// 64 rows of 64 bits.
type Plane = [u64; PADDED];

/// The scratch memory of the `plane-greedy` mesher.
pub(crate) struct Planes {
    /// The voxels that can have faces: for each axis, one mask for each column along it, indexed by
    /// v then u.
    filled: [[Plane; PADDED]; 3],
    /// The opaque voxels, laid out like `filled`.
    opaque: [[Plane; PADDED]; 3],
    /// For each slice, the faces of the current direction that no opaque voxel hides.
    slices: [Plane; PADDED],
    /// The merge keys of the current slice, sorted, each with the index of its plane in `planes`.
    keys: Vec<(MergeKey, usize)>,
    planes: Vec<Plane>,
}

impl Planes {
    pub fn new() -> Box<Self> {
        let slices = [[0; PADDED]; PADDED];
        Box::new(Self {
            filled: [slices; 3],
            opaque: [slices; 3],
            slices,
            keys: Vec::new(),
            planes: Vec::new(),
        })
    }

    pub fn mesh<T: Id>(&mut self, input: Input<T>, out: &mut Groups) {
        self.build_columns(input, out);
        for face in Face::ALL {
            self.cull(input, face);
            for slice in input.layout.inner(face.axis()) {
                self.sort_faces(input, face, slice);
                for (key, plane) in self.keys.drain(..) {
                    let block = input.rules.blocks.kind(key.id);
                    merge(self.planes[plane], |[u, v], size| {
                        out.push(face, [u, v, slice], size, key, block);
                    });
                }
                self.planes.clear();
            }
        }
    }

    /// Sets one bit for each voxel in a column along each axis, and lists the custom voxels.
    fn build_columns<T: Id>(&mut self, input: Input<T>, out: &mut Groups) {
        self.filled.as_flattened_mut().fill([0; PADDED]);
        self.opaque.as_flattened_mut().fill([0; PADDED]);
        let [width, height, depth] = input.layout.size;
        for (y, z) in (0..height).flat_map(|y| (0..depth).map(move |z| (y, z))) {
            for x in 0..width {
                let id = input.id(input.layout.index([x, y, z]));
                let block = input.rules.blocks.kind(id);
                if block.has_faces() {
                    for face in [Face::PosX, Face::PosY, Face::PosZ] {
                        let [u, v, slice] = face.to_plane([x, y, z].map(|at| at % PADDED));
                        self.filled[face.axis()][v][u] |= 1 << slice;
                        self.opaque[face.axis()][v][u] |=
                            u64::from(block == Block::Opaque) << slice;
                    }
                } else if block == Block::Custom
                    && (0..3).all(|axis| input.layout.inner(axis).contains(&[x, y, z][axis]))
                {
                    out.record_custom([x, y, z], id, block);
                }
            }
        }
    }

    /// Finds the faces that look along `face`, a column at a time, and writes them to `slices`.
    fn cull<T: Id>(&mut self, input: Input<T>, face: Face) {
        let [width, height, depth] = face.to_plane(input.layout.size);
        let inner = (1 << (depth - 1)) - 2;
        self.slices[..depth].fill([0; PADDED]);
        for v in 1..height - 1 {
            for u in 1..width - 1 {
                let opaque = self.opaque[face.axis()][v][u];
                let hidden = if face.is_positive() { opaque >> 1 } else { opaque << 1 };
                for slice in Bits(self.filled[face.axis()][v][u] & !hidden & inner) {
                    self.slices[slice][v] |= 1 << u;
                }
            }
        }
    }

    /// Sorts the faces of one slice into a bit plane for each merge key.
    fn sort_faces<T: Id>(&mut self, input: Input<T>, face: Face, slice: usize) {
        for (v, &row) in self.slices[slice].iter().enumerate() {
            for u in Bits(row) {
                let index = input.layout.index(face.to_xyz(u, v, slice));
                // The masks cannot tell translucent ids apart, so drop faces between equal ids
                // here.
                if input.id(index) != input.id(input.layout.step(index, face)) {
                    let key = input.merge_key(index, face);
                    let found = self.keys.binary_search_by_key(&key, |&(key, _)| key);
                    let slot = found.unwrap_or_else(|slot| {
                        self.keys.insert(slot, (key, self.planes.len()));
                        self.planes.push([0; PADDED]);
                        slot
                    });
                    self.planes[self.keys[slot].1][v] |= 1 << u;
                }
            }
        }
    }
}

/// Runs the mesher's stages on the top faces of layer `y`, and records their results.
pub(crate) fn trace(ids: &[u16], layout: Layout, rules: &MeshRules, y: usize) -> PlaneGreedyTrace {
    let input = Input { ids, light: None, layout, rules };
    let [width, _, depth] = layout.size;
    let mut scratch = Planes::new();
    scratch.build_columns(input, &mut Groups::default());
    scratch.cull(input, Face::PosY);
    scratch.sort_faces(input, Face::PosY, y);
    let trace_plane = |&(_, plane): &(MergeKey, usize)| {
        let mut quads = Vec::new();
        merge(scratch.planes[plane], |[x, z], [width, height]| {
            quads.push(TracedQuad { x, z, width, height });
        });
        TracedPlane { rows: scratch.planes[plane][..depth].to_vec(), quads }
    };
    PlaneGreedyTrace {
        columns: scratch.opaque[1][..depth].iter().map(|row| row[..width].to_vec()).collect(),
        faces: scratch.slices[y][..depth].to_vec(),
        planes: scratch.keys.iter().map(trace_plane).collect(),
    }
}

/// Covers a plane's bits with rectangles, and gives `emit` the corner and size of each.
pub(crate) fn merge(mut plane: Plane, mut emit: impl FnMut([usize; 2], [usize; 2])) {
    for v in 0..PADDED {
        while plane[v] != 0 {
            let u = plane[v].trailing_zeros() as usize;
            let width = (plane[v] >> u).trailing_ones() as usize;
            let run = u64::MAX >> (64 - width) << u;
            let mut height = 0;
            while v + height < PADDED && plane[v + height] & run == run {
                plane[v + height] &= !run;
                height += 1;
            }
            emit([u, v], [width, height]);
        }
    }
}
