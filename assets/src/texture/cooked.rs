//! An image whose mips can be read, ready for the GPU, whenever they are needed. It holds none of them.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use super::color::encode_color;
use super::encoding::Encoding;
use super::format::MipFormat;
use super::image::Image;
use super::mips::{mip_count, mip_size};
use super::stored::{self, Found, StoredMips};
use crate::cache::{Cache, Key, Kind};
use crate::error::{Cause, FileError};
use crate::limits;
use crate::store::{Extent, Store};

/// Of 256 × 256 texels with their mips. Palettes and pixel art are this small, and a block cannot hold their colours.
const NEVER_COMPRESSED_BYTES: u64 = 256 * 256 * 16 / 3;

/// Changes whenever the code that makes mips does.
static MAKER: LazyLock<Xxh3> = LazyLock::new(|| {
    let mut hasher = Xxh3::new();
    hasher.update(env!("CARGO_PKG_VERSION").as_bytes());
    for source in super::SOURCE {
        hasher.update(source.as_bytes());
    }
    hasher
});

/// How images are made ready.
#[derive(Clone, Copy, Debug, Hash)]
pub struct TextureOptions {
    /// To a byte a texel, unless they are small.
    pub compress: bool,
    /// Larger mips are left out.
    pub max_side: u32,
}

impl TextureOptions {
    /// Whole and uncompressed.
    pub const PLAIN: Self = Self { compress: false, max_side: u32::MAX };
}

/// What is known of an image without reading it. A packed world stores this as JSON, whose keys are fixed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
pub struct ImageFacts {
    /// Of mip 0.
    pub size: [u32; 2],
    /// What its bytes mean.
    pub encoding: Encoding,
    /// Whether it has an alpha that is used.
    pub has_alpha: bool,
    /// Roughly its mean: the square roots of red, green and blue, and then alpha.
    pub mean: [u8; 4],
    /// Equal for equal images.
    pub digest: [u64; 2],
}

#[derive(Debug)]
enum Origin {
    Authored(Arc<Image>),
    Packed(StoredMips),
}

/// An image as a cooked model has it.
#[derive(Debug)]
pub struct CookedImage {
    facts: ImageFacts,
    options: TextureOptions,
    origin: Origin,
    cache: Option<Arc<Cache>>,
}

impl CookedImage {
    pub(crate) fn of(image: &Arc<Image>, options: TextureOptions, cache: Option<Arc<Cache>>) -> Self {
        let facts = ImageFacts {
            size: image.size(),
            encoding: image.encoding(),
            has_alpha: matches!(image.encoding(), Encoding::Cutout(_) | Encoding::Blend) && image.least_alpha() < 1.0,
            mean: encode_color(image.mean()).to_le_bytes(),
            digest: bytemuck::cast(image.digest()),
        };
        Self { facts, options, origin: Origin::Authored(image.clone()), cache }
    }

    pub(crate) fn packed(
        facts: ImageFacts,
        mips: StoredMips,
        options: TextureOptions,
        cache: Option<Arc<Cache>>,
    ) -> Result<Self, Cause> {
        if facts.size.iter().any(|&side| !(1..=limits::TEXTURE_SIDE).contains(&side.into())) {
            return Err("an image's size is out of range".into());
        }
        Ok(Self { facts, options, origin: Origin::Packed(mips), cache })
    }

    /// As it was authored.
    pub fn facts(&self) -> &ImageFacts {
        &self.facts
    }

    /// Equal for images that draw alike, which the GPU then holds once.
    pub fn digest(&self) -> u128 {
        let stored_format = self.stored_mips().map(|mips| mips.format);
        let mut hasher = Xxh3::new();
        std::hash::Hash::hash(&(self.facts, self.options, stored_format), &mut hasher);
        hasher.digest128()
    }

    /// The finest mip that is to be used, where no side can be longer than `longest_side`.
    pub fn finest_mip(&self, longest_side: u32) -> u32 {
        let most = self.options.max_side.min(longest_side).max(1);
        (0..).find(|&level| mip_size(self.facts.size, level).iter().all(|&side| side <= most)).unwrap_or(0)
    }

    /// The one that it should have on a device that samples blocks.
    pub fn format(&self) -> MipFormat {
        match self.options.compress && MipFormat::Rgba.bytes_from(self.facts.size, 0) > NEVER_COMPRESSED_BYTES {
            false => MipFormat::Rgba,
            true if self.facts.has_alpha => MipFormat::Bc3,
            true => MipFormat::Bc7,
        }
    }

    /// Where its pages lie, if it is a packed world's.
    pub fn stored_mips(&self) -> Option<&StoredMips> {
        if let Origin::Packed(mips) = &self.origin { Some(mips) } else { None }
    }

    /// About how much memory a read from mip `first` takes while it runs.
    pub fn reading_bytes(&self, first: u32) -> u64 {
        MipFormat::Rgba.bytes_from(self.facts.size, if self.stored_mips().is_some() { first } else { 0 })
    }

    /// Mip `first` and all coarser ones. It may be slow, so it belongs in a job.
    pub fn read(&self, first: u32, format: MipFormat) -> Result<Vec<Vec<u8>>, FileError> {
        match &self.origin {
            Origin::Authored(image) => Ok(self.make(image, first, format)),
            Origin::Packed(mips) => self.read_packed(mips, first, format).map_err(|cause| self.damaged(mips, cause)),
        }
    }

