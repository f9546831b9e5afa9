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
    ("LIST_BATCHES", "list_batches.comp", &[]),
    ("RASTER_COMPUTE", "raster_compute.comp", &[]),
    ("RASTER_COMPUTE_MASKED", "raster_compute.comp", &["ALPHA_TEST"]),
    ("RASTER_VERTEX", "raster_hardware.vert", &[]),
    ("RASTER_VERTEX_MASKED", "raster_hardware.vert", &["ALPHA_TEST"]),
    ("RASTER_FRAGMENT", "raster_hardware.frag", &[]),
    ("RASTER_FRAGMENT_MASKED", "raster_hardware.frag", &["ALPHA_TEST"]),
    ("RASTER_IMPOSTORS", "raster_impostors.comp", &[]),
    ("DEPTH_PYRAMID", "depth_pyramid.comp", &[]),
    ("SHADE", "shade.comp", &[]),
    ("CULL_EFFECTS", "cull_effects.comp", &[]),
    ("ORDER_PLUMES", "order_plumes.comp", &[]),
    ("PLUMES_VERTEX", "plumes.vert", &[]),
    ("PLUMES_FRAGMENT", "plumes.frag", &[]),
    ("FIRES_VERTEX", "fires.vert", &[]),
    ("FIRES_FRAGMENT", "fires.frag", &[]),
    ("COMPOSITE", "composite.comp", &[]),
    ("TONE_MAP", "tone_map.comp", &[]),
    ("BLEND_LAYERS", "blend_layers.comp", &[]),
    ("OCCLUSION", "occlusion.comp", &[]),
    ("BLOOM", "bloom.comp", &[]),
    ("ANTIALIAS", "antialias.comp", &[]),
    ("DIAGNOSE", "diagnose.comp", &[]),
    ("CANVAS_VERTEX", "canvas.vert", &[]),
    ("CANVAS_FRAGMENT", "canvas.frag", &[]),
    ("OUTPUT", "output.comp", &[]),
    ("OUTPUT_WITH_CANVAS", "output.comp", &["CANVAS"]),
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
    let mut errors = String::new();
    for &(name, file, defines) in SHADERS {
        let mut compile = |more: &[&str]| {
            gleaner_glsl::compile(file, &[defines, more].concat(), read)
                .map_err(|error| errors += &error)
                .unwrap_or_default()
        };
        // Only a shader that reads textures differs.
        let layered = compile(&[]);
        let bindless = if read(file)?.contains("textures.glsl") { compile(&["BINDLESS"]) } else { layered.clone() };
        writeln!(code, "/// `{file}`, with {defines:?} defined.")?;
        writeln!(
            code,
            "pub static {name}: Shader = Shader {{ name: {name:?}, file: {file:?}, defines: &{defines:?}, bindless: &{bindless:?}, layered: &{layered:?} }};"
        )?;
    }
    assert!(errors.is_empty(), "{errors}");
    let mut files = String::new();
    for entry in std::fs::read_dir("glsl")? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        write!(files, "({name:?}, {:?}),", read(&name)?)?;
    }
    writeln!(code, "static SOURCES: &[(&str, &str)] = &[{files} (\"layout.glsl\", {:?})];", gleaner_layout::glsl())?;
    Ok(std::fs::write(PathBuf::from(std::env::var("OUT_DIR")?).join("shaders.rs"), code)?)
}
