//! The shader modules, and the values of the overrides that each of their entry points is given.
//!
//! Safari 26 refuses a pipeline if a stage is given an override that the stage does not use. So the
//! source is parsed once to find out which overrides each entry point uses.

use std::collections::{BTreeSet, HashMap};
use std::sync::{LazyLock, OnceLock};

use wgpu::naga::{self, Expression, Statement};

use super::Gpu;

/// The rasteriser's shaders. They start with the functions that the library ships to engines.
pub static RASTERISER: LazyLock<Wgsl> =
    LazyLock::new(|| Wgsl::new(&[bitvox_mesh::shaders::WGSL, RENDERER_SOURCE]));
/// The same, and the path tracer's. They are a module of their own, so that only tracing pays to compile them.
pub static TRACER: LazyLock<Wgsl> =
    LazyLock::new(|| Wgsl::new(&[&RASTERISER.source, TRACER_SOURCE]));

const TRACER_SOURCE: &str = concat!(
    include_str!("../../shaders/trace/scene.wgsl"),
    include_str!("../../shaders/trace/traversal.wgsl"),
    include_str!("../../shaders/trace/materials.wgsl"),
    include_str!("../../shaders/trace/lamps.wgsl"),
    include_str!("../../shaders/trace/paths.wgsl"),
    include_str!("../../shaders/trace/denoise.wgsl"),
);

const RENDERER_SOURCE: &str = concat!(
    include_str!("../../shaders/frame.wgsl"),
    include_str!("../../shaders/fullscreen.wgsl"),
    include_str!("../../shaders/unpack.wgsl"),
    include_str!("../../shaders/gbuffer.wgsl"),
    include_str!("../../shaders/blocks.wgsl"),
    include_str!("../../shaders/patch.wgsl"),
    include_str!("../../shaders/plants.wgsl"),
    include_str!("../../shaders/shadow_maps.wgsl"),
    include_str!("../../shaders/light_volume.wgsl"),
    include_str!("../../shaders/surface_detail.wgsl"),
    include_str!("../../shaders/atmosphere.wgsl"),
    include_str!("../../shaders/shading.wgsl"),
    include_str!("../../shaders/oit.wgsl"),
    include_str!("../../shaders/bloom.wgsl"),
    include_str!("../../shaders/tonemapping.wgsl"),
    include_str!("../../shaders/compose.wgsl"),
    include_str!("../../shaders/taa.wgsl"),
    include_str!("../../shaders/occlusion_culling.wgsl"),
);

/// The name of an override, and its value.
pub(super) type Constant = (&'static str, f64);

/// The source of one shader module.
pub struct Wgsl {
    pub source: String,
    /// For the name of each entry point, the names of the overrides that it uses.
    used_overrides: OnceLock<HashMap<String, BTreeSet<String>>>,
}

impl Wgsl {
    fn new(parts: &[&str]) -> Self {
        Self { source: parts.concat(), used_overrides: OnceLock::new() }
    }
}

fn find_used_overrides(source: &str) -> HashMap<String, BTreeSet<String>> {
    let module = naga::front::wgsl::parse_str(source).expect("the shaders are valid");
    // naga lists each function after all the functions that it calls.
    let mut by_function = Vec::new();
    for (_, function) in module.functions.iter() {
        by_function.push(overrides_used_by(function, &module, &by_function));
    }
    let mut by_entry_point = HashMap::new();
    for entry_point in &module.entry_points {
        let used = overrides_used_by(&entry_point.function, &module, &by_function);
        let names = used.into_iter().map(str::to_owned).collect();
        by_entry_point.insert(entry_point.name.clone(), names);
    }
    by_entry_point
}

/// The overrides that a function reads, directly or through the functions that it calls.
/// `by_function` holds the same set for each function that it may call, in the module's order.
fn overrides_used_by<'a>(
    function: &naga::Function,
    module: &'a naga::Module,
    by_function: &[BTreeSet<&'a str>],
) -> BTreeSet<&'a str> {
    let mut used = BTreeSet::new();
    for (_, expression) in function.expressions.iter() {
        if let Expression::Override(handle) = expression {
            used.extend(module.overrides[*handle].name.as_deref());
        }
    }
    let mut blocks = vec![&function.body];
    while let Some(block) = blocks.pop() {
        for statement in block {
            match statement {
                Statement::Call { function, .. } => used.extend(&by_function[function.index()]),
                Statement::Block(inner) => blocks.push(inner),
                Statement::If { accept, reject, .. } => blocks.extend([accept, reject]),
                Statement::Loop { body, continuing, .. } => blocks.extend([body, continuing]),
                Statement::Switch { cases, .. } => {
                    blocks.extend(cases.iter().map(|case| &case.body))
                }
                _ => {}
            }
        }
    }
    used
}

