//! How many instances merge into few proxies. `docs/far-field.md` explains the method.
//!
//! A [`Cloud`] sums up instances of one model by their count, their mean and their spread, so clouds merge without
//! loss. [`Bins`] merges those in each cell of a [`Square`], and `blocks` turns the result into what a world draws.

mod bins;
mod blocks;
mod cloud;
mod pyramid;
mod square;

pub(crate) use bins::Bins;
pub(crate) use blocks::into_blocks;
pub(crate) use cloud::{Cloud, CloudSum};
pub(crate) use pyramid::{FINEST_STORED_LEVEL, HeldPyramid, Pyramid};
pub(crate) use square::{FINEST_LEVEL, Square};
