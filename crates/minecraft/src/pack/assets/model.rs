//! Reads the files in a pack's `models`, and merges each model with its parents and children.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::cache::Cache;
use super::error::{AssetError, FileName};
use super::json::check_count;
use super::loader::Loader;
use super::model_file::{MAX_COMPOSITE_DEPTH, MAX_ELEMENTS, ModelFile, ModelJson, TextureVariable};
use super::pack::PackFile;
use super::parents;
use super::resource_location::ResourceLocation;
use super::stack::{PackStack, find_topmost};
use crate::pack::definition::{Element, Model};

/// The limit on the total number of elements and texture variables in all models, which all stay in
/// memory. The game's own models have about 15,000.
const MAX_TOTAL_ITEMS: usize = 1_000_000;
/// The longest chain of parent models, or of texture variables that refer to each other.
const MAX_CHAIN_LENGTH: usize = 32;
/// The most children in one composite model, with those of its children.
const MAX_CHILDREN: usize = 1024;

/// A cache of every model that has been asked for.
#[derive(Default)]
pub(super) struct Models {
    /// Each model file, not merged with its parents. `None` means that no pack has the file.
    files: Cache<Option<Result<Arc<ModelFile>, AssetError>>>,
    /// Each model, merged with its parents.
    merged: Cache<Result<Arc<Model>, ModelError>>,
    /// How many elements and texture variables are in memory, counted against [`MAX_TOTAL_ITEMS`].
    item_count: AtomicUsize,
}

/// Why a model cannot be loaded.
#[derive(Clone)]
enum ModelError {
    /// The model's file, or a parent's, is invalid by itself.
    File(AssetError),
    /// The model and its parents do not fit together, or exceed a limit together.
    Chain(String),
    /// No pack has the model.
    Missing,
}

impl From<String> for ModelError {
    fn from(cause: String) -> Self {
        Self::Chain(cause)
    }
}

impl Models {
    /// Loads the model `name`. `referrer` is the file that refers to the model. Errors name that
    /// file if the model has no file of its own. A model whose loader cannot be drawn is an error,
    /// unless it has plain elements as well.
    pub fn get(
        &self,
        packs: &PackStack,
        name: &ResourceLocation,
        referrer: &FileName,
    ) -> Result<Arc<Model>, AssetError> {
        self.merged.get(name, || self.merge_with_parents(packs, name)).map_err(
            |error| match error {
                ModelError::File(error) => error,
                ModelError::Chain(cause) => match find_topmost(packs, &model_path(name)) {
                    Some(found) => found.error(cause),
                    None => referrer.error(cause),
                },
                ModelError::Missing => {
                    referrer.error(format!("the model `{}` is in no pack", name.text()))
                }
            },
        )
    }

    fn merge_with_parents(
        &self,
        packs: &PackStack,
        name: &ResourceLocation,
    ) -> Result<Arc<Model>, ModelError> {
        let file = self.file(packs, name)?.ok_or(ModelError::Missing)?;
        let mut builder =
            ModelBuilder { models: self, packs, model: Model::default(), child_count: 0 };
        builder.add(file, &[], 0)?;
        self.reserve(builder.model.elements.len())?;
        Ok(Arc::new(builder.model))
    }

    /// The model file `name` from the topmost pack that has it, or else its stand-in.
    fn file(
        &self,
        packs: &PackStack,
        name: &ResourceLocation,
    ) -> Result<Option<Arc<ModelFile>>, ModelError> {
        let file = self.files.get(name, || {
            let file = match find_topmost(packs, &model_path(name)) {
                Some(found) if !parents::is_built_in(name) => self.read(&found, name),
                _ => Ok(parents::stand_in(name)?),
            };
            Some(file.map(Arc::new))
        });
        file.transpose().map_err(ModelError::File)
    }

    fn read(&self, found: &PackFile, name: &ResourceLocation) -> Result<ModelFile, AssetError> {
        let mut file = found.json::<ModelJson>()?.check(0).map_err(|cause| found.error(cause))?;
        self.reserve(file.item_count()).map_err(|cause| found.error(cause))?;
        // The game's own file for air has no list of elements, though no code draws it either. Mods
        // use it for blocks that are meant to be invisible.
        if name.minecraft_path() == Some("block/air") && file.parent.is_none() {
            file.elements.get_or_insert_default();
        }
        Ok(file)
    }

    /// Counts `count` more items against [`MAX_TOTAL_ITEMS`], or fails if they do not fit.
    fn reserve(&self, count: usize) -> Result<(), String> {
        let add =
            |item_count: usize| Some(item_count + count).filter(|sum| *sum <= MAX_TOTAL_ITEMS);
        match self.item_count.fetch_update(Ordering::Relaxed, Ordering::Relaxed, add) {
            Ok(_) => Ok(()),
            Err(_) => Err(format!("all models have over {MAX_TOTAL_ITEMS} elements and textures")),
        }
    }
}

