//! Expands quads to the vertex and index buffers that an engine draws.
//!
//! All quads that face the same direction have the same shape, apart from their size. A
//! [`QuadTemplate`] holds that shape once, and each attribute of a quad is
//! `origin + width × along_u + height × along_v`.

use std::ops::Range;
use std::sync::LazyLock;
use std::{array, fmt, mem};

use bytemuck::{Pod, Zeroable, cast, cast_slice_mut};
use fearless_simd::{Level as Isa, dispatch};
use glam::{IVec3, Vec3, Vec4, Vec4Swizzles};

use super::{EdgeSplitter, SplitPoint};
use crate::ambient_occlusion::CornerAo;
use crate::voxel::Face;
use crate::{Mesh, Opacity, Quad};

/// A [`Mesh`] as indexed triangles, with the opaque and the translucent ones apart.
///
/// Reuse one `Triangles` for many meshes, and it stops allocating. A quad becomes four vertices and
/// six indices: 200 bytes. Plain triangles show pinholes at T-junctions, unless they are
/// [watertight](Self::with_watertight).
///
/// ```
/// use bitvox_mesh::{Algorithm, Mesh, Mesher, PaddedChunk, Triangles};
///
/// let one_voxel = PaddedChunk::from_fn(|x, y, z| u8::from([x, y, z] == [1, 1, 1]));
/// let (mut mesh, mut triangles) = (Mesh::default(), Triangles::default());
/// Mesher::new(Algorithm::BinaryGreedy).mesh(&one_voxel, &mut mesh);
/// triangles.fill(&mesh);
///
/// let cube = triangles.opaque();
/// assert_eq!((cube.positions.len(), cube.indices.len()), (24, 36));
/// assert!(triangles.translucent().indices.is_empty());
/// ```
#[derive(Clone, Default)]
pub struct Triangles {
    by_opacity: [VertexArrays; 2],
    /// Unless edges are split, the indices depend only on the number of quads, since the order of a
    /// quad's vertices chooses its diagonal.
    indices: Vec<[u32; 6]>,
    is_watertight: bool,
    splitter: EdgeSplitter,
}

/// One draw's worth of [`Triangles`]. All slices but `indices` have one element for each vertex.
///
/// Vertices `4 * n` to `4 * n + 3` are the [`Quad::vertices`] of the `n`th opaque, or translucent,
/// quad. The vertices that make the triangles watertight come after those of all the quads.
/// `bytemuck::cast_slice` turns each slice into bytes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Buffers<'a> {
    /// Positions in voxels, counted from the first voxel inside the padding.
    pub positions: &'a [[f32; 3]],
    /// Unit vectors that point out of the solid.
    pub normals: &'a [[f32; 3]],
    /// Texture coordinates from 0 to the quad's size, so that a repeating texture tiles once a
    /// voxel.
    ///
    /// Seen from outside, the first coordinate grows to the right and the second grows downwards,
    /// as in glTF, wgpu and Bevy. On top and bottom faces, the first coordinate grows along +x.
    pub uvs: &'a [[f32; 2]],
    /// The [`Quad::id`] of each vertex's quad.
    pub ids: &'a [u32],
    /// Ambient occlusion: 0 (dark), ⅓, ⅔ or 1 (open).
    pub occlusion: &'a [f32],
    /// The quad's [`Mesh::light`], or 0 if the voxels had none.
    pub light: &'a [u32],
    /// Three vertex indices for each triangle, counter-clockwise from outside. Each quad is split
    /// along its brighter diagonal.
    pub indices: &'a [u32],
}

/// The vertex attributes of either the opaque or the translucent quads. The vectors never shrink,
/// so that filling them needs no capacity checks.
#[derive(Clone, Default)]
struct VertexArrays {
    /// How many elements of each attribute's vector are in use.
    vertices: usize,
    positions: Vec<[f32; 3]>,
    normals: Vec<[f32; 3]>,
    uvs: Vec<[f32; 2]>,
    ids: Vec<u32>,
    occlusion: Vec<f32>,
    light: Vec<u32>,
    /// The triangles, if edges have been split. Otherwise it is empty.
    split_indices: Vec<u32>,
}

