//! The name under which a cooked model is cached.

use std::sync::LazyLock;

use xxhash_rust::xxh3::Xxh3;

use super::Impostors;
use crate::cache::{Key, Kind};
use crate::mesh::{BoundVertex, Mesh};
use crate::model::{FlipBook, encode_rig};

/// The cooker's own source. It is part of every key, so no change to it can meet a stale entry.
const SOURCE: &[&str] = &[
    include_str!("attributes.rs"),
    include_str!("bending.rs"),
    include_str!("blocks.rs"),
    include_str!("cards.rs"),
    include_str!("closure.rs"),
    include_str!("cooker.rs"),
    include_str!("decals.rs"),
    include_str!("encoding.rs"),
    include_str!("flip_book.rs"),
    include_str!("foliage.rs"),
    include_str!("groups.rs"),
    include_str!("hierarchy.rs"),
    include_str!("impostor.rs"),
    include_str!("mod.rs"),
    include_str!("lod.rs"),
    include_str!("pages.rs"),
    include_str!("palette.rs"),
    include_str!("pieces.rs"),
    include_str!("prepare.rs"),
    include_str!("quantise.rs"),
    include_str!("rays.rs"),
    include_str!("simplify.rs"),
    include_str!("soup.rs"),
    include_str!("surface.rs"),
    include_str!("tangents.rs"),
    include_str!("../material.rs"),
    include_str!("../mesh.rs"),
    include_str!("../store.rs"),
];

/// Changes whenever the cooker, the form that it writes or the release does.
static COOKER: LazyLock<Xxh3> = LazyLock::new(|| {
    let mut hasher = Xxh3::new();
    hasher.update(env!("CARGO_PKG_VERSION").as_bytes());
    for source in [SOURCE, crate::animation::SOURCE, crate::model::SOURCE, crate::texture::SOURCE].concat() {
        hasher.update(source.as_bytes());
    }
    hasher
});

pub(super) fn key_of(mesh: &Mesh, impostors: Impostors) -> Key {
    Key { hash: hash_of(mesh).wrapping_add(impostors as u128), kind: Kind::Model }
}

fn hash_of(mesh: &Mesh) -> u128 {
    let mut hasher = COOKER.clone();
    let distinct = mesh.distinct_parts();
    for part in distinct.meshes {
        hasher.update(&hash_of(part).to_le_bytes());
    }
    for (part, index) in mesh.parts().iter().zip(distinct.indices) {
        hasher.update(format!("{index} {:?}", part.transform).as_bytes());
    }
    for primitive in mesh.primitives() {
        let vertices = &primitive.vertices;
        let triangles = &primitive.triangles;
        // A material's debug form has every factor exactly, and a digest of each image.
        hasher.update(format!("{:?} {} {}", primitive.material, vertices.len(), triangles.len()).as_bytes());
        for vertex in vertices {
            hasher.update(bytemuck::cast_slice(&[vertex.position, vertex.normal]));
            hasher.update(bytemuck::cast_slice(&vertex.uv));
            hasher.update(bytemuck::cast_slice(&[vertex.color, vertex.tangent]));
        }
        hasher.update(bytemuck::cast_slice(triangles));
        for BoundVertex { shape, binding } in &primitive.bound {
            hasher.update(bytemuck::cast_slice(&[shape.position, shape.normal, shape.tangent]));
            hasher.update(&binding.to_le_bytes());
        }
    }
    if let Some(rig) = mesh.rig() {
        hasher.update(&encode_rig(rig, &FlipBook::default()));
    }
    hasher.digest128()
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;
    use crate::{Material, procedural};

    fn hash_of_cube(color: Vec3, side: f32) -> u128 {
        let mut mesh = Mesh::default();
        procedural::add_box(&mut mesh, &Material::colored(color), Vec3::ZERO, Vec3::splat(side));
        hash_of(&mesh)
    }

    #[test]
    fn a_key_follows_the_content() {
        let plain = hash_of_cube(Vec3::X, 1.0);
        assert_eq!(hash_of_cube(Vec3::X, 1.0), plain);
        assert_ne!(hash_of_cube(Vec3::Y, 1.0), plain);
        assert_ne!(hash_of_cube(Vec3::X, 2.0), plain);
    }

    #[test]
    fn every_file_that_shapes_a_model_or_a_texture_is_part_of_the_key() {
        let shape_nothing = ["cache_key.rs", "far_look.rs", "tests.rs"];
        for folder in ["cook", "texture"] {
            for entry in std::fs::read_dir(format!("{}/src/{folder}", env!("CARGO_MANIFEST_DIR"))).unwrap() {
                let path = entry.unwrap().path();
                let text = std::fs::read_to_string(&path).unwrap();
                let is_listed = SOURCE.iter().chain(crate::texture::SOURCE).any(|source| *source == text);
                assert!(is_listed || shape_nothing.iter().any(|name| path.ends_with(name)), "{}", path.display());
            }
        }
    }
}
