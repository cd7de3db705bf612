//! Divides a picture into tiles, and the tracing of each into pieces that are too short for a driver to time
//! out. The picture does not depend on either.

use std::ops::Range;
use std::time::Duration;

use glam::UVec2;

/// A tile is traced with this many pixels more on every side, since the denoiser reaches that far.
pub(super) const TILE_MARGIN: u32 = 32;
/// The side of a workgroup's square of pixels, which is the least that a dispatch traces.
pub(super) const WORKGROUP_SIDE: u32 = 8;
/// The number of samples that a pass adds to each pixel. The more it adds, the less a pixel waits for the
/// longer paths of its neighbours.
const SAMPLES_PER_PASS: u32 = 32;
/// How long a piece should take.
const PIECE_TIME: Duration = Duration::from_millis(100);
/// The size of the first and of the smallest piece, in samples. It is short even for a software adapter.
const MIN_PIECE_SAMPLES: f64 = 50_000.0;

/// A rectangle of pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Rectangle {
    pub low: UVec2,
    pub size: UVec2,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Tile {
    /// The pixels that the tile gives to the picture.
    pub kept: Rectangle,
    /// The kept pixels and the margin round them.
    pub traced: Rectangle,
}

impl Tile {
    fn squares(&self) -> u32 {
        self.traced.size.map(|side| side.div_ceil(WORKGROUP_SIDE)).element_product()
    }
}

/// Splits a picture into equal tiles, of which each traces at most `max_pixels`.
pub(super) fn tiles(size: UVec2, max_pixels: u32) -> Vec<Tile> {
    let max_side = max_pixels.isqrt().max(4 * TILE_MARGIN) - 2 * TILE_MARGIN;
    let counts = if size.element_product() <= max_pixels {
        UVec2::ONE
    } else {
        size.map(|it| it.div_ceil(max_side))
    };
    let indices = (0..counts.y).flat_map(|y| (0..counts.x).map(move |x| UVec2::new(x, y)));
    let tile = |index: UVec2| {
        let [low, high] = [index, index + 1].map(|corner| corner * size / counts);
        let outer_low = low.saturating_sub(UVec2::splat(TILE_MARGIN));
        let outer_high = (high + TILE_MARGIN).min(size);
        Tile {
            kept: Rectangle { low, size: high - low },
            traced: Rectangle { low: outer_low, size: outer_high - outer_low },
        }
    };
    indices.map(tile).collect()
}

/// One dispatch: some samples for some squares of a tile.
pub(super) struct Dispatch {
    pub tile: Tile,
    pub samples: Range<u32>,
    pub squares: Range<u32>,
}

impl Dispatch {
    /// The number of samples that it takes.
    pub fn cost(&self) -> f64 {
        (self.samples.len() * self.squares.len()) as f64 * f64::from(WORKGROUP_SIDE.pow(2))
    }

    /// Whether every pixel of the tile has all the samples up to this dispatch's last, once it has run.
    pub fn ends_pass(&self) -> bool {
        self.squares.end == self.tile.squares()
    }
}

/// How far the tracing of one picture has got.
pub(super) struct Schedule {
    tiles: Vec<Tile>,
    samples: u32,
    /// Whether the passes start at one sample and then double, so that a first picture comes soon.
    is_preview: bool,
    next_tile: usize,
    next_sample: u32,
    next_square: u32,
}

impl Schedule {
    pub fn new(tiles: Vec<Tile>, samples: u32, is_preview: bool) -> Self {
        Self { tiles, samples, is_preview, next_tile: 0, next_sample: 0, next_square: 0 }
    }

    /// The size of a target that holds any of the tiles.
    pub fn tile_size(&self) -> UVec2 {
        self.tiles.iter().map(|tile| tile.traced.size).fold(UVec2::ONE, UVec2::max)
    }

    pub fn is_done(&self) -> bool {
        self.next_tile == self.tiles.len()
    }

