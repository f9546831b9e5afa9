//! Tables as spreadsheets and portals save them, where their rows land, and those that cannot be used.

use glam::DVec2;
use gleaner_assets::{FileError, LoadErrorKind};
use gleaner_geo::{Coordinates, Ground, Heightmap, HeightmapOptions, Table, TableOptions, place_tables};
use tiff::encoder::colortype::GrayI16;

use crate::support::{Folder, Tags, assert_at, assert_refused, assert_warned, heightmap};

/// What comes of one table.
struct Outcome {
    places: Vec<DVec2>,
    warnings: Vec<String>,
}

fn read(bytes: impl AsRef<[u8]>, options: &TableOptions) -> Result<Table, FileError> {
    Table::read(&Folder::new().write("trees.csv", bytes), options)
}

fn place_with(text: &str, options: &TableOptions, ground: Ground) -> Result<Outcome, FileError> {
    let mut warnings = Vec::new();
    let table = place_tables(vec![read(text, options)?], ground, &mut warnings)?.remove(0);
    warnings.extend(table.faults.warnings(&table.path));
    Ok(Outcome { places: table.rows.iter().map(|row| row.position).collect(), warnings })
}

fn place(text: &str, ground: Ground) -> Result<Outcome, FileError> {
    place_with(text, &TableOptions::default(), ground)
}

fn in_system(name: &str) -> TableOptions {
    TableOptions { crs: Some(Coordinates::Map(name.parse().unwrap())), ..TableOptions::default() }
}

/// Three cells of 1 km each way, with a hole in the south-east, whose centre is at 9° east and 45° north.
fn terrain(has_named_system: bool) -> Heightmap {
    let mut tags = Tags { nodata: Some("-1"), ..Tags::projected(32632, [498_500.0, 4_984_450.4, 1000.0]) };
    tags.keys.retain(|_| has_named_system);
    let heights = [5, 5, 5, 5, 5, 5, 5, 5, -1];
    heightmap(Folder::new().tiff::<GrayI16>("dem.tif", [3, 3], &heights, &tags), &HeightmapOptions::default())
}

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let options =
        TableOptions { height: Some("Höhe".into()), model_column: Some("Art".into()), ..TableOptions::default() };
    let tabbed = "Lat\tLon\tHöhe\tArt\r\n47.739\t9.15906\t12.5\tErle, grün\r\n";
    let utf16: Vec<u8> = format!("\u{feff}{tabbed}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        "\u{feff}lon,lat,Höhe,Art\n9.15906,47.739,12.5,\"Erle, grün\"",
        "sep=;\r\nLONGITUDE;LATITUDE;HÖHE;ART\r\n\r\n9,15906;47,739;12,5;Erle, grün\r\n;;;\r\n",
        "Trees of 2020,,,\n\n X , Y , Höhe (m) , Art\n\"9,15906\",\"47,739\",12.5 m,\" Erle, grün \"\n",
        "WKT|Höhe|Art\rPOINT Z (9.15906 47.739 400)|1.25e1|Erle,\u{a0}gru\u{308}n\r",
        "geo_point_2d;Höhe;Art\n47.739, 9.15906;12.5;Erle, grün\n",
        r#"{"type": "Feature", "properties": {"Höhe": "12,5", "art": "Erle, grün"},
            "geometry": {"type": "MultiPoint", "coordinates": [[9.15906, 47.739, 400]]}}"#,
    ];
    let windows_1252 = b"lon;lat;H\xf6he;Art\n9,15906;47,739;12,5;Erle, gr\xfcn\n";
    for bytes in texts.map(str::as_bytes).into_iter().chain([&utf16[..], windows_1252]) {
        let table = read(bytes, &options).unwrap();
        assert_eq!(table.rows()[0].position, DVec2::new(9.15906, 47.739));
        let placed = place_tables(vec![table], Ground::None, &mut Vec::new()).unwrap().remove(0);
        assert_eq!(placed.rows.iter().map(|row| row.height).collect::<Vec<_>>(), [Some(12.5)]);
        assert_eq!(placed.kinds, ["Erle, grün"]);
    }
}

