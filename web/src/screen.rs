//! A device that draws to a canvas: with WebGPU, or else with WebGL2.

use anyhow::{Error, Result};
use bitvox::internal::{Abilities, Display, Gpu};
use glam::UVec2;
use wasm_bindgen::prelude::*;
use web_sys::OffscreenCanvas;
use wgpu::{Backends, Instance, InstanceDescriptor, SurfaceTarget};

use crate::host::thrown;

async fn open_with(backends: Backends, canvas: &OffscreenCanvas) -> Result<Display> {
    let instance = Instance::new(InstanceDescriptor {
        backends,
        ..InstanceDescriptor::new_without_display_handle()
    });
    let surface = || instance.create_surface(SurfaceTarget::OffscreenCanvas(canvas.clone()));
    // A canvas has one kind of context for good. WebGL2 has no adapter without one, and WebGPU does.
    let early = (backends == Backends::GL).then(surface).transpose()?;
    let options = wgpu::RequestAdapterOptions {
        power_preference: wgpu::PowerPreference::HighPerformance,
        compatible_surface: early.as_ref(),
        ..Default::default()
    };
    let adapter = instance.request_adapter(&options).await?;
    let gpu = Gpu::open(adapter, Abilities::ALL).await.map_err(Error::msg)?;
    let size = UVec2::new(canvas.width(), canvas.height());
    Display::new(early.map_or_else(surface, Ok)?, gpu, size, true).map_err(Error::msg)
}

pub async fn open(canvas: &OffscreenCanvas) -> Result<Display> {
    if wgpu::util::is_browser_webgpu_supported().await
        && let Ok(display) = open_with(Backends::BROWSER_WEBGPU, canvas).await
    {
        return Ok(display);
    }
    open_with(Backends::GL, canvas).await.map_err(|error| {
        error.context(
            "This browser offers neither WebGPU nor a WebGL2 that will do. Turn on its hardware \
             acceleration, or try a recent Chrome, Edge, Firefox or Safari. It said",
        )
    })
}

/// A canvas, and its device.
#[wasm_bindgen]
pub struct Screen(pub(crate) Display);

/// Or fails with what to tell the user.
#[wasm_bindgen(js_name = openScreen)]
pub async fn open_screen(canvas: OffscreenCanvas) -> Result<Screen, JsError> {
    open(&canvas).await.map(Screen).map_err(thrown)
}
