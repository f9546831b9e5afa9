//! Each format of heightmap, tiles, and files that cannot be used.

use std::path::PathBuf;

use glam::{DVec2, UVec2};
use gleaner_assets::{FileError, LoadErrorKind};
use gleaner_geo::{Crs, Heightmap, HeightmapOptions};
use image::{GrayImage, ImageBuffer, Luma};
use tiff::encoder::colortype::{Gray32Float, GrayI16};

use crate::support::{Folder, Tags, assert_at, assert_near, assert_refused, assert_warned, heightmap};

const HEIGHTS: [i16; 6] = [10, 20, 30, 40, 50, 60];

fn read(tiles: &[PathBuf]) -> Result<Heightmap, FileError> {
    Heightmap::read(tiles, &HeightmapOptions::default(), &mut Vec::new())
}

fn warnings_of(path: PathBuf) -> Vec<String> {
    let mut warnings = Vec::new();
    Heightmap::read(&[path], &HeightmapOptions::default(), &mut warnings).unwrap();
    warnings
}

fn with_tags(tags: &Tags) -> Heightmap {
    heightmap(Folder::new().tiff::<GrayI16>("dem.tif", [3, 2], &HEIGHTS, tags), &HeightmapOptions::default())
}

fn centre_of(heightmap: &Heightmap) -> DVec2 {
    let frame = heightmap.frame.as_ref().unwrap();
    frame.point_at(DVec2::ZERO, frame.crs()).unwrap()
}

/// With -1 where there is no data.
fn heights_of(heightmap: &Heightmap) -> Vec<i32> {
    heightmap
        .heightfield
        .heights()
        .iter()
        .map(|height| if height.is_nan() { -1 } else { height.round() as i32 })
        .collect()
}

#[test]
fn a_tiepoint_is_a_corner_unless_pixels_are_points() {
    let mut tags = Tags { nodata: Some("20"), ..Tags::projected(32611, [500_000.0, 4_000_000.0, 10.0]) };
    assert_eq!(heights_of(&with_tags(&tags)), [10, -1, 30, 40, 50, 60]);
    assert_at(centre_of(&with_tags(&tags)), [500_015.0, 3_999_990.0], 0.0);
    tags.keys.push([1025, 2]);
    assert_at(centre_of(&with_tags(&tags)), [500_010.0, 3_999_995.0], 0.0);
}

#[test]
fn a_matrix_may_start_in_any_corner_but_not_rotate() {
    let tags = |east: f64, north: f64, shear: f64| Tags {
        matrix: Some([east, shear, 0., 900., shear, north, 0., 700., 0., 0., 0., 0., 0., 0., 0., 1.]),
        ..Tags::default()
    };
    assert_eq!(heights_of(&with_tags(&tags(2.0, -2.0, 0.0))), [10, 20, 30, 40, 50, 60]);
    assert_eq!(heights_of(&with_tags(&tags(2.0, 2.0, 0.0))), [40, 50, 60, 10, 20, 30]);
    assert_eq!(heights_of(&with_tags(&tags(-2.0, -2.0, 0.0))), [30, 20, 10, 60, 50, 40]);
    assert_at(centre_of(&with_tags(&tags(2.0, 2.0, 0.0))), [903.0, 702.0], 0.0);
    let folder = Folder::new();
    assert_refused(read(&[folder.tiff::<GrayI16>("dem.tif", [3, 2], &HEIGHTS, &tags(2.0, -2.0, 0.5))]), "rotated");
}

#[test]
fn feet_become_metres() {
    let mut tags = Tags::projected(2229, [6_500_000.0, 1_850_000.0, 10.0]);
    let folder = Folder::new();
    let unstated = folder.tiff::<GrayI16>("dem.tif", [3, 2], &HEIGHTS, &tags);
    assert_warned(&warnings_of(unstated.clone()), "taken to be in feet");
    let in_metres = heightmap(unstated, &HeightmapOptions { height_unit: Some(1.0), ..HeightmapOptions::default() });
    assert_eq!(in_metres.heightfield.range(), [10.0, 60.0]);

    tags.keys.push([4099, 9002]);
    let heightfield = with_tags(&tags).heightfield;
    assert_at(heightfield.cell_size(), [3.048_006; 2], 1e-6);
    assert_near(heightfield.range()[1], 18.288, 1e-5);
}

