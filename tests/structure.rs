//! Rules about the source code itself.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// Each module's path, such as `mesh::quad`, and its code without comments or tests.
type Modules = BTreeMap<String, String>;

fn read(folder: &Path, modules: &mut Modules) {
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            read(&path, modules);
        } else if path.extension().is_some_and(|ending| ending == "rs") {
            let name = path
                .with_extension("")
                .iter()
                .map(|part| part.to_str().unwrap().to_owned())
                .collect::<Vec<_>>();
            let name = name[1..]
                .iter()
                .filter(|part| *part != "mod")
                .cloned()
                .collect::<Vec<_>>()
                .join("::");
            let text = std::fs::read_to_string(&path).unwrap();
            let lines = text.lines().take_while(|line| *line != "mod tests {");
            modules.insert(
                name,
                lines.filter(|line| !line.trim().starts_with("//")).collect::<Vec<_>>().join("\n"),
            );
        }
    }
}

fn modules() -> Modules {
    let mut modules = Modules::new();
    read(Path::new("src"), &mut modules);
    modules
}

/// The full paths that a module imports, or that it only passes on.
fn uses(module: &str, code: &str, passed_on: bool) -> Vec<Vec<String>> {
    let mut paths = Vec::new();
    for statement in code.split(';') {
        let Some((before, tree)) = statement.split_once("use ") else { continue };
        if before.rsplit('\n').next().unwrap().trim().starts_with("pub") != passed_on {
            continue;
        }
        // Each brace remembers how much of the path its members share.
        let (mut path, mut shared): (Vec<String>, _) =
            (module.split("::").map(str::to_owned).collect(), Vec::new());
        for token in tree
            .replace("::", " ")
            .replace('{', " { ")
            .replace('}', " , } ")
            .replace(',', " , ")
            .split_whitespace()
            .chain([","])
        {
            match token {
                "crate" => path.clear(),
                "super" => drop(path.pop()),
                "self" => {}
                "{" => shared.push(path.len()),
                "}" => drop(shared.pop()),
                "," => {
                    let kept = shared.last().copied().unwrap_or(0);
                    paths.extend(
                        (path.len() > kept && (!tree.ends_with('}') || !shared.is_empty()))
                            .then(|| path.clone()),
                    );
                    path.truncate(kept);
                }
                name => path.push(name.to_owned()),
            }
        }
    }
    paths
}

/// The module that defines what a path names, unless that is in another crate.
fn home(modules: &Modules, path: &[String]) -> Option<String> {
    let depth = (1..=path.len()).rfind(|&depth| modules.contains_key(&path[..depth].join("::")))?;
    let module = path[..depth].join("::");
    let is_it = |passed: &Vec<String>| passed.last() == path.get(depth);
    match uses(&module, &modules[&module], true).into_iter().find(is_it) {
        Some(passed) => home(modules, &passed),
        None => Some(module),
    }
}

#[test]
fn no_file_imports_another_in_a_circle() {
    let modules = modules();
    let imports = |(module, code): (&String, &String)| {
        let homes = uses(module, code, false).into_iter().filter_map(|path| home(&modules, &path));
        (module.clone(), homes.filter(|home| home != module).collect())
    };
    let mut left: BTreeMap<String, BTreeSet<String>> = modules.iter().map(imports).collect();
    assert!(left["world::stream"].contains("voxel::source"), "imports are not being found");
    // What imports nothing that is left, or is imported by nothing that is, is in no circle.
    while let Some(free) = left.keys().find(|&module| {
        !left[module].iter().any(|other| left.contains_key(other))
            || !left.values().any(|imports| imports.contains(module))
    }) {
        left.remove(&free.clone());
    }
    assert!(left.is_empty(), "{:?}", left.keys());
}

/// Each folder of `src`, and those that it may use.
const USES: [(&str, &str); 19] = [
    ("voxel", ""),
    ("files", ""),
    ("mesh", "voxel"),
    ("volume", "voxel mesh"),
    ("light", "voxel"),
    ("terrain", "voxel"),
    ("edit", "voxel files terrain"),
    ("model", "voxel files"),
    ("pack", "voxel files"),
    ("site", "voxel files pack"),
    ("minecraft", "voxel files pack site"),
    ("world", "voxel mesh light"),
    ("export", "voxel mesh volume files model"),
    ("render", "voxel mesh light world"),
    ("scene", "voxel mesh files terrain edit model pack site minecraft export render"),
    ("viewer", "voxel mesh light terrain edit world render scene"),
    ("signals", "files"),
    ("window", "voxel files render scene viewer signals"),
    ("commands", "voxel mesh files site world export render scene viewer signals window"),
];

fn folder(module: &str) -> &str {
    module.split("::").next().unwrap()
}

#[test]
fn each_folder_uses_only_those_under_it() {
    let (allowed, mut found) = (BTreeMap::from(USES), BTreeSet::new());
    for (module, code) in
        modules().iter().filter(|(module, _)| !["lib", "main"].contains(&&module[..]))
    {
        let used = code.split("crate::").skip(1).flat_map(|rest| {
            let names = rest.strip_prefix('{').map_or(rest, |list| list.split('}').next().unwrap());
            let count = if rest.starts_with('{') { usize::MAX } else { 1 };
            names.split(',').take(count).map(|name| name.trim().split([':', ';']).next().unwrap())
        });
        found.extend(used.map(|used| (folder(module).to_owned(), used.to_owned())));
    }
    assert!(found.contains(&("commands".to_owned(), "window".to_owned())));
    found
        .retain(|(user, used)| user != used && !allowed[&user[..]].split(' ').any(|it| it == used));
    assert!(found.is_empty(), "{found:?}");
}

#[test]
fn the_command_line_and_the_window_stay_in_their_folders_and_the_viewer_has_no_paths() {
    for (module, code) in modules() {
        let strays = match folder(&module) {
            "commands" => &["winit"][..],
            "window" => &["clap"],
            "viewer" => &["clap", "winit", "std::path", "std::fs", "std::thread::spawn"],
            _ => &["clap", "winit", "egui"],
        };
        assert!(!strays.iter().any(|name| code.contains(&format!("{name}::"))), "{module}");
    }
}
