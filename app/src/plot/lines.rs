//! A plot with a line for each series.

use glam::DVec2;

use super::axis::{AXIS_HEIGHT, Axis};
use super::svg::{self, MARGIN, WIDTH, figure, text};

const TOP: f64 = 56.0;
const BOTTOM: f64 = 300.0;
const LEFT: f64 = 70.0;
const RIGHT: f64 = WIDTH - 30.0;
/// A line with more points has no dots on them.
const MOST_DOTS: usize = 12;

pub struct LinePlot<'a> {
    pub title: &'a str,
    pub x_title: &'a str,
    pub y_title: &'a str,
    pub is_x_logarithmic: bool,
    pub series: Vec<Series<'a>>,
}

pub struct Series<'a> {
    pub name: &'a str,
    pub points: Vec<DVec2>,
}

impl LinePlot<'_> {
    pub fn svg(&self) -> String {
        let points = || self.series.iter().flat_map(|series| &series.points);
        let x_values = points().map(|point| point.x);
        let x_axis = match self.is_x_logarithmic {
            true => Axis::logarithmic(x_values, LEFT..RIGHT),
            false => Axis::linear(x_values, LEFT..RIGHT),
        };
        let y_axis = Axis::linear(points().map(|point| point.y), BOTTOM..TOP);

        let mut body = x_axis.grid(TOP, BOTTOM, self.x_title);
        body += &text(MARGIN, TOP - 12.0, "start", self.y_title);
        for &tick in &y_axis.ticks {
            let y = y_axis.pixel_of(tick);
            body += &format!(r##"<path d="M{LEFT} {y:.1}H{RIGHT}" stroke="#ddd"/>"##);
            body += &text(LEFT - 8.0, y + 4.0, "end", &figure(tick));
        }
        for (index, series) in self.series.iter().enumerate() {
            let place = |point: &DVec2| DVec2::new(x_axis.pixel_of(point.x), y_axis.pixel_of(point.y));
            body += &line(&series.points.iter().map(place).collect::<Vec<_>>(), svg::color(index));
        }
        let names: Vec<&str> = self.series.iter().map(|series| series.name).collect();
        svg::document(self.title, &body, BOTTOM + AXIS_HEIGHT, &names)
    }
}

fn line(places: &[DVec2], color: &str) -> String {
    let path: String = places.iter().map(|DVec2 { x, y }| format!("{x:.1},{y:.1} ")).collect();
    let mut line = format!(r#"<polyline points="{path}" fill="none" stroke="{color}" stroke-width="2"/>"#);
    if places.len() <= MOST_DOTS {
        for DVec2 { x, y } in places {
            line += &format!(r#"<circle cx="{x:.1}" cy="{y:.1}" r="3.5" fill="{color}"/>"#);
        }
    }
    line
}
