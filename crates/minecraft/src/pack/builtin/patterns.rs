//! The procedural patterns from which built-in textures are painted. Each computes a texel from its
//! position alone, and tiles seamlessly.

use std::collections::HashMap;
use std::f32::consts::TAU;
use std::sync::LazyLock;

use glam::{IVec2, Vec2, Vec4};

use super::table;

/// The width and height of a built-in texture, in texels.
pub(super) const SIZE: i32 = 16;

pub(super) const MASKS_TEXT: &str = include_str!("textures/masks.txt");

/// The rows of each *mask* (a small ASCII drawing), by the mask's name. In `masks.txt` the masks
/// are laid out side by side, under their names.
static MASKS: LazyLock<HashMap<&str, Vec<&[u8]>>> = LazyLock::new(|| {
    let lines = table::lines(MASKS_TEXT);
    let lines = Vec::from_iter(lines.map(|line| Vec::from_iter(line.split_whitespace())));
    let mut masks = HashMap::new();
    for band in lines.chunks(SIZE as usize + 1) {
        for (column, &name) in band[0].iter().enumerate() {
            masks.insert(name, band[1..].iter().map(|row| row[column].as_bytes()).collect());
        }
    }
    masks
});

/// One layer of a texture, parsed from a clause such as `bricks 966153 b0a69c 8 4 [0,0,16,8]`: the
/// name of a pattern or a mask, then its colours, its parameters and any clip rectangles.
pub(super) struct Layer<'a> {
    pattern: &'a str,
    /// The layer's colours as sRGB and alpha, from 0 to 255.
    colours: Vec<Vec4>,
    /// The pattern's parameters, whose meaning depends on the pattern.
    parameters: Vec<f32>,
    /// The rectangles that the layer is clipped to, each as left, top, right and bottom. With none,
    /// it is not clipped.
    clip_rectangles: Vec<[f32; 4]>,
    seed: u32,
}

impl<'a> Layer<'a> {
    pub fn parse(clause: &'a str) -> Self {
        let mut words = clause.split_whitespace();
        let pattern = words.next().unwrap_or_default();
        let seed = clause.bytes().fold(0, |seed, byte| hash(seed ^ u32::from(byte)));
        let mut colours = Vec::new();
        let mut parameters = Vec::new();
        let mut clip_rectangles = Vec::new();
        for word in words {
            if let Some(colour) = table::colour(word) {
                colours.push(Vec4::from(colour.map(f32::from)));
            } else if let Ok(number) = word.parse() {
                parameters.push(number);
            } else {
                let lists = word.split(['[', ']']).filter(|list| !list.is_empty());
                clip_rectangles.extend(
                    lists.map(|list| table::numbers(list).expect("a rectangle has four numbers")),
                );
            }
        }
        Self { pattern, colours, parameters, clip_rectangles, seed }
    }

    /// The length in seconds of the layer's animation, or `None` if it is still.
    pub fn period(&self) -> Option<f32> {
        match self.pattern {
            "flames" => Some(0.8),
            "swirl" => Some(3.2),
            _ => None,
        }
    }

    /// The colour of the texel `at` after this layer is painted over the colour `under`. `phase` is
    /// the fraction of the animation that has passed, from 0 to 1.
    pub fn paint(&self, at: IVec2, under: Vec4, phase: f32) -> Vec4 {
        let Vec2 { x, y } = at.as_vec2();
        let contains = |&[left, top, right, bottom]: &[f32; 4]| {
            (left..right).contains(&x) && (top..bottom).contains(&y)
        };
        if !self.clip_rectangles.is_empty() && !self.clip_rectangles.iter().any(contains) {
            return under;
        }
        let painted = self.paint_base(at, phase).or_else(|| self.paint_filter(at, under));
        painted.unwrap_or_else(|| self.paint_overlay(at, under, phase).unwrap_or(under))
    }

    /// Paints the patterns that replace every texel, or returns `None` for any other pattern. The
    /// first parameter is the contrast in percent, unless noted.
    fn paint_base(&self, at: IVec2, phase: f32) -> Option<Vec4> {
        let grain = self.grain(at);
        let rough = |tone: f32, default| 1.0 + quantise(tone) * self.parameter(0, default) / 100.0;
        let tone = match self.pattern {
            "flat" => 1.0,
            "grain" => rough(grain, 8.0),
            "rock" => rough(self.noise(at, 4, 1) * 0.7 + self.noise(at, 4, 4) * 0.5, 11.0),
            "mottle" => rough(self.noise(at, 2, 2) + grain * 0.4, 14.0),
            "bark" => rough(self.noise(at, 1, 8) * 0.9 + self.noise(at, 1, 2) * 0.4, 22.0),
            "wool" => rough(self.noise(at, 2, 1) * 0.6 + [0.4, -0.4][weave(at)], 6.0),
            "planks" => self.planks(at),
            "boards" => self.planks(IVec2::new(at.y, at.x)),
            "rings" => [0.84, 1.04, 0.98][inset(at) as usize % 3] + grain * 0.03,
            "cobble" => return Some(self.cobble(at)),
            "bricks" | "tiles" => return Some(self.bricks(at)),
            // The parameter is the fraction of texels that are holes.
            "leaves" if self.random(at, 1) < self.parameter(0, 0.2) => return Some(Vec4::ZERO),
            "leaves" => 1.0 + quantise(self.noise(at, 2, 2) * 0.7 + grain * 0.6) * 0.26,
            "swirl" => {
                let wave = (TAU * (self.noise(at, 4, 4) * 0.6 + phase)).sin() + grain * 0.25;
                return Some(self.colour(0).lerp(self.colour(1), quantise(wave * 0.8) * 0.5 + 0.5));
            }
            _ => return None,
        };
        Some(shade(self.colour(0), tone))
    }

