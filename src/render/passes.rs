//! Records the passes of a frame.

use wgpu::{CommandEncoder, LoadOp, RenderPass, TextureView};

use super::draws::Batch;
use super::pipelines::Purpose;
use super::shadows::Map;
use super::targets::Colour;
use super::timer::Timer;
use super::{Output, Renderer, Scenery, Settings, Stage};
use crate::world::Form;

/// Black, at the depth of the sky.
pub(super) const NOTHING: wgpu::Color = wgpu::Color { a: 60_000.0, ..wgpu::Color::BLACK };

/// Whether a pass starts from empty targets or from what they hold.
#[derive(Clone, Copy, PartialEq)]
enum Initially {
    Empty,
    Kept,
}

impl Initially {
    /// Empty is zero for colour, and for depth too, since depth is reversed.
    fn operations<T: Default>(self) -> wgpu::Operations<T> {
        let load = if self == Self::Empty { LoadOp::Clear(T::default()) } else { LoadOp::Load };
        wgpu::Operations { load, store: wgpu::StoreOp::Store }
    }

    fn colour(self, view: &TextureView) -> Option<wgpu::RenderPassColorAttachment<'_>> {
        Some(wgpu::RenderPassColorAttachment {
            view,
            depth_slice: None,
            resolve_target: None,
            ops: self.operations(),
        })
    }

    fn depth(self, view: &TextureView) -> Option<wgpu::RenderPassDepthStencilAttachment<'_>> {
        Some(wgpu::RenderPassDepthStencilAttachment {
            view,
            depth_ops: Some(self.operations()),
            stencil_ops: None,
        })
    }
}

fn begin<'a>(
    encoder: &'a mut CommandEncoder,
    timer: &mut Timer,
    stage: Stage,
    colours: &[Option<wgpu::RenderPassColorAttachment>],
    depth: Option<wgpu::RenderPassDepthStencilAttachment>,
) -> RenderPass<'a> {
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some(stage.name()),
        color_attachments: colours,
        depth_stencil_attachment: depth,
        timestamp_writes: timer.render_pass(stage),
        ..Default::default()
    })
}

/// Averages the samples of multisampled targets, in a pass of its own so that it can be timed.
fn resolve<'a>(encoder: &mut CommandEncoder, timer: &mut Timer, targets: &'a [Colour]) {
    let resolving = |Colour { drawn, resolved }: &'a Colour| {
        Some(wgpu::RenderPassColorAttachment {
            resolve_target: Some(resolved.as_ref()?),
            ..Initially::Kept.colour(drawn)?
        })
    };
    let colours: Vec<_> = targets.iter().map(resolving).collect();
    if colours.iter().any(Option::is_some) {
        begin(encoder, timer, Stage::Resolve, &colours, None);
    }
}

impl Renderer {
    pub(super) fn record_passes(
        &mut self,
        encoder: &mut CommandEncoder,
        settings: &Settings,
        output: Output,
        maps: &[Map],
        scenery: &Scenery,
    ) {
        let Self { arena, pipelines, uniforms, shadows, targets, draws, culler, timer, .. } = self;
        let targets = targets.as_ref().expect("targets are made before passes");
        let mut quads = |pass: &mut RenderPass, purpose: fn(Form) -> Purpose, batches: &[Batch]| {
            for batch in batches {
                pass.set_pipeline(pipelines.get(purpose(batch.form), settings));
                draws.record(pass, arena, batch);
            }
        };

        for (map, batches) in maps.iter().zip(&draws.casters) {
            let layer = &shadows.layers[map.layer];
            let mut pass =
                begin(encoder, timer, Stage::Shadows, &[], Initially::Empty.depth(&layer.view));
            pass.set_bind_group(0, &uniforms.without_shadows, &[]);
            pass.set_bind_group(2, &layer.projection, &[]);
            quads(&mut pass, Purpose::Caster, batches);
        }

        let phases = culler.as_mut().and_then(|culler| culler.prepare(draws, scenery, targets));
        if let Some(phases) = &phases {
            phases.early(encoder, timer);
        }
        let (scene, depth) = (&targets.scene.drawn, &targets.depth);
        let ops = wgpu::Operations { load: LoadOp::Clear(NOTHING), store: wgpu::StoreOp::Store };
        let empty = Initially::Empty
            .colour(scene)
            .map(|scene| wgpu::RenderPassColorAttachment { ops, ..scene });
        let mut pass =
            begin(encoder, timer, Stage::Opaque, &[empty], Initially::Empty.depth(depth));
        pass.set_bind_group(0, &uniforms.with_shadows, &[]);
        quads(&mut pass, Purpose::Opaque, &draws.opaque);
        drop(pass);
        if let Some(phases) = &phases {
            phases.late(encoder, timer);
            let mut pass = begin(
                encoder,
                timer,
                Stage::Opaque,
                &[Initially::Kept.colour(scene)],
                Initially::Kept.depth(depth),
            );
            pass.set_bind_group(0, &uniforms.with_shadows, &[]);
            quads(&mut pass, Purpose::Opaque, &draws.late);
        }

        if settings.effects.clouds || settings.effects.multisampling {
            let mut pass = begin(
                encoder,
                timer,
                Stage::Sky,
                &[Initially::Kept.colour(scene)],
                Initially::Kept.depth(depth),
            );
            pass.set_bind_group(0, &uniforms.with_shadows, &[]);
            pass.set_pipeline(pipelines.get(Purpose::Sky, settings));
            pass.draw(0..3, 0..1);
        }
        resolve(encoder, timer, std::slice::from_ref(&targets.scene));

        if !draws.translucent.is_empty() {
            let layers =
                targets.layers.each_ref().map(|layer| Initially::Empty.colour(&layer.drawn));
            let mut pass =
                begin(encoder, timer, Stage::Translucent, &layers, Initially::Kept.depth(depth));
            pass.set_bind_group(0, &uniforms.with_shadows, &[]);
            pass.set_bind_group(2, &targets.for_translucent, &[]);
            for batch in &draws.translucent {
                pass.set_pipeline(pipelines.get(Purpose::Translucent(batch.form), settings));
                draws.record(&mut pass, arena, batch);
            }
            drop(pass);
            resolve(encoder, timer, &targets.layers);
        }

        let mut pass =
            begin(encoder, timer, Stage::Compose, &[Initially::Empty.colour(output.view)], None);
        pass.set_bind_group(0, &uniforms.with_shadows, &[]);
        pass.set_bind_group(1, &targets.for_compose, &[]);
        let translucent = !draws.translucent.is_empty();
        let purpose =
            Purpose::Compose { format: output.format, translucent, underwater: scenery.underwater };
        pass.set_pipeline(pipelines.get(purpose, settings));
        pass.draw(0..3, 0..1);
    }
}
