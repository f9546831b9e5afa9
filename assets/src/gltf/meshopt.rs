//! EXT_meshopt_compression and KHR_meshopt_compression.

use ::meshopt::ffi;
use serde::Deserialize;

use super::Result;

pub(super) const EXTENSIONS: [&str; 2] = ["KHR_meshopt_compression", "EXT_meshopt_compression"];

/// A compressed buffer view.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Packed {
    pub buffer: usize,
    #[serde(default)]
    pub byte_offset: usize,
    pub byte_length: usize,
    byte_stride: usize,
    count: usize,
    mode: Mode,
    #[serde(default)]
    filter: Filter,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Mode {
    Attributes,
    Triangles,
    Indices,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Filter {
    #[default]
    None,
    Octahedral,
    Quaternion,
    Exponential,
    Color,
}

impl Packed {
    pub fn decoded_bytes(&self) -> usize {
        self.count.saturating_mul(self.byte_stride)
    }

    /// In words, which the filters need for their alignment.
    #[allow(unsafe_code, reason = "the safe wrappers take the stride from a type")]
    pub fn decode(&self, source: &[u8]) -> Result<Vec<u32>> {
        let Self { count, byte_stride: stride, mode, filter, .. } = *self;
        let allowed = match (mode, filter) {
            (Mode::Attributes, Filter::None | Filter::Exponential) => stride % 4 == 0 && (4..=256).contains(&stride),
            (Mode::Attributes, Filter::Octahedral | Filter::Color) => stride == 4 || stride == 8,
            (Mode::Attributes, Filter::Quaternion) => stride == 8,
            (Mode::Triangles, Filter::None) => (stride == 2 || stride == 4) && count % 3 == 0,
            (Mode::Indices, Filter::None) => stride == 2 || stride == 4,
            _ => false,
        };
        // No mode comes near this ratio, so the count is vouched for before it sizes anything.
        if !allowed || self.decoded_bytes() / 2048 > source.len() {
            return Err("its count, stride, mode and filter do not go together".into());
        }
        let mut words = vec![0u32; self.decoded_bytes().div_ceil(4)];
        let decode =
            [ffi::meshopt_decodeVertexBuffer, ffi::meshopt_decodeIndexBuffer, ffi::meshopt_decodeIndexSequence];
        let filters = [
            ffi::meshopt_decodeFilterOct,
            ffi::meshopt_decodeFilterQuat,
            ffi::meshopt_decodeFilterExp,
            ffi::meshopt_decodeFilterColor,
        ];
        // SAFETY: `words` holds `count` elements of `stride` bytes, a stride that this decoder and this filter accept.
        // The decoders are written for untrusted input, and read no more than they are given.
        unsafe {
            if decode[mode as usize](words.as_mut_ptr().cast(), count, stride, source.as_ptr(), source.len()) != 0 {
                return Err("it is damaged".into());
            }
            if let Some(filter) = (filter as usize).checked_sub(1) {
                filters[filter](words.as_mut_ptr().cast(), count, stride);
            }
        }
        Ok(words)
    }
}
