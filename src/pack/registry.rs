//! Bakes every state of every block before any world is read, and gives the id of each.
//!
//! Ids depend only on the packs, so workers that share no memory agree on them.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use glam::{IVec2, Vec3Swizzles};

use super::assets::{Assets, PackError};
use super::block::{Block, RENAMED, blocks, short, spoil, textures};
use super::builtin;
use super::climates::{self, Climate};
use super::known::Role;
use super::looks::{Full, Looks};
use super::materials::{self, Far, SNOWFALL};
use super::sprites::Sprites;
use super::states::Properties;
use crate::files::Files;
use crate::voxel::{
    AIR, BlockChunk, Catalogue, ChunkKey, Face, PADDED, PaddedChunk, Source, Survey,
};

/// The most states of one block, and the most tests of conditions for all blocks together.
const MOST: [usize; 2] = [1 << 15, 1 << 26];
/// No real name is this long, and guessing takes time with the length.
const LONGEST_NAME: usize = 128;

/// Every block that the packs know, as a catalogue and as far land.
pub struct Registry {
    pub(crate) catalogue: Arc<Catalogue>,
    pub(crate) far: Far,
    /// By name, which for the game's own has no namespace: the id of each state.
    blocks: HashMap<String, (Properties, Vec<u16>)>,
    /// What has gone wrong with the packs.
    pub(crate) notes: Vec<String>,
    /// It differs if far land would.
    pub(crate) fingerprint: u64,
}

/// Makes air and the sources of the fluids the first three looks, and gives the fluids' facets.
fn begin(looks: &mut Looks, blocks: &[Block]) -> [u32; 2] {
    let [air, water, lava] = ["air", "water", "lava"].map(|name| {
        let block = blocks.iter().find(|block| block.known.name == name).expect("it is built in");
        let nature = block.nature(0, &block.properties(), 0);
        looks.of(&[], nature).ok().expect("it is empty");
        (block, nature)
    });
    debug_assert_eq!(air.1.role, Role::Invisible);
    [water, lava].map(|(block, nature)| {
        let mut cube = block.known.definition.parts[0].choices[0].clone();
        let flow = format!("minecraft:block/{}_flow", block.known.name);
        let sides = Arc::make_mut(&mut cube.model).elements[0].sides.iter_mut().zip(Face::ALL);
        for (side, _) in sides.filter(|(_, face)| face.axis() != 1 && looks.has(&flow)) {
            side.iter_mut().for_each(|side| side.texture = flow.as_str().into());
        }
        looks.add_fluid(&cube, &nature)
    })
}

/// Some blocks, for a note.
fn such_as(names: &[impl AsRef<str>]) -> Option<String> {
    let first = names.first()?.as_ref();
    Some(if names.len() == 1 {
        first.to_owned()
    } else {
        format!("{} blocks, such as {first}", names.len())
    })
}

impl Registry {
    /// With no pack but our own.
    pub fn built_in() -> Arc<Self> {
        static ALONE: LazyLock<Arc<Registry>> =
            LazyLock::new(|| Arc::new(Registry::of(&Assets::default())));
        ALONE.clone()
    }

    /// Later packs win, and the built-in one lies under all. It uses the present rayon pool.
    pub fn open(files: &Arc<dyn Files>, packs: &[PathBuf]) -> Result<Arc<Self>, PackError> {
        match packs {
            [] => Ok(Self::built_in()),
            _ => Ok(Arc::new(Self::of(&Assets::open(files, packs)?))),
        }
    }

    fn of(assets: &Assets) -> Self {
        let mut blocks = blocks(assets);
        let definitions =
            blocks.iter().flat_map(|it| it.theirs.iter().flatten().chain([&it.known.definition]));
        let mut names = HashSet::<&Arc<str>>::from_iter(definitions.flat_map(textures))
            .into_iter()
            .cloned()
            .collect::<BTreeSet<_>>();
        names.extend(["water", "lava"].map(|name| format!("minecraft:block/{name}_flow").into()));
        let sprites = Sprites::read(names, assets);
        let spoilt = spoil(&mut blocks, &sprites);
        let shrunk = sprites.shrunk_to;

        let mut looks = Looks::new(sprites);
        let (fluids, mut tests) = (begin(&mut looks, &blocks), 0usize);
        let (mut states, mut crowded) = (Vec::new(), Vec::new());
        for (number, block) in blocks.iter_mut().enumerate() {
            let mut bake = |block: &Block| {
                let properties = block.properties();
                let parts = block.theirs.iter().flatten().map(|it| it.parts.len()).sum::<usize>();
                let more = properties.count().saturating_mul(parts);
                if properties.count() > MOST[0] || tests + more > MOST[1] {
                    return Err(Full);
                }
                tests += more;
                let look = |state| {
                    looks.of(
                        &block.parts(&properties, state),
                        block.nature(number, &properties, state),
                    )
                };
                let ids = (0..properties.count()).map(look).collect::<Result<Vec<_>, _>>()?;
                Ok((block.known.name.clone(), (properties, ids)))
            };
            // A stranger that has no look is left to be guessed at, as one that no pack has.
            let has_look = |block: &Block| {
                matches!(block.theirs, Some(Ok(_))) || !block.known.definition.parts.is_empty()
            };
            if has_look(block) || block.known.traits.role == Role::Invisible {
                let baked = bake(block).or_else(|Full| {
                    crowded.push(block.known.name.escape_debug().to_string());
                    block.theirs = None;
                    if has_look(block) { bake(block) } else { Err(Full) }
                });
                states.extend(baked);
            }
        }
        let notes = [
            such_as(&spoilt)
                .map(|blocks| format!("a bad file in a pack has cost its look to {blocks}")),
            such_as(&crowded).map(|blocks| {
                format!(
                    "the packs have too many looks to number, so a plain one stands for {blocks}"
                )
            }),
            shrunk.map(|side| {
                format!("textures are shrunk to {side} pixels a side, to fit in memory")
            }),
        ];
        let maps = ["grass", "foliage"].map(|name| assets.image(&format!("colormap/{name}"))?.ok());
        Self::numbered(
            looks,
            fluids,
            climates::tints(maps),
            states,
            notes.into_iter().flatten().collect(),
        )
    }

