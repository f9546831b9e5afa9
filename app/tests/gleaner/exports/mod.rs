//! glTF files that the specification, or other viewers, say how to draw.

mod cameras;
mod careless;
mod rules;
mod sheet;
