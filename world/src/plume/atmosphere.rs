//! The US Standard Atmosphere 1976.

pub(super) const SEA_LEVEL_KELVIN: f64 = 288.15;

/// The geopotential height at which each layer ends, and its kelvin a metre. Above the last it stays as cold.
const LAYERS: [(f64, f64); 8] = [
    (11e3, -6.5e-3),
    (20e3, 0.0),
    (32e3, 1e-3),
    (47e3, 2.8e-3),
    (51e3, 0.0),
    (71e3, -2.8e-3),
    (84_852.0, -2e-3),
    (f64::MAX, 0.0),
];
/// Gravity times the molar mass of air, over the gas constant.
const KELVIN_PER_METRE: f64 = 0.034_163_2;

/// The temperature, and the pressure as a share of that at sea level, at a geopotential height.
pub(super) fn air(metres: f64) -> (f64, f64) {
    let mut base = 0.0;
    let mut kelvin = SEA_LEVEL_KELVIN;
    let mut pressure = 1.0;
    for (top, lapse) in LAYERS {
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
    (kelvin, pressure)
}
