use std::path::{Path, PathBuf};

use glam::DVec2;
use gleaner_assets::FileError;
use gleaner_geo::{Heightmap, HeightmapOptions};
use serde_json::Value;
use tiff::encoder::colortype::ColorType;
use tiff::encoder::{TiffEncoder, TiffValue};
use tiff::tags::Tag;

/// Real files that are not part of the project: under `GLEANER_TEST_DATA`, or `../shared/data` beside the checkout.
/// A test that reads them is marked `#[ignore]`, and `./dev test` runs it where they are.
pub fn real_data(path: &str) -> PathBuf {
    let beside = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/data");
    let path = std::env::var_os("GLEANER_TEST_DATA").map_or_else(beside, PathBuf::from).join(path);
    assert!(path.exists(), "{} is missing; GLEANER_TEST_DATA names the folder of real files", path.display());
    path
}

/// What other programs read in each file of a folder of real ones.
pub fn expected(folder: &str) -> serde_json::Map<String, Value> {
    let text = std::fs::read(real_data(folder).join("expected.json")).unwrap();
    serde_json::from_slice::<Value>(&text).unwrap()["files"].as_object().unwrap().clone()
}

pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

pub fn pair(value: &Value) -> DVec2 {
    DVec2::new(number(&value[0]), number(&value[1]))
}

#[track_caller]
pub fn assert_near(actual: impl Into<f64>, expected: f64, tolerance: f64) {
    let actual = actual.into();
    assert!((actual - expected).abs() <= tolerance, "{actual} is not {expected}");
}

#[track_caller]
pub fn assert_at(actual: DVec2, expected: impl Into<DVec2>, tolerance: f64) {
    let expected = expected.into();
    assert!(actual.abs_diff_eq(expected, tolerance), "{actual} is not {expected}");
}

#[track_caller]
pub fn assert_refused<T>(result: Result<T, FileError>, cause: &str) {
    let message = result.err().unwrap_or_else(|| panic!("no error says \"{cause}\"")).to_string();
    assert!(message.contains(cause), "{message}");
}

#[track_caller]
pub fn assert_warned(warnings: &[String], cause: &str) {
    assert!(warnings.iter().any(|warning| warning.contains(cause)), "{warnings:?} lacks \"{cause}\"");
}

/// It must give no warning.
#[track_caller]
pub fn heightmap(path: PathBuf, options: &HeightmapOptions) -> Heightmap {
    let mut warnings = Vec::new();
    let heightmap = Heightmap::read(&[path], options, &mut warnings).unwrap();
    assert_eq!(warnings, [""; 0]);
    heightmap
}

/// The tags of a GeoTIFF.
#[derive(Clone, Default)]
pub struct Tags {
    /// The north-west corner and the side of a cell.
    pub corner_and_side: Option<[f64; 3]>,
    pub matrix: Option<[f64; 16]>,
    /// Each key's number and its value.
    pub keys: Vec<[u16; 2]>,
    pub nodata: Option<&'static str>,
    pub gdal_metadata: Option<&'static str>,
}

impl Tags {
    pub fn projected(code: u16, corner_and_side: [f64; 3]) -> Self {
        Self { corner_and_side: Some(corner_and_side), keys: vec![[1024, 1], [3072, code]], ..Self::default() }
    }

    pub fn in_degrees(corner_and_side: [f64; 3]) -> Self {
        Self { corner_and_side: Some(corner_and_side), keys: vec![[1024, 2], [2048, 4326]], ..Self::default() }
    }
}

/// A temporary folder to write inputs in.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        std::fs::write(self.path(name), bytes).unwrap();
        self.path(name)
    }

    /// Compressed with PackBits, which none of the real files is.
    pub fn tiff<C: ColorType>(
        &self,
        name: &str,
        [columns, rows]: [u32; 2],
        samples: &[C::Inner],
        tags: &Tags,
    ) -> PathBuf
    where
        [C::Inner]: TiffValue,
    {
        let file = std::fs::File::create(self.path(name)).unwrap();
        let mut encoder = TiffEncoder::new(file).unwrap().with_compression(tiff::encoder::Compression::Packbits);
        let mut image = encoder.new_image::<C>(columns, rows).unwrap();
        let directory = image.encoder();
        if let Some([west, north, side]) = tags.corner_and_side {
            directory.write_tag(Tag::ModelPixelScaleTag, [side, side, 0.0].as_slice()).unwrap();
            directory.write_tag(Tag::ModelTiepointTag, [0.0, 0.0, 0.0, west, north, 0.0].as_slice()).unwrap();
        }
        if let Some(matrix) = tags.matrix {
            directory.write_tag(Tag::ModelTransformationTag, matrix.as_slice()).unwrap();
        }
        let entries = tags.keys.iter().flat_map(|&[key, value]| [key, 0, 1, value]);
        let keys: Vec<u16> = [1, 1, 0, tags.keys.len() as u16].into_iter().chain(entries).collect();
        directory.write_tag(Tag::GeoKeyDirectoryTag, keys.as_slice()).unwrap();
        if let Some(text) = tags.nodata {
            directory.write_tag(Tag::GdalNodata, text).unwrap();
        }
        if let Some(text) = tags.gdal_metadata {
            directory.write_tag(Tag::Unknown(42112), text).unwrap();
        }
        image.write_data(samples).unwrap();
        self.path(name)
    }
}
