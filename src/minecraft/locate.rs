//! Finds a dimension's region files from whatever the user has pointed at.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use glam::IVec2;

use super::nbt::Tag;
use super::region::gunzip;

/// The farthest region from the origin. The game's border is at 58,594.
const FARTHEST: i32 = 1_000_000;

/// Why there is no world to show. The caller names the path.
#[derive(Debug, thiserror::Error)]
pub enum LocateError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(
        "it is a Bedrock Edition world, and only Java Edition worlds are read. Convert it first"
    )]
    Bedrock,
    #[error("it is a zip archive. Unpack it, and open the world's folder")]
    Zip,
    #[error(
        "the `{0}` folder holds no blocks. Open the world's folder, or the `region` folder beside this one"
    )]
    NoBlocks(&'static str),
    #[error(
        "its regions are .mcr files, from before 1.2. Open the world in the game once, to convert them"
    )]
    Ancient,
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
    #[error("this server keeps that dimension apart. Open \"{}\"", .0.display())]
    Apart(PathBuf),
    #[error("it has no dimension `{0}`. Choose one with --dimension: {1}")]
    NoDimension(String, String),
}

/// The files of one dimension.
pub(super) struct Located {
    /// By their x and z in regions.
    pub regions: BTreeMap<[i32; 2], PathBuf>,
    pub spawn: Option<IVec2>,
    pub is_nether: bool,
}

fn has_ending(path: &Path, endings: &[&str]) -> bool {
    path.extension()
        .is_some_and(|found| endings.iter().any(|ending| found.eq_ignore_ascii_case(ending)))
}

