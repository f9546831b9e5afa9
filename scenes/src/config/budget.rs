//! What a scene's frames may cost. `gleaner bench` fails if they cost more.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::values::some_positive;

/// The `[budget]` table. Counts are those of the worst frame.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
#[allow(missing_docs, reason = "the names say it")]
pub struct Budget {
    pub instances: Option<u64>,
    pub triangles: Option<u64>,
    pub shadow_triangles: Option<u64>,
    /// Of the median frame.
    #[serde(deserialize_with = "some_positive", skip_serializing_if = "Option::is_none")]
    pub frame_ms: Option<f32>,
    pub gpu_memory_mib: Option<u64>,
    /// By the model's name.
    pub models: BTreeMap<String, CountLimits>,
}

/// What may be drawn in one frame.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
#[allow(missing_docs, reason = "the names say it")]
pub struct CountLimits {
    pub instances: Option<u64>,
    pub triangles: Option<u64>,
    pub shadow_triangles: Option<u64>,
}

impl Budget {
    /// Those of all models together.
    pub fn limits(&self) -> CountLimits {
        CountLimits { instances: self.instances, triangles: self.triangles, shadow_triangles: self.shadow_triangles }
    }
}
