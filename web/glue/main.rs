//! Runs wasm-bindgen's generator. As a member of this workspace it is locked to the same release as
//! the crate, which it must be.

use anyhow::{Result, bail};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let [_, wasm, folder, name] = &Vec::from_iter(std::env::args())[..] else {
        bail!("usage: glue IN.wasm FOLDER NAME");
    };
    let mut generator = Bindgen::new();
    generator.input_path(wasm).out_name(name).web(true)?.typescript(true);
    generator.omit_default_module_path(false).remove_name_section(true).generate(folder)
}
