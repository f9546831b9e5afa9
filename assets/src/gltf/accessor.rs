//! Reads accessors of every form: any component type, normalised or not, interleaved, sparse or without a view.

use glam::Vec4;
use gltf::accessor::{DataType, Dimensions, sparse::IndexType};

use super::{Document, Result};

/// Elements in an accessor that has no view, whose count no file size vouches for.
const MAX_UNBACKED_ELEMENTS: usize = 1 << 24;

/// Missing components are 0, except the fourth, which is 1.
pub(super) fn read_vectors(document: &Document, accessor: &gltf::Accessor) -> Result<Vec<Vec4>> {
    let components = match accessor.dimensions() {
        Dimensions::Vec2 | Dimensions::Vec3 | Dimensions::Vec4 => accessor.dimensions().multiplicity(),
        other => return Err(format!("accessor {} holds {other:?}, not vectors", accessor.index())),
    };
    let (kind, normalized) = (accessor.data_type(), accessor.normalized());
    read(document, accessor, |bytes| {
        let mut vector = Vec4::W;
        for (i, component) in bytes.chunks_exact(kind.size()).enumerate().take(components) {
            vector[i] = number(component, kind, normalized);
        }
        vector
    })
}

pub(super) fn read_indices(document: &Document, accessor: &gltf::Accessor) -> Result<Vec<u32>> {
    let unsigned_type = matches!(accessor.data_type(), DataType::U8 | DataType::U16 | DataType::U32);
    if !unsigned_type || accessor.dimensions() != Dimensions::Scalar {
        return Err(format!("accessor {} is used for indices but does not hold unsigned integers", accessor.index()));
    }
    read(document, accessor, unsigned)
}

fn unsigned(bytes: &[u8]) -> u32 {
    bytes.iter().rev().fold(0, |value, &byte| value << 8 | u32::from(byte))
}

fn number(bytes: &[u8], kind: DataType, normalized: bool) -> f32 {
    let bits = unsigned(bytes);
    let (value, largest) = match kind {
        DataType::F32 => return f32::from_bits(bits),
        DataType::I8 => (f32::from(bits as i8), 127.0),
        DataType::U8 => (bits as f32, 255.0),
        DataType::I16 => (f32::from(bits as i16), 32_767.0),
        DataType::U16 => (bits as f32, 65_535.0),
        DataType::U32 => (bits as f32, u32::MAX as f32),
    };
    if normalized { (value / largest).max(-1.0) } else { value }
}

fn read<T: Clone>(document: &Document, accessor: &gltf::Accessor, decode: impl Fn(&[u8]) -> T) -> Result<Vec<T>> {
    let (size, count) = (accessor.size(), accessor.count());
    let blame = |cause: &str| format!("accessor {} {cause}", accessor.index());
    let elements = |view: &gltf::buffer::View, offset: usize, size: usize, count: usize| {
        let stride = view.stride().unwrap_or(size);
        let length = count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(size));
        let bytes = document.view(view)?.get(offset..).and_then(|rest| rest.get(..length));
        let bytes = bytes.ok_or_else(|| blame("reaches past the end of its buffer view"))?;
        Result::Ok((0..count).map(move |i| &bytes[i * stride..][..size]))
    };
    let mut values: Vec<T> = match accessor.view() {
        Some(view) => elements(&view, accessor.offset(), size, count)?.map(&decode).collect(),
        None if count > MAX_UNBACKED_ELEMENTS => {
            return Err(blame(&format!("claims {count} elements but has no data")));
        }
        None => vec![decode(&vec![0; size]); count],
    };
    if let Some(sparse) = accessor.sparse() {
        let (indices, changes) = (sparse.indices(), sparse.values());
        let index_size = match indices.index_type() {
            IndexType::U8 => 1,
            IndexType::U16 => 2,
            IndexType::U32 => 4,
        };
        let indices = elements(&indices.view(), indices.offset(), index_size, sparse.count())?;
        for (index, bytes) in indices.zip(elements(&changes.view(), changes.offset(), size, sparse.count())?) {
            *values.get_mut(unsigned(index) as usize).ok_or_else(|| blame("has a sparse index out of range"))? =
                decode(bytes);
        }
    }
    Ok(values)
}
