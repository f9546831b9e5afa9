//! Where cooked bytes lie, and the compressed, checksummed pages that they are cut into.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use bytemuck::{Pod, Zeroable};
use xxhash_rust::xxh3::xxh3_64;

use crate::error::Cause;

const _: () = assert!(cfg!(target_endian = "little"), "the formats are little-endian");

const ZSTD_LEVEL: i32 = 3;

#[derive(Debug)]
enum Medium {
    Memory(Vec<u8>),
    /// It is read and not mapped: a mapped file that another process truncates would end this one.
    File(Mutex<File>),
}

/// A file, or a copy of one in memory, that any thread can read at any place.
#[derive(Debug)]
pub struct Store {
    path: PathBuf,
    medium: Medium,
    length: u64,
    /// Each read takes as long as it would at this rate, to measure what a slow disk does.
    pub bytes_per_second: Option<u64>,
}

impl Store {
    /// The file stays open for as long as the store lives.
    pub fn open(path: &Path) -> std::io::Result<Self> {
        let file = File::open(path)?;
        let length = file.metadata()?.len();
        Ok(Self { path: path.into(), medium: Medium::File(Mutex::new(file)), length, bytes_per_second: None })
    }

    /// `path` is for messages.
    pub fn in_memory(path: &Path, bytes: Vec<u8>) -> Self {
        Self { path: path.into(), length: bytes.len() as u64, medium: Medium::Memory(bytes), bytes_per_second: None }
    }

    /// In bytes, when it was opened.
    pub fn length(&self) -> u64 {
        self.length
    }

    /// Allocates nothing unless the bytes are there.
    pub fn read(&self, offset: u64, length: u64) -> Result<Vec<u8>, Cause> {
        let cut_short = || Cause::malformed("it lies beyond the end of the file");
        if offset.saturating_add(length) > self.length {
            return Err(cut_short());
        }
        let file = match &self.medium {
            Medium::Memory(bytes) => return Ok(bytes[offset as usize..][..length as usize].to_vec()),
            Medium::File(file) => file,
        };
        let mut bytes = Vec::with_capacity(length as usize);
        let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(offset))?;
        (&mut *file).take(length).read_to_end(&mut bytes)?;
        if let Some(rate) = self.bytes_per_second {
            std::thread::sleep(Duration::from_secs_f64(length as f64 / rate.max(1) as f64));
        }
        if bytes.len() as u64 == length { Ok(bytes) } else { Err(cut_short()) }
    }
}

/// A run of a store's bytes.
#[derive(Clone, Debug)]
pub struct Extent {
    /// What holds it.
    pub store: Arc<Store>,
    /// Its first byte.
    pub offset: u64,
    /// In bytes.
    pub length: u64,
}

impl Extent {
    /// All of a store.
    pub fn whole(store: Store) -> Self {
        Self { length: store.length, store: Arc::new(store), offset: 0 }
    }

    /// The store's, for messages.
    pub fn path(&self) -> &Path {
        &self.store.path
    }

    /// `offset` counts from the start of the extent.
    pub fn read(&self, offset: u64, length: u64) -> Result<Vec<u8>, Cause> {
        if offset.saturating_add(length) > self.length {
            return Err("it lies beyond the end of its place in the file".into());
        }
        self.store.read(self.offset.saturating_add(offset), length)
    }
}

/// What is needed to check and unpack one page.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(crate) struct Seal {
    checksum: u64,
    /// Of the page as it is stored.
    pub length: u32,
    unpacked_length: u32,
}

/// A compressed page.
#[derive(Default)]
pub(crate) struct Sealed {
    pub seal: Seal,
    pub bytes: Vec<u8>,
}

impl Sealed {
    pub fn of(unpacked: &[u8]) -> Self {
        let mut bytes = zstd::bulk::compress(unpacked, ZSTD_LEVEL).expect("compressing into memory cannot fail");
        bytes.shrink_to_fit();
        let seal =
            Seal { checksum: xxh3_64(&bytes), length: bytes.len() as u32, unpacked_length: unpacked.len() as u32 };
        Self { seal, bytes }
    }
}

impl Seal {
    pub fn check(&self, stored: &[u8]) -> Result<(), Cause> {
        if xxh3_64(stored) == self.checksum { Ok(()) } else { Err("its checksum is wrong".into()) }
    }

    /// It fails if the page is damaged, or claims to unpack to more than `most_bytes`.
    pub fn unpack(&self, stored: &[u8], most_bytes: u64) -> Result<Vec<u8>, Cause> {
        self.check(stored)?;
        if u64::from(self.unpacked_length) > most_bytes {
            return Err("its size is out of range".into());
        }
        zstd::bulk::decompress(stored, self.unpacked_length as usize).map_err(Cause::malformed)
    }
}

/// Appends a value's bytes.
pub fn put<T: Pod>(bytes: &mut Vec<u8>, value: T) {
    bytes.extend_from_slice(bytemuck::bytes_of(&value));
}

/// What is left to read of some bytes.
pub struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    /// The next `count` bytes.
    pub fn bytes(&mut self, count: usize) -> Result<&'a [u8], Cause> {
        self.0.split_off(..count).ok_or_else(|| "it ends too soon".into())
    }

    /// The next value.
    pub fn take<T: Pod>(&mut self) -> Result<T, Cause> {
        self.bytes(size_of::<T>()).map(bytemuck::pod_read_unaligned)
    }

    /// The next `count` values. It allocates nothing unless the bytes are there.
    pub fn many<T: Pod>(&mut self, count: u32) -> Result<Vec<T>, Cause> {
        self.bytes(size_of::<T>().saturating_mul(count as usize)).map(bytemuck::pod_collect_to_vec)
    }
}
