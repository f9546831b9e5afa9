//! Writes the index as its parcels come, holding one page of each level for each class.

use std::collections::BTreeMap;

use super::index;
use super::output::Output;
use crate::catalog::{Block, Catalog, Class, IndexEntry, PAGE_ENTRIES};
use crate::error::LoadError;

#[derive(Default)]
pub(super) struct IndexWriter(BTreeMap<Class, Tree>);

/// The page that is being filled at each level, from the parcels up.
#[derive(Default)]
struct Tree(Vec<Vec<IndexEntry>>);

impl IndexWriter {
    pub fn add(&mut self, class: Class, parcel: IndexEntry, output: &mut Output) -> Result<(), LoadError> {
        self.0.entry(class).or_default().list(0, parcel, output)
    }

    /// Returns a page whose one entry is the root.
    pub fn finish(self, catalog: &Catalog, output: &mut Output) -> Result<Block, LoadError> {
        let mut top_pages = Vec::new();
        for (class, tree) in self.0 {
            top_pages.push(IndexEntry { models: catalog.merging.members(class), ..tree.finish(output)? });
        }
        if top_pages.len() != 1 {
            top_pages = vec![write_page(&top_pages, output)?];
        }
        output.block(&index::encode(&top_pages))
    }
}

impl Tree {
    /// Adds an entry to the page that is being filled at a level, and writes that page if it is then full.
    fn list(&mut self, level: usize, entry: IndexEntry, output: &mut Output) -> Result<(), LoadError> {
        self.0.resize_with(self.0.len().max(level + 1), Vec::new);
        self.0[level].push(entry);
        if self.0[level].len() == PAGE_ENTRIES {
            let page = write_page(&std::mem::take(&mut self.0[level]), output)?;
            self.list(level + 1, page, output)?;
        }
        Ok(())
    }

    /// Returns the entry of the top page.
    fn finish(mut self, output: &mut Output) -> Result<IndexEntry, LoadError> {
        let mut level = 0;
        while level + 1 < self.0.len() {
            if !self.0[level].is_empty() {
                let page = write_page(&std::mem::take(&mut self.0[level]), output)?;
                self.list(level + 1, page, output)?;
            }
            level += 1;
        }
        write_page(&self.0[level], output)
    }
}

fn write_page(entries: &[IndexEntry], output: &mut Output) -> Result<IndexEntry, LoadError> {
    let block = output.block(&index::encode(entries))?;
    if entries.is_empty() {
        // It has no bytes, and its parent must still come after it.
        output.block(&[0])?;
    }
    Ok(IndexEntry::page(entries, block))
}
