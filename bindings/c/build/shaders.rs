//! Translates the renderer's own unpacking of quads into code to paste into another shader.

use std::error::Error;

use naga::back::{glsl, hlsl};
use naga::compact::{KeepUnused, compact};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{Module, ShaderStage, TypeInner};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const PREFACE: &str = "\
// bitvox: a packed quad's vertices. Generated from shaders/unpack.wgsl. MIT or Apache 2.0.
//
// Paste this into a vertex shader, and call bitvox_unpack(quad, vertex) with the quad's two words
// and a vertex from 0 to 3; higher bits are ignored. The triangles are 0 1 2 and 0 2 3.
// The result is as in the vertex arrays, but that `uv` is shifted by whole tiles.

";

/// `bitvox_unpack`, what it uses, and an entry point that calls it.
pub struct Unpacking(Module);

impl Unpacking {
    pub fn new() -> Result<Self> {
        let (portable, _) = include_str!("../../../shaders/unpack.wgsl")
            .split_once("fn cell_shift")
            .ok_or("unpack.wgsl's functions that need the renderer start at cell_shift")?;
        let source = [portable, include_str!("vertex.wgsl")].concat();
        let mut module =
            naga::front::wgsl::parse_str(&source).map_err(|error| error.emit_to_string(&source))?;
        validate(&module)?;
        compact(&mut module, KeepUnused::No);
        prefix_names(&mut module);
        Ok(Self(module))
    }

    /// For GLSL 3.30, GLSL ES 3.00 and later.
    pub fn glsl(&self) -> Result<String> {
        let options = glsl::Options { version: glsl::Version::Desktop(330), ..Default::default() };
        let pipeline = glsl::PipelineOptions {
            shader_stage: ShaderStage::Fragment,
            entry_point: "main".into(),
            multiview: None,
        };
        let (mut code, info) = (String::new(), validate(&self.0)?);
        glsl::Writer::new(&mut code, &self.0, &info, &options, &pipeline, Default::default())?
            .write()?;
        let (_version, code) = code.split_once('\n').ok_or("naga wrote no version")?;
        let (code, _) = code.split_once("void main()").ok_or("naga wrote no main")?;
        Ok(format!("{PREFACE}{}\n", code.trim()))
    }

    /// For shader model 5 and later.
    pub fn hlsl(&self) -> Result<String> {
        let module = Module { entry_points: Vec::new(), ..self.0.clone() };
        let mut code = String::new();
        hlsl::Writer::new(&mut code, &Default::default(), &Default::default()).write(
            &module,
            &validate(&module)?,
            None,
        )?;
        Ok(format!("{PREFACE}{}\n", code.trim()))
    }
}

fn validate(module: &Module) -> Result<ModuleInfo> {
    Ok(Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(module)?)
}

/// Keeps the names clear of those in the shader round them.
fn prefix_names(module: &mut Module) {
    let prefixed =
        |name: &Option<String>| name.as_ref().map(|name| format!("bitvox_{}", name.to_lowercase()));
    for (_, function) in module.functions.iter_mut() {
        function.name = prefixed(&function.name);
    }
    let structs =
        module.types.iter().filter(|(_, ty)| matches!(ty.inner, TypeInner::Struct { .. }));
    let renamed = structs.map(|(handle, ty)| {
        (handle, naga::Type { name: prefixed(&ty.name), inner: ty.inner.clone() })
    });
    for (handle, ty) in Vec::from_iter(renamed) {
        module.types.replace(handle, ty);
    }
}
