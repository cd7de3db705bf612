//! Finds a dimension's region files from any path that the user gives.

pub(crate) mod layout;
pub(crate) mod packs;
mod server;
pub(crate) mod unsupported;
pub(crate) mod zipped;

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use bitvox_core::files::{FileSystem, has_extension};
use glam::IVec2;

use self::layout::{
    DimensionFolder, ListError, RegionFolder, companions, dimensions, file_name, has_level_dat,
    is_folder_of, is_outside_the_overworld, is_region_file, list_folder, region_position,
    short_dimension_name,
};
use self::server::{ServerError, active_world, chosen_world_note};
use self::unsupported::{MODEL_EXTENSIONS, UnsupportedFormat};
use crate::anvil::region::{MAX_CHUNK_BYTES, gunzip, last_saved};
use crate::is_zip;
use crate::nbt::Tag;

/// The maximum number of misnamed region files to list in a note for the user.
const MAX_NAMED_FILES: usize = 5;

/// Why no world can be opened at a path. In the messages "it" is that path, which the caller prints
/// first.
#[derive(Debug, thiserror::Error)]
pub enum LocateError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    ListError(#[from] ListError),
    #[error(transparent)]
    Server(#[from] ServerError),
    #[error(
        "it has no region files that are named r.X.Z.mca. Rename those such as \"{0}\", or open one by itself"
    )]
    Misnamed(String),
    #[error("it is {0}")]
    UnsupportedFormat(UnsupportedFormat),
    #[error("it is a zip archive that is damaged or cut short")]
    DamagedZip,
    #[error("it is a zip archive of several worlds: {0}. Unpack it, and open one of them")]
    SeveralZipped(String),
    #[error("it is a zip archive with no world in it. Unpack it, and open a file such as {0}")]
    OthersZipped(String),
    #[error("it is a zip archive with no world in it: it has no level.dat and no region files")]
    NoneZipped,
    #[error(
        "it is a resource pack or a jar. Open a world or a schematic, and give this as its --pack"
    )]
    Pack,
    #[error(
        "the `{0}` folder holds no blocks. Open the world's folder, or the `region` folder beside this one"
    )]
    NoBlocks(&'static str),
    #[error("it is a folder of worlds. Open one of them, such as \"{}\"", .0.display())]
    Several(PathBuf),
    #[error("it is a part of a world, with no blocks. Open \"{}\"", .0.display())]
    Inside(PathBuf),
    #[error(
        "it has no region files (r.X.Z.mca). Open a world's folder, which has a level.dat, once the world has been played"
    )]
    NoRegions,
    #[error("it is a folder of models. Open one of them, such as \"{}\"", .0.display())]
    Models(PathBuf),
    #[error("it has the regions of one dimension. For another, open the world's folder")]
    OneDimension,
    #[error("it has no dimension `{0}`. Choose one with --dimension: {1}")]
    NoDimension(String, String),
}

/// The files of one dimension.
pub(crate) struct DimensionFiles {
    /// The path of each region file, by its x and z in regions.
    pub regions: BTreeMap<[i32; 2], PathBuf>,
    pub spawn: Option<IVec2>,
    /// The dimension's name as the user writes it, such as `nether`.
    pub name: String,
    /// The names of all dimensions of the same world.
    pub all_names: Vec<String>,
    /// Messages for the user about which files were chosen or skipped.
    pub notes: Vec<String>,
}

impl DimensionFiles {
    fn from_regions(regions: RegionFolder) -> Result<Self, LocateError> {
        let RegionFolder { folder, paths, unsupported, misnamed } = regions;
        if let Some(unsupported) = unsupported.filter(|_| paths.is_empty()) {
            return Err(LocateError::UnsupportedFormat(unsupported));
        }
        if let Some(name) = misnamed.first().filter(|_| paths.is_empty()) {
            return Err(LocateError::Misnamed(name.clone()));
        }
        let mut notes = Vec::new();
        if let Some(unsupported) = unsupported {
            notes.push(format!("some regions are left out: they are {unsupported}"));
        }
        if !misnamed.is_empty() {
            notes.push(misnamed_note(&misnamed));
        }
        let name = ["nether", "end"]
            .into_iter()
            .find(|name| is_folder_of(&folder, name))
            .unwrap_or("overworld")
            .to_owned();
        Ok(Self { regions: paths, spawn: None, name, all_names: Vec::new(), notes })
    }
}

fn misnamed_note(names: &[String]) -> String {
    let quoted =
        Vec::from_iter(names.iter().take(MAX_NAMED_FILES).map(|name| format!("\"{name}\"")));
    let mut list = quoted.join(", ");
    if names.len() > MAX_NAMED_FILES {
        list += &format!(" and {} more", names.len() - MAX_NAMED_FILES);
    }
    format!("region files are left out, since the game reads only those named r.X.Z.mca: {list}")
}

