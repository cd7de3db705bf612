//! The texture atlas: packs a block catalogue's sprites, with their mipmaps, into the layers
//! ("pages") of one array texture.
//!
//! Each animation frame of a sprite is a *tile*: a square whose side is a power of two. Laid along
//! a Z-order (Morton) curve from the largest down, tiles leave no gap, and no mipmap texel is
//! shared by two tiles. Sprites arrive in batches, and each batch goes on along the curve.

use std::ops::Range;
use std::sync::Arc;

use bitvox_core::{Image, Sprite};
use bitvox_mesh::AlphaMode;
use glam::UVec2;
use rayon::prelude::*;

/// The largest side of an atlas page, in texels. WebGL2 guarantees no larger textures.
const MAX_PAGE_SIDE: u32 = 2048;
/// The most spare texels that a new atlas has for later sprites.
const MAX_SPARE_TEXELS: u64 = 1 << 22;
/// The fewest texels that an atlas has room for: enough for the textures of most scenes.
const MIN_TEXELS: u64 = 1 << 19;

pub(crate) struct Atlas {
    /// The width and height of each page, in texels.
    pub side: u32,
    pub pages: u32,
    /// For each mip level, the RGBA texels of all pages, one page after another.
    pub levels: Vec<Vec<[u8; 4]>>,
    /// The packed location of each animation frame of each sprite. From the lowest bit: x and y in
    /// 11 bits each, log2 of the tile's side in 4 bits, and then the page.
    pub tiles: Vec<Vec<u32>>,
    /// How far along the curve the tiles reach, in texels.
    used: u64,
    /// The rows that have changed since they were last taken, counted through all pages.
    pub changed_rows: Option<Range<u32>>,
}

/// The texels that some sprites take in an atlas.
fn total_texels(sprites: &[Arc<Sprite>]) -> u64 {
    sprites.iter().map(|sprite| sprite.atlas_texels(MAX_PAGE_SIDE)).sum()
}

fn largest_side(sprites: &[Arc<Sprite>]) -> u32 {
    sprites.iter().map(|sprite| sprite.image.tile_side()).max().unwrap_or(1)
}

/// Extracts the even-numbered bits of a Morton code, which give one coordinate.
fn even_bits(bits: u64) -> u32 {
    (0..32).map(|bit| (bits >> (2 * bit) & 1) << bit).sum::<u64>() as u32
}

/// Adjusts the alpha of one mip level so that an alpha-tested sprite does not thin out with
/// distance. The share of texels that pass the alpha test stays at `coverage`, its value at full
/// size. For a dense sprite such as leaves the share grows with `level`, as if more leaves were
/// visible through the holes.
fn preserve_alpha_coverage(texels: &mut [[u8; 4]], coverage: f32, level: u32) {
    let share =
        if coverage > 0.5 { 1.0 - (1.0 - coverage).powi(level as i32 + 1) } else { coverage };
    let kept = (share * texels.len() as f32).ceil() as usize;
    let mut order = Vec::from_iter(0..texels.len());
    // A hash breaks ties between equal alphas, so that the kept texels are scattered.
    order.sort_by_key(|&index| (!texels[index][3], (index as u32).wrapping_mul(0x9e37_79b1)));
    for (rank, index) in order.into_iter().enumerate() {
        texels[index][3] = if rank < kept && texels[index][3] > 0 { u8::MAX } else { 0 };
    }
}

/// The mip chain of a sprite, from `side` texels across down to one texel.
fn mipmaps(sprite: &Sprite, side: u32) -> Vec<Image> {
    let halved = |image: &Image| (image.size.x > 1).then(|| image.resized(image.size / 2));
    let first = sprite.image.resized(UVec2::splat(side));
    let mut levels = Vec::from_iter(std::iter::successors(Some(first), halved));
    if sprite.alpha == AlphaMode::Cutout {
        let solid = |frame: &[[u8; 4]]| frame.iter().filter(|texel| texel[3] >= 128).count();
        let shares = Vec::from_iter(
            levels[0].frames().map(|frame| solid(frame) as f32 / frame.len() as f32),
        );
        for (level, image) in (0..).zip(&mut levels).skip(1) {
            let frames = image.texels.chunks_exact_mut(image.size.element_product() as usize);
            for (frame, &share) in frames.zip(&shares) {
                preserve_alpha_coverage(frame, share, level);
            }
        }
    }
    levels
}

impl Atlas {
    /// An atlas of `sprites`, with room for as many again.
    pub fn new(sprites: &[Arc<Sprite>]) -> Self {
        let needed = total_texels(sprites);
        let total = (needed + needed.min(MAX_SPARE_TEXELS)).max(MIN_TEXELS);
        // Even if the first sprites are small, have the mip levels for the game's largest.
        let largest = largest_side(sprites).max(32);
        let side =
            ((total / 4).isqrt() as u32 + 1).next_power_of_two().clamp(largest, MAX_PAGE_SIDE);
        // On OpenGL, wgpu treats a texture with one layer as a plain 2D texture, and one with a
        // multiple of six layers as a cube map. Avoid both counts.
        let pages = total.div_ceil(u64::from(side).pow(2)).max(2) as u32;
        let pages = pages + u32::from(pages.is_multiple_of(6));

        let blank = |level| vec![[0; 4]; (pages * (side >> level) * (side >> level)) as usize];
        let levels = (0..=largest.ilog2()).map(blank).collect();
        let mut atlas =
            Self { side, pages, levels, tiles: Vec::new(), used: 0, changed_rows: None };
        atlas.append(sprites);
        atlas
    }

