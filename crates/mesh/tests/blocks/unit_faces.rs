//! Cuts a mesh's quads into one face for each cell, so that meshes compare however they merge.

use bitvox_mesh::{BlockAttributes, BlockTable, BlockVertex, Face, Pass};
use glam::{Vec2, Vec3};

/// Positions are compared in 72nds of a block, which hold both eighths and ninths.
pub const STEPS: i32 = 72;

/// A face that lies within one cell.
#[derive(Clone, Debug)]
pub struct UnitFace {
    pub pass: Pass,
    pub layer: u32,
    /// The signs of the normal's components.
    pub direction: [i32; 3],
    /// Each corner's position in [`STEPS`], and its occlusion, sky light and block light from 0 to 1.
    pub corners: [([i32; 3], Vec3); 4],
}

impl UnitFace {
    fn key(&self) -> impl Ord + std::fmt::Debug + use<> {
        (self.corners.map(|corner| corner.0), self.direction, self.layer, self.pass as u8)
    }
}

/// Checks that two lists have the same faces in any order, with the same shading to within rounding.
pub fn assert_same(mut found: Vec<UnitFace>, mut expected: Vec<UnitFace>, case: &str) {
    for faces in [&mut found, &mut expected] {
        for face in faces.iter_mut() {
            face.corners.sort_by_key(|corner| corner.0);
        }
        faces.sort_by_cached_key(UnitFace::key);
    }
    let tolerance = Vec3::new(0.51 / 15.0, 0.51 / 255.0, 0.51 / 255.0);
    for (found, expected) in found.iter().zip(&expected) {
        assert_eq!(found.key(), expected.key(), "{case}");
        let is_close = |nth: usize| {
            (found.corners[nth].1 - expected.corners[nth].1).abs().cmple(tolerance).all()
        };
        assert!((0..4).all(is_close), "{case}: found {found:?}, expected {expected:?}");
    }
    assert_eq!(found.len(), expected.len(), "{case}");
}

fn shading(corner: BlockAttributes) -> Vec3 {
    Vec3::new(corner.occlusion, corner.sky_light, corner.block_light)
}

/// The texture coordinates that a cube has at a point on the side that looks along `normal`.
fn cube_uv(normal: Vec3, point: Vec3) -> Vec2 {
    let down = if normal.y == 0.0 { Vec3::NEG_Y } else { normal.y * Vec3::Z };
    Vec2::new(point.dot(normal.cross(down)), point.dot(down))
}

/// Checks a quad's winding and its diagonal, and that its texture is projected and not stretched.
fn check_quad(quad: [BlockAttributes; 4], is_rectangle: bool) {
    let [a, b, c, d] = quad.map(|corner| Vec3::from(corner.position));
    let normal = Vec3::from(quad[0].normal);
    assert!((c - a).cross(d - b).dot(normal) > 0.0, "wrong winding: {quad:?}");
    let occlusion = quad.map(|corner| corner.occlusion);
    assert!(occlusion[0] + occlusion[2] + 0.001 > occlusion[1] + occlusion[3], "{quad:?}");
    // The side of a fluid is lowered without its texture.
    let is_lowered = [a, b, c, d].iter().any(|at| (8.0 * at.y + 0.02).fract() > 0.04);
    if is_rectangle && (normal.y != 0.0 || !is_lowered) {
        let shifts =
            quad.map(|corner| Vec2::from(corner.uv) - cube_uv(normal, corner.position.into()));
        assert!(shifts.iter().all(|shift| shift.abs_diff_eq(shifts[0].round(), 0.01)), "{quad:?}");
    }
}

pub fn cut(table: &BlockTable, pass: Pass, vertices: &[BlockVertex]) -> Vec<UnitFace> {
    let (quads, rest) = vertices.as_chunks::<4>();
    assert!(rest.is_empty());
    let mut faces = Vec::new();
    for quad in quads.iter().map(|quad| quad.map(|vertex| vertex.unpack(table))) {
        let points =
            quad.map(|corner| (Vec3::from(corner.position) * STEPS as f32).round().as_ivec3());
        let direction = quad[0].normal.map(|part| i32::from(part > 0.0) - i32::from(part < 0.0));
        let corners = [0, 1, 2, 3].map(|nth| (points[nth].into(), shading(quad[nth])));
        let whole = UnitFace { pass, layer: quad[0].layer, direction, corners };
        let face = Face::ALL.into_iter().find(|face| face.normal() == direction);
        check_quad(quad, face.is_some());
        let (low, high) = (points[0].min(points[2]), points[0].max(points[2]));
        if (high - low).max_element() <= STEPS {
            faces.push(whole);
            continue;
        }

        // A merged quad's shading must be linear, or its diagonal would show.
        let [a, b, c, d] = quad.map(shading);
        assert!((a + c).abs_diff_eq(b + d, 1e-4), "{quad:?}");
        let [along_b, along_d] = [1, 3].map(|nth| (points[nth] - points[0]).as_vec3());
        let shading_at = |point: [i32; 3]| {
            let offset = (glam::IVec3::from(point) - points[0]).as_vec3();
            let [s, t] = [along_b, along_d].map(|edge| offset.dot(edge) / edge.length_squared());
            a + s * (b - a) + t * (d - a)
        };
        let face = face.expect("only faces along the axes merge");
        let ([u0, v0, slice], [u1, v1, _]) =
            (face.to_plane(low.into()), face.to_plane(high.into()));
        for v in (v0..v1).step_by(STEPS as usize) {
            for u in (u0..u1).step_by(STEPS as usize) {
                let (far_u, far_v) = (u1.min(u + STEPS), v1.min(v + STEPS));
                let points = [(u, v), (far_u, v), (far_u, far_v), (u, far_v)]
                    .map(|(u, v)| face.to_xyz(u, v, slice));
                faces.push(UnitFace { corners: points.map(|at| (at, shading_at(at))), ..whole });
            }
        }
    }
    faces
}
