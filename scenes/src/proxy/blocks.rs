//! Turns clouds into the proxies that a world draws.

use glam::{DVec2, IVec3, Vec2, Vec3};
use gleaner_assets::Bounds;
use gleaner_layout::{BLOCK_PROXIES, CELL_SIZE, Look, Node, Proxy};
use gleaner_world::{ProxyBlock, split_position};
use half::f16;

use super::cloud::{Cloud, Slab};

/// Half floats round by a thousandth at most, and a box must hold what the GPU makes of them.
const GROWTH: f32 = 1.01;

/// `look_of` gives the index and the record of a model's look.
pub(crate) fn into_blocks<'a>(clouds: &[Cloud], look_of: impl Fn(u32) -> (u32, &'a Look)) -> Vec<ProxyBlock> {
    let block = |clouds: &[Cloud]| {
        let (cell, _) = split_position(clouds[0].mean);
        let mut proxies = [Proxy::default(); BLOCK_PROXIES as usize];
        let mut bounds = Bounds::EMPTY;
        for (proxy, cloud) in proxies.iter_mut().zip(clouds) {
            let (index, look) = look_of(cloud.model);
            let slab = cloud.slab();
            *proxy = proxy_of(cloud, &slab, cell, index);
            bounds = bounds.union(bounds_of(proxy.position.into(), &slab, cloud.scale as f32, look));
        }
        let half_size = bounds.half_size() * GROWTH;
        let bounds =
            Node { cell: cell.into(), center: bounds.center().into(), half_size: half_size.into(), unlimited: 0 };
        ProxyBlock { bounds, proxies }
    };
    clouds.chunks(BLOCK_PROXIES as usize).map(block).collect()
}

fn proxy_of(cloud: &Cloud, slab: &Slab, cell: IVec3, look: u32) -> Proxy {
    Proxy {
        position: (cloud.mean - cell.as_dvec3() * f64::from(CELL_SIZE)).as_vec3().into(),
        look,
        weight: cloud.weight as f32,
        half_size: half_floats(slab.half_size),
        gradient: half_floats(slab.gradient),
        scale_and_relief: half_floats(DVec2::new(cloud.scale, slab.relief)),
    }
}

fn half_floats(pair: DVec2) -> u32 {
    let bits = |value: f64| u32::from(f16::from_f64(value.min(f16::MAX.into())).to_bits());
    bits(pair.x) | bits(pair.y) << 16
}

/// It holds the box that the GPU tests for a proxy.
fn bounds_of(position: Vec3, slab: &Slab, scale: f32, look: &Look) -> Bounds {
    let sideways: Vec2 = slab.half_size.as_vec2() + look.radius * scale;
    let half_height = 0.5 * look.height * scale;
    let by_slope = slab.gradient.as_vec2().abs().dot(sideways + look.radius * scale);
    let center = position + Vec3::Y * (look.bottom * scale + half_height);
    Bounds::around(center, Vec3::new(sideways.x, half_height + slab.relief as f32 + by_slope, sideways.y))
}
