//! Plumes that come with Gleaner.

use gleaner_assets::srgb;

use super::parameters::Plume;

impl Plume {
    /// The names that [`preset`](Self::preset) knows.
    pub const PRESETS: &[&str] = &[
        "afterburner_turbulent",
        "afterburner",
        "rocket_kerolox",
        "rocket_hydrolox",
        "rocket_methalox",
        "solid_booster",
        "plasma",
    ];

    /// One of [`PRESETS`](Self::PRESETS).
    pub fn preset(name: &str) -> Option<Self> {
        let rocket = |kelvin: f32, band: u32| Self {
            full_kelvin: kelvin,
            dry_kelvin: kelvin,
            band_color: srgb(band),
            soot: 0.0,
            soot_survival: 0.0,
            burner_threshold: 0.0,
            idle_pressure: 0.45,
            visible_kelvin: 850.0,
            longest_diameters: 45.0,
            ..Self::default()
        };
        Some(match name {
            "afterburner_turbulent" => Self::default(),
            "afterburner" => Self { turbulence: 0.12, meander: 0.02, relaxation: 3.2, ..Self::default() },
            "rocket_kerolox" => Self {
                radius: 0.46,
                mach: 3.3,
                pressure_ratio: 0.75,
                heat_ratio: 1.22,
                molar_mass: 22.5,
                soot: 2.2,
                soot_survival: 0.6,
                afterburning_kelvin: 950.0,
                band_strength: 0.04,
                turbulence: 1.0,
                meander: 0.18,
                refraction: 0.08,
                exposure: 1.2,
                ..rocket(1750.0, 0x6d78ff)
            },
            "rocket_hydrolox" => Self {
                radius: 1.15,
                mach: 4.4,
                pressure_ratio: 0.35,
                heat_ratio: 1.2,
                molar_mass: 13.5,
                afterburning_kelvin: 700.0,
                band_strength: 0.9,
                turbulence: 0.5,
                meander: 0.04,
                refraction: 0.3,
                exposure: 8.0,
                ..rocket(1350.0, 0xb89cff)
            },
            "rocket_methalox" => Self {
                radius: 0.65,
                mach: 3.6,
                pressure_ratio: 0.85,
                heat_ratio: 1.2,
                molar_mass: 21.0,
                soot: 0.12,
                soot_survival: 0.15,
                afterburning_kelvin: 500.0,
                band_strength: 1.6,
                turbulence: 0.6,
                meander: 0.06,
                refraction: 0.12,
                exposure: 1.5,
                ..rocket(1700.0, 0x7a5cff)
            },
            "solid_booster" => Self {
                radius: 1.9,
                mach: 3.0,
                pressure_ratio: 0.9,
                heat_ratio: 1.18,
                molar_mass: 28.0,
                particles: 2.5,
                albedo: 0.92,
                afterburning_kelvin: 350.0,
                band_strength: 0.1,
                turbulence: 1.15,
                meander: 0.22,
                refraction: 0.12,
                exposure: 0.35,
                sky_light: 0.02,
                sun_light: 1.5,
                ..rocket(2300.0, 0xffcf8a)
            },
            "plasma" => Self {
                radius: 0.5,
                mach: 2.0,
                pressure_ratio: 1.8,
                dry_kelvin: 1400.0,
                heat_ratio: 1.67,
                molar_mass: 39.9,
                afterburning_kelvin: 0.0,
                band_strength: 2.5,
                turbulence: 0.05,
                meander: 0.01,
                refraction: 0.03,
                exposure: 2.0,
                burner_threshold: 0.2,
                idle_pressure: 0.65,
                longest_diameters: 40.0,
                activation_kelvin: 9000.0,
                ..rocket(3200.0, 0x4ee2ff)
            },
            _ => return None,
        })
    }
}