    /// Puts the looks in the order of their classes.
    fn numbered(
        Looks { sprites, facets, entries, bulks, .. }: Looks,
        fluids: [u32; 2],
        climates: Vec<[[u8; 3]; 3]>,
        mut states: Vec<(String, (Properties, Vec<u16>))>,
        notes: Vec<String>,
    ) -> Self {
        let mut sorted = Vec::from_iter(entries.into_iter().zip(bulks).enumerate());
        sorted.sort_by_key(|(_, (entry, _))| entry.class);
        let mut ids = vec![0; sorted.len()];
        sorted.iter().zip(0..).for_each(|((place, _), id)| ids[*place] = id);
        states.iter_mut().flat_map(|it| &mut it.1.1).for_each(|id| *id = ids[usize::from(*id)]);
        let (entries, bulks): (_, Vec<_>) = sorted.into_iter().map(|it| it.1).unzip();

        let mut catalogue = Catalogue { entries, facets, sprites, fluids, climates };
        let named = |name: &str| states.iter().find(|it| it.0 == name).map_or(0, |it| it.1.1[0]);
        let far = materials::assign(&mut catalogue, &bulks, &ids, named);
        let mut hasher = DefaultHasher::new();
        for (name, (_, ids)) in &states {
            (name, Vec::from_iter(ids.iter().map(|&id| far.materials[usize::from(id)])))
                .hash(&mut hasher);
        }
        (far.passes_daylight(), far.snow).hash(&mut hasher);
        let (catalogue, blocks) = (Arc::new(catalogue), states.into_iter().collect());
        Self { catalogue, far, blocks, notes, fingerprint: hasher.finish() }
    }

    /// What it has made.
    pub fn catalogue(&self) -> &Arc<Catalogue> {
        &self.catalogue
    }

    /// The id of a block whose properties have the values that `given` has, or as an error that of a
    /// guess at it.
    pub fn id<'a>(&self, name: &str, given: impl Fn(&str) -> Option<&'a str>) -> Result<u16, u16> {
        let name = short(&name[..name.floor_char_boundary(LONGEST_NAME)]);
        let name = match RENAMED.iter().find(|names| names.0 == name) {
            Some(names) => names.1,
            // Before 1.17 one block was both.
            None if name == "cauldron" && given("level").is_some_and(|it| it != "0") => {
                "water_cauldron"
            }
            None => name,
        };
        let of = |(properties, ids): &(Properties, Vec<u16>)| ids[properties.number(&given)];
        self.blocks.get(name).map(of).ok_or_else(|| {
            let like = builtin::guess(name.rsplit(':').next().unwrap_or(name), |it| {
                self.blocks.contains_key(it)
            });
            self.blocks.get(&like).map_or(0, of)
        })
    }

    /// A finest chunk of a source that has these blocks, with each as it is from afar.
    pub(crate) fn read_cubes(
        &self,
        source: &dyn Source,
        key: ChunkKey,
        chunk: &mut PaddedChunk,
    ) -> Survey {
        let mut blocks = BlockChunk::default();
        if !source.read_blocks(key, &mut blocks) {
            return Survey::Uniform { material: AIR, throughout: true };
        }
        let far = |id: u16| Some(self.far.materials[usize::from(id)]).filter(|&it| it != SNOWFALL);
        blocks.paint(|id| far(id).unwrap_or(AIR), chunk);
        let cells = chunk.as_bytes_mut().iter_mut().enumerate();
        for (place, cell) in
            cells.filter(|(_, cell)| Far::is_plant(**cell) || Far::is_water(**cell))
        {
            let column = IVec2::new((place % PADDED) as i32, (place / PADDED % PADDED) as i32);
            *cell = Far::tinted(*cell, Climate(blocks.climates.at(key.first_cell().xz() + column)));
        }
        Survey::Mixed
    }

    /// As [`id`](Self::id), from a text such as `minecraft:oak_stairs[facing=east,half=top]`.
    pub fn parse(&self, state: &str) -> Result<u16, u16> {
        let (name, properties) = state.split_once('[').unwrap_or((state, ""));
        let pairs = properties.trim_end_matches(']').split(',').filter_map(|it| it.split_once('='));
        self.id(name.trim(), |wanted| {
            Some(pairs.clone().rfind(|it| it.0.trim() == wanted)?.1.trim())
        })
    }
}
