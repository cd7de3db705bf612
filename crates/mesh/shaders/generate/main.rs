//! Translates `bitvox.wgsl` into `bitvox.glsl` and `bitvox.hlsl` with naga. Both results are checked
//! in, so run `cargo run -p generate-shaders` after each change to the WGSL.

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};

use naga::back::{glsl, hlsl};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{Module, ShaderStage};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const WGSL: &str = include_str!("../bitvox.wgsl");

fn main() -> Result<()> {
    for (path, code) in translations()? {
        fs::write(path, code)?;
    }
    Ok(())
}

/// The path and the contents of each generated file.
fn translations() -> Result<[(PathBuf, String); 2]> {
    // naga drops comments, so copy the one that opens the source.
    let preface = Vec::from_iter(WGSL.lines().take_while(|line| !line.is_empty())).join("\n");
    let note = "// Generated from bitvox.wgsl, whose comments explain each function and field.";
    let file = |name: &str, code: String| {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(name);
        (path, format!("{preface}\n//\n{note}\n\n{}\n", code.trim()))
    };
    Ok([file("bitvox.glsl", to_glsl()?), file("bitvox.hlsl", to_hlsl()?)])
}

/// Returns the source code for GLSL 3.30, GLSL ES 3.00 and later.
fn to_glsl() -> Result<String> {
    // naga writes GLSL only for an entry point, so add an empty one and cut it off afterwards.
    let (module, info) = parse(&format!("{WGSL}\n@fragment fn main() {{}}"))?;
    let options = glsl::Options { version: glsl::Version::Desktop(330), ..Default::default() };
    let pipeline = glsl::PipelineOptions {
        shader_stage: ShaderStage::Fragment,
        entry_point: "main".into(),
        multiview: None,
    };
    let mut code = String::new();
    glsl::Writer::new(&mut code, &module, &info, &options, &pipeline, Default::default())?
        .write()?;
    let (_version, code) = code.split_once('\n').ok_or("naga wrote no version")?;
    let (code, _) = code.split_once("void main()").ok_or("naga wrote no main")?;
    Ok(code.to_owned())
}

/// Returns the source code for HLSL shader model 5 and later.
fn to_hlsl() -> Result<String> {
    let (module, info) = parse(WGSL)?;
    let mut code = String::new();
    hlsl::Writer::new(&mut code, &Default::default(), &Default::default())
        .write(&module, &info, None)?;
    Ok(code)
}

fn parse(source: &str) -> Result<(Module, ModuleInfo)> {
    let module =
        naga::front::wgsl::parse_str(source).map_err(|error| error.emit_to_string(source))?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::empty())
        .validate(&module)
        .map_err(|error| error.emit_to_string(source))?;
    Ok((module, info))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_checked_in_translations_are_current() {
        for (path, code) in translations().unwrap() {
            assert!(
                fs::read_to_string(&path).unwrap().lines().eq(code.lines()),
                "{} does not match bitvox.wgsl. Run `cargo run -p generate-shaders`.",
                path.display()
            );
        }
    }

    #[test]
    fn the_source_has_no_bindings_and_every_name_has_the_prefix() {
        let (module, _) = parse(WGSL).unwrap();
        assert!(module.global_variables.is_empty() && module.overrides.is_empty());
        assert!(module.constants.is_empty() && module.entry_points.is_empty());
        let functions = module.functions.iter().map(|(_, function)| &function.name);
        let types = module.types.iter().map(|(_, declared)| &declared.name);
        for name in functions.chain(types).flatten() {
            assert!(name.starts_with("bitvox_"), "{name}");
        }
        // WebGL refuses other characters, even in comments.
        assert!(WGSL.is_ascii());
    }
}
