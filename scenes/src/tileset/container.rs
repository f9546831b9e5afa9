//! The files of a tile's content: b3dm, i3dm, pnts, cmpt and plain glTF.

use gleaner_assets::Cause;

use super::Result;
use super::feature_table::FeatureTable;

/// Of composites within composites.
const MOST_NESTING: usize = 8;
const WORD_BYTES: usize = 4;
/// A length of 32 bits is never this great, but the quote or the letters that end four bytes of JSON or "glTF" make
/// one that is. That tells the shorter headers which b3dm had before version 1.0.
const LEAST_TEXT: usize = 0x2200_0000;
const CUT: &str = "it is cut short";

/// One thing that a file draws.
pub(super) enum Piece<'a> {
    /// A b3dm or a plain glTF file.
    Batched { features: FeatureTable<'a>, gltf: &'a [u8] },
    /// An i3dm.
    Instanced { features: FeatureTable<'a>, gltf: Gltf<'a> },
    /// A pnts.
    Points,
}

/// The model of an i3dm.
pub(super) enum Gltf<'a> {
    Embedded(&'a [u8]),
    Uri(&'a str),
}

pub(super) fn pieces(bytes: &[u8]) -> Result<Vec<Piece<'_>>> {
    let mut pieces = Vec::new();
    add_pieces(bytes, 0, &mut pieces)?;
    Ok(pieces)
}

fn add_pieces<'a>(bytes: &'a [u8], nesting: usize, pieces: &mut Vec<Piece<'a>>) -> Result<()> {
    match bytes.first_chunk().ok_or(CUT)? {
        b"b3dm" => pieces.push(batched(whole(bytes)?)?),
        b"i3dm" => pieces.push(instanced(whole(bytes)?)?),
        b"pnts" => pieces.push(Piece::Points),
        b"cmpt" if nesting == MOST_NESTING => {
            return Err(Cause::too_large(format!("its composites nest more than {MOST_NESTING} deep")));
        }
        b"cmpt" => {
            let mut rest = after_words(whole(bytes)?, 4)?;
            for _ in 0..word(bytes, 3)? {
                let (inner, after) = rest.split_at_checked(word(rest, 2)?).ok_or(CUT)?;
                add_pieces(inner, nesting + 1, pieces)?;
                rest = after;
            }
        }
        [0x1f, 0x8b, ..] => return Err(Cause::unsupported("it is compressed with gzip; unpack it first")),
        _ => pieces.push(Piece::Batched { features: FeatureTable::default(), gltf: bytes }),
    }
    Ok(())
}

/// The word at this place in a header.
fn word(bytes: &[u8], place: usize) -> Result<usize> {
    Ok(u32::from_le_bytes(*bytes.as_chunks().0.get(place).ok_or(CUT)?) as usize)
}

fn after_words(bytes: &[u8], count: usize) -> Result<&[u8]> {
    Ok(bytes.get(count * WORD_BYTES..).ok_or(CUT)?)
}

/// As many bytes as the header says, if its version is known.
fn whole(bytes: &[u8]) -> Result<&[u8]> {
    match word(bytes, 1)? {
        1 => Ok(bytes.get(..word(bytes, 2)?).ok_or(CUT)?),
        version => Err(Cause::unsupported(format!("it has version {version} of its format, and only 1 is read"))),
    }
}

fn batched(bytes: &[u8]) -> Result<Piece<'_>> {
    let old_form = |header_words: usize, batch_table_bytes: usize| {
        let gltf = after_words(bytes, header_words)?.get(batch_table_bytes..).ok_or(CUT)?;
        Ok(Piece::Batched { features: FeatureTable::default(), gltf })
    };
    if word(bytes, 5)? >= LEAST_TEXT {
        // A count of features, and the batch table's length.
        old_form(5, word(bytes, 4)?)
    } else if word(bytes, 6)? >= LEAST_TEXT {
        // The lengths of the batch table's two parts, and a count of features.
        old_form(6, word(bytes, 3)?.saturating_add(word(bytes, 4)?))
    } else {
        let Body { features, payload } = Body::after(bytes, 7)?;
        Ok(Piece::Batched { features, gltf: payload })
    }
}

fn instanced(bytes: &[u8]) -> Result<Piece<'_>> {
    let Body { features, payload } = Body::after(bytes, 8)?;
    let gltf = match word(bytes, 7)? {
        0 => Gltf::Uri(str::from_utf8(payload).map_err(|_| "its URI is not UTF-8")?.trim_end_matches([' ', '\0'])),
        1 => Gltf::Embedded(payload),
        format => return Err(format!("its gltfFormat is {format}, and not 0 or 1").into()),
    };
    Ok(Piece::Instanced { features, gltf })
}

/// What follows a header, without the batch table, which only describes the features.
struct Body<'a> {
    features: FeatureTable<'a>,
    payload: &'a [u8],
}

impl<'a> Body<'a> {
    fn after(bytes: &'a [u8], header_words: usize) -> Result<Self> {
        let mut rest = after_words(bytes, header_words)?;
        let mut take_section = |place: usize| Result::Ok(rest.split_off(..word(bytes, place)?).ok_or(CUT)?);
        let features = FeatureTable::parse(take_section(3)?, take_section(4)?)?;
        take_section(5)?;
        take_section(6)?;
        Ok(Self { features, payload: rest })
    }
}