    /// Where along the curve a batch of sprites would start.
    fn start_of(&self, sprites: &[Arc<Sprite>]) -> u64 {
        self.used.next_multiple_of(u64::from(largest_side(sprites)).pow(2))
    }

    /// Whether some more sprites can be [appended](Self::append).
    pub fn has_room_for(&self, sprites: &[Arc<Sprite>]) -> bool {
        let capacity = u64::from(self.pages) * u64::from(self.side).pow(2);
        (largest_side(sprites).ilog2() as usize) < self.levels.len()
            && self.start_of(sprites) + total_texels(sprites) <= capacity
    }

    /// Adds sprites, for which there must be room. It runs on the current rayon pool.
    pub fn append(&mut self, sprites: &[Arc<Sprite>]) {
        let first = self.tiles.len();
        self.tiles.resize(first + sprites.len(), Vec::new());
        self.used = self.start_of(sprites);
        let page = u64::from(self.side).pow(2);
        let mut order = Vec::from_iter(sprites.iter().enumerate());
        order.sort_by_key(|(_, sprite)| std::cmp::Reverse(sprite.image.tile_side()));
        for batch in order.chunks(64) {
            let mip_chains =
                batch.par_iter().map(|(_, sprite)| mipmaps(sprite, sprite.image.tile_side()));
            for ((index, _), levels) in batch.iter().zip(mip_chains.collect::<Vec<_>>()) {
                for frame in 0..levels[0].frames().len() {
                    let along = self.used % page;
                    let at = UVec2::new(even_bits(along), even_bits(along >> 1));
                    let tile = self.paste(&levels, frame, (self.used / page) as u32, at);
                    self.tiles[first + index].push(tile);
                    self.used += u64::from(levels[0].size.element_product());
                }
            }
        }
    }

    /// Copies every mip level of one animation frame into the atlas, and returns its packed
    /// location.
    fn paste(&mut self, levels: &[Image], frame: usize, page: u32, at: UVec2) -> u32 {
        for ((level, texels), image) in (0u32..).zip(&mut self.levels).zip(levels) {
            let side = self.side >> level;
            let at = at >> level;
            let width = image.size.x as usize;
            let rows = image.texels[frame * width * width..][..width * width].chunks(width);
            for (y, row) in (page * side + at.y..).zip(rows) {
                texels[(y * side + at.x) as usize..][..width].copy_from_slice(row);
            }
        }
        let top = page * self.side + at.y;
        let bottom = top + levels[0].size.y;
        let changed = self.changed_rows.get_or_insert(top..bottom);
        *changed = changed.start.min(top)..changed.end.max(bottom);
        at.x | at.y << 11 | levels[0].size.x.ilog2() << 22 | page << 26
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sprite(size: [u32; 2], frames: u32, texel: impl FnMut(u32) -> [u8; 4]) -> Arc<Sprite> {
        let texels = (0..size[0] * size[1] * frames).map(texel).collect();
        let image = Image { size: size.into(), texels, timeline: Vec::new() };
        Arc::new(Sprite::new("".into(), image, false))
    }

    #[test]
    fn tiles_of_any_size_keep_their_own_colour_at_every_level() {
        let sizes = [[16, 16], [17, 17], [512, 512], [1, 1], [16, 48], [64, 64], [3, 2]];
        let sprites = Vec::from_iter((0u8..).zip(sizes.repeat(3)).map(|(number, size)| {
            sprite(size, 1 + u32::from(number % 3), |_| [10 * number, 7, 200, 255])
        }));
        let mut atlas = Atlas::new(&sprites[..14]);
        for batch in [&sprites[14..16], &sprites[16..]] {
            assert!(atlas.has_room_for(batch));
            atlas.append(batch);
        }
        assert!(!atlas.has_room_for(&[sprite([1024, 1], 1, |_| [0; 4])]));
        for (sprite, tile) in
            sprites.iter().zip(&atlas.tiles).flat_map(|(a, b)| b.iter().map(move |b| (a, b)))
        {
            let x = tile & 2047;
            let y = tile >> 11 & 2047;
            let levels = tile >> 22 & 15;
            let page = tile >> 26;
            for (level, last) in
                (0..=levels).flat_map(|level| [(level, 0), (level, (1 << levels) - 1)])
            {
                let [x, y, side] = [x + last, y + last, atlas.side].map(|at| at >> level);
                let texel = atlas.levels[level as usize][((page * side + y) * side + x) as usize];
                assert_eq!(texel, sprite.image.texels[0]);
            }
        }
    }

    #[test]
    fn cut_outs_neither_thin_nor_darken() {
        for share in [0.15, 0.4, 0.65] {
            let mut random = fastrand::Rng::with_seed(1);
            let texel = |_| if random.f32() < share { [40, 160, 20, 255] } else { [0; 4] };
            let levels = mipmaps(&sprite([16, 16], 1, texel), 16);
            let coverage = |image: &Image| image.mean().1;
            for (level, image) in levels.iter().enumerate() {
                assert!(coverage(image) >= coverage(&levels[0]), "{share} {level}");
                assert!(share > 0.5 || level > 2 || coverage(image) < coverage(&levels[0]) + 0.1);
                assert!(image.texels.iter().all(|texel| texel[..3] == [40, 160, 20]));
            }
        }
    }
}
