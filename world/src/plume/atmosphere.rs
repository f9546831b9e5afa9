//! The US Standard Atmosphere 1976.

pub(super) const SEA_LEVEL_KELVIN: f64 = 288.15;

struct Layer {
    /// The geopotential height at which it ends.
    top_metres: f64,
    /// The lapse rate.
    kelvin_per_metre: f64,
}

/// Above the standard's last layer, the air stays as cold.
const LAYERS: [Layer; 8] = [
    Layer { top_metres: 11e3, kelvin_per_metre: -6.5e-3 },
    Layer { top_metres: 20e3, kelvin_per_metre: 0.0 },
    Layer { top_metres: 32e3, kelvin_per_metre: 1e-3 },
    Layer { top_metres: 47e3, kelvin_per_metre: 2.8e-3 },
    Layer { top_metres: 51e3, kelvin_per_metre: 0.0 },
    Layer { top_metres: 71e3, kelvin_per_metre: -2.8e-3 },
    Layer { top_metres: 84_852.0, kelvin_per_metre: -2e-3 },
    Layer { top_metres: f64::MAX, kelvin_per_metre: 0.0 },
];
/// Gravity times the molar mass of air, over the gas constant.
const KELVIN_PER_METRE: f64 = 0.034_163_2;

pub(super) struct Air {
    pub kelvin: f64,
    /// As a share of that at sea level.
    pub pressure: f64,
}

/// The air at a geopotential height.
pub(super) fn air(metres: f64) -> Air {
    let mut base = 0.0;
    let mut kelvin = SEA_LEVEL_KELVIN;
    let mut pressure = 1.0;
    for Layer { top_metres: top, kelvin_per_metre: lapse } in LAYERS {
        let rise = metres.min(top) - base;
        let above = kelvin + lapse * rise;
        pressure *= if lapse == 0.0 {
            (-KELVIN_PER_METRE * rise / kelvin).exp()
        } else {
            (kelvin / above).powf(KELVIN_PER_METRE / lapse)
        };
        base = metres.min(top);
        kelvin = above;
    }
    Air { kelvin, pressure }
}
