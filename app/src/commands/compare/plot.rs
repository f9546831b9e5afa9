//! Line and bar plots, as SVG.

use html_escape::encode_safe as escaped;

const WIDTH: f64 = 860.0;
/// Okabe and Ito's, which colour-blind readers can tell apart, and then more.
const COLORS: [&str; 16] = [
    "#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#bbae1e", "#444444", "#882255", "#88ccaa",
    "#332288", "#aa7744", "#999999", "#117733", "#ee8866", "#aa44ff",
];
/// Roughly, at the font's size.
const LETTER_WIDTH: f64 = 7.0;
const LONGEST_LABEL: usize = 44;

/// Three figures, and a letter for thousands and more.
pub fn figure(value: f64) -> String {
    let (value, unit) = [(1e9, "G"), (1e6, "M"), (1e4, "k")]
        .iter()
        .find(|unit| value >= unit.0)
        .map_or((value, ""), |&(least, unit)| (value / if unit == "k" { 1e3 } else { least }, unit));
    let decimals = if value.fract() == 0.0 { 0.0 } else { (2.0 - value.abs().log10().floor()).clamp(0.0, 3.0) };
    format!("{value:.*}{unit}", decimals as usize)
}

fn shortened(label: &str) -> String {
    let label = crate::terminal::printable(label);
    match label.char_indices().nth_back(LONGEST_LABEL - 1) {
        Some((start, _)) if start > 0 => format!("…{}", &label[start..]),
        _ => label,
    }
}

fn text(x: f64, y: f64, anchor: &str, words: &str) -> String {
    format!(r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}">{}</text>"#, escaped(words))
}

/// Maps values to pixels.
struct Axis {
    range: [f64; 2],
    pixels: [f64; 2],
    logarithmic: bool,
    ticks: Vec<f64>,
}

impl Axis {
    /// From 0, or else between powers of ten, so that it holds all of `values`.
    fn new(values: impl Iterator<Item = f64>, pixels: [f64; 2], logarithmic: bool) -> Self {
        let usable = values.filter(|value| (1e-9..1e30).contains(value));
        let (least, most) = usable.fold((f64::MAX, 0.0f64), |(least, most), value| (least.min(value), most.max(value)));
        let (least, most) = if most > 0.0 { (least, most) } else { (1.0, 1.0) };
        let ticks: Vec<f64> = if logarithmic {
            let first = (least * 0.9).log10().floor() as i32;
            (first..=(most.log10().ceil() as i32).max(first + 1)).map(|power| 10f64.powi(power)).collect()
        } else {
            let unit = 10f64.powf((most / 6.0).log10().floor());
            let step = [1.0, 2.0, 5.0].into_iter().find(|factor| factor * unit * 6.0 >= most).unwrap_or(10.0) * unit;
            (0..=(most / step).ceil() as u32).map(|tick| f64::from(tick) * step).collect()
        };
        Self { range: [ticks[0], ticks[ticks.len() - 1]], pixels, logarithmic, ticks }
    }

    fn at(&self, value: f64) -> f64 {
        let [low, high, value] = [self.range[0], self.range[1], value.clamp(self.range[0], self.range[1])]
            .map(|value| if self.logarithmic { value.ln() } else { value });
        self.pixels[0] + (self.pixels[1] - self.pixels[0]) * (value - low) / (high - low)
    }

    /// Grid lines from `top` to `bottom`, and their figures and `title` below.
    fn across(&self, [top, bottom]: [f64; 2], title: &str) -> String {
        let tick = |&value: &f64| {
            let x = self.at(value);
            format!(
                r##"<path d="M{x:.1} {top}V{bottom}" stroke="#ddd"/>{}"##,
                text(x, bottom + 16.0, "middle", &figure(value))
            )
        };
        self.ticks.iter().map(tick).collect::<String>()
            + &text((self.pixels[0] + self.pixels[1]) / 2.0, bottom + 34.0, "middle", title)
    }
}

