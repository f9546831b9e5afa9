//! The less common layouts of a TIFF. GDAL 3.10 wrote the stored files, each with 20 × 18 cells of one value.

use std::path::{Path, PathBuf};

use glam::UVec2;
use gleaner_geo::{Drape, HeightmapOptions};

use crate::support::{assert_near, heightmap};

fn stored(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored").join(name)
}

#[test]
fn the_tiles_that_a_sparse_file_omits_have_no_data() {
    let heightfield = heightmap(stored("sparse.tif"), &HeightmapOptions::default()).heightfield;
    assert_eq!(heightfield.sample(UVec2::splat(15)), 100.0);
    assert_eq!(heightfield.heights().iter().filter(|height| !height.is_nan()).count(), 16 * 16);
}

#[test]
fn a_colour_is_the_same_in_every_layout() {
    let ground = heightmap(stored("sparse.tif"), &HeightmapOptions::default());
    let reach = ground.heightfield.half_extent();
    for name in ["palette.tif", "tiled-planes.tif", "infrared.tif", "jpeg.tif"] {
        let drape = Drape::read(&stored(name), &ground, &mut Vec::new()).unwrap();
        for texel in drape.resample([-reach, reach], 20) {
            for (channel, expected) in texel.into_iter().zip([200.0, 100.0, 50.0]) {
                assert_near(channel, expected, 1.0);
            }
        }
    }
}
