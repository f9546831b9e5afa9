//! A cooked model: a head that is always in memory, and compressed pages that are read when they are needed.
//!
//! It is stored in the same way in memory, in the cache and in a packed world. That form does not depend on the GPU's
//! layout, so a file outlives changes to the renderer.

mod cluster_page;
mod cone;
mod head;
pub(crate) mod impostor_page;
mod material;
mod nodes;
mod rice;
mod rig;
mod rig_words;
mod vertices;

use std::hash::Hash;
use std::sync::Arc;

use glam::Vec3;
use gleaner_layout::{Affine, MaterialRecord, ModelHeader, NO_PAGE, Part, words_of};

use crate::animation::Rig;
use crate::bounds::Bounds;
use crate::error::{Cause, FileError};
use crate::hook::Hook;
use crate::store::{Extent, Reader};
use crate::texture::CookedImage;
use cluster_page::Surroundings;
pub(crate) use cluster_page::{ClusterPage, StoredCluster, cluster_words};
pub(crate) use head::{Description, Head, PageEntry, StoredImpostor, StoredPart};
pub use material::CookedTexture;
pub(crate) use material::StoredMaterial;
pub(crate) use material::finite;
pub(crate) use rig::{Chapter, CookedRig, FlipBook, MOST_LEAVES, StoredLeaf, encode_rig};
pub(crate) use vertices::{Corner, DIRECTION_SHIFT, Steps};

/// The source of what writes models. It is part of every cache key.
pub(crate) const SOURCE: &[&str] = &[
    include_str!("cluster_page.rs"),
    include_str!("head.rs"),
    include_str!("impostor_page.rs"),
    include_str!("material.rs"),
    include_str!("rice.rs"),
    include_str!("rig.rs"),
    include_str!("vertices.rs"),
];

/// All that a model is stored as.
#[derive(Clone)]
pub struct ModelPieces {
    /// Its head and its base pages.
    pub head: Vec<u8>,
    /// Its other pages.
    pub body: Extent,
    /// What its materials' image indices refer to.
    pub images: Vec<Arc<CookedImage>>,
    /// Its distinct parts, none of which has parts.
    pub parts: Vec<Arc<Model>>,
}

/// What is known of a page without reading it.
#[derive(Clone, Copy, Debug)]
pub struct PageFacts<'a> {
    /// On the GPU.
    pub words: u32,
    /// It is 0 for the impostor's.
    pub clusters: u32,
    /// The pages that must be resident whenever this one is. They all come before it.
    pub parents: &'a [u32],
}

/// Where a page's bytes start, in the head or in the body, and where its parents do.
#[derive(Clone, Copy)]
struct PagePlace {
    offset: u64,
    first_parent: usize,
}

/// A mesh made ready for the GPU.
#[derive(Clone)]
pub struct Model {
    pieces: ModelPieces,
    head: Head,
    places: Vec<PagePlace>,
    header: ModelHeader,
    materials: Vec<MaterialRecord>,
    textures: Vec<CookedTexture>,
    hooks: Vec<Hook>,
    /// As the GPU reads it; empty if it has none.
    rig_words: Vec<u32>,
    /// Those that are always needed, as the GPU reads them.
    base_pages: Vec<Vec<u32>>,
    digest: u128,
}

impl Model {
    /// Of the mesh, as authored.
    pub fn triangle_count(&self) -> u64 {
        self.head.description.triangles
    }
}

#[doc(hidden)]
impl Model {
    /// Checks the head and the base pages. The other pages are checked as they are read.
    pub fn open(pieces: ModelPieces) -> Result<Self, Cause> {
        let mut rest = Reader(&pieces.head);
        let head = Head::decode(&mut rest)?;
        let description = &head.description;
        let has_part = |part: &StoredPart| pieces.parts.get(part.model as usize).is_some_and(|it| it.can_be_part());
        if !description.parts.iter().all(has_part) {
            return Err("a part is out of range".into());
        }
        let mut textures = Vec::new();
        let records = description.materials.iter().map(|material| material.record(&pieces.images, &mut textures));
        let materials = records.collect::<Result<_, _>>()?;
        let mut hooks: Vec<Hook> = description.materials.iter().filter_map(StoredMaterial::hook).collect();
        hooks.extend(pieces.parts.iter().flat_map(|part| part.hooks.iter().cloned()));
        let impostor_error = description.impostor.map_or(0.0, |impostor| impostor.error);
        let mut model = Self {
            places: page_places(&head, (pieces.head.len() - rest.0.len()) as u64),
            header: header(&head),
            rig_words: head.rig.as_ref().map_or(Vec::new(), |rig| rig_words::words(rig, impostor_error)),
            digest: digest(&pieces),
            base_pages: Vec::new(),
            pieces,
            head,
            materials,
            textures,
            hooks,
        };
        model.base_pages = (0..model.head.base_count()).map(|page| model.words_of(page)).collect::<Result<_, _>>()?;
        Ok(model)
    }