    /// The mean number of samples that the pixels have, and the number that they will have.
    pub fn progress(&self) -> [u64; 2] {
        let in_pass = self
            .tiles
            .get(self.next_tile)
            .map_or(0, |tile| self.next_pass().len() as u32 * self.next_square / tile.squares());
        let done =
            self.next_tile as u64 * u64::from(self.samples) + u64::from(self.next_sample + in_pass);
        [done / self.tiles.len() as u64, self.samples.into()]
    }

    /// The samples that the pass in hand adds.
    fn next_pass(&self) -> Range<u32> {
        let added = if self.is_preview {
            self.next_sample.clamp(1, SAMPLES_PER_PASS)
        } else {
            SAMPLES_PER_PASS
        };
        self.next_sample..(self.next_sample + added).min(self.samples)
    }

    /// The next dispatch, of at least one square and otherwise at most `max_cost` samples.
    pub fn next(&mut self, max_cost: f64) -> Option<Dispatch> {
        let tile = *self.tiles.get(self.next_tile)?;
        let samples = self.next_pass();
        let mut dispatch =
            Dispatch { tile, samples, squares: self.next_square..self.next_square + 1 };
        let square_count = (max_cost / dispatch.cost()).clamp(1.0, tile.squares().into()) as u32;
        dispatch.squares.end = (self.next_square + square_count).min(tile.squares());

        self.next_square = dispatch.squares.end;
        if dispatch.ends_pass() {
            self.next_square = 0;
            self.next_sample = dispatch.samples.end;
        }
        if self.next_sample == self.samples {
            self.next_sample = 0;
            self.next_tile += 1;
        }
        Some(dispatch)
    }
}

/// The number of samples in a piece of work, which adapts to the adapter's speed.
#[derive(Clone, Copy)]
pub(super) struct PieceSize(pub f64);

impl Default for PieceSize {
    fn default() -> Self {
        Self(MIN_PIECE_SAMPLES)
    }
}

impl PieceSize {
    /// Takes account of how long a piece of `cost` samples took. The size at most doubles or halves. The time
    /// includes a frame of the window, which alone may take too long.
    pub fn adapt(&mut self, cost: f64, time: Duration) {
        let fitting = cost * PIECE_TIME.div_duration_f64(time.max(Duration::from_micros(1)));
        self.0 = fitting.clamp(0.5 * self.0, 2.0 * self.0).max(MIN_PIECE_SAMPLES);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slow_frames_do_not_shrink_the_pieces_to_nothing() {
        let mut size = PieceSize::default();
        for _ in 0..20 {
            size.adapt(size.0, 3 * PIECE_TIME);
        }
        assert_eq!(size.0, MIN_PIECE_SAMPLES);
    }

    #[test]
    fn every_pixel_gets_every_sample_once_from_tiles_that_fit() {
        for (size, max_pixels) in
            [(UVec2::new(301, 77), 20_000), (UVec2::new(9, 9), 1), (UVec2::new(1, 900), 900)]
        {
            let mut schedule = Schedule::new(tiles(size, max_pixels), 19, size.x > 1);
            assert!(schedule.tile_size().element_product() <= max_pixels.max(128 * 128));
            let mut counts = vec![0; size.element_product() as usize];
            while let Some(Dispatch { tile: Tile { kept, traced }, samples, squares }) =
                schedule.next(30_000.0)
            {
                let columns = traced.size.x.div_ceil(WORKGROUP_SIDE);
                for y in kept.low.y..kept.low.y + kept.size.y {
                    for x in kept.low.x..kept.low.x + kept.size.x {
                        let square = (UVec2::new(x, y) - traced.low) / WORKGROUP_SIDE;
                        if squares.contains(&(square.x + columns * square.y)) {
                            counts[(x + size.x * y) as usize] += samples.len();
                        }
                    }
                }
            }
            assert!(counts.iter().all(|&count| count == 19) && schedule.progress() == [19, 19]);
        }
    }
}
