//! The GPU textures of Minecraft blocks: the lookup table, the sprite atlas, and the biome tints of
//! the land round the camera.

use std::ops::Range;
use std::sync::Arc;

use bitvox_core::{
    CLIMATE_STEP, CLIMATES_ACROSS, ClimateTints, Climates, Palette, SharedCatalogue, Sprite,
};
use glam::{IVec2, UVec3};
use wgpu::{BindingResource, FilterMode, Texture, TextureFormat, TextureView};

use crate::render::Gpu;
use crate::render::blocks::atlas::Atlas;
use crate::render::blocks::tables::{BlockTables, FIRST_FACET, TABLE_WIDTH};

/// The width of the land that the tint texture covers before it wraps round, in voxels. It is twice
/// the largest `--detail`.
pub(crate) const TINT_PERIOD: i32 = 8192;
const TINTS_SIDE: i32 = TINT_PERIOD / CLIMATE_STEP;
/// The most rows that the table texture needs. WebGL2 guarantees no more.
const MAX_TABLE_ROWS: u32 = 2048;
const COLOURS: TextureFormat = TextureFormat::Rgba8UnormSrgb;

/// The blocks that the textures hold.
struct Blocks {
    catalogue: Arc<SharedCatalogue>,
    tables: BlockTables,
    climates: Arc<[ClimateTints]>,
    /// Each sprite that has several frames, with its index.
    animated: Vec<(usize, Arc<Sprite>)>,
}

pub(crate) struct BlockTextures {
    /// If `None`, each texture is a one-texel placeholder.
    blocks: Option<Blocks>,
    /// The wide palette that `table` holds in place of blocks.
    wide_palette: Option<Palette>,
    table: Texture,
    atlas: Texture,
    tints: Texture,
    views: [TextureView; 3],
    samplers: [wgpu::Sampler; 2],
}

fn texture(gpu: &Gpu, label: &str, size: UVec3, format: TextureFormat, levels: usize) -> Texture {
    gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: Some(label),
        size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: size.z },
        mip_level_count: levels as u32,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
        view_formats: &[],
    })
}

fn table_texture(gpu: &Gpu, width: u32, rows: u32) -> Texture {
    texture(gpu, "block table", UVec3::new(width, rows, 1), TextureFormat::Rgba32Uint, 1)
}

/// Uploads the whole rows of the table that hold a range of its texels.
fn write_table(gpu: &Gpu, table: &Texture, texels: &[[u32; 4]], range: Range<usize>) {
    let rows = range.start / TABLE_WIDTH..range.end.div_ceil(TABLE_WIDTH);
    let low = UVec3::Y * rows.start as u32;
    let size = UVec3::new(TABLE_WIDTH as u32, rows.len() as u32, 1);
    gpu.write_texels(
        table,
        0,
        [low, size],
        &texels[rows.start * TABLE_WIDTH..rows.end * TABLE_WIDTH],
    );
}

/// Uploads the rows of an atlas that have changed, at every mip level.
fn write_atlas(gpu: &Gpu, texture: &Texture, atlas: &mut Atlas) {
    let Some(changed) = atlas.changed_rows.take() else { return };
    for (level, texels) in (0u32..).zip(&atlas.levels) {
        let side = atlas.side >> level;
        let rows = changed.start >> level..changed.end.div_ceil(1 << level);
        for page in rows.start / side..rows.end.div_ceil(side) {
            let top = rows.start.max(page * side);
            let bottom = rows.end.min((page + 1) * side);
            let area = [UVec3::new(0, top % side, page), UVec3::new(side, bottom - top, 1)];
            let texels = &texels[(top * side) as usize..(bottom * side) as usize];
            gpu.write_texels(texture, level, area, texels);
        }
    }
}

impl BlockTextures {
    /// Placeholders, for a scene with no blocks.
    pub fn new(gpu: &Gpu) -> Self {
        let table = table_texture(gpu, 1, 1);
        let atlas = texture(gpu, "atlas", UVec3::new(1, 1, 2), COLOURS, 1);
        let tints = texture(gpu, "tints", UVec3::new(1, 1, 3), COLOURS, 1);
        let samplers = [FilterMode::Nearest, FilterMode::Linear].map(|filter| {
            gpu.device.create_sampler(&wgpu::SamplerDescriptor {
                address_mode_u: wgpu::AddressMode::Repeat,
                address_mode_v: wgpu::AddressMode::Repeat,
                mag_filter: filter,
                min_filter: filter,
                mipmap_filter: wgpu::MipmapFilterMode::Linear,
                ..Default::default()
            })
        });
        let views =
            [&table, &atlas, &tints].map(|texture| texture.create_view(&Default::default()));
        Self { blocks: None, wide_palette: None, table, atlas, tints, views, samplers }
    }

