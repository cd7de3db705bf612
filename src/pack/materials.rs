//! The colours of far land, where a block is a cube or nothing, in the mean colour of its textures.
//! There are far more of those than materials, so near ones share.

use glam::Vec3;

use super::climates::{Climate, WATERS, bytes};
use super::known::Role;
use crate::voxel::{
    AIR, Alpha, Catalogue, Class, Entry, Face, Fluid, Look, Paint, Palette, Pattern, Tint,
    from_bytes, to_bytes,
};

/// Each of these is the first of a material for each climate, or for each kind of water.
const GRASS: u8 = 1;
const LEAVES: u8 = GRASS + Climate::COUNT;
const WATER: u8 = LEAVES + Climate::COUNT;
const FIRST_UNTINTED: u8 = WATER + WATERS.len() as u8;
/// A layer of snow, which turns the block under it white. It is in no finished chunk.
pub(crate) const SNOWFALL: u8 = u8::MAX;

/// The blocks that hills are made of, which are lit by their slope and not step by step.
const GROUND: [(Pattern, &str); 2] = [
    (
        Pattern::Grain,
        "dirt coarse_dirt podzol mycelium mud sand red_sand gravel snow_block powder_snow",
    ),
    (Pattern::Rock, "stone andesite diorite granite deepslate tuff calcite sandstone terracotta"),
];

/// What each id is from afar.
#[derive(Debug)]
pub(crate) struct Far {
    pub palette: Palette,
    /// By id, and before any tint.
    pub materials: Vec<u8>,
    /// That of fallen snow.
    pub snow: u8,
}

impl Far {
    /// A plant and water: the two ways in which a material follows the climate.
    pub const TINTED: [u8; 2] = [GRASS, WATER];

    #[inline(always)]
    pub fn is_plant(material: u8) -> bool {
        material.wrapping_sub(GRASS) < WATER - GRASS
    }

    #[inline(always)]
    pub fn is_water(material: u8) -> bool {
        material.wrapping_sub(WATER) < FIRST_UNTINTED - WATER
    }

    pub fn tinted(material: u8, climate: Climate) -> u8 {
        match material {
            GRASS | LEAVES => material + climate.0,
            WATER => WATER + climate.water(),
            _ => material,
        }
    }

    /// For each material, whether daylight gets past it.
    pub fn passes_daylight(&self) -> [bool; 256] {
        let passes = |look: &Look| look.is_translucent() || look.pattern == Pattern::Foliage;
        std::array::from_fn(|material| material == 0 || passes(&self.palette.0[material]))
    }
}

/// Finds mean colours.
struct Squint<'a> {
    catalogue: &'a Catalogue,
    /// For each sprite.
    means: Vec<(Vec3, f32)>,
}

impl Squint<'_> {
    fn colour(&self, paint: Paint) -> Vec3 {
        let tint = self.catalogue.tint(paint.tint, Climate::PLAIN.0);
        self.means[usize::from(paint.sprite)].0 * from_bytes(tint)
    }

    /// Land is mostly seen from above, so a cube with a top of its own, as podzol has, is all that.
    fn look(&self, entry: &Entry, pattern: Pattern) -> Look {
        let mut facets = match (entry.fluid, &entry.parts[..]) {
            (Some((fluid, _)), []) => {
                vec![self.catalogue.fluids[fluid as usize] + Face::PosY as u32]
            }
            (_, parts) => parts.iter().flat_map(|variants| variants[0].1.clone()).collect(),
        };
        let facet = |number: u32| &self.catalogue.facets[number as usize];
        let paint = |face| facet(entry.side(face)).paint;
        if entry.class == Class::Opaque && paint(Face::PosY) != paint(Face::NegY) {
            facets = vec![entry.side(Face::PosY)];
        }
        let (mut colour, mut shown, mut blended, mut area) = (Vec3::ZERO, 1e-9, 0.0, 1e-9);
        for facet in facets.into_iter().map(facet) {
            let share = facet.area() * self.means[usize::from(facet.paint.sprite)].1;
            (colour, shown, area) =
                (colour + self.colour(facet.paint) * share, shown + share, area + facet.area());
            blended += if facet.alpha == Alpha::Blended { facet.area() } else { 0.0 };
        }
        // As `glow_of` in the shader has it, for texels that lie round the mean.
        let (colour, is_clear) =
            (colour / shown, entry.class == Class::Glass || blended > 0.5 * area);
        let brightness = ((colour.max_element() - 0.15) / 0.7).clamp(0.0, 1.0);
        Look {
            // Both the front and the back of far glass are drawn.
            opacity: if is_clear {
                (1.0 - (1.0 - shown / area).max(0.0).sqrt()).clamp(0.1, 0.8)
            } else {
                1.0
            },
            emission: 2.4 * (f32::from(entry.lamp.0) / 15.0).sqrt() * brightness,
            ..Look::matte(to_bytes(colour), pattern)
        }
    }
}

/// The square of how different two look.
fn distance(a: &Look, b: &Look) -> f32 {
    let colour = Vec3::from(a.colour.map(f32::from)) - Vec3::from(b.colour.map(f32::from));
    let kinds =
        [a.pattern != b.pattern, a.kind() != b.kind()].map(|differs| 1e6 * f32::from(differs));
    colour.length_squared()
        + (100.0 * (a.opacity - b.opacity)).powi(2)
        + (30.0 * (a.emission - b.emission)).powi(2)
        + kinds[0]
        + kinds[1]
}

