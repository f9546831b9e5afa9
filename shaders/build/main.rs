//! Compiles every shader in `glsl/`, and writes a Rust type for the parameters of each.
//!
//! A pass is `FEATURE/NAME.comp`, or `NAME.vert` or `NAME.mesh` with `NAME.frag`. It declares `struct Parameters`, in
//! its own file or in one that it includes. That becomes the struct `Name` in the module `FEATURE`, with more fields
//! for its specialisation constants, its images, the texture table, and each `#pragma variant MACRO`.

mod declarations;
mod offsets;
mod passes;
mod recipes;
mod rust;
mod sources;

use std::path::PathBuf;

use passes::Pass;
use rayon::prelude::*;
use sources::Sources;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo:rerun-if-changed=glsl");
    let sources = Sources::read("glsl")?;
    let mut passes = Vec::new();
    let mut errors = String::new();
    let starts_a_pass = |name: &&str| [".comp", ".vert", ".mesh"].iter().any(|extension| name.ends_with(extension));
    let files: Vec<&str> = sources.names().filter(starts_a_pass).collect();
    let results: Vec<_> = files.par_iter().map(|file| Pass::compile(&sources, file)).collect();
    for result in results {
        match result {
            Ok(pass) => passes.push(pass),
            Err(error) => errors += &format!("{error}\n"),
        }
    }
    assert!(errors.is_empty(), "{errors}");
    let folder = PathBuf::from(std::env::var("OUT_DIR")?);
    std::fs::write(folder.join("passes.rs"), rust::modules(&sources, &passes)?)?;
    std::fs::write(folder.join("catalogue.rs"), recipes::catalogue(&passes))?;
    std::fs::write(folder.join("files.rs"), rust::files(&sources))?;
    Ok(())
}
