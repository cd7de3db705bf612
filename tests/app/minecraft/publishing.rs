//! Tests of `bitvox publish`. The published page itself is tested in a browser, from `web/test`.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, SystemTime};

use bitvox::internal::*;
use serde_json::Value;
use tempfile::TempDir;

use super::anvil::{self, ChunkFormat};
use super::{info, red_stone_pack, two_dimensions, write_schematic};
use crate::command::{SMALL, assert_fails, bitvox, read_png, statistics};
use crate::render_harness::difference;
use crate::resource_limits::wrapped_in;
use crate::stream_harness::in_box;

/// A temporary folder with a stub of the web viewer in `v`. Scenes are published to `site` in it.
pub struct PublishFixture(TempDir);

impl PublishFixture {
    pub fn new() -> Self {
        let fixture = Self(TempDir::new().unwrap());
        fs::create_dir_all(fixture.path("v/viewer-1")).unwrap();
        let page =
            r#"<meta name="bitvox-site" content="" /><script src="viewer-1/main.js"></script>"#;
        fs::write(fixture.path("v/index.html"), page).unwrap();
        fs::write(fixture.path("v/viewer-1/format.txt"), SITE_FORMAT).unwrap();
        fixture
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn command(&self, flags: &str) -> Command {
        bitvox(self.0.path(), &format!("publish -o site --viewer v {flags}"))
    }

    pub fn publish(&self, flags: &str) -> Value {
        statistics(&mut self.command(flags))
    }

    /// The names of all blocks in the published site, without the `minecraft:` prefix.
    pub fn names(&self, flags: &str) -> BTreeSet<String> {
        let blocks = info(self.0.path(), &format!("site {flags}"))["blocks"].take();
        blocks.as_object().unwrap().keys().map(|name| name.replace("minecraft:", "")).collect()
    }

    /// The paths of the site's data files, which are called pieces.
    pub fn pieces(&self) -> BTreeSet<PathBuf> {
        let files =
            fs::read_dir(self.path("site/data")).unwrap().map(|entry| entry.unwrap().path());
        files.filter(|path| !path.ends_with("index.html")).collect()
    }

    fn notes(&self, flags: &str) -> Vec<String> {
        serde_json::from_value(self.publish(flags)["notes"].take()).unwrap()
    }

    /// Backdates every data file of the site, as if it had been written, or had gone out of use,
    /// two hours ago.
    fn let_time_pass(&self) {
        for piece in self.pieces() {
            let file = fs::File::options().write(true).open(piece).unwrap();
            file.set_modified(SystemTime::now() - Duration::from_hours(2)).unwrap();
        }
    }
}

pub(super) fn write(
    folder: &Path,
    chunks: impl Iterator<Item = [i32; 2]>,
    sections: i32,
    name: impl Fn([i32; 3]) -> &'static str,
) {
    let chunk = |at| {
        anvil::chunk(ChunkFormat::Flat, at, 0..sections, ("plains", 1), |at| name(at).to_owned())
    };
    anvil::write(folder, chunks.map(|at| (at, anvil::zlib(&chunk(at)))));
}

fn set(names: &str) -> BTreeSet<String> {
    names.split(' ').map(str::to_owned).collect()
}

/// The blocks of a world with a tunnel that starts under a shaft at x = −10 and crosses into the
/// next region. The shaft's top is covered unless `is_open`.
fn mine(is_open: bool) -> impl Fn([i32; 3]) -> &'static str {
    move |at| match at {
        [-10, 30, 8] if !is_open => "grass_block",
        [-10, 10..32, 8] | [-10..60, 10, 8] => "air",
        [9, 9, 8] => "gold_block",
        [10, 9, 8] => "emerald_block",
        [5, 29, 5] => "diamond_ore",
        [20, 20, 0] | [20, 0, 5] => "lapis_ore",
        [41, 20, 11] => "chest",
        _ if in_box(at.into(), [40, 20, 10], [44, 23, 13]) => "air",
        [_, ..30, _] => "granite",
        [_, 30, _] => "grass_block",
        _ => "air",
    }
}

