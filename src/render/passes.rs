//! Records the passes of a frame.

use wgpu::{CommandEncoder, LoadOp, RenderPass, TextureView};

use super::agenda::{Agenda, TRIANGLES_A_PLANT};
use super::arena::Arena;
use super::culler::Culler;
use super::draws::{Batch, Draws};
use super::pipelines::Pipelines;
use super::purpose::{Geometry, Purpose};
use super::shadow_map::Squares;
use super::shadows::Shadows;
use super::targets::{Image, Targets};
use super::timer::Timer;
use super::uniforms::{Shot, Uniforms};
use super::{Effect, Medium, Output, Stage};

/// Whether a pass starts from an empty target or from what it holds.
#[derive(Clone, Copy, PartialEq)]
enum Initially {
    Empty,
    Kept,
}
use Initially::{Empty, Kept};

impl Initially {
    /// Empty is zero for colour, and for depth too, since depth is reversed.
    fn operations<T: Default>(self) -> wgpu::Operations<T> {
        let load = if self == Empty { LoadOp::Clear(T::default()) } else { LoadOp::Load };
        wgpu::Operations { load, store: wgpu::StoreOp::Store }
    }
}

pub(super) struct Recorder<'a> {
    pub arena: &'a Arena,
    pub pipelines: &'a mut Pipelines,
    pub uniforms: &'a Uniforms,
    pub shadows: &'a Shadows,
    pub targets: &'a mut Targets,
    pub draws: &'a Draws,
    pub culler: Option<&'a mut Culler>,
    pub timer: &'a mut Timer,
    pub encoder: &'a mut CommandEncoder,
    pub shot: &'a Shot<'a>,
    pub agenda: &'a Agenda,
    /// The draws that are not of quads.
    pub other_draws: usize,
}