impl Triangles {
    /// If `watertight` is true, [`fill`](Self::fill) leaves no T-junctions, so the triangles draw
    /// without cracks in any shader. It starts as false.
    ///
    /// A quad's side is split wherever another quad's corner lies on it. A side on the chunk's
    /// boundary is split at every voxel, so it matches any neighbouring chunk that is watertight too.
    /// The shading and the texture stay the same.
    #[must_use]
    pub fn with_watertight(self, watertight: bool) -> Self {
        Self { is_watertight: watertight, ..self }
    }

    /// Replaces the contents with the quads of `mesh`.
    pub fn fill(&mut self, mesh: &Mesh) {
        let splits_edges = self.is_watertight && !mesh.quads().is_empty();
        if splits_edges {
            self.splitter.start(mesh.size(), [[true; 2]; 3]);
            self.splitter.mark_corners(mesh.quads());
        }
        for (arrays, opacity) in self.by_opacity.iter_mut().zip(Opacity::ALL) {
            let groups = Face::ALL.map(|face| mesh.group_range(opacity.group(face)));
            let quads = &mesh.quads()[groups[0].start..groups[5].end];
            dispatch!(Isa::new(), _ => arrays.fill(mesh, groups));
            arrays.split_indices.clear();
            if splits_edges {
                let (points, indices) = self.splitter.split(quads, 0, arrays.vertices as u32);
                arrays.add_points(points);
                arrays.split_indices.extend_from_slice(indices);
            } else {
                let more = self.indices.len() as u32..quads.len() as u32;
                self.indices.extend(more.map(quad_indices));
            }
        }
    }

    /// The opaque triangles. Draw them first, without blending.
    pub fn opaque(&self) -> Buffers<'_> {
        self.buffers(Opacity::Opaque)
    }

    /// The translucent triangles, to blend over the opaque ones. They are not sorted by distance.
    pub fn translucent(&self) -> Buffers<'_> {
        self.buffers(Opacity::Translucent)
    }

    fn buffers(&self, opacity: Opacity) -> Buffers<'_> {
        let arrays = &self.by_opacity[opacity as usize];
        let vertices = arrays.vertices;
        Buffers {
            positions: &arrays.positions[..vertices],
            normals: &arrays.normals[..vertices],
            uvs: &arrays.uvs[..vertices],
            ids: &arrays.ids[..vertices],
            occlusion: &arrays.occlusion[..vertices],
            light: &arrays.light[..vertices],
            indices: if arrays.split_indices.is_empty() {
                self.indices[..vertices / 4].as_flattened()
            } else {
                &arrays.split_indices
            },
        }
    }
}

impl fmt::Debug for Triangles {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [opaque, translucent] =
            Opacity::ALL.map(|opacity| self.buffers(opacity).indices.len() / 3);
        f.debug_struct("Triangles")
            .field("opaque", &opaque)
            .field("translucent", &translucent)
            .finish()
    }
}

impl VertexArrays {
    /// Writes the vertices of six consecutive groups of quads, one for each direction.
    #[inline(always)]
    fn fill(&mut self, mesh: &Mesh, groups: [Range<usize>; 6]) {
        let all = groups[0].start..groups[5].end;
        self.resize(4 * all.len());
        for (face, group) in Face::ALL.into_iter().zip(groups) {
            let range = group.start - all.start..group.end - all.start;
            self.fill_group(&mesh.quads()[group], face, range);
        }
        let light: &mut [[u32; 4]] = by_quad(&mut self.light, 0..all.len());
        match mesh.light().get(all) {
            Some(quad_lights) => {
                for (to, &from) in light.iter_mut().zip(quad_lights) {
                    *to = [from.into(); 4];
                }
            }
            None => light.fill([0; 4]),
        }
    }

    #[inline(always)]
    fn fill_group(&mut self, quads: &[Quad], face: Face, range: Range<usize>) {
        let slices = VertexSlices {
            positions: by_quad(&mut self.positions, range.clone()),
            normals: by_quad(&mut self.normals, range.clone()),
            uvs: by_quad(&mut self.uvs, range.clone()),
            occlusion: by_quad(&mut self.occlusion, range.clone()),
        };
        let ids: &mut [[u32; 4]] = by_quad(&mut self.ids, range);
        slices.fill(quads, face, |index, quad, positions| {
            ids[index] = [quad.id().into(); 4];
            positions
        });
    }

