//! One HTML page that needs no other file and runs no script. All text is escaped on its way in.

use html_escape::encode_safe as escaped;

const HEAD: &str = r#"<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body { font: 15px/1.4 sans-serif; color: #222; background: #fff; max-width: 1000px; margin: 2em auto; padding: 0 1em }
svg { display: block; max-width: 100%; margin: 2em 0 }
div { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .3em .6em; border-bottom: 1px solid #ddd; text-align: right }
:is(th, td):is(:first-child, :last-child) { text-align: left }
.warning { background: #fff3cd; padding: .4em .8em }
</style>
"#;

pub struct Page(String);

impl Page {
    pub fn new(title: &str) -> Self {
        Self(format!("{HEAD}<title>{0}</title>\n<h1>{0}</h1>\n", escaped(title)))
    }

    pub fn heading(&mut self, text: &str) {
        self.0 += &format!("<h2>{}</h2>\n", escaped(text));
    }

    pub fn paragraph(&mut self, text: &str) {
        self.0 += &format!("<p>{}</p>\n", escaped(text));
    }

    pub fn warning(&mut self, text: &str) {
        self.0 += &format!("<p class=\"warning\">Warning: {}</p>\n", escaped(text));
    }

    pub fn table<const N: usize>(&mut self, heading: [&str; N], rows: impl IntoIterator<Item = [String; N]>) {
        let rows: String = rows.into_iter().map(|cells| row("td", cells)).collect();
        self.0 += &format!("<div><table>{}{rows}</table></div>\n", row("th", heading));
    }

    /// What `fill` adds is folded away under `summary`.
    pub fn folded(&mut self, summary: &str, fill: impl FnOnce(&mut Self)) {
        self.0 += &format!("<details><summary>{}</summary>", escaped(summary));
        fill(self);
        self.0 += "</details>\n";
    }

    /// One of this module's plots.
    pub fn plot(&mut self, svg: &str) {
        self.0 += svg;
    }

    pub fn finish(self) -> String {
        self.0 + "\n</html>\n"
    }
}

fn row(tag: &str, cells: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let cells: String = cells.into_iter().map(|cell| format!("<{tag}>{}</{tag}>", escaped(cell.as_ref()))).collect();
    format!("<tr>{cells}</tr>\n")
}
