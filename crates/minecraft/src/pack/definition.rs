//! A block's appearance as a resource pack defines it. A *definition* (a file in `blockstates`)
//! chooses *models* by the block's *state*, and a model is a list of boxes called *elements*.

use std::sync::Arc;

use bitvox_mesh::Face;
use glam::{Affine3A, Vec3};

use super::states::{Properties, State};

/// A test of a block state's properties.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Condition {
    /// Holds if all of the conditions do. An empty list always holds.
    All(Vec<Condition>),
    /// Holds if at least one of the conditions does.
    Any(Vec<Condition>),
    Not(Box<Condition>),
    /// Holds if the named property has one of the listed values.
    Is(String, Vec<String>),
}

impl Condition {
    /// Parses tests such as `facing=north,half=top|bottom`, all of which must hold. A `!` before
    /// the values negates a test, and an empty text always holds. Returns `None` if a test has no
    /// `=`.
    pub fn parse(text: &str) -> Option<Self> {
        let tests = text.split(',').filter(|test| !test.trim().is_empty());
        let tests = tests.map(|test| test.split_once('=').map(|(name, is)| Self::test(name, is)));
        tests.collect::<Option<_>>().map(Self::All)
    }

    /// A test of one property against values such as `top|bottom` or `!top`.
    pub fn test(property: &str, values: &str) -> Self {
        match values.trim().strip_prefix('!') {
            Some(values) => Self::Not(Box::new(Self::test(property, values.trim_matches('!')))),
            None => {
                let values = values.split('|').map(|value| value.trim().to_owned());
                Self::Is(property.trim().to_owned(), values.collect())
            }
        }
    }

    /// Evaluates the condition. `has(property, value)` says whether the state has that value.
    pub fn holds(&self, has: &impl Fn(&str, &str) -> bool) -> bool {
        match self {
            Self::All(all) => all.iter().all(|each| each.holds(has)),
            Self::Any(any) => any.iter().any(|each| each.holds(has)),
            Self::Not(other) => !other.holds(has),
            Self::Is(property, values) => values.iter().any(|value| has(property, value)),
        }
    }

    /// Calls `visit(property, value)` for each pair that the condition mentions.
    pub fn for_each_mention<'a>(&'a self, visit: &mut impl FnMut(&'a str, &'a str)) {
        match self {
            Self::All(conditions) | Self::Any(conditions) => {
                for condition in conditions {
                    condition.for_each_mention(visit);
                }
            }
            Self::Not(other) => other.for_each_mention(visit),
            Self::Is(property, values) => {
                for value in values {
                    visit(property, value);
                }
            }
        }
    }
}

/// The models of every state of one block. `M` is a model, or the name of one that is not loaded yet.
#[derive(Clone, Debug, Default)]
pub(super) struct BlockDefinition<M = Arc<Model>> {
    pub parts: Vec<Part<M>>,
    /// If true, only the first part whose condition holds is shown, as with a pack's `variants`. If
    /// false, every such part is shown, as with `multipart`.
    pub is_exclusive: bool,
}

impl<M: PartialEq> BlockDefinition<M> {
    /// The parts that are shown in a state.
    pub fn shown(&self, properties: &Properties, state: &State) -> impl Iterator<Item = &Part<M>> {
        let matching = self.parts.iter().filter(|part| properties.holds(state, &part.when));
        matching.take(if self.is_exclusive { 1 } else { usize::MAX })
    }

    /// Whether two states show the same models.
    pub fn shows_the_same(&self, properties: &Properties, a: &State, b: &State) -> bool {
        let models = |state| self.shown(properties, state).map(|part| &part.variants);
        models(a).eq(models(b))
    }
}

/// One entry of `variants` or `multipart`: in states where the condition holds, one of the model
/// variants is shown, picked at random by the block's position.
#[derive(Clone, Debug)]
pub(super) struct Part<M = Arc<Model>> {
    pub when: Condition,
    /// The models to pick from. There is at least one.
    pub variants: Vec<ModelVariant<M>>,
}

/// A model with a rotation about the middle of its block, and a weight for random choice.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct ModelVariant<M = Arc<Model>> {
    pub model: M,
    /// Quarter turns about x, then y, then z, each clockwise as seen from the axis's positive end:
    /// one turn about x takes +y (up) to −z (north), and one about y takes −z to +x (east).
    pub turns: [u8; 3],
    /// The pack's `uvlock`: whether textures stay aligned with the world when the model is rotated.
    pub locks_uv: bool,
    /// The relative chance that this variant is picked. It is at least 1.
    pub weight: u32,
}

/// A block model, with its parents and its texture variables resolved.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Model {
    pub elements: Vec<Element>,
    /// Whether a pack gives the model's geometry, even as an empty list. If not, the model has no
    /// elements because code in the game or in a mod draws its block.
    pub has_element_list: bool,
}

/// One box of a model. Its coordinates are in sixteenths of a block.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Element {
    /// The corner opposite `to`. It is usually the box's lowest corner. If it is beyond `to` along
    /// an axis, the box is inside out.
    pub from: Vec3,
    pub to: Vec3,
    /// The element's own rotation and rescaling, applied to coordinates in sixteenths of a block.
    pub transform: Option<Affine3A>,
    /// The pack's `light_emission`: how bright the element is in the dark, from 0 to 15.
    pub emission: u8,
    /// The element's faces, in the order of [`Face::ALL`]: east, west, up, down, south, north.
    pub sides: [Option<Side>; 6],
}

/// One face of an element.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Side {
    /// The texture's name with its namespace, such as `minecraft:block/stone`.
    pub texture: Arc<str>,
    /// Whether the face is alpha-blended even if its texture has no translucent texels.
    pub is_translucent: bool,
    /// The part of the texture to show: left, top, right and bottom, in sixteenths. If `None`, it
    /// follows from the element's position in the block.
    pub uv: Option<[f32; 4]>,
    /// Quarter turns of the texture, clockwise.
    pub turns: u8,
    /// The pack's `cullface`: the direction of the neighbour that may hide this face, before the
    /// model is rotated.
    pub cull: Option<Face>,
    /// Whether the face is multiplied by the block's tint, as grass is by its biome's colour.
    pub is_tinted: bool,
}
