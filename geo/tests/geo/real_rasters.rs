//! Real elevation models and images, against what GDAL reads in them.

use glam::{DVec2, UVec2};
use gleaner_geo::{Crs, Drape, Heightmap, HeightmapOptions, Mask};
use serde_json::Value;

use crate::support::{assert_at, assert_near, assert_refused, expected, heightmap, number, pair, real_data};

fn real_heightmap(name: &str) -> Heightmap {
    heightmap(real_data("terrain").join(name), &HeightmapOptions::default())
}

fn cell_of(sample: &Value) -> UVec2 {
    UVec2::new(number(&sample["col"]) as u32, number(&sample["row"]) as u32)
}

#[test]
#[ignore = "reads real files"]
fn every_real_heightmap_has_its_size_heights_and_position() {
    let mut checked = 0;
    for (name, facts) in expected("terrain").iter().filter(|(_, facts)| facts["bands"] == 1) {
        println!("{name}");
        let Heightmap { heightfield, frame } = real_heightmap(name);
        let frame = frame.unwrap();
        assert_at(heightfield.size().as_dvec2(), [number(&facts["width"]), number(&facts["height"])], 0.0);
        assert_at(heightfield.cell_size(), pair(&facts["cell_size_m"]), 0.001);
        assert_near(heightfield.range()[0], number(&facts["min"]), 0.001);
        assert_near(heightfield.range()[1], number(&facts["max"]), 0.001);
        let known: Vec<f64> = heightfield.heights().iter().filter(|h| !h.is_nan()).map(|&h| h.into()).collect();
        assert_eq!(facts["nodata_cells"], heightfield.heights().len() - known.len());
        assert_near(known.iter().sum::<f64>() / known.len() as f64, number(&facts["mean"]), 0.001);
        for sample in facts["samples"].as_array().unwrap() {
            let cell = cell_of(sample);
            match sample["value"].as_f64() {
                Some(height) => assert_near(heightfield.sample(cell), height, 0.001),
                None => assert!(heightfield.sample(cell).is_nan()),
            }
            assert_at(frame.place_of(pair(&sample["xy"]), frame.crs()).unwrap(), heightfield.place_of(cell), 0.001);
        }
        if let Some(crs) = facts["crs"].as_str() {
            assert_eq!(frame.crs().to_string(), crs);
        }
        if let Some(centre) = facts.get("centre_lon_lat") {
            let own_datum = if facts["crs"] == "EPSG:26710" { 4267 } else { 4326 };
            let place = frame.place_of(pair(centre), &Crs::from_epsg(own_datum).unwrap()).unwrap();
            assert_at(place, DVec2::ZERO, 0.01);
        }
        checked += 1;
    }
    assert!(checked >= 13);
}

#[test]
#[ignore = "reads real files"]
fn a_png_and_a_raw_file_get_their_metres_from_the_options() {
    let options = HeightmapOptions {
        cell_size: Some(DVec2::splat(30.0)),
        height_range: Some([906.0, 2543.0]),
        ..HeightmapOptions::default()
    };
    for name in ["helens_257.png", "helens_257.r16"] {
        let facts = &expected("terrain")[name];
        let heightfield = heightmap(real_data("terrain").join(name), &options).heightfield;
        assert_eq!(heightfield.size(), UVec2::splat(257));
        assert_eq!(heightfield.cell_size(), pair(&facts["cell_size_m"]));
        assert_eq!(heightfield.range().map(f64::from), [number(&facts["min"]), number(&facts["max"])]);
        for sample in facts["samples"].as_array().unwrap() {
            assert_near(heightfield.sample(cell_of(sample)), number(&sample["metres"]), 0.02);
        }
    }
}

#[test]
#[ignore = "reads real files"]
fn a_satellite_image_on_another_grid_is_placed_by_its_coordinates() {
    let ground = real_heightmap("rocky_mountain_dem.tif");
    let path = real_data("terrain/rocky_mountain_rgb.tif");
    let drape = Drape::read(&path, &ground, &mut Vec::new()).unwrap();
    assert_near(drape.texel_metres(), 127.45, 0.1);
    let mut checked = 0;
    for sample in expected("terrain")["rocky_mountain_rgb.tif"]["samples"].as_array().unwrap() {
        let place = ground.frame.as_ref().unwrap().place_of(pair(&sample["xy"]), &Crs::wgs84()).unwrap();
        if ground.heightfield.covers(place) {
            let color = drape.resample([place, place + 1.0], 2)[0];
            assert_eq!(sample["value"], Value::from(&color[..3]));
            checked += 1;
        }
    }
    assert_eq!(checked, 3);
    assert_refused(Drape::read(&path, &real_heightmap("big_tujunga.tif"), &mut Vec::new()), "outside the terrain");
}

#[test]
#[ignore = "reads real files"]
fn a_vegetation_index_is_a_density_where_it_is_above_zero() {
    let ground = real_heightmap("mongon_dem.tif");
    let mut warnings = Vec::new();
    let mask = Mask::read(&real_data("terrain/mongon_ndvi.tif"), &ground, &mut warnings).unwrap();
    assert_eq!(warnings, [""; 0]);
    let facts = &expected("terrain")["mongon_ndvi.tif"];
    let density_of = |sample| mask.density_at(ground.heightfield.place_of(cell_of(sample)));
    assert_near(density_of(&facts["highest"]), number(&facts["max"]), 0.003);
    for sample in facts["samples"].as_array().unwrap() {
        assert_near(density_of(sample), number(&sample["value"]).max(0.0), 0.003);
    }
}
