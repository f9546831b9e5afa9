//! Cooked models and compressed textures on disk, one file each: a 128-bit checksum, then the words.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Once};

use xxhash_rust::xxh3::{Xxh3, xxh3_128_with_seed};

use crate::Mesh;

/// Changes whenever the cooker, the layout that it writes or the release does.
static COOKER: LazyLock<Xxh3> = LazyLock::new(|| {
    let mut hasher = Xxh3::new();
    hasher.update(env!("CARGO_PKG_VERSION").as_bytes());
    hasher.update(gleaner_layout::model_glsl().as_bytes());
    crate::cook::SOURCE.iter().for_each(|source| hasher.update(source.as_bytes()));
    hasher
});

/// A folder of cooked models, named by their content. Any number of processes may share it, and it may be deleted.
#[derive(Debug)]
pub struct Cache {
    folder: PathBuf,
    unwritable: Once,
}

impl Cache {
    /// The folder is made when it is first written to.
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, unwritable: Once::new() }
    }

    pub(crate) fn get_or_insert(&self, mesh: &Mesh, cook: impl FnOnce() -> Vec<u32>) -> Vec<u32> {
        self.entry(key(mesh), "model", cook)
    }

    /// `description` has all that the words depend on.
    pub(crate) fn texture(&self, description: &str, compress: impl FnOnce() -> Vec<u32>) -> Vec<u32> {
        let mut hasher = COOKER.clone();
        hasher.update(description.as_bytes());
        self.entry(hasher.digest128(), "texture", compress)
    }

    fn entry(&self, key: u128, kind: &str, cook: impl FnOnce() -> Vec<u32>) -> Vec<u32> {
        let path = self.folder.join(format!("{key:032x}.{kind}"));
        // Seeded with the key, so that an entry under another's name counts as damaged.
        let checksum = |bytes: &[u8]| xxh3_128_with_seed(bytes, key as u64).to_le_bytes();
        if let Ok(bytes) = crate::limits::read(&path, u32::MAX.into()) {
            match bytes.split_first_chunk() {
                Some((stored, words)) if *stored == checksum(words) => return bytemuck::pod_collect_to_vec(words),
                _ => log::warn!("{}: this cache entry is damaged, so it is cooked again", path.display()),
            }
        }
        let words = cook();
        let bytes = bytemuck::cast_slice(&words);
        if let Err(error) = self.write(&path, &[&checksum(bytes), bytes]) {
            self.unwritable.call_once(|| log::warn!("{}: models are not cached: {error}", self.folder.display()));
        }
        words
    }

    /// Readers see the whole file or none of it.
    fn write(&self, path: &Path, parts: &[&[u8]]) -> std::io::Result<()> {
        std::fs::create_dir_all(&self.folder)?;
        let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
        parts.iter().try_for_each(|part| file.write_all(part))?;
        file.persist(path)?;
        Ok(())
    }
}

fn key(mesh: &Mesh) -> u128 {
    let mut hasher = COOKER.clone();
    let (parts, places) = mesh.distinct_parts();
    parts.into_iter().for_each(|part| hasher.update(&key(part).to_le_bytes()));
    for ((_, transform), place) in mesh.parts().iter().zip(places) {
        hasher.update(format!("{place} {transform:?}").as_bytes());
    }
    for primitive in mesh.primitives() {
        // A material's debug form has every factor exactly, and a digest of each image.
        let vertices = &primitive.vertices;
        let triangles = &primitive.triangles;
        hasher.update(format!("{:?} {} {}", primitive.material, vertices.len(), triangles.len()).as_bytes());
        for vertex in vertices {
            hasher.update(bytemuck::cast_slice(&[vertex.position, vertex.normal]));
            hasher.update(bytemuck::cast_slice(&vertex.uv));
            hasher.update(bytemuck::cast_slice(&[vertex.color, vertex.tangent]));
        }
        hasher.update(bytemuck::cast_slice(triangles));
    }
    hasher.digest128()
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;
    use crate::{Material, procedural};

    fn cube(red: f32, size: f32) -> Mesh {
        let mut mesh = Mesh::default();
        procedural::add_box(&mut mesh, &Material::colored(Vec3::X * red), Vec3::ZERO, Vec3::splat(size));
        mesh
    }

    #[test]
    fn entries_are_found_by_content_and_damaged_ones_rebuilt() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::new(folder.path().into());
        assert_eq!(cache.get_or_insert(&cube(1.0, 1.0), || vec![1, 2]), [1, 2]);
        assert_eq!(cache.get_or_insert(&cube(1.0, 1.0), || unreachable!()), [1, 2]);
        let entries: Vec<_> = std::fs::read_dir(folder.path()).unwrap().map(|entry| entry.unwrap().path()).collect();
        let [entry] = &entries[..] else { panic!("{entries:?}") };
        let good = std::fs::read(entry).unwrap();
        for damaged in [Vec::new(), good[..20].to_vec(), [&good[..23], &[9]].concat()] {
            std::fs::write(entry, damaged).unwrap();
            assert_eq!(cache.get_or_insert(&cube(1.0, 1.0), || vec![1, 2]), [1, 2]);
            assert_eq!(std::fs::read(entry).unwrap(), good);
        }
        assert_eq!(cache.get_or_insert(&cube(0.5, 1.0), || vec![3]), [3]);
        assert_eq!(cache.get_or_insert(&cube(1.0, 2.0), || vec![4]), [4]);
    }

    #[test]
    fn a_cache_that_cannot_be_written_still_cooks() {
        let file = tempfile::NamedTempFile::new().unwrap();
        assert_eq!(Cache::new(file.path().join("below")).get_or_insert(&cube(1.0, 1.0), || vec![5]), [5]);
    }
}
