//! The simplification hierarchy (Karis et al., "A Deep Dive into Nanite", 2021).
//!
//! Clusters are grouped, each group is simplified with the points that it shares held still, and the result is split
//! into clusters again. A group's old and new clusters have the same outline, so any cut through the hierarchy is
//! free of cracks. All materials are simplified together, so that holds along their seams too.

use glam::Vec3;
use gleaner_layout::{CLUSTER_TRIANGLES, CLUSTER_VERTICES};
use rayon::prelude::*;

use super::simplify::simplify;
use super::soup::{CookedMaterial, Soup};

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

/// A cluster.
pub(super) struct Patch {
    pub soup: Soup,
    pub lod: Lod,
    /// Its error is `f32::MAX` for a root.
    pub parent: Lod,
}

pub(super) fn build(soup: &Soup, materials: &[CookedMaterial]) -> Vec<Patch> {
    let mut done = Vec::new();
    let mut pending = split(soup, None);
    let mut progress = !pending.is_empty();
    while progress {
        let groups = partition(std::mem::take(&mut pending));
        let parents: Vec<Option<(Lod, Vec<Patch>)>> = groups.par_iter().map(|group| group.coarsen(materials)).collect();
        progress = parents.iter().any(Option::is_some);
        for (group, parent) in groups.into_iter().zip(parents) {
            match parent {
                Some((parent, patches)) => {
                    done.extend(group.patches.into_iter().map(|patch| Patch { parent, ..patch }));
                    pending.extend(patches);
                }
                // It may fare better with other neighbours.
                None => pending.extend(group.patches),
            }
        }
    }
    done.extend(pending);
    done
}

/// Cuts `soup` into clusters of one material. Without `lod` they are of full detail.
fn split(soup: &Soup, lod: Option<Lod>) -> Vec<Patch> {
    let mut triangles = soup.triangles.clone();
    triangles.sort_by_key(|triangle| soup.material(triangle));
    let mut patches = Vec::new();
    for run in triangles.chunk_by(|a, b| soup.material(a) == soup.material(b)) {
        let vertices = CLUSTER_VERTICES as usize;
        let most = CLUSTER_TRIANGLES as usize;
        for meshlet in meshopt::build_meshlets(run.as_flattened(), &soup.adapter(), vertices, most, 0.0).iter() {
            let mut part = Soup {
                corners: meshlet.vertices.iter().map(|&i| soup.corners[i as usize]).collect(),
                triangles: meshlet
                    .triangles
                    .as_chunks()
                    .0
                    .iter()
                    .map(|triangle: &[u8; 3]| triangle.map(u32::from))
                    .collect(),
            };
            part.corners.iter_mut().for_each(|corner| corner.material = soup.material(&run[0]));
            let (center, radius) = part.bounding_sphere();
            let lod = lod.unwrap_or(Lod { center, radius, error: 0.0 });
            patches.push(Patch { soup: part, lod, parent: Lod { error: f32::MAX, ..lod } });
        }
    }
    patches
}

#[derive(Default)]
struct Group {
    patches: Vec<Patch>,
    /// The bits of the positions that other groups use too.
    shared: rustc_hash::FxHashSet<[u32; 3]>,
}

fn partition(patches: Vec<Patch>) -> Vec<Group> {
    let mut all = Soup::default();
    patches.iter().for_each(|patch| all.append(&patch.soup));
    let points = all.points();
    let counts: Vec<u32> = patches.iter().map(|patch| patch.soup.corners.len() as u32).collect();
    let mut group_of = vec![0; patches.len()];
    let group_count = match patches.len() {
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
    patches.into_iter().zip(group_of).for_each(|(patch, group)| groups[group as usize].patches.push(patch));
    groups
}

impl Group {
    /// The clusters that replace this group's, unless it will not get much simpler.
    fn coarsen(&self, materials: &[CookedMaterial]) -> Option<(Lod, Vec<Patch>)> {
        let mut soup = Soup::default();
        self.patches.iter().for_each(|patch| soup.append(&patch.soup));
        let soup = soup.welded();
        let locked = |position: Vec3| self.shared.contains(&bytemuck::cast::<Vec3, [u32; 3]>(position));
        let (simpler, error) =
            simplify(&soup, materials, &soup.corners.iter().map(|c| locked(c.position)).collect::<Vec<_>>())?;
        let lods = || self.patches.iter().map(|patch| patch.lod);
        let center = soup.bounds().center();
        let radius = lods().map(|lod| lod.center.distance(center) + lod.radius).fold(0.0, f32::max) * 1.0001;
        let inherited = lods().map(|lod| lod.error).fold(0.0, f32::max);
        // Never zero: an allowed error of zero must select the full mesh.
        let lod = Lod { center, radius, error: (inherited.hypot(error) * 1.0001).max(radius * 1e-6).max(1e-30) };
        Some((lod, split(&simpler, Some(lod))))
    }
}
