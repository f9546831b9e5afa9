//! The files that the program writes.
//!
//! A command names them all to [`Outputs`] before it starts its work, and then writes each with [`write`].

mod checks;
mod destination;
mod formats;
mod sequence;
mod table;

pub use checks::Outputs;
pub use destination::write;
pub use formats::{rgb, write_depths, write_ids, write_json, write_normals, write_png};
pub use sequence::Numbered;
pub use table::csv;
