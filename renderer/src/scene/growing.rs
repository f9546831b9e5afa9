//! A buffer that keeps its contents as it grows, and mirrors a column.

use std::ops::Range;

use bytemuck::Pod;
use gleaner_layout::Push;
use gleaner_world::{Column, Revision};

use crate::Result;
use crate::gpu::{Buffer, Commands, Memory, Pipelines, Program};

/// A copy has a cost for each range. With more ranges than this, the short ones are scattered by a shader instead.
const MOST_RANGES: usize = 64;
/// In values.
const SHORT_RANGE: usize = 16;

#[derive(Default)]
pub(crate) struct Growing(Option<Buffer>, pub Option<Revision>);

impl Growing {
    pub fn reserve(&mut self, commands: &mut Commands, bytes: usize) -> Result<&Buffer> {
        let buffer = match self.0.take() {
            Some(buffer) if buffer.size >= bytes as u64 => buffer,
            None => Buffer::new(commands.device(), bytes as u64, Memory::GpuOnly)?,
            Some(old) => {
                let size = (old.size * 5 / 4).max(bytes as u64).next_multiple_of(16);
                let new = Buffer::new(commands.device(), size, Memory::GpuOnly);
                if let Ok(new) = &new {
                    commands.barrier();
                    commands.copy(&old, new);
                    commands.barrier();
                }
                commands.retire(old);
                new?
            }
        };
        Ok(self.0.insert(buffer))
    }

    /// Gives it exactly this size, and no defined contents if that is new. At 0 it is freed. Returns its address.
    pub fn fit<T: From<u64>>(&mut self, commands: &mut Commands, bytes: u64) -> Result<T> {
        if self.0.as_ref().map_or(0, |buffer| buffer.size) != bytes.next_multiple_of(16) {
            commands.retire(self.0.take());
            self.0 = (bytes > 0)
                .then(|| Buffer::new(commands.device(), bytes.next_multiple_of(16), Memory::GpuOnly))
                .transpose()?;
        }
        Ok(self.address())
    }

    /// The same, and fills it with zeros.
    pub fn fit_cleared<T: From<u64>>(&mut self, commands: &mut Commands, bytes: u64) -> Result<T> {
        self.fit(commands, bytes).inspect(|_| self.0.iter().for_each(|buffer| commands.clear(buffer)))
    }

    /// Replaces the contents.
    pub fn write<T: Pod>(&mut self, commands: &mut Commands, values: &[T]) -> Result<u64> {
        let buffer = self.reserve(commands, size_of_val(values))?;
        commands.upload_all(buffer, 0, bytemuck::cast_slice(values))
    }

    /// Uploads the column's changes, or all of it the first time. Returns how many bytes.
    pub fn mirror<T: Pod + PartialEq>(
        &mut self,
        commands: &mut Commands,
        pipelines: &mut Pipelines,
        column: &Column<T>,
    ) -> Result<u64> {
        let last = self.1.replace(column.revision()).filter(|_| self.0.is_some());
        let values = column.values();
        let Some(mut ranges) = last.and_then(|revision| column.changed_since(revision)) else {
            return self.write(commands, values);
        };
        let buffer = self.reserve(commands, size_of_val(values))?;
        let (mut records, mut count) = (Vec::<u32>::new(), 0);
        if ranges.len() > MOST_RANGES {
            for index in ranges.extract_if(.., |range| range.len() < SHORT_RANGE).flatten() {
                records.push(index);
                records.extend_from_slice(bytemuck::cast_slice(&values[index as usize..][..1]));
                count += 1;
            }
        }
        if count > 0 {
            let source = commands.stage(bytemuck::cast_slice(&records))?;
            let push = Push {
                level: size_of::<T>() as u32 / 4,
                count,
                source,
                destination: buffer.address,
                ..Push::default()
            };
            commands.bind(pipelines, Program::Compute(&gleaner_shaders::SCATTER, [0; 2]), &push)?;
            commands.dispatch_items(count);
        }
        let in_bytes = |range: Range<u32>| range.start as usize * size_of::<T>()..range.end as usize * size_of::<T>();
        let copied = commands.upload(
            buffer,
            0,
            bytemuck::cast_slice(values),
            &ranges.into_iter().map(in_bytes).collect::<Vec<_>>(),
        )?;
        Ok(copied + size_of_val(&records[..]) as u64)
    }

    pub fn buffer(&self) -> Option<&Buffer> {
        self.0.as_ref()
    }

    pub fn address<T: From<u64>>(&self) -> T {
        self.0.as_ref().map_or(0, |buffer| buffer.address).into()
    }
}
