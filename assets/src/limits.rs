//! How large an input may be. `docs/limits.md` lists the same figures.

use std::io::Read;
use std::path::Path;

use glam::Vec3;

use crate::error::Cause;

/// Bytes of a map, a glTF file, or a file that one refers to; and of a glTF file's decompressed views together.
pub const FILE_BYTES: u64 = 2 << 30;
/// Bytes of a config or a shader.
pub const TEXT_BYTES: u64 = 16 << 20;
/// Texels along a side of an image.
pub const TEXTURE_SIDE: u64 = 16_384;
/// Of a glTF file's images together.
pub const TEXELS: u64 = 1 << 31;
/// Of a glTF file's meshes together, and of one model.
pub const VERTICES: u64 = 50_000_000;
/// Likewise.
pub const TRIANGLES: u64 = 100_000_000;
/// In a glTF file.
pub const INSTANCES: u64 = 16_000_000;
/// Of a coordinate or a scale. It keeps a world's cells within 32 bits, and squared lengths within a float.
pub const REACH: f32 = 1e9;

/// False too if it is not finite.
pub fn is_within_reach(position: Vec3) -> bool {
    position.abs().cmple(Vec3::splat(REACH)).all()
}

/// `what` is in the plural.
pub fn check(count: u64, limit: u64, what: &str) -> Result<(), Cause> {
    if count <= limit { Ok(()) } else { Err(Cause::too_large(format!("it has {count} {what}; the limit is {limit}"))) }
}

/// Whether the system would give this process so much more memory. A small file can unpack to more than there is.
pub fn check_memory(bytes: u64, what: &str) -> Result<(), Cause> {
    let mut trial = Vec::<u8>::new();
    let granted = trial.try_reserve_exact(bytes.try_into().unwrap_or(usize::MAX));
    std::hint::black_box(&trial);
    let mebibytes = bytes >> 20;
    let refusal = || format!("its {what} need about {mebibytes} MiB of memory, which is more than there is");
    granted.map_err(|_| Cause::too_large(refusal()))
}

/// A whole file, of no more than `limit` bytes.
pub fn read(path: &Path, limit: u64) -> Result<Vec<u8>, Cause> {
    let file = std::fs::File::open(path)?;
    let stated = file.metadata()?.len();
    check(stated, limit, "bytes")?;
    let mut bytes = Vec::with_capacity(stated as usize);
    // A pipe or a device states no length.
    file.take(limit + 1).read_to_end(&mut bytes)?;
    check(bytes.len() as u64, limit, "bytes or more")?;
    Ok(bytes)
}

/// The same as text, without its byte-order mark.
pub fn read_text(path: &Path, limit: u64) -> Result<String, Cause> {
    match encoding_rs::UTF_8.decode(&read(path, limit)?) {
        (text, _, false) => Ok(text.into()),
        (text, encoding, true) => {
            let line = 1 + text.lines().take_while(|line| !line.contains(char::REPLACEMENT_CHARACTER)).count();
            Err(format!("line {line} is not valid {}; save the file as UTF-8", encoding.name()).into())
        }
    }
}
