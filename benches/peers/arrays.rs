//! Benchmarks on a typical engine's input: small chunks whose ids are spread over the whole `u16`
//! range. Every contender starts from the array, and each peer (another crate's mesher) gets the
//! axis order that it prefers.
//!
//! Each scene is cut into small chunks. Only chunks with a visible face are meshed, because engines
//! skip the others.

use std::hint::black_box;

use binary_greedy_meshing as bgm;
use bitvox::{Algorithm, Block, Mesh, Mesher, PaddedChunk, Triangles};
use block_mesh::RIGHT_HANDED_Y_UP_CONFIG;
use block_mesh::ndshape::RuntimeShape;
use block_mesh_bgm::{BinaryGreedyQuadsBuffer, binary_greedy_quads};
use fearless_simd::{Level, dispatch};

use crate::fast_mesh::FastMesh;
use crate::layouts::{Array, ORDERS, cells};
use crate::race::{self, Contender, contender};
use crate::{Options, SEEDS, peer, scatter, scenes};

/// The limit on the total number of voxels in a scene's `Pieces`. At this limit, the pieces take
/// about as many bytes as the scene's 62³ chunks.
const VOXELS: usize = 1 << 21;
/// The order of axes that `binary-greedy-meshing` reads.
const PEER_ORDER: [usize; 3] = [2, 0, 1];

/// Small chunks cut out of a scene's 62³ chunks.
struct Pieces {
    chunks: Vec<PaddedChunk>,
    /// For each piece, the index of its chunk and its lowest corner in that chunk.
    corners_in_chunks: Vec<(usize, [usize; 3])>,
    /// The side of a piece in voxels, padding included.
    side: usize,
}

impl Pieces {
    fn new(scene: fn(u32) -> PaddedChunk, inner: usize) -> Self {
        let chunks = Vec::from_iter((0..SEEDS).map(scene));
        let across = 62usize.div_ceil(inner);
        let corners = || cells([across; 3]).map(|at| at.map(|i| i * (62 - inner) / (across - 1)));
        let corners_in_chunks =
            (0..chunks.len()).flat_map(|chunk| corners().map(move |low| (chunk, low)));
        let mut pieces =
            Self { corners_in_chunks: corners_in_chunks.collect(), chunks, side: inner + 2 };

        let mut mesher = Mesher::new(Algorithm::BinaryCulled);
        let mut mesh = Mesh::default();
        let mut arrays = pieces.ids(ORDERS[0].1).into_iter();
        pieces.corners_in_chunks.retain(|_| {
            mesher.mesh_voxels(arrays.next().unwrap().voxels(), &mut mesh);
            !mesh.quads().is_empty()
        });
        fastrand::Rng::with_seed(1).shuffle(&mut pieces.corners_in_chunks);
        pieces.corners_in_chunks.truncate(VOXELS / inner.pow(3));
        pieces
    }

    fn arrays<T: bitvox::Id + Default>(
        &self,
        order: [usize; 3],
        value: impl Fn(&PaddedChunk, [usize; 3]) -> T,
    ) -> Vec<Array<T>> {
        let array = |&(chunk, low): &(usize, [usize; 3])| {
            Array::new([self.side; 3], order, [0; 3], T::default(), |cell| {
                value(&self.chunks[chunk], [0, 1, 2].map(|axis| low[axis] + cell[axis]))
            })
        };
        self.corners_in_chunks.iter().map(array).collect()
    }

    fn ids(&self, order: [usize; 3]) -> Vec<Array<u16>> {
        self.arrays(order, |chunk, [x, y, z]| scatter(chunk.get(x, y, z)))
    }

    /// The light of each piece: full daylight, plus a lamp in the middle of each 62³ chunk. The
    /// lamp's light falls by one level per voxel.
    fn light(&self, order: [usize; 3]) -> Vec<Array<u8>> {
        self.arrays(order, |_, cell| {
            0xf0 | 15usize.saturating_sub(cell.iter().map(|at| at.abs_diff(32)).sum()) as u8
        })
    }
}

fn ours(
    name: &str,
    mut mesher: Mesher,
    ids: Vec<Array<u16>>,
    light: Vec<Array<u8>>,
) -> Contender<'static> {
    let mut mesh = Mesh::default();
    contender(name, false, move |index| {
        let voxels = ids[index].voxels();
        let lit = light.get(index).map(|light| voxels.with_light(&light.values).unwrap());
        mesher.mesh_voxels(lit.unwrap_or(voxels), &mut mesh);
        black_box(mesh.quads()).len()
    })
}

fn block_mesh_bgm(pieces: &Pieces) -> Contender<'static> {
    let wrap = |array: Array<u16>| Vec::from_iter(array.values.into_iter().map(peer::Block));
    let blocks = Vec::from_iter(pieces.ids([0, 1, 2]).into_iter().map(wrap));
    let side = pieces.side as u32;
    let mut buffer = BinaryGreedyQuadsBuffer::new();
    let shape = RuntimeShape::<u32, 3>::new([side; 3]);
    let faces = RIGHT_HANDED_Y_UP_CONFIG.faces;
    contender("block-mesh-bgm", true, move |index| {
        binary_greedy_quads(&blocks[index], &shape, [0; 3], [side - 1; 3], &faces, &mut buffer);
        buffer.quads.num_quads()
    })
}