/// `body` reaches down to `y`, and a key to the colours follows.
fn svg<'a>(title: &str, body: String, mut y: f64, names: impl Iterator<Item = &'a str>) -> String {
    let mut key = String::new();
    let mut x = 20.0;
    for (name, color) in names.map(shortened).zip(COLORS.iter().cycle()) {
        let width = 34.0 + LETTER_WIDTH * name.chars().count() as f64;
        (x, y) = if x + width > WIDTH { (20.0, y + 20.0) } else { (x, y) };
        key += &format!(
            r#"<rect x="{x}" y="{y}" width="12" height="12" fill="{color}"/>{}"#,
            text(x + 17.0, y + 11.0, "start", &name)
        );
        x += width;
    }
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" width="{WIDTH}" role="img" font-family="sans-serif" font-size="13" fill="#222"><title>{title}</title><rect width="100%" height="100%" fill="#fff"/><text x="20" y="22" font-size="16" font-weight="bold">{title}</text>{body}{key}</svg>"##,
        height = y + if key.is_empty() { 0.0 } else { 24.0 },
        title = escaped(title),
    )
}

/// A line for each series. `titles` are the plot's and each axis's.
pub fn lines(titles: [&str; 3], series: &[(&str, Vec<[f64; 2]>)], logarithmic: bool) -> String {
    let points = || series.iter().flat_map(|(_, points)| points);
    let [top, bottom] = [56.0, 300.0];
    let x = Axis::new(points().map(|point| point[0]), [70.0, WIDTH - 30.0], logarithmic);
    let y = Axis::new(points().map(|point| point[1]), [bottom, top], false);
    let mut body = x.across([top, bottom], titles[1]) + &text(20.0, top - 12.0, "start", titles[2]);
    for &tick in &y.ticks {
        body += &format!(r##"<path d="M70 {:.1}H{}" stroke="#ddd"/>"##, y.at(tick), WIDTH - 30.0);
        body += &text(62.0, y.at(tick) + 4.0, "end", &figure(tick));
    }
    for ((_, points), color) in series.iter().zip(COLORS.iter().cycle()) {
        let places = || points.iter().map(|point| (x.at(point[0]), y.at(point[1])));
        let path: String = places().map(|(x, y)| format!("{x:.1},{y:.1} ")).collect();
        body += &format!(r#"<polyline points="{path}" fill="none" stroke="{color}" stroke-width="2"/>"#);
        body.extend(
            places()
                .filter(|_| points.len() <= 12)
                .map(|(x, y)| format!(r#"<circle cx="{x:.1}" cy="{y:.1}" r="3.5" fill="{color}"/>"#)),
        );
    }
    svg(titles[0], body, bottom + 46.0, series.iter().map(|series| series.0))
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bars {
    /// One after another.
    Stacked,
    /// One below another, on a logarithmic axis.
    Grouped,
}

/// Each row has a value, or none, for each of `names`. `titles` are the plot's and the axis's.
pub fn bars(titles: [&str; 2], names: &[&str], rows: &[(&str, Vec<Option<f64>>)], style: Bars) -> String {
    let stacked = style == Bars::Stacked;
    let left = 30.0 + LETTER_WIDTH * rows.iter().map(|row| shortened(row.0).chars().count()).max().unwrap_or(0) as f64;
    let ends = rows.iter().flat_map(|(_, values)| match stacked {
        true => vec![values.iter().flatten().sum()],
        false => values.iter().flatten().copied().collect(),
    });
    let axis = Axis::new(ends, [left, WIDTH - 60.0], !stacked);
    let mut body = String::new();
    let mut y = 44.0;
    let thickness = if stacked { 22.0 } else { 15.0 };
    for (label, values) in rows {
        let top = y;
        let mut sum = 0.0;
        for ((value, name), color) in values.iter().zip(names).zip(COLORS.iter().cycle()) {
            let Some(value) = *value else { continue };
            let start = axis.at(sum);
            let end = axis.at(sum + value);
            let tip = format!("{}: {}", shortened(name), figure(value));
            let width = (end - start).max(0.0);
            body += &format!(
                r#"<rect x="{start:.1}" y="{y}" width="{width:.1}" height="{}" fill="{color}"><title>{}</title></rect>"#,
                thickness - 2.0,
                escaped(&tip)
            );
            if stacked {
                sum += value;
            } else {
                body += &text(end + 5.0, y + 11.0, "start", &figure(value));
                y += thickness;
            }
        }
        if stacked {
            body += &text(axis.at(sum) + 5.0, y + 15.0, "start", &figure(sum));
            y += thickness;
        }
        body += &text(left - 8.0, (top + y) / 2.0 + 3.0, "end", &shortened(label));
        y += 10.0;
    }
    let keyed = if names.len() > 1 { names } else { &[] };
    svg(titles[0], axis.across([38.0, y], titles[1]) + &body, y + 46.0, keyed.iter().copied())
}
