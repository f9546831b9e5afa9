//! Several scenes as one, each where it stands. Their models, images and ids follow each other.

use std::path::Path;

use glam::DVec3;
use gleaner_assets::{Cause, Cooker, FarLook};

use super::index::{Block, IndexEntry};
use super::manifest::{Detail, Manifest, Section};
use super::parcels::InstanceRecord;
use super::source::{Content, Labels, Source};
use super::whole::{Catalog, MAX_INSTANCES};
use crate::error::LoadError;

/// Above this bit, the offset of an entry's block is the index of its scene. No file is that long.
const SCENE_SHIFT: u32 = 48;
const ROOT_OFFSET: u64 = u64::MAX;

struct Member {
    catalog: Catalog,
    first_model: u32,
    earlier_instances: u32,
}

struct Combined(Vec<Member>);

impl Catalog {
    /// None of the `scenes` is tiled, and there is at least one. `path` is for messages.
    pub(crate) fn combined(scenes: Vec<Catalog>, path: &Path, tiles: u32) -> Result<Self, LoadError> {
        let instances = scenes.iter().map(|scene| scene.manifest.instances()).sum();
        let models = scenes.iter().map(|scene| scene.manifest.models.len() as u64).sum();
        gleaner_assets::limits::check(instances, MAX_INSTANCES, "instances")
            .and(gleaner_assets::limits::check(models, (1 << gleaner_layout::MODEL_BITS) - 1, "models"))
            .map_err(|cause| LoadError::new(path, cause))?;
        let files = scenes.iter().flat_map(|scene| scene.files.clone()).collect();
        let mut manifest = Manifest { bounds: bounds_of(&scenes), ..Manifest::default() };
        let mut members = Vec::new();
        for catalog in scenes {
            let first_model = manifest.models.len() as u32;
            let earlier_instances = manifest.nodes;
            append(&mut manifest, catalog.manifest.clone());
            members.push(Member { catalog, first_model, earlier_instances });
        }
        let mut whole = Self::new(path, Box::new(Combined(members)), manifest, tiles)?;
        whole.files = files;
        Ok(whole)
    }
}

fn bounds_of(scenes: &[Catalog]) -> [DVec3; 2] {
    let boxes = scenes.iter().filter(|scene| scene.manifest.instances() > 0).map(|scene| scene.manifest.bounds);
    boxes.reduce(|[min, max], [low, high]| [min.min(low), max.max(high)]).unwrap_or_default()
}

fn append(whole: &mut Manifest, mut scene: Manifest) {
    let instances = scene.instances() as u32;
    let first_image = whole.image_bytes.len() as u32;
    for model in &mut scene.models {
        for version in [&mut model.regular].into_iter().chain(&mut model.low_detail) {
            version.images.iter_mut().for_each(|image| *image += first_image);
        }
    }
    whole.models.extend(scene.models);
    whole.image_bytes.extend(scene.image_bytes);
    whole.warnings.extend(scene.warnings);
    whole.lints.extend(scene.lints);
    whole.nodes += instances;
    whole.sections.push(Section { instances, nodes: scene.nodes, sections: scene.sections });
    whole.environment.add(scene.environment);
}

impl Combined {
    /// One of a member's entries, as the whole has it.
    fn outer(&self, scene: usize, mut entry: IndexEntry) -> IndexEntry {
        entry.block.offset |= (scene as u64) << SCENE_SHIFT;
        entry.models.iter_mut().for_each(|model| *model += self.0[scene].first_model);
        entry
    }

    /// The index of an entry's scene, and the entry as that has it.
    fn inner(&self, entry: &IndexEntry) -> (usize, IndexEntry) {
        let scene = (entry.block.offset >> SCENE_SHIFT) as usize;
        let mut entry = entry.clone();
        entry.block.offset &= (1 << SCENE_SHIFT) - 1;
        entry.models.iter_mut().for_each(|model| *model -= self.0[scene].first_model);
        (scene, entry)
    }

    fn owner_of(&self, model: usize) -> &Member {
        &self.0[self.0.partition_point(|member| member.first_model as usize <= model) - 1]
    }

    fn roots(&self) -> Vec<IndexEntry> {
        self.0.iter().enumerate().map(|(scene, member)| self.outer(scene, member.catalog.source.root())).collect()
    }
}

impl Member {
    fn named(&self, cause: Cause) -> Cause {
        cause.within(self.catalog.path.display())
    }
}

impl Source for Combined {
    fn root(&self) -> IndexEntry {
        IndexEntry::page(&self.roots(), Block { offset: ROOT_OFFSET, ..Block::default() })
    }

    fn page(&self, entry: &IndexEntry) -> Result<Vec<IndexEntry>, Cause> {
        if entry.block.offset == ROOT_OFFSET {
            return Ok(self.roots());
        }
        let (scene, entry) = self.inner(entry);
        let member = &self.0[scene];
        let entries = member.catalog.source.page(&entry).map_err(|cause| member.named(cause))?;
        Ok(entries.into_iter().map(|entry| self.outer(scene, entry)).collect())
    }

    fn parcel(&self, entry: &IndexEntry) -> Result<Vec<InstanceRecord>, Cause> {
        let (scene, entry) = self.inner(entry);
        let member = &self.0[scene];
        let mut records = member.catalog.source.parcel(&entry).map_err(|cause| member.named(cause))?;
        for record in &mut records {
            record.model += member.first_model;
            record.id = record.id.wrapping_add(member.earlier_instances);
        }
        Ok(records)
    }

    fn content(&self, model: usize, detail: Detail, cooker: &Cooker) -> Result<Content, Cause> {
        let member = self.owner_of(model);
        let content = member.catalog.source.content(model - member.first_model as usize, detail, cooker);
        content.map_err(|cause| member.named(cause))
    }

    fn far_look(&self, model: usize) -> Result<Option<FarLook>, Cause> {
        let member = self.owner_of(model);
        member.catalog.source.far_look(model - member.first_model as usize).map_err(|cause| member.named(cause))
    }

    fn labels(&self) -> Result<Labels, Cause> {
        let mut labels = Labels::new();
        for member in &self.0 {
            let own = member.catalog.source.labels().map_err(|cause| member.named(cause))?;
            labels.extend(own.into_iter().map(|(node, label)| (node.saturating_add(member.earlier_instances), label)));
        }
        Ok(labels)
    }
}
