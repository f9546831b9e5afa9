//! The records and constants that Rust and GLSL share.
//!
//! Each is declared once, here. The shader build calls [`glsl`] for the GLSL side. Shaders use scalar block layout
//! and the records have no padding (`Pod` refuses any), so both sides have the same offsets by construction.

#[macro_use]
mod declare;
mod effects;
mod frame;
mod lab;
mod look;
mod model;
mod scene;

pub use declare::{Glsl, In, Out};
pub use effects::*;
pub use frame::*;
pub use lab::*;
pub use look::*;
pub use model::*;
pub use scene::*;

/// The GLSL declarations of everything in this crate.
pub fn glsl() -> String {
    let mut text = String::new();
    for name in ["uint", "float", "uvec2", "vec3", "uint64_t"] {
        let align = if matches!(name, "uvec2" | "uint64_t") { 8 } else { 4 };
        text += &declare::references(name, align);
    }
    text + &model::declarations()
        + &scene::declarations()
        + &effects::declarations()
        + &look::declarations()
        + &lab::declarations()
        + &frame::declarations()
}

/// The GLSL declarations of a cooked model alone. They change whenever its layout does.
pub fn model_glsl() -> String {
    model::declarations()
}

#[cfg(test)]
mod tests {
    #[test]
    fn records_arrays_and_constants_are_declared() {
        let text = super::glsl();
        assert!(text.contains("const uint CHUNK_SLOTS = uint(32);"));
        assert!(text.contains("struct ClusterVertex {\n    vec3 position;\n    uint normal;\n};"));
        assert!(text.contains("    TextureUse[5] textures;\n"));
        assert!(text.contains("buffer_reference_align = 16) restrict readonly buffer In_ClusterVertex"));
    }
}
