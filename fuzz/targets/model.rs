//! Puts any bytes in a cooked model's head or in one of its pages, under checksums that are right.
//!
//! It follows `docs/gworld.md`. The cache and packed worlds both hold models in this form.

use std::sync::Arc;

use glam::{Affine3A, Vec3};
use gleaner_assets::store::{Extent, Store};
use gleaner_assets::{Material, Mesh, Model, ModelPieces, TextureMap, TextureRole, procedural};
use xxhash_rust::xxh3::xxh3_64;

const SEAL_BYTES: usize = 16;
const ENTRY_BYTES: usize = 72;

/// A piece's index, a place in it in two bytes, and a new word for there.
type Edit = [u8; 7];

pub struct UnpackedModel {
    pub model: Model,
    /// Its description, then its table of pages with their parents, and then each page.
    pub pieces: Vec<Vec<u8>>,
}

impl UnpackedModel {
    /// The model has several pages of clusters, a texture, a part and an impostor.
    pub fn new() -> Self {
        let mut material = Material::colored(Vec3::ONE);
        material.set_texture(TextureRole::BaseColor, &TextureMap::from_rgba(1, 1, vec![[200, 90, 40, 255]]).unwrap());
        let mut part = Mesh::default();
        procedural::add_box(&mut part, &material, Vec3::ZERO, Vec3::splat(0.3));
        let mut mesh = Mesh::default();
        procedural::add_sphere(&mut mesh, &material, 7, |_| 0.5);
        assert!(mesh.add_part(&Arc::new(part), Affine3A::from_translation(Vec3::Y * 0.5)));
        let model = Model::cook(&mesh);
        assert!(model.header().impostor_error > 0.0 && model.header().page_count > 1);

        let ModelPieces { head, body, .. } = model.pieces();
        let stored = [head.clone(), body.read(0, body.length).unwrap()].concat();
        let mut rest = &stored[SEAL_BYTES..];
        let head = unsealed(&stored[..SEAL_BYTES], &mut rest);
        let (json_length, head) = head.split_first_chunk().unwrap();
        let (description, table) = head.split_at(u32::from_le_bytes(*json_length) as usize);
        let mut pieces = vec![description.to_vec(), table.to_vec()];
        pieces.extend(table.chunks(ENTRY_BYTES).take(model.page_count()).map(|entry| unsealed(entry, &mut rest)));
        Self { model, pieces }
    }

    /// Edits that give the first word of each piece the value that it has.
    pub fn harmless_edits(&self) -> Vec<u8> {
        (0..).zip(&self.pieces).flat_map(|(index, piece)| [&[index, 0, 0], &piece[..4]].concat()).collect()
    }

    /// The pieces after a series of edits.
    pub fn edited(&self, edits: &[u8]) -> Vec<Vec<u8>> {
        let mut pieces = self.pieces.clone();
        let edits: &[Edit] = edits.as_chunks().0;
        for &[index, low, high, ref word @ ..] in edits {
            let piece = &mut pieces[usize::from(index) % self.pieces.len()];
            let place = usize::from(u16::from_le_bytes([low, high])) % (piece.len() - 3);
            piece[place..place + 4].copy_from_slice(word);
        }
        pieces
    }

    /// The model that these pieces make, if it opens and all its pages can be read.
    pub fn load_with(&self, pieces: &[Vec<u8>]) -> Result<Model, String> {
        let [description, table, pages @ ..] = pieces else { return Err("too few pieces".into()) };
        let mut table = table.clone();
        let mut stored_pages = Vec::new();
        for (entry, page) in table.chunks_mut(ENTRY_BYTES).zip(pages) {
            let sealed = sealed(page);
            entry[..SEAL_BYTES].copy_from_slice(&sealed[..SEAL_BYTES]);
            stored_pages.push(sealed[SEAL_BYTES..].to_vec());
        }
        let (base, others) = stored_pages.split_at(self.model.base_pages().len());
        let head = sealed(&[&(description.len() as u32).to_le_bytes()[..], description, &table].concat());
        let body = Extent::whole(Store::in_memory("forged".as_ref(), others.concat()));
        let pieces = ModelPieces { head: [head, base.concat()].concat(), body, ..self.model.pieces().clone() };
        let model = Model::open(pieces).map_err(|cause| cause.to_string())?;
        for page in 0..model.page_count() {
            model.read_page(page).map_err(|error| error.to_string())?;
        }
        Ok(model)
    }
}

/// Takes the page that `seal` describes from the start of `rest`.
fn unsealed(seal: &[u8], rest: &mut &[u8]) -> Vec<u8> {
    let length = u32::from_le_bytes(seal[8..12].try_into().unwrap());
    zstd::decode_all(rest.split_off(..length as usize).unwrap()).unwrap()
}

/// Its seal, and then its bytes.
fn sealed(page: &[u8]) -> Vec<u8> {
    let bytes = zstd::bulk::compress(page, 1).unwrap();
    let lengths = [bytes.len(), page.len()].map(|length| (length as u32).to_le_bytes());
    [&xxh3_64(&bytes).to_le_bytes()[..], lengths.as_flattened(), &bytes].concat()
}