    /// What it is stored as.
    pub fn pieces(&self) -> &ModelPieces {
        &self.pieces
    }

    /// Equal for models that draw alike, which the GPU then holds once.
    pub fn digest(&self) -> u128 {
        self.digest
    }

    /// All but the place of its first page.
    pub fn header(&self) -> &ModelHeader {
        &self.header
    }

    /// Their texture indices refer to [`textures`](Self::textures).
    pub fn materials(&self) -> &[MaterialRecord] {
        &self.materials
    }

    pub fn textures(&self) -> &[CookedTexture] {
        &self.textures
    }

    /// Their model indices refer to [`parts`](Self::parts).
    pub fn part_records(&self) -> impl Iterator<Item = Part> {
        self.head.description.parts.iter().map(|&StoredPart { model, transform }| {
            let axes = transform.matrix3;
            let stretch = (0..3).map(|i| axes.col(i).length()).fold(0.0, f32::max);
            let model_from_part = Affine::from_columns(transform.to_cols_array_2d());
            Part { model_from_part, model, scale: stretch.copysign(axes.determinant()), unused: [0; 2] }
        })
    }

    pub fn parts(&self) -> &[Arc<Model>] {
        &self.pieces.parts
    }

    /// The branches, and then the pages.
    pub fn nodes(&self) -> Vec<gleaner_layout::PageNode> {
        nodes::of_pages(&self.head.entries[..self.header.page_count as usize]).all
    }

    /// Those of its materials and its parts'.
    pub fn hooks(&self) -> &[Hook] {
        &self.hooks
    }

    /// A box that holds every level of detail, in every pose.
    pub fn bounds(&self) -> Bounds {
        Bounds::around(self.header.center.into(), self.header.half_size.into())
    }

    /// Whether it is mostly leaves, blades or cards.
    pub fn is_foliage(&self) -> bool {
        self.head.description.is_foliage
    }

    /// The pages of clusters from the coarsest, and then the impostor's if it has one.
    pub fn page_count(&self) -> usize {
        self.head.entries.len()
    }

