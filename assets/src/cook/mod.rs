//! Cooking: a [`Mesh`] becomes clusters in a simplification hierarchy, and an impostor.

mod foliage;
mod hierarchy;
mod impostor;
mod pack;
mod palette;
mod pieces;
mod simplify;
mod soup;
mod surface;
#[cfg(test)]
mod tests;

use std::hash::Hash;
use std::sync::Arc;

use gleaner_layout::{self as layout, ModelHeader};
use rayon::prelude::*;

use crate::{Bounds, Cache, Hook, Mesh, Texture};

/// The cooker's own source. It is part of every cache key, so no change to it can meet a stale entry.
pub(crate) const SOURCE: [&str; 12] = [
    include_str!("foliage.rs"),
    include_str!("mod.rs"),
    include_str!("hierarchy.rs"),
    include_str!("impostor.rs"),
    include_str!("pack.rs"),
    include_str!("palette.rs"),
    include_str!("pieces.rs"),
    include_str!("simplify.rs"),
    include_str!("soup.rs"),
    include_str!("surface.rs"),
    include_str!("../material.rs"),
    include_str!("../texture/mod.rs"),
];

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
        Self::cook_cached(mesh, None)
    }

    /// Like [`cook`](Self::cook), but takes the result from `cache` if it is there, and puts it there if not.
    #[doc(hidden)]
    pub fn cook_cached(mesh: &Mesh, cache: Option<&Cache>) -> Self {
        let parts: Vec<Arc<Model>> =
            mesh.distinct_parts().0.par_iter().map(|part| Arc::new(Self::cook_cached(part, cache))).collect();
        let words = cache.map_or_else(|| cook(mesh, &parts), |cache| cache.get_or_insert(mesh, || cook(mesh, &parts)));
        let textures = mesh.textures();
        let mut hasher = xxhash_rust::xxh3::Xxh3::new();
        hasher.update(bytemuck::cast_slice(&words));
        (&textures, parts.iter().map(|part| part.digest).collect::<Vec<u128>>()).hash(&mut hasher);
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

/// `parts` are the mesh's distinct ones, cooked. The impostor shows them too.
fn cook(mesh: &Mesh, parts: &[Arc<Model>]) -> Vec<u32> {
    let (soup, mut materials) = soup::prepare(mesh);
    let mut assembled = (!parts.is_empty()).then(|| soup::prepare(&mesh.flattened()));
    let (whole, whole_materials) =
        assembled.as_ref().map_or((&soup, &materials), |(soup, materials)| (soup, materials));
    let sphere = whole.bounding_sphere();
    let is_foliage = foliage::is_foliage(whole, whole_materials, sphere.1);
    let all = materials.iter_mut().chain(assembled.iter_mut().flat_map(|(_, materials)| materials));
    all.filter(|material| is_foliage && material.flags & layout::DOUBLE_SIDED != 0)
        .for_each(|leaf| leaf.flags |= layout::LEAFY);
    let (whole, whole_materials) =
        assembled.as_ref().map_or((&soup, &materials), |(soup, materials)| (soup, materials));
    // What a hook does cannot be baked.
    let bakes = mesh.materials().all(|material| material.hook.is_none());
    let (patches, impostor) = rayon::join(
        || hierarchy::build(&soup, &materials),
        || bakes.then(|| impostor::bake(whole, whole_materials, sphere, is_foliage)).flatten(),
    );
    for (index, material) in (0..).zip(&mut materials).filter(|_| is_foliage) {
        material.widest_filter = foliage::widest_filter(&soup, material, index);
    }
    pack::pack(patches, impostor, &materials, (mesh, parts), sphere)
}

/// Whether a mesh is mostly leaves, blades or cards, by its geometry alone.
pub fn is_foliage(mesh: &Mesh) -> bool {
    let (soup, materials) = soup::prepare(&mesh.flattened());
    foliage::is_foliage(&soup, &materials, soup.bounding_sphere().1)
}
