//! From a block's state to its *look*: an entry of the catalogue. States that look and shine alike
//! share one, or leaves and water would get faces between them.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use glam::Vec3;

use super::bake::{self, Coating, LIFT};
use super::definition::{Choice, Element, Model, Part, Side};
use super::known::Role;
use super::sprites::Sprites;
use crate::voxel::{
    AIR, Alpha, Class, Cover, Entry, Face, Facet, Fluid, Paint, Shade, Sprite, Stuff, Tint,
    Variants,
};

/// Of all looks together, with each variant of a cube counted as more. The table on the GPU has room
/// for these.
const MOST_FACETS: usize = 1 << 19;
/// Of one look.
const MOST_IN_A_BLOCK: usize = 4096;
const MOST_LOOKS: usize = u16::MAX as usize;

/// The catalogue has no room for a look.
pub(super) struct Full;

/// What a state is, besides its models.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Nature {
    pub role: Role,
    pub tint: Tint,
    pub lamp: (u8, [u8; 3]),
    pub fluid: Option<(Fluid, u8)>,
    /// Its block's number, if that hides its own kind.
    pub kin: Option<u32>,
}

impl Nature {
    /// What of it changes a model's facets.
    fn finish(&self) -> (Tint, u8, bool) {
        (self.tint, self.lamp.0, matches!(self.role, Role::Leaves | Role::Passable))
    }
}

/// A model that has been baked: its facets, and its boxes.
type Baked = (Range<u32>, Arc<[[Vec3; 2]]>);
/// A model by its address, with its turns and its finish.
type Baking = (*const Model, [u8; 3], bool, (Tint, u8, bool));

/// A catalogue that is being filled. Its entries are not yet in the order of their classes, but
/// the first three must be air and the sources of the fluids.
#[derive(Default)]
pub(super) struct Looks {
    loaded: Sprites,
    pub sprites: Vec<Sprite>,
    numbers: HashMap<Arc<str>, u16>,
    pub facets: Vec<Facet>,
    /// What is counted against the limit besides.
    surcharge: usize,
    baked: HashMap<Baking, Baked>,
    pub entries: Vec<Entry>,
    /// For each entry, its block's role and how much of its cell it fills.
    pub bulks: Vec<(Role, f32)>,
    known: HashMap<(Vec<Variants>, Nature), u16>,
}

impl Looks {
    pub fn new(loaded: Sprites) -> Self {
        Self { loaded, ..Self::default() }
    }

    /// Whether a texture has been read.
    pub fn has(&self, texture: &str) -> bool {
        self.numbers.contains_key(texture) || self.loaded.found.contains_key(texture)
    }

    fn sprite(&mut self, name: &Arc<str>) -> u16 {
        *self.numbers.entry(name.clone()).or_insert_with(|| {
            self.sprites.push(self.loaded.found.remove(name).expect("its block has been checked"));
            self.sprites.len() as u16 - 1
        })
    }

    fn facets_of(&mut self, choice: &Choice, nature: &Nature) -> Vec<Facet> {
        let (tint, level, is_plant) = nature.finish();
        bake::facets(choice, |element: &Element, side: &Side| {
            let sprite = self.sprite(&side.texture);
            let own = self.sprites[usize::from(sprite)].alpha;
            let is_leaf = is_plant && (own == Alpha::Cutout || nature.role == Role::Leaves);
            Coating {
                paint: Paint { sprite, tint: if side.is_tinted { tint } else { Tint::None } },
                alpha: if side.is_translucent { Alpha::Blended } else { own },
                stuff: if is_leaf { Stuff::Leaf } else { Stuff::Plain },
                glow: level.max(element.emission),
            }
        })
    }

    fn add_facets(&mut self, facets: impl IntoIterator<Item = Facet>) -> Range<u32> {
        let first = self.facets.len() as u32;
        self.facets.extend(facets);
        first..self.facets.len() as u32
    }

    fn bake(&mut self, choice: &Choice, nature: &Nature) -> Result<Baked, Full> {
        let key = (Arc::as_ptr(&choice.model), choice.turns, choice.locks_uv, nature.finish());
        if let Some(baked) = self.baked.get(&key) {
            return Ok(baked.clone());
        }
        let most = 6 * choice.model.elements.len();
        if self.facets.len() + self.surcharge + most > MOST_FACETS
            || self.sprites.len() + most >= usize::from(u16::MAX)
        {
            return Err(Full);
        }
        let facets = self.facets_of(choice, nature);
        let baked = (self.add_facets(facets), bake::boxes(choice).into());
        Ok(self.baked.entry(key).or_insert(baked).clone())
    }

    /// Adds the seven facets of a fluid, from its cube, and returns the first. They stand a hair inside
    /// the cell, behind those of a block that the fluid surrounds.
    pub fn add_fluid(&mut self, cube: &Choice, nature: &Nature) -> u32 {
        let is_water = nature.role == Role::Fluid(Fluid::Water);
        let mut facets = self.facets_of(cube, nature);
        facets.push(facets[Face::PosY as usize].clone());
        for (place, facet) in facets.iter_mut().enumerate() {
            let inset = match facet.face {
                _ if place == 6 => f32::from(Fluid::CALM) / 9.0,
                Face::PosY => 0.0,
                _ => LIFT,
            };
            let step = facet.normal() * inset;
            facet.corners.iter_mut().for_each(|corner| *corner -= step);
            (facet.alpha, facet.stuff) = if is_water {
                (Alpha::Blended, Stuff::Water)
            } else {
                (Alpha::Solid, Stuff::Plain)
            };
        }
        self.add_facets(facets).start
    }

