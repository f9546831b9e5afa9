//! Puts any words in the cache entry of one model, under a checksum that is right.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{Affine3A, Vec3};
use gleaner_assets::{Cache, Material, Mesh, Model, TextureMap, TextureRole, procedural};
use xxhash_rust::xxh3::xxh3_128_with_seed;

const CHECKSUM_BYTES: usize = 16;

/// A word's place in two bytes, and then its new value. An entry is too long for a fuzzer to mutate whole.
type Edit = [u8; 6];

pub struct CachedModel {
    mesh: Mesh,
    cache: Cache,
    entry: PathBuf,
    /// What the cooker wrote after the checksum.
    pub payload: Vec<u8>,
}

impl CachedModel {
    /// The model has clusters, a texture, a part and an impostor. `folder` must be empty.
    pub fn new(folder: &Path) -> Self {
        let cache = Cache::new(folder.into());
        let entries = || std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
        let mut material = Material::colored(Vec3::ONE);
        material.set_texture(TextureRole::BaseColor, &TextureMap::from_rgba(1, 1, vec![[200, 90, 40, 255]]).unwrap());
        let mut part = Mesh::default();
        procedural::add_box(&mut part, &material, Vec3::ZERO, Vec3::splat(0.3));
        Model::cook_cached(&part, Some(&cache));
        let entry_of_part = entries().next().unwrap();

        let mut mesh = Mesh::default();
        procedural::add_sphere(&mut mesh, &material, 7, |_| 0.5);
        assert!(mesh.add_part(&Arc::new(part), Affine3A::from_translation(Vec3::Y * 0.5)));
        assert!(Model::cook_cached(&mesh, Some(&cache)).header().impostor_error > 0.0);
        let entry = entries().find(|entry| *entry != entry_of_part).unwrap();
        let payload = std::fs::read(&entry).unwrap().split_off(CHECKSUM_BYTES);
        Self { mesh, cache, entry, payload }
    }

    /// Edits that give each word of the header the value that it has.
    pub fn harmless_edits(&self) -> Vec<u8> {
        let header_bytes = size_of_val(Model::cook_cached(&self.mesh, Some(&self.cache)).header());
        let words = self.payload[..header_bytes].chunks(4);
        (0u16..).zip(words).flat_map(|(place, word)| [&place.to_le_bytes(), word].concat()).collect()
    }

    /// The payload after a series of edits.
    pub fn edited(&self, edits: &[u8]) -> Vec<u8> {
        let mut payload = self.payload.clone();
        let (words, _) = payload.as_chunks_mut::<4>();
        let edits: &[Edit] = edits.as_chunks().0;
        for &[low, high, ref word @ ..] in edits {
            words[usize::from(u16::from_le_bytes([low, high])) % words.len()] = *word;
        }
        payload
    }

    /// The model that the cache then gives, if it takes the payload. If not, it must have cooked the true one again.
    pub fn load_with(&self, payload: &[u8]) -> Option<Model> {
        // The checksum's seed is the low half of the hash that names the file.
        let hash = u128::from_str_radix(self.entry.file_stem().unwrap().to_str().unwrap(), 16).unwrap();
        let checksum = xxh3_128_with_seed(payload, hash as u64).to_le_bytes();
        std::fs::write(&self.entry, [&checksum, payload].concat()).unwrap();
        let model = Model::cook_cached(&self.mesh, Some(&self.cache));
        let loaded: Vec<u8> = model.words().iter().flat_map(|word| word.to_ne_bytes()).collect();
        assert!(loaded == payload || loaded == self.payload);
        (loaded == payload).then_some(model)
    }
}