    /// Paints the patterns that modify the colour under them, or returns `None` for any other
    /// pattern.
    fn paint_filter(&self, at: IVec2, under: Vec4) -> Option<Vec4> {
        let first = self.parameter(0, 0.0);
        let every =
            |index: i32| if index % first as i32 == 0 { self.parameter(1, 0.8) } else { 1.0 };
        let tone = match self.pattern {
            "hole" => return Some(Vec4::ZERO),
            "alpha" => return Some(under.with_w(first * 255.0)),
            "shade" => first,
            // The parameters are the lines' spacing in texels, and their brightness.
            "stripes" => every(at.x),
            "bands" => every(at.y),
            // The parameter is the bevel's distance from the texture's border. `dent` is a bevel
            // that is lit from the opposite side.
            "bevel" | "dent" if inset(at) != first as i32 => 1.0,
            "bevel" | "dent" if (at.x + at.y < SIZE - 1) == (self.pattern == "bevel") => 1.14,
            "bevel" | "dent" => 0.76,
            _ => return None,
        };
        Some(shade(under, tone))
    }

    /// Paints the patterns and masks that cover only some texels, and returns `None` for the other
    /// texels.
    fn paint_overlay(&self, at: IVec2, under: Vec4, phase: f32) -> Option<Vec4> {
        let first = self.parameter(0, 0.0);
        let column = self.random(at.with_y(0), 2);
        let height = (SIZE - at.y) as f32;
        let covers = match self.pattern {
            // The parameter is roughly the fraction of texels to cover.
            "specks" => self.random(at, 1) < first,
            "patches" => self.noise(at, 4, 4) + self.grain(at) * 0.4 < (first - 0.5) * 1.8,
            "streaks" => self.noise(at, 4, 1) < (first - 0.5) * 1.8,
            "veins" => self.noise(at, 4, 4).abs() < first * 0.6,
            // The parameter of `fringe` is its length, and that of `frame` is its distance from the
            // border. `disc` takes its outer and inner radii.
            "fringe" => (at.y as f32) < first + (column * 3.0).floor() - 1.0,
            "frame" => inset(at) == first as i32,
            "disc" => (self.parameter(1, 0.0)..first).contains(&(at.as_vec2() - 7.5).length()),
            "flames" => {
                let rise = IVec2::new(0, (phase * SIZE as f32) as i32);
                let heat = 1.0 - height / (9.0 + column * 6.0) + self.noise(at + rise, 2, 4) * 0.4;
                return (heat > 0.0).then(|| self.colour(0).lerp(self.colour(1), quantise(heat)));
            }
            mask => return self.mask(mask, at, under),
        };
        covers.then(|| shade(self.colour(0), 1.0 + quantise(self.grain(at)) * 0.07))
    }

    /// Paints the mask `name`. The layer's two parameters move it down and right, in texels.
    fn mask(&self, name: &str, at: IVec2, under: Vec4) -> Option<Vec4> {
        let rows = MASKS.get(name).unwrap_or_else(|| panic!("{name} is no pattern or mask"));
        let from = at - Vec2::new(self.parameter(1, 0.0), self.parameter(0, 0.0)).as_ivec2();
        let mark = *rows.get(usize::try_from(from.y).ok()?)?.get(usize::try_from(from.x).ok()?)?;
        let (first, tone) = match mark {
            b'a'..=b'd' => (b'a', 1.0),
            b'A'..=b'D' => (b'A', 1.22),
            b'1'..=b'4' => (b'1', 0.74),
            b'+' => return Some(shade(under, 1.18)),
            b'-' => return Some(shade(under, 0.68)),
            _ => return None,
        };
        Some(shade(self.colour(usize::from(mark - first)), tone + self.grain(at) * 0.04))
    }

    /// The brightness of a texel of planks: four horizontal boards, each with one joint.
    fn planks(&self, at: IVec2) -> f32 {
        let board = at.y / 4;
        let tone = 1.04 + self.grain(IVec2::splat(board)) * 0.04;
        match at.y % 4 {
            3 => 0.74 + self.noise(at, 4, 1) * 0.05,
            _ if at.x == [11, 3, 14, 6][board as usize] => 0.84,
            _ => tone + quantise(self.noise(at, 4, 1)) * 0.07,
        }
    }

