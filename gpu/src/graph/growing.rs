//! A buffer that lasts from frame to frame, and keeps its contents as it grows.

use bytemuck::Pod;

use super::parameters::In;
use super::recording::Graph;
use super::upload::Span;
use crate::buffer::Buffer;
use crate::error::Result;

/// An array on the GPU that takes no memory until it is first used, and then grows by a quarter at a time.
pub struct GrowingBuffer<T> {
    name: &'static str,
    buffer: Option<Buffer<T>>,
}

impl<T: Pod> GrowingBuffer<T> {
    /// An empty one.
    pub fn new(name: &'static str) -> Self {
        Self { name, buffer: None }
    }

    /// Makes room for `length` values. If that takes a copy, it is timed under `pass`.
    pub fn reserve(&mut self, graph: &mut Graph, pass: &'static str, length: usize) -> Result<Buffer<T>> {
        let buffer = match self.buffer.take() {
            Some(buffer) if buffer.len() >= length => buffer,
            Some(old) => {
                let longest = graph.device().capabilities().largest_buffer_bytes as usize / size_of::<T>();
                let grown = (old.len() * 5 / 4).min(longest);
                let new = Buffer::new(graph.device(), self.name, length.max(grown))?;
                graph.copy(pass, &old, &new);
                new
            }
            None => Buffer::new(graph.device(), self.name, length)?,
        };
        Ok(self.buffer.insert(buffer).clone())
    }

    /// Makes `values` its first values, in a pass called `pass`. Returns how many bytes that is.
    pub fn replace(&mut self, graph: &mut Graph, pass: &'static str, values: &[T]) -> Result<u64> {
        let buffer = self.reserve(graph, pass, values.len())?;
        graph.upload(pass, &buffer, &[Span { first: 0, values }])
    }

    /// As the parameter of a pass that only reads it.
    pub fn read(&self) -> In<T> {
        self.buffer.as_ref().map(Buffer::read).unwrap_or_default()
    }
}
