//! Sorts the clusters of one level into groups of neighbours, and finds the points that groups share.

use glam::Vec3;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::blocks::{self, Cut, Placed};
use super::lod::LodCluster;
use super::soup::{Soup, hash_of_point};

/// Clusters in a group, roughly. Larger groups hold fewer points still; smaller ones follow the distance more closely.
const GROUP_CLUSTERS: usize = 12;
/// Clusters that one core sorts into groups.
const BLOCK_CLUSTERS: usize = 2048;
/// Blocks are cut elsewhere at each level, so that no border between them is held still for long.
const BLOCK_SHARES: [f32; 3] = [0.42, 0.58, 0.5];
/// Within a block, groups are put in an order that keeps about this many together.
const NEIGHBOURHOODS: Cut = Cut { most: 8, share: 0.5 };

/// Clusters that are to be simplified together.
pub(super) struct Neighbours {
    pub clusters: Vec<LodCluster>,
    /// Hashes of the positions that other groups use too. A position with another's hash is merely held still.
    shared: FxHashSet<u64>,
}

impl Neighbours {
    pub fn shares(&self, position: Vec3) -> bool {
        self.shared.contains(&hash_of_point(position))
    }
}

/// That a group uses a position.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct PointUse {
    hash: u64,
    group: usize,
}

pub(super) fn partition(clusters: Vec<LodCluster>, level: usize) -> Vec<Neighbours> {
    let place = |(index, cluster): (usize, &LodCluster)| Placed { index: index as u32, center: center_of(cluster) };
    let mut placed: Vec<Placed> = clusters.par_iter().enumerate().map(place).collect();
    let blocks = blocks::split(&mut placed, Cut { most: BLOCK_CLUSTERS, share: BLOCK_SHARES[level % 3] });
    let members: Vec<Vec<Placed>> = blocks.into_par_iter().flat_map_iter(|block| groups_of(block, &clusters)).collect();

    let mut clusters: Vec<Option<LodCluster>> = clusters.into_iter().map(Some).collect();
    let group_of = |members: Vec<Placed>| Neighbours {
        clusters: members.iter().filter_map(|member| clusters[member.index as usize].take()).collect(),
        shared: FxHashSet::default(),
    };
    let mut groups: Vec<Neighbours> = members.into_iter().map(group_of).collect();
    let shared = shared_points(&groups);
    groups.par_iter_mut().enumerate().for_each(|(index, group)| {
        let from_first = &shared[shared.partition_point(|used| used.group < index)..];
        group.shared = from_first.iter().take_while(|used| used.group == index).map(|used| used.hash).collect();
    });
    groups
}

fn center_of(cluster: &LodCluster) -> Vec3 {
    cluster.soup.bounds().center()
}

fn groups_of(block: &[Placed], clusters: &[LodCluster]) -> Vec<Vec<Placed>> {
    if block.len() <= GROUP_CLUSTERS {
        return vec![block.to_vec()];
    }
    let soups = || block.iter().map(|member| &clusters[member.index as usize].soup);
    let all = Soup::joined(soups());
    let counts: Vec<u32> = soups().map(|soup| soup.corners.len() as u32).collect();
    let mut group_of = vec![0; block.len()];
    let count = meshopt::partition_clusters_with_positions(
        &mut group_of,
        &all.points(),
        &counts,
        &all.adapter(),
        GROUP_CLUSTERS,
    );
    let mut groups = vec![Vec::new(); count];
    for (&member, group) in block.iter().zip(group_of) {
        groups[group as usize].push(member);
    }
    let place = |(index, group): (u32, &Vec<Placed>)| Placed { index, center: group[0].center };
    let mut order: Vec<Placed> = (0..).zip(&groups).map(place).collect();
    let in_order = blocks::split(&mut order, NEIGHBOURHOODS).into_iter().flatten();
    in_order.map(|group| std::mem::take(&mut groups[group.index as usize])).collect()
}

/// By group.
fn shared_points(groups: &[Neighbours]) -> Vec<PointUse> {
    if groups.len() < 2 {
        return Vec::new();
    }
    let uses_of = |(group, neighbours): (usize, &Neighbours)| -> Vec<PointUse> {
        let corners = neighbours.clusters.iter().flat_map(|cluster| &cluster.soup.corners);
        corners.map(|corner| PointUse { hash: hash_of_point(corner.position), group }).collect()
    };
    let mut uses: Vec<PointUse> = groups.par_iter().enumerate().flat_map_iter(uses_of).collect();
    uses.par_sort_unstable();
    let by_several = uses.par_chunk_by(|a, b| a.hash == b.hash).filter(|same| same.first() != same.last());
    let mut shared: Vec<PointUse> = by_several.flat_map_iter(|same| same.iter().copied()).collect();
    shared.par_sort_unstable_by_key(|used| used.group);
    shared
}