#[test]
fn a_site_has_only_what_is_forty_steps_from_the_sky_and_narrowing_removes_the_rest_at_once() {
    let fixture = PublishFixture::new();
    write(&fixture.path("w/region"), (-1..4).map(|x| [x, 0]), 2, mine(true));
    fixture.publish("w --caves");
    assert_eq!(fixture.names(""), set("chest emerald_block gold_block granite grass_block stone"));
    let with_caves = fixture.pieces();
    assert_eq!(fixture.publish("w")["chunks"], 5);
    assert_eq!(fixture.names(""), set("gold_block granite grass_block stone"));
    assert!(fixture.pieces().len() == with_caves.len() && fixture.pieces() != with_caves);
    // The site fills the tunnel with stone where it is more than 40 steps from the open sky.
    assert_eq!(
        info(fixture.0.path(), "site --box 5,10,8,59,10,8")["blocks"]["minecraft:stone"],
        50
    );

    // One side of the box touches the ore, and the shaft that connects the tunnel to the sky is
    // outside the box.
    fixture.publish("w --box 5,0,5,40,40,12");
    assert_eq!(fixture.names(""), set("gold_block granite grass_block stone"));
    assert_eq!(
        info(fixture.0.path(), "site")["bounds"],
        serde_json::json!([[5, 0, 5], [40, 30, 12]])
    );
    assert_eq!(fixture.pieces().len(), 6);
}

#[test]
fn a_region_is_the_same_whether_or_not_a_neighbour_has_decoded_its_chunks_first() {
    let fixture = PublishFixture::new();
    // The tunnel starts in the region to the north-west, and the unknown block is in that region's margin.
    let block = |[x, y, z]: [i32; 3]| match [x, y, z] {
        [-5, 31, 5] => "moon:rock",
        _ => mine(true)([x.max(z), y, x.min(z) + 18]),
    };
    write(&fixture.path("w/region"), (0..16).map(|at| [at % 4 - 2, at / 4 - 2]), 2, block);
    let notes = fixture.notes("w --threads 1");
    assert!(notes.iter().any(|note| note.contains("moon:rock")), "{notes:?}");
    let pieces = fixture.pieces();
    // A region that has lost a piece is made again, by itself.
    for header in ["_4_-1_0-", "_4_0_-1-", "_4_0_0-"] {
        let piece = pieces.iter().find(|path| path.to_string_lossy().contains(header)).unwrap();
        fs::remove_file(piece).unwrap();
        fixture.publish("w");
        assert_eq!(fixture.pieces(), pieces);
    }
}

#[test]
fn a_run_redoes_what_has_changed_and_the_neighbours_that_see_otherwise_and_old_pieces_go_by_age() {
    let fixture = PublishFixture::new();
    let regions = fixture.path("w/region");
    write(&regions, (-1..4).chain([70]).map(|x| [x, 0]), 2, mine(true));
    fixture.publish("w");
    fs::write(fixture.path("site/CNAME"), "mine").unwrap();
    fs::write(fixture.path("site/data/mine.bin"), "mine").unwrap();
    let first = fixture.pieces();
    fixture.let_time_pass();
    assert_eq!(fixture.publish("w")["new_files"], 0);

    write(&regions, [[-1, 0]].into_iter(), 2, mine(false));
    fixture.publish("w");
    assert_eq!(fixture.names(""), set("grass_block stone"));
    let second = fixture.pieces();
    assert!(second.is_superset(&first));
    assert!(second.difference(&first).all(|new| !new.to_str().unwrap().contains("_2_0-")));
    for _ in 0..3 {
        fixture.publish("w");
    }
    assert_eq!(fixture.pieces(), second);
    let served = ["site/.bitvox-site", "site/index.html", "site/data/index.html"];
    let served = served.map(|name| fs::read_to_string(fixture.path(name)).unwrap()).concat();
    fixture.let_time_pass();
    fixture.publish("w");
    for old in second.difference(&fixture.pieces()) {
        assert!(!served.contains(old.file_name().unwrap().to_str().unwrap()), "{old:?}");
    }
    assert!(!fixture.pieces().is_superset(&first) && fixture.pieces().len() == first.len());
    assert!(fixture.path("site/CNAME").exists() && fixture.path("site/data/mine.bin").exists());

    // If a data file is damaged or missing, reading the site fails with an error that names it, and
    // the next run of `publish` rebuilds that file.
    let tile =
        fixture.pieces().into_iter().find(|it| it.to_str().unwrap().contains("_0_8_0-")).unwrap();
    let name = tile.file_name().unwrap().display();
    let reading = || bitvox(fixture.0.path(), "info site");
    fs::write(&tile, "?").unwrap();
    assert_fails(&mut reading(), 1, &format!("the piece data/{name}: it is damaged"));
    fs::remove_file(&tile).unwrap();
    assert_fails(&mut reading(), 1, &format!("the piece data/{name}: it is missing"));
    fixture.publish("w");
    let mut bytes = fs::read(&tile).unwrap();
    bytes[9] ^= 1;
    fs::write(&tile, bytes).unwrap();
    fixture.publish("w");
    assert_eq!(fixture.names(""), set("grass_block stone"));
}