    pub fn page(&self, index: usize) -> PageFacts<'_> {
        let entry = &self.head.entries[index];
        let parents = &self.head.parents[self.places[index].first_parent..][..entry.parents as usize];
        PageFacts { words: entry.words, clusters: entry.clusters, parents }
    }

    /// The first pages, which are resident for as long as the model is.
    pub fn base_pages(&self) -> &[Vec<u32>] {
        &self.base_pages
    }

    pub fn rig(&self) -> Option<&Rig> {
        self.head.rig.as_ref().map(|cooked| &cooked.rig)
    }

    /// The end of its head on the GPU.
    pub fn rig_words(&self) -> &[u32] {
        &self.rig_words
    }

    /// On the GPU: the header, the materials, the parts, the nodes and the rig.
    pub fn head_words(&self) -> usize {
        self.words_before_rig() + self.rig_words.len()
    }

    pub fn words_before_rig(&self) -> usize {
        let nodes = (self.header.branch_count + self.header.page_count) as usize;
        self.header.nodes as usize + nodes * words_of::<gleaner_layout::PageNode>()
    }

    /// What the GPU always holds of it, without its parts.
    pub fn base_bytes(&self) -> u64 {
        4 * (self.head_words() + self.base_pages.iter().map(Vec::len).sum::<usize>()) as u64
    }

    /// On the GPU with every page, without its parts and its textures.
    pub fn bytes(&self) -> u64 {
        4 * (self.head_words() as u64 + self.head.entries.iter().map(|entry| u64::from(entry.words)).sum::<u64>())
    }

    /// A page as the GPU reads it. This may wait for a disk, so it belongs in a job.
    pub fn read_page(&self, index: usize) -> Result<Vec<u32>, FileError> {
        self.words_of(index).map_err(|cause| self.damaged(cause))
    }

    /// All of its body. It fails if a page is damaged, so that damage does not pass into a new file unreported.
    pub fn checked_body(&self) -> Result<Vec<u8>, FileError> {
        let body = self.pieces.body.read(0, self.pieces.body.length).map_err(|cause| self.damaged(cause))?;
        let mut rest = Reader(&body);
        for entry in &self.head.entries[self.base_pages.len()..] {
            let checked = rest.bytes(entry.seal.length as usize).and_then(|page| entry.seal.check(page));
            checked.map_err(|cause| self.damaged(cause))?;
        }
        Ok(body)
    }

    /// The corners of every triangle at full detail and at rest, with those of its parts.
    pub fn positions(&self) -> Result<Vec<Vec3>, FileError> {
        let mut positions = Vec::new();
        let rest = self.rig().map(|rig| (rig, rig.rest_pose()));
        let at_rest = |corner: &Corner| match &rest {
            Some((rig, pose)) if (corner.binding as usize) < rig.bindings.len() => {
                rig.bend_point(pose, corner.binding, corner.position)
            }
            _ => corner.position,
        };
        for index in 0..self.header.page_count as usize {
            let page = self.cluster_page(index).map_err(|cause| self.damaged(cause))?;
            for (_, triangles) in page.triangles_by_cluster().filter(|(cluster, _)| cluster.finer_page == NO_PAGE) {
                positions.extend(triangles.as_flattened().iter().map(|&i| at_rest(&page.corners[i as usize])));
            }
        }
        let of_parts: Vec<Vec<Vec3>> = self.parts().iter().map(|part| part.positions()).collect::<Result<_, _>>()?;
        for part in &self.head.description.parts {
            positions.extend(of_parts[part.model as usize].iter().map(|&point| part.transform.transform_point3(point)));
        }
        Ok(positions)
    }

    fn can_be_part(&self) -> bool {
        self.parts().is_empty() && self.rig().is_none()
    }

    fn damaged(&self, cause: Cause) -> FileError {
        let page = format_args!("a page of a model of {} triangles is damaged", self.triangle_count());
        FileError::new(self.pieces.body.path(), cause.within(page))
    }

    fn unpacked(&self, index: usize) -> Result<Vec<u8>, Cause> {
        let seal = self.head.entries[index].seal;
        let offset = self.places[index].offset;
        if index >= self.head.base_count() {
            return seal.unpack(&self.pieces.body.read(offset, seal.length.into())?, head::MOST_BYTES);
        }
        let mut rest = Reader(self.pieces.head.get(offset as usize..).unwrap_or(&[]));
        seal.unpack(rest.bytes(seal.length as usize)?, head::MOST_BYTES)
    }

    fn cluster_page(&self, index: usize) -> Result<ClusterPage, Cause> {
        ClusterPage::decode(&self.unpacked(index)?, self.head.entries[index].clusters)
    }

    fn words_of(&self, index: usize) -> Result<Vec<u32>, Cause> {
        let page_count = self.header.page_count;
        let words = if index < page_count as usize {
            let material_flags: Vec<u32> = self.materials.iter().map(|material| material.flags).collect();
            let binding_count = self.rig().map_or(0, |rig| rig.bindings.len());
            let around =
                Surroundings { material_flags: &material_flags, page_count, binding_count, index: index as u32 };
            self.cluster_page(index)?.words(&around)?
        } else {
            let words: Vec<u32> = bytemuck::pod_collect_to_vec(&self.unpacked(index)?);
            impostor_page::check(&words, self.header.impostor_grid)?;
            for leaf in self.head.rig.iter().flat_map(|cooked| &cooked.flip_book.leaves) {
                impostor_page::check(words.get(leaf.offset as usize..).unwrap_or(&[]), self.header.impostor_grid)?;
            }
            words
        };
        if words.len() == self.head.entries[index].words as usize { Ok(words) } else { Err("its size is wrong".into()) }
    }
}

impl std::fmt::Debug for Model {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "Model({} triangles)", self.triangle_count())
    }
}

/// The base pages follow the head, from `base_offset` on.
fn page_places(head: &Head, base_offset: u64) -> Vec<PagePlace> {
    let base_count = head.base_count();
    let mut next = PagePlace { offset: base_offset, first_parent: 0 };
    let mut places = Vec::with_capacity(head.entries.len());
    for (index, entry) in head.entries.iter().enumerate() {
        if index == base_count {
            next.offset = 0;
        }
        places.push(next);
        next.offset += u64::from(entry.seal.length);
        next.first_parent += entry.parents as usize;
    }
    places
}

fn header(Head { description, entries, .. }: &Head) -> ModelHeader {
    let nodes = nodes::of_pages(&entries[..description.pages as usize]);
    let parts = words_of::<ModelHeader>() + description.materials.len() * words_of::<MaterialRecord>();
    ModelHeader {
        center: description.center.into(),
        lod_radius: nodes::reach(&nodes.all, description.center) * 1.001,
        half_size: description.half_size.into(),
        radius: description.radius,
        nodes: (parts + description.parts.len() * words_of::<Part>()) as u32,
        branch_count: nodes.branch_count,
        first_page: 0,
        page_count: description.pages,
        impostor_grid: description.impostor.map_or(0, |impostor| impostor.grid),
        impostor_error: description.impostor.map_or(0.0, |impostor| impostor.error),
        parts: parts as u32,
        part_count: description.parts.len() as u32,
    }
}

/// The head has a checksum of every page.
fn digest(pieces: &ModelPieces) -> u128 {
    let mut hasher = xxhash_rust::xxh3::Xxh3::new();
    hasher.update(&pieces.head);
    let images = pieces.images.iter().map(|image| image.digest());
    images.chain(pieces.parts.iter().map(|part| part.digest)).collect::<Vec<u128>>().hash(&mut hasher);
    hasher.digest128()
}