/// Times `contenders` on pieces of each terrain scene. A piece is `inner` voxels wide, not counting
/// its padding.
fn on_terrain(
    options: &Options,
    inner: usize,
    contenders: impl Fn(&Pieces) -> Vec<Contender<'static>>,
) {
    let mut terrain = Vec::new();
    for &(name, scene) in scenes::SCENES[..3].iter().filter(|(name, _)| options.wants(name)) {
        let pieces = Pieces::new(scene, inner);
        let outcomes = race::race(contenders(&pieces), pieces.corners_in_chunks.len(), options);
        race::print(name, &outcomes);
        terrain.push(outcomes);
    }
    race::print_mean(&terrain);
}

/// Times meshing `N`³ chunks to quads. The peers always have the easiest job: no ambient occlusion,
/// no light, and every id but 0 opaque.
pub fn to_quads<const N: usize>(options: &Options) {
    race::print_heading(&format!("{N}³ of u16 to quads; the axes are named from stride 1 up"));
    on_terrain(options, N, |pieces| {
        let mut list = Vec::from_iter(ORDERS.map(|(name, order)| {
            ours(&format!("binary-greedy, {name}"), options.greedy(), pieces.ids(order), Vec::new())
        }));
        let (ids, light) = (pieces.ids(ORDERS[0].1), pieces.light(ORDERS[0].1));
        let two_ranges = |id| match id {
            0 => Block::Air,
            9..=20 => Block::Translucent,
            60_000.. => Block::Custom,
            _ => Block::Opaque,
        };
        let no_ranges = |id: u16| match id % 7 {
            _ if (1..=3).map(scatter).any(|used| used == id) => Block::Opaque,
            kind => {
                [Block::Air, Block::Translucent, Block::Custom, Block::Opaque][kind.min(3) as usize]
            }
        };
        for (name, mesher, light) in [
            ("xzy + AO", options.greedy().with_ao(true), Vec::new()),
            ("xzy + AO + light", options.greedy().with_ao(true), light),
            ("xzy, kinds in two ranges", options.greedy().with_blocks(two_ranges), Vec::new()),
            ("xzy, kinds in no order", options.greedy().with_blocks(no_ranges), Vec::new()),
        ] {
            list.push(ours(name, mesher, ids.clone(), light));
        }
        let (mut peer, ids) = (FastMesh::<N>::new(), pieces.ids(PEER_ORDER));
        list.push(contender("binary-greedy-meshing", true, move |index| {
            peer.mesh(&ids[index].values)
        }));
        list.push(block_mesh_bgm(pieces));
        list
    });
}

/// Vertex buffers for the quads of `binary-greedy-meshing`. The buffers never shrink. The index
/// buffer is constant, so writing it is not timed. The crate has no ambient occlusion or light to
/// write.
#[derive(Default)]
struct PeerBuffers {
    positions: Vec<[[f32; 3]; 4]>,
    normals: Vec<[[f32; 3]; 4]>,
    uvs: Vec<[[f32; 2]; 4]>,
    ids: Vec<[u32; 4]>,
}

impl PeerBuffers {
    fn fill(&mut self, groups: &[Vec<bgm::Quad>; 6], count: usize) {
        if count > self.ids.len() {
            self.positions.resize(count, Default::default());
            self.normals.resize(count, Default::default());
            self.uvs.resize(count, Default::default());
            self.ids.resize(count, Default::default());
        }
        dispatch!(Level::new(), _ => {
            let first = self.fill_face::<0>(groups, 0);
            let first = self.fill_face::<1>(groups, first);
            let first = self.fill_face::<2>(groups, first);
            let first = self.fill_face::<3>(groups, first);
            let first = self.fill_face::<4>(groups, first);
            self.fill_face::<5>(groups, first)
        });
    }

    #[inline(always)]
    fn fill_face<const FACE: u8>(&mut self, groups: &[Vec<bgm::Quad>; 6], first: usize) -> usize {
        let (face, quads) = (bgm::Face::from(FACE), &groups[usize::from(FACE)]);
        let range = first..first + quads.len();
        self.normals[range.clone()].fill([face.n().map(|n| n as f32); 4]);
        let (positions, uvs) = (&mut self.positions[range.clone()], &mut self.uvs[range.clone()]);
        let ids = &mut self.ids[range.clone()];
        for (index, &quad) in quads.iter().enumerate() {
            let vertices = face.vertices_packed(quad);
            positions[index] = vertices.map(|vertex| vertex.xyz().map(|at| at as f32));
            uvs[index] = vertices.map(|vertex| [vertex.u() as f32, vertex.v() as f32]);
            ids[index] = [quad.voxel_id() as u32; 4];
        }
        range.end
    }
}

/// Times meshing `N`³ chunks all the way to vertex and index buffers.
pub fn to_vertices<const N: usize>(options: &Options) {
    race::print_heading(&format!("{N}³ of u16 to vertex and index buffers"));
    on_terrain(options, N, |pieces| {
        let mut list = Vec::from([("binary-greedy", false), ("binary-greedy + AO", true)].map(
            |(name, ao)| {
                let (ids, mut mesher) = (pieces.ids(ORDERS[0].1), options.greedy().with_ao(ao));
                let mut mesh = Mesh::default();
                let mut triangles = Triangles::default();
                contender(name, false, move |index| {
                    mesher.mesh_voxels(ids[index].voxels(), &mut mesh);
                    triangles.fill(&mesh);
                    black_box(triangles.opaque()).indices.len() / 6
                })
            },
        ));
        let (mut peer, ids) = (FastMesh::<N>::new(), pieces.ids(PEER_ORDER));
        let mut buffers = PeerBuffers::default();
        list.push(contender("binary-greedy-meshing", true, move |index| {
            let count = peer.mesh(&ids[index].values);
            buffers.fill(peer.quads(), count);
            black_box(&buffers);
            count
        }));
        list
    });
}