#[test]
fn every_dimension_is_there_with_the_nethers_caverns_and_the_shape_of_the_ends_islands() {
    let fixture = PublishFixture::new();
    two_dimensions(&fixture.path("w"));
    write(&fixture.path("w/DIM-1/region"), (0..2).map(|x| [x, 0]), 8, |at| match at {
        [3, 29, 3] => "nether_quartz_ore",
        [3, 87, 3] => "ancient_debris",
        [25, 10, 5] => "chest",
        [_, 30..50, _] | [24..28, 10..14, 4..8] => "air",
        _ => "netherrack",
    });
    write(&fixture.path("w/DIM1/region"), [[0, 0]].into_iter(), 1, |at| match at {
        [_, 9..16, _] | [..8, 4..16, _] => "end_stone",
        _ => "air",
    });
    assert_eq!(
        fixture.publish("w")["dimensions"],
        serde_json::json!(["overworld", "nether", "end"])
    );
    assert_eq!(fixture.names("--dimension nether"), set("nether_quartz_ore netherrack"));
    assert_eq!(info(fixture.0.path(), "site --dimension nether")["bounds"][1][1], 87);
    assert_eq!(
        info(fixture.0.path(), "site --dimension end")["blocks"]["minecraft:end_stone"],
        info(fixture.0.path(), "w --dimension end")["blocks"]["end_stone"].as_u64().unwrap()
    );
    for (flags, name) in [("w --dimension overworld", "overworld"), ("w/DIM-1", "nether")] {
        assert_eq!(fixture.publish(flags)["dimensions"], serde_json::json!([name]));
        let names =
            fixture.pieces().into_iter().map(|it| it.file_name().unwrap().display().to_string());
        assert!(names.filter(|it| !it.starts_with(name)).count() == 1, "{flags}");
    }
}

#[test]
fn the_pieces_of_an_older_format_and_of_a_killed_run_go_at_once() {
    let fixture = PublishFixture::new();
    write(&fixture.path("w/region"), (-1..4).map(|x| [x, 0]), 2, mine(true));
    fixture.publish("w");
    let first = fixture.pieces();
    let marker = fs::read_to_string(fixture.path("site/.bitvox-site")).unwrap();
    let older = marker.replace(SITE_FORMAT, "(bitvox site, format 1)");
    fs::write(fixture.path("site/.bitvox-site"), older).unwrap();
    write(&fixture.path("w/region"), (-1..4).map(|x| [x, 0]), 2, mine(false));
    fixture.publish("w");
    let second = fixture.pieces();
    assert!(second != first && second.len() == first.len());

    let left_over =
        fs::File::create(fixture.path("site/data/overworld_0_0_0-0123abcd-99.bin")).unwrap();
    left_over.set_modified(SystemTime::now()).unwrap();
    fixture.publish("w");
    assert_eq!(fixture.pieces(), second);
}

#[test]
fn two_thousand_regions_are_published_in_200_mb() {
    let fixture = PublishFixture::new();
    let chunks = (0..2000).map(|region| [region % 50 * 32, region / 50 * 32]);
    write(&fixture.path("w/region"), chunks, 2, mine(true));
    let limit_memory = ["-c", "ulimit -d 200000 && exec \"$@\"", "sh"];
    let mut command = wrapped_in("sh", &limit_memory, &fixture.command("w --threads 2"));
    // Printing a backtrace needs memory, and can hang if there is none.
    command.env("RUST_BACKTRACE", "0");
    assert_eq!(statistics(&mut command)["chunks"], 2000);
}

