//! Parses the built-in block tables in `blocks/`. A *family* is a template that several blocks
//! share, such as `stairs`. In a block's entry, `@` stands for the block's name.
//!
//! | Clause | Means |
//! |---|---|
//! | `has lit age=0..3` | properties, each with its default first; one with no values is a boolean, except `facing` and `axis` |
//! | `stairs oak_planks` | a family, or else a model, with these textures; the default texture is the block's name |
//! | `lit=true -> cube @_on x1 y2 lock` | a model that is drawn when a condition holds, with quarter turns and `uvlock` |
//! | `rotation=5 -> sign spin5` | a model rotated by sixteenths of a turn |
//! | `is passable`, `is wet` | the block's role; that the block is always in water |
//! | `light 14 ffcc78`, `tint grass` | emitted light and tint, which may also follow a condition |
//! | `cut stairs slab` | derived blocks of those families, with this block's textures |
//! | `twin waxed_` | a copy of this block and of each derived one, with a prefix on its name |
//!
//! Conditions separated by spaces are alternatives. Every model whose condition holds is shown.

use std::collections::HashMap;
use std::sync::Arc;

use bitvox_mesh::{Fluid, Tint};

use super::models::{self, Models};
use super::table;
use crate::pack::block_type::{BlockType, Property, Role, Traits};
use crate::pack::definition::{BlockDefinition, Condition, Model, ModelVariant, Part};

const FAMILIES: &str = include_str!("blocks/families.txt");
const TABLES: [&str; 4] = [
    include_str!("blocks/ground.txt"),
    include_str!("blocks/building.txt"),
    include_str!("blocks/plants.txt"),
    include_str!("blocks/devices.txt"),
];
/// The colour of a flame, in sRGB: the default for a `light` clause with no colour.
const FLAME_COLOUR: [u8; 3] = [0xff, 0xcc, 0x78];

/// The models and families that a block's entry may refer to. A family is a block whose textures
/// still have placeholders such as `$1`.
struct Library {
    models: Models,
    families: HashMap<String, BlockType>,
}

/// Builds a block from the clauses of its entry.
struct BlockBuilder<'a> {
    library: &'a Library,
    block: BlockType,
    /// The textures of the last model or family, which derived blocks use too.
    textures: Vec<&'a str>,
    /// The families named by a `cut` clause.
    cuts: Vec<&'a str>,
    /// The prefix named by a `twin` clause.
    twin: Option<&'a str>,
    /// The models made so far, kept so that parts can share them. The key is the model's name, its
    /// rotation in sixteenths of a turn, and its textures.
    textured_models: HashMap<(&'a str, u8, Vec<&'a str>), Arc<Model>>,
}

/// Parses all the built-in blocks. Blocks derived by `cut` and `twin` come last.
pub(super) fn all() -> Vec<BlockType> {
    let mut library = Library { models: models::all(), families: HashMap::new() };
    for entry in table::entries(&[FAMILIES]) {
        for name in entry.names() {
            let family = BlockBuilder::read(&library, name, "$1", &entry.clauses).block;
            library.families.insert(name.to_owned(), family);
        }
    }
    let mut blocks = Vec::new();
    let mut derived = Vec::new();
    for entry in table::entries(&TABLES) {
        for name in entry.names() {
            let clauses = Vec::from_iter(entry.clauses.iter().map(|each| each.replace('@', name)));
            let builder = BlockBuilder::read(&library, name, name, &clauses);
            derived.extend(builder.derived());
            blocks.push(builder.block);
        }
    }
    blocks.append(&mut derived);
    blocks
}

/// The prefix that a block's name shares with the blocks that `cut` derives from it: `oak` for
/// `oak_planks`, as in `oak_stairs`, or `brick` for `bricks`.
pub(super) fn stem(name: &str) -> &str {
    ["_planks", "_block", "s"].iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(name)
}

impl<'a> BlockBuilder<'a> {
    /// Applies all of an entry's clauses. `texture` is the default for models and families whose
    /// clause names no texture.
    fn read(library: &'a Library, name: &str, texture: &'a str, clauses: &'a [String]) -> Self {
        let block = BlockType {
            name: name.to_owned(),
            properties: Vec::new(),
            definition: BlockDefinition::default(),
            traits: Traits::default(),
        };
        let mut builder = Self {
            library,
            block,
            textures: Vec::new(),
            cuts: Vec::new(),
            twin: None,
            textured_models: HashMap::new(),
        };
        for clause in clauses {
            builder.add(clause, texture).unwrap_or_else(|| panic!("{name}: `{clause}` is invalid"));
        }
        builder
    }

    /// Applies one clause, or returns `None` if it is invalid.
    fn add(&mut self, clause: &'a str, texture: &'a str) -> Option<()> {
        let (tests, action) = clause.split_once("->").unwrap_or(("", clause));
        let when = condition(tests)?;
        let words = Vec::from_iter(action.split_whitespace());
        let traits = &mut self.block.traits;
        match *words.split_first()?.0 {
            "has" => self.block.properties.extend(words[1..].iter().map(|word| property(word))),
            "is" if words[1] == "wet" => traits.is_always_wet = true,
            "is" => traits.role = role(words[1])?,
            "tint" => traits.tints.push((when, tint(words[1])?)),
            "light" => {
                traits.lights.push((when, words[1].parse().ok()?));
                traits.light_colour = words.get(2).map_or(Some(FLAME_COLOUR), |word| rgb(word))?;
            }
            "cut" => self.cuts = words[1..].to_vec(),
            "twin" => self.twin = Some(words[1]),
            name => {
                let placement = self.parse_arguments(&words[1..], texture);
                match self.library.families.get(name).filter(|_| tests.is_empty()) {
                    Some(family) => self.add_family(with_textures(family, &self.textures)),
                    None => self.add_model(when, name, placement)?,
                }
            }
        }
        Some(())
    }

