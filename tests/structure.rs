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

#[test]
fn no_two_types_have_one_name() {
    let mut homes = BTreeMap::<String, Vec<String>>::new();
    for (module, code) in modules() {
        for line in code.lines().filter(|line| !line.starts_with(' ')) {
            let mut words = line
                .split(|c: char| !c.is_alphanumeric())
                .skip_while(|word| !["struct", "enum", "trait"].contains(word));
            words
                .nth(1)
                .into_iter()
                .for_each(|name| homes.entry(name.to_owned()).or_default().push(module.clone()));
        }
    }
    assert!(homes.contains_key("Mesher"));
    homes.retain(|_, modules| modules.len() > 1);
    assert!(homes.is_empty(), "{homes:?}");
}