#[test]
fn web_mercator_is_shrunk_to_its_true_size() {
    let sixty_degrees_north = 8_399_737.89;
    let ground = with_tags(&Tags::projected(3857, [-15.0, sixty_degrees_north + 10.0, 10.0]));
    assert_at(ground.heightfield.cell_size(), [5.0126, 5.0042], 0.001);
    assert_at(ground.frame.unwrap().place_of(DVec2::new(0.0, 60.0), &Crs::wgs84()).unwrap(), DVec2::ZERO, 0.01);
}

#[test]
fn gdals_scale_and_offset_are_applied() {
    let metadata = r#"<GDALMetadata><Item name="OFFSET" sample="0" role="offset">100</Item>
        <Item name="SCALE" sample="0" role="scale">0.1</Item></GDALMetadata>"#;
    let tags = Tags { gdal_metadata: Some(metadata), ..Tags::in_degrees([9.0, 47.0, 0.001]) };
    assert_eq!(heights_of(&with_tags(&tags)), [101, 102, 103, 104, 105, 106]);
}

#[test]
fn a_mark_of_missing_data_that_is_not_declared_makes_a_hole_and_a_warning() {
    let folder = Folder::new();
    for mark in [-9999.0, f32::MIN, f32::INFINITY] {
        let tags = Tags::in_degrees([9.0, 47.0, 0.001]);
        let path = folder.tiff::<Gray32Float>("dem.tif", [2, 2], &[1.0, mark, 3.0, 4.0], &tags);
        assert_warned(&warnings_of(path.clone()), "cells without ground: 1");
        assert_eq!(heights_of(&read(&[path]).unwrap()), [1, -1, 3, 4]);
    }
}

#[test]
fn a_bare_image_opens_with_warnings_that_name_the_keys() {
    let folder = Folder::new();
    let deep = ImageBuffer::<Luma<u16>, _>::from_raw(2, 2, vec![0, 257, 30_000, 65_535]).unwrap();
    deep.save(folder.path("deep.png")).unwrap();
    let warnings = warnings_of(folder.path("deep.png"));
    assert_warned(&warnings, "terrain.cell_size");
    assert_warned(&warnings, "terrain.height_range");
    assert_eq!(warnings.len(), 2);

    GrayImage::from_raw(2, 2, vec![0, 51, 102, 255]).unwrap().save(folder.path("shallow.png")).unwrap();
    let options = HeightmapOptions { height_range: Some([100.0, 200.0]), ..HeightmapOptions::default() };
    let mut warnings = Vec::new();
    let ground = Heightmap::read(&[folder.path("shallow.png")], &options, &mut warnings).unwrap();
    assert_eq!(heights_of(&ground), [100, 120, 140, 200]);
    assert_warned(&warnings, "256 levels");
}

#[test]
fn a_raw_file_is_square_unless_its_size_is_given() {
    let folder = Folder::new();
    let path = folder.write("dem.r32", HEIGHTS.map(|height| f32::from(height).to_le_bytes()).as_flattened());
    assert_refused(read(std::slice::from_ref(&path)), "terrain.size");
    let sized = |size| HeightmapOptions { size: Some(size), cell_size: Some(DVec2::ONE), ..Default::default() };
    assert_eq!(heights_of(&heightmap(path.clone(), &sized(UVec2::new(3, 2)))), [10, 20, 30, 40, 50, 60]);
    assert_refused(Heightmap::read(&[path], &sized(UVec2::new(3, 3)), &mut Vec::new()), "need 36");
}

#[test]
fn an_ascii_grid_reads_as_windows_saves_it() {
    let header =
        "\u{feff}NCOLS 3\r\nNROWS 2\r\nXLLCENTER 1000,5\r\nYLLCENTER 2000\r\nDX 2\r\nDY 4\r\nNODATA_value -1\r\n";
    let folder = Folder::new();
    let ground = read(&[folder.write("dem.ASC", format!("{header}1,0 2e0\t-1\r\n4 nan\r\n6\r\n"))]).unwrap();
    assert_eq!(heights_of(&ground), [1, 2, -1, 4, -1, 6]);
    assert_eq!(ground.heightfield.cell_size(), DVec2::new(2.0, 4.0));
    assert_at(centre_of(&ground), [1002.5, 2002.0], 0.0);
}

