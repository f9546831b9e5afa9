//! Encodes opaque blocks of BC7 in its mode 6: sixteen steps along one line of colours.
//!
//! The fastest setting of the `block_compression` crate uses that mode too, but takes many times as long for the same
//! error. Compression is most of the time that a textured world takes to pack, or to open for the first time.

use glam::Vec3A;

/// How far along the line each index lies, in 64ths.
const WEIGHTS: [f32; 16] = [0., 4., 9., 13., 17., 21., 26., 30., 34., 38., 43., 47., 51., 55., 60., 64.];
const LAST_INDEX: u8 = 15;
/// Six zeros and then a one.
const MODE: u128 = 1 << 6;
const CHANNEL_BITS: u32 = 7;
const OPAQUE: u8 = 127;

type Colors = [Vec3A; 16];

/// An end of the line. Its three channels share their lowest bit.
#[derive(Clone, Copy)]
struct Endpoint {
    high_bits: Vec3A,
    low_bit: f32,
}

impl Endpoint {
    fn nearest(color: Vec3A) -> Self {
        let with = |low_bit: f32| {
            let high_bits = ((color - low_bit) * 0.5 + 0.5).clamp(Vec3A::ZERO, Vec3A::splat(127.0));
            Self { high_bits: high_bits.as_ivec3().as_vec3a(), low_bit }
        };
        let [even, odd] = [with(0.0), with(1.0)];
        if even.color().distance_squared(color) < odd.color().distance_squared(color) { even } else { odd }
    }

    fn color(self) -> Vec3A {
        self.high_bits * 2.0 + self.low_bit
    }
}

/// Alpha is ignored.
pub(super) fn encode_block(texels: &[[u8; 4]; 16]) -> [u8; 16] {
    let colors = texels.map(|[red, green, blue, _]| Vec3A::new(red.into(), green.into(), blue.into()));
    let rough = principal_line(&colors);
    let mut ends = refitted(&colors, &indices_on(&colors, rough)).unwrap_or(rough).map(Endpoint::nearest);
    let mut indices = indices_on(&colors, ends.map(Endpoint::color));
    // The top bit of the first index is not stored.
    if indices[0] > LAST_INDEX / 2 {
        ends.reverse();
        indices = indices.map(|index| LAST_INDEX - index);
    }

    let mut block = MODE;
    let mut used = CHANNEL_BITS;
    let mut push = |value: u8, bits: u32| {
        block |= u128::from(value) << used;
        used += bits;
    };
    for channel in 0..3 {
        push(ends[0].high_bits[channel] as u8, CHANNEL_BITS);
        push(ends[1].high_bits[channel] as u8, CHANNEL_BITS);
    }
    push(OPAQUE, CHANNEL_BITS);
    push(OPAQUE, CHANNEL_BITS);
    push(ends[0].low_bit as u8, 1);
    push(ends[1].low_bit as u8, 1);
    for (place, index) in indices.into_iter().enumerate() {
        push(index, if place == 0 { 3 } else { 4 });
    }
    block.to_le_bytes()
}

/// The ends of the colours' spread along the axis on which they vary most.
fn principal_line(colors: &Colors) -> [Vec3A; 2] {
    let mean = colors.iter().sum::<Vec3A>() / 16.0;
    let mut covariance = [Vec3A::ZERO; 3];
    for color in colors {
        let offset = *color - mean;
        covariance[0] += offset * offset.x;
        covariance[1] += offset * offset.y;
        covariance[2] += offset * offset.z;
    }
    let [x, y, z] = covariance;
    let mut axis = covariance[Vec3A::new(x.x, y.y, z.z).max_position()];
    for _ in 0..2 {
        axis = x * axis.x + y * axis.y + z * axis.z;
    }
    let axis = axis.normalize_or_zero();
    let along = colors.map(|color| (color - mean).dot(axis));
    [along.into_iter().fold(0.0, f32::min), along.into_iter().fold(0.0, f32::max)].map(|end| mean + axis * end)
}

fn indices_on(colors: &Colors, [first, last]: [Vec3A; 2]) -> [u8; 16] {
    let per_color = (last - first) * (f32::from(LAST_INDEX) / first.distance_squared(last).max(1e-6));
    colors.map(|color| (((color - first).dot(per_color) + 0.5) as u8).min(LAST_INDEX))
}

/// The ends that suit these indices best, by least squares. There are none if the indices are all alike.
fn refitted(colors: &Colors, indices: &[u8; 16]) -> Option<[Vec3A; 2]> {
    let shares = indices.map(|index| WEIGHTS[usize::from(index)] / 64.0);
    let mean_share = shares.iter().sum::<f32>() / 16.0;
    let spread: f32 = shares.iter().map(|share| (share - mean_share).powi(2)).sum();
    let slope = colors.iter().zip(shares).map(|(color, share)| *color * (share - mean_share)).sum::<Vec3A>() / spread;
    let first = colors.iter().sum::<Vec3A>() / 16.0 - slope * mean_share;
    (spread > 1e-4).then_some([first, first + slope])
}

#[cfg(test)]
mod tests {
    use block_compression::{BC7Settings, CompressionVariant, decode, encode};

    use super::*;

    #[test]
    fn its_error_is_within_a_tenth_of_the_fastest_setting_of_the_library() {
        let variant = CompressionVariant::BC7(BC7Settings::opaque_ultra_fast());
        let mut random = fastrand::Rng::with_seed(1);
        for grain in [0.0, 3.0, 40.0] {
            let mut own_error = 0.0;
            let mut library_error = 0.0;
            for _ in 0..500 {
                let [from, to] = [(); 2].map(|()| Vec3A::new(random.f32(), random.f32(), random.f32()) * 255.0);
                let contrast = random.f32().powi(3);
                let texels = [(); 16].map(|()| {
                    let color = from.lerp(to, random.f32() * contrast).to_array();
                    let [red, green, blue] = color.map(|value| (value + (random.f32() - 0.5) * grain) as u8);
                    [red, green, blue, 255]
                });
                let error_of = |block: [u8; 16]| {
                    let mut decoded = [[0u8; 4]; 16];
                    decode::decompress_blocks_as_rgba8(variant, 4, 4, &block, decoded.as_flattened_mut());
                    let error = |i: usize| f64::from(decoded[i / 3][i % 3].abs_diff(texels[i / 3][i % 3])).powi(2);
                    (0..48).map(error).sum::<f64>()
                };
                let mut block = [0; 16];
                encode::compress_rgba8(variant, texels.as_flattened(), &mut block, 4, 4, 16);
                library_error += error_of(block);
                own_error += error_of(encode_block(&texels));
            }
            assert!(own_error.sqrt() < 1.1 * library_error.sqrt(), "{own_error} against {library_error} at {grain}");
        }
    }
}
