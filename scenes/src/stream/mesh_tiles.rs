//! The tiles of a terrain or a tileset, as models and instances of a world.

use std::sync::Arc;

use gleaner_assets::{Cause, Cooker, Model};
use gleaner_world::{Instance, InstanceHandle, ModelId, World, WorldError};

use super::refiner::{Stage, TileKind};
use crate::hierarchy::{Hierarchy, TileContent, TileCopy, TileFacts, TileMesh};

pub(super) struct MeshTiles {
    pub hierarchy: Arc<dyn Hierarchy>,
    pub cooker: Arc<Cooker>,
}

pub(super) struct CookedTile {
    meshes: Vec<CookedMesh>,
    warnings: Vec<String>,
}

struct CookedMesh {
    /// An index into the manifest's models.
    owner: usize,
    model: Arc<Model>,
    copies: Vec<TileCopy>,
}

#[derive(Default)]
pub(super) struct ResidentTile {
    models: Vec<ModelId>,
    instances: Vec<Instance>,
    /// While it is shown.
    handles: Vec<InstanceHandle>,
}

impl TileKind for MeshTiles {
    type Loaded = CookedTile;
    type Resident = ResidentTile;

    /// Its textures are read only once its models are in the world.
    const RIPENING_FRAMES: u32 = 4;

    fn root(&self) -> TileFacts {
        self.hierarchy.root()
    }

    fn children(&self, tile: &TileFacts) -> Result<Vec<TileFacts>, Cause> {
        self.hierarchy.children(tile)
    }

    fn load(&self, tile: &TileFacts) -> Result<CookedTile, Cause> {
        let TileContent { meshes, warnings } = self.hierarchy.content(tile)?;
        let cook = |TileMesh { model: owner, mesh, copies }: TileMesh| {
            let model = match self.hierarchy.is_simplified() {
                true => self.cooker.cook_as_given(&mesh),
                false => self.cooker.cook(&mesh, copies.len() as u64),
            };
            CookedMesh { owner, model: Arc::new(model), copies }
        };
        Ok(CookedTile { meshes: meshes.into_iter().map(cook).collect(), warnings })
    }

    fn bytes(tile: &CookedTile) -> u64 {
        let images = tile.meshes.iter().flat_map(|mesh| &mesh.model.pieces().images);
        // Four bytes a texel, and a third more for the mips.
        images
            .map(|image| image.facts().size.map(u64::from).iter().product::<u64>() * 16 / 3)
            .chain(tile.meshes.iter().map(|mesh| mesh.model.bytes()))
            .sum()
    }

    fn add(CookedTile { meshes, mut warnings }: CookedTile, stage: &mut Stage) -> Result<ResidentTile, WorldError> {
        stage.warnings.append(&mut warnings);
        let mut resident = ResidentTile::default();
        for CookedMesh { owner, model, copies } in meshes {
            let model = stage.world.add_piece(stage.models.id(owner as u32), model)?;
            resident.models.push(model);
            resident.instances.extend(copies.iter().map(|copy| Instance::new(model, copy.transform, copy.id)));
        }
        Ok(resident)
    }

    fn show(tile: &mut ResidentTile, is_shown: bool, world: &mut World) -> Result<(), WorldError> {
        for handle in tile.handles.drain(..) {
            // The caller may have removed it already.
            _ = world.unload(handle);
        }
        if is_shown {
            tile.handles = world.add_all(&tile.instances)?;
        }
        Ok(())
    }

    fn remove(tile: ResidentTile, world: &mut World) {
        for model in tile.models {
            world.remove_model(model).expect("only the tile knows its models, and its instances have gone");
        }
    }
}