#[test]
fn srtm_tiles_share_their_edges_and_a_missing_one_is_a_hole() {
    let folder = Folder::new();
    let tile = |name, heights: [i16; 4]| folder.write(name, heights.map(i16::to_be_bytes).as_flattened());
    let tiles = [
        tile("S01E000.hgt", [5, 6, 8, 9]),
        tile("S01W001.hgt", [4, 5, 7, 8]),
        tile("n00w001.SRTMGL3.hgt", [1, 2, i16::MIN, 5]),
    ];
    let ground = read(&tiles).unwrap();
    assert_eq!(heights_of(&ground), [1, 2, -1, 4, 5, 6, 7, 8, 9]);
    assert_at(centre_of(&ground), DVec2::ZERO, 0.0);
    assert_at(ground.heightfield.cell_size(), [111_319.5, 110_574.3], 0.1);
    assert_refused(read(&[tile("hills.hgt", [0; 4])]), "must start with its position");
}

#[test]
fn tiles_that_are_not_on_one_grid_are_refused() {
    let folder = Folder::new();
    let tile = |name, code, position| folder.tiff::<GrayI16>(name, [3, 2], &HEIGHTS, &Tags::projected(code, position));
    let joined = |code, position| read(&[tile("a.tif", 32611, [0.0, 0.0, 10.0]), tile("b.tif", code, position)]);
    assert_eq!(joined(32611, [30.0, 0.0, 10.0]).unwrap().heightfield.size(), UVec2::new(6, 2));
    assert_refused(joined(32612, [30.0, 0.0, 10.0]), "b.tif: it is in EPSG:32612");
    assert_refused(joined(32611, [30.0, 0.0, 20.0]), "b.tif: its cells are 20 × 20");
    assert_refused(joined(32611, [35.0, 0.0, 10.0]), "b.tif: its cells are shifted by 0.50");
    assert_refused(joined(32611, [1e6, 1e6, 10.0]), "b.tif: with the tiles before it");
}

#[test]
fn a_raster_that_is_too_large_is_refused_from_its_header() {
    let folder = Folder::new();
    let ascii = folder.write("dem.asc", "ncols 20000 nrows 20000 xllcorner 0 yllcorner 0 cellsize 1 5");
    let raw = folder.write("dem.r16", []);
    let options = HeightmapOptions { size: Some(UVec2::splat(20_000)), ..HeightmapOptions::default() };

    let tiff = folder.tiff::<GrayI16>("dem.tif", [6, 1], &HEIGHTS, &Tags::default());
    let mut bytes = std::fs::read(&tiff).unwrap();
    // Each entry is a tag, the type LONG, a count of 1, and the value.
    for tag in [256u16, 257, 278] {
        let entry = [&tag.to_le_bytes()[..], &[4, 0, 1, 0, 0, 0]].concat();
        let value = bytes.windows(entry.len()).position(|window| window == entry).unwrap() + entry.len();
        bytes[value..value + 4].copy_from_slice(&20_000u32.to_le_bytes());
    }
    for path in [ascii, raw, folder.write("dem.tif", bytes)] {
        let error = Heightmap::read(&[path], &options, &mut Vec::new()).unwrap_err();
        assert_eq!(error.cause.kind(), LoadErrorKind::TooLarge);
        assert!(error.to_string().contains("20000 × 20000"), "{error}");
    }
}

#[test]
fn a_file_that_cannot_be_used_says_why() {
    let folder = Folder::new();
    let grid = |rest: &str| format!("ncols 2 nrows 2 xllcorner 0 yllcorner 0 {rest}");
    for (name, text, cause) in [
        ("dem.asc", grid("cellsize 1 1 2 3"), "it has 3 values"),
        ("dem.asc", grid("cellsize 1 1 2 x 4"), "row 2 has \"x\""),
        ("dem.asc", grid("cellsize 0 1 2 3 4"), "`cellsize` is not above 0"),
        ("dem.asc", grid("cellsize 1e300 1 2 3 4"), "no size for a terrain"),
        ("dem.asc", grid("cellsize 1 nodata_value 7 7 7 7 7"), "none of its cells has data"),
        ("dem.asc", "1 2 3".into(), "no `ncols`"),
        ("dem.tif", "<html>".into(), "not a TIFF"),
        ("dem.png", "<html>".into(), "format could not be determined"),
        ("dem.r16", String::new(), "no cells"),
        ("dem.r16", "ab".into(), "needs 2 × 2"),
        ("dem.xyz", String::new(), "not a raster"),
    ] {
        assert_refused(read(&[folder.write(name, text)]), cause);
    }
    assert_eq!(read(&[folder.path("absent.tif")]).unwrap_err().cause.kind(), LoadErrorKind::NotFound);
}
