//! The records and constants that Rust and GLSL share, in a module for each feature of the renderer.
//!
//! Each is declared once, here. The shader build calls [`glsl`] for the GLSL side. Shaders use scalar block layout
//! and the records have no padding (`Pod` refuses any), so both sides have the same offsets by construction.
//!
//! These are what buffers hold. What a pass is told is declared in its shader.

#[macro_use]
mod declare;
mod animation;
mod common;
mod far_field;
mod lab;
mod lighting;
mod lights;
mod plumes;
mod post;
mod residency;
mod shadows;
mod terrain;
mod transparency;
mod visibility;

pub use animation::*;
pub use common::*;
pub use declare::{Declarations, Glsl, RecordType};
pub use far_field::*;
pub use lab::*;
pub use lighting::*;
pub use lights::*;
pub use plumes::*;
pub use post::*;
pub use residency::model::*;
pub use residency::scene::*;
pub use shadows::*;
pub use terrain::*;
pub use transparency::*;
pub use visibility::*;

/// The GLSL side of everything in this crate.
pub fn glsl() -> Declarations {
    let mut all = Declarations::default();
    common::declare(&mut all);
    residency::model::declare(&mut all);
    residency::scene::declare(&mut all);
    animation::declare(&mut all);
    visibility::declare(&mut all);
    far_field::declare(&mut all);
    terrain::declare(&mut all);
    shadows::declare(&mut all);
    lighting::declare(&mut all);
    lights::declare(&mut all);
    transparency::declare(&mut all);
    plumes::declare(&mut all);
    post::declare(&mut all);
    lab::declare(&mut all);
    all
}

#[cfg(test)]
mod tests {
    #[test]
    fn records_arrays_and_constants_are_declared() {
        let all = super::glsl();
        assert!(all.text.contains("const uint CHUNK_SLOTS = uint(32);"));
        assert!(all.text.contains("struct ClusterVertex {\n    vec3 position;\n    uint normal;\n};"));
        assert!(all.text.contains("    TextureUse[5] textures;\n"));
        assert!(all.records.iter().any(|record| record.name == "ClusterVertex" && record.bytes == 16));
    }
}