    /// Brings the table and the atlas up to date with a scene's catalogue. Returns whether any texture
    /// was replaced.
    pub fn update(&mut self, gpu: &Gpu, catalogue: Option<&Arc<SharedCatalogue>>) -> bool {
        let current = self.blocks.as_ref().map(|blocks| Arc::as_ptr(&blocks.catalogue));
        let is_new_scene = current != catalogue.map(Arc::as_ptr);
        if is_new_scene {
            *self = Self::new(gpu);
        }
        let Some(catalogue) = catalogue else { return is_new_scene };
        let snapshot = catalogue.snapshot();
        let Blocks { tables, animated, .. } = self.blocks.get_or_insert_with(|| {
            let size = UVec3::new(TINTS_SIDE as u32, TINTS_SIDE as u32, 3);
            self.tints = texture(gpu, "tints", size, COLOURS, 1);
            Blocks {
                catalogue: catalogue.clone(),
                tables: BlockTables::new(),
                climates: snapshot.climates.clone(),
                animated: Vec::new(),
            }
        });
        let Some(changes) = tables.update(&snapshot) else { return false };
        let sprites = snapshot.sprites.iter().cloned().enumerate();
        *animated = sprites.filter(|(_, sprite)| sprite.image.frames().len() > 1).collect();

        let BlockTables { atlas, texels, .. } = tables;
        let rows = (texels.len() / TABLE_WIDTH) as u32;
        let has_new_table = rows > self.table.height();
        if has_new_table {
            self.table = table_texture(gpu, TABLE_WIDTH as u32, (2 * rows).min(MAX_TABLE_ROWS));
            write_table(gpu, &self.table, texels, 0..texels.len());
        } else {
            write_table(gpu, &self.table, texels, 0..FIRST_FACET);
            write_table(gpu, &self.table, texels, changes.first_texel..texels.len());
        }
        let has_new_atlas = is_new_scene || changes.has_new_atlas;
        if has_new_atlas {
            let size = UVec3::new(atlas.side, atlas.side, atlas.pages);
            self.atlas = texture(gpu, "atlas", size, COLOURS, atlas.levels.len());
        }
        write_atlas(gpu, &self.atlas, atlas);
        if has_new_table || has_new_atlas {
            let textures = [&self.table, &self.atlas, &self.tints];
            self.views = textures.map(|texture| texture.create_view(&Default::default()));
        }
        has_new_table || has_new_atlas
    }

    /// Puts a wide palette into the table, since a uniform buffer is too small for it. Each texel is a
    /// material's linear colour and opacity, as floats. Returns whether the table was replaced.
    pub fn update_wide_palette(&mut self, gpu: &Gpu, palette: &Palette) -> bool {
        if !palette.is_wide()
            || self.wide_palette.as_ref().is_some_and(|it| it.is_clone_of(palette))
        {
            return false;
        }
        let mut texels = Vec::from_iter(palette.appearances().iter().map(|appearance| {
            let [red, green, blue] = appearance.linear_colour();
            [red, green, blue, appearance.opacity].map(f32::to_bits)
        }));
        texels.resize(texels.len().next_multiple_of(TABLE_WIDTH), [0; 4]);
        self.table = table_texture(gpu, TABLE_WIDTH as u32, (texels.len() / TABLE_WIDTH) as u32);
        write_table(gpu, &self.table, &texels, 0..texels.len());
        self.views[0] = self.table.create_view(&Default::default());
        self.wide_palette = Some(palette.clone());
        true
    }

    /// The textures and samplers, with their binding numbers in group 0.
    pub fn resources(&self) -> [(u32, BindingResource<'_>); 5] {
        let [table, atlas, tints] = self.views.each_ref().map(BindingResource::TextureView);
        let [nearest, smooth] = self.samplers.each_ref().map(BindingResource::Sampler);
        [(6, table), (7, atlas), (8, nearest), (9, tints), (10, smooth)]
    }

    /// Points each animated sprite at the frame that it shows at the time `seconds`.
    pub fn animate(&mut self, gpu: &Gpu, seconds: f32) {
        let Some(Blocks { tables, animated, .. }) = &mut self.blocks else { return };
        let mut changed_end = 0;
        for (index, sprite) in animated {
            let tile = tables.atlas.tiles[*index][sprite.image.frame_at(seconds) as usize];
            if std::mem::replace(&mut tables.texels[*index][3], tile) != tile {
                changed_end = *index + 1;
            }
        }
        if changed_end > 0 {
            write_table(gpu, &self.table, &tables.texels, 0..changed_end);
        }
    }

    /// Writes the grass, foliage and water colours round one chunk into the tint texture.
    pub fn upload_tints(&self, gpu: &Gpu, Climates { first, grid }: &Climates) {
        let Some(Blocks { climates, .. }) = &self.blocks else { return };
        let first = first.rem_euclid(IVec2::splat(TINTS_SIDE));
        let across = CLIMATES_ACROSS as i32;
        // Split each axis into the part before the texture's edge and the part that wraps round.
        let [xs, zs] = first.to_array().map(|first| {
            let edge = (TINTS_SIDE - first).min(across);
            [0..edge, edge..across].into_iter().filter(|part| !part.is_empty())
        });
        for (xs, zs) in xs.flat_map(|xs| zs.clone().map(move |zs| (xs.clone(), zs))) {
            let mut texels = Vec::new();
            for (layer, z) in (0..3).flat_map(|layer| zs.clone().map(move |z| (layer, z))) {
                texels.extend(xs.clone().map(|x| {
                    let climate = usize::from(grid[(x + across * z) as usize]);
                    let [red, green, blue] = climates[climate].colours[layer];
                    [red, green, blue, u8::MAX]
                }));
            }
            let low = ((first + IVec2::new(xs.start, zs.start)) % TINTS_SIDE).as_uvec2().extend(0);
            let size = UVec3::new(xs.len() as u32, zs.len() as u32, 3);
            gpu.write_texels(&self.tints, 0, [low, size], &texels);
        }
    }
}
