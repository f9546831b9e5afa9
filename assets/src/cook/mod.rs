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

use gleaner_layout::{self as layout, ModelHeader};

use crate::{Bounds, Cache, Mesh, Texture};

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
    include_str!("../texture.rs"),
];

/// A mesh made ready for the GPU.
#[derive(Clone)]
pub struct Model {
    words: Vec<u32>,
    textures: Vec<Texture>,
    triangle_count: u64,
    digest: u128,
}

impl Model {
    /// Builds the levels of detail and the impostor, on all cores.
    pub fn cook(mesh: &Mesh) -> Self {
        Self::from_words(mesh, cook(mesh))
    }

    /// Like [`cook`](Self::cook), but takes the result from `cache` if it is there, and puts it there if not.
    #[doc(hidden)]
    pub fn cook_cached(mesh: &Mesh, cache: &Cache) -> Self {
        Self::from_words(mesh, cache.get_or_insert(mesh, || cook(mesh)))
    }

    fn from_words(mesh: &Mesh, words: Vec<u32>) -> Self {
        let (textures, mut hasher) = (mesh.textures(), xxhash_rust::xxh3::Xxh3::new());
        hasher.update(bytemuck::cast_slice(&words));
        textures.hash(&mut hasher);
        Self { words, textures, triangle_count: mesh.triangle_count(), digest: hasher.digest128() }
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
        self.words.len() as u64 * 4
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

fn cook(mesh: &Mesh) -> Vec<u32> {
    let (soup, mut materials) = soup::prepare(mesh);
    let (center, radius) = soup.bounding_sphere();
    let is_foliage = foliage::is_foliage(&soup, &materials, radius);
    for (index, material) in (0..).zip(&mut materials).filter(|_| is_foliage) {
        material.widest_filter = foliage::widest_filter(&soup, material, index);
    }
    let (patches, impostor) = rayon::join(
        || hierarchy::build(&soup, &materials),
        || impostor::bake(&soup, &materials, (center, radius), is_foliage),
    );
    pack::pack(patches, impostor, &materials, &mesh.textures(), (center, radius))
}
