//! The hierarchy that the GPU walks to find a model's pages: branches, and the pages of each.

use glam::{Vec3, Vec4};
use gleaner_layout::{MOST_BRANCHES, NODE_COUNT_SHIFT, PageNode};

use super::head::PageEntry;
use crate::bounds::Bounds;

/// One invocation walks a branch. A mesh with very many pages has longer ones.
const BRANCH_PAGES: usize = 32;
/// A node must be needed whenever anything below it is, however the GPU rounds either test.
const ERROR_MARGIN: f32 = 1.01;
const SIZE_MARGIN: f32 = 1.001;

pub(super) struct Nodes {
    /// The branches come first.
    pub all: Vec<PageNode>,
    pub branch_count: u32,
}

/// The cooker puts pages that lie together and have like errors next to each other.
pub(super) fn of_pages(entries: &[PageEntry]) -> Nodes {
    let branch_pages = BRANCH_PAGES.max(entries.len().div_ceil(MOST_BRANCHES as usize));
    let branch_count = entries.len().div_ceil(branch_pages);
    let page = |(index, entry): (u32, &PageEntry)| {
        let bounds = Bounds::around(entry.center, entry.half_size);
        node(entry.sphere.into(), entry.error, bounds, index | entry.clusters << NODE_COUNT_SHIFT)
    };
    let mut pages: Vec<PageNode> = (0..).zip(entries).map(page).collect();
    let mut all = Vec::with_capacity(branch_count + pages.len());
    for (first, pages) in (branch_count..).step_by(branch_pages).zip(pages.chunks_mut(branch_pages)) {
        pages.sort_by(|a, b| b.error.total_cmp(&a.error));
        let boxes = pages.iter().map(|page| Bounds::around(page.center.into(), page.half_size.into()));
        let bounds = boxes.fold(Bounds::EMPTY, Bounds::union);
        let sphere = bounds.center().extend(reach(pages, bounds.center()));
        all.push(node(sphere, pages[0].error, bounds, first as u32 | (pages.len() as u32) << NODE_COUNT_SHIFT));
    }
    all.sort_by(|a, b| b.error.total_cmp(&a.error));
    all.extend(pages);
    Nodes { all, branch_count: branch_count as u32 }
}

/// The radius of a sphere around `center` that holds those of the nodes.
pub(super) fn reach(nodes: &[PageNode], center: Vec3) -> f32 {
    let reach = |node: &PageNode| Vec3::from_slice(&node.sphere).distance(center) + node.sphere[3];
    nodes.iter().map(reach).fold(0.0, f32::max)
}

fn node(sphere: Vec4, error: f32, bounds: Bounds, contents: u32) -> PageNode {
    PageNode {
        sphere: sphere.with_w(sphere.w * SIZE_MARGIN).into(),
        center: bounds.center().into(),
        error: (error * ERROR_MARGIN).min(f32::MAX),
        half_size: (bounds.half_size() * SIZE_MARGIN + bounds.center().abs() * 1e-6).into(),
        contents,
    }
}
