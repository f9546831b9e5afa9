//! Cuts the hierarchy into pages, from the coarsest.
//!
//! A page holds whole groups, and is resident only while the pages that hold what replaces them are. So whichever
//! pages are resident, their finest clusters are a cut through the hierarchy: they leave no hole and no crack.

use std::ops::Range;

use gleaner_layout::{NO_PAGE, RUN_CLUSTERS};
use rayon::prelude::*;

use super::hierarchy::Group;
use super::lod::{Lod, LodCluster};
use super::prepare::Prepared;
use super::soup::Soup;
use crate::bounds::Bounds;
use crate::model::{ClusterPage, PageEntry, StoredCluster, cluster_words};
use crate::store::Sealed;

/// The first page is resident for as long as its model is, so groups join it only up to this many triangles.
const FIRST_PAGE_TRIANGLES: usize = 128;
/// Groups join a later page up to this many times the triangles of all the pages before it.
const GROWTH: usize = 7;

pub(super) struct Page {
    pub entry: PageEntry,
    pub parents: Vec<u32>,
    /// Of its clusters, and of those that stand in for them.
    pub bounds: Bounds,
    pub bytes: Vec<u8>,
}

/// `groups` are from the finest.
pub(super) fn of_groups(groups: Vec<Group>, mesh: &Prepared) -> Vec<Page> {
    let ranges = ranges_of(&groups);
    let mut page_of_group = vec![0; groups.len()];
    for (page, range) in (0..).zip(&ranges) {
        page_of_group[range.clone()].fill(page);
    }
    let flags: Vec<u32> = mesh.materials.iter().map(|material| material.flags).collect();
    let encode = |range: &Range<usize>| encode(&groups[range.clone()], &page_of_group, &flags, mesh);
    let mut pages: Vec<Page> = ranges.par_iter().map(encode).collect();

    let stand_ins: Vec<StandIn> = (groups.par_iter().zip(&page_of_group))
        .flat_map_iter(|(group, &page)| group.clusters.iter().map(move |cluster| (cluster, page)))
        .filter_map(|(cluster, page)| {
            Some(StandIn { page, finer_page: page_of_group[cluster.finer_group?], bounds: cluster.soup.bounds() })
        })
        .collect();
    for StandIn { page, finer_page, bounds } in stand_ins {
        let finer = &mut pages[finer_page as usize];
        finer.bounds = finer.bounds.union(bounds);
        if page != finer_page && !finer.parents.contains(&page) {
            finer.parents.push(page);
        }
    }
    for page in &mut pages {
        page.entry.center = page.bounds.center();
        page.entry.half_size = page.bounds.half_size();
        page.entry.parents = page.parents.len() as u32;
    }
    pages
}

/// A cluster that is drawn while its finer page is missing.
struct StandIn {
    page: u32,
    finer_page: u32,
    bounds: Bounds,
}

/// Each page's groups. Only small ones share a page.
fn ranges_of(groups: &[Group]) -> Vec<Range<usize>> {
    let mut ranges: Vec<Range<usize>> = Vec::new();
    let mut earlier_triangles = 0;
    let mut triangles = 0;
    let mut clusters = 0;
    for (index, group) in groups.iter().enumerate().rev() {
        let own_triangles: usize = group.clusters.iter().map(|cluster| cluster.soup.triangles.len()).sum();
        let has_room = clusters + group.clusters.len() <= RUN_CLUSTERS as usize
            && triangles + own_triangles <= FIRST_PAGE_TRIANGLES.max(GROWTH * earlier_triangles);
        match ranges.last_mut() {
            Some(range) if has_room => range.start = index,
            _ => {
                ranges.push(index..index + 1);
                earlier_triangles += std::mem::take(&mut triangles);
                clusters = 0;
            }
        }
        triangles += own_triangles;
        clusters += group.clusters.len();
    }
    ranges
}

/// All but what it learns from the pages before it.
fn encode(groups: &[Group], page_of_group: &[u32], flags: &[u32], mesh: &Prepared) -> Page {
    let clusters = || groups.iter().flat_map(|group| group.clusters.iter().map(|cluster| (cluster, group.parent)));
    let mut soup = Soup::joined(clusters().map(|(cluster, _)| &cluster.soup));
    let bounds = soup.bounds();
    for corner in &mut soup.corners {
        corner.material = 0;
    }
    let Soup { corners, triangles } = soup.welded();
    let stored = clusters().map(|(cluster, parent)| stored_cluster(cluster, parent, page_of_group)).collect();
    let page = ClusterPage { clusters: stored, corners, triangles };
    let Sealed { seal, bytes } = Sealed::of(&page.encode(flags, mesh.grid.steps));

    let words = page.triangles_by_cluster().map(|(cluster, triangles)| {
        let mut vertices = triangles.as_flattened().to_vec();
        vertices.sort_unstable();
        vertices.dedup();
        cluster_words(vertices.len(), triangles.len(), flags[cluster.material as usize])
    });
    let lod = Lod::around(groups[0].parent.center, groups.iter().map(|group| group.parent));
    let entry = PageEntry {
        seal,
        sphere: sphere_of(lod),
        error: lod.error,
        clusters: page.clusters.len() as u32,
        words: words.sum::<usize>() as u32,
        ..PageEntry::default()
    };
    Page { entry, parents: Vec::new(), bounds, bytes }
}

fn stored_cluster(cluster: &LodCluster, parent: Lod, page_of_group: &[u32]) -> StoredCluster {
    StoredCluster {
        material: cluster.soup.corners[0].material,
        triangles: cluster.soup.triangles.len() as u32,
        finer_page: cluster.finer_group.map_or(NO_PAGE, |group| page_of_group[group]),
        error: cluster.lod.error,
        // With no error it is fine enough at any distance.
        lod_sphere: cluster.finer_group.map_or([0.0; 4], |_| sphere_of(cluster.lod)),
        parent_error: parent.error,
        parent_sphere: sphere_of(parent),
    }
}

fn sphere_of(lod: Lod) -> [f32; 4] {
    lod.center.extend(lod.radius).to_array()
}
