//! The textures that a frame is built up in.

use glam::UVec2;
use strum::VariantArray;
use wgpu::{BindingType, TextureFormat, TextureSampleType, TextureView};

use super::gpu::attachment;
use super::{Effect, Gpu, Settings};

pub(super) const DEPTH: TextureFormat = TextureFormat::Depth32Float;
/// The side of the map of turf, in voxels.
pub(super) const TURF_SIDE: u32 = 128;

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
    /// Opaque surfaces and the sky in linear light, with their depth in alpha.
    Scene,
    /// The two sums over translucent faces.
    LayersWeighted,
    LayersDepth,
    /// Glow and shafts, and the same while it is half blurred.
    Halo,
    HalfBlurred,
    /// One whole frame, before it is blended.
    Composed,
    /// The mean of the frames so far. These two change places after each frame.
    History,
    NextHistory,
    /// The height and the material of the ground that plants stand on.
    Turf,
    Depth,
}

impl Image {
    pub const ALL: [Self; Self::VARIANTS.len()] = *Self::VARIANTS.as_array().unwrap();

    /// Where shaders read it, in group 2.
    pub fn binding(self) -> u32 {
        [1, 2, 3, 4, 5, 6, 6, 7, 8, 8, 9, 10][self as usize]
    }

    pub fn format(self) -> TextureFormat {
        match self {
            Self::Surfaces => TextureFormat::Rg32Uint,
            Self::History | Self::NextHistory => TextureFormat::Rgba16Uint,
            Self::Turf | Self::Depth => DEPTH,
            _ => TextureFormat::Rgba16Float,
        }
    }

    pub fn binding_type(self) -> BindingType {
        let sample_type = match self {
            Self::Surfaces | Self::History | Self::NextHistory => TextureSampleType::Uint,
            _ => TextureSampleType::Float {
                filterable: matches!(self, Self::Halo | Self::HalfBlurred),
            },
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
            Self::Turf => UVec2::splat(TURF_SIDE),
            Self::Gathered if !settings.has(Effect::SoftLight) => UVec2::ONE,
            Self::Composed | Self::History | Self::NextHistory if !settings.has_history() => {
                UVec2::ONE
            }
            _ => picture,
        }
    }
}

#[derive(Default)]
pub(super) struct Targets {
    pub size: UVec2,
    images: [Option<(UVec2, TextureView)>; Image::ALL.len()],
}

impl Targets {
    /// Makes the textures that are missing or of another size, and says whether the history is new.
    pub fn fit(&mut self, gpu: &Gpu, picture: UVec2, settings: &Settings) -> bool {
        self.size = picture;
        for (image, slot) in Image::ALL.into_iter().zip(&mut self.images) {
            slot.take_if(|(size, _)| *size != image.size(picture, settings));
        }
        let is_new = self.images[Image::History as usize].is_none();
        for (image, slot) in Image::ALL.into_iter().zip(&mut self.images) {
            slot.get_or_insert_with(|| {
                let size = image.size(picture, settings);
                let texture = gpu.device.create_texture(&attachment(
                    &format!("{image:?}"),
                    size,
                    image.format(),
                ));
                (size, texture.create_view(&Default::default()))
            });
        }
        is_new
    }

    pub fn view(&self, image: Image) -> &TextureView {
        &self.images[image as usize].as_ref().expect("targets are made before passes").1
    }

    pub fn swap_history(&mut self) {
        self.images.swap(Image::History as usize, Image::NextHistory as usize);
    }
}
