//! The depth pyramid, which serves this frame's late phase and the next frame's early one.

use gleaner_gpu::{Buffer, Graph, Over};
use gleaner_layout::PYRAMID_LEVELS;
use gleaner_shaders::visibility::{DepthPyramid, PyramidLevel};

use crate::error::Result;
use crate::view::{area, shrunk};

const PASS: &str = "depth pyramid";
/// Each texel covers this many of the level below, along each side.
const STEP: u32 = 4;
const NEAREST_DEPTH: f32 = 1.0;

#[derive(Clone)]
struct Level {
    texels: Buffer<f32>,
    size: [u32; 2],
}

/// Each texel holds the farthest depth under it. Clones name the same buffers.
#[derive(Clone)]
pub(super) struct Pyramid {
    pub picture_size: [u32; 2],
    levels: Vec<Level>,
}

impl Pyramid {
    /// It starts as that of an empty sky.
    pub fn new(graph: &mut Graph, picture_size: [u32; 2]) -> Result<Self> {
        let mut levels = Vec::new();
        for level in 1..=PYRAMID_LEVELS {
            let size = shrunk(picture_size, STEP.pow(level));
            let texels = Buffer::new(graph.device(), "depth pyramid", area(size))?;
            graph.clear("clear", &texels);
            levels.push(Level { texels, size });
        }
        Ok(Self { picture_size, levels })
    }

    pub fn build(&self, graph: &mut Graph, visibility: &Buffer<u64>) -> Result<()> {
        // Each texel above the first level becomes the least of those under it.
        for level in &self.levels[1..] {
            graph.fill(PASS, &level.texels, NEAREST_DEPTH.to_bits());
        }
        let pass = DepthPyramid {
            visibility: visibility.read(),
            picture_size: self.picture_size,
            levels: std::array::from_fn(|index| self.levels[index].texels.as_words().atomic()),
        };
        Ok(graph.compute(PASS, Over::grid(self.levels[0].size), &pass)?)
    }

    /// For passes that read it.
    pub fn levels(&self) -> [PyramidLevel; PYRAMID_LEVELS as usize] {
        std::array::from_fn(|index| {
            let level = &self.levels[index];
            PyramidLevel { texels: level.texels.read(), size: level.size }
        })
    }
}
