//! A packed world as a source. Only its table of contents stays in memory.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use gleaner_assets::{Image, Mesh};
use gleaner_world::limits::is_valid_magnitude;

use super::bytes::Reader;
use super::{Contents, HEADER_BYTES, MAGIC, StoredImage, VERSION, index, mesh, parcel};
use crate::blueprint::Label;
use crate::catalog::{Block, IndexEntry, InstanceRecord, Manifest, Source};

struct Blocks {
    file: Mutex<File>,
    length: u64,
}

impl Blocks {
    fn read(&self, block: Block) -> Result<Vec<u8>, String> {
        if block.offset.saturating_add(block.length.into()) > self.length {
            return Err("it lies beyond the end of the file".into());
        }
        let mut bytes = vec![0; block.length as usize];
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(block.offset))
            .and_then(|_| file.read_exact(&mut bytes))
            .map_err(|error| error.to_string())?;
        drop(file);
        // A fuzzer cannot guess checksums, and must reach what lies behind them.
        match cfg!(fuzzing) || Block::of(&bytes, block.offset).checksum == block.checksum {
            true => Ok(bytes),
            false => Err("its checksum is wrong".into()),
        }
    }

    /// A failure says that `what` is damaged.
    fn decode<T>(
        &self,
        what: &str,
        block: Block,
        decode: impl FnOnce(&[u8]) -> Result<T, String>,
    ) -> Result<T, String> {
        self.read(block).and_then(|bytes| decode(&bytes)).map_err(|cause| format!("{what} is damaged: {cause}"))
    }
}

pub(crate) struct PackedFile {
    blocks: Blocks,
    root: IndexEntry,
    meshes: Vec<Vec<Block>>,
    /// Each is decoded once for all the models that are loaded at a time.
    images: Vec<(StoredImage, Mutex<Weak<Image>>)>,
    labels: Block,
}

fn from_json<T: serde::de::DeserializeOwned>(bytes: &[u8]) -> Result<T, String> {
    serde_json::from_slice(bytes).map_err(|error| error.to_string())
}

impl PackedFile {
    pub fn open(path: &Path) -> Result<(Self, Manifest), String> {
        let mut header = Vec::new();
        let describe = |error: std::io::Error| error.to_string();
        let mut file = File::open(path).map_err(describe)?;
        (&mut file).take(HEADER_BYTES as u64).read_to_end(&mut header).map_err(describe)?;
        let blocks = Blocks { length: file.metadata().map_err(describe)?.len(), file: Mutex::new(file) };
        let Contents { manifest, meshes, images, labels, index } =
            blocks.decode("the table of contents", read_header(&header, blocks.length)?, read_contents)?;
        let root = blocks.decode("the index", index, |bytes| {
            index::decode(bytes, index.offset, meshes.len())?.pop().ok_or("it has no root".into())
        })?;
        let images = images.into_iter().map(|image| (image, Mutex::default())).collect();
        Ok((Self { blocks, root, meshes, images, labels }, manifest))
    }

    fn image(&self, index: usize) -> Result<Arc<Image>, String> {
        let (stored, shared) = self.images.get(index).ok_or("it names an image that does not exist")?;
        let mut shared = shared.lock().unwrap_or_else(PoisonError::into_inner);
        let decode = |bytes: &[u8]| Image::from_file(bytes, stored.encoding()).map(Arc::new);
        let image = shared.upgrade().map_or_else(|| self.blocks.decode("an image", stored.png, decode), Ok)?;
        *shared = Arc::downgrade(&image);
        Ok(image)
    }
}

/// Returns the block of the table of contents.
fn read_header(header: &[u8], length: u64) -> Result<Block, String> {
    if !header.iter().zip(MAGIC).all(|(byte, magic)| byte == magic) {
        return Err("not a packed world: it does not start with GWORLD".into());
    }
    if header.len() < HEADER_BYTES {
        return Err(format!("the file is cut short: it has only {length} bytes"));
    }
    let mut rest = Reader(&header[MAGIC.len()..]);
    match (rest.take::<u32>()?, rest.take::<u64>()?) {
        (0, _) => Err("the header is damaged: there is no version 0".into()),
        (version, _) if version > VERSION => Err(format!(
            "it is of format version {version}, from a newer Gleaner; this one reads up to version {VERSION}"
        )),
        (_, stated) if stated > length => Err(format!("the file is cut short: it has {length} of {stated} bytes")),
        (_, stated) if stated < length => Err(format!("the file is damaged: it has {length} bytes, not {stated}")),
        _ => rest.block(),
    }
}

fn read_contents(bytes: &[u8]) -> Result<Contents, String> {
    let contents: Contents = from_json(bytes)?;
    let Manifest { models, image_bytes, .. } = &contents.manifest;
    let sound = models.len() == contents.meshes.len()
        && models.len() < 1 << gleaner_layout::MODEL_BITS
        && models.iter().zip(&contents.meshes).all(|(model, meshes)| {
            let mut images = model.versions().flat_map(|version| &version.images);
            is_valid_magnitude(model.sway)
                && model.versions().count() == meshes.len()
                && images.all(|&i| (i as usize) < image_bytes.len())
        });
    if sound { Ok(contents) } else { Err("a model is out of range".into()) }
}

impl Source for PackedFile {
    fn root(&self) -> IndexEntry {
        self.root.clone()
    }

    fn page(&self, entry: &IndexEntry) -> Result<Vec<IndexEntry>, String> {
        self.blocks
            .decode("the index", entry.block, |bytes| index::decode(bytes, entry.block.offset, self.meshes.len()))
    }

    fn parcel(&self, entry: &IndexEntry) -> Result<Vec<InstanceRecord>, String> {
        self.blocks.decode("it", entry.block, |bytes| parcel::decode(entry, bytes))
    }

    fn mesh(&self, model: usize, version: usize) -> Result<Arc<Mesh>, String> {
        let image = |index| self.image(index);
        let innermost = |bytes: &[u8]| mesh::decode(bytes, &image, &|_| Err("a part has parts".into())).map(Arc::new);
        let part = |block| self.blocks.decode("a part", block, innermost);
        self.blocks
            .decode("its mesh", self.meshes[model][version], |bytes| mesh::decode(bytes, &image, &part).map(Arc::new))
    }

    fn labels(&self) -> Result<Vec<(u32, Label)>, String> {
        self.blocks.decode("the list of names", self.labels, from_json)
    }
}
