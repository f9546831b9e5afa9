//! Maps values to pixels.

use std::ops::Range;

use super::svg::{figure, text};

/// Below the plot, for a level axis's figures and title.
pub const AXIS_HEIGHT: f64 = 46.0;
/// Between the ticks of a linear axis.
const MOST_STEPS: f64 = 6.0;

pub struct Axis {
    /// The values that get a grid line. The first and the last are the axis's ends.
    pub ticks: Vec<f64>,
    /// Where those two lie.
    pixels: Range<f64>,
    is_logarithmic: bool,
}

impl Axis {
    /// From 0 to a round number that holds all of `values`.
    pub fn linear(values: impl Iterator<Item = f64>, pixels: Range<f64>) -> Self {
        let most = extent(values).end;
        let unit = 10f64.powf((most / MOST_STEPS).log10().floor());
        let factor = [1.0, 2.0, 5.0].into_iter().find(|factor| factor * unit * MOST_STEPS >= most);
        let step = factor.unwrap_or(10.0) * unit;
        let ticks = (0..=(most / step).ceil() as u32).map(|tick| f64::from(tick) * step).collect();
        Self { ticks, pixels, is_logarithmic: false }
    }

    /// Between powers of ten that hold all of `values`.
    pub fn logarithmic(values: impl Iterator<Item = f64>, pixels: Range<f64>) -> Self {
        let extent = extent(values);
        // A little below the least, so that its bar has a length.
        let first_power = (extent.start * 0.9).log10().floor() as i32;
        let last_power = (extent.end.log10().ceil() as i32).max(first_power + 1);
        let ticks = (first_power..=last_power).map(|power| 10f64.powi(power)).collect();
        Self { ticks, pixels, is_logarithmic: true }
    }

    /// A value beyond an end is drawn at that end.
    pub fn pixel_of(&self, value: f64) -> f64 {
        let scaled = |value: f64| if self.is_logarithmic { value.ln() } else { value };
        let least = self.ticks[0];
        let most = self.ticks[self.ticks.len() - 1];
        let along = scaled(value.clamp(least, most)) - scaled(least);
        self.pixels.start + (self.pixels.end - self.pixels.start) * along / (scaled(most) - scaled(least))
    }

    /// For a level axis: grid lines from `top` to `bottom`, and their figures and `title` below.
    pub fn grid(&self, top: f64, bottom: f64, title: &str) -> String {
        let mut grid = String::new();
        for &tick in &self.ticks {
            let x = self.pixel_of(tick);
            grid += &format!(r##"<path d="M{x:.1} {top}V{bottom}" stroke="#ddd"/>"##);
            grid += &text(x, bottom + 16.0, "middle", &figure(tick));
        }
        grid + &text((self.pixels.start + self.pixels.end) / 2.0, bottom + 34.0, "middle", title)
    }
}

/// From the least to the greatest of the values that an axis can show; or at 1 if there are none.
fn extent(values: impl Iterator<Item = f64>) -> Range<f64> {
    let usable = values.filter(|value| (1e-9..1e30).contains(value));
    let extent = usable.map(|value| value..value).reduce(|all, one| all.start.min(one.start)..all.end.max(one.end));
    extent.unwrap_or(1.0..1.0)
}
