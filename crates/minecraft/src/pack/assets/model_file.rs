//! The contents of one model file, before it is merged with its parents.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Map, Value};

use super::element::ElementJson;
use super::json::check_count;
use super::loader::{self, Loader};
use super::resource_location::ResourceLocation;
use crate::pack::definition::Element;

/// The most elements in one model.
pub(super) const MAX_ELEMENTS: usize = 1024;
/// The most texture variables in one model file.
const MAX_VARIABLES: usize = 1024;
/// How deep composite models may lie inside each other.
pub(super) const MAX_COMPOSITE_DEPTH: usize = 8;

/// A model file as the JSON has it, before validation.
#[derive(Default, Deserialize)]
pub(super) struct ModelJson {
    parent: Option<String>,
    #[serde(default)]
    textures: BTreeMap<String, TextureVariable>,
    elements: Option<Vec<ElementJson>>,
    /// The other keys, among which a loader and its settings may be.
    #[serde(flatten)]
    others: Map<String, Value>,
}

/// What one model file adds to its parent model.
#[derive(Default)]
pub(super) struct ModelFile {
    pub parent: Option<ResourceLocation>,
    /// The texture variables that the file defines, by name.
    pub textures: BTreeMap<String, TextureVariable>,
    /// The elements, which replace the parent's if present. Each side's `texture` is the name of a
    /// texture variable.
    pub elements: Option<Vec<Element>>,
    /// The loader, which replaces the parent's if present.
    pub loader: Option<Loader<Arc<ModelFile>>>,
}

/// The value of a texture variable: a texture's name, or `#` and the name of another variable.
#[derive(Deserialize)]
#[serde(untagged, expecting = "a texture is neither a name nor an object with a `sprite`")]
pub(super) enum TextureVariable {
    Plain(String),
    Sprite {
        sprite: String,
        #[serde(default)]
        force_translucent: bool,
    },
}

impl ModelJson {
    /// Validates the model. `depth` is the number of composite models that it is inside.
    pub fn check(self, depth: usize) -> Result<ModelFile, String> {
        let Self { parent, textures, elements, others } = self;
        check_count(elements.as_ref().map_or(0, Vec::len), MAX_ELEMENTS, "elements")?;
        check_count(textures.len(), MAX_VARIABLES, "textures")?;
        check_count(depth, MAX_COMPOSITE_DEPTH, "levels of composite models")?;
        let loader = match loader::parse(&others) {
            Some(Loader::Composite(children)) => {
                let children = children.into_iter().map(|child| check_child(child, depth + 1));
                Some(Loader::Composite(children.collect::<Result<_, _>>()?))
            }
            Some(Loader::Unsupported(name)) => Some(Loader::Unsupported(name)),
            None => None,
        };
        let parent =
            parent.filter(|name| !name.is_empty()).map(|name| ResourceLocation::parse(&name));
        let elements = elements.map(|all| all.into_iter().map(ElementJson::check).collect());
        Ok(ModelFile {
            parent: parent.transpose()?,
            textures,
            elements: elements.transpose()?,
            loader,
        })
    }
}

/// Validates a child of a composite model, which is either a model or the name of one.
fn check_child(child: &Value, depth: usize) -> Result<Arc<ModelFile>, String> {
    let json = match child {
        Value::String(name) => ModelJson { parent: Some(name.clone()), ..ModelJson::default() },
        _ => serde_json::from_value(child.clone()).map_err(|error| error.to_string())?,
    };
    json.check(depth).map(Arc::new)
}

impl ModelFile {
    /// The number of elements, texture variables and children in the file.
    pub fn item_count(&self) -> usize {
        let mut count = self.elements.as_ref().map_or(0, Vec::len) + self.textures.len();
        if let Some(Loader::Composite(children)) = &self.loader {
            count += children.iter().map(|child| 1 + child.item_count()).sum::<usize>();
        }
        count
    }
}
