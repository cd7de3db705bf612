//! The textures that a frame is built up in.

use std::collections::HashMap;

use glam::UVec2;
use strum::VariantArray;
use wgpu::{
    BindGroup, BindGroupLayout, BindingType, TextureFormat, TextureSampleType, TextureUsages,
    TextureView,
};

use super::gpu::attachment;
use super::{Effect, Gpu, Settings};

pub(super) const DEPTH: TextureFormat = TextureFormat::Depth32Float;
/// The side of the map of turf, in voxels.
pub(super) const TURF_SIDE: u32 = 128;

/// Of the pyramid.
pub(super) const TIERS: usize = 3;

pub(super) fn tier_size(picture: UVec2, tier: usize) -> UVec2 {
    UVec2::new(picture.x.div_ceil(4 << (2 * tier)), picture.y.div_ceil(2 << (2 * tier)))
}

/// The texture that a frame ends up in.
#[derive(Clone, Copy)]
pub struct Output<'a> {
    /// It must be usable as a render attachment.
    pub view: &'a wgpu::TextureView,
    /// Any colour format. The picture is the same with or without sRGB.
    pub format: wgpu::TextureFormat,
    /// In pixels.
    pub size: UVec2,
}

/// One of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, VariantArray)]
pub(super) enum Image {
    /// What each pixel sees, as `shaders/surface.wgsl` packs it.
    Surfaces,
    /// The sums of soft light.
    Gathered,
    /// The two sums over translucent faces.
    LayersWeighted,
    LayersDepth,
    /// Glow and shafts, and the same while it is half blurred.
    Halo,
    HalfBlurred,
    /// One whole frame in the output's format, before it is blended or stretched.
    Composed,
    /// The mean of the frames so far. These two change places after each frame.
    History,
    NextHistory,
    /// What a byte of that rounds away, likewise.
    Remainder,
    NextRemainder,
    /// The height and the material of the ground that plants stand on.
    Turf,
    Depth,
    /// The farthest depth in ever larger squares, for culling.
    Pyramid,
}

impl Image {
    pub const ALL: [Self; Self::VARIANTS.len()] = *Self::VARIANTS.as_array().unwrap();

    /// Where shaders read it, in group 2.
    pub fn binding(self) -> u32 {
        [1, 2, 4, 5, 6, 6, 7, 8, 8, 3, 3, 9, 10, 16][self as usize]
    }

    /// That of `Composed` is the output's.
    pub fn format(self) -> Option<TextureFormat> {
        Some(match self {
            Self::Surfaces => TextureFormat::Rg32Uint,
            Self::Composed => return None,
            Self::Pyramid => TextureFormat::R32Float,
            _ if self.is_history() => TextureFormat::Rgba8Unorm,
            Self::Turf | Self::Depth => DEPTH,
            _ => TextureFormat::Rgba16Float,
        })
    }

    fn is_history(self) -> bool {
        matches!(self, Self::History | Self::NextHistory | Self::Remainder | Self::NextRemainder)
    }

    pub fn binding_type(self) -> BindingType {
        let sample_type = match self {
            Self::Pyramid => {
                return BindingType::StorageTexture {
                    access: wgpu::StorageTextureAccess::ReadWrite,
                    format: TextureFormat::R32Float,
                    view_dimension: wgpu::TextureViewDimension::D2,
                };
            }
            Self::Surfaces => TextureSampleType::Uint,
            _ => TextureSampleType::Float { filterable: self.format() != Some(DEPTH) },
        };
        BindingType::Texture {
            sample_type,
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        }
    }

    /// One that the settings have no use for is a single pixel.
    fn size(self, picture: UVec2, settings: &Settings) -> UVec2 {
        match self {
            Self::Halo | Self::HalfBlurred => picture.map(|side| side.div_ceil(4)),
            Self::Pyramid if settings.culling => {
                let width = (0..TIERS).map(|tier| tier_size(picture, tier).x).sum();
                tier_size(picture, 0).with_x(width)
            }
            Self::Pyramid => UVec2::ONE,
            Self::Turf => UVec2::splat(TURF_SIDE),
            Self::Gathered if !settings.has(Effect::SoftLight) => UVec2::ONE,
            _ if self.is_history() && !settings.has_history() => UVec2::ONE,
            _ => picture,
        }
    }
}

/// They have the size of the output. A smaller frame fills their top left corners.
#[derive(Default)]
pub(super) struct Targets {
    pub size: UVec2,
    images: [Option<TextureView>; Image::ALL.len()],
    /// The groups that have been made of them.
    groups: HashMap<Vec<TextureView>, BindGroup>,
    /// How many textures have ever been made.
    pub made: u64,
}

impl Targets {
    /// Makes the textures that are missing or of another kind, and says whether the history is new.
    pub fn fit(&mut self, gpu: &Gpu, output: Output, settings: &Settings) -> bool {
        self.size = output.size;
        let kind = |image: Image| {
            (image.size(output.size, settings), image.format().unwrap_or(output.format))
        };
        for (image, slot) in Image::ALL.into_iter().zip(&mut self.images) {
            let texture = slot.as_ref().map(TextureView::texture);
            if texture.map(|it| (UVec2::new(it.width(), it.height()), it.format()))
                != Some(kind(image))
            {
                *slot = None;
                self.groups.clear();
            }
        }
        let is_new = self.images[Image::History as usize].is_none();
        for (image, slot) in Image::ALL.into_iter().zip(&mut self.images) {
            slot.get_or_insert_with(|| {
                let ((size, format), label) = (kind(image), format!("{image:?}"));
                self.made += 1;
                let mut descriptor = attachment(&label, size, format);
                if image == Image::Pyramid {
                    descriptor.usage = if settings.culling {
                        TextureUsages::STORAGE_BINDING
                    } else {
                        TextureUsages::TEXTURE_BINDING
                    };
                }
                gpu.device.create_texture(&descriptor).create_view(&Default::default())
            });
        }
        is_new
    }

    pub fn view(&self, image: Image) -> &TextureView {
        self.images[image as usize].as_ref().expect("targets are made before passes")
    }

    /// Group 2 for a pipeline that reads some.
    pub fn group(&mut self, gpu: &Gpu, images: &[Image], layout: &BindGroupLayout) -> &BindGroup {
        let views = Vec::from_iter(images.iter().map(|&image| self.view(image).clone()));
        self.groups.entry(views).or_insert_with_key(|views| {
            let resources = views.iter().map(wgpu::BindingResource::TextureView);
            gpu.bind(layout, images.iter().map(|image| image.binding()).zip(resources))
        })
    }

    pub fn swap(&mut self, a: Image, b: Image) {
        self.images.swap(a as usize, b as usize);
    }
}

/// Of one layer of a texture.
pub(super) fn bytes(view: &TextureView) -> u64 {
    let texture = view.texture();
    let texel = texture.format().block_copy_size(None).expect("targets have one aspect");
    u64::from(texture.width()) * u64::from(texture.height()) * u64::from(texel)
}
