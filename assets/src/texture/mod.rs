//! Images: reading them, their mipmaps, sampling them on the CPU, and making them ready for the GPU.

mod bc7;
mod color;
mod cooked;
mod encoding;
mod file;
mod format;
mod image;
mod mips;
mod recent;
mod sample;
mod stored;
mod wrap;

pub use self::image::Image;
pub use color::srgb;
pub(crate) use color::{decode_color, encode_color};
pub use cooked::{CookedImage, ImageFacts, TextureOptions};
pub use encoding::Encoding;
pub(crate) use file::{Bitmap, size_of_file};
pub use format::MipFormat;
pub(crate) use mips::Mips;
pub use mips::{mip_count, mip_size};
pub(crate) use recent::RecentImages;
pub use stored::StoredMips;
pub use wrap::Wrap;

/// The source of this module. It is part of every cache key, so no change to it can meet a stale entry.
pub(crate) const SOURCE: &[&str] = &[
    include_str!("bc7.rs"),
    include_str!("color.rs"),
    include_str!("cooked.rs"),
    include_str!("encoding.rs"),
    include_str!("file.rs"),
    include_str!("format.rs"),
    include_str!("image.rs"),
    include_str!("mips.rs"),
    include_str!("mod.rs"),
    include_str!("recent.rs"),
    include_str!("sample.rs"),
    include_str!("stored.rs"),
    include_str!("wrap.rs"),
];
