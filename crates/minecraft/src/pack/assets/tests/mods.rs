//! Tests of folders of mods, of jars inside jars, and of the packs' fingerprint.

use super::*;

const FILE: &str = "assets/m/models/a.json";

/// The contents of a file in the topmost pack that has it.
fn text(assets: &Assets, file: &str) -> Option<String> {
    String::from_utf8(find_topmost(&assets.packs, file)?.bytes(99).unwrap()).ok()
}

#[test]
fn a_folder_gives_its_packs_in_sorted_order() {
    let sandbox = Sandbox::new();
    sandbox.zip("mods/library.jar", &[("META-INF/MANIFEST.MF", "")]);
    sandbox.zip("mods/photos.zip", &[("a.png", "")]);
    sandbox.zip("mods/z.jar.disabled", &[(FILE, "disabled")]);
    sandbox.folder("mods", &[("._z.jar", ""), ("notes.txt", ""), ("data/a.toml", "")]);
    let top = || {
        let assets = open(&[&sandbox.path("mods")]).unwrap();
        assert_eq!(assets.notes(), [""; 0]);
        text(&assets, FILE)
    };
    assert_eq!(top(), None);
    sandbox.zip("mods/b.JAR", &[(FILE, "b")]);
    sandbox.zip("mods/a.zip", &[(FILE, "a")]);
    assert_eq!(top().unwrap(), "b");
    sandbox.folder("mods/c", &[(FILE, "c")]);
    assert_eq!(top().unwrap(), "c");
    let above = sandbox.zip("above.zip", &[(FILE, "above")]);
    assert_eq!(text(&open(&[&sandbox.path("mods"), &above]).unwrap(), FILE).unwrap(), "above");
}

#[test]
fn a_world_with_a_zip_is_not_a_folder_of_packs() {
    let sandbox = Sandbox::new();
    sandbox.zip("w/resources.zip", &[(FILE, "")]);
    assert_says(open(&[&sandbox.folder("w", &[("level.dat", "")])]).err(), "a world");
}

#[test]
fn bad_jars_in_a_folder_get_notes() {
    let sandbox = Sandbox::new();
    sandbox.zip("mods/good.jar", &[(FILE, "good")]);
    for name in ["mods/old1.jar", "mods/old2.jar"] {
        sandbox.zip(name, &[("mcmod.info", ""), ("assets/m/textures/blocks/a.png", "")]);
    }
    for number in 0..7 {
        sandbox.file(&format!("mods/cut{number}.jar"), &zipped(&[(FILE, "")])[..60]);
    }
    let assets = open(&[&sandbox.path("mods")]).unwrap();
    assert_eq!(text(&assets, FILE).unwrap(), "good");
    let notes = assets.notes();
    assert_eq!(notes.len(), 7);
    assert_says(notes.first(), "cut0.jar\" is not a zip");
    assert_says(notes.get(5), "7 packs cannot be read");
    assert_says(notes.last(), "2 mods or packs, such as old1.jar, are left out");
}

#[test]
fn a_mod_needs_no_assets() {
    let sandbox = Sandbox::new();
    let open_jar = |name| open(&[&sandbox.zip("a.jar", &[(name, ""), ("a/A.class", "")])]);
    for name in ["fabric.mod.json", "META-INF/neoforge.mods.toml", "META-INF/jarjar/b.jar"] {
        assert!(open_jar(name).is_ok(), "{name}");
    }
    let notes = open_jar("META-INF/MANIFEST.MF").unwrap().notes();
    assert!(matches!(&notes[..], [note] if note.contains("nothing to draw")), "{notes:?}");
}

#[test]
fn jars_inside_a_jar_lie_under_it_and_are_opened_when_needed() {
    let other = "assets/m/models/b.json";
    let inner = zipped(&[(FILE, "inner"), (other, "inner")]);
    let entries = [
        (FILE, b"outer".to_vec()),
        ("META-INF/jars/cut.jar", inner[..60].to_vec()),
        ("META-INF/jars/library.jar", zipped(&[("a/A.class", "")])),
        ("META-INF/jarjar/inner.jar", inner),
    ];
    with(&entries, |assets| {
        assert_eq!(text(assets, FILE).unwrap(), "outer");
        assert!(assets.image("minecraft:a").is_none() && assets.image("bitvox:a").is_none());
        assert_eq!(assets.notes(), [""; 0]);
        assert_eq!(text(assets, other).unwrap(), "inner");
        assert_eq!(text(assets, FILE).unwrap(), "outer");
        assert!(matches!(&assets.notes()[..], [note] if note.contains("cut.jar")));
    });
}

#[test]
fn jars_inside_jars_have_limits() {
    let sandbox = Sandbox::new();
    let mut jar = zipped(&[(FILE, "deep")]);
    for depth in 1..=4 {
        jar = zipped(&[("META-INF/jars/a.jar", jar)]);
        let assets = open(&[&sandbox.file("a.jar", &jar)]).unwrap();
        assert_eq!(text(&assets, FILE).is_some(), depth <= 3);
        assert_eq!(assets.notes().is_empty(), depth <= 3);
    }
    with(&[("META-INF/jars/a.jar", vec![0; 65 << 20])], |assets| {
        assert_eq!(text(assets, FILE), None);
        assert_says(assets.notes().first(), "larger than 64 MiB");
    });
}

#[test]
fn the_fingerprint_follows_contents_and_order_but_not_paths() {
    let sandbox = Sandbox::new();
    let fingerprint = |paths: &[&Path]| open(paths).unwrap().fingerprint();
    let one = sandbox.zip("one", &[(FILE, "1")]);
    let two = sandbox.zip("two", &[(FILE, "2")]);
    assert_eq!(fingerprint(&[&one]), fingerprint(&[&sandbox.zip("copy", &[(FILE, "1")])]));
    assert_ne!(fingerprint(&[&one]), fingerprint(&[&two]));
    assert_ne!(fingerprint(&[&one, &two]), fingerprint(&[&two, &one]));

    let meta = r#"{"overlays": {"entries": [{"directory": "over", "formats": [0, 999]}]}}"#;
    let folder = sandbox.folder("folder", &[(FILE, "1"), ("pack.mcmeta", meta)]);
    let mut before = fingerprint(&[&folder]);
    for (file, contents) in [(FILE, "22"), (MODEL, ""), (&format!("over/{FILE}"), "")] {
        sandbox.folder("folder", &[(file, contents)]);
        assert_ne!(fingerprint(&[&folder]), before, "{file}");
        before = fingerprint(&[&folder]);
    }
    fs::rename(folder, sandbox.path("moved")).unwrap();
    assert_eq!(fingerprint(&[&sandbox.path("moved")]), before);
}
