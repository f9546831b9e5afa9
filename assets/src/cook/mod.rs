//! Cooking: a [`Mesh`] becomes pages of clusters in a simplification hierarchy, and an impostor.

mod attributes;
mod bending;
mod blocks;
mod cache_key;
mod cards;
mod closure;
mod cooker;
mod decals;
mod encoding;
mod far_look;
mod flip_book;
mod foliage;
mod groups;
mod hierarchy;
mod impostor;
mod lod;
mod pages;
mod palette;
mod pieces;
mod prepare;
mod quantise;
mod rays;
mod simplify;
mod soup;
mod surface;
mod tangents;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use glam::Affine3A;
use rustc_hash::FxHashMap;

use crate::animation::{BoundPoint, Extents, Rig, envelope};
use crate::bounds::Bounds;
use crate::mesh::Mesh;
use crate::model::{
    CookedRig, Description, Head, PageEntry, StoredImpostor, StoredMaterial, StoredPart, finite, impostor_page,
};
use crate::store::Sealed;
use crate::texture::{Image, RecentImages};
use bending::Bending;
pub use cooker::Cooker;
use impostor::Impostor;
use pages::Page;
use prepare::Prepared;
use quantise::Grid;
use soup::{CookedMaterial, Sphere};

/// A solid with fewer copies has no impostor. Its views would take more memory than its few triangles from afar take
/// time.
const COPIES_FOR_IMPOSTOR: u64 = 16;

/// Which models get an impostor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Impostors {
    None,
    /// Simplification alone cannot keep its coverage.
    OfFoliage,
    OfAll,
}

impl Impostors {
    fn for_copies(copies: u64) -> Self {
        if copies < COPIES_FOR_IMPOSTOR { Self::OfFoliage } else { Self::OfAll }
    }
}

/// A model's bytes.
struct Cooked {
    /// With the base pages.
    head: Vec<u8>,
    body: Vec<u8>,
}

/// `part_bounds` are those of the mesh's distinct parts, once cooked.
fn cook(mesh: &Mesh, part_bounds: &[Bounds], impostors: Impostors, images: &Arc<RecentImages>) -> Cooked {
    if let Some(rig) = mesh.rig() {
        return cook_rigged(mesh, rig, impostors, images);
    }
    // The clusters hold only the mesh's own triangles, but the impostor shows its parts too.
    let mut own = Prepared::of(mesh, images);
    own.decals = decals::find(&own.soup);
    closure::mark_closed(&own.soup, &mut own.materials);
    let mut assembled = (!part_bounds.is_empty()).then(|| Prepared::of(&mesh.flattened(), images));
    let whole = assembled.as_ref().unwrap_or(&own);
    let sphere = whole.soup.bounding_sphere();
    let (mut groups, is_foliage) =
        rayon::join(|| hierarchy::build(&own), || foliage::is_foliage(&whole.soup, &whole.materials, sphere.radius));
    if is_foliage {
        own.mark_leaves();
        assembled.iter_mut().for_each(Prepared::mark_leaves);
        for (index, material) in (0..).zip(&mut own.materials) {
            material.widest_filter = foliage::widest_filter(&own.soup, material, index);
        }
    }

    let whole = assembled.as_ref().unwrap_or(&own);
    // What a hook does cannot be baked.
    let has_hook = mesh.materials().any(|material| material.hook.is_some());
    let has_impostor = !has_hook && (impostors == Impostors::OfAll || impostors == Impostors::OfFoliage && is_foliage);
    let quality = impostor::quality(&whole.soup, sphere.radius, is_foliage).filter(|_| has_impostor);
    if is_foliage && let Some(quality) = &quality {
        cards::hold_back_levels(&mut groups, &own.materials, &whole.soup, quality.error(sphere));
    }
    let (mut pages, impostor) = rayon::join(
        || pages::of_groups(groups, &own),
        || quality.map(|quality| impostor::bake(quality, &whole.soup, &whole.materials, sphere)),
    );
    let description = Description {
        is_foliage,
        impostor: impostor.as_ref().map(|&Impostor { grid, error, .. }| StoredImpostor { grid, error }),
        ..describe(mesh, &own.materials, &pages, part_bounds, sphere)
    };
    pages.extend(impostor.map(|it| page_of_impostor(&impostor_page::words(&it.views, &it.palette, &it.texels))));
    join(description, pages, None)
}

