//! The simplification hierarchy (Karis et al., "A Deep Dive into Nanite", 2021).
//!
//! Clusters are grouped, each group is simplified with the points that it shares held still, and the result is split
//! into clusters again. A group's old and new clusters have the same outline, so any cut through the hierarchy is
//! free of cracks. All materials are simplified together, so that holds along their seams too.

use glam::Vec3;
use gleaner_layout::{CLUSTER_TRIANGLES, CLUSTER_VERTICES};
use rayon::prelude::*;

use super::blocks::{self, Cut, Placed};
use super::groups::{self, Neighbours};
use super::lod::{Lod, LodCluster};
use super::prepare::Prepared;
use super::simplify::{Simplified, simplify};
use super::soup::{Soup, Sphere};
use crate::model::Corner;

/// A mesh is first cut into blocks, so that all cores make its clusters.
const TRIANGLE_BLOCKS: Cut = Cut { most: 1 << 17, share: 0.5 };
/// Of the clusters that are not simplified further.
const ROOT_GROUP_CLUSTERS: usize = 16;

/// Clusters that were simplified together, or roots.
pub(super) struct Group {
    pub clusters: Vec<LodCluster>,
    /// Of what replaces them. Its error is `f32::MAX` for roots.
    pub parent: Lod,
}

/// The groups come level by level from the finest, and within a level neighbours follow each other.
pub(super) fn build(mesh: &Prepared) -> Vec<Group> {
    let mut done = Vec::new();
    let mut pending = finest_clusters(&mesh.soup);
    let mut progress = !pending.is_empty();
    let mut level = 0;
    while progress {
        let groups = groups::partition(std::mem::take(&mut pending), level);
        let parents: Vec<Option<Coarser>> = groups.par_iter().map(|group| coarsen(group, mesh)).collect();
        progress = parents.iter().any(Option::is_some);
        for (Neighbours { clusters, .. }, parent) in groups.into_iter().zip(parents) {
            match parent {
                Some(coarser) => {
                    let finer_group = Some(done.len());
                    done.push(Group { clusters, parent: coarser.lod });
                    pending.extend(coarser.clusters.into_iter().map(|cluster| LodCluster { finer_group, ..cluster }));
                }
                // It may fare better with other neighbours.
                None => pending.extend(clusters),
            }
        }
        level += 1;
    }
    done.extend(roots(pending));
    done
}

/// The full detail alone.
pub(super) fn of_one_level(mesh: &Prepared) -> Vec<Group> {
    roots(finest_clusters(&mesh.soup))
}

fn roots(mut pending: Vec<LodCluster>) -> Vec<Group> {
    let mut done = Vec::new();
    while !pending.is_empty() {
        let clusters = pending.split_off(pending.len().saturating_sub(ROOT_GROUP_CLUSTERS));
        let lod = Lod::around(clusters[0].lod.center, clusters.iter().map(|cluster| cluster.lod));
        done.push(Group { clusters, parent: Lod { error: f32::MAX, ..lod } });
    }
    done
}

fn finest_clusters(soup: &Soup) -> Vec<LodCluster> {
    if soup.triangles.len() <= TRIANGLE_BLOCKS.most {
        return split(soup, None);
    }
    let place = |(index, triangle): (usize, &[u32; 3])| Placed {
        index: index as u32,
        center: soup.positions(triangle).into_iter().sum::<Vec3>() / 3.0,
    };
    let mut triangles: Vec<Placed> = soup.triangles.par_iter().enumerate().map(place).collect();
    let clusters_of = |block: &[Placed]| split(&soup.subset(block.iter().map(|triangle| triangle.index)), None);
    blocks::split(&mut triangles, TRIANGLE_BLOCKS).into_par_iter().flat_map_iter(clusters_of).collect()
}

/// Cuts `soup` into clusters of one material. Without `lod` they are of full detail.
fn split(soup: &Soup, lod: Option<Lod>) -> Vec<LodCluster> {
    let mut triangles = soup.triangles.clone();
    triangles.sort_by_key(|triangle| soup.material(triangle));
    let mut clusters = Vec::new();
    for run in triangles.chunk_by(|a, b| soup.material(a) == soup.material(b)) {
        let vertices = CLUSTER_VERTICES as usize;
        let most = CLUSTER_TRIANGLES as usize;
        for meshlet in meshopt::build_meshlets(run.as_flattened(), &soup.adapter(), vertices, most, 0.0).iter() {
            let material = soup.material(&run[0]);
            let corner = |&index: &u32| Corner { material, ..soup.corners[index as usize] };
            let triangles: &[[u8; 3]] = meshlet.triangles.as_chunks().0;
            let part = Soup {
                corners: meshlet.vertices.iter().map(corner).collect(),
                triangles: triangles.iter().map(|triangle| triangle.map(u32::from)).collect(),
            };
            let Sphere { center, radius } = part.bounding_sphere();
            let lod = lod.unwrap_or(Lod { center, radius, error: 0.0 });
            clusters.push(LodCluster { soup: part, lod, finer_group: None });
        }
    }
    clusters
}

/// What replaces a group at the next level.
struct Coarser {
    lod: Lod,
    clusters: Vec<LodCluster>,
}

/// The clusters that replace a group's, unless it will not get much simpler.
fn coarsen(group: &Neighbours, mesh: &Prepared) -> Option<Coarser> {
    let soup = Soup::joined(group.clusters.iter().map(|cluster| &cluster.soup)).welded();
    let locked: Vec<bool> = soup.corners.iter().map(|corner| group.shares(corner.position)).collect();
    let Simplified { soup: simpler, error } = simplify(&soup, mesh, &locked)?;
    let mut lod = Lod::around(soup.bounds().center(), group.clusters.iter().map(|cluster| cluster.lod));
    // Never zero: an allowed error of zero must select the full mesh.
    lod.error = (lod.error.hypot(error) * 1.0001).max(lod.radius * 1e-6).max(1e-30);
    (lod.error < f32::MAX).then(|| Coarser { lod, clusters: split(&simpler, Some(lod)) })
}
