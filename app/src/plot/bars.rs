//! A plot with rows of level bars.

use html_escape::encode_safe as escaped;

use super::axis::{AXIS_HEIGHT, Axis};
use super::svg::{self, WIDTH, figure, shortened, text, text_width};

const GRID_TOP: f64 = 38.0;
const FIRST_ROW_TOP: f64 = 44.0;
const RIGHT: f64 = WIDTH - 60.0;
const STACKED_HEIGHT: f64 = 22.0;
const GROUPED_HEIGHT: f64 = 15.0;
const BAR_GAP: f64 = 2.0;
const ROW_GAP: f64 = 10.0;

pub struct BarPlot<'a> {
    pub title: &'a str,
    pub axis_title: &'a str,
    pub style: BarStyle,
    pub series_names: Vec<&'a str>,
    pub rows: Vec<BarRow<'a>>,
}

/// How the bars of one row lie.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BarStyle {
    /// One after another.
    Stacked,
    /// One below another, on a logarithmic axis.
    Grouped,
}

pub struct BarRow<'a> {
    pub label: &'a str,
    /// One, or none, for each series.
    pub values: Vec<Option<f64>>,
}

impl BarPlot<'_> {
    pub fn svg(&self) -> String {
        let widest_label = self.rows.iter().map(|row| text_width(&shortened(row.label))).fold(0.0, f64::max);
        let left = 30.0 + widest_label;
        let axis = self.axis(left);
        let mut rows = String::new();
        let mut y = FIRST_ROW_TOP;
        for row in &self.rows {
            let top = y;
            let mut sum = 0.0;
            for (series, &value) in row.values.iter().enumerate() {
                let Some(value) = value else { continue };
                let end = axis.pixel_of(sum + value);
                rows += &self.bar(series, value, axis.pixel_of(sum)..end, y);
                if self.style == BarStyle::Stacked {
                    sum += value;
                } else {
                    rows += &text(end + 5.0, y + 11.0, "start", &figure(value));
                    y += GROUPED_HEIGHT;
                }
            }
            if self.style == BarStyle::Stacked {
                rows += &text(axis.pixel_of(sum) + 5.0, y + 15.0, "start", &figure(sum));
                y += STACKED_HEIGHT;
            }
            rows += &text(left - 8.0, (top + y) / 2.0 + 3.0, "end", &shortened(row.label));
            y += ROW_GAP;
        }
        let body = axis.grid(GRID_TOP, y, self.axis_title) + &rows;
        let keyed_names = if self.series_names.len() > 1 { &self.series_names[..] } else { &[] };
        svg::document(self.title, &body, y + AXIS_HEIGHT, keyed_names)
    }

    fn axis(&self, left: f64) -> Axis {
        let rows = self.rows.iter().map(|row| row.values.iter().flatten().copied());
        match self.style {
            BarStyle::Stacked => Axis::linear(rows.map(Iterator::sum), left..RIGHT),
            BarStyle::Grouped => Axis::logarithmic(rows.flatten(), left..RIGHT),
        }
    }

    /// With a tooltip that gives its series and its value.
    fn bar(&self, series: usize, value: f64, x: std::ops::Range<f64>, y: f64) -> String {
        let width = (x.end - x.start).max(0.0);
        let height = if self.style == BarStyle::Stacked { STACKED_HEIGHT } else { GROUPED_HEIGHT } - BAR_GAP;
        let shape = format!(r#"x="{:.1}" y="{y}" width="{width:.1}" height="{height}""#, x.start);
        let tooltip = format!("{}: {}", shortened(self.series_names[series]), figure(value));
        format!(r#"<rect {shape} fill="{}"><title>{}</title></rect>"#, svg::color(series), escaped(&tooltip))
    }
}
