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

use std::collections::hash_map::Entry;
use std::sync::{Arc, LazyLock, OnceLock};

use bitvox_mesh::{Fluid, Tint};
use foldhash::HashMap;

use super::models::{self, MODELS};
use super::table::{self, Place, Table};
use crate::pack::block_type::{BlockType, Property, Role, Traits};
use crate::pack::definition::{BlockDefinition, Condition, Model, ModelVariant, Part};

pub(super) const FAMILIES: &str = include_str!("blocks/families.txt");
pub(super) const TABLES: [&str; 4] = [
    include_str!("blocks/ground.txt"),
    include_str!("blocks/building.txt"),
    include_str!("blocks/plants.txt"),
    include_str!("blocks/devices.txt"),
];
/// The colour of a flame, in sRGB: the default for a `light` clause with no colour.
const FLAME_COLOUR: [u8; 3] = [0xff, 0xcc, 0x78];

/// The families, each parsed when a block first needs it. A family is a block whose textures still have
/// placeholders such as `$1`.
struct Families {
    table: Table,
    parsed: HashMap<String, OnceLock<BlockType>>,
}

static FAMILY_TABLE: LazyLock<Families> = LazyLock::new(|| {
    let table = Table::new(&[FAMILIES]);
    let parsed = table.names().map(|(name, _)| (name.to_owned(), OnceLock::new())).collect();
    Families { table, parsed }
});

/// The family `name`, if it is defined before the family at `end`.
fn family(name: &str, end: Place) -> Option<&'static BlockType> {
    let Families { table, parsed } = &*FAMILY_TABLE;
    let &place = table.places_before(name, end).last()?;
    let parse = || BlockBuilder::read(name, "$1", &table.clauses(place), place).block;
    Some(parsed[name].get_or_init(parse))
}

/// How a block comes from another block's entry.
struct Derived {
    /// The name of the block whose entry has the `cut` or `twin` clause.
    base: String,
    /// The family that the block is cut to, or `None` if it is a twin of the base itself.
    shape: Option<String>,
}

/// The block tables, with the names that their `cut` and `twin` clauses add.
struct Blocks {
    table: Table,
    derived: HashMap<String, Derived>,
}

static BLOCKS: LazyLock<Blocks> = LazyLock::new(|| {
    let table = Table::new(&TABLES);
    let mut derived = HashMap::default();
    for (base, places) in table.names() {
        let mut add = |name: String, shape: Option<&str>| {
            derived
                .insert(name, Derived { base: base.to_owned(), shape: shape.map(str::to_owned) });
        };
        let twin = table.arguments(places[0], "twin").next();
        for shape in table.arguments(places[0], "cut") {
            for prefix in [""].into_iter().chain(twin) {
                add(format!("{prefix}{}_{shape}", stem(base)), Some(shape));
            }
        }
        if let Some(prefix) = twin {
            add([prefix, base].concat(), None);
        }
    }
    Blocks { table, derived }
});

/// Whether there is a built-in block `name`.
pub(super) fn exists(name: &str) -> bool {
    !BLOCKS.table.places_before(name, Place::END).is_empty() || BLOCKS.derived.contains_key(name)
}

/// The names of all built-in blocks, sorted. A name that is defined twice is listed twice.
pub(super) fn names() -> Vec<&'static str> {
    let listed = BLOCKS.table.names().flat_map(|(name, places)| places.iter().map(move |_| name));
    let mut names = Vec::from_iter(listed.chain(BLOCKS.derived.keys().map(String::as_str)));
    names.sort_unstable();
    names
}

/// Parses the built-in block `name`, if there is one.
pub(super) fn parse(name: &str) -> Option<BlockType> {
    let derived = BLOCKS.derived.get(name);
    let base = derived.map_or(name, |derived| &derived.base);
    let &place = BLOCKS.table.places_before(base, Place::END).first()?;
    let clauses =
        Vec::from_iter(BLOCKS.table.clauses(place).iter().map(|it| it.replace('@', base)));
    let builder = BlockBuilder::read(base, base, &clauses, Place::END);
    let block = match derived.and_then(|derived| derived.shape.as_ref()) {
        Some(shape) => with_textures(family(shape, Place::END)?, &builder.textures),
        None => builder.block,
    };
    Some(BlockType { name: name.to_owned(), ..block })
}

/// Builds a block from the clauses of its entry.
struct BlockBuilder<'a> {
    block: BlockType,
    /// The families before this place may be used.
    families_end: Place,
    /// The textures of the last model or family, which derived blocks use too.
    textures: Vec<&'a str>,
    /// The models made so far, kept so that parts can share them. The key is the model's name, its
    /// rotation in sixteenths of a turn, and its textures.
    textured_models: HashMap<(&'a str, u8, Vec<&'a str>), Arc<Model>>,
}

/// The prefix that a block's name shares with the blocks that `cut` derives from it: `oak` for
/// `oak_planks`, as in `oak_stairs`, or `brick` for `bricks`.
pub(super) fn stem(name: &str) -> &str {
    ["_planks", "_block", "s"].iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(name)
}

impl<'a> BlockBuilder<'a> {
    /// Applies all of an entry's clauses. `texture` is the default for models and families whose
    /// clause names no texture.
    fn read(name: &str, texture: &'a str, clauses: &'a [String], families_end: Place) -> Self {
        let block = BlockType {
            name: name.to_owned(),
            properties: Vec::new(),
            definition: BlockDefinition::default(),
            traits: Traits::default(),
        };
        let mut builder =
            Self { block, families_end, textures: Vec::new(), textured_models: HashMap::default() };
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
            // These are read with the names of the blocks.
            "cut" | "twin" => {}
            name => {
                let placement = self.parse_arguments(&words[1..], texture);
                match if tests.is_empty() { family(name, self.families_end) } else { None } {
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
        let model = match self.textured_models.entry((name, spin % 4, self.textures.clone())) {
            Entry::Occupied(made) => made.into_mut(),
            Entry::Vacant(vacant) => {
                let mut model = models::with_textures(&MODELS.get(name)?, &self.textures);
                models::spin(&mut model, f32::from(spin % 4) * 22.5);
                vacant.insert(Arc::new(model))
            }
        };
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
