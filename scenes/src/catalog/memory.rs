//! A blueprint as a source.

use std::collections::BTreeMap;
use std::sync::Arc;

use gleaner_assets::{Cause, Cooker};

use super::index::{Block, IndexEntry, PAGE_ENTRIES};
use super::manifest::{Detail, Manifest};
use super::merging::{Class, Merging};
use super::parcels::{InstanceRecord, Parcel, into_parcels};
use super::source::{Content, Labels, Source};
use crate::blueprint::{AuthoredModel, Blueprint, Label};

/// An entry's offset counts through the parcels, and then on through the pages.
#[derive(Default)]
pub(super) struct InMemory {
    parcels: Vec<Vec<InstanceRecord>>,
    pages: Vec<Vec<IndexEntry>>,
    root: IndexEntry,
    models: Vec<AuthoredModel>,
    labels: Labels,
}

impl InMemory {
    pub fn new(blueprint: Blueprint, manifest: &Manifest, merging: &Merging) -> Self {
        let mut source = Self { models: blueprint.models, ..Self::default() };
        let mut records = Vec::with_capacity(blueprint.placements.len());
        let mut labels = Vec::new();
        for (node, placement) in (0..).zip(blueprint.placements) {
            records.push(InstanceRecord {
                model: placement.model as u32,
                id: node + 1,
                transform: placement.transform,
            });
            if placement.label != Label::default() {
                labels.push((node, placement.label));
            }
        }
        source.labels = Labels::from_iter(labels);
        let mut by_class: BTreeMap<Class, Vec<IndexEntry>> = BTreeMap::new();
        for parcel in into_parcels(&records, manifest, merging) {
            by_class.entry(parcel.class()).or_default().push(source.add_parcel(parcel));
        }
        let top_page = |(class, parcels)| IndexEntry { models: merging.members(class), ..source.add_tree(parcels) };
        let top_pages: Vec<IndexEntry> = by_class.into_iter().map(top_page).collect();
        source.root = match &top_pages[..] {
            [only] => only.clone(),
            several => source.add_page(several),
        };
        source
    }

    /// Returns the entry of the top page.
    fn add_tree(&mut self, mut level: Vec<IndexEntry>) -> IndexEntry {
        while level.len() > PAGE_ENTRIES {
            level = level.chunks(PAGE_ENTRIES).map(|entries| self.add_page(entries)).collect();
        }
        self.add_page(&level)
    }

    fn next_block(&self) -> Block {
        Block { offset: (self.parcels.len() + self.pages.len()) as u64, ..Block::default() }
    }

    fn add_parcel(&mut self, parcel: Parcel) -> IndexEntry {
        let block = self.next_block();
        self.parcels.push(parcel.records);
        IndexEntry { block, ..parcel.entry }
    }

    fn add_page(&mut self, entries: &[IndexEntry]) -> IndexEntry {
        let block = self.next_block();
        self.pages.push(entries.to_vec());
        IndexEntry::page(entries, block)
    }
}

impl Source for InMemory {
    fn root(&self) -> IndexEntry {
        self.root.clone()
    }

    fn page(&self, entry: &IndexEntry) -> Result<Vec<IndexEntry>, Cause> {
        Ok(self.pages[entry.block.offset as usize - self.parcels.len()].clone())
    }

    fn parcel(&self, entry: &IndexEntry) -> Result<Vec<InstanceRecord>, Cause> {
        Ok(self.parcels[entry.block.offset as usize].clone())
    }

    fn content(&self, model: usize, detail: Detail, _: &Cooker) -> Result<Content, Cause> {
        let model = &self.models[model];
        Ok(Content::Authored(match (detail, &model.low_detail, &model.shelved) {
            (Detail::Low, Some(low_detail), _) => low_detail.clone(),
            (_, _, Some(shelved)) => Arc::new((shelved.fetch)()?),
            _ => model.mesh.clone(),
        }))
    }

    fn labels(&self) -> Result<Labels, Cause> {
        Ok(self.labels.clone())
    }
}
