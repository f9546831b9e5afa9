//! Checks the words of a cooked model that were read from the cache.
//!
//! The renderer and its shaders follow a model's offsets and indices without looking, so each must lead to a whole
//! record within the model. Colours and positions are not checked: a wrong one spoils a picture, but nothing else.

use bytemuck::Pod;
use glam::Vec3;
use gleaner_layout::{
    self as layout, Cluster, ClusterVertex, ImpostorView, MaterialRecord, ModelHeader, Part, Surface, words_of,
};

use crate::mesh::Mesh;

/// Whether `words` are safe to draw as the cooked form of `mesh`.
pub(super) fn is_sound(words: &[u32], mesh: &Mesh) -> bool {
    check_model(words, mesh).is_some()
}

fn require(holds: bool) -> Option<()> {
    holds.then_some(())
}

/// The `count` records at `offset`, if they are aligned and all there.
fn records<T: Pod>(words: &[u32], offset: u32, count: u32) -> Option<&[T]> {
    require((offset as usize).is_multiple_of(words_of::<T>().min(4)))?;
    let length = words_of::<T>().checked_mul(count as usize)?;
    bytemuck::try_cast_slice(words.get(offset as usize..)?.get(..length)?).ok()
}

fn check_model(words: &[u32], mesh: &Mesh) -> Option<()> {
    require(words.len().is_multiple_of(4))?;
    let header: &ModelHeader = records(words, 0, 1)?.first()?;
    let half_size = Vec3::from(header.half_size);
    require(Vec3::from(header.center).is_finite() && half_size.is_finite() && half_size.min_element() >= 0.0)?;
    require(header.radius.is_finite() && header.lod_radius.is_finite())?;

    // The materials follow the header, and the parts follow those.
    let materials: &[MaterialRecord] = records(words, header.materials, header.material_count)?;
    let parts: &[Part] = records(words, header.parts, header.part_count)?;
    require(header.materials as usize == words_of::<ModelHeader>())?;
    require(header.parts as usize == header.materials as usize + materials.len() * words_of::<MaterialRecord>())?;

    let texture_count = mesh.textures().len();
    for texture_use in materials.iter().flat_map(|material| &material.textures) {
        require(texture_use.texture == layout::NO_TEXTURE || (texture_use.texture as usize) < texture_count)?;
    }
    require(parts.iter().map(|part| part.model as usize).eq(mesh.distinct_parts().indices))?;
    for cluster in records(words, header.clusters, header.cluster_count)? {
        check_cluster(words, cluster, header, materials)?;
    }
    if header.impostor_error == 0.0 { Some(()) } else { check_impostor(words, header) }
}

fn check_cluster(words: &[u32], cluster: &Cluster, header: &ModelHeader, materials: &[MaterialRecord]) -> Option<()> {
    let material_offset = cluster.material.checked_sub(header.materials)? as usize;
    require(material_offset.is_multiple_of(words_of::<MaterialRecord>()))?;
    let material = materials.get(material_offset / words_of::<MaterialRecord>())?;

    let [vertex_count, triangle_count, ..] = cluster.shape.to_le_bytes().map(u32::from);
    require((1..=layout::CLUSTER_VERTICES).contains(&vertex_count))?;
    require((1..=layout::CLUSTER_TRIANGLES).contains(&triangle_count))?;
    records::<ClusterVertex>(words, cluster.geometry, vertex_count)?;
    let first_triangle = cluster.geometry.checked_add(vertex_count * words_of::<ClusterVertex>() as u32)?;
    for triangle in records::<u32>(words, first_triangle, triangle_count)? {
        let [a, b, c, unused] = triangle.to_le_bytes();
        require(u32::from(a.max(b).max(c)) < vertex_count && unused == 0)?;
    }
    let has = |flag: u32| u32::from(material.flags & flag != 0);
    let attribute_words =
        2 * has(layout::HAS_UV0) + 2 * has(layout::HAS_UV1) + has(layout::HAS_COLOR) + has(layout::HAS_TANGENT);
    records::<u32>(words, first_triangle.checked_add(triangle_count)?, vertex_count * attribute_words).map(drop)
}

fn check_impostor(words: &[u32], header: &ModelHeader) -> Option<()> {
    require(header.impostor_grid >= 2)?;
    let views: &[ImpostorView] = records(words, header.impostor_views, header.impostor_grid.checked_pow(2)?)?;
    let mut texel_count = 0;
    let mut palette_entries = 0;
    for view in views {
        let texels: &[u32] = records(words, view.texels, view.width.checked_mul(view.height)?)?;
        // Views do not overlap, which also bounds the time that this takes.
        texel_count += texels.len();
        require(!texels.is_empty() && texel_count <= words.len())?;
        let entries_needed = |&texel: &u32| if texel == 0 { 0 } else { (texel >> 8 & 255) + 1 };
        palette_entries = texels.iter().map(entries_needed).fold(palette_entries, u32::max);
    }
    records::<Surface>(words, header.impostor_palette, palette_entries).map(drop)
}
