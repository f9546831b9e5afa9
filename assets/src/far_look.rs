//! How a model looks when it is no larger than a few pixels.

use gleaner_layout::{LOOK_ELEVATIONS, LOOK_POINTS, LOOK_SURFACES, Look, Surface};

use crate::error::Cause;
use crate::store::{Reader, put};

const POINTS: u32 = LOOK_ELEVATIONS * LOOK_POINTS;

/// The area that a model covers from each elevation, and a sample of the points that show, whichever way it faces.
#[derive(Clone)]
pub struct FarLook {
    /// Its sizes.
    pub record: Look,
    /// For each elevation in turn, `LOOK_POINTS` words: a byte for the height within the model, a byte for the
    /// surface, and an octahedral normal as it is for a viewer towards +Z.
    pub points: Vec<u32>,
    /// `LOOK_SURFACES` of them.
    pub surfaces: Vec<Surface>,
}

/// It covers nothing.
impl Default for FarLook {
    fn default() -> Self {
        Self {
            record: Look::default(),
            points: vec![0; POINTS as usize],
            surfaces: vec![Surface::default(); LOOK_SURFACES as usize],
        }
    }
}

impl FarLook {
    /// As a packed world stores it.
    pub fn encode(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        put(&mut bytes, self.record);
        bytes.extend_from_slice(bytemuck::cast_slice(&self.points));
        bytes.extend_from_slice(bytemuck::cast_slice(&self.surfaces));
        bytes
    }

    /// Undoes [`encode`](Self::encode).
    pub fn decode(bytes: &[u8]) -> Result<Self, Cause> {
        let mut rest = Reader(bytes);
        let record: Look = rest.take()?;
        let sizes = record.areas.into_iter().chain([record.bottom.abs(), record.height, record.radius]);
        if !sizes.into_iter().all(|size| (0.0..1e30).contains(&size)) {
            return Err("a size is out of range".into());
        }
        Ok(Self { record, points: rest.many(POINTS)?, surfaces: rest.many(LOOK_SURFACES)? })
    }
}

impl std::fmt::Debug for FarLook {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "FarLook({} m tall)", self.record.height)
    }
}
