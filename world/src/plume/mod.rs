//! Afterburners and rocket exhaust. The model and the presets follow Romain Le Gall's @aeronautic/afterburner (MIT).

mod atmosphere;
mod jet;

use glam::Vec3;
use gleaner_assets::{Hook, srgb};

pub(crate) use jet::jet;

use crate::WorldError;
use crate::weather::is_modest;

/// The throttle of full reheat. 0 is idle, and 1 is full thrust without.
pub(crate) const FULL_THROTTLE: f32 = 1.1;

macro_rules! parameters {
    ($($doc:literal $name:ident: $least:literal ..= $most:literal = $default:expr,)*) => {
        /// What an engine blows out, and into what air. The default is a fighter's afterburner at sea level.
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub struct Plume {
            $(
                #[doc = concat!($doc, " From ", $least, " to ", $most, ".")]
                pub $name: f32,
            )*
            /// The gas's own glow, linear: the only colour that is chosen and not computed.
            pub band_color: Vec3,
            /// Has the last word on the gas at each sample.
            pub hook: Option<Hook>,
        }

        impl Default for Plume {
            fn default() -> Self {
                Self { $($name: $default,)* band_color: srgb(0x6d78ff), hook: None }
            }
        }

        impl Plume {
            /// Each number's name and range.
            pub(crate) const NUMBERS: &[(&str, f32, f32)] = &[$((stringify!($name), $least, $most),)*];

            /// In the same order.
            pub(crate) fn numbers(&mut self) -> Vec<&mut f32> {
                vec![$(&mut self.$name,)*]
            }
        }
    };
}

