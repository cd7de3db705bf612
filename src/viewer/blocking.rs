//! The methods of [`Session`] that wait for the workers or the GPU. They are for the headless
//! commands, screenshots and tests: an interactive frame never calls them.

use std::task::Poll;
use std::time::Duration;

use anyhow::Result;
use glam::DVec3;
use web_time::Instant;

use super::probe;
use super::session::Session;
use crate::render::{Canvas, Picture};

/// How far [`Session::wait_for_aim`] looks for land, in voxels.
const AIM_REACH: f64 = 8192.0;
/// The point that [`Session::wait_for_aim`] returns is at least this many voxels from the camera.
const MIN_AIM_DISTANCE: f64 = 2.0;

impl Session {
    /// Streams chunks without drawing until the view is complete. `watch` is called after each
    /// step of streaming, for example to report progress.
    pub fn load(&mut self, mut watch: impl FnMut(&Self)) -> Result<()> {
        self.try_load(|session| {
            watch(session);
            Ok(())
        })
    }

    /// Like [`load`](Self::load), but stops at the first error that `watch` returns.
    pub fn try_load(&mut self, mut watch: impl FnMut(&Self) -> Result<()>) -> Result<()> {
        loop {
            let start = Instant::now();
            self.stream()?;
            // Uploads hold their staging memory until the next submission to the GPU queue.
            self.renderer.gpu().queue.submit([]);
            self.renderer.gpu().check()?;
            watch(self)?;
            if self.is_complete() {
                return self.ensure_fit();
            }
            // A step takes longer as the LOD tree grows. Pause in proportion to the step's
            // duration, to leave the CPU to the workers.
            self.world.pause(
                (2 * start.elapsed()).clamp(Duration::from_millis(3), Duration::from_millis(100)),
            );
        }
    }

    /// Waits until the GPU has finished all frames drawn so far.
    pub fn finish(&self) -> Result<()> {
        Ok(self.renderer.finish()?)
    }

    /// Draws one more frame without the HUD, at the render scale of a still camera, and reads its
    /// pixels back.
    pub fn picture(&mut self, canvas: &Canvas) -> Result<Picture> {
        self.draw_at(self.options().scale.at_rest(), canvas.output(), |_| ());
        self.finish()?;
        Ok(canvas.read(self.renderer.gpu())?)
    }

    /// Discards the TAA history, and draws the current view until the image has converged. `watch`
    /// is called after each frame.
    pub fn converge(&mut self, canvas: &Canvas, mut watch: impl FnMut()) -> Result<()> {
        let mut frames = 0;
        while self.refine(canvas, &mut frames)? {
            watch();
        }
        Ok(())
    }

    /// Draws one more frame of a still image, unless it has converged. Returns whether it drew one.
    /// `frames` counts the frames, and must start at 0.
    pub fn refine(&mut self, canvas: &Canvas, frames: &mut u32) -> Result<bool> {
        if *frames == 0 {
            self.renderer.reset_history();
        }
        // Occlusion culling uses the previous frame, so its statistics need two.
        let least_frames = if self.options().settings.occlusion_culling { 2 } else { 1 };
        if *frames >= least_frames && self.renderer.is_converged() {
            return Ok(false);
        }
        self.draw(canvas.output(), |_| ());
        self.finish()?;
        *frames += 1;
        Ok(true)
    }

    /// Renders a still image: calls [`converge`](Self::converge), and reads the pixels back.
    pub fn still(&mut self, canvas: &Canvas, watch: impl FnMut()) -> Result<Picture> {
        self.converge(canvas, watch)?;
        Ok(canvas.read(self.renderer.gpu())?)
    }

    /// Loads the view, and returns the point straight ahead of the camera at the distance of the
    /// first voxel in that direction. Returns `None` if there is no such voxel.
    pub fn wait_for_aim(&mut self) -> Result<Option<DVec3>> {
        // The ray passes through any water that the camera is in, which is known only after loading.
        self.load(|_| ())?;
        let eye = self.camera().position;
        let forward = self.camera().forward();
        let answer = probe::pick(self, [eye, forward], AIM_REACH);
        loop {
            self.stream()?;
            if let Poll::Ready(target) = answer.poll() {
                let Some(target) = target.flatten() else { return Ok(None) };
                let distance = (target.voxel.as_dvec3() + 0.5 - eye).dot(forward);
                return Ok(Some(eye + forward * distance.max(MIN_AIM_DISTANCE)));
            }
            std::thread::sleep(Duration::from_millis(3));
        }
    }
}
