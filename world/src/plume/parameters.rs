//! The numbers that describe a plume, each with its range and its default.

use glam::Vec3;
use gleaner_assets::{Hook, srgb};

use crate::error::WorldError;
use crate::limits::is_valid_magnitude;

/// One of a plume's numbers, for code that finds them by name.
#[derive(Clone, Copy, Debug)]
pub struct PlumeParameter {
    /// The field's name, which is also its key in a config.
    pub name: &'static str,
    /// The least value that it may have.
    pub least: f32,
    /// The greatest value that it may have.
    pub most: f32,
    /// Reads it.
    pub get: fn(&Plume) -> f32,
    /// Writes it, with no check.
    pub set: fn(&mut Plume, f32),
}

impl PlumeParameter {
    /// Whether `value` is in its range.
    pub fn allows(&self, value: f32) -> bool {
        (self.least..=self.most).contains(&value)
    }
}

/// Declares the struct, its default and its table of parameters from one list.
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
            /// Every number, in the order of the fields. Not part of the stable API.
            #[doc(hidden)]
            pub const PARAMETERS: &[PlumeParameter] = &[$(
                PlumeParameter {
                    name: stringify!($name),
                    least: $least,
                    most: $most,
                    get: |plume| plume.$name,
                    set: |plume, value| plume.$name = value,
                },
            )*];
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
    pub(crate) fn check(&self) -> Result<(), WorldError> {
        for parameter in Self::PARAMETERS {
            if !parameter.allows((parameter.get)(self)) {
                return Err(WorldError::OutOfRange(parameter.name));
            }
        }
        if !self.band_color.to_array().into_iter().all(is_valid_magnitude) {
            return Err(WorldError::OutOfRange("band_color"));
        }
        Ok(())
    }
}
