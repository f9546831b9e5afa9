//! Images: reading them, their mipmaps, sampling them on the CPU, and compressing them for the GPU.

mod color;
mod file;
mod image;
mod mips;
mod payload;
mod sample;

pub use self::image::{Encoding, Image, Payload};
pub use color::srgb;
pub(crate) use file::{Bitmap, size_of_file};
pub use payload::TextureOptions;
pub use sample::Wrap;

/// The source of this module. It is part of every cache key, so no change to it can meet a stale entry.
pub(crate) const SOURCE: &[&str] = &[
    include_str!("color.rs"),
    include_str!("file.rs"),
    include_str!("image.rs"),
    include_str!("mips.rs"),
    include_str!("mod.rs"),
    include_str!("payload.rs"),
    include_str!("sample.rs"),
];
