//! Tests of remote workers, which build chunks without sharing memory with the `World` that they
//! serve, as the web page's Web Workers do.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use bitvox::internal::*;
use bitvox::{Patch, Quad};
use glam::{DVec3, IVec2, IVec3};
use tempfile::TempDir;

use super::{anvil, dimension, meadow, no_cache};
use crate::stream_harness::{StreamHarness, source_from_fn, workers};

/// A mesh's quads as sorted text, with each block's name in place of its id. Ids depend on the order in
/// which blocks were baked.
fn described_quads(mesh: &ChunkMesh, catalogue: &Catalogue) -> Vec<String> {
    let mut quads = Vec::new();
    let pairs = mesh.words.as_chunks::<2>().0;
    for group in &mesh.groups {
        for &pair in &pairs[group.quads.start as usize..group.quads.end as usize] {
            let quad = if mesh.climates.is_none() || group.part == MeshPart::Cap {
                format!("{pair:?}")
            } else if group.part.has_patches() {
                let patch: Patch = bytemuck::cast(pair);
                let corners = catalogue.facets[patch.facet()].corners;
                format!("{:?} {} {corners:?}", patch.with_facet(0), catalogue.owner(patch.facet()))
            } else {
                let quad: Quad = bytemuck::cast(pair);
                format!("{:?} {}", quad.with_id(0), catalogue.state(quad.id()))
            };
            quads.push(format!("{:?} {quad}", group.part));
        }
    }
    quads.sort();
    quads
}

fn meshes(harness: &StreamHarness) -> BTreeMap<(u8, [i32; 3]), Vec<String>> {
    let catalogue = harness.world.catalogue().unwrap();
    let entry = |mesh: &ChunkMesh| {
        ((mesh.key.level, mesh.key.index.to_array()), described_quads(mesh, catalogue))
    };
    harness.shown().map(entry).collect()
}

#[test]
fn remote_workers_that_run_in_any_order_give_the_meshes_and_the_light_that_threads_do() {
    let folder = TempDir::new().unwrap();
    let mut rng = fastrand::Rng::with_seed(1);
    let places = (-20..20).flat_map(|x| [[3 * x, -1], [3 * x, 0]]);
    // Each worker meets these in another order, and so gives them other ids.
    let tops = ["glowstone", "sand", "glass", "oak_stairs", "stone_slab[waterlogged=true]"];
    let top = |[x, _]: [i32; 2]| tops[x.rem_euclid(5) as usize];
    anvil::write(folder.path(), places.map(|at| meadow(at, top(at))));
    let open =
        || Arc::new(WorldSource::new(dimension(folder.path()), no_cache())) as Arc<dyn Source>;
    let eye = DVec3::new(0.0, 30.0, 0.0);
    let new_harness = |source, threads| {
        let mut harness =
            StreamHarness::new(World::new(source, workers(threads)).unwrap(), eye, 4096.0, 64.0);
        harness.world.set_light_coverage(Some(LightCoverage::around(eye, None)));
        harness
    };
    let echo: QueryHandler = Arc::new(|query, _| query.to_vec());
    let mut remote_workers = [0, 1, 2].map(|nth| RemoteWorker::new(open(), echo.clone(), nth, 3));
    let source = open();
    let mut pool = RemotePool::new(3);
    let mut queues = [(); 3].map(|()| VecDeque::new());

    // The first world is abandoned after 12 steps, so the second world begins while the workers
    // still have jobs from the first.
    let part = Aabb::from_corners(IVec3::new(-500, 0, -9), IVec3::new(700, 99, 5));
    for (cut, max_steps) in [(None, 12), (Some(part), usize::MAX), (None, usize::MAX)] {
        let mut remote = new_harness(Cropped::wrap(source.clone(), cut), 0);
        let answer = remote.world.query::<u8>(&7u8, echo.clone(), QueryPriority::Urgent);
        for _ in 0..max_steps {
            remote.step();
            if remote.world.is_complete() {
                break;
            }
            remote.world.dispatch_remote(&mut pool, cut);
            for (to, order) in pool.take_messages() {
                queues[to].push_back(order);
            }
            let nth = rng.usize(..3);
            let count = rng.usize(..=queues[nth].len());
            for order in queues[nth].drain(..count) {
                remote_workers[nth].receive(&order);
            }
            for _ in 0..rng.usize(..6) {
                remote_workers[nth].step();
            }
            for reply in remote_workers[nth].take_messages() {
                pool.receive(nth, &reply);
            }
        }
        if max_steps == usize::MAX {
            let mut threaded = new_harness(Cropped::wrap(open(), cut), 2);
            threaded.settle();
            let [ours, theirs] = [&remote, &threaded].map(meshes);
            assert!(ours.len() >= 10, "{}", ours.len());
            assert_eq!(Vec::from_iter(ours.keys()), Vec::from_iter(theirs.keys()));
            for (key, quads) in &ours {
                assert!(*quads == theirs[key], "{key:?}");
            }
            let [ours, theirs] = [&mut remote, &mut threaded].map(|harness| {
                let all = harness.world.take_light_updates().into_iter();
                BTreeMap::from_iter(all.map(|it| (it.brick.to_array(), it.texels)))
            });
            assert!(ours.len() == 64 && ours == theirs);
            assert_eq!(answer.poll(), std::task::Poll::Ready(Some(7)));
        }
    }
}

