//! A packed world as a source. Only its table of contents stays in memory.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use gleaner_assets::{Cause, Image, LoadErrorKind, Mesh};

use super::bytes::from_json;
use super::contents::{Contents, StoredImage};
use super::header::{self, HEADER_BYTES};
use super::{index, mesh, parcel};
use crate::blueprint::Label;
use crate::catalog::{Block, Detail, IndexEntry, InstanceRecord, Labels, Manifest, Source};

struct Blocks {
    file: Mutex<File>,
    length: u64,
}

impl Blocks {
    fn read(&self, block: Block) -> Result<Vec<u8>, Cause> {
        if block.offset.saturating_add(block.length.into()) > self.length {
            return Err("it lies beyond the end of the file".into());
        }
        let mut bytes = vec![0; block.length as usize];
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(block.offset))?;
        file.read_exact(&mut bytes)?;
        drop(file);
        if Block::of(&bytes, block.offset).checksum != block.checksum {
            return Err("its checksum is wrong".into());
        }
        Ok(bytes)
    }

    /// A failure names the block as `what`.
    fn decode<T>(&self, what: &str, block: Block, decode: impl FnOnce(&[u8]) -> Result<T, Cause>) -> Result<T, Cause> {
        self.read(block).and_then(|bytes| decode(&bytes)).map_err(|cause| match cause.kind() {
            LoadErrorKind::Malformed => cause.within(format_args!("{what} is damaged")),
            _ => cause.within(format_args!("{what} cannot be used")),
        })
    }
}

/// An image that is decoded once for all the models that are loaded at a time.
struct SharedImage {
    stored: StoredImage,
    decoded: Mutex<Weak<Image>>,
}

pub(crate) struct PackedFile {
    blocks: Blocks,
    root: IndexEntry,
    meshes: Vec<Vec<Block>>,
    images: Vec<SharedImage>,
    labels: Block,
}

impl PackedFile {
    pub fn open(path: &Path) -> Result<(Self, Manifest), Cause> {
        let mut file = File::open(path)?;
        let mut first_bytes = Vec::new();
        (&mut file).take(HEADER_BYTES as u64).read_to_end(&mut first_bytes)?;
        let blocks = Blocks { length: file.metadata()?.len(), file: Mutex::new(file) };
        let contents = header::decode(&first_bytes, blocks.length)?;
        let Contents { manifest, meshes, images, labels, index } =
            blocks.decode("the table of contents", contents, Contents::decode)?;
        let root = blocks.decode("the index", index, |bytes| {
            index::decode(bytes, index.offset, meshes.len())?.pop().ok_or("it has no root".into())
        })?;
        let images = images.into_iter().map(|stored| SharedImage { stored, decoded: Mutex::default() }).collect();
        Ok((Self { blocks, root, meshes, images, labels }, manifest))
    }

    fn image(&self, index: usize) -> Result<Arc<Image>, Cause> {
        let SharedImage { stored, decoded } = self.images.get(index).ok_or("it names an image that does not exist")?;
        let mut decoded = decoded.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(image) = decoded.upgrade() {
            return Ok(image);
        }
        let decode = |bytes: &[u8]| Image::from_file(bytes, stored.encoding());
        let image = Arc::new(self.blocks.decode("an image", stored.png, decode)?);
        *decoded = Arc::downgrade(&image);
        Ok(image)
    }

    fn part(&self, block: Block) -> Result<Mesh, Cause> {
        let refuse_part = |_| Err("a part has parts".into());
        self.blocks.decode("a part", block, |bytes| mesh::decode(bytes, &|index| self.image(index), &refuse_part))
    }
}

impl Source for PackedFile {
    fn root(&self) -> IndexEntry {
        self.root.clone()
    }

    fn page(&self, entry: &IndexEntry) -> Result<Vec<IndexEntry>, Cause> {
        let decode = |bytes: &[u8]| index::decode(bytes, entry.block.offset, self.meshes.len());
        self.blocks.decode("the index", entry.block, decode)
    }

    fn parcel(&self, entry: &IndexEntry) -> Result<Vec<InstanceRecord>, Cause> {
        self.blocks.decode("it", entry.block, |bytes| parcel::decode(entry, bytes))
    }

    fn mesh(&self, model: usize, detail: Detail) -> Result<Arc<Mesh>, Cause> {
        let decode = |bytes: &[u8]| mesh::decode(bytes, &|index| self.image(index), &|block| self.part(block));
        self.blocks.decode("its mesh", self.meshes[model][detail as usize], decode).map(Arc::new)
    }

    fn labels(&self) -> Result<Labels, Cause> {
        let pairs: Vec<(u32, Label)> = self.blocks.decode("the list of names", self.labels, from_json)?;
        Ok(Labels::from_iter(pairs))
    }
}