impl Recorder<'_> {
    pub fn frame(&mut self, output: Output) {
        self.shadow_maps();
        self.surfaces();
        if self.shot.frame.medium == Medium::Solid {
            self.screen(Stage::Shading, Purpose::Outline, &[(self.view(Image::Scene), Empty)]);
            return self.finish(output, false);
        }
        if let Some(sample) = self.shot.exposure.sample {
            self.screen(
                Stage::Gather,
                Purpose::Gather,
                &[(self.view(Image::Gathered), if sample == 0 { Empty } else { Kept })],
            );
        }
        self.screen(Stage::Shading, Purpose::Shade, &[(self.view(Image::Scene), Empty)]);
        self.screen(Stage::Sky, Purpose::Sky, &[(self.view(Image::Scene), Kept)]);
        if !self.agenda.translucent.is_empty() {
            let layers =
                [Image::LayersWeighted, Image::LayersDepth].map(|image| (self.view(image), Empty));
            let mut pass =
                self.begin(Stage::Translucent, &layers, Some((self.view(Image::Depth), Kept)));
            self.quads(&mut pass, Purpose::Translucent, &self.agenda.translucent);
        }
        let has_halo = self.halo();
        self.finish(output, has_halo);
    }

    fn shadow_maps(&mut self) {
        for (redraw, batches) in &self.agenda.casters {
            let (layer, is_whole) =
                (&self.shadows.layers[redraw.layer], redraw.squares == Squares::ALL);
            let (view, projection, size) =
                (layer.view.clone(), layer.projection.clone(), redraw.aim.size);
            let mut pass =
                self.begin(Stage::Shadows, &[], Some((view, if is_whole { Empty } else { Kept })));
            if !is_whole {
                for [x, y, width, height] in redraw.squares.rectangles(size) {
                    pass.set_scissor_rect(x, y, width, height);
                    self.draw(&mut pass, Purpose::Wipe, 3);
                }
                // What spills over onto other squares is there already.
                pass.set_scissor_rect(0, 0, size, size);
            }
            pass.set_bind_group(2, &projection, &[]);
            self.quads(&mut pass, Purpose::Caster, batches);
        }
    }

    fn surfaces(&mut self) {
        let (agenda, frame) = (self.agenda, self.shot.frame);
        let backs = frame.medium == Medium::Solid;
        let begin = |this: &mut Self, stage, initially| {
            this.begin(
                stage,
                &[(this.view(Image::Surfaces), initially)],
                Some((this.view(Image::Depth), initially)),
            )
        };
        let mut pass = begin(self, Stage::Opaque, Empty);
        self.quads(&mut pass, |geometry| Purpose::Opaque { geometry, backs }, &agenda.opaque);
        if let (Some(late), Some(culler)) = (&agenda.late, &mut self.culler) {
            drop(pass);
            culler.judge(
                self.encoder,
                self.timer,
                self.draws,
                self.targets,
                frame.frozen.unwrap_or(frame.camera),
                frame.frozen.is_some(),
            );
            pass = begin(self, Stage::Opaque, Kept);
            self.quads(&mut pass, |geometry| Purpose::Opaque { geometry, backs }, late);
        }
        if self.shot.ground().is_some() && !backs {
            self.draw(&mut pass, Purpose::Ground, 6);
        }
        drop(pass);

        if !agenda.turf.is_empty() {
            let mut pass = self.begin(Stage::Plants, &[], Some((self.view(Image::Turf), Empty)));
            self.quads(&mut pass, Purpose::Turf, &agenda.turf);
            drop(pass);
            let mut pass = begin(self, Stage::Plants, Kept);
            self.draw(
                &mut pass,
                Purpose::Plants,
                3 * TRIANGLES_A_PLANT * agenda.meadow.count.element_product() as u32,
            );
        }
    }

    /// Says whether there is one.
    fn halo(&mut self) -> bool {
        let Shot { settings, daylight, frame, .. } = self.shot;
        let glows = settings.has(Effect::Glow) && self.agenda.has_lamps;
        let shafts = settings.has(Effect::Shafts)
            && daylight.shafts > 0.0
            && frame.camera.parallel.is_none();
        if glows {
            self.screen(Stage::Glow, Purpose::Glow, &[(self.view(Image::Halo), Empty)]);
        }
        if shafts {
            self.screen(
                Stage::Shafts,
                Purpose::Shafts,
                &[(self.view(Image::Halo), if glows { Kept } else { Empty })],
            );
        }
        if glows || shafts {
            for (vertical, image) in [(false, Image::HalfBlurred), (true, Image::Halo)] {
                self.screen(
                    if glows { Stage::Glow } else { Stage::Shafts },
                    Purpose::Blur { vertical },
                    &[(self.view(image), Empty)],
                );
            }
        }
        glows || shafts
    }

    fn finish(&mut self, output: Output, halo: bool) {
        let (has_history, last) = (self.shot.settings.has_history(), (output.view.clone(), Empty));
        let (format, underwater) =
            ((!has_history).then_some(output.format), self.shot.frame.medium == Medium::Water);
        let target = if has_history { (self.view(Image::Composed), Empty) } else { last.clone() };
        let mut pass = self.begin(Stage::Compose, &[target], None);
        let (wet, size) = (&self.agenda.translucent_rows, output.size);
        for (rows, translucent) in
            [(0..wet.start, false), (wet.clone(), true), (wet.end..size.y, false)]
        {
            if !rows.is_empty() {
                pass.set_scissor_rect(0, rows.start, size.x, rows.len() as u32);
                self.draw(&mut pass, Purpose::Compose { format, translucent, halo, underwater }, 3);
            }
        }
        drop(pass);
        if has_history {
            self.screen(
                Stage::Resolve,
                Purpose::Resolve(output.format),
                &[(self.view(Image::NextHistory), Empty), last],
            );
            self.targets.swap_history();
        }
    }

    fn view(&self, image: Image) -> TextureView {
        self.targets.view(image).clone()
    }

    /// The pass must end before the next begins.
    fn begin(
        &mut self,
        stage: Stage,
        colours: &[(TextureView, Initially)],
        depth: Option<(TextureView, Initially)>,
    ) -> RenderPass<'static> {
        let colours = colours.iter().map(|(view, initially)| {
            Some(wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target: None,
                ops: initially.operations(),
            })
        });
        let (colours, uniforms) = (Vec::from_iter(colours), self.uniforms);
        let mut pass = self.encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some(stage.name()),
            color_attachments: &colours,
            depth_stencil_attachment: depth.as_ref().map(|(view, initially)| {
                wgpu::RenderPassDepthStencilAttachment {
                    view,
                    depth_ops: Some(initially.operations()),
                    stencil_ops: None,
                }
            }),
            timestamp_writes: self.timer.render_pass(stage),
            ..Default::default()
        });
        pass.set_bind_group(
            0,
            if colours.is_empty() { &uniforms.for_maps } else { &uniforms.everything },
            &[],
        );
        pass.forget_lifetime()
    }

    fn draw(&mut self, pass: &mut RenderPass, purpose: Purpose, vertices: u32) {
        self.pipelines.set(pass, purpose, self.shot.settings, self.targets);
        pass.draw(0..vertices, 0..1);
        self.other_draws += 1;
    }

    fn quads(
        &mut self,
        pass: &mut RenderPass,
        purpose: impl Fn(Geometry) -> Purpose,
        batches: &[Batch],
    ) {
        let Self { pipelines, targets, draws, arena, .. } = self;
        for batch in batches {
            pipelines.set(pass, purpose(batch.geometry), self.shot.settings, targets);
            draws.record(pass, arena, batch);
        }
    }

    /// A pass of one triangle.
    fn screen(&mut self, stage: Stage, purpose: Purpose, colours: &[(TextureView, Initially)]) {
        let depth = purpose.recipe().depth.map(|_| (self.view(Image::Depth), Kept));
        let mut pass = self.begin(stage, colours, depth);
        self.draw(&mut pass, purpose, 3);
    }
}