/// An empty source whose notes say that it could not read `parts`.
struct Lossy {
    empty: Arc<dyn Source>,
    parts: Vec<&'static str>,
}

impl Source for Lossy {
    fn policy(&self) -> LodPolicy {
        self.empty.policy()
    }

    fn palette(&self) -> &Palette {
        self.empty.palette()
    }

    fn roots(&self, _: DVec3, _: f64) -> Vec<ChunkKey> {
        Vec::new()
    }

    fn read(&self, key: ChunkKey, chunk: &mut Chunk) -> Result<(), ReadError> {
        self.empty.read(key, chunk)
    }

    fn ceiling(&self, _: IVec2) -> i32 {
        0
    }

    fn notes(&self) -> Vec<Note> {
        self.parts.iter().map(|part| Note { text: part.to_string(), is_loss: true }).collect()
    }
}

/// The read errors that a world reports. `own` lists the parts that the world's own source fails to
/// read, and `of_workers` has one such list for each remote worker.
fn notes_after_losing(own: &[&'static str], of_workers: &[&[&'static str]]) -> Vec<String> {
    let lossy =
        |parts: &[_]| Arc::new(Lossy { empty: source_from_fn(|_| 0), parts: parts.to_vec() });
    let mut world = World::new(lossy(own), workers(0)).unwrap();
    let mut pool = RemotePool::new(of_workers.len());
    world.dispatch_remote(&mut pool, None);
    for (nth, parts) in of_workers.iter().enumerate() {
        let handler = Arc::new(|_: &[u8], _: &dyn Source| Vec::new());
        for reply in RemoteWorker::new(lossy(parts), handler, nth, of_workers.len()).take_messages()
        {
            pool.receive(nth, &reply);
        }
    }
    world.dispatch_remote(&mut pool, None);
    world.notes().into_iter().filter(|note| note.is_loss).map(|note| note.text).collect()
}

#[test]
fn what_any_worker_has_lost_is_told_once() {
    assert_eq!(notes_after_losing(&[], &[&["a"], &["b"]]), ["a", "b"]);
    assert_eq!(notes_after_losing(&["c"], &[&["a", "c"], &["a", "b"]]), ["a", "b", "c"]);
    assert_eq!(
        notes_after_losing(&[], &[&["a", "b", "c"], &["d", "e", "f"]]),
        ["a", "b", "c", "d", "cannot read other parts either"]
    );
}
