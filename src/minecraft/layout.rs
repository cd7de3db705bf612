//! Where the game, its mods and its servers keep each dimension of a world.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use super::foreign::Foreign;
use crate::files::{Files, has_ending, is_absent};

/// The farthest region from the origin. The game's border is at 58,594.
const FARTHEST: i32 = 1_000_000;
/// The most folders in a custom dimension's name. It also ends a loop of links.
const DEEPEST: usize = 8;
/// The game's own dimensions: what a user calls each, its name in the game, and its folder before
/// 26.1. Bukkit and its successors keep the last two apart, in `world_nether` and `world_the_end`.
const VANILLA: [[&str; 4]; 3] = [
    ["overworld", "overworld", "", ""],
    ["nether", "the_nether", "DIM-1", "_nether"],
    ["end", "the_end", "DIM1", "_the_end"],
];

/// A folder that is there and cannot be listed.
#[derive(Debug, thiserror::Error)]
#[error("cannot list \"{}\": {cause}", folder.display())]
pub struct Unlisted {
    folder: PathBuf,
    cause: io::Error,
}

/// What is absent has nothing.
pub(super) fn children(files: &dyn Files, folder: &Path) -> Result<Vec<PathBuf>, Unlisted> {
    match files.list(folder) {
        Err(cause) if !is_absent(&cause) => Err(Unlisted { folder: folder.to_owned(), cause }),
        listed => Ok(listed.unwrap_or_default()),
    }
}

/// From `r.X.Z.mca`, or the name that a copy of it has been given, such as `r.X.Z (1).mca`.
pub(super) fn position(path: &Path, is_strict: bool) -> Option<[i32; 2]> {
    let (x, z) = path.file_stem()?.to_str()?.strip_prefix("r.")?.split_once('.')?;
    let z =
        if is_strict { z } else { z.split(|c: char| c != '-' && !c.is_ascii_digit()).next()? };
    Some([x.parse().ok()?, z.parse().ok()?])
        .filter(|at| at.iter().all(|at| (-FARTHEST..=FARTHEST).contains(at)))
}

/// A folder of region files.
pub(super) struct Regions {
    pub folder: PathBuf,
    /// By their x and z in regions.
    pub paths: BTreeMap<[i32; 2], PathBuf>,
    /// The format of any that are not read, and have not been converted.
    pub foreign: Option<Foreign>,
}

impl Regions {
    /// Gives `None` if there are none in any format.
    pub fn within(files: &dyn Files, folder: &Path) -> Result<Option<Self>, Unlisted> {
        let (ours, others): (Vec<_>, _) =
            children(files, folder)?.into_iter().partition(|path| has_ending(path, &["mca"]));
        let paths = BTreeMap::from_iter(
            ours.into_iter().filter_map(|path| Some((position(&path, true)?, path))),
        );
        let is_cubic = folder.ends_with("region2d")
            || folder.ends_with("region3d")
            || folder.ends_with("region") && files.is_folder(&folder.with_file_name("region3d"));
        let foreign = others
            .iter()
            .filter(|path| position(path, true).is_some_and(|at| !paths.contains_key(&at)))
            .find_map(|path| Foreign::of(path))
            .or(is_cubic.then_some(Foreign::Cubic));
        let has_any = !paths.is_empty() || foreign.is_some();
        Ok(has_any.then(|| Self { folder: folder.to_owned(), paths, foreign }))
    }
}

/// What a user calls a dimension.
pub(crate) fn short(name: &str) -> &str {
    let name = name.strip_prefix("minecraft:").unwrap_or(name);
    VANILLA.iter().find(|row| row[1] == name).map_or(name, |row| row[0])
}

/// Whether a path is the folder that the game has for a dimension, or for its regions.
pub(super) fn is_in(folder: &Path, dimension: &str) -> bool {
    let names = match VANILLA[1..].iter().find(|row| row[0] == short(dimension)) {
        Some(&[_, new, old, _]) => [new, old],
        None => [dimension.rsplit(':').next().unwrap_or(dimension); 2],
    };
    names
        .iter()
        .any(|name| folder.ends_with(name) || folder.ends_with(Path::new(name).join("region")))
}

