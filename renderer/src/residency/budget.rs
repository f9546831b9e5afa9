//! Shares the memory budget out between instances, geometry and textures.

use gleaner_gpu::Graph;

use super::models::Models;
use super::pool::{self, Pool};

/// A world of up to this size is held whole if it fits well within its budget. Nothing then has to be asked for.
const MOST_WHOLE_BYTES: u64 = 512 << 20;

/// What the models may have of the budget in one frame.
#[derive(Clone, Copy)]
pub(super) struct Budget {
    /// Every page and every mip is held.
    pub is_whole: bool,
    /// With the instances.
    pub total_bytes: u64,
    geometry_bytes: u64,
    model_bytes: u64,
    largest_pool: u64,
    /// On a bindless device, how many images can be resident.
    most_images: Option<usize>,
}

/// What the pages and the mips that come and go can take.
#[derive(Clone, Copy)]
pub(super) struct Room {
    pub page_bytes: u64,
    pub image_bytes: u64,
    pub images: usize,
}

impl Budget {
    /// `asked` is `u64::MAX` for the device's share. If it `must_be_whole`, the budget does not count.
    pub fn new(graph: &Graph, asked: u64, instance_bytes: u64, models: &Models, must_be_whole: bool) -> Self {
        let device = graph.device();
        let total_bytes = if asked == u64::MAX { device.info().default_memory_budget() } else { asked };
        let model_bytes = total_bytes.saturating_sub(instance_bytes);
        let geometry = models.geometry.sizes;
        let textures = models.textures.sizes;
        let largest_pool = pool::most_bytes(graph);
        // An image that is replaced has two places for a while, and may have several samplers.
        let most_images = device.capabilities().bindless.then_some(device.capabilities().most_textures as usize / 2);

        let most_whole = if asked == u64::MAX { model_bytes } else { (model_bytes / 4 * 3).min(MOST_WHOLE_BYTES) };
        let fits_whole = geometry.whole + textures.whole_bytes <= most_whole
            && geometry.whole <= largest_pool
            && most_images.map_or(textures.whole_bytes <= largest_pool, |most| textures.textures as usize <= most);
        let share = (model_bytes / 2).max(model_bytes.saturating_sub(textures.whole_bytes));
        let geometry_bytes = share.max(geometry.base / 4 * 5).min(largest_pool);
        Self {
            is_whole: must_be_whole || fits_whole,
            total_bytes,
            geometry_bytes,
            model_bytes,
            largest_pool,
            most_images,
        }
    }

    /// Whether a pool is so much larger than it need or may be that it should be made anew, to give its memory back.
    pub fn has_too_much(&self, models: &Models) -> bool {
        let is_too_large = |pool: &Pool, content: u64, allowed: u64| {
            pool.bytes() > 4 * content || !self.is_whole && pool.bytes() > allowed / 4 * 5
        };
        let Models { geometry, textures, .. } = models;
        is_too_large(&geometry.pool, geometry.sizes.whole, self.geometry_bytes.max(geometry.sizes.base))
            || is_too_large(&textures.store.pool, textures.sizes.whole_bytes, self.texture_bytes(models))
    }

    /// Gives the pools their sizes. One that pages keeps its size until the world's content outgrows it, because
    /// growing takes a copy.
    pub fn size_pools(&self, models: &mut Models) {
        let size = |pool: &mut Pool, content: u64, allowed: u64| {
            if self.is_whole {
                pool.grow_to(content);
            } else if pool.bytes() < (content / 4 * 5).min(allowed / 4 * 3) {
                pool.grow_to((content / 2 * 3).min(allowed));
            }
        };
        size(&mut models.geometry.pool, models.geometry.sizes.whole, self.geometry_bytes);
        if self.most_images.is_none() {
            let allowed = self.texture_bytes(models).min(self.largest_pool);
            size(&mut models.textures.store.pool, models.textures.sizes.whole_bytes, allowed);
        }
    }

    /// Nothing if the world is held whole.
    pub fn room(&self, models: &Models) -> Option<Room> {
        let room = Room {
            page_bytes: models.geometry.pool.usable_bytes().saturating_sub(models.geometry.sizes.base),
            image_bytes: match self.most_images {
                Some(_) => self.texture_bytes(models) / 16 * 15,
                None => models.textures.store.pool.usable_bytes(),
            },
            images: self.most_images.unwrap_or(usize::MAX),
        };
        (!self.is_whole).then_some(room)
    }

    fn texture_bytes(&self, models: &Models) -> u64 {
        self.model_bytes.saturating_sub(models.geometry.pool.bytes())
    }
}