/// At most `room` of the looks, so that each other is near one. Earlier ones are preferred.
fn representatives(looks: &[Look], room: usize) -> Vec<Look> {
    let within = |reach: f32| {
        let mut chosen = Vec::new();
        for look in looks {
            if !chosen.iter().any(|other| distance(look, other) <= reach * reach) {
                chosen.push(*look);
            }
            (chosen.len() <= room).then_some(())?;
        }
        Some(chosen)
    };
    (0..).find_map(|step| within(6.0 * 1.2f32.powi(step))).expect("far enough, all are near one")
}

/// Gives each entry its material. `bulks` has each one's role and volume, `order` has every id with
/// the commonest first, and `named` gives the id of a block's default state.
pub(super) fn assign(
    catalogue: &mut Catalogue,
    bulks: &[(Role, f32)],
    order: &[u16],
    named: impl Fn(&str) -> u16,
) -> Far {
    let means = catalogue.sprites.iter().map(|sprite| sprite.image.mean()).collect();
    let squint = Squint { catalogue, means };
    let mut patterns = Vec::from_iter(bulks.iter().map(|bulk| match bulk.0 {
        Role::Leaves => Pattern::Foliage,
        _ => Pattern::Plain,
    }));
    for (pattern, names) in GROUND {
        names.split(' ').for_each(|name| patterns[usize::from(named(name))] = pattern);
    }
    let looks = Vec::from_iter(
        catalogue.entries.iter().zip(patterns).map(|(it, pattern)| squint.look(it, pattern)),
    );
    let top = |id: u16| {
        let tops = catalogue[id].parts.iter().flat_map(|variants| variants[0].1.clone());
        tops.map(|it| &catalogue.facets[it as usize])
            .find(|it| it.face == Face::PosY)
            .map(|it| it.paint)
    };
    let is_cube = |id: u16| match bulks[usize::from(id)] {
        (Role::Fluid(Fluid::Lava), _) => true,
        (Role::Glass, volume) => volume > 0.1,
        (_, volume) => volume > 0.3,
    };
    let fixed = |id: u16| match (top(id).map(|paint| paint.tint), bulks[usize::from(id)].0) {
        (_, Role::Fluid(Fluid::Water)) => Some(WATER),
        (_, Role::Invisible) => Some(if catalogue[id].fluid.is_some() { WATER } else { AIR }),
        (Some(Tint::Grass), _) if is_cube(id) => Some(GRASS),
        (Some(Tint::Foliage), Role::Leaves) => Some(LEAVES),
        _ => None,
    };

    let mut all = vec![Look::matte([0; 3], Pattern::Plain)];
    for (name, layer, pattern) in
        [("grass_block", 0, Pattern::Turf), ("oak_leaves", 1, Pattern::Foliage)]
    {
        let paint = top(named(name));
        all.extend(catalogue.climates.iter().map(|tints| {
            let colour = match paint {
                Some(Paint { sprite, tint: Tint::Grass | Tint::Foliage }) => {
                    squint.means[usize::from(sprite)].0 * from_bytes(tints[layer])
                }
                _ => 0.3 * from_bytes(tints[layer]),
            };
            Look::matte(to_bytes(colour), pattern)
        }));
    }
    let water = catalogue.facets[catalogue.fluids[0] as usize + Face::PosY as usize].paint.sprite;
    all.extend(WATERS.map(|tint| {
        let colour = to_bytes(squint.means[usize::from(water)].0 * from_bytes(bytes(tint)));
        Look { opacity: Look::WATER_OPACITY, ..Look::matte(colour, Pattern::Water) }
    }));
    let cubes = order.iter().filter(|&&id| is_cube(id) && fixed(id).is_none());
    let mut wanted = Vec::from_iter(cubes.map(|&id| looks[usize::from(id)]));
    wanted.dedup_by_key(|look| look.colour);
    all.extend(representatives(&wanted, (SNOWFALL - FIRST_UNTINTED).into()));

    let mut last = None;
    let mut nearest = |look: Look| {
        let far = |&material: &u8| distance(&look, &all[usize::from(material)]) as u32;
        let find = || (look, (FIRST_UNTINTED..all.len() as u8).min_by_key(far).unwrap_or(GRASS));
        last.insert(last.filter(|(last, _)| *last == look).unwrap_or_else(find)).1
    };
    let (mut own, mut materials) = (Vec::new(), Vec::new());
    for (id, &look) in (0..).zip(&looks) {
        let material = fixed(id).unwrap_or_else(|| nearest(look));
        own.push(material);
        materials.push(match bulks[usize::from(id)] {
            (Role::Snow, ..0.5) => SNOWFALL,
            _ if is_cube(id) => material,
            _ if catalogue[id].fluid.is_some() => WATER,
            _ => AIR,
        });
    }
    let snow = own[usize::from(named("snow_block"))];
    catalogue.entries.iter_mut().zip(own).for_each(|(entry, material)| entry.material = material);
    let palette = Palette(std::array::from_fn(|material| *all.get(material).unwrap_or(&all[0])));
    Far { palette, materials, snow }
}
