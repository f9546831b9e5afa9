//! The files that the program writes.
//!
//! A command names them all to [`Outputs`] before it starts its work, and then writes each with [`write`].

mod checks;
mod destination;
mod formats;

pub use checks::Outputs;
pub use destination::write;
pub use formats::{rgb, write_depths, write_ids, write_json, write_png};
