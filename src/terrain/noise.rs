//! Seeded randomness: hashes of positions, and Perlin noise that never repeats.

use glam::{DVec2, DVec3, IVec2};
use noise::core::perlin::{perlin_2d, perlin_3d};
use noise::permutationtable::NoiseHasher;

use super::lattice::{Field, Lattices};
use super::perlin;

/// A stream of random values that depends only on the seed and on how it was forked.
#[derive(Clone, Copy, Debug)]
pub(super) struct Dice(u64);

impl Dice {
    /// The finaliser of SplitMix64: each input bit flips half of the output.
    pub fn new(seed: u64) -> Self {
        let mixed = seed.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (mixed ^ mixed >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        Self(mixed ^ mixed >> 31)
    }

    pub fn fork(self, branch: u64) -> Self {
        Self::new(self.0 ^ branch)
    }

    pub fn at(self, point: IVec2) -> Self {
        self.fork(u64::from(point.x.cast_unsigned()) << 32 | u64::from(point.y.cast_unsigned()))
    }

    /// The next value in `low..high`.
    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        *self = Self::new(self.0);
        low + (high - low) * ((self.0 >> 40) as f32 / (1 << 24) as f32)
    }

    pub fn chance(&mut self, probability: f32) -> bool {
        self.between(0.0, 1.0) < probability
    }

    /// The next unit vector.
    pub fn direction(&mut self) -> DVec2 {
        let (x, y) = (self.between(-1.0, 1.0), self.between(0.01, 1.0));
        DVec2::new(x.into(), y.into()).normalize()
    }
}

/// Replaces the crate's permutation table, which repeats every 256 units.
impl NoiseHasher for Dice {
    #[inline(always)]
    fn hash(&self, corner: &[isize]) -> usize {
        const ODD: [u64; 3] = [0x9e37_79b9_7f4a_7c15, 0xc2b2_ae3d_27d4_eb4f, 0x1656_67b1_9e37_79f9];
        let spread = corner.iter().zip(ODD).map(|(&at, odd)| (at as u64).wrapping_mul(odd));
        let sum = spread.fold(self.0, u64::wrapping_add);
        ((sum ^ sum >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93) >> 56) as usize
    }
}

/// Perlin noise of one wavelength, turned and shifted so that no two octaves share a lattice.
pub(super) struct Octave {
    gradients: Dice,
    wavelength: f64,
    /// A rotation, scaled by the frequency.
    turn: DVec2,
    shift: DVec2,
}

impl Octave {
    pub fn new(mut dice: Dice, wavelength: f64) -> Self {
        let (turn, shift) = (dice.direction() / wavelength, dice.direction() * 37.3);
        Self { gradients: dice, wavelength, turn, shift }
    }

    #[inline(always)]
    pub fn at(&self, point: DVec2) -> f32 {
        perlin_2d((self.turn.rotate(point) + self.shift).to_array().into(), &self.gradients) as f32
    }

    /// Adds it to a field on the lattice that suits its wavelength.
    fn add_to(&self, field: &mut Field, lattices: &Lattices, strength: f32) {
        let (points, turn, shift) =
            (lattices.points(lattices.is_slow(self.wavelength)), self.turn, self.shift);
        perlin::add(
            &self.gradients,
            points,
            move |point| turn.rotate(point) + shift,
            strength,
            &mut field.values,
        );
    }

    #[inline(always)]
    pub fn in_space(&self, point: DVec3) -> f32 {
        let flat = self.turn.rotate(DVec2::new(point.x, point.z)) + self.shift;
        let height = point.y / self.wavelength + self.shift.x;
        perlin_3d([flat.x, height, flat.y].into(), &self.gradients) as f32
    }
}

/// A sum of octaves, each about half as long as the one before.
pub(super) struct Fractal {
    octaves: Vec<Octave>,
    /// The strength of each octave over that of the one before.
    gain: f32,
}

