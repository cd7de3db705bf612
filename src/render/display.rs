//! The surface of a window or a canvas, and what to do when it has no texture to give.

use glam::UVec2;
use wgpu::ErrorFilter::Validation;
use wgpu::{CurrentSurfaceTexture, PresentMode, TextureFormat};

use super::gpu::Gpu;

/// What one try for a texture calls for.
#[derive(Debug)]
pub enum Acquired {
    /// Draw into this, and present it.
    Draw(wgpu::SurfaceTexture),
    /// Try again a little later.
    Skip,
    /// The surface is gone. Make it and the device again.
    Rebuild,
}

/// A surface, and the device that draws to it.
pub struct Display {
    surface: wgpu::Surface<'static>,
    /// That device.
    pub gpu: Gpu,
    /// That of its textures.
    pub format: TextureFormat,
    /// The size and vsync that the surface is configured for, if it still is.
    configured: Option<(UVec2, bool)>,
}

impl Display {
    /// Or why the two do not go together.
    pub fn new(
        surface: wgpu::Surface<'static>,
        gpu: Gpu,
        size: UVec2,
        vsync: bool,
    ) -> Result<Self, String> {
        let formats = surface.get_capabilities(&gpu.adapter).formats;
        let format = choose_format(&formats).ok_or("it cannot draw to this window")?;
        let (size, mut display) =
            (gpu.fit(size).max(UVec2::ONE), Self { surface, gpu, format, configured: None });
        display.configure(size, vsync).ok_or("it cannot present to this window")?;
        Ok(display)
    }

    fn configure(&mut self, size: UVec2, vsync: bool) -> Option<()> {
        self.configured = Some((size, vsync));
        log::info!("surface {}x{}, vsync {vsync}", size.x, size.y);
        let defaults = self.surface.get_default_config(&self.gpu.adapter, size.x, size.y)?;
        // The automatic modes fall back to whatever the surface has.
        let present_mode = if vsync { PresentMode::AutoVsync } else { PresentMode::AutoNoVsync };
        let config = wgpu::SurfaceConfiguration { format: self.format, present_mode, ..defaults };
        // wgpu calls a surface that has just gone stale or been lost a validation error.
        self.gpu.attempt(Validation, || self.surface.configure(&self.gpu.device, &config))?;
        self.gpu.check().ok()
    }

    /// `size` must not be zero.
    pub fn acquire(&mut self, size: UVec2, vsync: bool) -> Acquired {
        // Asking for a texture would panic if the surface has never been configured.
        if self.configured != Some((size, vsync)) && self.configure(size, vsync).is_none() {
            return Acquired::Rebuild;
        }
        let outcome = self.gpu.attempt(Validation, || self.surface.get_current_texture());
        let (acquired, reconfigure) = respond(outcome.unwrap_or(CurrentSurfaceTexture::Validation));
        self.configured.take_if(|_| reconfigure);
        acquired
    }
}

/// What to do now, and whether to configure the surface before the next try.
fn respond(outcome: CurrentSurfaceTexture) -> (Acquired, bool) {
    match outcome {
        CurrentSurfaceTexture::Success(texture) => (Acquired::Draw(texture), false),
        CurrentSurfaceTexture::Suboptimal(texture) => (Acquired::Draw(texture), true),
        CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded => (Acquired::Skip, false),
        CurrentSurfaceTexture::Outdated | CurrentSurfaceTexture::Validation => {
            (Acquired::Skip, true)
        }
        CurrentSurfaceTexture::Lost => (Acquired::Rebuild, true),
    }
}

/// egui blends best in a plain 8-bit format. The scene looks the same in any.
fn choose_format(formats: &[TextureFormat]) -> Option<TextureFormat> {
    let plain = [TextureFormat::Bgra8Unorm, TextureFormat::Rgba8Unorm];
    formats.iter().copied().min_by_key(|format| (!plain.contains(format), !format.is_srgb()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_failure_to_get_a_texture_skips_reconfigures_or_rebuilds() {
        assert!(matches!(respond(CurrentSurfaceTexture::Timeout), (Acquired::Skip, false)));
        assert!(matches!(respond(CurrentSurfaceTexture::Occluded), (Acquired::Skip, false)));
        assert!(matches!(respond(CurrentSurfaceTexture::Outdated), (Acquired::Skip, true)));
        assert!(matches!(respond(CurrentSurfaceTexture::Validation), (Acquired::Skip, true)));
        assert!(matches!(respond(CurrentSurfaceTexture::Lost), (Acquired::Rebuild, _)));
    }

    #[test]
    fn a_plain_format_is_preferred_and_any_is_accepted() {
        use TextureFormat::*;
        assert_eq!(choose_format(&[Rgba16Float, Bgra8UnormSrgb, Bgra8Unorm]), Some(Bgra8Unorm));
        assert_eq!(choose_format(&[Rgba16Float, Rgba8UnormSrgb]), Some(Rgba8UnormSrgb));
        assert_eq!(choose_format(&[Rgb10a2Unorm]), Some(Rgb10a2Unorm));
        assert_eq!(choose_format(&[]), None);
    }
}