    /// Reads a packed world's pages of it, to see whether they are whole.
    pub fn check(&self) -> Result<(), FileError> {
        let Some(mips) = self.stored_mips() else { return Ok(()) };
        mips.read(self.facts.size, 0).map(drop).map_err(|cause| self.damaged(mips, cause))
    }

    /// Its pages for a packed world, and their format.
    pub fn encode(&self) -> Result<(Vec<u8>, MipFormat), FileError> {
        match &self.origin {
            Origin::Authored(image) => Ok((stored::encode_compactly(image, self.format()), self.format())),
            Origin::Packed(StoredMips { extent, format }) => {
                // Damage must not pass into a new file unreported.
                self.check()?;
                Ok((extent.read(0, extent.length).map_err(|cause| FileError::new(extent.path(), cause))?, *format))
            }
        }
    }

    fn damaged(&self, mips: &StoredMips, cause: Cause) -> FileError {
        let [width, height] = self.facts.size;
        FileError::new(mips.extent.path(), cause.within(format_args!("a {width} × {height} image is damaged")))
    }

    fn read_packed(&self, stored: &StoredMips, first: u32, format: MipFormat) -> Result<Vec<Vec<u8>>, Cause> {
        let size = self.facts.size;
        let Found { mips: coarse, file } = stored.read(size, first)?;
        let first_stored = mip_count(size) - coarse.len() as u32;
        let mut mips = Vec::new();
        if let Some(file) = file {
            let image = Image::from_file(&file, self.facts.encoding)?;
            if image.size() != size {
                return Err("its file has another size".into());
            }
            mips = self.make(&image, first, format);
            mips.truncate((first_stored - first) as usize);
        }
        let convert = |(level, mip): (u32, Vec<u8>)| stored.format.convert(mip_size(size, level), mip, format);
        mips.extend((first_stored..).zip(coarse).map(convert));
        Ok(mips)
    }

    /// Blocks are kept in the cache. Plain texels would be read from it no faster than they are decoded.
    fn make(&self, image: &Image, first: u32, format: MipFormat) -> Vec<Vec<u8>> {
        let encode_from = |first: u32| -> Vec<Vec<u8>> {
            let mips = image.mips();
            (first as usize..mips.levels().len()).map(|level| stored::encode_mip(&mips, level, format)).collect()
        };
        let Some(cache) = self.cache.as_ref().filter(|_| format != MipFormat::Rgba) else { return encode_from(first) };
        let mut hasher = MAKER.clone();
        hasher.update(&image.digest().to_le_bytes());
        let key = Key { hash: hasher.digest128(), kind: Kind::Texture };
        let read = |path: &Path| {
            let found = StoredMips { extent: Extent::whole(Store::open(path)?), format }.read(image.size(), first)?;
            if found.file.is_none() { Ok(found.mips) } else { Err("it lacks a mip".into()) }
        };
        cache.get(key, read).unwrap_or_else(|| {
            let mut mips = encode_from(0);
            cache.insert(key, &[&stored::encode_whole(&mips)]);
            mips.split_off(first as usize)
        })
    }
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use super::*;

    const COMPRESSED: TextureOptions = TextureOptions { compress: true, max_side: 100 };

    fn grainy(format: image::ImageFormat) -> (Arc<Image>, usize) {
        let mut random = fastrand::Rng::with_seed(1);
        let picture = image::RgbImage::from_fn(520, 300, |x, y| [x as u8 / 2, y as u8 / 2, random.u8(..40)].into());
        let mut file = Vec::new();
        picture.write_to(&mut Cursor::new(&mut file), format).unwrap();
        (Arc::new(Image::from_file(&file, Encoding::Srgb).unwrap()), file.len())
    }

    #[test]
    fn a_palette_is_not_compressed_and_a_large_image_is_capped() {
        let palette = Arc::new(Image::new([256; 2], vec![[9; 4]; 256 * 256], Encoding::Srgb));
        assert_eq!(CookedImage::of(&palette, COMPRESSED, None).format(), MipFormat::Rgba);
        let large = CookedImage::of(&grainy(image::ImageFormat::Png).0, COMPRESSED, None);
        assert_eq!(large.format(), MipFormat::Bc7);
        assert_eq!([large.finest_mip(4096), large.finest_mip(40)], [3, 4]);
    }

    #[test]
    fn mips_are_the_same_from_the_file_the_cache_and_a_packed_world_which_keeps_a_jpeg_small() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Arc::new(Cache::new(folder.path().into(), u64::MAX));
        for file_format in [image::ImageFormat::Png, image::ImageFormat::Jpeg] {
            let (image, file_bytes) = grainy(file_format);
            let authored = CookedImage::of(&image, COMPRESSED, None);
            let (bytes, format) = authored.encode().unwrap();
            assert!(bytes.len() < file_bytes * 3 / 2, "{} of {file_bytes}", bytes.len());
            let stored = StoredMips { extent: Extent::whole(Store::in_memory("a".as_ref(), bytes)), format };
            let packed = CookedImage::packed(authored.facts, stored, COMPRESSED, None).unwrap();
            let cached = CookedImage::of(&image, COMPRESSED, Some(cache.clone()));
            for first in [4, 0, 9] {
                let expected = authored.read(first, format).unwrap();
                assert_eq!(expected.len() as u32, 10 - first);
                assert!([&packed, &cached].iter().all(|other| other.read(first, format).unwrap() == expected));
            }
        }
        assert_eq!(folder.path().read_dir().unwrap().count(), 2);
    }
}
