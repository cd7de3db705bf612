use std::collections::{HashMap, HashSet};

use bitvox_mesh::{Buffers, Mesh, Triangles};
use fastrand::Rng;
use glam::{IVec3, Vec2, Vec3};

use crate::world::{Format, World, cells};
use crate::{SIZES, mesh_at};

fn triangles_of(mesh: &Mesh, watertight: bool) -> Triangles {
    let mut triangles = Triangles::default().with_watertight(watertight);
    triangles.fill(mesh);
    triangles
}

/// The directed edges of the triangles of a chunk whose lowest corner is at `origin`.
fn edges(buffers: Buffers<'_>, origin: IVec3) -> impl Iterator<Item = [IVec3; 2]> {
    let point = move |index: u32| origin + Vec3::from(buffers.positions[index as usize]).as_ivec3();
    let triangles = buffers.indices.as_chunks().0.iter();
    triangles.flat_map(move |&[a, b, c]| [[a, b], [b, c], [c, a]].map(|edge| edge.map(point)))
}

/// Meshes all 27 chunks of a world. Returns the number of opaque edges that no edge runs back along,
/// and the number of times that a vertex lies inside an axis-aligned edge, whatever their opacity.
fn faults(world: &World, watertight: bool) -> [usize; 2] {
    let mut balance = HashMap::<[IVec3; 2], i32>::new();
    let mut all_edges = Vec::new();
    for place in cells([3; 3]).map(|cell| cell.map(|at| at as i32 - 1)) {
        let triangles = triangles_of(&mesh_at(world, place, true, true), watertight);
        let origin = IVec3::from(place) * IVec3::from(world.size.map(|side| side as i32));
        for [from, to] in edges(triangles.opaque(), origin) {
            *balance.entry([from, to]).or_default() += 1;
            *balance.entry([to, from]).or_default() -= 1;
            all_edges.push([from, to]);
        }
        all_edges.extend(edges(triangles.translucent(), origin));
    }
    let vertices = HashSet::<IVec3>::from_iter(all_edges.iter().map(|edge| edge[0]));
    let mut t_junctions = 0;
    for [from, to] in all_edges {
        let step = (to - from).signum();
        if step.abs().element_sum() == 1 {
            let inside = (1..(to - from).dot(step)).map(|distance| from + step * distance);
            t_junctions += inside.filter(|point| vertices.contains(point)).count();
        }
    }
    [balance.values().filter(|&&excess| excess > 0).count(), t_junctions]
}

#[test]
fn every_edge_is_matched_within_chunks_and_across_them() {
    let mut random = Rng::with_seed(2);
    for size in [[1; 3], [5, 9, 3], [12; 3], [62, 3, 2], [64, 3, 4], [3, 64, 2], [2, 4, 64]] {
        let format = Format::random(&mut random);
        let world = World::random(&mut random, size, format, true);
        assert_eq!(faults(&world, true), [0, 0], "{size:?}");
        if size != [1; 3] {
            assert!(faults(&world, false).iter().all(|&count| count > 0), "{size:?}");
        }
    }
}

/// Checks that the split triangles tile each quad, with the attributes of its two plain triangles.
fn assert_same_surface(split: Buffers, plain: Buffers) {
    let position = |buffers: Buffers, vertex: usize| Vec3::from(buffers.positions[vertex]);
    let mut triangles = split.indices.as_chunks::<3>().0.iter();
    for first in (0..plain.positions.len()).step_by(4) {
        let start = position(plain, first);
        let [along, across] = [1, 3].map(|corner| position(plain, first + corner) - start);
        let mut area_left = along.length() * across.length();
        while area_left > 0.0 {
            let triangle = triangles.next().unwrap().map(|vertex| vertex as usize);
            let [a, b, c] = triangle.map(|vertex| position(split, vertex));
            let area = (b - a).cross(c - a).dot(plain.normals[first].into()) / 2.0;
            assert!(area > 0.0);
            area_left -= area;

            // The plain triangles meet on the diagonal, where the two shares are equal.
            let shares = [along, across]
                .map(|side| ((a + b + c) / 3.0 - start).dot(side) / side.length_squared());
            let [high, low] = [shares[0].max(shares[1]), shares[0].min(shares[1])];
            let middle = if shares[0] > shares[1] { 1 } else { 3 };
            let look = |buffers: Buffers, vertex: usize| {
                Vec2::from(buffers.uvs[vertex]).extend(buffers.occlusion[vertex])
            };
            let expected = look(plain, first) * (1.0 - high)
                + look(plain, first + middle) * (high - low)
                + look(plain, first + 2) * low;
            let found = triangle.map(|vertex| look(split, vertex)).iter().sum::<Vec3>() / 3.0;
            assert!(found.abs_diff_eq(expected, 1e-3), "{found} {expected}");
            for vertex in triangle {
                assert_eq!(split.normals[vertex], plain.normals[first]);
                assert_eq!(split.ids[vertex], plain.ids[first]);
                assert_eq!(split.light[vertex], plain.light[first]);
            }
        }
        assert_eq!(area_left, 0.0);
    }
    assert!(triangles.next().is_none());
}

#[test]
fn splitting_changes_neither_the_surface_nor_its_shading() {
    let mut random = Rng::with_seed(3);
    let mut split = Triangles::default().with_watertight(true);
    for size in SIZES.repeat(4) {
        let format = Format::random(&mut random);
        let world = World::random(&mut random, size, format, true);
        let mesh = mesh_at(&world, [0; 3], random.bool(), random.bool());
        split.fill(&mesh);
        let plain = triangles_of(&mesh, false);
        assert_same_surface(split.opaque(), plain.opaque());
        assert_same_surface(split.translucent(), plain.translucent());

        let mut reused = split.clone().with_watertight(false);
        reused.fill(&mesh);
        assert_eq!(reused.opaque(), plain.opaque());
    }
    split.fill(&Mesh::default());
    assert!(split.opaque().indices.is_empty() && split.translucent().indices.is_empty());
}