#[test]
fn land_that_has_gone_is_told() {
    let fixture = PublishFixture::new();
    two_dimensions(&fixture.path("w"));
    write(&fixture.path("w/region"), (32..35).map(|x| [x, 0]), 2, mine(true));
    fixture.publish("w");
    fs::write(fixture.path("w/region/r.1.0.mca"), "").unwrap();
    fs::remove_dir_all(fixture.path("w/DIM-1")).unwrap();
    let gone = "chunks that the site had are gone from the world";
    assert_eq!(
        fixture.notes("w"),
        [
            format!("in the nether, {gone}: 1, starting in r.0.0.mca"),
            format!("in the overworld, {gone}: 3, starting in r.1.0.mca")
        ]
    );
    assert!(fixture.notes("w").is_empty() && fixture.notes("w --box 0,0,0,9,99,9").is_empty());
}

#[test]
fn damage_is_told_on_every_run_and_a_repair_is_published_though_the_files_time_is_kept() {
    let fixture = PublishFixture::new();
    write(&fixture.path("w/region"), (0..3).map(|x| [x, 0]), 2, mine(true));
    let path = fixture.path("w/region/r.0.0.mca");
    let sound = fs::read(&path).unwrap();
    let saved = path.metadata().unwrap().modified().unwrap();
    let mut damaged = sound.clone();
    damaged[8192 + 20..][..20].fill(0xff);
    let replace = |bytes: &[u8]| {
        fs::write(&path, bytes).unwrap();
        fs::File::options().write(true).open(&path).unwrap().set_modified(saved).unwrap();
    };
    replace(&damaged);
    for _ in 0..2 {
        assert_eq!(
            fixture.notes("w"),
            ["in the overworld, damaged chunks or regions are skipped: 1"]
        );
    }
    replace(&sound);
    assert_eq!(fixture.publish("w")["chunks"], 3);
}

#[test]
fn publish_refuses_what_is_not_its_own_and_a_failed_run_leaves_the_site_as_it_was() {
    let fixture = PublishFixture::new();
    two_dimensions(&fixture.path("w"));
    fs::create_dir(fixture.path("site")).unwrap();
    fs::write(fixture.path("site/notes.txt"), "mine").unwrap();
    assert_fails(&mut fixture.command("w"), 1, "it has files, and no .bitvox-site");
    assert_fails(
        &mut bitvox(fixture.0.path(), "publish w -o other --viewer w"),
        1,
        "`scripts/web` builds it",
    );
    assert_fails(
        &mut fixture.command("--seed 1 --box 0,0,0,9,9,9 --caves"),
        1,
        "only a Minecraft world has --caves",
    );
    fs::remove_file(fixture.path("site/notes.txt")).unwrap();
    fixture.publish("w");
    let page = fs::read(fixture.path("site/index.html")).unwrap();
    let pieces = fixture.pieces();

    let marker = fs::File::open(fixture.path("site/.bitvox-lock")).unwrap();
    marker.lock().unwrap();
    assert_fails(&mut fixture.command("w"), 1, "another run is publishing there");
    marker.unlock().unwrap();
    write(&fixture.path("w/region"), (0..4).map(|x| [x, 0]), 2, mine(true));
    fs::create_dir(fixture.path("w/DIM-1/region/r.5.5.mca")).unwrap();
    assert_fails(&mut fixture.command("w"), 1, "cannot read r.5.5.mca");
    assert!(
        page == fs::read(fixture.path("site/index.html")).unwrap() && pieces == fixture.pieces()
    );

    // A killed run leaves a list of the files that it began to write, and the next run deletes
    // them. That run must ignore a listed path that is truncated or leads outside the site.
    fs::remove_dir(fixture.path("w/DIM-1/region/r.5.5.mca")).unwrap();
    let listed = fs::read_to_string(fixture.path("site/.bitvox-site")).unwrap();
    fs::write(
        fixture.path("site/.bitvox-site"),
        listed + "\n\"data/half.bin\"\n\"../w/level.dat\"\n\"data",
    )
    .unwrap();
    fs::write(fixture.path("site/data/half.bin"), "").unwrap();
    fixture.publish("w");
    assert!(!fixture.path("site/data/half.bin").exists() && fixture.path("w/level.dat").exists());
    fs::write(fixture.path("v/viewer-1/format.txt"), "(bitvox site, format 0)").unwrap();
    assert_fails(&mut fixture.command("w"), 1, "it is of another version of bitvox");
}