#[test]
fn other_numbers_say_what_a_mark_before_three_digits_is() {
    let first = |text: &str| read(text, &TableOptions::default()).map(|table| table.rows()[0].position);
    assert_eq!(first("x;y\n747.386;4.308.701").unwrap(), DVec2::new(747_386.0, 4_308_701.0));
    assert_eq!(first("x,y\n\"747,386\",2.5").unwrap(), DVec2::new(747_386.0, 2.5));
    assert_eq!(first("x;y\n747,386;2").unwrap(), DVec2::new(747.386, 2.0));
    assert_refused(first("x,y\n\"747,386\",2"), "line 2: \"747,386\" in the column \"x\" may be 747386 or 747.386");
}

#[test]
fn each_row_that_is_left_out_is_named_with_its_line_and_its_cause() {
    let text = "lon,lat,note\r\n9,45,\"two\r\nlines\"\r\n\r\nNA,45,\r\n9,north,\r\n9,1,45,2\r\n0,0,\r\n9,95,\r\n\
                9.5,45,\r\n9.011,44.992,\r\n8.983,45,rim\r\n9,45\r\n";
    let Outcome { places, warnings } = place(text, Ground::Heightmap(&terrain(true))).unwrap();
    assert_eq!(places.len(), 3);
    let causes = [
        "2 rows are left out for want of coordinates: line 5, line 8 (\"0.0, 0.0\")",
        "cannot be read: line 6 (\"north\")",
        "more fields than the header: line 7",
        "out of range: line 9",
        "outside the terrain: line 10",
        "in a hole of the terrain: line 11",
        "wrong columns: line 13",
    ];
    for cause in causes {
        assert_warned(&warnings, cause);
    }
    assert_eq!(warnings.len(), causes.len());
}

#[test]
fn a_faulty_feature_costs_only_itself() {
    let feature = |geometry| format!(r#"{{"type": "Feature", "properties": null, "geometry": {geometry}}}"#);
    let features = [
        r#"{"type": "MultiPoint", "coordinates": [[9, 45], [9.001, 45]]}"#,
        "null",
        r#"{"type": "LineString", "coordinates": [[9, 45], [9, 46]]}"#,
        r#"{"type": "Point", "coordinates": "here"}"#,
    ];
    let text = format!(r#"{{"type": "FeatureCollection", "features": [{}]}}"#, features.map(feature).join(","));
    let Outcome { places, warnings } = place(&text, Ground::None).unwrap();
    assert_eq!(places.len(), 2);
    for cause in ["coordinates: feature 2", "point: feature 3 (\"LineString\")", "valid GeoJSON: feature 4"] {
        assert_warned(&warnings, cause);
    }
}

#[test]
fn one_spot_in_any_system_lands_at_one_place() {
    let ground = terrain(true);
    let legacy = r#"{"type": "Point", "coordinates": [1001875.417, 5621678.917],
        "crs": {"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG::3857"}}}"#;
    let in_world = TableOptions { crs: Some(Coordinates::World), ..TableOptions::default() };
    for (text, options) in [
        ("lon,lat\n9,45.001", TableOptions::default()),
        ("x,y\n9,45.001", TableOptions::default()),
        ("easting,northing\n500000,4983061.49", TableOptions::default()),
        ("x,y\n1001875.417,5621678.917", in_system("EPSG:3857")),
        (legacy, TableOptions::default()),
        ("lon,lat,x,y\n1,1,0,111.09", in_world),
    ] {
        let Outcome { places, warnings } = place_with(text, &options, Ground::Heightmap(&ground)).unwrap();
        assert_at(places[0], [0.0, -111.09], 0.02);
        assert_eq!(warnings, [""; 0]);
    }
}