/// Collects the elements of one model from its parents and, if it is a composite, its children.
struct ModelBuilder<'a> {
    models: &'a Models,
    packs: &'a PackStack,
    model: Model,
    /// The children that have been added, counted against [`MAX_CHILDREN`].
    child_count: usize,
}

impl ModelBuilder<'_> {
    /// Adds the elements of `file`. It is inside `depth` composite models, whose files and their
    /// parents are `outer`. Those supply the texture variables that `file` and its parents lack.
    fn add(
        &mut self,
        file: Arc<ModelFile>,
        outer: &[Arc<ModelFile>],
        depth: usize,
    ) -> Result<(), ModelError> {
        let chain = self.with_parents(file)?;
        let scope = [&chain[..], outer].concat();
        let elements = chain.iter().find_map(|file| file.elements.as_ref());
        match chain.iter().find_map(|file| file.loader.as_ref()) {
            Some(Loader::Composite(children)) => {
                self.child_count += children.len();
                check_count(self.child_count, MAX_CHILDREN, "children")?;
                check_count(depth + 1, MAX_COMPOSITE_DEPTH, "levels of composite models")?;
                self.model.has_element_list |= children.is_empty();
                for child in children {
                    self.add(child.clone(), &scope, depth + 1)?;
                }
            }
            Some(Loader::Unsupported(loader)) => {
                match resolve_elements(elements.cloned().unwrap_or_default(), &scope) {
                    Ok(elements) if !elements.is_empty() => self.add_elements(elements)?,
                    _ => return Err(format!("bitvox cannot draw its loader `{loader}`").into()),
                }
            }
            None => {
                if let Some(elements) = elements {
                    self.add_elements(resolve_elements(elements.clone(), &scope)?)?;
                }
            }
        }
        Ok(())
    }

    fn add_elements(&mut self, elements: Vec<Element>) -> Result<(), String> {
        self.model.has_element_list = true;
        self.model.elements.extend(elements);
        check_count(self.model.elements.len(), MAX_ELEMENTS, "elements")
    }

    /// `file`, followed by its ancestors.
    fn with_parents(&self, file: Arc<ModelFile>) -> Result<Vec<Arc<ModelFile>>, ModelError> {
        let mut next = file.parent.clone();
        let mut chain = vec![file];
        while let Some(name) = next {
            if chain.len() == MAX_CHAIN_LENGTH {
                return Err(format!("its parents loop, or are over {MAX_CHAIN_LENGTH} deep").into());
            }
            let Some(parent) = self.models.file(self.packs, &name)? else {
                // A model with a loader seldom needs its parent, which often comes with the loader.
                if chain.iter().any(|file| file.loader.is_some()) {
                    break;
                }
                return Err(format!("its parent `{}` is in no pack", name.text()).into());
            };
            next = parent.parent.clone();
            chain.push(parent);
        }
        Ok(chain)
    }
}

fn model_path(name: &ResourceLocation) -> String {
    name.file("models", "json")
}

/// Resolves the texture variables of a model's elements. `chain` is the files that may define them,
/// of which the first takes precedence.
///
/// A side whose variable leads to no texture is left out, because some of the game's own models
/// have such sides where they cannot be seen.
fn resolve_elements(
    mut elements: Vec<Element>,
    chain: &[Arc<ModelFile>],
) -> Result<Vec<Element>, String> {
    let mut textures = BTreeMap::new();
    for slot in elements.iter_mut().flat_map(|element| &mut element.sides) {
        let Some(side) = slot else { continue };
        if !textures.contains_key(&side.texture) {
            textures.insert(side.texture.clone(), resolve_texture(chain, &side.texture)?);
        }
        match &textures[&side.texture] {
            Some((name, force_blending)) => {
                side.texture = name.text().clone();
                side.is_translucent = *force_blending;
            }
            None => *slot = None,
        }
    }
    elements.retain(|element| element.sides.iter().any(Option::is_some));
    match textures.keys().next() {
        Some(variable) if elements.is_empty() => Err(format!("`#{variable}` leads to no texture")),
        _ => Ok(elements),
    }
}

/// Follows a texture variable to a texture's name, and says whether `force_translucent` was set on
/// the way. Returns `None` if the variable is undefined or loops.
fn resolve_texture<'a>(
    chain: &'a [Arc<ModelFile>],
    mut variable: &'a str,
) -> Result<Option<(ResourceLocation, bool)>, String> {
    let mut force_blending = false;
    for _ in 0..MAX_CHAIN_LENGTH {
        let value = match chain.iter().find_map(|model_file| model_file.textures.get(variable)) {
            Some(TextureVariable::Plain(value)) => value,
            Some(TextureVariable::Sprite { sprite, force_translucent }) => {
                force_blending |= force_translucent;
                sprite
            }
            None => break,
        };
        match value.strip_prefix('#') {
            Some(other) => variable = other,
            None => return Ok(Some((ResourceLocation::parse(value)?, force_blending))),
        }
    }
    Ok(None)
}
