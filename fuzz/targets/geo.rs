//! Rasters and tables. Each is also put to use, since its numbers reach further than its reader.

use std::path::Path;

use glam::DVec2;
use gleaner_assets::FileError;
use gleaner_geo::{Drape, Ground, Heightmap, HeightmapOptions, Mask, Table, TableOptions, place_tables};

pub const ASCII_GRID: &str =
    "ncols 3\nnrows 2\nxllcorner 9\nyllcorner 45\ncellsize 0.01\nNODATA_value -9999\n1 2.5 3\n4 5 -9999\n";

pub const TABLES: [&str; 4] = [
    "lon,lat,height,kind\n9.01,45.01,12.5,\"oak, red\"\n",
    "sep=;\r\nx;y;height;kind\r\n9,0101;45,0101;1.000,0;fir\r\n",
    "wkt\theight\tkind\nPOINT (9.01 45.01)\t3 m\tNA\n",
    r#"{"type": "FeatureCollection", "crs": {"properties": {"name": "EPSG:32632"}}, "features": [{"type": "Feature",
        "properties": {"height": 3, "kind": 1}, "geometry": {"type": "Point", "coordinates": [500788, 4984061]}}]}"#,
];

/// 2 × 2 heights in UTM, with GeoKeys, a tiepoint and a value for no data.
pub fn geotiff() -> Vec<u8> {
    const ASCII: u16 = 2;
    const SHORT: u16 = 3;
    const DOUBLE: u16 = 12;
    let shorts = |values: &[u16]| values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<u8>>();
    let doubles = |values: &[f64]| values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<u8>>();
    let heights = shorts(&[10, 20, 30, 40]);
    let entries: [(u16, u16, Vec<u8>); 11] = [
        (256, SHORT, shorts(&[2])),                                              // ImageWidth
        (257, SHORT, shorts(&[2])),                                              // ImageLength
        (258, SHORT, shorts(&[16])),                                             // BitsPerSample
        (259, SHORT, shorts(&[1])),                                              // Compression
        (262, SHORT, shorts(&[1])),                                              // PhotometricInterpretation
        (273, SHORT, shorts(&[8])),                                              // StripOffsets
        (279, SHORT, shorts(&[8])),                                              // StripByteCounts
        (33550, DOUBLE, doubles(&[900.0, 900.0, 0.0])),                          // ModelPixelScale
        (33922, DOUBLE, doubles(&[0.0, 0.0, 0.0, 500_000.0, 4_985_000.0, 0.0])), // ModelTiepoint
        (34735, SHORT, shorts(&[1, 1, 0, 3, 1024, 0, 1, 1, 1025, 0, 1, 2, 3072, 0, 1, 32632])), // GeoKeyDirectory
        (42113, ASCII, b"99\0".to_vec()),                                        // GDAL_NODATA
    ];
    let mut file = [&b"II*\0\0\0\0\0"[..], &heights].concat();
    let mut directory = shorts(&[entries.len() as u16]);
    for (tag, kind, mut value) in entries {
        let value_bytes = match kind {
            ASCII => 1,
            SHORT => 2,
            _ => 8,
        };
        directory.extend(shorts(&[tag, kind, (value.len() / value_bytes) as u16, 0]));
        if value.len() > 4 {
            directory.extend((file.len() as u32).to_le_bytes());
            file.append(&mut value);
        } else {
            value.resize(4, 0);
            directory.append(&mut value);
        }
    }
    let directory_offset = (file.len() as u32).to_le_bytes();
    file[4..8].copy_from_slice(&directory_offset);
    [file, directory, vec![0; 4]].concat()
}

/// As a heightmap, and then as a mask and a drape over `terrain`.
pub fn read_raster(path: &Path, terrain: &Path) -> Result<(), FileError> {
    let own = read_heightmap(path)?;
    own.heightfield.standing_height(own.heightfield.outer_half_extent());
    for ground in [own, read_heightmap(terrain)?] {
        if let Ok(mask) = Mask::read(path, &ground, &mut Vec::new()) {
            assert!((0.0..=1.0).contains(&mask.density_at(DVec2::ONE)));
        }
        if let Ok(drape) = Drape::read(path, &ground, &mut Vec::new()) {
            assert_eq!(drape.resample([DVec2::ZERO, ground.heightfield.half_extent()], 2).len(), 4);
        }
    }
    Ok(())
}

/// By itself, and then on `terrain`.
pub fn read_table(path: &Path, terrain: &Path) -> Result<(), FileError> {
    let options =
        TableOptions { height: Some("height".into()), model_column: Some("kind".into()), ..Default::default() };
    for ground in [Ground::None, Ground::Heightmap(&read_heightmap(terrain)?)] {
        for table in place_tables(vec![Table::read(path, &options)?], ground, &mut Vec::new())? {
            assert!(table.rows.iter().all(|row| row.position.is_finite()));
        }
    }
    Ok(())
}

fn read_heightmap(path: &Path) -> Result<Heightmap, FileError> {
    Heightmap::read(&[path.into()], &HeightmapOptions::default(), &mut Vec::new())
}