    /// Appends a vertex for each point. Only the position and the texture coordinates vary along a
    /// side that can be split.
    fn add_points(&mut self, points: &[SplitPoint]) {
        let first = self.vertices;
        self.resize(first + points.len());
        for (vertex, point) in (first..).zip(points) {
            let end = point.ends[0] as usize;
            self.positions[vertex] = point.position.map(f32::from);
            self.uvs[vertex] = point.uv(&self.uvs);
            self.normals[vertex] = self.normals[end];
            self.ids[vertex] = self.ids[end];
            self.occlusion[vertex] = self.occlusion[end];
            self.light[vertex] = self.light[end];
        }
    }

    /// Sets the number of vertices in use, first growing the vectors if they are too short.
    fn resize(&mut self, vertices: usize) {
        self.vertices = vertices;
        if self.positions.len() < vertices {
            self.positions.resize(vertices, Zeroable::zeroed());
            self.normals.resize(vertices, Zeroable::zeroed());
            self.uvs.resize(vertices, Zeroable::zeroed());
            self.ids.resize(vertices, 0);
            self.occlusion.resize(vertices, 0.0);
            self.light.resize(vertices, 0);
        }
    }
}

/// The six vertex indices of the two triangles of quad number `quad`, if each quad has four
/// vertices.
///
/// The pattern is the same for every mesh, so make one index buffer that is long enough for your
/// largest, and share it. It suits packed quads, packed vertices and block vertices.
///
/// ```
/// let indices: Vec<u32> = (0..2).flat_map(bitvox_mesh::quad_indices).collect();
/// assert_eq!(indices, [0, 1, 2, 0, 2, 3, 4, 5, 6, 4, 6, 7]);
/// ```
#[inline(always)]
pub fn quad_indices(quad: u32) -> [u32; 6] {
    [0, 1, 2, 0, 2, 3].map(|corner| 4 * quad + corner)
}

/// Output slices for the vertex attributes that are floats. Each element holds one quad's four
/// vertices.
pub struct VertexSlices<'a> {
    /// The x, y and z of each vertex.
    pub positions: &'a mut [[f32; 12]],
    /// The unit normal of each vertex.
    pub normals: &'a mut [[f32; 12]],
    /// The texture coordinates of each vertex.
    pub uvs: &'a mut [[f32; 8]],
    /// The ambient occlusion of each vertex, from 0 (dark) to 1 (open).
    pub occlusion: &'a mut [[f32; 4]],
}

impl VertexSlices<'_> {
    /// Removes the first `count` elements from each slice, and returns them.
    pub fn split_off(&mut self, count: usize) -> Self {
        fn front<'a, T>(slice: &mut &'a mut [T], count: usize) -> &'a mut [T] {
            let front;
            (front, *slice) = mem::take(slice).split_at_mut(count);
            front
        }
        Self {
            positions: front(&mut self.positions, count),
            normals: front(&mut self.normals, count),
            uvs: front(&mut self.uvs, count),
            occlusion: front(&mut self.occlusion, count),
        }
    }

    /// Writes the vertices of `quads`, which must be grouped in the order of [`Face::ALL`].
    ///
    /// Positions are offset by the chunk's `origin`, in cells, then scaled by the cell size
    /// `spacing`.
    pub fn fill_placed(mut self, quads: &[Quad], origin: [f32; 3], spacing: [f32; 3]) {
        let [origin, spacing] = [origin, spacing].map(four_times);
        let mut rest = quads;
        for face in Face::ALL {
            let group;
            (group, rest) = rest.split_at(rest.partition_point(|quad| quad.face() == face));
            let slices = self.split_off(group.len());
            // The sum is exact, so a corner that two chunks share has one position.
            dispatch!(Isa::new(), _ => slices.fill(group, face, |_, _, positions| {
                array::from_fn(|i| (origin[i] + positions[i]) * spacing[i])
            }));
        }
    }

    /// Writes the vertices of `quads`, which all look along `face`. `finish` gets each quad's
    /// index, the quad and its positions in the chunk, and returns the positions to store.
    #[inline(always)]
    fn fill(
        self,
        quads: &[Quad],
        face: Face,
        mut finish: impl FnMut(usize, &Quad, [Vec4; 3]) -> [Vec4; 3],
    ) {
        let Self { positions, normals, uvs, occlusion } = self;
        let templates = &TEMPLATES[face as usize];
        normals.fill(templates[0].normals);
        for (index, quad) in quads.iter().enumerate() {
            let shading = quad.occlusion();
            let template = &templates[shading.first_corner()];
            let origin = four_times(quad.voxel().map(f32::from));
            let size = quad.size().map(f32::from);
            let corners = template.positions.at(size);
            positions[index] =
                cast(finish(index, quad, array::from_fn(|i| origin[i] + corners[i])));
            uvs[index] = cast(template.uvs.at(size));
            occlusion[index] = template.shades[usize::from(shading.0)];
        }
    }
}

