//! Finds the triangles of a mesh that overlap in one plane, whichever way they face.

use std::collections::{BTreeSet, HashMap};

use glam::{DVec3, IVec3, Vec3};

/// Triangles that are nearer to each other than this, in blocks, are in one plane.
const PLANE_TOLERANCE: f64 = 1e-4;
/// An overlap along an edge that is narrower than this, in blocks, is a rounding error.
const EDGE_TOLERANCE: f64 = 5e-5;
/// Two triangles are compared only if their planes are as far from a point in their cell, to within
/// this many blocks.
const SEARCH_DISTANCE: f64 = 0.01;

fn normal([a, b, c]: [DVec3; 3]) -> DVec3 {
    (b - a).cross(c - a).normalize_or_zero()
}

/// The part of a convex polygon in which `height` is positive.
fn clip(polygon: &[DVec3], height: impl Fn(DVec3) -> f64) -> Vec<DVec3> {
    let mut clipped = Vec::new();
    for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        if height(from) > 0.0 {
            clipped.push(from);
        }
        if (height(from) > 0.0) != (height(to) > 0.0) {
            clipped.push(from.lerp(to, height(from) / (height(from) - height(to))));
        }
    }
    clipped
}

/// Whether two triangles share an area in one plane.
fn overlap(a: [DVec3; 3], b: [DVec3; 3]) -> bool {
    let up = normal(a);
    if up.dot(normal(b)).abs() < 0.9999 {
        return false;
    }
    let mut shared = b.to_vec();
    for corner in 0..3 {
        let inwards = up.cross(a[(corner + 1) % 3] - a[corner]).normalize();
        shared = clip(&shared, |point| inwards.dot(point - a[corner]) - EDGE_TOLERANCE);
    }
    !shared.is_empty() && shared.iter().all(|&point| up.dot(point - a[0]).abs() < PLANE_TOLERANCE)
}

/// The indices of each pair of triangles that overlap in one plane, with the lower index first.
pub fn overlapping_pairs(triangles: &[[Vec3; 3]]) -> BTreeSet<[usize; 2]> {
    let triangle = |index: usize| triangles[index].map(|corner| corner.as_dvec3());
    let mut cells = HashMap::<IVec3, Vec<(f64, usize)>>::new();
    for index in 0..triangles.len() {
        let corners @ [a, b, c] = triangle(index);
        let low = (a.min(b).min(c) - PLANE_TOLERANCE).floor().as_ivec3();
        let high = (a.max(b).max(c) + PLANE_TOLERANCE).floor().as_ivec3();
        for x in low.x..=high.x {
            for y in low.y..=high.y {
                for z in low.z..=high.z {
                    let cell = IVec3::new(x, y, z);
                    let probe = cell.as_dvec3() + DVec3::new(0.137, 0.419, 0.703);
                    let distance = normal(corners).dot(probe - a).abs();
                    cells.entry(cell).or_default().push((distance, index));
                }
            }
        }
    }
    let mut pairs = BTreeSet::new();
    for cell in cells.values_mut() {
        cell.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (place, &(distance, a)) in cell.iter().enumerate() {
            let near = cell[place + 1..].iter().take_while(|it| it.0 < distance + SEARCH_DISTANCE);
            for &(_, b) in near {
                if overlap(triangle(a), triangle(b)) {
                    pairs.insert([a.min(b), a.max(b)]);
                }
            }
        }
    }
    pairs
}