    fn facets_in(&self, range: &Range<u32>) -> &[Facet] {
        &self.facets[range.start as usize..range.end as usize]
    }

    /// The place among the entries of the look that some parts have together.
    pub fn of(&mut self, parts: &[&Part], mut nature: Nature) -> Result<u16, Full> {
        let (mut shape, mut boxes) = (Vec::<Variants>::new(), Vec::new());
        for Part { choices, .. } in parts {
            let mut variants = Vec::new();
            for choice in choices {
                let (facets, own) = self.bake(choice, &nature)?;
                boxes.extend(own.iter().filter(|_| variants.is_empty()));
                variants.push((choice.weight, facets));
            }
            shape.push(variants.into());
        }
        let longest = |variants: &Variants| variants.iter().map(|it| it.1.len()).max().unwrap_or(0);
        if shape.iter().map(longest).sum::<usize>() > MOST_IN_A_BLOCK {
            return Err(Full);
        }
        if self.cube_alpha(&shape) == Some(Alpha::Solid) && nature.role != Role::Leaves {
            nature.fluid = None;
        }
        let key = (shape, nature);
        if let Some(&known) = self.known.get(&key) {
            return Ok(known);
        } else if self.entries.len() == MOST_LOOKS {
            return Err(Full);
        }
        let (entry, volume) = self.entry(key.0.clone(), boxes, &nature);
        self.surcharge +=
            entry.parts.iter().filter(|it| it.len() > 1).map(|it| 80 + 2 * it.len()).sum::<usize>();
        self.entries.push(entry);
        self.bulks.push((nature.role, volume));
        Ok(*self.known.entry(key).or_insert(self.entries.len() as u16 - 1))
    }

    /// That of its clearest side, if a shape is a whole cube in every variant.
    fn cube_alpha(&self, shape: &[Variants]) -> Option<Alpha> {
        let [variants] = shape else { return None };
        let sides = variants.iter().map(|variant| self.facets_in(&variant.1));
        let alphas = sides.clone().flatten().map(|facet| facet.alpha);
        sides.clone().all(bake::is_cube).then(|| alphas.max()).flatten()
    }

    /// Some blocks, such as those of giant mushrooms, have a part for each side of a cube.
    fn whole(&mut self, parts: Vec<Variants>) -> Vec<Variants> {
        if parts.len() != 6 || parts.iter().any(|variants| variants.len() > 1) {
            return parts;
        }
        let mut sides =
            Vec::from_iter(parts.iter().flat_map(|it| self.facets_in(&it[0].1)).cloned());
        sides.sort_by_key(|facet| facet.face);
        if bake::is_cube(&sides) { vec![[(1, self.add_facets(sides))].into()] } else { parts }
    }

    fn entry(
        &mut self,
        parts: Vec<Variants>,
        boxes: Vec<[Vec3; 2]>,
        nature: &Nature,
    ) -> (Entry, f32) {
        let (parts, &Nature { role, lamp, fluid, kin, .. }) = (self.whole(parts), nature);
        // The mesher gives a whole quad one texture, so a clear cube with variants is a shape.
        let class = match (fluid, self.cube_alpha(&parts)) {
            _ if self.entries.is_empty() => Class::Air,
            _ if self.entries.len() <= Fluid::Lava.id().into() => Class::Source,
            (Some((Fluid::Water, _)), _) => Class::Wet,
            (Some((Fluid::Lava, _)), _) => Class::Molten,
            (None, Some(Alpha::Solid)) => Class::Opaque,
            (None, Some(alpha)) if parts[0].len() == 1 => {
                if role == Role::Glass || alpha == Alpha::Blended {
                    Class::Glass
                } else {
                    Class::Lattice
                }
            }
            _ => Class::Shape,
        };
        let covers = Face::ALL.map(|side| {
            let of_variant = |(_, range): &(u32, Range<u32>)| {
                let facets = self.facets_in(range).iter().filter(|facet| facet.face == side);
                facets.map(bake::cover).fold(Cover::default(), |a, b| a.with(b, |a, b| a | b))
            };
            let of_part = |variants: &Variants| {
                variants.iter().map(of_variant).fold(Cover::FULL, |a, b| a.with(b, |a, b| a & b))
            };
            parts.iter().map(of_part).fold(Cover::default(), |a, b| a.with(b, |a, b| a | b))
        });
        let closed = (0..6).map(|side| u8::from(covers[side] == Cover::FULL) << side).sum();
        let volume = boxes.iter().map(|[low, high]| (high - low).element_product()).sum::<f32>();
        let shade = match closed {
            _ if role == Role::Leaves => Shade::Canopy,
            0b11_1111 => Shade::Solid,
            1.. if volume > 0.4 => Shade::Bulky,
            _ => Shade::Clear,
        };
        let boxes =
            if role == Role::Passable && class != Class::Opaque { Vec::new() } else { boxes };
        (
            Entry { class, parts, fluid, covers, closed, kin, lamp, shade, boxes, material: AIR },
            volume,
        )
    }
}
