//! Error messages for files that cannot be opened: what the file is, and what the user can do
//! instead.

use std::path::Path;

use bitvox_core::files::{FileSystem, has_extension};
use bitvox_minecraft::unpack_gzip;
use infer::MatcherType;

/// The bytes read from the start of a file: enough to recognise any format, even a gzipped tar
/// archive.
const START_BYTES: u64 = 16 << 10;
/// The first bytes of a blueprint of the Axiom mod.
const AXIOM_MAGIC: [u8; 4] = [0x0a, 0xe5, 0xbb, 0x36];
const WHAT_OPENS: &str = "bitvox opens a Minecraft Java Edition world (its folder or a zip of it), a .schem, \
    .schematic, .litematic or structure .nbt, a MagicaVoxel .vox, a NumPy .npy and a .bitvox world file";

/// Explains why a file failed to open, if it is of a recognised but unsupported format, such as an
/// archive or an image. The format is recognised from the file's contents, because a downloaded
/// file can have any name.
pub(super) fn explain_known_format(files: &dyn FileSystem, path: &Path) -> Option<String> {
    let start = files.read(path, START_BYTES).ok()?;
    let advice = if start.starts_with(&AXIOM_MAGIC) {
        "it is an Axiom blueprint. Load it in Axiom, and export it as a .schem".to_owned()
    } else {
        advice_by_contents(&start)?
    };
    Some(format!("{advice}. {WHAT_OPENS}"))
}

/// Explains why a file failed to open, if neither its name nor its contents match a supported
/// format.
pub(super) fn explain_unknown_format(files: &dyn FileSystem, path: &Path) -> Option<String> {
    let start = files.read(path, 4).ok()?;
    if start.is_empty() || start == b"VOX " || has_extension(path, &["vox"]) {
        return None;
    }
    let advice = if has_extension(path, &["glb", "gltf", "obj", "stl", "fbx", "ply"]) {
        "it is a mesh, which has no voxels. Open the scene that it was made from"
    } else {
        "it is not in a format that can be read"
    };
    Some(format!("{advice}. {WHAT_OPENS}"))
}

fn advice_by_contents(start: &[u8]) -> Option<String> {
    let kind = infer::get(start)?;
    let archive =
        |ending: &str| format!("it is a .{ending} archive. Unpack it, and open what is inside");
    match (kind.matcher_type(), kind.extension()) {
        (_, ending @ ("rar" | "7z" | "tar" | "xz" | "bz2" | "zst" | "lz4")) => Some(archive(ending)),
        (_, "gz") => {
            let mut unpacked = Vec::new();
            // The input is only the start of the file, so it may well end too soon.
            unpack_gzip(start, 1024, &mut unpacked).ok();
            infer::archive::is_tar(&unpacked).then(|| archive("tar.gz"))
        }
        (_, "html") => Some(
            "it is a web page. If it was meant to be a download, open the link in a browser and save the file from there"
                .to_owned(),
        ),
        (MatcherType::Image, ending) => {
            Some(format!("it is a picture (.{ending}), which has no voxels. Open the scene that it shows"))
        }
        _ => None,
    }
}