/// The shader module on one device.
#[derive(Clone)]
pub(super) struct Shaders {
    pub module: wgpu::ShaderModule,
    wgsl: &'static Wgsl,
    /// The overrides that depend only on the device.
    device_constants: [Constant; 2],
}

impl Shaders {
    pub fn new(gpu: &Gpu, wgsl: &'static Wgsl) -> Self {
        let source = wgpu::ShaderSource::Wgsl(wgsl.source.as_str().into());
        let descriptor = wgpu::ShaderModuleDescriptor { label: None, source };
        Self {
            module: gpu.device.create_shader_module(descriptor),
            wgsl,
            device_constants: [
                ("VIEW_IN_VARYINGS", gpu.is_software().into()),
                ("COARSE_DEPTH", gpu.has_coarse_depth().into()),
            ],
        }
    }

    /// The override values for one stage of a pipeline. Of the pipeline's and the device's
    /// overrides, only those that `entry_point` uses are returned.
    pub fn stage_constants(
        &self,
        entry_point: &str,
        pipeline_constants: &[Constant],
    ) -> Vec<Constant> {
        let used = &self.wgsl.used_overrides.get_or_init(|| find_used_overrides(&self.wgsl.source))
            [entry_point];
        let all = pipeline_constants.iter().chain(&self.device_constants);
        all.filter(|(name, _)| used.contains(*name)).copied().collect()
    }
}

#[cfg(test)]
mod tests {
    use naga::compact::{KeepUnused, compact};
    use naga::{Binding, Interpolation, Sampling, TypeInner};

    use super::*;

    fn parsed() -> naga::Module {
        naga::front::wgsl::parse_str(&TRACER.source).unwrap()
    }

    fn override_names(module: &naga::Module) -> BTreeSet<&'static str> {
        let names = module.overrides.iter().map(|(_, declared)| declared.name.clone().unwrap());
        names.map(|name| &*name.leak()).collect()
    }

    /// naga's removal of dead code is the reference: it keeps what one entry point uses.
    #[test]
    fn each_stage_is_given_exactly_the_overrides_that_it_uses() {
        let shaders = Shaders::new(&Gpu::noop(), &TRACER);
        let module = parsed();
        let mut offered = override_names(&module);
        for (name, _) in shaders.device_constants {
            assert!(offered.remove(name), "no shader declares {name}");
        }
        let offered = Vec::from_iter(offered.into_iter().map(|name| (name, 1.0)));
        for entry_point in &module.entry_points {
            let mut alone = module.clone();
            alone.entry_points.retain(|other| other.name == entry_point.name);
            compact(&mut alone, KeepUnused::No);
            let given = shaders.stage_constants(&entry_point.name, &offered);
            let given = BTreeSet::from_iter(given.into_iter().map(|(name, _)| name));
            assert_eq!(given, override_names(&alone), "{}", entry_point.name);
        }
    }

    /// `@interpolate(flat, either)` lets the GPU take a varying from the first or the last vertex,
    /// so the shader promises that all the vertices of a triangle have the same value. The pictures
    /// of `tests/app/backends.rs` check that promise.
    #[test]
    fn every_flat_varying_may_come_from_either_vertex() {
        let mut flat_varyings = 0;
        let module = parsed();
        for entry_point in &module.entry_points {
            let result = entry_point.function.result.as_ref();
            let Some(result) = result.filter(|_| entry_point.stage == naga::ShaderStage::Vertex)
            else {
                continue;
            };
            let TypeInner::Struct { members, .. } = &module.types[result.ty].inner else {
                continue;
            };
            for member in members {
                if let Some(Binding::Location { interpolation, sampling, .. }) = member.binding
                    && interpolation == Some(Interpolation::Flat)
                {
                    assert_eq!(sampling, Some(Sampling::Either), "{:?}", member.name);
                    flat_varyings += 1;
                }
            }
        }
        assert!(flat_varyings > 0);
    }
}
