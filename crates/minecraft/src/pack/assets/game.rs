//! Finds the installed game's jar.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use bitvox_core::files::FileSystem;

use super::error::printable;
use super::pack::Pack;
use super::source::PackSource;

/// Where launchers keep their files, relative to the user's home folder.
const IN_HOME: [&str; 8] = [
    ".minecraft",
    ".var/app/com.mojang.Minecraft/.minecraft",
    ".var/app/com.mojang.Minecraft/data/minecraft",
    ".var/app/org.prismlauncher.PrismLauncher/data/PrismLauncher",
    ".var/app/com.modrinth.ModrinthApp/data/ModrinthApp",
    "curseforge/minecraft",
    "Documents/curseforge/minecraft",
    "MultiMC",
];
/// Where launchers keep their files, relative to the folder for applications' data.
const IN_DATA: [&str; 6] =
    [".minecraft", "minecraft", "PrismLauncher", "multimc", "ModrinthApp", "com.modrinth.theseus"];
/// Where one launcher keeps its jars: at `{versions}/{version}/{prefix}{version}{suffix}`.
struct Layout {
    versions: &'static str,
    prefix: &'static str,
    suffix: &'static str,
}

/// The layouts of Mojang's launcher, CurseForge, Modrinth, and lastly Prism and MultiMC.
const LAYOUTS: [Layout; 4] = [
    Layout { versions: "versions", prefix: "", suffix: ".jar" },
    Layout { versions: "Install/versions", prefix: "", suffix: ".jar" },
    Layout { versions: "meta/versions", prefix: "", suffix: ".jar" },
    Layout {
        versions: "libraries/com/mojang/minecraft",
        prefix: "minecraft-",
        suffix: "-client.jar",
    },
];
/// For each series of Minecraft, such as 1.20, the `DataVersion` of each of its releases. This only
/// decides which jar to try first, so a release that is missing here is still found.
const RELEASES: [([u32; 2], &[i64]); 10] = [
    ([1, 13], &[1519, 1628, 1631]),
    ([1, 14], &[1952, 1957, 1963, 1968, 1976]),
    ([1, 15], &[2225, 2227, 2230]),
    ([1, 16], &[2566, 2567, 2578, 2580, 2584, 2586]),
    ([1, 17], &[2724, 2730]),
    ([1, 18], &[2860, 2865, 2975]),
    ([1, 19], &[3105, 3117, 3120, 3218, 3337]),
    ([1, 20], &[3463, 3465, 3578, 3698, 3700, 3837, 3839]),
    ([1, 21], &[3953, 3955, 4080, 4082, 4189, 4325, 4435, 4438, 4440, 4554, 4556, 4671]),
    ([26, 1], &[4786, 4788, 4790]),
];
/// The `DataVersion` to assume for a jar that does not state one and is not named after a release.
/// It is that of 1.13.2, because only the 1.13 series has both the current block names and no
/// `version.json`.
const DEFAULT_DATA_VERSION: i64 = 1631;

/// The folders under which Minecraft launchers keep their files.
#[derive(Clone, Debug, Default)]
pub struct LauncherFolders {
    /// The user's home folder.
    pub home: Option<PathBuf>,
    /// The folder for applications' data: `~/.local/share`, `%APPDATA%` or `~/Library/Application
    /// Support`.
    pub data: Option<PathBuf>,
}

impl LauncherFolders {
    /// The folders of the user who runs the program.
    pub fn for_current_user() -> Self {
        Self { home: dirs::home_dir(), data: dirs::data_dir() }
    }
}

/// An installed version of the game.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Game {
    /// The path of the game's jar.
    pub path: PathBuf,
    /// The version's name, such as `1.21.4`, made safe to print.
    pub version: String,
}

/// A file at a path where a launcher would keep the game's jar. It has not been opened yet.
struct Jar {
    path: PathBuf,
    /// The name of the jar's folder, which is usually its version.
    name: String,
    length: u64,
}

/// A jar that has been opened, and is a usable version of the game.
struct Candidate {
    data_version: i64,
    /// The jar's position in the order of searching.
    index: usize,
    game: Game,
}

