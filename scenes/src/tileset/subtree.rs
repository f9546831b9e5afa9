//! A subtree's file, binary or JSON: which tiles, contents and further subtrees of an implicit tileset exist.

use serde::Deserialize;

use super::Result;

const MAGIC: &[u8] = b"subt";
const HEADER_BYTES: usize = 24;
const CUT: &str = "not a valid subtree: it is cut short";

/// A bit for each of a row of things.
#[derive(Debug)]
pub(super) enum Availability {
    Constant(bool),
    Bits(Vec<u8>),
}

impl Availability {
    pub fn has(&self, index: u64) -> bool {
        match self {
            Self::Constant(all) => *all,
            Self::Bits(bytes) => bytes.get((index / 8) as usize).is_some_and(|byte| byte >> (index % 8) & 1 == 1),
        }
    }
}

#[derive(Debug)]
pub(super) struct Subtree {
    /// Level after level, and along a Z-order curve within each.
    pub tiles: Availability,
    /// Likewise, for each of a tile's contents.
    pub contents: Vec<Availability>,
    /// Of the level below its last.
    pub child_subtrees: Availability,
}

/// How many bits a subtree's rows have.
#[derive(Clone, Copy)]
pub(super) struct SubtreeShape {
    pub tiles: u64,
    pub child_subtrees: u64,
    /// Rows of contents. Any more are not read.
    pub contents: usize,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a subtree")]
struct Written {
    #[serde(default)]
    buffers: Vec<Buffer>,
    #[serde(default)]
    buffer_views: Vec<View>,
    tile_availability: WrittenAvailability,
    #[serde(default)]
    content_availability: Vec<WrittenAvailability>,
    child_subtree_availability: WrittenAvailability,
}

#[derive(Deserialize)]
struct Buffer {
    /// Without one, it is the file's own binary chunk.
    uri: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct View {
    buffer: usize,
    #[serde(default)]
    byte_offset: usize,
    byte_length: usize,
}

#[derive(Deserialize)]
struct WrittenAvailability {
    constant: Option<u8>,
    bitstream: Option<usize>,
}

impl Subtree {
    /// `read_uri` fetches a buffer that is a file of its own.
    pub fn parse(bytes: &[u8], shape: SubtreeShape, read_uri: impl Fn(&str) -> Result<Vec<u8>>) -> Result<Self> {
        let chunks = Chunks::of(bytes).ok_or(CUT)?;
        let written: Written =
            serde_json::from_slice(chunks.json).map_err(|error| format!("not a valid subtree: {error}"))?;
        let read = |availability: &WrittenAvailability, bits: u64| -> Result<Availability> {
            let view = match *availability {
                WrittenAvailability { bitstream: Some(view), .. } => view,
                WrittenAvailability { constant: Some(all), .. } => return Ok(Availability::Constant(all != 0)),
                _ => return Err("not a valid subtree: an availability has no bitstream or constant".into()),
            };
            let view = written.buffer_views.get(view).ok_or("not a valid subtree: a bitstream has no view")?;
            let buffer = written.buffers.get(view.buffer).ok_or("not a valid subtree: a view has no buffer")?;
            let external = buffer.uri.as_deref().map(&read_uri).transpose()?;
            let rest = external.as_deref().unwrap_or(chunks.binary).get(view.byte_offset..);
            let row = rest.and_then(|rest| rest.get(..view.byte_length)?.get(..bits.div_ceil(8) as usize));
            Ok(Availability::Bits(row.ok_or("not a valid subtree: a bitstream is too short for its levels")?.into()))
        };
        let contents = written.content_availability.iter().take(shape.contents);
        Ok(Self {
            tiles: read(&written.tile_availability, shape.tiles)?,
            contents: contents.map(|content| read(content, shape.tiles)).collect::<Result<_>>()?,
            child_subtrees: read(&written.child_subtree_availability, shape.child_subtrees)?,
        })
    }
}

struct Chunks<'a> {
    json: &'a [u8],
    binary: &'a [u8],
}

impl<'a> Chunks<'a> {
    /// Nothing if it is cut short.
    fn of(bytes: &'a [u8]) -> Option<Self> {
        if !bytes.starts_with(MAGIC) {
            return Some(Self { json: bytes, binary: &[] });
        }
        let length_at = |offset: usize| usize::try_from(u64::from_le_bytes(*bytes.get(offset..)?.first_chunk()?)).ok();
        let (json, rest) = bytes.get(HEADER_BYTES..)?.split_at_checked(length_at(8)?)?;
        Some(Self { json, binary: rest.get(..length_at(16)?)? })
    }
}
