//! What every plot has: text, colours, a title and a key. All lengths are in pixels.

use html_escape::encode_safe as escaped;

use crate::terminal::printable;

pub const WIDTH: f64 = 860.0;
pub const MARGIN: f64 = 20.0;
/// Roughly, at the font's size.
const LETTER_WIDTH: f64 = 7.0;
const LONGEST_LABEL: usize = 44;
const KEY_LINE_HEIGHT: f64 = 20.0;
/// Okabe and Ito's, which colour-blind readers can tell apart, and then more.
const COLORS: [&str; 16] = [
    "#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#bbae1e", "#444444", "#882255", "#88ccaa",
    "#332288", "#aa7744", "#999999", "#117733", "#ee8866", "#aa44ff",
];

pub fn color(series: usize) -> &'static str {
    COLORS[series % COLORS.len()]
}

/// Three figures, and a letter for thousands and more.
pub fn figure(value: f64) -> String {
    let (value, unit) = match value {
        1e9.. => (value / 1e9, "G"),
        1e6.. => (value / 1e6, "M"),
        1e4.. => (value / 1e3, "k"),
        _ => (value, ""),
    };
    let decimals = if value.fract() == 0.0 { 0.0 } else { (2.0 - value.abs().log10().floor()).clamp(0.0, 3.0) };
    format!("{value:.*}{unit}", decimals as usize)
}

/// A long label keeps its end, which is what tells files and runs apart.
pub fn shortened(label: &str) -> String {
    let label = printable(label);
    match label.char_indices().nth_back(LONGEST_LABEL - 1) {
        Some((start, _)) if start > 0 => format!("…{}", &label[start..]),
        _ => label,
    }
}

pub fn text_width(words: &str) -> f64 {
    LETTER_WIDTH * words.chars().count() as f64
}

/// `anchor` says which part of the words lies at `x`: their "start", "middle" or "end".
pub fn text(x: f64, y: f64, anchor: &str, words: &str) -> String {
    format!(r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}">{}</text>"#, escaped(words))
}

/// The whole file. `body` reaches down to `body_bottom`, and a key to the colours of `series_names` follows it.
pub fn document(title: &str, body: &str, body_bottom: f64, series_names: &[&str]) -> String {
    let mut key = String::new();
    let mut x = MARGIN;
    let mut y = body_bottom;
    for (series, name) in series_names.iter().enumerate() {
        let name = shortened(name);
        let entry_width = 34.0 + text_width(&name);
        if x + entry_width > WIDTH {
            x = MARGIN;
            y += KEY_LINE_HEIGHT;
        }
        key += &format!(r#"<rect x="{x}" y="{y}" width="12" height="12" fill="{}"/>"#, color(series));
        key += &text(x + 17.0, y + 11.0, "start", &name);
        x += entry_width;
    }
    let height = if key.is_empty() { y } else { y + 24.0 };
    let title = escaped(title);
    [
        &format!(r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" width="{WIDTH}" "#),
        r##"role="img" font-family="sans-serif" font-size="13" fill="#222">"##,
        &format!(r##"<title>{title}</title><rect width="100%" height="100%" fill="#fff"/>"##),
        &format!(r#"<text x="{MARGIN}" y="22" font-size="16" font-weight="bold">{title}</text>"#),
        body,
        &key,
        "</svg>",
    ]
    .concat()
}
