//! Tells a tileset from a map, which is JSON too, by as few of its first members as will do.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use gleaner_assets::limits;
use serde::Deserializer as _;
use serde::de::{IgnoredAny, MapAccess, Visitor};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// Whether the file is an object that has an `asset` and a `root`.
pub(crate) fn is_tileset(path: &Path) -> bool {
    // A pipe can be read only once.
    let Some(file) = path.is_file().then(|| File::open(path).ok()).flatten() else { return false };
    let mut reader = BufReader::new(file.take(limits::FILE_BYTES));
    if reader.fill_buf().is_ok_and(|start| start.starts_with(BYTE_ORDER_MARK)) {
        reader.consume(BYTE_ORDER_MARK.len());
    }
    let mut seen = Seen::default();
    // Stopping early counts as an error. The reader of either format reports any real one.
    let _ = serde_json::Deserializer::from_reader(reader).deserialize_map(&mut seen);
    seen.asset && seen.root
}

/// The members that have been met.
#[derive(Default)]
struct Seen {
    asset: bool,
    root: bool,
}

impl<'de> Visitor<'de> for &mut Seen {
    type Value = ();

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<Members: MapAccess<'de>>(self, mut members: Members) -> Result<(), Members::Error> {
        while let Some(name) = members.next_key::<String>()? {
            self.asset |= name == "asset";
            self.root |= name == "root";
            // All of a large map is in its `children`, which a tileset has only below its root.
            if (self.asset && self.root) || name == "children" {
                break;
            }
            members.next_value::<IgnoredAny>()?;
        }
        Ok(())
    }
}