/// Whether a path is meant as a Minecraft world, or a part of one, and not as a model.
pub fn looks_like_world(files: &dyn FileSystem, path: &Path) -> bool {
    files.is_folder(path)
        || has_extension(path, &["mca", "dat", "dat_old"])
        || UnsupportedFormat::from_extension(path).is_some()
        || is_zip(files, path)
}

/// Whether a folder is a world, is a server with a world, or has region files.
pub fn contains_world(files: &dyn FileSystem, folder: &Path) -> bool {
    has_level_dat(files, folder)
        || matches!(RegionFolder::within(files, folder), Ok(Some(_)))
        || dimensions(files, folder).iter().any(|found| found.regions.is_ok())
        || matches!(active_world(files, folder), Ok(Some(_)))
}

/// Every folder that may be read when `path`, with its links resolved, is opened as a world.
pub fn world_folders(files: &dyn FileSystem, path: &Path) -> Vec<PathBuf> {
    let folder = match path.parent() {
        _ if files.is_folder(path) => path,
        Some(parent) if has_extension(path, &["mca", "dat", "dat_old"]) => parent,
        _ => return Vec::new(),
    };
    let around = folder.ancestors().find(|outer| has_level_dat(files, outer)).unwrap_or(folder);
    let mut folders = vec![around.to_owned()];
    folders.extend(companions(around));
    if let Ok(Some(world)) = active_world(files, folder) {
        folders.extend(companions(&world));
        folders.push(world);
    }
    folders
}

/// Passes the `Data` compound of a world's `level.dat` to `read`.
fn read_level_dat<T>(
    files: &dyn FileSystem,
    world: &Path,
    read: fn(Tag) -> Option<T>,
) -> Option<T> {
    let mut bytes = Vec::new();
    gunzip(&files.read(&world.join("level.dat"), MAX_CHUNK_BYTES as u64).ok()?, &mut bytes).ok()?;
    read(Tag::root(&bytes, ["Data"])?[0])
}

/// The `DataVersion` of the world that a folder of regions is in. It is 0 before 1.9, which had none.
pub(crate) fn data_version(files: &dyn FileSystem, regions: &Path) -> Option<i64> {
    let world = regions.ancestors().find(|outer| has_level_dat(files, outer))?;
    read_level_dat(files, world, |data| Some(data.field("DataVersion").integer().unwrap_or(0)))
}

/// The name that the game shows for the world that a folder of regions is in, without the codes for
/// colours and styles, such as `§6`.
pub(crate) fn world_name(files: &dyn FileSystem, regions: &Path) -> Option<String> {
    let world = regions.ancestors().find(|outer| has_level_dat(files, outer))?;
    let name = read_level_dat(files, world, |data| {
        Some(cesu8::from_java_cesu8(data.field("LevelName").text()?).ok()?.into_owned())
    })?;
    let mut parts = name.split('§');
    let mut plain = parts.next()?.to_owned();
    plain.extend(parts.flat_map(|part| part.chars().skip(1)));
    Some(plain.trim().to_owned()).filter(|plain| !plain.is_empty())
}

fn spawn(data: Tag) -> Option<IVec2> {
    let [x, z, new] = data.fields(["SpawnX", "SpawnZ", "spawn"]);
    match new.field("pos") {
        Tag::Ints(&[x, _, z]) => Some([x, z].map(i32::from_be_bytes).into()),
        _ => Some(IVec2::new(x.integer()?.try_into().ok()?, z.integer()?.try_into().ok()?)),
    }
}

/// Finds the region files of a dimension. With no `dimension` it takes the overworld, or else the
/// world's only dimension. If `path` is already inside a dimension, `dimension` must not name a
/// different one.
pub(crate) fn locate(
    files: &dyn FileSystem,
    path: &Path,
    dimension: Option<&str>,
) -> Result<DimensionFiles, LocateError> {
    let path = files.resolve(path)?;
    let is_file = !files.stamp(&path)?.is_folder;
    let folder = path.parent().filter(|_| is_file).unwrap_or(&path);
    if let Some(kind) = ["entities", "poi"].into_iter().find(|kind| folder.ends_with(kind)) {
        return Err(LocateError::NoBlocks(kind));
    } else if let Some(unsupported) = UnsupportedFormat::from_extension(&path).filter(|_| is_file) {
        return Err(LocateError::UnsupportedFormat(unsupported));
    }
    let wants_overworld = dimension.is_some_and(|name| short_dimension_name(name) == "overworld");
    if wants_overworld && is_outside_the_overworld(files, folder) {
        return Err(LocateError::OneDimension);
    }
    let dimension =
        dimension.filter(|name| !is_folder_of(folder, name) || has_level_dat(files, folder));
    let regions = if is_file && has_extension(&path, &["mca"]) {
        Some(RegionFolder {
            folder: folder.to_owned(),
            paths: [(region_position(&path, false).unwrap_or_default(), path.clone())].into(),
            unsupported: None,
            misnamed: Vec::new(),
        })
    } else {
        RegionFolder::within(files, folder)?
    };
    let located = match regions {
        Some(_) if dimension.is_some_and(|name| short_dimension_name(name) != "overworld") => {
            return Err(LocateError::OneDimension);
        }
        Some(regions) => DimensionFiles::from_regions(regions)?,
        None => locate_in_world_or_server(files, folder, dimension)?,
    };
    if wants_overworld && located.name != "overworld" {
        return Err(LocateError::NoDimension("overworld".to_owned(), located.name));
    }
    Ok(located)
}