/// One place of a dimension that has regions, or that may have and cannot be listed.
pub(super) struct Place {
    /// As a user calls the dimension.
    pub name: String,
    pub regions: Result<Regions, Unlisted>,
}

fn places(files: &dyn Files, folders: impl IntoIterator<Item = (String, PathBuf)>) -> Vec<Place> {
    let place = |(name, folder): (String, PathBuf)| {
        Some(Place { name, regions: Regions::within(files, &folder.join("region")).transpose()? })
    };
    folders.into_iter().filter_map(place).collect()
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// The folders in which a server would keep a world's Nether and End.
pub(super) fn companions(world: &Path) -> [PathBuf; 2] {
    [1, 2].map(|row| world.with_file_name(file_name(world) + VANILLA[row][3]))
}

/// Every dimension of a world. One may be in several places, and the likeliest to be live is first.
pub(super) fn dimensions(files: &dyn Files, world: &Path) -> Vec<Place> {
    let inside = |world: &Path, [name, new, old, _]: [&str; 4]| {
        let new = world.join("dimensions").join("minecraft").join(new);
        [(name.to_owned(), new), (name.to_owned(), world.join(old))]
    };
    let mut folders = Vec::from(inside(world, VANILLA[0]));
    for (row, apart) in VANILLA[1..].iter().zip(companions(world)) {
        let [new, old] = inside(world, *row);
        // One with an overworld is a world of its own, whatever its name.
        let mut overworlds = places(files, inside(&apart, VANILLA[0])).into_iter();
        let is_companion = overworlds.all(|place| place.regions.is_err());
        folders.push(new);
        folders.extend(inside(&apart, *row).into_iter().filter(|_| is_companion));
        folders.push(old);
    }
    // A folder that cannot be listed is met again as a place, through its `region`.
    let inner = |folder: &Path| {
        let mut inner = children(files, folder).unwrap_or_default();
        inner.retain(|path| !has_ending(path, &["mca", "mcc", "dat"]));
        inner.sort();
        inner.into_iter().map(|path| (file_name(&path), path))
    };
    let is_of_a_mod =
        |name: &str| name.starts_with("DIM") && !VANILLA.iter().any(|row| row[2] == name);
    folders.extend(inner(world).filter(|(name, _)| is_of_a_mod(name)));
    let mut outer = Vec::from_iter(inner(&world.join("dimensions")));
    for separator in std::iter::once(':').chain(['/'; DEEPEST - 1]) {
        let join = |(start, folder): (String, PathBuf)| {
            inner(&folder).map(move |(name, folder)| (format!("{start}{separator}{name}"), folder))
        };
        outer = outer.into_iter().flat_map(join).collect();
        let named = outer.iter().map(|(name, folder)| (short(name).to_owned(), folder.clone()));
        folders.extend(named.filter(|(name, _)| !VANILLA.iter().any(|row| row[0] == name)));
    }
    places(files, folders)
}

/// The world that a server's folder plays: the one that its settings name, or else the only one
/// that has companions.
pub(super) fn played_in(files: &dyn Files, server: &Path) -> Option<PathBuf> {
    if has_level(files, server) {
        return None;
    }
    let has_companions =
        |world: &PathBuf| companions(world).iter().any(|apart| files.is_folder(apart));
    let Ok(settings) = files.read(&server.join("server.properties"), 1 << 20) else {
        let mut worlds = children(files, server).ok()?;
        worlds.retain(|inner| has_level(files, inner));
        worlds.sort();
        let (world, others) = worlds.split_first()?;
        let is_alone = others.iter().all(|other| companions(world).contains(other));
        return Some(world.clone()).filter(|world| is_alone && has_companions(world));
    };
    let settings = String::from_utf8_lossy(&settings);
    let mut pairs = settings.lines().filter_map(|line| line.split_once('='));
    let name = pairs.rfind(|(key, _)| key.trim() == "level-name").map_or("world", |pair| pair.1);
    Some(server.join(name.trim())).filter(|world| files.is_folder(world))
}

/// Whether a folder has the file that every world has.
pub(super) fn has_level(files: &dyn Files, folder: &Path) -> bool {
    files.stamp(&folder.join("level.dat")).is_ok()
}
