//! Real registers of trees and lamps, against what pandas and pyproj read in them.

use std::collections::HashSet;

use glam::DVec2;
use gleaner_geo::{Ground, HeightmapOptions, PlacedTable, Table, TableOptions, place_tables};
use serde_json::Value;

use crate::support::{assert_at, assert_near, assert_warned, expected, heightmap, number, pair, real_data};

/// Checks all that does not depend on where the table is placed.
fn read_checked(name: &str, height: &str) -> Table {
    let facts = &expected("tables")[name];
    let model_column = facts["kinds"]["column"].as_str().map(String::from);
    let options = TableOptions { height: Some(height.into()), model_column, ..TableOptions::default() };
    let table = Table::read(&real_data("tables").join(name), &options).unwrap();
    let points = || table.rows().iter().map(|row| row.position);
    assert_eq!(facts["rows_with_position"], table.rows().len());
    assert_at(points().reduce(DVec2::min).unwrap(), pair(&facts["min"]), 1e-9);
    assert_at(points().reduce(DVec2::max).unwrap(), pair(&facts["max"]), 1e-9);
    assert_at(points().sum::<DVec2>() / table.rows().len() as f64, pair(&facts["mean"]), 1e-6);
    let distinct: HashSet<[u64; 2]> = points().map(|point| point.to_array().map(f64::to_bits)).collect();
    assert_eq!(facts["rows_repeating_an_earlier_position"], table.rows().len() - distinct.len());
    let heights = || table.rows().iter().map(|row| row.height);
    assert_eq!(facts["numbers"][height]["missing"], heights().filter(Option::is_none).count());
    assert_near(heights().flatten().map(f64::from).sum::<f64>(), number(&facts["numbers"][height]["sum"]), 0.1);
    table
}

fn samples_of(facts: &Value) -> &[Value] {
    facts["samples"].as_array().unwrap()
}

fn kind_of(table: &PlacedTable, row: usize) -> Option<&str> {
    table.rows[row].kind.map(|kind| table.kinds[kind as usize].as_str())
}

#[test]
#[ignore = "reads real files"]
fn registers_in_degrees_lie_on_a_tangent_plane_around_their_centre() {
    for (name, height) in [("konstanz_trees.csv", "hoeheM"), ("cambridge_park_lights.geojson", "NumLamps")] {
        let facts = &expected("tables")[name];
        let mut warnings = Vec::new();
        let table = place_tables(vec![read_checked(name, height)], Ground::None, &mut warnings).unwrap().remove(0);
        assert_eq!(warnings, [""; 0]);
        assert_eq!(facts["rows"], table.rows.len());
        let places = || table.rows.iter().map(|row| row.position);
        let half_extent = pair(&facts["extent_m"]) / 2.0;
        assert_at(places().reduce(DVec2::max).unwrap(), half_extent, 5.0);
        assert_at(places().reduce(DVec2::min).unwrap(), -half_extent, 5.0);

        // The expected plane touches the globe at a rounded centre, so only distances are the same on both.
        let samples = samples_of(facts);
        let index_of = |sample: &Value| number(&sample["row"]) as usize;
        for (sample, other) in samples.iter().zip(samples.iter().cycle().skip(1)) {
            let offset = table.rows[index_of(sample)].position - table.rows[index_of(other)].position;
            let east_north = pair(&sample["east_north_m"]) - pair(&other["east_north_m"]);
            assert_near(offset.length(), east_north.length(), 0.005);
            assert_at(offset, [east_north.x, -east_north.y], 0.5);
            assert_eq!(kind_of(&table, index_of(sample)), sample[facts["kinds"]["column"].as_str().unwrap()].as_str());
        }
        for (kind, count) in facts["kinds"]["commonest"].as_object().unwrap() {
            assert_eq!(*count, (0..table.rows.len()).filter(|&row| kind_of(&table, row) == Some(kind)).count());
        }
    }
}

#[test]
#[ignore = "reads real files"]
fn stems_in_utm_stand_on_their_plot_and_those_beyond_it_are_counted() {
    let facts = &expected("tables")["scbi_stems.csv"];
    let ground = heightmap(real_data("terrain/scbi_plot_elevation.tif"), &HeightmapOptions::default());
    let tables = vec![read_checked("scbi_stems.csv", "gy")];
    let table = place_tables(tables, Ground::Heightmap(&ground), &mut Vec::new()).unwrap().remove(0);
    let outside = number(&facts["rows_outside_scbi_plot_elevation_tif"]);
    assert_eq!(table.rows.len() as f64, number(&facts["rows"]) - outside);
    assert_eq!(facts["kinds"]["distinct"], table.kinds.len());
    let warnings: Vec<String> = table.faults.warnings(&table.path).collect();
    assert_warned(&warnings, &format!("{outside} rows are left out for lying outside the terrain: line "));

    let frame = ground.frame.as_ref().unwrap();
    for sample in samples_of(facts) {
        let line = number(&sample["row"]) as u32 + 2;
        let row = table.rows.iter().find(|row| row.number == line).unwrap();
        let point = frame.point_at(row.position, frame.crs()).unwrap();
        assert_at(point, [number(&sample["UTM.X"]), number(&sample["UTM.Y"])], 1e-6);
        let cell = ground.heightfield.grid_position(row.position).round().as_uvec2();
        assert_near(ground.heightfield.sample(cell), number(&sample["ground_m"]), 0.001);
        assert_near(ground.heightfield.standing_height(row.position).unwrap(), number(&sample["ground_m"]), 0.7);
    }
}