impl Fractal {
    pub fn new(dice: Dice, wavelength: f64, count: u64, gain: f32) -> Self {
        let wavelengths = std::iter::successors(Some(wavelength), |long| Some(long / 2.13));
        let octaves = (0..count).zip(wavelengths).map(|(n, long)| Octave::new(dice.fork(n), long));
        Self { octaves: octaves.collect(), gain }
    }

    /// The octaves that the fine lattice can show, each with its strength.
    fn visible(&self, lattices: &Lattices) -> impl Iterator<Item = (&Octave, f32)> {
        let strengths = std::iter::successors(Some(1.0), |strength| Some(strength * self.gain));
        let shortest = lattices.fine.spacing();
        // The first is always kept: from afar, its speckle still shows the right mix.
        let shown = self.octaves[1..].iter().take_while(move |octave| octave.wavelength > shortest);
        self.octaves[..1].iter().chain(shown).zip(strengths)
    }

    /// The sum on the fine lattice. It seldom leaves −1 to 1.
    pub fn sum(&self, lattices: &Lattices) -> Field {
        let mut slow = Field::zeros(lattices.coarse);
        let mut octaves = self.visible(lattices).peekable();
        while let Some((octave, strength)) = octaves.next_if(|o| lattices.is_slow(o.0.wavelength)) {
            octave.add_to(&mut slow, lattices, strength);
        }
        let mut sum = slow.refine(lattices.fine);
        for (octave, strength) in octaves {
            octave.add_to(&mut sum, lattices, strength);
        }
        sum
    }

    /// Sharp crests where each octave crosses zero, from 0 to about 1. Each octave counts for as
    /// much as the one before is high, which keeps valleys smooth and summits rough.
    pub fn ridges(&self, lattices: &Lattices) -> Field {
        let sample = |(octave, strength): (&Octave, f32)| {
            let slow = lattices.is_slow(octave.wavelength);
            let mut plane = Field::zeros(if slow { lattices.coarse } else { lattices.fine });
            octave.add_to(&mut plane, lattices, 1.0);
            (if slow { plane.refine(lattices.fine) } else { plane }, strength)
        };
        let octaves: Vec<(Field, f32)> = self.visible(lattices).map(sample).collect();
        let mut sum = Field::zeros(lattices.fine);
        let mut weights = vec![1.0f32; sum.values.len()];
        for (index, (plane, strength)) in octaves.iter().enumerate() {
            // Perlin's zeros run straight along its lattice. Some of the next octave bends them.
            let bends = &octaves.get(index + 1).unwrap_or(&octaves[index]).0.values;
            let noise = plane.values.iter().zip(bends);
            for ((sum, weight), (value, bend)) in sum.values.iter_mut().zip(&mut weights).zip(noise)
            {
                let crest = (1.0 - (value + 0.3 * bend).abs() * 1.15).max(0.0);
                let height = crest * crest * *weight;
                *sum += 0.58 * strength * height;
                *weight = (0.25 + height * 1.5).min(1.0);
            }
        }
        sum
    }
}

/// 0 at `from`, 1 at `to`, and an S-curve between them. `from` may be the larger.
#[inline(always)]
pub(super) fn ramp(from: f32, to: f32, value: f32) -> f32 {
    let t = ((value - from) * (1.0 / (to - from))).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

#[cfg(test)]
mod tests {
    use super::super::lattice::Lattice;
    use super::*;

    #[test]
    fn a_field_has_to_the_bit_what_each_point_has_alone() {
        for (cell, first) in [(1, -20), (4, 240_000_000), (16, -7), (32_768, -30_000)] {
            let (lattices, octave) = (
                Lattices::around(Lattice::of_cells(cell, IVec2::splat(first), 66)),
                Octave::new(Dice::new(3), 33.0),
            );
            let (mut field, [xs, zs]) = (Field::zeros(lattices.fine), lattices.points(false));
            octave.add_to(&mut field, &lattices, 1.0);
            assert!(
                field
                    .values
                    .iter()
                    .zip(xs.iter().zip(zs))
                    .all(|(&value, (&x, &z))| value == octave.at(DVec2::new(x, z))),
                "{cell}"
            );
        }
    }
}
