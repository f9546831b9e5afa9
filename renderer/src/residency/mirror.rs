//! A buffer that mirrors one of the world's columns.

use std::ops::Range;

use bytemuck::Pod;
use gleaner_gpu::{Buffer, Graph, GrowingBuffer, In, Over, Span};
use gleaner_layout::words_of;
use gleaner_shaders::residency::Scatter;
use gleaner_world::{Changes, Column, Revision};

use super::UPLOAD;
use crate::error::Result;

/// A copy has a cost for each range. With more ranges than this, the short ones are scattered by a shader instead.
const MOST_RANGES: usize = 64;
/// In values.
const SHORT_RANGE: usize = 16;

/// It keeps its own record of what it has uploaded, so any number can follow one column.
pub(crate) struct Mirror<T> {
    buffer: GrowingBuffer<T>,
    revision: Option<Revision>,
    count: u32,
}

impl<T: Pod + PartialEq> Mirror<T> {
    pub fn new(name: &'static str) -> Self {
        Self { buffer: GrowingBuffer::new(name), revision: None, count: 0 }
    }

    /// Uploads the column's changes, or all of it the first time. Returns how many bytes that is.
    pub fn update(&mut self, graph: &mut Graph, column: &Column<T>) -> Result<u64> {
        let values = column.values();
        self.count = values.len() as u32;
        let last = self.revision.replace(column.revision());
        let Some(Changes { records, mut ranges }) = last.and_then(|revision| column.changes_since(revision)) else {
            return Ok(self.buffer.replace(graph, UPLOAD, values)?);
        };
        let buffer = self.buffer.reserve(graph, UPLOAD, values.len())?;
        let mut bytes = scatter(graph, &buffer, records)?;
        if ranges.len() > MOST_RANGES {
            bytes += scatter(graph, &buffer, &take_short_ranges(values, &mut ranges))?;
        }
        let span = |range: Range<u32>| {
            let first = range.start as usize;
            Span { first, values: &values[first..range.end as usize] }
        };
        let spans: Vec<Span<T>> = ranges.into_iter().map(span).collect();
        Ok(bytes + graph.upload(UPLOAD, &buffer, &spans)?)
    }

    pub fn read(&self) -> In<T> {
        self.buffer.read()
    }

    /// How many values the column had.
    pub fn count(&self) -> u32 {
        self.count
    }
}

/// Takes the short ones out of `ranges`, and returns the index and the words of each of their `values`.
fn take_short_ranges<T: Pod>(values: &[T], ranges: &mut Vec<Range<u32>>) -> Vec<u32> {
    let record_words = 1 + words_of::<T>();
    let mut records: Vec<u32> = Vec::with_capacity(ranges.len() * record_words);
    ranges.retain(|range| {
        if range.len() >= SHORT_RANGE {
            return true;
        }
        for index in range.clone() {
            records.push(index);
            records.extend_from_slice(bytemuck::cast_slice(std::slice::from_ref(&values[index as usize])));
        }
        false
    });
    records
}

/// Uploads indices and values together, and has a shader put each value in its place. Returns how many bytes that is.
fn scatter<T: Pod>(graph: &mut Graph, to: &Buffer<T>, records: &[u32]) -> Result<u64> {
    let record_count = (records.len() / (1 + words_of::<T>())) as u32;
    if record_count > 0 {
        let pass = Scatter {
            records: graph.stage("changed values", records)?.read(),
            array: to.as_words().write_part(),
            record_count,
            words_per_value: words_of::<T>() as u32,
        };
        graph.compute(UPLOAD, Over::items(record_count), &pass)?;
    }
    Ok(size_of_val(records) as u64)
}