fn locate_in_world_or_server(
    files: &dyn FileSystem,
    folder: &Path,
    requested: Option<&str>,
) -> Result<DimensionFiles, LocateError> {
    let Some(world) = active_world(files, folder)? else {
        return locate_in_world(files, folder, requested);
    };
    let mut located = locate_in_world(files, &world, requested)?;
    located.notes.insert(0, chosen_world_note(folder, &world));
    Ok(located)
}

fn locate_in_world(
    files: &dyn FileSystem,
    world: &Path,
    requested: Option<&str>,
) -> Result<DimensionFiles, LocateError> {
    let mut folders = dimensions(files, world);
    let mut names = Vec::from_iter(folders.iter().map(|found| found.name.clone()));
    names.dedup();
    let requested = match (requested, &names[..]) {
        (None, [only]) => only,
        (requested, _) => requested.unwrap_or("overworld"),
    };
    let is_without_space =
        |name: &&String| name.split_once(':').is_some_and(|name| name.1 == requested);
    let name = names
        .iter()
        .find(|name| *name == short_dimension_name(requested))
        .or(names.iter().find(is_without_space));
    let copies = folders.extract_if(.., |found| Some(&found.name) == name);
    let copies = copies.map(|found| found.regions).collect::<Result<Vec<_>, _>>()?;

    // If the dimension has several copies, take the one saved last. In a tie, take the first. The
    // times inside the files are used because they survive copying and zipping.
    let has_several = copies.len() > 1;
    let saved = |copy: &RegionFolder| {
        let paths = copy.paths.values().filter(|_| has_several);
        paths.map(|path| last_saved(files, path)).max()
    };
    if let Some(live) = copies.into_iter().rev().max_by_key(saved) {
        let shown = live.folder.strip_prefix(world.parent().unwrap_or(world));
        let note = format!(
            "this dimension has several copies, and the latest is used: {}",
            shown.unwrap_or(&live.folder).display()
        );
        let mut located = DimensionFiles::from_regions(live)?;
        if has_several {
            located.notes.push(note);
        }
        located.spawn = read_level_dat(files, world, spawn)
            .filter(|_| short_dimension_name(requested) == "overworld");
        // When the folder of a Nether or an End is opened as if it were a world, it keeps its own name.
        if short_dimension_name(requested) != "overworld" || located.name == "overworld" {
            located.name = name.cloned().unwrap_or_default();
            located.all_names = names;
        }
        return Ok(located);
    }
    // The dimension may be in a folder that could not be listed, so report any listing error before
    // reporting the dimension as missing.
    for DimensionFolder { regions, .. } in folders {
        regions?;
    }
    if names.is_empty() {
        Err(explain_missing_world(files, world))
    } else {
        Err(LocateError::NoDimension(requested.to_owned(), names.join(", ")))
    }
}

/// The error for a folder with no regions. It says what the folder seems to hold instead.
fn explain_missing_world(files: &dyn FileSystem, folder: &Path) -> LocateError {
    let inside = |folder: &Path| list_folder(files, folder).unwrap_or_default();
    let is_bedrock = |folder: &Path| files.is_folder(&folder.join("db")) || folder.ends_with("db");
    let model_in = |folder: &Path| {
        files.list_with_extension(folder, MODEL_EXTENSIONS).ok()?.into_iter().next()
    };
    if is_bedrock(folder) {
        LocateError::UnsupportedFormat(UnsupportedFormat::Bedrock)
    } else if let Some(model) = model_in(folder) {
        LocateError::Models(model)
    } else if let Some(world) = [inside(folder), inside(&folder.join("saves"))]
        .into_iter()
        .flatten()
        .filter(|inner| has_level_dat(files, inner))
        .min_by_key(|world| (is_bedrock(world), world.clone()))
    {
        LocateError::Several(world)
    } else if let Some(world) = folder.ancestors().skip(1).find(|outer| has_level_dat(files, outer))
    {
        LocateError::Inside(world.to_owned())
    } else if let Some(unsupported) =
        inside(folder).iter().find_map(|file| UnsupportedFormat::from_extension(file))
    {
        LocateError::UnsupportedFormat(unsupported)
    } else if let Some(file) = inside(folder).iter().filter(|file| is_region_file(file)).min() {
        LocateError::Misnamed(file_name(file))
    } else {
        let model = inside(folder).iter().filter_map(|inner| model_in(inner)).min();
        model.map_or(LocateError::NoRegions, LocateError::Models)
    }
}
