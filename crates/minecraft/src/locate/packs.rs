//! Distinguishes a resource pack or a jar from a world, and finds the mods that belong to a world.

use std::path::{Component, Path, PathBuf};

use bitvox_core::files::FileSystem;

use super::contains_world;
use super::layout::list_folder;
use super::server::has_server_properties;
use super::unsupported::MODEL_EXTENSIONS;

/// The maximum depth of extra folders around a pack. Unzipping often leaves such folders.
const MAX_WRAPPER_FOLDERS: usize = 3;
/// The folders in which an instance of the game, or a server, keeps worlds and schematics.
const SCENE_FOLDERS: [&str; 5] = ["saves", "schematics", "world", "config", "backups"];

/// Finds the `mods` folder of the launcher's instance or the server that the world or schematic at
/// `scene` is in. Returns `None` if the nearest such instance has no mods.
pub fn find_mods(files: &dyn FileSystem, scene: &Path) -> Option<PathBuf> {
    // Instances often share their `saves` through a link, so the path is first tried as it is given.
    let climbs = scene.components().any(|part| part == Component::ParentDir);
    let as_given = if climbs { None } else { mods_around(files, scene) };
    let mods = as_given.or_else(|| mods_around(files, &files.resolve(scene).ok()?))?;
    files.resolve(&mods).ok()
}

/// As [`find_mods`], without following links in `scene`.
fn mods_around(files: &dyn FileSystem, scene: &Path) -> Option<PathBuf> {
    for folder in scene.ancestors() {
        let is_above_scene = |name: &&str| scene.starts_with(folder.join(name));
        let is_instance =
            SCENE_FOLDERS.iter().any(is_above_scene) || has_server_properties(files, folder);
        let mods = folder.join("mods");
        if is_instance && files.is_folder(&mods) {
            return is_mods_folder(files, &mods).then_some(mods);
        }
    }
    None
}

/// Whether a folder is called `mods`, and has a jar and no world in it.
pub(crate) fn is_mods_folder(files: &dyn FileSystem, folder: &Path) -> bool {
    folder.ends_with("mods")
        && files.list_with_extension(folder, &["jar"]).is_ok_and(|jars| !jars.is_empty())
        && !contains_world(files, folder)
}

/// Whether a folder is a resource pack, or only wraps one and has no world or model of its own.
pub(crate) fn contains_pack(files: &dyn FileSystem, folder: &Path) -> bool {
    let only_inner = |folder: &Path| {
        let mut inner = list_folder(files, folder).ok()?;
        inner.retain(|path| {
            let name = path.file_name().unwrap_or_default().as_encoded_bytes();
            name != b"__MACOSX" && !name.starts_with(b".") && files.is_folder(path)
        });
        let has_no_models = files.list_with_extension(folder, MODEL_EXTENSIONS).ok()?.is_empty();
        inner.pop().filter(|_| inner.is_empty() && has_no_models)
    };
    std::iter::successors(Some(folder.to_owned()), |outer| only_inner(outer))
        .take(1 + MAX_WRAPPER_FOLDERS)
        .take_while(|folder| !contains_world(files, folder))
        .any(|folder| has_assets(files, &folder))
}

/// Whether a folder has the `assets` of a resource pack or a jar. Launchers and many projects have a
/// folder of that name too, so a pack's metadata or block files must be there as well.
fn has_assets(files: &dyn FileSystem, folder: &Path) -> bool {
    let has_any = |folder: &Path, signs: &[&str]| {
        signs.iter().any(|sign| files.stamp(&folder.join(sign)).is_ok())
    };
    let of_blocks = ["blockstates", "models/block", "textures/block", "textures/blocks"];
    files.list(&folder.join("assets")).is_ok_and(|spaces| {
        has_any(folder, &["pack.mcmeta", "META-INF"])
            || spaces.iter().any(|space| has_any(space, &of_blocks))
    })
}

#[cfg(test)]
mod tests {
    use std::fs;

    use bitvox_core::files::Disk;

    use crate::{find_mods, is_resource_pack};

    #[test]
    fn a_scene_finds_the_mods_of_its_own_instance() {
        for (scene, others, expected) in [
            ("i/saves/Home/level.dat", "i/mods/a.jar", Some("i/mods")),
            ("i/schematics/huts/a.litematic", "i/mods/a.jar", Some("i/mods")),
            ("i/config/worldedit/schematics/a.schem", "i/mods/a.jar", Some("i/mods")),
            ("s/world/level.dat", "s/mods/a.jar", Some("s/mods")),
            ("s/lobby/level.dat", "s/mods/a.jar s/server.properties", Some("s/mods")),
            ("downloads/Home/level.dat", "downloads/mods/a.jar", None),
            ("i/saves/Home/level.dat", "i/mods/a.jar.disabled", None),
            ("i/saves/Home/level.dat", "other/mods/a.jar mods/a.jar", None),
            ("world/i/saves/Home/level.dat", "world/i/mods/a.txt mods/a.jar", None),
        ] {
            let folder = tempfile::TempDir::new().unwrap();
            let root = folder.path().canonicalize().unwrap();
            for name in others.split(' ').chain([scene]) {
                fs::create_dir_all(root.join(name).parent().unwrap()).unwrap();
                fs::write(root.join(name), "").unwrap();
            }
            let mods = find_mods(&Disk, &root.join(scene.trim_end_matches("/level.dat")));
            assert_eq!(mods, expected.map(|name| root.join(name)), "{scene} with {others}");
            assert!(mods.is_none_or(|mods| is_resource_pack(&Disk, &mods)));
        }
    }

    #[test]
    fn a_pack_is_told_from_a_world_and_from_other_assets_in_a_folder_or_a_zip() {
        for (names, expected) in [
            ("pack.mcmeta assets/minecraft/lang/a.json", true),
            ("META-INF/MANIFEST.MF assets/mod/maps/region/r.0.0.mca", true),
            ("__MACOSX/a Pack/assets/minecraft/textures/block/a.png read-me.txt", true),
            ("level.dat region/r.0.0.mca pack.mcmeta assets/minecraft/blockstates/a.json", false),
            ("Home/region/r.0.0.mca Pack/assets/minecraft/blockstates/a.json", false),
            ("a.vox Pack/assets/minecraft/blockstates/a.json", false),
            ("assets/indexes/17.json", false),
            ("pack.mcmeta data/a/b.json", false),
        ] {
            let folder = tempfile::TempDir::new().unwrap();
            let paths = ["loose", "zipped"].map(|name| folder.path().join(name));
            let mut zip = zip::ZipWriter::new(fs::File::create(&paths[1]).unwrap());
            for name in names.split(' ') {
                zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
                fs::create_dir_all(paths[0].join(name).parent().unwrap()).unwrap();
                fs::write(paths[0].join(name), "").unwrap();
            }
            zip.finish().unwrap();
            assert_eq!(paths.map(|path| is_resource_pack(&Disk, &path)), [expected; 2], "{names}");
        }
    }
}