/// Finds the installed game whose `DataVersion` is nearest to `data_version`, or the newest game if
/// that is `None`.
///
/// `near` is a world's path. The search covers the folders above it, and then the launchers'
/// folders. Of two versions that are equally near, the newer wins. Of two copies, the first found
/// wins.
pub fn find_game(
    files: &dyn FileSystem,
    near: &Path,
    homes: &LauncherFolders,
    data_version: Option<i64>,
) -> Option<Game> {
    let jars = list_jars(files, near, homes);
    let wanted = data_version.unwrap_or(i64::MAX);
    let mut releases = Vec::new();
    let mut snapshots = Vec::new();
    let mut others = Vec::new();
    for (index, jar) in jars.iter().enumerate() {
        match (parse_numbers(&jar.name, '.'), parse_snapshot(&jar.name)) {
            (Some(release), _) if release[..] < [1, 13][..] => {}
            (Some(release), _) => releases.push((release, index)),
            (_, Some(snapshot)) => snapshots.push((snapshot, index)),
            _ => others.push(index),
        }
    }
    // Opening a jar is slow. Releases and snapshots are ordered by their names, so opening a jar
    // that is too old rules out all older jars, and opening one that is too new rules out all newer
    // jars.
    let mut found: Vec<Candidate> = Vec::new();
    for mut ordered in [releases, snapshots] {
        ordered.sort();
        while !ordered.is_empty() && found.iter().all(|other| other.data_version != wanted) {
            let (name, index) = ordered.remove(next_to_open(&ordered, data_version));
            if let Some((data_version, game)) = open_jar(files, &jars[index]) {
                ordered.retain(|(other, _)| {
                    (data_version < wanted && *other > name)
                        || (data_version > wanted && *other < name)
                });
                found.push(Candidate { data_version, index, game });
            }
        }
    }
    // The other jars are mostly copies of the game's jar that mod loaders have made. A jar with the
    // same file size as one already found is taken to be a copy, and skipped.
    for index in others {
        let is_needless = found.iter().any(|other| {
            other.data_version == wanted || jars[other.index].length == jars[index].length
        });
        if !is_needless && let Some((data_version, game)) = open_jar(files, &jars[index]) {
            found.push(Candidate { data_version, index, game });
        }
    }
    let best = found.into_iter().min_by_key(|&Candidate { data_version, index, .. }| {
        (data_version.abs_diff(wanted), Reverse(data_version), index)
    });
    best.map(|candidate| candidate.game)
}

/// The position in `ordered` of the jar to open next: the newest jar if `data_version` is `None`.
/// Otherwise it is the known release nearest to that version or, failing that, the middle jar of
/// the list. Of jars with equal names, the first is chosen.
fn next_to_open(ordered: &[(Vec<u32>, usize)], data_version: Option<i64>) -> usize {
    let Some(wanted) = data_version else {
        return ordered
            .partition_point(|(name, _)| Some(name) < ordered.last().map(|last| &last.0));
    };
    let distances = ordered.iter().zip(0..).filter_map(|((name, _), position)| {
        Some((release_data_version(name)?.abs_diff(wanted), position))
    });
    let middle = || ordered.partition_point(|(name, _)| *name < ordered[ordered.len() / 2].0);
    distances.min().map_or_else(middle, |(_, position)| position)
}

/// The `DataVersion` of a release such as `[1, 21, 4]`, if it is in [`RELEASES`].
fn release_data_version(name: &[u32]) -> Option<i64> {
    let (_, patches) = RELEASES.iter().find(|(series, _)| name.starts_with(series))?;
    patches.get(name.get(2).map_or(0, |patch| *patch as usize)).copied()
}

/// Lists the files that may be the game's jar, starting with the ones in folders above `near`.
fn list_jars(files: &dyn FileSystem, near: &Path, homes: &LauncherFolders) -> Vec<Jar> {
    let near = files.resolve(near).unwrap_or_else(|_| near.into());
    let in_home = homes.home.iter().flat_map(|home| IN_HOME.map(|folder| home.join(folder)));
    let in_data = homes.data.iter().flat_map(|data| IN_DATA.map(|folder| data.join(folder)));
    let mut jars = Vec::new();
    for launcher in near.ancestors().map(Path::to_owned).chain(in_home).chain(in_data) {
        for Layout { versions, prefix, suffix } in LAYOUTS {
            let mut folders = files.list(&launcher.join(versions)).unwrap_or_default();
            folders.sort();
            jars.extend(folders.iter().filter_map(|folder| {
                let name = folder.file_name()?.to_str()?.to_owned();
                let path = folder.join([prefix, &name, suffix].concat());
                Some(Jar { length: files.stamp(&path).ok()?.length, path, name })
            }));
        }
    }
    jars
}

/// Splits a name such as `1.21.4` into numbers, or returns `None` if any part is not a number.
fn parse_numbers(name: &str, separator: char) -> Option<Vec<u32>> {
    name.split(separator).map(|number| number.parse().ok()).collect()
}

/// The year, week and letter of a snapshot's name, such as `24w14a`.
fn parse_snapshot(name: &str) -> Option<Vec<u32>> {
    let parts = parse_numbers(name.strip_suffix(|letter: char| letter.is_ascii_lowercase())?, 'w')?;
    Some(vec![*parts.first()?, *parts.get(1)?, name.chars().last()?.into()])
}

/// Opens a jar, and returns its `DataVersion` and the game. Returns `None` if the jar is
/// unreadable, has no block states, or is from before 1.13.
fn open_jar(files: &dyn FileSystem, Jar { path, name, .. }: &Jar) -> Option<(i64, Game)> {
    let pack = Pack::new(PackSource::open_zip(files, path).ok()?, path).ok()?;
    let has_blocks = pack.has("assets/minecraft/blockstates");
    let version = pack.game.unwrap_or_default();
    let data = version
        .data
        .or_else(|| release_data_version(&parse_numbers(name, '.')?))
        .unwrap_or(DEFAULT_DATA_VERSION);
    let version = version.name.unwrap_or_else(|| printable(name));
    has_blocks.then(|| (data, Game { path: path.clone(), version }))
}