#[test]
fn without_a_terrain_the_centre_of_all_tables_is_the_origin() {
    let metres = place("x,y\n10,20\n14,26", Ground::None).unwrap();
    assert_eq!(metres.places, [DVec2::new(-2.0, 3.0), DVec2::new(2.0, -3.0)]);
    assert_eq!(place("x,y\n10,20", Ground::Model).unwrap().places, [DVec2::new(10.0, -20.0)]);

    let tables =
        ["lon,lat\n179.999,0", "lon,lat\n-179.999,0"].map(|text| read(text, &TableOptions::default()).unwrap());
    let placed = place_tables(tables.into(), Ground::None, &mut Vec::new()).unwrap();
    assert_at(placed[0].rows[0].position, [-111.319, 0.0], 0.001);
    assert_at(placed[1].rows[0].position, [111.319, 0.0], 0.001);
}

#[test]
fn doubtful_coordinates_get_a_warning() {
    let spread = place("x,y\n10.1234,20.1234\n40.1234,60.1234\n70.1234,5.1234", Ground::None).unwrap();
    assert_warned(&spread.warnings, "may be degrees");
    let swapped_row = place("lon,lat\n9,47\n47,9\n9.001,47", Ground::None).unwrap();
    assert_warned(&swapped_row.warnings, "from the rest: line 3");
    assert_at(swapped_row.places[0], [-38.03, 0.0], 0.01);
}

#[test]
fn a_table_that_cannot_be_placed_says_why() {
    let named = terrain(true);
    let unnamed = terrain(false);
    for (text, ground, cause) in [
        ("lon,lat\n10,45", Ground::Heightmap(&named), "trees.csv: all its rows lie outside the terrain"),
        ("lon,lat\n45,9", Ground::Heightmap(&named), "seem to be swapped"),
        ("x,y\n4982950,500000", Ground::Heightmap(&named), "seem to be swapped"),
        ("lon,lat\n34,-118", Ground::None, "seem to be swapped"),
        ("lon,lat\n9.159.063,47.739.306", Ground::None, "not a longitude and a latitude"),
        ("lon,lat\n9,45", Ground::Heightmap(&unnamed), "`terrain.crs`"),
        ("x,y\n1e308,1", Ground::None, "beyond a billion"),
        ("lon,lat\n9,45", Ground::Model, "no position on a map"),
    ] {
        assert_refused(place(text, ground), cause);
    }
}

#[test]
fn a_table_that_cannot_be_read_says_why() {
    for (text, cause) in [
        (" \n", "it is empty"),
        ("lon,lat\n", "it has no rows"),
        ("id;street;species\n1;Main;oak", "no columns of coordinates among \"id\", \"street\", \"species\""),
        ("lon,lat\n,1\nNULL,NULL", "no row can be used: 2 rows are left out for want of coordinates"),
        ("x,y,X\n1,2,3", "columns 1 and 3 are both \"x\""),
        ("x,y,note\n1,2,\"open\n3,4,lost\n", "line 2: a quote is not closed"),
        ("x,y,note,id\n1,2,\"open,1\n3,4,\"a, b\",2\n", "line 2: a quote is not closed"),
        ("PK\u{3}\u{4}\0\0", "not text"),
        ("{\"type\": \"FeatureCollection\", \"features\": [", "not valid GeoJSON"),
    ] {
        assert_refused(read(text, &TableOptions::default()), cause);
    }
    let with_height = TableOptions { height: Some("tall".into()), ..TableOptions::default() };
    assert_refused(read("x,y\n1,2", &with_height), "no column \"tall\"; its columns are \"x\", \"y\"");
    assert_refused(read(r#"{"type": "Point", "coordinates": [1, 2]}"#, &with_height), "no feature has a property");
}

#[test]
fn a_table_that_is_too_large_is_refused_before_its_rows_are_read() {
    let text = "1\n".repeat(gleaner_geo::limits::TABLE_ROWS as usize + 1);
    assert_eq!(read(text, &TableOptions::default()).unwrap_err().cause.kind(), LoadErrorKind::TooLarge);
}
