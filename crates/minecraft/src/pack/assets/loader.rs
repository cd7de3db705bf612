//! Model files that name a *loader*: code in a mod that makes the model's geometry. Only the
//! loaders that put other JSON models together can be drawn.

use serde_json::{Map, Value};

/// The keys under which Forge and NeoForge, Porting Lib, and Fabric name a model's loader.
const LOADER_KEYS: [&str; 3] = ["loader", "porting_lib:loader", "fabric:type"];

/// What a model's loader does. `Child` is a model inside the loader's own model.
pub(super) enum Loader<Child> {
    /// The loader draws these models together. If there are none, the model is meant to be empty.
    Composite(Vec<Child>),
    /// The loader makes its geometry in some other way, such as from an OBJ file. The string is its
    /// name.
    Unsupported(String),
}

/// Reads the loader from the `keys` of a model file. Returns `None` if the file has a plain model.
/// Loaders are recognised without their namespaces, since several mods have ported each of them.
pub(super) fn parse(keys: &Map<String, Value>) -> Option<Loader<&Value>> {
    let loader = LOADER_KEYS.iter().find_map(|key| keys.get(*key))?;
    let name = loader.as_str().or(loader["id"].as_str())?;
    let get = |key: &str| keys.get(key).unwrap_or(&Value::Null);
    let children = match name.rsplit(':').next()? {
        "elements" => return None,
        "empty" => return Some(Loader::Composite(Vec::new())),
        "separate_transforms" | "separate-perspective" if get("base").is_object() => {
            return Some(Loader::Composite(vec![get("base")]));
        }
        "multi-layer" | "multi_layer" => get("layers"),
        "composite" if keys.contains_key("parts") => get("parts"),
        "composite" if keys.contains_key("models") => get("models"),
        _ => get("children"),
    };
    let is_visible = |name: &str| get("visibility")[name] != false;
    Some(match children {
        Value::Object(named) if !named.is_empty() => Loader::Composite(
            named.iter().filter(|(name, _)| is_visible(name)).map(|(_, child)| child).collect(),
        ),
        Value::Array(listed) if !listed.is_empty() => Loader::Composite(listed.iter().collect()),
        _ => Loader::Unsupported(name.to_owned()),
    })
}
