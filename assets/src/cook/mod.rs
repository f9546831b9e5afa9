//! Cooking: a [`Mesh`] becomes clusters in a simplification hierarchy, and an impostor.

mod cache_key;
mod cone;
mod encoding;
mod foliage;
mod hierarchy;
mod impostor;
mod pack;
mod palette;
mod pieces;
mod prepare;
mod simplify;
mod soup;
mod surface;
#[cfg(test)]
mod tests;
mod validate;

use std::hash::Hash;
use std::sync::Arc;

use gleaner_layout::{self as layout, ModelHeader};
use rayon::prelude::*;

use crate::bounds::Bounds;
use crate::cache::Cache;
use crate::hook::Hook;
use crate::material::{Material, Texture};
use crate::mesh::Mesh;
use prepare::Prepared;

/// A mesh made ready for the GPU.
#[derive(Clone)]
pub struct Model {
    words: Vec<u32>,
    textures: Vec<Texture>,
    hooks: Vec<Hook>,
    parts: Vec<Arc<Model>>,
    triangle_count: u64,
    digest: u128,
}

impl Model {
    /// Builds the levels of detail and the impostor, on all cores.
    pub fn cook(mesh: &Mesh) -> Self {
        if mesh.materials().all(Material::has_fitting_mipmaps) {
            return Self::cook_cached(mesh, None);
        }
        let mut fitted = mesh.clone();
        fitted.restyle(&Material::fit_mipmaps);
        Self::cook_cached(&fitted, None)
    }

    /// Cooks a mesh that an importer has made, whose mipmaps already suit its materials. The result is taken from
    /// `cache` if it is there, and put there if not.
    #[doc(hidden)]
    pub fn cook_cached(mesh: &Mesh, cache: Option<&Cache>) -> Self {
        let cook_part = |part: &&Arc<Mesh>| Arc::new(Self::cook_cached(part, cache));
        let parts: Vec<Arc<Model>> = mesh.distinct_parts().meshes.par_iter().map(cook_part).collect();
        let part_bounds: Vec<Bounds> = parts.iter().map(|part| part.bounds()).collect();
        let cook = || cook(mesh, &part_bounds);
        let words = match cache {
            Some(cache) => cache.get_or_insert(cache_key::key_of(mesh), |words| validate::is_sound(words, mesh), cook),
            None => cook(),
        };
        let textures = mesh.textures();
        let mut hasher = xxhash_rust::xxh3::Xxh3::new();
        hasher.update(bytemuck::cast_slice(&words));
        textures.hash(&mut hasher);
        parts.iter().map(|part| part.digest).collect::<Vec<u128>>().hash(&mut hasher);
        let hooks = mesh.materials().filter_map(|material| material.hook.clone()).collect();
        Self { words, textures, hooks, parts, triangle_count: mesh.triangle_count(), digest: hasher.digest128() }
    }

    /// Of the mesh, as authored.
    pub fn triangle_count(&self) -> u64 {
        self.triangle_count
    }

    /// The model in the layout that shaders read.
    #[doc(hidden)]
    pub fn words(&self) -> &[u32] {
        &self.words
    }

    /// Equal for models that draw alike, which the GPU then holds once.
    #[doc(hidden)]
    pub fn digest(&self) -> u128 {
        self.digest
    }

    /// On the GPU, without the textures.
    #[doc(hidden)]
    pub fn bytes(&self) -> u64 {
        self.words.len() as u64 * 4 + self.parts.iter().map(|part| part.bytes()).sum::<u64>()
    }

    /// What the part records' indices refer to.
    #[doc(hidden)]
    pub fn parts(&self) -> &[Arc<Model>] {
        &self.parts
    }

    /// Those of its materials and its parts'.
    #[doc(hidden)]
    pub fn hooks(&self) -> &[Hook] {
        &self.hooks
    }

    /// What the materials' texture indices refer to.
    #[doc(hidden)]
    pub fn textures(&self) -> &[Texture] {
        &self.textures
    }

    #[doc(hidden)]
    pub fn header(&self) -> &ModelHeader {
        bytemuck::from_bytes(bytemuck::cast_slice(&self.words[..layout::words_of::<ModelHeader>()]))
    }

    /// A box that holds every level of detail.
    #[doc(hidden)]
    pub fn bounds(&self) -> Bounds {
        Bounds::around(self.header().center.into(), self.header().half_size.into())
    }
}

impl std::fmt::Debug for Model {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "Model({} triangles)", self.triangle_count)
    }
}

/// `part_bounds` are those of the mesh's distinct parts, once cooked.
fn cook(mesh: &Mesh, part_bounds: &[Bounds]) -> Vec<u32> {
    // The clusters hold only the mesh's own triangles, but the impostor shows its parts too.
    let mut own = Prepared::of(mesh);
    let mut assembled = (!part_bounds.is_empty()).then(|| Prepared::of(&mesh.flattened()));
    let whole = assembled.as_ref().unwrap_or(&own);
    let sphere = whole.soup.bounding_sphere();
    let is_foliage = foliage::is_foliage(&whole.soup, &whole.materials, sphere.radius);
    if is_foliage {
        own.mark_leaves();
        assembled.iter_mut().for_each(Prepared::mark_leaves);
    }

    let whole = assembled.as_ref().unwrap_or(&own);
    // What a hook does cannot be baked.
    let has_hook = mesh.materials().any(|material| material.hook.is_some());
    let (clusters, impostor) = rayon::join(
        || hierarchy::build(&own.soup, &own.materials),
        || if has_hook { None } else { impostor::bake(&whole.soup, &whole.materials, sphere, is_foliage) },
    );
    if is_foliage {
        for (index, material) in (0..).zip(&mut own.materials) {
            material.widest_filter = foliage::widest_filter(&own.soup, material, index);
        }
    }
    pack::pack(clusters, impostor, &own.materials, mesh, part_bounds, sphere)
}

/// Whether a mesh is mostly leaves, blades or cards, by its geometry alone.
pub fn is_foliage(mesh: &Mesh) -> bool {
    let Prepared { soup, materials } = Prepared::of(&mesh.flattened());
    foliage::is_foliage(&soup, &materials, soup.bounding_sphere().radius)
}
