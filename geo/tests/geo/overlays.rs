//! Drapes and masks.

use glam::DVec2;
use gleaner_geo::{Crs, Drape, Heightmap, HeightmapOptions, Mask};
use image::GrayImage;
use tiff::encoder::colortype::{Gray8, Gray32Float, GrayI16, RGB8};

use crate::support::{Folder, Tags, assert_near, assert_refused, assert_warned, heightmap};

/// 2 km square, around longitude 9° on the equator.
fn ground(folder: &Folder) -> Heightmap {
    let tags = Tags::projected(32632, [499_000.0, 1000.0, 1000.0]);
    heightmap(folder.tiff::<GrayI16>("dem.tif", [2, 2], &[0; 4], &tags), &HeightmapOptions::default())
}

#[test]
fn a_plain_mask_is_stretched_over_the_terrain_with_its_top_in_the_north() {
    let folder = Folder::new();
    GrayImage::from_raw(2, 2, vec![255, 0, 51, 0]).unwrap().save(folder.path("mask.png")).unwrap();
    let mask = Mask::read(&folder.path("mask.png"), &ground(&folder), &mut Vec::new()).unwrap();
    for (place, density) in [([-500.0, -500.0], 1.0), ([0.0, -500.0], 0.5), ([-500.0, 500.0], 0.2), ([500.0; 2], 0.0)] {
        assert_near(mask.density_at(place.into()), density, 1e-6);
    }
}

#[test]
fn a_mask_in_degrees_lands_on_a_projected_terrain_and_is_zero_beyond_its_edge() {
    let folder = Folder::new();
    let ground = ground(&folder);
    let tags = Tags::in_degrees([9.0, 0.004, 0.002]);
    let path = folder.tiff::<Gray32Float>("mask.tif", [2, 2], &[7.0, 0.4, -1.0, f32::NAN], &tags);
    let mask = Mask::read(&path, &ground, &mut Vec::new()).unwrap();
    for (point, density) in [
        ([9.001, 0.003], 1.0),
        ([9.003, 0.003], 0.4),
        ([9.001, 0.001], 0.0),
        ([9.003, 0.001], 0.0),
        ([8.999, 0.003], 0.0),
    ] {
        let place = ground.frame.as_ref().unwrap().place_of(point.into(), &Crs::wgs84()).unwrap();
        assert_near(mask.density_at(place), density, 0.001);
    }
}

#[test]
fn a_mask_of_ones_is_full_an_empty_one_warns_and_a_distant_one_is_refused() {
    let folder = Folder::new();
    let mut warnings = Vec::new();
    let mut read = |value: u8, west| {
        let path = folder.tiff::<Gray8>("mask.tif", [2, 2], &[value; 4], &Tags::in_degrees([west, 0.1, 0.1]));
        Mask::read(&path, &ground(&folder), &mut warnings)
    };
    assert_eq!(read(1, 8.9).unwrap().density_at(DVec2::ZERO), 1.0);
    assert_refused(read(255, 10.0), "mask.tif: it lies outside the terrain");
    read(0, 8.9).unwrap();
    assert_warned(&warnings, "zero on nearly all");
    assert_eq!(warnings.len(), 1);
}

#[test]
fn a_drape_is_sharp_up_close_and_averages_light_from_afar() {
    let folder = Folder::new();
    let chequers = GrayImage::from_fn(100, 100, |x, y| [if (x + y) % 2 == 0 { 255 } else { 0 }].into());
    chequers.save(folder.path("drape.png")).unwrap();
    let drape = Drape::read(&folder.path("drape.png"), &ground(&folder), &mut Vec::new()).unwrap();
    assert_near(drape.texel_metres(), 20.0, 1e-9);
    let greens = |corners: [f64; 2], side| -> Vec<u8> {
        drape.resample(corners.map(DVec2::splat), side).iter().map(|texel| texel[1]).collect()
    };
    assert_eq!(greens([-990.0, -970.0], 2), [255, 0, 0, 255]);
    assert_eq!(greens([-990.0, 990.0], 3), [188; 9]);
}

#[test]
fn where_a_drape_has_no_data_it_has_its_mean_colour() {
    let folder = Folder::new();
    let tags = Tags { nodata: Some("255"), ..Tags::projected(32632, [499_000.0, 1000.0, 1000.0]) };
    let path = folder.tiff::<RGB8>("drape.tif", [2, 1], &[255, 80, 40, 255, 255, 255], &tags);
    let mut warnings = Vec::new();
    let drape = Drape::read(&path, &ground(&folder), &mut warnings).unwrap();
    assert_eq!(drape.resample([DVec2::splat(-500.0), DVec2::splat(500.0)], 2), [[255, 80, 40, 255]; 4]);
    assert_warned(&warnings, "of the terrain; the rest gets its mean colour");
}
