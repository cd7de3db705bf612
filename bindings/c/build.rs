//! Writes `bitvox.h` and the shaders to the folder that holds the libraries.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=src");
    println!("cargo::rerun-if-changed=cbindgen.toml");
    // Cargo writes the libraries to target/PROFILE, and OUT_DIR is target/PROFILE/build/PACKAGE/out.
    let out_dir = PathBuf::from(env::var_os("OUT_DIR").ok_or("cargo sets OUT_DIR")?);
    let folder = out_dir.ancestors().nth(3).ok_or("OUT_DIR is not under a profile's folder")?;

    let config = cbindgen::Config::from_file("cbindgen.toml")?;
    let header = cbindgen::Builder::new().with_config(config).with_src("src/lib.rs").generate()?;
    header.write_to_file(folder.join("bitvox.h"));

    fs::write(folder.join("bitvox.wgsl"), bitvox_mesh::shaders::WGSL)?;
    fs::write(folder.join("bitvox.glsl"), bitvox_mesh::shaders::GLSL)?;
    fs::write(folder.join("bitvox.hlsl"), bitvox_mesh::shaders::HLSL)?;

    // Without a soname or an install name, a program would look for the shared library at the path
    // that it was linked from.
    match env::var("CARGO_CFG_TARGET_OS")?.as_str() {
        "linux" | "android" => println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libbitvox.so"),
        "macos" => {
            println!("cargo::rustc-cdylib-link-arg=-Wl,-install_name,@rpath/libbitvox.dylib")
        }
        _ => {}
    }
    Ok(())
}
