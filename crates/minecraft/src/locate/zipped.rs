//! Finds the world in a zip archive, whichever folder of the archive it is in.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use bitvox_core::files::{FileSystem, has_extension};

use crate::archive::mounted::MountedZip;

use super::layout::{companions, dimensions, has_level_dat, region_position};
use super::packs::{contains_pack, is_mods_folder};
use super::server::{active_world, chosen_world_note, has_server_properties};
use super::unsupported::{SCHEMATIC_EXTENSIONS, UnsupportedFormat};
use super::{DimensionFiles, LocateError, locate};
use crate::is_zip;

/// The size of the cache of one archive's decompressed region files. A region takes about 8 MiB.
const INFLATED_CACHE_BYTES: u64 = 256 << 20;
/// Files nested in more folders than this are ignored.
const MAX_DEPTH: usize = 64;
/// The maximum number of worlds to list in an error message.
const MAX_NAMED_WORLDS: usize = 8;

/// Opens a zip archive as a file system. Only its list of entries is read.
pub(crate) fn mount(files: &dyn FileSystem, path: &Path) -> Result<MountedZip, LocateError> {
    MountedZip::open(files, path, INFLATED_CACHE_BYTES).map_err(|error| {
        match UnsupportedFormat::from_extension(path) {
            Some(unsupported) => LocateError::UnsupportedFormat(unsupported),
            None if error.kind() == ErrorKind::InvalidData => LocateError::DamagedZip,
            None => error.into(),
        }
    })
}

/// Whether a zip, a jar or a folder is a resource pack or a folder of mods, and contains no world.
/// This reads an archive's list of entries, which is too slow for the frame thread.
pub fn is_resource_pack(files: &dyn FileSystem, path: &Path) -> bool {
    if !is_zip(files, path) {
        return contains_pack(files, path) || is_mods_folder(files, path);
    }
    mount(files, path).is_ok_and(|zip| contains_pack(&zip, zip.root()) && worlds(&zip).is_empty())
}

/// As [`locate`], for the one world in an archive.
pub(crate) fn locate_in_zip(
    zip: &MountedZip,
    dimension: Option<&str>,
) -> Result<DimensionFiles, LocateError> {
    let mut located = match &worlds(zip)[..] {
        [] => return Err(explain_missing_world(zip)),
        [world] => {
            let mut located = locate(zip, world, dimension)?;
            if let Some(server) = server_around(zip, world) {
                located.notes.insert(0, chosen_world_note(server, world));
            }
            located
        }
        several => {
            let names = several.iter().take(MAX_NAMED_WORLDS).map(|world| quoted(zip, world));
            let more = if several.len() > MAX_NAMED_WORLDS { " and more" } else { "" };
            return Err(LocateError::SeveralZipped(Vec::from_iter(names).join(", ") + more));
        }
    };
    let name = zip.root().file_name().unwrap_or_default().display();
    for note in &mut located.notes {
        *note = format!("in {name}, {note}");
    }
    Ok(located)
}

/// The archive's files that may belong to a world. It leaves out the `._` metadata file that macOS
/// adds for each file, and a mod's `assets`, which may contain a world of their own.
fn contents(zip: &MountedZip) -> impl Iterator<Item = PathBuf> {
    let is_relevant = |name: &String| {
        let is_metadata = name.split('/').any(|part| part == "__MACOSX" || part.starts_with("._"));
        !is_metadata && !name.starts_with("assets/") && name.matches('/').count() <= MAX_DEPTH
    };
    zip.names().filter(is_relevant).map(|name| zip.root().join(name))
}