/// Repeats a point for each of a quad's four vertices, packed as `xyzx yzxy zxyz`.
#[inline(always)]
fn four_times(point: [f32; 3]) -> [Vec4; 3] {
    let point = Vec3::from(point).extend(0.0);
    [point.xyzx(), point.yzxy(), point.zxyz()]
}

/// The values of one attribute for a range of quads, with each quad's four vertices in one element.
#[inline(always)]
fn by_quad<T: Pod, Four: Pod>(values: &mut [T], quads: Range<usize>) -> &mut [Four] {
    cast_slice_mut(&mut values[4 * quads.start..4 * quads.end])
}

/// `4 * N` values, each a linear function of a quad's width and height.
struct LinearInSize<const N: usize> {
    fixed: [Vec4; N],
    along_u: [Vec4; N],
    along_v: [Vec4; N],
}

impl<const N: usize> LinearInSize<N> {
    /// Finds the coefficients by sampling `number(index, width, height)`.
    fn fit(number: impl Fn(usize, f32, f32) -> f32) -> Self {
        let at = |width, height| -> [Vec4; N] {
            array::from_fn(|four| array::from_fn(|i| number(4 * four + i, width, height)).into())
        };
        let fixed = at(0.0, 0.0);
        let [along_u, along_v] =
            [at(1.0, 0.0), at(0.0, 1.0)].map(|step| array::from_fn(|i| step[i] - fixed[i]));
        Self { fixed, along_u, along_v }
    }

    #[inline(always)]
    fn at(&self, [width, height]: [f32; 2]) -> [Vec4; N] {
        array::from_fn(|i| self.fixed[i] + width * self.along_u[i] + height * self.along_v[i])
    }
}

/// The vertex attributes shared by all quads with the same direction and the same first corner.
struct QuadTemplate {
    positions: LinearInSize<3>,
    uvs: LinearInSize<2>,
    normals: [f32; 12],
    /// The ambient occlusion of each vertex, from 0 to 1, indexed by the bits of a [`CornerAo`].
    shades: Box<[[f32; 4]; 256]>,
}

/// The quad templates, indexed by face and then by first corner.
static TEMPLATES: LazyLock<[[QuadTemplate; 2]; 6]> =
    LazyLock::new(|| Face::ALL.map(|face| [0, 1].map(|first| QuadTemplate::new(face, first))));

impl QuadTemplate {
    fn new(face: Face, first: usize) -> Self {
        let mut corners = Quad::new(face, [1; 3], [1; 2], 0, CornerAo::OPEN).corners();
        corners.rotate_left(first);
        let corners = corners.map(|corner| face.to_plane(corner));
        let position = |vertex: usize, width: f32, height: f32| {
            let [u, v, slice] = corners[vertex].map(f32::from);
            Vec3::from(face.to_xyz(u * width, v * height, slice))
        };

        let normal = IVec3::from(face.normal()).as_vec3();
        let down = if face.axis() == 1 { Vec3::Z * normal.y } else { Vec3::NEG_Y };
        let texture_axes = [normal.cross(down), down];
        let uv = |i: usize, width, height| {
            let along = |vertex| position(vertex, width, height).dot(texture_axes[i % 2]);
            along(i / 2) - (0..4).map(along).fold(f32::INFINITY, f32::min)
        };
        Self {
            positions: LinearInSize::fit(|i, width, height| position(i / 3, width, height)[i % 3]),
            uvs: LinearInSize::fit(uv),
            normals: array::from_fn(|i| normal[i % 3]),
            shades: Box::new(array::from_fn(|bits| {
                let shades = CornerAo(bits as u8).shades().map(|shade| f32::from(shade) / 3.0);
                corners.map(|[u, v, _]| shades[[[0, 3], [1, 2]][usize::from(u)][usize::from(v)]])
            })),
        }
    }
}