#[test]
#[ignore = "needs a graphics adapter"]
fn each_kind_of_scene_looks_as_it_did_and_leaves_no_path_or_seed_and_no_texture_unless_asked() {
    let fixture = PublishFixture::new();
    two_dimensions(&fixture.path("w"));
    red_stone_pack(&fixture.path("red.zip"));
    write_schematic(&fixture.path("hut.schem"), [5, 3, 4], |[x, y, _]| {
        ["stone", "oak_stairs", "air"][(x * y % 3) as usize]
    });
    fs::copy("examples/lighthouse.vox", fixture.path("a.vox")).unwrap();
    let shoot = |scene: &str| {
        statistics(&mut bitvox(fixture.0.path(), &format!("screenshot out.png {SMALL} {scene}")));
        read_png(&fixture.path("out.png"))
    };
    for scene in [
        "w --pack red.zip",
        "w",
        "hut.schem --pack red.zip",
        "a.vox",
        "--seed 987654321 --box 0,-40,0,70,200,70",
    ] {
        fixture.publish(scene);
        assert!(difference(&shoot("site"), &shoot(scene), 2) < 0.001, "{scene}");
        let has_pack =
            fixture.pieces().iter().any(|it| it.to_str().unwrap().contains("data/pack-"));
        assert_eq!(has_pack, scene.contains("--pack"));
        for path in fixture
            .pieces()
            .into_iter()
            .chain(["site/.bitvox-site", "site/index.html"].map(|it| fixture.path(it)))
        {
            let mut bytes = fs::read(&path).unwrap();
            // Also search the inflated contents, if the file is compressed.
            let _ =
                std::io::copy(&mut flate2::read::ZlibDecoder::new(&bytes.clone()[..]), &mut bytes);
            let has = |secret: &[u8]| bytes.windows(secret.len()).any(|it| it == secret);
            let secrets = [
                fixture.0.path().as_os_str().as_encoded_bytes(),
                b"987654321",
                &encode_message(&987_654_321u64),
            ];
            assert!(!secrets.into_iter().any(has), "{path:?}");
        }
    }
}

#[test]
fn a_site_has_its_title_as_text_and_keeps_its_markers_until_the_scene_changes() {
    let fixture = PublishFixture::new();
    let page = r#"<meta property="og:title" content="bitvox" /><title>bitvox</title>"#;
    let stub = fs::read_to_string(fixture.path("v/index.html")).unwrap();
    fs::write(fixture.path("v/index.html"), stub + page).unwrap();
    two_dimensions(&fixture.path("w"));
    let markers = r#"{ "groups": [{ "name": "Åre", "markers": [] }] }"#;
    let utf16 =
        format!("\u{feff}{markers}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    fs::write(fixture.path("m.json"), utf16).unwrap();
    let read = |name: &str| fs::read_to_string(fixture.path("site").join(name)).unwrap();

    fixture.publish("w --markers m.json --title \"><b>&");
    let title = "&quot;&gt;&lt;b&gt;&amp;";
    assert!(read("index.html").ends_with(&page.replace("bitvox", title)), "{}", read("index.html"));
    fixture.publish("w");
    assert!(read("index.html").ends_with("<title>w</title>"));
    assert_eq!(read("markers.json"), markers);

    fs::write(fixture.path("m.json"), "{ \"groups\": [\n{ \"nam\": 1 }] }").unwrap();
    assert_fails(&mut fixture.command("w --markers m.json"), 1, "at line 2");
    assert_eq!(read("markers.json"), markers);
    two_dimensions(&fixture.path("other"));
    fixture.publish("other");
    assert!(!read("markers.json").contains("Åre"));
}
