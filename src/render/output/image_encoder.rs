//! Encodes pictures as PNG, JPEG, GIF or Radiance files, still or animated.

use std::io::{self, Write};
use std::path::Path;

use glam::UVec2;
use image::codecs::gif::{GifEncoder, Repeat};
use image::codecs::jpeg::JpegEncoder;
use image::{Delay, ExtendedColorType, Frame, RgbaImage};
use strum::{IntoStaticStr, VariantArray};

use crate::render::output::canvas::Picture;

/// JPEG quality, from 1 to 100.
const JPEG_QUALITY: u8 = 92;
/// The largest width or height of a JPEG, in pixels. The format allows 65,535, but most programs
/// read JPEGs with libjpeg, which has this lower limit.
const MAX_JPEG_SIDE: u32 = 65_500;
/// The speed of GIF colour quantisation, from 1 (slowest) to 30. Slower settings look no better.
const GIF_SPEED: i32 = 10;

/// An image file format that pictures can be saved in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum PictureFormat {
    /// PNG: lossless, with optional transparency and animation.
    Png,
    /// JPEG: a single picture, with no transparency.
    Jpg,
    /// GIF: 256 colours in each frame, and each pixel is fully opaque or fully transparent.
    Gif,
    /// Radiance: one traced picture, whose pixels hold linear light as RGBE.
    Hdr,
    /// A video, which `ffmpeg` encodes.
    Mp4,
}

impl PictureFormat {
    /// Fails if a picture is too large for other programs to read in this format.
    pub fn check_size(self, size: UVec2) -> io::Result<()> {
        if self == Self::Jpg && size.max_element() > MAX_JPEG_SIDE {
            return Err(io::Error::other(format!(
                "the picture would be {} by {} pixels, and a .jpg may have {MAX_JPEG_SIDE} a side. Write a .png",
                size.x, size.y
            )));
        }
        Ok(())
    }

    /// The format that the extension of `path` names, in upper or lower case.
    pub fn from_path(path: &Path) -> Option<Self> {
        let extension = path.extension()?.to_str()?.to_lowercase().replace("jpeg", "jpg");
        Self::VARIANTS.iter().copied().find(|&format| extension == <&str>::from(format))
    }
}

enum Encoder<W: Write> {
    Png(png::Writer<W>),
    Jpg(Box<JpegEncoder<W>>),
    Gif(GifEncoder<W>),
    Hdr(W),
}

/// Writes an image file: one picture, or an animation that loops.
pub struct ImageEncoder<W: Write> {
    encoder: Encoder<W>,
    has_alpha: bool,
}

impl<W: Write> ImageEncoder<W> {
    /// Starts a file whose pictures have `size` pixels. `frames` is the number of pictures in an
    /// animation, or `None` for a still image.
    pub fn new(
        mut out: W,
        format: PictureFormat,
        (size, has_alpha): (UVec2, bool),
        frames: Option<u32>,
    ) -> io::Result<Self> {
        format.check_size(size)?;
        let encoder = match format {
            // The `image` crate cannot write animated PNGs, so use `png` directly.
            PictureFormat::Png => {
                let mut png = png::Encoder::new(out, size.x, size.y);
                png.set_color(if has_alpha { png::ColorType::Rgba } else { png::ColorType::Rgb });
                png.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
                if let Some(frames) = frames {
                    png.set_animated(frames, 0)?;
                }
                Encoder::Png(png.write_header()?)
            }
            PictureFormat::Jpg => {
                Encoder::Jpg(Box::new(JpegEncoder::new_with_quality(out, JPEG_QUALITY)))
            }
            PictureFormat::Gif => {
                let mut gif = GifEncoder::new_with_speed(out, GIF_SPEED);
                gif.set_repeat(Repeat::Infinite).map_err(io::Error::other)?;
                Encoder::Gif(gif)
            }
            PictureFormat::Hdr => {
                write!(out, "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {} +X {}\n", size.y, size.x)?;
                Encoder::Hdr(out)
            }
            PictureFormat::Mp4 => return Err(io::Error::other("an .mp4 is no image file")),
        };
        Ok(Self { encoder, has_alpha })
    }

    /// Writes a complete PNG file that holds one picture.
    pub fn write_png(out: W, picture: &Picture, has_alpha: bool) -> io::Result<()> {
        let mut encoder = Self::new(out, PictureFormat::Png, (picture.size, has_alpha), None)?;
        encoder.add(picture, None)?;
        encoder.finish()
    }

    /// Adds the next picture. In an animation, `seconds` is how long it is displayed, as
    /// `[numerator, denominator]`.
    pub fn add(&mut self, picture: &Picture, seconds: Option<[u16; 2]>) -> io::Result<()> {
        let Picture { size: UVec2 { x, y }, pixels, alpha } = picture;
        let with_alpha = |round: &dyn Fn(u8) -> u8| {
            Vec::from_iter(
                pixels.iter().zip(alpha).flat_map(|(&[r, g, b], &a)| [r, g, b, round(a)]),
            )
        };
        match &mut self.encoder {
            Encoder::Png(png) => {
                if let Some([numerator, denominator]) = seconds {
                    png.set_frame_delay(numerator, denominator)?;
                }
                if self.has_alpha {
                    png.write_image_data(&with_alpha(&|alpha| alpha))?;
                } else {
                    png.write_image_data(pixels.as_flattened())?;
                }
                Ok(())
            }
            // The tracer has put each pixel's exponent in its alpha.
            Encoder::Hdr(out) => out.write_all(&with_alpha(&|exponent| exponent)),
            Encoder::Jpg(jpeg) => jpeg
                .encode(pixels.as_flattened(), *x, *y, ExtendedColorType::Rgb8)
                .map_err(io::Error::other),
            Encoder::Gif(gif) => {
                let bytes =
                    with_alpha(&|alpha| if self.has_alpha && alpha < 128 { 0 } else { u8::MAX });
                let image =
                    RgbaImage::from_raw(*x, *y, bytes).expect("a picture has all its pixels");
                let [numerator, denominator] = seconds.unwrap_or([0, 1]).map(u32::from);
                let delay = Delay::from_numer_denom_ms(1000 * numerator, denominator);
                gif.encode_frame(Frame::from_parts(image, 0, 0, delay)).map_err(io::Error::other)
            }
        }
    }

    /// Completes the file. Call it after the last picture has been added.
    pub fn finish(self) -> io::Result<()> {
        match self.encoder {
            Encoder::Png(png) => Ok(png.finish()?),
            Encoder::Jpg(_) | Encoder::Gif(_) | Encoder::Hdr(_) => Ok(()),
        }
    }
}
