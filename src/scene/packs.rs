//! Chooses and opens the resource packs for a Minecraft scene.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use bitvox_minecraft::find_mods;
use bitvox_minecraft::pack::{LauncherFolders, Registry, find_game, is_game};

use super::request::SceneRequest;

/// Lists the resource packs to use, lowest priority first: the installed game whose `DataVersion`
/// is nearest to `version`, the mods of the instance that the scene is in, and then the requested
/// packs. Also returns notes for the user on what was found. `scene` is the path of the world or
/// schematic.
pub(crate) fn find(
    scene: &Path,
    version: Option<i64>,
    request: &SceneRequest,
) -> (Vec<PathBuf>, Vec<String>) {
    let files = &request.files();
    let packs = &request.packs;
    let mut paths = Vec::new();
    let mut notes = Vec::new();
    if packs.game != Some(false) {
        if let Some(game) =
            find_game(&**files, scene, &LauncherFolders::for_current_user(), version)
        {
            notes.push(format!(
                "blocks look as in Minecraft {}, from {}. --pack none leaves that out",
                game.version,
                game.path.display()
            ));
            paths.push(game.path);
        } else if packs.game == Some(true) {
            let note = "no installed game of 1.13 or later was found. --pack can name its jar";
            notes.push(note.to_owned());
        }
        if let Some(mods) = find_mods(&**files, scene)
            && !packs.paths.iter().any(|path| files.resolve(path).is_ok_and(|path| path == mods))
        {
            notes.push(format!(
                "the mods in {} are used. --pack none leaves them out",
                mods.display()
            ));
            paths.push(mods);
        }
    }
    paths.extend_from_slice(&packs.paths);
    (paths, notes)
}

/// Opens the packs that [`find`] lists. Returns their block registry, and notes for the user.
pub(crate) fn open(
    scene: &Path,
    version: Option<i64>,
    request: &SceneRequest,
) -> Result<(Arc<Registry>, Vec<String>)> {
    let (paths, notes) = find(scene, version, request);
    Ok((Registry::open(&request.files(), &paths)?, notes))
}

/// Removes the packs that cannot be opened from a request, and returns their errors. It also moves the
/// game's jar under all the other packs, which it would otherwise hide.
pub(crate) fn keep_usable(request: &mut SceneRequest) -> Vec<anyhow::Error> {
    let files = request.files();
    let mut games = Vec::new();
    let mut others = Vec::new();
    let mut errors = Vec::new();
    for path in request.packs.paths.drain(..) {
        match is_game(&files, &path) {
            Ok(true) => games.push(path),
            Ok(false) => others.push(path),
            Err(error) => errors.push(anyhow::Error::new(error).context("a pack is left out")),
        }
    }
    request.packs.paths = [games, others].concat();
    errors
}