/// What cannot be listed has nothing.
fn children(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

fn is_zip(path: &Path) -> bool {
    let mut start = [0; 4];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == *b"PK\x03\x04"
}

/// Whether a path is meant as a Minecraft world, or a part of one, and not as a model.
pub(crate) fn is_for_minecraft(path: &Path) -> bool {
    path.is_dir() || has_ending(path, &["mca", "mcr", "dat", "dat_old"]) || is_zip(path)
}

/// Whether a folder is a world or has regions.
pub(crate) fn holds_a_world(folder: &Path) -> bool {
    folder.join("level.dat").exists()
        || !regions_in(folder).is_empty()
        || !dimensions(folder).is_empty()
}

/// From `r.X.Z.mca`, or the name that a copy of it has been given, such as `r.X.Z (1).mca`.
fn position(path: &Path, is_strict: bool) -> Option<[i32; 2]> {
    let (x, z) = path.file_stem()?.to_str()?.strip_prefix("r.")?.split_once('.')?;
    let z =
        if is_strict { z } else { z.split(|c: char| c != '-' && !c.is_ascii_digit()).next()? };
    Some([x.parse().ok()?, z.parse().ok()?])
        .filter(|at| at.iter().all(|at| (-FARTHEST..=FARTHEST).contains(at)))
}

fn regions_in(folder: &Path) -> BTreeMap<[i32; 2], PathBuf> {
    let files = children(folder).filter(|path| has_ending(path, &["mca"]));
    files.filter_map(|path| Some((position(&path, true)?, path))).collect()
}

/// The folder of each dimension that has regions, by its full name.
fn dimensions(world: &Path) -> BTreeMap<String, PathBuf> {
    let old = [("overworld", ""), ("the_nether", "DIM-1"), ("the_end", "DIM1")];
    let old = old.map(|(name, folder)| (format!("minecraft:{name}"), world.join(folder)));
    let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let of_mods = children(world).map(|folder| (name(&folder), folder));
    let of_mods =
        of_mods.filter(|(name, _)| name.starts_with("DIM") && name != "DIM-1" && name != "DIM1");
    let new = children(&world.join("dimensions")).flat_map(|space| {
        children(&space).map(move |folder| (format!("{}:{}", name(&space), name(&folder)), folder))
    });
    let all = old
        .into_iter()
        .chain(of_mods)
        .chain(new)
        .map(|(name, folder)| (name, folder.join("region")));
    all.filter(|(_, folder)| !regions_in(folder).is_empty()).collect()
}

/// What a user calls a dimension.
fn short(name: &str) -> &str {
    match name.strip_prefix("minecraft:").unwrap_or(name) {
        "the_nether" => "nether",
        "the_end" => "end",
        other => other,
    }
}

fn spawn(world: &Path) -> Option<IVec2> {
    let (path, mut bytes) = (world.join("level.dat"), Vec::new());
    gunzip(File::open(Some(path).filter(|path| path.is_file())?).ok()?, &mut bytes).ok()?;
    let [x, z, new] = Tag::root(&bytes, ["Data"])?[0].fields(["SpawnX", "SpawnZ", "spawn"]);
    match new.field("pos") {
        Tag::Ints(&[x, _, z]) => Some([x, z].map(i32::from_be_bytes).into()),
        _ => Some(IVec2::new(x.whole()?.try_into().ok()?, z.whole()?.try_into().ok()?)),
    }
}

/// Whether a path is in the folder that the game has for a dimension.
fn is_in(folder: &Path, dimension: &str) -> bool {
    let name = match short(dimension) {
        "nether" => ["DIM-1", "the_nether"],
        "end" => ["DIM1", "the_end"],
        other => [other.rsplit(':').next().unwrap_or(other); 2],
    };
    name.iter()
        .any(|name| folder.ends_with(name) || folder.ends_with(Path::new(name).join("region")))
}

/// A path that leads into one dimension needs no `dimension`, but may have its own.
pub(super) fn locate(path: &Path, dimension: &str) -> Result<Located, LocateError> {
    let path = path.canonicalize()?;
    let folder = if path.is_dir() { &path } else { path.parent().unwrap_or(&path) };
    if let Some(kind) = ["entities", "poi"].into_iter().find(|kind| folder.ends_with(kind)) {
        return Err(LocateError::NoBlocks(kind));
    } else if is_zip(&path) {
        return Err(if has_ending(&path, &["mcworld"]) {
            LocateError::Bedrock
        } else {
            LocateError::Zip
        });
    } else if has_ending(&path, &["mcr"]) {
        return Err(LocateError::Ancient);
    }
    let is_nether = |regions: &Path| is_in(regions, "nether");
    let dimension = if is_in(folder, dimension) && !folder.join("level.dat").exists() {
        "overworld"
    } else {
        dimension
    };
    let regions = match path.is_file() && has_ending(&path, &["mca"]) {
        true => BTreeMap::from([(position(&path, false).unwrap_or_default(), path.clone())]),
        false => regions_in(folder),
    };
    if !regions.is_empty() && short(dimension) != "overworld" {
        return Err(LocateError::OneDimension);
    } else if !regions.is_empty() {
        return Ok(Located { regions, spawn: None, is_nether: is_nether(folder) });
    }

    let found = dimensions(folder);
    let is_it = |name: &str| short(name) == short(dimension);
    let without_space =
        |name: &str| name.split_once(':').is_some_and(|(_, name)| name == dimension);
    let chosen = found
        .iter()
        .find(|(name, _)| is_it(name))
        .or(found.iter().find(|(name, _)| without_space(name)));
    if let Some((name, regions)) = chosen {
        let spawn = spawn(folder).filter(|_| short(name) == "overworld");
        return Ok(Located { regions: regions_in(regions), spawn, is_nether: is_nether(regions) });
    }
    fs::read_dir(folder)?;
    // Bukkit and its successors make `world_nether` and `world_the_end` beside `world`.
    let mut apart = folder.as_os_str().to_owned();
    apart.push(if short(dimension) == "end" { "_the_end" } else { "_nether" });
    Err(if matches!(short(dimension), "nether" | "end") && Path::new(&apart).is_dir() {
        LocateError::Apart(apart.into())
    } else if found.is_empty() {
        instead_of_a_world(folder)
    } else {
        LocateError::NoDimension(
            dimension.to_owned(),
            Vec::from_iter(found.keys().map(|name| short(name))).join(", "),
        )
    })
}

/// What a folder with no regions is.
fn instead_of_a_world(folder: &Path) -> LocateError {
    let is_bedrock = |folder: &Path| folder.join("db").is_dir() || folder.ends_with("db");
    let is_world = |folder: &Path| folder.join("level.dat").exists();
    let and_inside = |inner: &str| children(folder).chain(children(&folder.join(inner)));
    let model_in = |folder: &Path| children(folder).filter(|file| has_ending(file, &["vox"])).min();
    if is_bedrock(folder) {
        LocateError::Bedrock
    } else if and_inside("region").any(|file| has_ending(&file, &["mcr"])) {
        LocateError::Ancient
    } else if let Some(model) = model_in(folder) {
        LocateError::Models(model)
    } else if let Some(world) = and_inside("saves")
        .filter(|inner| is_world(inner))
        .min_by_key(|world| (is_bedrock(world), world.clone()))
    {
        LocateError::Several(world)
    } else if let Some(world) = folder.ancestors().skip(1).find(|outer| is_world(outer)) {
        LocateError::Inside(world.to_owned())
    } else {
        let model = children(folder).filter_map(|inner| model_in(&inner)).min();
        model.map_or(LocateError::NoRegions, LocateError::Models)
    }
}