/// Its clusters are as the mesh is bound, its box holds every pose, and its impostor is a flip-book.
fn cook_rigged(mesh: &Mesh, rig: &Arc<Rig>, impostors: Impostors, images: &Arc<RecentImages>) -> Cooked {
    let mut own = Prepared::bound(mesh, Bending::of(rig, &Extents::of(rig, mesh.bound_points())), images);
    closure::mark_closed(&own.soup, &mut own.materials);
    let groups = hierarchy::build(&own);
    let corners = groups.iter().flat_map(|group| &group.clusters).flat_map(|cluster| &cluster.soup.corners);
    let extents = Extents::of(rig, corners.map(|it| BoundPoint { position: it.position, binding: it.binding }));
    let mut pages = pages::of_groups(groups, &own);

    let has_impostor = impostors == Impostors::OfAll && mesh.materials().all(|material| material.hook.is_none());
    let baked = has_impostor.then(|| flip_book::bake(&own, rig, &extents)).flatten();
    let bounds = envelope(rig, &extents).travelling;
    let sphere = Sphere { center: bounds.center(), radius: bounds.half_size().length() };
    let description = Description {
        half_size: bounds.half_size().map(finite),
        impostor: baked.as_ref().map(|baked| baked.impostor),
        has_rig: true,
        ..describe(mesh, &own.materials, &pages, &[], sphere)
    };
    pages.extend(baked.as_ref().map(|baked| page_of_impostor(&baked.words)));
    let flip_book = baked.map(|baked| baked.book).unwrap_or_default();
    join(description, pages, Some(CookedRig { rig: Rig::clone(rig), extents, flip_book }))
}

/// With one level of detail, and with every vertex exactly where it is. The mesh has no parts.
fn cook_as_given(mesh: &Mesh, images: &Arc<RecentImages>) -> Cooked {
    let own = Prepared::on_grid(mesh, Grid::of(mesh).exact(), images);
    let pages = pages::of_groups(hierarchy::of_one_level(&own), &own);
    join(describe(mesh, &own.materials, &pages, &[], own.soup.bounding_sphere()), pages, None)
}

/// Of a solid with no impostor. The sphere holds the parts too.
fn describe(
    mesh: &Mesh,
    materials: &[CookedMaterial],
    pages: &[Page],
    part_bounds: &[Bounds],
    Sphere { center, radius }: Sphere,
) -> Description {
    let mut bounds = pages.iter().map(|page| page.bounds).fold(Bounds::of([center]), Bounds::union);
    let mut parts = Vec::new();
    for (part, index) in mesh.parts().iter().zip(mesh.distinct_parts().indices) {
        parts.push(StoredPart { model: index as u32, transform: part.transform });
        bounds = bounds.union(moved_bounds(&part.transform, part_bounds[index]));
    }
    let image_places: FxHashMap<&Image, usize> = mesh.own_images().into_iter().map(|image| &**image).zip(0..).collect();
    let store = |cooked: &CookedMaterial| {
        StoredMaterial::new(&cooked.source, cooked.flags, cooked.widest_filter, |image| image_places[image])
    };
    Description {
        center: center.map(finite),
        half_size: (bounds.max - center).max(center - bounds.min).map(finite),
        radius: finite(radius),
        triangles: mesh.triangle_count(),
        is_foliage: false,
        materials: materials.iter().map(store).collect(),
        parts,
        impostor: None,
        pages: pages.len() as u32,
        has_rig: false,
    }
}

/// A box that holds `bounds` after `transform`, however the GPU rounds.
fn moved_bounds(transform: &Affine3A, bounds: Bounds) -> Bounds {
    Bounds::around(transform.transform_point3(bounds.center()), transform.matrix3.abs() * bounds.half_size() * 1.0001)
}

fn page_of_impostor(words: &[u32]) -> Page {
    let Sealed { seal, bytes } = Sealed::of(bytemuck::cast_slice(words));
    let entry = PageEntry { seal, words: words.len() as u32, ..PageEntry::default() };
    Page { entry, parents: Vec::new(), bounds: Bounds::EMPTY, bytes }
}

fn join(description: Description, pages: Vec<Page>, rig: Option<CookedRig>) -> Cooked {
    let head = Head {
        rig,
        description,
        entries: pages.iter().map(|page| page.entry).collect(),
        parents: pages.iter().flat_map(|page| page.parents.iter().copied()).collect(),
    };
    let bytes: Vec<&[u8]> = pages.iter().map(|page| &page.bytes[..]).collect();
    let (base, others) = bytes.split_at(head.base_count());
    Cooked { head: [head.encode(), base.concat()].concat(), body: others.concat() }
}

/// Whether a mesh is mostly leaves, blades or cards, by its geometry alone.
pub fn is_foliage(mesh: &Mesh) -> bool {
    let Prepared { soup, materials, .. } = Prepared::of(&mesh.flattened(), &Arc::default());
    foliage::is_foliage(&soup, &materials, soup.bounding_sphere().radius)
}