    /// Paints bricks or tiles. The parameters are a brick's width and height, and the second colour
    /// is the mortar's.
    fn bricks(&self, at: IVec2) -> Vec4 {
        let size = Vec2::new(self.parameter(0, 8.0), self.parameter(1, 4.0)).as_ivec2();
        let stagger = if self.pattern == "bricks" { at.y / size.y % 2 * size.x / 2 } else { 0 };
        let moved = at.with_x((at.x + stagger) % SIZE);
        let (brick, inside) = (moved / size, moved % size);
        let rough = quantise(self.noise(at, 2, 1)) * 0.05;
        if inside.cmpeq(size - 1).any() {
            return shade(self.mortar_colour(), 1.0 + rough);
        }
        let lit = if inside.min_element() == 0 { 1.12 } else { 1.01 };
        shade(self.colour(0), lit + self.grain(brick) * 0.06 + rough)
    }

    /// Paints cobblestones as a Voronoi diagram: each texel belongs to the stone with the nearest
    /// centre. The parameter is the number of stones across.
    fn cobble(&self, at: IVec2) -> Vec4 {
        let across = self.parameter(0, 3.0) as i32;
        let point = (at.as_vec2() + 0.5) * across as f32 / SIZE as f32;
        let mut stones: [_; 9] = std::array::from_fn(|near| {
            let cell = point.as_ivec2() + IVec2::new(near as i32 % 3, near as i32 / 3) - 1;
            let stone = cell.rem_euclid(IVec2::splat(across));
            let jitter = Vec2::new(self.random(stone, 1), self.random(stone, 2));
            (point - cell.as_vec2() - 0.1 - jitter * 0.8, stone)
        });
        stones.sort_by(|(a, _), (b, _)| a.length().total_cmp(&b.length()));
        let [(offset, stone), (next, _), ..] = stones;
        if next.length() - offset.length() < 0.05 * across as f32 {
            return shade(self.mortar_colour(), 1.05 + self.grain(at) * 0.08);
        }
        let lit = quantise(self.grain(at) * 0.3 - offset.element_sum() * 1.4);
        shade(self.colour(0), 1.08 + self.grain(stone) * 0.1 + lit * 0.12)
    }

    /// The colour between bricks or stones: the layer's second colour, or else its first colour,
    /// darkened.
    fn mortar_colour(&self) -> Vec4 {
        self.colours.get(1).copied().unwrap_or(shade(self.colour(0), 0.66))
    }

    /// The layer's colour at `index`, or its last colour if it has too few.
    fn colour(&self, index: usize) -> Vec4 {
        self.colours[index.min(self.colours.len() - 1)]
    }

    fn parameter(&self, index: usize, default: f32) -> f32 {
        self.parameters.get(index).copied().unwrap_or(default)
    }

    /// A random value from 0 to 1 for a texel. Each `salt` gives independent values.
    fn random(&self, at: IVec2, salt: i32) -> f32 {
        let key = at.x + (at.y + salt * SIZE) * SIZE;
        (hash(self.seed ^ hash(key as u32)) >> 8) as f32 / (1 << 24) as f32
    }

    /// White noise from −1 to 1.
    fn grain(&self, at: IVec2) -> f32 {
        self.random(at, 0) * 2.0 - 1.0
    }

    /// Value noise from −1 to 1, interpolated over cells of `width` by `height` texels. Both must
    /// divide [`SIZE`].
    fn noise(&self, at: IVec2, width: i32, height: i32) -> f32 {
        let size = IVec2::new(width, height);
        // If the cells are one texel thick, each row or column of them gets a random offset, so
        // that the cells' ends do not line up.
        let offset =
            |thick, index: i32| if thick == 1 { (hash(index as u32 + 1) % 8) as i32 } else { 0 };
        let at = at + IVec2::new(offset(height, at.y), offset(width, at.x));
        let part = (at % size).as_vec2() / size.as_vec2();
        let corner = |x, y| self.random((at / size + IVec2::new(x, y)) % (SIZE / size), 2 + width);
        let row = |y| corner(0, y) + (corner(1, y) - corner(0, y)) * part.x;
        (row(0) + (row(1) - row(0)) * part.y) * 2.0 - 1.0
    }
}

fn hash(value: u32) -> u32 {
    let value = (value ^ value >> 16).wrapping_mul(0x7feb_352d);
    let value = (value ^ value >> 15).wrapping_mul(0x846c_a68b);
    value ^ value >> 16
}

/// Rounds `tone` to one of five levels from −1 to 1. A texture with few tones looks like pixel art,
/// whereas one with many looks blurred.
fn quantise(tone: f32) -> f32 {
    (tone.clamp(-1.0, 1.0) * 2.0).round() / 2.0
}

/// Multiplies a colour's brightness by `tone`, keeping its alpha.
fn shade(colour: Vec4, tone: f32) -> Vec4 {
    (colour * tone).min(Vec4::splat(255.0)).with_w(colour.w)
}

/// How far a texel is from the nearest edge.
fn inset(at: IVec2) -> i32 {
    at.min(SIZE - 1 - at).min_element()
}

/// Which of the two threads of woven cloth is on top at a texel: 0 or 1.
fn weave(at: IVec2) -> usize {
    (at.x / 2 + at.y) as usize % 2
}
