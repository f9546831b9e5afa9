//! Scenes made by code, so that the program needs no files.

mod valley;

use crate::Blueprint;

pub(crate) fn by_name(name: &str) -> Result<Blueprint, &'static str> {
    match name {
        "valley" => Ok(valley::blueprint()),
        _ => Err("no such demo; there is demo:valley"),
    }
}
