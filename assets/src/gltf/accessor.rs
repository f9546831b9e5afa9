//! Reads accessors of every form: any component type, normalised or not, interleaved, sparse or without a view.

use glam::{Mat4, Vec4};
use gltf::accessor::{DataType, Dimensions, sparse::IndexType};
use rustc_hash::FxHashMap;

use super::Result;
use super::document::Document;
use crate::error::Cause;

/// Elements in an accessor that has no view, whose count no file size vouches for.
const MAX_UNBACKED_ELEMENTS: usize = 1 << 22;

/// An accessor whose bounds have been checked. Elements are decoded when they are asked for, because many primitives
/// may each use a few of one large accessor's.
pub(super) struct Elements<'a> {
    stored: Option<Strided<'a>>,
    sparse: FxHashMap<usize, &'a [u8]>,
    kind: DataType,
    normalized: bool,
    size: usize,
    pub count: usize,
}

struct Strided<'a> {
    bytes: &'a [u8],
    stride: usize,
    size: usize,
}

impl<'a> Strided<'a> {
    fn get(&self, index: usize) -> &'a [u8] {
        &self.bytes[index * self.stride..][..self.size]
    }
}

impl<'a> Elements<'a> {
    pub fn vectors(document: &'a Document, accessor: &gltf::Accessor) -> Result<Self> {
        match accessor.dimensions() {
            Dimensions::Vec2 | Dimensions::Vec3 | Dimensions::Vec4 => Self::new(document, accessor),
            other => Err(format!("accessor {} holds {other:?}, not vectors", accessor.index()).into()),
        }
    }

    pub fn matrices(document: &'a Document, accessor: &gltf::Accessor) -> Result<Self> {
        match (accessor.dimensions(), accessor.data_type()) {
            (Dimensions::Mat4, DataType::F32) => Self::new(document, accessor),
            _ => Err(format!("accessor {} does not hold 4 × 4 matrices of floats", accessor.index()).into()),
        }
    }

    /// Of scalars, or of vectors of one length.
    pub fn shaped(document: &'a Document, accessor: &gltf::Accessor, dimensions: Dimensions) -> Result<Self> {
        match accessor.dimensions() {
            found if found == dimensions => Self::new(document, accessor),
            other => Err(format!("accessor {} holds {other:?}, not {dimensions:?}", accessor.index()).into()),
        }
    }

    fn new(document: &'a Document, accessor: &gltf::Accessor) -> Result<Self> {
        let size = accessor.size();
        let count = accessor.count();
        let fault = |text: &str| Cause::malformed(format!("accessor {} {text}", accessor.index()));
        let strided = |view: &gltf::buffer::View, offset: usize, size: usize, count: usize| {
            let stride = view.stride().unwrap_or(size);
            let length = count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(size));
            let bytes = document.view(view)?.get(offset..).and_then(|rest| rest.get(..length));
            Result::Ok(Strided {
                bytes: bytes.ok_or_else(|| fault("reaches past the end of its buffer view"))?,
                stride,
                size,
            })
        };
        let stored = accessor.view().map(|view| strided(&view, accessor.offset(), size, count)).transpose()?;
        if stored.is_none() && count > MAX_UNBACKED_ELEMENTS {
            return Err(fault(&format!("claims {count} elements but has no data")));
        }
        let mut sparse = FxHashMap::default();
        if let Some(changes) = accessor.sparse() {
            let indices = changes.indices();
            let values = changes.values();
            let index_size = match indices.index_type() {
                IndexType::U8 => 1,
                IndexType::U16 => 2,
                IndexType::U32 => 4,
            };
            let indices = strided(&indices.view(), indices.offset(), index_size, changes.count())?;
            let values = strided(&values.view(), values.offset(), size, changes.count())?;
            sparse.extend((0..changes.count()).map(|i| (unsigned(indices.get(i)) as usize, values.get(i))));
            if sparse.keys().any(|&index| index >= count) {
                return Err(fault("has a sparse index out of range"));
            }
        }
        Ok(Self { stored, sparse, kind: accessor.data_type(), normalized: accessor.normalized(), size, count })
    }

    fn bytes(&self, index: usize) -> &[u8] {
        let stored = || self.stored.as_ref().map_or(&[0; 64][..self.size], |stored| stored.get(index));
        self.sparse.get(&index).copied().unwrap_or_else(stored)
    }

    /// `index` is below the count. Missing components are 0, except the fourth, which is 1.
    pub fn vector(&self, index: usize) -> Vec4 {
        let mut vector = Vec4::W;
        for (i, component) in self.bytes(index).chunks_exact(self.kind.size()).enumerate() {
            vector[i] = fraction(number(component, self.kind), self.kind, self.normalized);
        }
        vector
    }

    /// `index` is below the count.
    pub fn matrix(&self, index: usize) -> Mat4 {
        Mat4::from_cols_array(&std::array::from_fn(|i| number(&self.bytes(index)[4 * i..][..4], self.kind)))
    }
}

pub(super) fn read_indices(document: &Document, accessor: &gltf::Accessor) -> Result<Vec<u32>> {
    let unsigned_type = matches!(accessor.data_type(), DataType::U8 | DataType::U16 | DataType::U32);
    if !unsigned_type || accessor.dimensions() != Dimensions::Scalar {
        return Err(
            format!("accessor {} is used for indices but does not hold unsigned integers", accessor.index()).into()
        );
    }
    let elements = Elements::new(document, accessor)?;
    Ok((0..elements.count).map(|i| unsigned(elements.bytes(i))).collect())
}

fn unsigned(bytes: &[u8]) -> u32 {
    bytes.iter().rev().fold(0, |value, &byte| value << 8 | u32::from(byte))
}

fn number(bytes: &[u8], kind: DataType) -> f32 {
    match (kind, unsigned(bytes)) {
        (DataType::F32, bits) => f32::from_bits(bits),
        (DataType::I8, bits) => f32::from(bits as i8),
        (DataType::I16, bits) => f32::from(bits as i16),
        (_, bits) => bits as f32,
    }
}

/// What a stored number stands for.
pub(super) fn fraction(value: f32, kind: DataType, normalized: bool) -> f32 {
    let largest = match kind {
        DataType::I8 => 127.0,
        DataType::U8 => 255.0,
        DataType::I16 => 32_767.0,
        DataType::U16 => 65_535.0,
        DataType::U32 => u32::MAX as f32,
        DataType::F32 => return value,
    };
    if normalized { (value / largest).max(-1.0) } else { value }
}
