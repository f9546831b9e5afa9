//! Splits shading by the class of material, so that a plain surface is not shaded by the kernel that has every feature.

use gleaner_gpu::{Consumer, Graph, List, ListSize, OpenList, Over};
use gleaner_layout::{DETAIL_MAPS, HOOKED, MATERIAL_CLASSES, TEXTURED};
use gleaner_shaders::lighting::ClassifyTiles;

use crate::error::Result;
use crate::residency::GpuScene;
use crate::view::area;
use crate::visibility::Seen;

/// The material flags that each class's kernel can shade.
const FEATURES: [u32; MATERIAL_CLASSES as usize] = [0, TEXTURED, TEXTURED | DETAIL_MAPS | HOOKED];
/// Room is made for every tile before any is sorted, so these lists never overflow.
const TILES: ListSize = ListSize { contents: "tiles", initial: 0, limit: u32::MAX };

/// What lasts from one of a camera's frames to the next.
pub(crate) struct Lighting {
    tiles: [List<u32>; MATERIAL_CLASSES as usize],
}

impl Default for Lighting {
    fn default() -> Self {
        Self { tiles: std::array::from_fn(|_| List::new("tiles", TILES)) }
    }
}

/// What one kernel shades.
pub(super) struct Class {
    /// The material flags that it needs.
    pub features: u32,
    /// `None` for the whole picture.
    pub tiles: Option<OpenList<u32>>,
}

/// The classes that the picture may have. It takes a pass called `name`, if the scene and the device gain from more than
/// one.
pub(super) fn sort(
    graph: &mut Graph,
    name: &'static str,
    scene: &GpuScene,
    seen: &Seen,
    state: &mut Lighting,
) -> Result<Vec<Class>> {
    let present = scene.material_flags & FEATURES[FEATURES.len() - 1];
    if present == 0 || !graph.device().profile().sorts_by_branch {
        return Ok(vec![Class { features: present, tiles: None }]);
    }
    let mut lists = Vec::new();
    for list in &mut state.tiles {
        list.require(area(graph.device().profile().tiles_over(seen.view.size)) as u64)?;
        lists.push(list.open(graph, Consumer::Workgroups { entries_each: 1 })?);
    }
    let pass = ClassifyTiles {
        view: seen.view,
        drawn: seen.drawn.clone(),
        visibility: seen.visibility.read(),
        tiles: std::array::from_fn(|class| lists[class].append()),
    };
    graph.compute(name, Over::grid(seen.view.size), &pass)?;
    let class = |(features, tiles): (u32, OpenList<u32>)| Class { features: features & present, tiles: Some(tiles) };
    let mut classes: Vec<Class> = FEATURES.into_iter().zip(lists).map(class).collect();
    // A class that adds no feature of the scene's to the one before it gets no tile.
    classes.dedup_by_key(|class| class.features);
    Ok(classes)
}