parameters! {
    "Of the exit, in metres. It sets every length." radius: 0.001..=100.0 = 0.5,
    "At the exit." mach: 1.0..=10.0 = 1.45,
    "Of the exit to the air at sea level. At 1 there are almost no diamonds." pressure_ratio: 0.01..=100.0 = 1.35,
    "At the exit, with the burner lit." full_kelvin: 400.0..=10_000.0 = 1700.0,
    "At the exit, without. If it is lower, the engine breathes air." dry_kelvin: 400.0..=10_000.0 = 1000.0,
    "Of the gas's specific heats." heat_ratio: 1.05..=1.7 = 1.3,
    "In grams a mole." molar_mass: 1.0..=300.0 = 28.8,
    "Absorption a metre." soot: 0.0..=100.0 = 0.5,
    "The share that is left as smoke." soot_survival: 0.0..=1.0 = 0.03,
    "Grey extinction a metre." particles: 0.0..=100.0 = 0.0,
    "The share of that which is scattered." albedo: 0.0..=1.0 = 0.0,
    "What fuel adds by burning in the air." afterburning_kelvin: 0.0..=5000.0 = 450.0,
    "Multiplies the band's colour." band_strength: 0.0..=1000.0 = 0.06,
    "The eddies' strength." turbulence: 0.0..=4.0 = 0.8,
    "How far the tail wanders, in its own half-widths." meander: 0.0..=2.0 = 0.12,
    "How far heat haze moves the background, in metres." refraction: 0.0..=10.0 = 0.05,
    "Multiplies its light." exposure: 0.0..=1_000_000.0 = 120.0,
    "The exit's width over its height. It becomes round along the core." aspect: 0.2..=5.0 = 1.0,
    "Of the exit's superellipse: 2 is an ellipse, and more is squarer." exponent: 2.0..=16.0 = 2.0,
    "In metres. A rocket's plume balloons with it, and a jet's turns blue." altitude: -1000.0..=200_000.0 = 0.0,
    "In metres a second. It lengthens the core." airspeed: 0.0..=10_000.0 = 0.0,
    "Added to the standard atmosphere's temperature." air_kelvin_offset: -100.0..=100.0 = 0.0,
    "The throttle at which the burner lights; 0 for always." burner_threshold: 0.0..=1.05 = 1.0,
    "As a share of that at full throttle." idle_pressure: 0.05..=1.0 = 0.65,
    "The plume ends where it has cooled to this." visible_kelvin: 450.0..=5000.0 = 900.0,
    "The limit to its length." longest_diameters: 4.0..=200.0 = 40.0,
    "A diamond fills 2.5 over this of its cell." relaxation: 2.5..=20.0 = 4.5,
    "How steeply the band's glow rises with temperature." activation_kelvin: 0.0..=100_000.0 = 18_000.0,
    "Light that smoke scatters from all around." sky_light: 0.0..=100.0 = 0.0005,
    "The same from the sun." sun_light: 0.0..=100.0 = 0.0,
    "The seconds over which eddies are smeared." shutter: 0.0..=1.0 = 1.0 / 60.0,
}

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
    #[rustfmt::skip]
    pub fn preset(name: &str) -> Option<Self> {
        let rocket = |kelvin: f32, band: u32| Self {
            full_kelvin: kelvin, dry_kelvin: kelvin, band_color: srgb(band), soot: 0.0, soot_survival: 0.0,
            burner_threshold: 0.0, idle_pressure: 0.45, visible_kelvin: 850.0, longest_diameters: 45.0, ..Self::default()
        };
        Some(match name {
            "afterburner_turbulent" => Self::default(),
            "afterburner" => Self { turbulence: 0.12, meander: 0.02, relaxation: 3.2, ..Self::default() },
            "rocket_kerolox" => Self {
                radius: 0.46, mach: 3.3, pressure_ratio: 0.75, heat_ratio: 1.22, molar_mass: 22.5, soot: 2.2,
                soot_survival: 0.6, afterburning_kelvin: 950.0, band_strength: 0.04, turbulence: 1.0, meander: 0.18,
                refraction: 0.08, exposure: 1.2, ..rocket(1750.0, 0x6d78ff)
            },
            "rocket_hydrolox" => Self {
                radius: 1.15, mach: 4.4, pressure_ratio: 0.35, heat_ratio: 1.2, molar_mass: 13.5,
                afterburning_kelvin: 700.0, band_strength: 0.9, turbulence: 0.5, meander: 0.04, refraction: 0.3,
                exposure: 8.0, ..rocket(1350.0, 0xb89cff)
            },
            "rocket_methalox" => Self {
                radius: 0.65, mach: 3.6, pressure_ratio: 0.85, heat_ratio: 1.2, molar_mass: 21.0, soot: 0.12,
                soot_survival: 0.15, afterburning_kelvin: 500.0, band_strength: 1.6, turbulence: 0.6, meander: 0.06,
                refraction: 0.12, exposure: 1.5, ..rocket(1700.0, 0x7a5cff)
            },
            "solid_booster" => Self {
                radius: 1.9, mach: 3.0, pressure_ratio: 0.9, heat_ratio: 1.18, molar_mass: 28.0, particles: 2.5,
                albedo: 0.92, afterburning_kelvin: 350.0, band_strength: 0.1, turbulence: 1.15, meander: 0.22,
                refraction: 0.12, exposure: 0.35, sky_light: 0.02, sun_light: 1.5, ..rocket(2300.0, 0xffcf8a)
            },
            "plasma" => Self {
                radius: 0.5, mach: 2.0, pressure_ratio: 1.8, dry_kelvin: 1400.0, heat_ratio: 1.67, molar_mass: 39.9,
                afterburning_kelvin: 0.0, band_strength: 2.5, turbulence: 0.05, meander: 0.01, refraction: 0.03,
                exposure: 2.0, burner_threshold: 0.2, idle_pressure: 0.65, longest_diameters: 40.0,
                activation_kelvin: 9000.0, ..rocket(3200.0, 0x4ee2ff)
            },
            _ => return None,
        })
    }

    pub(crate) fn check(&mut self) -> Result<(), WorldError> {
        let faulty = self
            .numbers()
            .into_iter()
            .zip(Self::NUMBERS)
            .find(|(value, (_, least, most))| !(*least..=*most).contains(*value));
        let faulty = faulty.map(|(_, number)| number.0);
        let color = (!self.band_color.to_array().into_iter().all(is_modest)).then_some("band_color");
        faulty.or(color).map_or(Ok(()), |name| Err(WorldError::OutOfRange(name)))
    }
}

/// Held to its range. What is not finite reads as idle.
pub(crate) fn held_throttle(throttle: f32) -> f32 {
    if throttle.is_finite() { throttle.clamp(0.0, FULL_THROTTLE) } else { 0.0 }
}
