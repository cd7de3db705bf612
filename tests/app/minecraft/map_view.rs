//! Tests of the top-down map as a screenshot.

use tempfile::TempDir;

use super::anvil::{self, ChunkFormat};
use crate::command::{assert_fails, bitvox, read_png, statistics};

#[test]
#[ignore = "needs a graphics adapter"]
fn a_map_has_an_exact_scale_north_up_and_no_seams_at_any_size() {
    let folder = TempDir::new().unwrap();
    // Each chunk has a step, and a red block near its north-west corner.
    let name = |[x, y, z]: [i32; 3]| match [x & 15, y, z & 15] {
        [2, 3, 1] => "red_wool".to_owned(),
        [_, ..4, _] | [8..16, 4, 8..16] => "white_wool".to_owned(),
        _ => "air".to_owned(),
    };
    let chunk = anvil::zlib(&anvil::chunk(ChunkFormat::Flat, [0, 0], 0..1, ("plains", 1), name));
    let places = (-140..140).flat_map(|x| [[x, -1], [x, 0]]);
    anvil::write(&folder.path().join("w"), places.map(|at| (at, chunk.clone())));
    let map = |flags: &str| {
        statistics(&mut bitvox(folder.path(), &format!("screenshot map.png w --map {flags}")));
        read_png(&folder.path().join("map.png"))
    };
    for (scale, flags, size) in
        [(4, "4", [17_920, 128]), (1, "1 --box -32,0,-16,2047,9,15", [2080, 32])]
    {
        let picture = map(flags);
        assert_eq!(picture.size.to_array(), size);
        let at = |x: u32, y: u32| picture.pixels[(x + size[0] * y) as usize];
        let [red, green, _] = at(2 * scale + scale / 2, scale + scale / 2);
        assert!(red / 2 > green, "{red} {green}");
        let row = |y| (16 * scale..size[0] - 16 * scale).map(move |x| (x, y));
        for (x, y) in (0..size[1]).flat_map(row) {
            let [here, first] = [at(x, y), at(16 * scale + x % (16 * scale), y)];
            assert!((0..3).all(|it| here[it].abs_diff(first[it]) <= 2), "{flags}: {x}, {y}");
        }
    }
    assert_eq!(map("0.1").size.to_array(), [448, 4]);
    let refused = |flags| bitvox(folder.path(), &format!("screenshot other.png {flags}"));
    assert_fails(&mut refused("w --map 100"), 1, "would be 448000 by 3200 pixels");
    assert_fails(&mut refused("--map 1"), 1, "terrain has no end");
    assert_fails(&mut refused("w --map 1 --size 9x9"), 2, "its size and its place from the scene");
}
