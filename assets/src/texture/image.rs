//! An image as authored. One that came from a file is held as that file's bytes, and decoded when it is needed.

use std::hash::{Hash, Hasher};
use std::sync::{Arc, LazyLock, Mutex, OnceLock, PoisonError, Weak};

use glam::Vec4;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_128;

use super::color;
use super::encoding::Encoding;
use super::file::Bitmap;
use super::format::MipFormat;
use super::mips::Mips;
use crate::error::Cause;

/// Texels that an image's mean colour is estimated from.
const SAMPLES: usize = 128;
/// What is known of files is forgotten when there are more than this many.
const MOST_KNOWN_FILES: usize = 1 << 16;

/// What one look at all the texels tells.
struct Summary {
    size: [u32; 2],
    least_alpha: u8,
    digest: u128,
    samples: [[u8; 4]; SAMPLES],
}

impl Summary {
    fn of(size: [u32; 2], texels: &[[u8; 4]]) -> Self {
        let mut random = fastrand::Rng::with_seed(0);
        Self {
            size,
            least_alpha: texels.iter().map(|texel| texel[3]).min().unwrap_or(u8::MAX),
            digest: xxh3_128(texels.as_flattened()),
            samples: std::array::from_fn(|_| texels[random.usize(..texels.len())]),
        }
    }
}

/// A file that has been met before, perhaps in another model. It is looked at once, and held once.
#[derive(Default)]
struct KnownFile {
    summary: Arc<OnceLock<Result<Arc<Summary>, Cause>>>,
    bytes: Weak<Vec<u8>>,
}

/// By the hash of their bytes.
static KNOWN_FILES: LazyLock<Mutex<FxHashMap<u128, KnownFile>>> = LazyLock::new(Mutex::default);

#[derive(Clone)]
enum Texels {
    Decoded(Arc<Mips>),
    File(Arc<Vec<u8>>),
}

/// RGBA bytes, and what they mean.
pub struct Image {
    summary: Arc<Summary>,
    encoding: Encoding,
    texels: Texels,
}

impl Image {
    /// Builds the mipmaps of `texels`, which are row after row.
    ///
    /// # Panics
    /// If there are none, or not `size[0]` × `size[1]`.
    pub fn new(size: [u32; 2], texels: Vec<[u8; 4]>, encoding: Encoding) -> Self {
        assert!(!texels.is_empty() && texels.len() == size[0] as usize * size[1] as usize, "wrong number of texels");
        let summary = Arc::new(Summary::of(size, &texels));
        Self { summary, encoding, texels: Texels::Decoded(Arc::new(Mips::build(size, texels, encoding))) }
    }

    /// From the bytes of an image file. It fails if they cannot be decoded.
    pub fn from_file(file: &[u8], encoding: Encoding) -> Result<Self, Cause> {
        let hash = xxh3_128(file);
        let files = || KNOWN_FILES.lock().unwrap_or_else(PoisonError::into_inner);
        let mut known_files = files();
        if known_files.len() > MOST_KNOWN_FILES {
            known_files.clear();
        }
        let known = known_files.entry(hash).or_default();
        let bytes = known.bytes.upgrade().unwrap_or_else(|| Arc::new(file.to_vec()));
        known.bytes = Arc::downgrade(&bytes);
        let summary = known.summary.clone();
        drop(known_files);

        let summarise = || Bitmap::decode(file).map(|bitmap| Arc::new(Summary::of(bitmap.size, &bitmap.texels)));
        // It may have failed for want of memory, so a failure is not remembered.
        let summary = summary.get_or_init(summarise).clone().inspect_err(|_| drop(files().remove(&hash)))?;
        Ok(Self { summary, encoding, texels: Texels::File(bytes) })
    }

    /// The same texels with another meaning, and so with other mipmaps.
    pub(crate) fn with_encoding(&self, encoding: Encoding) -> Self {
        match &self.texels {
            Texels::Decoded(mips) => Self::new(self.size(), mips.levels()[0].clone(), encoding),
            Texels::File(_) => Self { summary: self.summary.clone(), encoding, texels: self.texels.clone() },
        }
    }

    /// Width and height.
    pub fn size(&self) -> [u32; 2] {
        self.summary.size
    }

    /// What the bytes mean.
    pub fn encoding(&self) -> Encoding {
        self.encoding
    }

    /// Of all mips, uncompressed.
    pub fn bytes(&self) -> u64 {
        MipFormat::Rgba.bytes_from(self.size(), 0)
    }

    /// Equal for equal images.
    pub fn digest(&self) -> u128 {
        xxh3_128(format!("{self:?}").as_bytes())
    }

    /// This is slow for one that came from a file. It uses no other thread, so it may be called under a lock.
    pub(crate) fn mips(&self) -> Arc<Mips> {
        match &self.texels {
            Texels::Decoded(mips) => mips.clone(),
            Texels::File(file) => {
                let bitmap = Bitmap::decode_again(self.size(), file).expect("the file was decoded when it was read");
                Arc::new(Mips::build(bitmap.size, bitmap.texels, self.encoding))
            }
        }
    }

    /// The one that it came from.
    pub(super) fn file(&self) -> Option<&[u8]> {
        if let Texels::File(file) = &self.texels { Some(file) } else { None }
    }

    pub(crate) fn least_alpha(&self) -> f32 {
        f32::from(self.summary.least_alpha) / 255.0
    }

    /// Roughly, the linear colour of what shows, and how much does.
    pub(super) fn mean(&self) -> Vec4 {
        let mut sum = Vec4::ZERO;
        for texel in self.summary.samples {
            let value = color::decode(texel, self.encoding != Encoding::Linear);
            let shown = match self.encoding {
                Encoding::Cutout(cutoff) => f32::from(texel[3] >= cutoff),
                Encoding::Blend => value.w,
                Encoding::Linear | Encoding::Srgb => 1.0,
            };
            sum += value.with_w(1.0) * shown;
        }
        (sum / sum.w.max(1e-6)).with_w(sum.w / SAMPLES as f32)
    }
}

impl std::fmt::Debug for Image {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "Image({:?}, {:?}, {:032x})", self.size(), self.encoding, self.summary.digest)
    }
}

impl PartialEq for Image {
    fn eq(&self, other: &Self) -> bool {
        self.size() == other.size() && self.encoding == other.encoding && self.summary.digest == other.summary.digest
    }
}

impl Eq for Image {}

impl Hash for Image {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.summary.digest.hash(state);
    }
}
