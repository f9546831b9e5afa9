//! Compiles every shader in `glsl/`, and writes a Rust type for the parameters of each.
//!
//! A pass is `FEATURE/NAME.comp`, or `FEATURE/NAME.vert` with `FEATURE/NAME.frag`. It declares `struct Parameters`, in
//! its own file or in one that it includes. That becomes the struct `Name` in the module `FEATURE`, with more fields
//! for its specialisation constants, its images, the texture table, and each `#pragma variant MACRO`.

mod declarations;
mod offsets;
mod passes;
mod rust;
mod sources;

use std::path::PathBuf;

use passes::Pass;
use sources::Sources;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo:rerun-if-changed=glsl");
    let sources = Sources::read("glsl")?;
    let mut passes = Vec::new();
    let mut errors = String::new();
    for file in sources.names().filter(|name| name.ends_with(".comp") || name.ends_with(".vert")) {
        match Pass::compile(&sources, file) {
            Ok(pass) => passes.push(pass),
            Err(error) => errors += &format!("{error}\n"),
        }
    }
    assert!(errors.is_empty(), "{errors}");
    let folder = PathBuf::from(std::env::var("OUT_DIR")?);
    std::fs::write(folder.join("passes.rs"), rust::modules(&sources, &passes)?)?;
    std::fs::write(folder.join("files.rs"), rust::files(&sources))?;
    Ok(())
}
