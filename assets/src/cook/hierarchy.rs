//! The simplification hierarchy (Karis et al., "A Deep Dive into Nanite", 2021).
//!
//! Clusters are grouped, each group is simplified with the points that it shares held still, and the result is split
//! into clusters again. A group's old and new clusters have the same outline, so any cut through the hierarchy is
//! free of cracks. All materials are simplified together, so that holds along their seams too.

use glam::Vec3;
use gleaner_layout::{CLUSTER_TRIANGLES, CLUSTER_VERTICES};
use rayon::prelude::*;

use super::simplify::{Simplified, simplify};
use super::soup::{CookedMaterial, Corner, Soup, Sphere};

/// Clusters in a group, roughly. Larger groups hold fewer points still; smaller ones follow the distance more closely.
const GROUP_CLUSTERS: usize = 12;

/// How far a level of detail strays from the full mesh, and a sphere to measure the viewer's distance to.
/// Both only grow towards the root, so that exactly one level is chosen along any path.
#[derive(Clone, Copy)]
pub(super) struct Lod {
    pub center: Vec3,
    pub radius: f32,
    pub error: f32,
}

/// A cluster, with its place in the hierarchy.
pub(super) struct LodCluster {
    pub soup: Soup,
    pub lod: Lod,
    /// Its error is `f32::MAX` for a root.
    pub parent: Lod,
}

pub(super) fn build(soup: &Soup, materials: &[CookedMaterial]) -> Vec<LodCluster> {
    let mut done = Vec::new();
    let mut pending = split(soup, None);
    let mut progress = !pending.is_empty();
    while progress {
        let groups = partition(std::mem::take(&mut pending));
        let parents: Vec<Option<Coarser>> = groups.par_iter().map(|group| group.coarsen(materials)).collect();
        progress = parents.iter().any(Option::is_some);
        for (group, parent) in groups.into_iter().zip(parents) {
            match parent {
                Some(Coarser { lod: parent, clusters }) => {
                    done.extend(group.clusters.into_iter().map(|cluster| LodCluster { parent, ..cluster }));
                    pending.extend(clusters);
                }
                // It may fare better with other neighbours.
                None => pending.extend(group.clusters),
            }
        }
    }
    done.extend(pending);
    done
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
            clusters.push(LodCluster { soup: part, lod, parent: Lod { error: f32::MAX, ..lod } });
        }
    }
    clusters
}

fn joined(clusters: &[LodCluster]) -> Soup {
    let mut soup = Soup::default();
    for cluster in clusters {
        soup.append(&cluster.soup);
    }
    soup
}

#[derive(Default)]
struct Group {
    clusters: Vec<LodCluster>,
    /// The bits of the positions that other groups use too.
    shared: rustc_hash::FxHashSet<[u32; 3]>,
}

fn partition(clusters: Vec<LodCluster>) -> Vec<Group> {
    let all = joined(&clusters);
    let points = all.points();
    let counts: Vec<u32> = clusters.iter().map(|cluster| cluster.soup.corners.len() as u32).collect();
    let mut group_of = vec![0; clusters.len()];
    let group_count = match clusters.len() {
        ..=GROUP_CLUSTERS => 1,
        _ => {
            meshopt::partition_clusters_with_positions(&mut group_of, &points, &counts, &all.adapter(), GROUP_CLUSTERS)
        }
    };
    let corner_groups: Vec<u32> =
        group_of.iter().zip(&counts).flat_map(|(&group, &count)| std::iter::repeat_n(group, count as usize)).collect();
    let mut groups: Vec<Group> = (0..group_count).map(|_| Group::default()).collect();
    for (corner, &point) in points.iter().enumerate() {
        let users = [corner_groups[corner], corner_groups[point as usize]];
        if users[0] != users[1] {
            for group in users {
                groups[group as usize].shared.insert(bytemuck::cast(all.corners[point as usize].position));
            }
        }
    }
    for (cluster, group) in clusters.into_iter().zip(group_of) {
        groups[group as usize].clusters.push(cluster);
    }
    groups
}

/// What replaces a group at the next level.
struct Coarser {
    lod: Lod,
    clusters: Vec<LodCluster>,
}

impl Group {
    /// The clusters that replace this group's, unless it will not get much simpler.
    fn coarsen(&self, materials: &[CookedMaterial]) -> Option<Coarser> {
        let soup = joined(&self.clusters).welded();
        let is_shared = |position: Vec3| self.shared.contains(&bytemuck::cast::<Vec3, [u32; 3]>(position));
        let locked: Vec<bool> = soup.corners.iter().map(|corner| is_shared(corner.position)).collect();
        let Simplified { soup: simpler, error } = simplify(&soup, materials, &locked)?;
        let lods = || self.clusters.iter().map(|cluster| cluster.lod);
        let center = soup.bounds().center();
        let radius = lods().map(|lod| lod.center.distance(center) + lod.radius).fold(0.0, f32::max) * 1.0001;
        let inherited = lods().map(|lod| lod.error).fold(0.0, f32::max);
        // Never zero: an allowed error of zero must select the full mesh.
        let lod = Lod { center, radius, error: (inherited.hypot(error) * 1.0001).max(radius * 1e-6).max(1e-30) };
        Some(Coarser { lod, clusters: split(&simpler, Some(lod)) })
    }
}