/// The sorted folders of the archive's worlds, leaving out worlds with no regions. For a server,
/// only the world that the server runs is given.
fn worlds(zip: &MountedZip) -> Vec<PathBuf> {
    let is_region = |file: &PathBuf| {
        (UnsupportedFormat::from_extension(file).is_some() || has_extension(file, &["mca"]))
            && region_position(file, true).is_some()
    };
    let folders = BTreeSet::from_iter(
        contents(zip).filter(is_region).filter_map(|file| Some(file.parent()?.to_owned())),
    );
    let folders =
        folders.iter().filter(|folder| !folder.ends_with("entities") && !folder.ends_with("poi"));
    let mut worlds = BTreeSet::from_iter(folders.map(|folder| world_of(zip, folder)));
    if worlds.iter().any(|world| has_level_dat(zip, world)) {
        worlds.retain(|world| has_level_dat(zip, world));
    }
    // A backup inside a world does not count as a separate world, and nor does a server's Nether or End.
    let apart = BTreeSet::from_iter(worlds.iter().flat_map(|world| companions(world)));
    let is_part = |world: &Path| {
        world.ancestors().skip(1).any(|outer| worlds.contains(outer) && has_level_dat(zip, outer))
            || apart.contains(world)
                && dimensions(zip, world).iter().all(|dimension| dimension.name != "overworld")
    };
    let worlds = Vec::from_iter(worlds.iter().copied().filter(|world| !is_part(world)));
    let server = worlds.first().and_then(|first| server_around(zip, first).or(first.parent()));
    let server = server.filter(|server| worlds.iter().all(|world| world.starts_with(server)));
    match server.and_then(|server| active_world(zip, server).ok()?) {
        Some(played) if worlds.contains(&&*played) => vec![played],
        _ => worlds.into_iter().map(Path::to_owned).collect(),
    }
}

/// The nearest of a world's ancestor folders that contains a `server.properties`.
fn server_around<'a>(zip: &MountedZip, world: &'a Path) -> Option<&'a Path> {
    world.ancestors().skip(1).find(|outer| has_server_properties(zip, outer))
}

/// The world that contains a folder of regions. The world is recognised by its `level.dat`, or else
/// by the folders' names.
fn world_of<'a>(zip: &MountedZip, regions: &'a Path) -> &'a Path {
    let outwards = || regions.ancestors().take_while(|outer| outer.starts_with(zip.root()));
    let is_of_a_dimension = |folder: &Path| {
        folder.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"DIM"))
    };
    let steps = match outwards().position(|outer| outer.ends_with("dimensions")) {
        _ if !regions.ends_with("region") => 0,
        Some(steps) => steps + 1,
        None => 1 + usize::from(regions.parent().is_some_and(is_of_a_dimension)),
    };
    let by_names = || outwards().take(1 + steps).last();
    outwards().find(|outer| has_level_dat(zip, outer)).or_else(by_names).unwrap_or(regions)
}

/// The error for an archive with no regions. It says what the archive seems to hold instead.
fn explain_missing_world(zip: &MountedZip) -> LocateError {
    let levels = || contents(zip).filter(|file| file.ends_with("level.dat"));
    let opens = |file: &PathBuf| {
        has_extension(file, SCHEMATIC_EXTENSIONS) || has_extension(file, &["vox", "zip", "mca"])
    };
    let unsupported = || {
        UnsupportedFormat::from_extension(zip.root())
            .or_else(|| contents(zip).find_map(|file| UnsupportedFormat::from_extension(&file)))
    };
    if levels().any(|level| zip.is_folder(&level.with_file_name("db"))) {
        LocateError::UnsupportedFormat(UnsupportedFormat::Bedrock)
    } else if contains_pack(zip, zip.root()) {
        LocateError::Pack
    } else if levels().next().is_some() {
        unsupported().map_or(LocateError::NoRegions, LocateError::UnsupportedFormat)
    } else if let Some(file) = contents(zip).find(opens) {
        LocateError::OthersZipped(quoted(zip, &file))
    } else {
        unsupported().map_or(LocateError::NoneZipped, LocateError::UnsupportedFormat)
    }
}

/// A path inside the archive for a message: quoted, cut to 160 bytes, with control characters escaped.
fn quoted(zip: &MountedZip, path: &Path) -> String {
    let name = path.strip_prefix(zip.root()).unwrap_or(path).to_string_lossy().replace('\\', "/");
    format!("{:?}", if name.is_empty() { "." } else { &name[..name.floor_char_boundary(160)] })
}
