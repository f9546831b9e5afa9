//! The gas dynamics that are worked out once for a plume, and again when its throttle moves.

use gleaner_assets::Hook;
use gleaner_layout::Jet;

use super::atmosphere::{Air, SEA_LEVEL_KELVIN, air};
use super::parameters::Plume;

fn smoothstep(from: f64, to: f64, value: f64) -> f64 {
    let share = ((value - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

fn mix(from: f64, to: f64, share: f64) -> f64 {
    from + (to - from) * share
}

/// How far the burner is lit, from 0 to 1.
fn burner(threshold: f64, throttle: f64) -> f64 {
    match threshold > 0.0 {
        true => {
            smoothstep(threshold, threshold + 0.03, throttle) * (0.35 + 0.65 * smoothstep(threshold, 1.1, throttle))
        }
        false => 1.0,
    }
}

/// The gas once it has expanded to the air's pressure, by isentropic flow (NACA Report 1135).
struct Expansion {
    /// Stagnation over static temperature.
    stagnation: f64,
    mach: f64,
    kelvin: f64,
    speed: f64,
    /// Over the exit's.
    area: f64,
    exit_speed: f64,
}

impl Expansion {
    fn new(plume: &Plume, exit_kelvin: f64, pressure_ratio: f64) -> Self {
        let gamma = f64::from(plume.heat_ratio);
        let exit_mach = f64::from(plume.mach);
        let molar_mass = f64::from(plume.molar_mass);
        let k = (gamma - 1.0) / 2.0;
        let sound = |kelvin: f64| (gamma * 8314.46 / molar_mass * kelvin).sqrt();
        let at_exit = 1.0 + k * exit_mach * exit_mach;
        // A jet that the air would stop altogether still creeps out.
        let stagnation = (at_exit * pressure_ratio.powf((gamma - 1.0) / gamma)).max(1.0 + k * 0.09);
        let mach = ((stagnation - 1.0) / k).sqrt();
        let kelvin = exit_kelvin * at_exit / stagnation;
        let area =
            (exit_mach / mach * (stagnation / at_exit).powf((gamma + 1.0) / (2.0 * gamma - 2.0))).clamp(0.25, 36.0);
        Self { stagnation, mach, kelvin, speed: mach * sound(kelvin), area, exit_speed: exit_mach * sound(exit_kelvin) }
    }
}

/// `plume` must be within its ranges.
pub(crate) fn jet(plume: &Plume, throttle: f32) -> Jet {
    let throttle = f64::from(throttle);
    let full = f64::from(plume.full_kelvin);
    let dry = f64::from(plume.dry_kelvin);
    let gamma = f64::from(plume.heat_ratio);
    let Air { kelvin: standard, pressure } = air(plume.altitude.into());
    let ambient = standard + f64::from(plume.air_kelvin_offset);
    let density = pressure * SEA_LEVEL_KELVIN / ambient;
    let air_sound = (1.4 * 287.05 * ambient).sqrt();
    let ram = (1.0 + 0.2 * (f64::from(plume.airspeed) / air_sound).powi(2)).powf(3.5);
    let lit = burner(plume.burner_threshold.into(), throttle);
    let dry_throttle = throttle.min(1.0);
    let breathing = smoothstep(0.0, 0.2, 1.0 - dry / full);

    let exit_kelvin = mix(ambient + (dry - ambient) * (0.4 + 0.6 * dry_throttle), full, lit);
    let ratio = f64::from(plume.pressure_ratio)
        * mix(plume.idle_pressure.into(), 1.0, dry_throttle)
        * mix(1.0 / pressure, ram, breathing);
    let Expansion { stagnation, mach, kelvin, speed, area, exit_speed } = Expansion::new(plume, exit_kelvin, ratio);
    let diameter = 2.0 * f64::from(plume.radius) * area.sqrt();
    let sound = speed / mach;
    // Prandtl 1904, with Pack's constant.
    let spacing = 1.306 * diameter * (mach * mach - 1.0).max(0.04).sqrt();
    let first_disk = 0.5 + 0.3 * smoothstep(0.9, 1.3, ratio);

    let coflow = (f64::from(plume.airspeed) / speed).min(0.85);
    let slip = speed * (1.0 - coflow);
    let shear = (1.0 - coflow) / (1.0 + coflow);
    // Lau, Morris and Fisher 1979; Witze 1974.
    let core =
        diameter * (4.2 + 1.1 * mach * mach) * (ambient * f64::from(plume.molar_mass) / (28.97 * kelvin)).powf(0.28)
            / shear;
    // Papamoschou and Roshko 1988.
    let slopes = [0.11 * shear * (0.23 + 0.77 * (-3.4 * (slip / (sound + air_sound)).powi(2)).exp()), 0.11 * shear];
    let strength =
        (0.1 + 0.9 * (1.0 - (-4.0 * ratio.ln().abs()).exp())) * smoothstep(1.0, 1.2, mach) * mix(1.0, lit, breathing);
    // The share of the axis's speed at which it falls to that of sound, and where the axis has that share.
    let excess = kelvin - ambient;
    let gamma_r = sound * sound / kelvin;
    let half_sum = gamma_r * excess / (2.0 * slip * slip);
    let sonic_share = half_sum + (half_sum * half_sum + gamma_r * ambient / (slip * slip)).sqrt();
    let sonic = core * (sonic_share.powi(-4) - 1.0).max(1e-4).powf(0.25);

    let burning = f64::from(plume.afterburning_kelvin) * lit * 1.03 * density / (density + 0.03);
    let mixing_heat = 4.0 * (burning + slip * slip * (gamma - 1.0) / (8.0 * gamma_r));
    let glowing = core * (excess + mixing_heat) / (f64::from(plume.visible_kelvin) - ambient);
    let longest = f64::from(plume.longest_diameters) * diameter;
    let smoky = smoothstep(0.05, 0.5, (plume.soot * plume.soot_survival + plume.particles).into());
    let length = mix(glowing.min(longest), longest, smoky).max(4.0 * diameter).max((first_disk + 1.5) * spacing);

    let half_width = |x: f64| diameter / 2.0 + slopes[0] * x.min(core) + slopes[1] * (x - core).max(0.0);
    let reach = 1.05 * (2.8 + 0.35 * f64::from(plume.turbulence) + f64::from(plume.meander));
    let widest_exit =
        f64::from(plume.radius.max(diameter as f32 / 2.0) * plume.aspect.max(plume.aspect.recip()).sqrt());
    let smear = 0.6 * slip * f64::from(plume.shutter);
    Jet {
        band: (plume.band_color * plume.band_strength).into(),
        span: length as f32,
        exit_radius: plume.radius,
        radius: diameter as f32 / 2.0,
        spacing: spacing as f32,
        first_disk: first_disk as f32,
        core: core as f32,
        slopes: slopes.map(|slope| slope as f32),
        shock: (strength * (stagnation - 1.0)) as f32,
        shock_decay: (sonic / 3.0) as f32,
        ambient: ambient as f32,
        excess: excess as f32,
        mixing_heat: mixing_heat as f32,
        diamond_heat: (breathing * burning) as f32,
        relaxation: plume.relaxation,
        activation: plume.activation_kelvin,
        soot: plume.soot * mix(1.0, (pressure * ram).powf(1.5).min(3.0), breathing) as f32,
        survival: plume.soot_survival,
        particles: plume.particles,
        albedo: plume.albedo,
        thinning: (exit_speed / (area * speed)).min(1.0) as f32,
        turbulence: plume.turbulence,
        meander: plume.meander,
        smear: smear as f32,
        // At twice the core's length, where the axis has half its speed.
        eddy_rate: (0.3 * slip / (0.75 * half_width(2.0 * core) + 0.5 * smear)) as f32,
        refraction: plume.refraction * density as f32,
        // A cooler flame is much dimmer, and the eye would make up for some of that. Dry thrust stays dark.
        exposure: plume.exposure
            * (0.6 * 25_900.0 * (1.0 / exit_kelvin - 1.0 / full) * smoothstep(0.0, 0.35, lit)).min(8.0).exp() as f32,
        sky_light: plume.sky_light,
        sun_light: plume.sun_light,
        aspect: plume.aspect,
        exponent: plume.exponent,
        hull: [widest_exit, half_width(length).max(widest_exit)].map(|radius| (reach * radius) as f32),
        hook: plume.hook.as_ref().map_or(0, Hook::hash),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn close<const N: usize>(values: [f32; N], expected: [f32; N]) {
        assert!(
            values.iter().zip(expected).all(|(value, expected)| (value - expected).abs() <= 1e-3 * expected),
            "{values:?}"
        );
    }

    fn lengths(jet: &Jet) -> [f32; 5] {
        [2.0 * jet.radius, jet.spacing, jet.first_disk * jet.spacing, jet.core, jet.span]
    }

    #[test]
    fn the_default_jet_has_its_published_figures_and_scales_with_its_radius() {
        let plume = Plume::default();
        let expected = [1.0696, 1.8381, 1.4705, 4.772, 29.23];
        let gas = Expansion::new(&plume, 1700.0, 1.35);
        let full = jet(&plume, 1.1);
        close(
            [gas.mach as f32, full.excess + full.ambient, full.shock / (gas.stagnation as f32 - 1.0)],
            [1.6527, 1586.3, 0.729],
        );
        close(lengths(&full), expected);
        close(lengths(&jet(&Plume { radius: 1.0, ..plume }, 1.1)), expected.map(|length| length * 2.0));
    }

    #[test]
    fn the_burner_lights_above_full_dry_thrust() {
        close([1.0, 1.05, 1.1].map(|throttle| burner(1.0, throttle) as f32), [0.0, 0.675, 1.0]);
        let dry = jet(&Plume::default(), 1.0);
        close([dry.shock, dry.span], [0.0, 9.295]);
    }

    #[test]
    fn with_altitude_a_rocket_balloons_and_a_jet_loses_its_soot() {
        let at = |name: &str, altitude: f32| jet(&Plume { altitude, ..Plume::preset(name).unwrap() }, 1.1);
        let low = at("rocket_kerolox", 0.0);
        let high = at("rocket_kerolox", 10_000.0);
        close([2.0 * low.radius, low.spacing, 2.0 * high.radius, high.spacing], [0.827, 3.219, 1.371, 6.719]);
        let fighter = at("afterburner_turbulent", 10_000.0);
        assert!((fighter.spacing - 1.8381).abs() < 1e-3 && fighter.soot < 0.07);
    }

    #[test]
    fn any_plume_within_its_ranges_is_finite_and_any_other_is_refused() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let mut plume = Plume::default();
            for parameter in Plume::PARAMETERS {
                let choices = [parameter.least, parameter.most, (parameter.get)(&plume)];
                (parameter.set)(&mut plume, choices[random.usize(..3)]);
            }
            plume.check().unwrap();
            let made = Jet { hook: 0, ..jet(&plume, random.f32() * 1.1) };
            assert!(
                bytemuck::cast_slice::<Jet, f32>(&[made]).iter().all(|value| value.is_finite()),
                "{plume:?} {made:?}"
            );
            let parameter = Plume::PARAMETERS[random.usize(..Plume::PARAMETERS.len())];
            let wrong = [f32::NAN, f32::INFINITY, parameter.least - 0.01, parameter.most * 1.01];
            (parameter.set)(&mut plume, wrong[random.usize(..4)]);
            assert_eq!(plume.check(), Err(crate::error::WorldError::OutOfRange(parameter.name)));
        }
    }
}
