//! Bakes a rigged model's impostors: one at rest, and one for each of some even steps through each clip.

use gleaner_layout::NO_NORMAL;

use super::encoding::{decode_direction, encode_direction};
use super::impostor::{self, LEAF};
use super::prepare::Prepared;
use super::soup::Soup;
use crate::animation::{Bent, Extents, Pose, Rig};
use crate::model::{Chapter, Corner, FlipBook, MOST_LEAVES, StoredImpostor, StoredLeaf, finite, impostor_page};

/// Steps through one clip at most. With these a walk strays by about a texel of a leaf.
const MOST_STEPS: u32 = 24;

pub(super) struct BakedBook {
    pub book: FlipBook,
    /// Of the pose at rest.
    pub impostor: StoredImpostor,
    /// Those of each leaf in turn.
    pub words: Vec<u32>,
}

/// Nothing if the mesh at rest would have no impostor.
pub(super) fn bake(mesh: &Prepared, rig: &Rig, extents: &Extents) -> Option<BakedBook> {
    let at_rest = posed(&mesh.soup, rig, &rig.rest_pose());
    impostor::quality(&at_rest, at_rest.bounding_sphere().radius, false)?;
    let impostor = StoredImpostor { grid: LEAF.grid, error: 0.0 };
    let mut baked = BakedBook { book: FlipBook::default(), impostor, words: Vec::new() };
    baked.impostor.error = baked.add_leaf(&at_rest, mesh);

    // The clip that plays by itself gets its leaves first, and the others share what is left.
    let mut clips: Vec<usize> = (0..rig.clips.len()).collect();
    clips.sort_by_key(|&clip| rig.habit.clip != Some(clip as u32));
    baked.book.chapters = vec![Chapter::default(); clips.len()];
    for (done, &clip) in clips.iter().enumerate() {
        let sharers = if rig.habit.clip == Some(clip as u32) { 1 } else { clips.len() - done };
        let room = ((MOST_LEAVES - baked.book.leaves.len()) / sharers) as u32;
        if room < 2 {
            continue;
        }
        let most_steps = MOST_STEPS.min(room - 1);
        let is_enough = |&steps: &u32| extents.stepping_error(rig, clip, steps) <= baked.impostor.error;
        let steps = [1, 2, 4, 8, 12, 16].into_iter().filter(|&steps| steps < most_steps).find(is_enough);
        let steps = steps.unwrap_or(most_steps);
        let first_leaf = baked.book.leaves.len() as u32;
        let mut error = extents.stepping_error(rig, clip, steps);
        for step in 0..=steps {
            let soup = posed(&mesh.soup, rig, &rig.pose(clip, step as f32 / steps as f32));
            error = error.max(baked.add_leaf(&soup, mesh));
        }
        baked.book.chapters[clip] = Chapter { first_leaf, steps, error: finite(error) };
    }
    Some(baked)
}

impl BakedBook {
    /// Returns its error.
    fn add_leaf(&mut self, soup: &Soup, mesh: &Prepared) -> f32 {
        let mut sphere = soup.bounding_sphere();
        // A clip may shrink the mesh to nothing.
        sphere.radius = sphere.radius.max(self.impostor.error);
        let leaf = impostor::bake(LEAF, soup, &mesh.materials, sphere);
        let offset = self.words.len() as u32;
        self.book.leaves.push(StoredLeaf { center: sphere.center.map(finite), radius: finite(sphere.radius), offset });
        self.words.extend(impostor_page::words(&leaf.views, &leaf.palette, &leaf.texels));
        leaf.error
    }
}

fn posed(soup: &Soup, rig: &Rig, pose: &Pose) -> Soup {
    let bend = |corner: &Corner| {
        let vertex = Bent { position: corner.position, normal: decode_direction(corner.normal), ..Bent::default() };
        let Bent { position, normal, .. } = rig.bend(pose, corner.binding, vertex);
        // With no tangent, a normal map follows the texture coordinates, which is near enough from afar.
        Corner { position, normal: encode_direction(normal), tangent: NO_NORMAL, ..*corner }
    };
    Soup { corners: soup.corners.iter().map(bend).collect(), triangles: soup.triangles.clone() }
}
