//! Blurs the picture's light over a chain of ever smaller levels, and back up.

use gleaner_gpu::{Buffer, Graph, Over};
use gleaner_layout::BLOOM_LEVELS;
use gleaner_shaders::post::{BloomDown, BloomUp, RadianceImage};

use crate::error::Result;
use crate::view::{area, shrunk};

const PASS: &str = "bloom";
/// How much of a level comes from the wider blur of the level after it.
const WIDER_SHARE: f32 = 0.65;
/// The same for the first level, whose own blur is only a box.
const WIDER_SHARE_OF_FIRST: f32 = 0.85;

struct Level {
    texels: Buffer<[u32; 2]>,
    size: [u32; 2],
}

impl Level {
    fn read(&self) -> RadianceImage {
        RadianceImage { texels: self.texels.read(), size: self.size }
    }
}

/// Returns the blurred light, at a quarter of the picture's size.
pub(super) fn spread(graph: &mut Graph, radiance: &Buffer<[u32; 2]>, picture_size: [u32; 2]) -> Result<RadianceImage> {
    let picture = Level { texels: radiance.clone(), size: picture_size };
    let mut levels: Vec<Level> = Vec::new();
    for index in 0..BLOOM_LEVELS {
        let size = shrunk(picture_size, 4 << index);
        let texels = graph.buffer("bloom", area(size))?;
        let source = levels.last().unwrap_or(&picture).read();
        let pass = BloomDown { source, texels: texels.write(), size, is_first: index == 0 };
        graph.compute(PASS, Over::grid(size), &pass)?;
        levels.push(Level { texels, size });
    }
    for (index, [level, wider]) in levels.array_windows().enumerate().rev() {
        let wider_share = if index == 0 { WIDER_SHARE_OF_FIRST } else { WIDER_SHARE };
        let pass = BloomUp { wider: wider.read(), texels: level.texels.write(), size: level.size, wider_share };
        graph.compute(PASS, Over::grid(level.size), &pass)?;
    }
    Ok(levels[0].read())
}
