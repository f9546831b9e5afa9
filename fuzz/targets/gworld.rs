//! Takes a packed world apart, and puts it together again with one piece replaced and every checksum right.
//!
//! It follows `docs/gworld.md`, and shares no code with the reader that it tests.

use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_64_with_seed;

const HEADER_BYTES: usize = 40;
const BLOCK_BYTES: usize = 20;
/// In an entry of the index, the bytes before its block.
const AREA_BYTES: usize = 32;

/// What one decoder reads.
pub struct Piece {
    /// Such as "mesh head".
    pub kind: &'static str,
    pub bytes: Vec<u8>,
}

/// Each comes after those that it refers to. Its references hold in a file in which only it is replaced.
pub fn pieces(file: &[u8]) -> Vec<Piece> {
    Copier::run(file, None).pieces
}

/// `file` with other bytes for one of its [`pieces`].
pub fn with_piece(file: &[u8], index: usize, bytes: &[u8]) -> Vec<u8> {
    Copier::run(file, Some((index, bytes))).new
}

#[derive(Clone, Copy)]
struct Block {
    offset: u64,
    length: u32,
    checksum: u64,
}

impl Block {
    fn from_bytes(bytes: &[u8]) -> Self {
        Self {
            offset: u64::from_le_bytes(bytes[..8].try_into().unwrap()),
            length: u32::from_le_bytes(bytes[8..12].try_into().unwrap()),
            checksum: u64::from_le_bytes(bytes[12..BLOCK_BYTES].try_into().unwrap()),
        }
    }

    fn to_bytes(self) -> Vec<u8> {
        [&self.offset.to_le_bytes()[..], &self.length.to_le_bytes(), &self.checksum.to_le_bytes()].concat()
    }
}

struct Copier<'a> {
    old: &'a [u8],
    new: Vec<u8>,
    pieces: Vec<Piece>,
    replacement: Option<(usize, &'a [u8])>,
}

impl<'a> Copier<'a> {
    fn run(old: &'a [u8], replacement: Option<(usize, &'a [u8])>) -> Self {
        let mut copier = Self { old, new: vec![0; HEADER_BYTES], pieces: Vec::new(), replacement };
        let old_contents = Block::from_bytes(&old[HEADER_BYTES - BLOCK_BYTES..]);
        let contents = copier.contents(old_contents);
        copier.new.extend_from_slice(&old[old_contents.offset as usize + old_contents.length as usize..]);
        let magic_and_version = &old[..12];
        let header = [magic_and_version, &(copier.new.len() as u64).to_le_bytes(), &contents.to_bytes()].concat();
        let header = copier.piece("header", header);
        copier.new.splice(..HEADER_BYTES, header);
        copier
    }

    fn read(&self, block: Block) -> &'a [u8] {
        &self.old[block.offset as usize..][..block.length as usize]
    }

    /// Returns what is to be written for it.
    fn piece(&mut self, kind: &'static str, bytes: Vec<u8>) -> Vec<u8> {
        let replacement = self.replacement.filter(|&(index, _)| index == self.pieces.len());
        let written = replacement.map_or_else(|| bytes.clone(), |(_, other)| other.to_vec());
        self.pieces.push(Piece { kind, bytes });
        written
    }

    fn append(&mut self, bytes: &[u8]) -> Block {
        let offset = self.new.len() as u64;
        self.new.extend_from_slice(bytes);
        Block { offset, length: bytes.len() as u32, checksum: xxh3_64_with_seed(bytes, offset) }
    }

    /// Copies a block that refers to no other.
    fn leaf(&mut self, kind: &'static str, block: Block) -> Block {
        let bytes = self.piece(kind, self.read(block).to_vec());
        self.append(&bytes)
    }

    /// Copies the block that some JSON refers to, and makes that refer to the copy.
    fn follow(&mut self, reference: &mut Value, copy: impl FnOnce(&mut Self, Block) -> Block) {
        let field = |name: &str| reference[name].as_u64().unwrap();
        let old = Block { offset: field("offset"), length: field("length") as u32, checksum: field("checksum") };
        let Block { offset, length, checksum } = copy(self, old);
        *reference = json!({"offset": offset, "length": length, "checksum": checksum});
    }

    fn contents(&mut self, block: Block) -> Block {
        let mut contents: Value = serde_json::from_slice(self.read(block)).unwrap();
        if let Some(models) = contents.get_mut("models") {
            for model in items(models) {
                self.follow(&mut model["head"], |copier, block| copier.append(copier.read(block)));
            }
        } else {
            for image in items(&mut contents["images"]) {
                self.follow(&mut image["png"], |copier, block| copier.leaf("image", block));
            }
            for mesh in items(&mut contents["meshes"]).flat_map(items) {
                self.follow(mesh, Self::mesh);
            }
        }
        self.follow(&mut contents["labels"], |copier, block| copier.leaf("labels", block));
        self.follow(&mut contents["index"], Self::page);
        let bytes = self.piece("contents", contents.to_string().into_bytes());
        self.append(&bytes)
    }

    fn mesh(&mut self, block: Block) -> Block {
        let (head_length, rest) = self.read(block).split_first_chunk().unwrap();
        let (head, data) = rest.split_at(u32::from_le_bytes(*head_length) as usize);
        let mut head: Value = serde_json::from_slice(head).unwrap();
        for part in items(&mut head["part_meshes"]) {
            self.follow(part, Self::mesh);
        }
        let head = self.piece("mesh head", head.to_string().into_bytes());
        let data = self.piece("mesh data", data.to_vec());
        self.append(&[&(head.len() as u32).to_le_bytes()[..], &head, &data].concat())
    }

    fn page(&mut self, block: Block) -> Block {
        let mut page = self.read(block).to_vec();
        let mut rest = &mut page[..];
        while !rest.is_empty() {
            let (reference, counts) = rest[AREA_BYTES..].split_at_mut(BLOCK_BYTES);
            let instances = u16::from_le_bytes([counts[0], counts[1]]);
            let models = usize::from(u16::from_le_bytes([counts[2], counts[3]]));
            let old = Block::from_bytes(reference);
            let new = if instances == 0 { self.page(old) } else { self.leaf("parcel", old) };
            reference.copy_from_slice(&new.to_bytes());
            rest = &mut counts[4 + 4 * models..];
        }
        let bytes = self.piece("page", page);
        self.append(&bytes)
    }
}

fn items(array: &mut Value) -> impl Iterator<Item = &mut Value> {
    array.as_array_mut().unwrap().iter_mut()
}
