//! A map of squares, each coloured by its value.

use html_escape::encode_safe as escaped;

use super::svg::{self, MARGIN, WIDTH, figure, text};

const TOP: f64 = 56.0;
const TALLEST: f64 = 640.0;
/// A smaller square has no room for its value.
const LEAST_LABELLED_SIDE: f64 = 36.0;
/// From pale yellow to dark red, which darkens steadily and so reads in grey too.
const RAMP: [[f64; 3]; 3] = [[255.0, 247.0, 200.0], [250.0, 150.0, 60.0], [150.0, 10.0, 35.0]];

pub struct HeatMap<'a> {
    pub title: &'a str,
    /// It says how the map lies.
    pub caption: &'a str,
    pub columns: usize,
    /// Row after row, from the top.
    pub cells: Vec<HeatCell>,
}

pub struct HeatCell {
    pub value: f64,
    pub tooltip: String,
}

impl HeatMap<'_> {
    pub fn svg(&self) -> String {
        let rows = self.cells.len().div_ceil(self.columns);
        let side = ((WIDTH - 2.0 * MARGIN) / self.columns as f64).min(TALLEST / rows as f64);
        let values = self.cells.iter().map(|cell| cell.value);
        let least = values.clone().fold(f64::INFINITY, f64::min);
        let most = values.fold(0.0, f64::max);
        let range = format!("{} Pale is {}, and dark {}.", self.caption, figure(least), figure(most));
        let mut body = text(MARGIN, TOP - 12.0, "start", &range);
        for (index, HeatCell { value, tooltip }) in self.cells.iter().enumerate() {
            let x = MARGIN + (index % self.columns) as f64 * side;
            let y = TOP + (index / self.columns) as f64 * side;
            let share = (value - least) / (most - least).max(1e-9);
            let shape = format!(r#"x="{x:.1}" y="{y:.1}" width="{side:.1}" height="{side:.1}""#);
            body += &format!(r#"<rect {shape} fill="{}"><title>{}</title></rect>"#, color(share), escaped(tooltip));
            if side >= LEAST_LABELLED_SIDE {
                let ink = if share > 0.7 { "#fff" } else { "#222" };
                let label = text(x + side / 2.0, y + side / 2.0 + 4.0, "middle", &figure(*value));
                body += &format!(r#"<g fill="{ink}" pointer-events="none">{label}</g>"#);
            }
        }
        svg::document(self.title, &body, TOP + rows as f64 * side + MARGIN, &[])
    }
}

fn color(share: f64) -> String {
    let place = share * (RAMP.len() - 1) as f64;
    let first = (place as usize).min(RAMP.len() - 2);
    let mixed = glam::DVec3::from(RAMP[first]).lerp(RAMP[first + 1].into(), place - first as f64);
    format!("rgb({:.0} {:.0} {:.0})", mixed.x, mixed.y, mixed.z)
}