    /// Parses the words after a model's name. Rotations and `lock` are returned, and the other
    /// words replace `self.textures`.
    fn parse_arguments(&mut self, words: &[&'a str], texture: &'a str) -> Placement {
        let mut placement = Placement::default();
        self.textures.clear();
        for &word in words {
            let (kind, count) = word.split_at(word.find(char::is_numeric).unwrap_or(word.len()));
            match (kind, count.parse::<u8>()) {
                ("x", Ok(quarters)) => placement.pitch += quarters,
                ("y", Ok(quarters)) => placement.spin += 4 * quarters,
                ("spin", Ok(sixteenths)) => placement.spin += sixteenths,
                ("lock", _) => placement.locks_uv = true,
                _ => self.textures.push(word),
            }
        }
        if self.textures.is_empty() {
            self.textures.push(texture);
        }
        placement
    }

    /// Adds a part that shows the model `name` when `when` holds. Returns `None` if there is no
    /// such model.
    fn add_model(&mut self, when: Condition, name: &'a str, placement: Placement) -> Option<()> {
        let Placement { pitch, spin, locks_uv } = placement;
        let template = self.library.models.get(name)?;
        let model = self
            .textured_models
            .entry((name, spin % 4, self.textures.clone()))
            .or_insert_with(|| {
                let mut model = models::with_textures(template, &self.textures);
                models::spin(&mut model, f32::from(spin % 4) * 22.5);
                Arc::new(model)
            });
        let turns = [pitch % 4, spin / 4 % 4, 0];
        let variant = ModelVariant { model: model.clone(), turns, locks_uv, weight: 1 };
        self.block.definition.parts.push(Part { when, variants: vec![variant] });
        Some(())
    }

    /// Adds a family's properties and parts to the block. The family's traits replace the block's,
    /// so an entry must name its family before its own traits.
    fn add_family(&mut self, family: BlockType) {
        self.block.properties.extend(family.properties);
        self.block.definition.parts.extend(family.definition.parts);
        self.block.traits = family.traits;
    }

    /// The blocks that the entry's `cut` and `twin` clauses ask for.
    fn derived(&self) -> Vec<BlockType> {
        let mut blocks = Vec::from_iter(self.cuts.iter().map(|&shape| BlockType {
            name: format!("{}_{shape}", stem(&self.block.name)),
            ..with_textures(&self.library.families[shape], &self.textures)
        }));
        if let Some(prefix) = self.twin {
            let twin =
                |of: &BlockType| BlockType { name: [prefix, &of.name].concat(), ..of.clone() };
            blocks.extend(Vec::from_iter(blocks.iter().chain([&self.block]).map(twin)));
        }
        blocks
    }
}

/// How a model is rotated in its block.
#[derive(Default)]
struct Placement {
    /// Quarter turns about x.
    pitch: u8,
    /// Sixteenths of a turn about y.
    spin: u8,
    locks_uv: bool,
}

/// Copies a family with `textures` in place of its placeholders. Variants that shared a model still
/// share one.
fn with_textures(family: &BlockType, textures: &[&str]) -> BlockType {
    let mut block = family.clone();
    let mut textured_models = Vec::new();
    for variant in block.definition.parts.iter_mut().flat_map(|part| &mut part.variants) {
        let template = Arc::as_ptr(&variant.model);
        let index =
            textured_models.iter().position(|(from, _)| *from == template).unwrap_or_else(|| {
                textured_models
                    .push((template, Arc::new(models::with_textures(&variant.model, textures))));
                textured_models.len() - 1
            });
        variant.model = textured_models[index].1.clone();
    }
    block
}

fn condition(tests: &str) -> Option<Condition> {
    if !tests.trim().contains(' ') {
        return Condition::parse(tests);
    }
    let alternatives = tests.split_whitespace().map(Condition::parse);
    alternatives.collect::<Option<_>>().map(Condition::Any)
}

fn property(word: &str) -> Property {
    let (name, values) = word.split_once('=').unwrap_or(match word {
        "facing" => (word, "north,south,west,east"),
        "axis" => (word, "y,x,z"),
        _ => (word, "false,true"),
    });
    Property { name: name.to_owned(), values: table::items(values) }
}

fn role(word: &str) -> Option<Role> {
    Some(match word {
        "passable" => Role::Passable,
        "leaves" => Role::Leaves,
        "glass" => Role::Glass,
        "snow" => Role::Snow,
        "invisible" => Role::Invisible,
        "water" => Role::Fluid(Fluid::WATER),
        "lava" => Role::Fluid(Fluid::LAVA),
        _ => return None,
    })
}

fn tint(word: &str) -> Option<Tint> {
    Some(match word {
        "none" => Tint::None,
        "grass" => Tint::Grass,
        "foliage" => Tint::Foliage,
        "water" => Tint::Water,
        _ => Tint::Fixed(rgb(word)?),
    })
}

fn rgb(word: &str) -> Option<[u8; 3]> {
    table::colour(word).map(|[red, green, blue, _]| [red, green, blue])
}
