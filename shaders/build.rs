//! Compiles every shader in `glsl/`, and declares a static for each.

use std::fmt::Write;
use std::path::PathBuf;

/// The static's name, the file, and what is defined for it. Each is compiled for both ways of binding textures.
const SHADERS: &[(&str, &str, &[&str])] = &[
    ("SCATTER", "scatter.comp", &[]),
    ("MARK_NEAR", "mark_near.comp", &[]),
    ("CULL_NODES", "cull_nodes.comp", &[]),
    ("CULL_INSTANCES", "cull_instances.comp", &[]),
    ("CULL_CLUSTERS", "cull_clusters.comp", &[]),
    ("RASTER_COMPUTE", "raster_compute.comp", &[]),
    ("RASTER_COMPUTE_MASKED", "raster_compute.comp", &["ALPHA_TEST"]),
    ("RASTER_VERTEX", "raster_hardware.vert", &[]),
    ("RASTER_VERTEX_MASKED", "raster_hardware.vert", &["ALPHA_TEST"]),
    ("RASTER_FRAGMENT", "raster_hardware.frag", &[]),
    ("RASTER_FRAGMENT_MASKED", "raster_hardware.frag", &["ALPHA_TEST"]),
    ("RASTER_IMPOSTORS", "raster_impostors.comp", &[]),
    ("DEPTH_PYRAMID", "depth_pyramid.comp", &[]),
    ("SHADE", "shade.comp", &[]),
    ("IDENTIFY", "identify.comp", &[]),
];

fn read(name: &str) -> Result<String, String> {
    match name {
        "layout.glsl" => Ok(gleaner_layout::glsl()),
        _ => std::fs::read_to_string(PathBuf::from("glsl").join(name)).map_err(|error| format!("{name}: {error}")),
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo:rerun-if-changed=glsl");
    let mut code = String::new();
    for &(name, file, defines) in SHADERS {
        let compile = |more: &[&str]| {
            gleaner_glsl::compile(file, &[defines, more].concat(), read).unwrap_or_else(|error| panic!("{error}"))
        };
        let (bindless, layered) = (compile(&["BINDLESS"]), compile(&[]));
        writeln!(code, "/// `{file}`, with {defines:?} defined.")?;
        writeln!(
            code,
            "pub static {name}: Shader = Shader {{ name: {name:?}, bindless: &{bindless:?}, layered: &{layered:?} }};"
        )?;
    }
    Ok(std::fs::write(PathBuf::from(std::env::var("OUT_DIR")?).join("shaders.rs"), code)?)
}
