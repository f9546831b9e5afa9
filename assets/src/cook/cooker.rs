//! Gives a mesh's cooked model, from the cache or by cooking it.

use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_128_with_seed;

use super::{Cooked, Impostors, cache_key, cook, cook_as_given, far_look};
use crate::bounds::Bounds;
use crate::cache::{Cache, Key};
use crate::error::Cause;
use crate::far_look::FarLook;
use crate::material::Material;
use crate::mesh::Mesh;
use crate::model::{Model, ModelPieces};
use crate::store::{Extent, Reader, Store};
use crate::texture::{CookedImage, ImageFacts, RecentImages, StoredMips, TextureOptions};

/// Cooks the models of one scene.
pub struct Cooker {
    cache: Option<Arc<Cache>>,
    textures: TextureOptions,
    images: Arc<RecentImages>,
}

impl Model {
    /// Builds the levels of detail and the impostor, on all cores.
    pub fn cook(mesh: &Mesh) -> Self {
        let cooker = Cooker::new(None, TextureOptions::PLAIN);
        if mesh.materials().all(Material::has_fitting_mipmaps) {
            return cooker.cook(mesh, u64::MAX);
        }
        let mut fitted = mesh.clone();
        fitted.restyle(&Material::fit_mipmaps);
        cooker.cook(&fitted, u64::MAX)
    }
}

impl Cooker {
    /// Models are taken from `cache` if they are there, and put there if not.
    pub fn new(cache: Option<Cache>, textures: TextureOptions) -> Self {
        Self { cache: cache.map(Arc::new), textures, images: Arc::default() }
    }

    /// Cooks a mesh whose mipmaps suit its materials, as an importer's do, for a world with so many copies of it.
    pub fn cook(&self, mesh: &Mesh, copies: u64) -> Model {
        self.cook_with(mesh, Impostors::for_copies(copies))
    }

    /// Cooks a mesh that is itself one level of something larger, such as a tile of a terrain. It is not simplified,
    /// its vertices stay where they are, and it is made so quickly that it is not cached. Its parts are left out.
    pub fn cook_as_given(&self, mesh: &Mesh) -> Model {
        let Cooked { head, body } = cook_as_given(mesh, &self.images);
        let cook_image = |image| Arc::new(CookedImage::of(image, self.textures, None));
        let images = mesh.own_images().into_iter().map(cook_image).collect();
        let body = Extent::whole(Store::in_memory(Path::new("memory"), body));
        Model::open(ModelPieces { head, body, images, parts: Vec::new() }).expect("the cooker writes sound models")
    }

    /// How a mesh looks from afar, when it stands as it is.
    pub fn far_look(&self, mesh: &Mesh) -> FarLook {
        far_look::bake(mesh, &self.images)
    }

    /// An image of a packed world, for this scene's models.
    pub fn packed_image(&self, facts: ImageFacts, mips: StoredMips) -> Result<CookedImage, Cause> {
        CookedImage::packed(facts, mips, self.textures, self.cache.clone())
    }

    /// Frees the images that it has decoded lately.
    pub fn rest(&self) {
        self.images.clear();
    }

    fn cook_with(&self, mesh: &Mesh, impostors: Impostors) -> Model {
        // A part is only ever shown in the impostor of the whole.
        let cook_part = |part: &&Arc<Mesh>| Arc::new(self.cook_with(part, Impostors::None));
        let parts: Vec<Arc<Model>> = mesh.distinct_parts().meshes.par_iter().map(cook_part).collect();
        let cook_image = |image| Arc::new(CookedImage::of(image, self.textures, self.cache.clone()));
        let images: Vec<Arc<CookedImage>> = mesh.own_images().into_iter().map(cook_image).collect();
        let open = |path: &Path, Cooked { head, body }: Cooked| {
            let body = Extent::whole(Store::in_memory(path, body));
            Model::open(ModelPieces { head, body, images: images.clone(), parts: parts.clone() })
        };

        let entry = self.cache.as_ref().map(|cache| (cache, cache_key::key_of(mesh, impostors)));
        if let Some((cache, key)) = entry
            && let Some(model) = cache.get(key, |path| open(path, read_entry(path, key)?))
        {
            return model;
        }
        let part_bounds: Vec<Bounds> = parts.iter().map(|part| part.bounds()).collect();
        let cooked = cook(mesh, &part_bounds, impostors, &self.images);
        if let Some((cache, key)) = entry {
            let payload = [&(cooked.head.len() as u64).to_le_bytes()[..], &cooked.head, &cooked.body].concat();
            cache.insert(key, &[&checksum(&payload, key).to_le_bytes(), &payload]);
        }
        open(Path::new("memory"), cooked).expect("the cooker writes sound models")
    }
}

/// An entry is a checksum, the length of the head, the head and the body. It is read whole, because another process
/// may delete it, and it is small beside the mesh.
fn read_entry(path: &Path, key: Key) -> Result<Cooked, Cause> {
    let file = crate::limits::read(path, u32::MAX.into())?;
    let mut rest = Reader(&file);
    if rest.take::<u128>()? != checksum(rest.0, key) {
        return Err("its checksum is wrong".into());
    }
    let head_length: u64 = rest.take()?;
    Ok(Cooked { head: rest.bytes(head_length as usize)?.to_vec(), body: rest.0.to_vec() })
}

/// Seeded with the key, so that an entry under another's name counts as damaged.
fn checksum(payload: &[u8], key: Key) -> u128 {
    xxh3_128_with_seed(payload, key.hash as u64)
}
