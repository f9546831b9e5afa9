//! One HTML page that needs no other file and runs no script.

use html_escape::encode_safe as escaped;

use super::charts::Chart;
use super::runs::Run;
use super::table;

const HEAD: &str = r#"<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Gleaner comparison</title>
<style>
body { font: 15px/1.4 sans-serif; color: #222; background: #fff; max-width: 1000px; margin: 2em auto; padding: 0 1em }
svg { display: block; max-width: 100%; margin: 2em 0 }
div { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .3em .6em; border-bottom: 1px solid #ddd; text-align: right }
:is(th, td):is(:first-child, :last-child) { text-align: left }
.warning { background: #fff3cd; padding: .4em .8em }
</style>
<h1>Gleaner comparison</h1>
"#;

const NOTE: &str =
    "<p>Times are medians. Noise is a 95% interval from five stretches of the path, and at least 2%.</p>\n";

fn row(tag: &str, cells: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let cells: String = cells.into_iter().map(|cell| format!("<{tag}>{}</{tag}>", escaped(cell.as_ref()))).collect();
    format!("<tr>{cells}</tr>\n")
}

pub fn html(runs: &[Run], warnings: &[String], charts: &[Chart]) -> String {
    let mut page = String::from(HEAD);
    let Run { scene, device, driver, .. } = &runs[0];
    page += &format!("<p>{}</p>\n", escaped(&format!("{scene} on {device} ({driver})")));
    for warning in warnings {
        page += &format!("<p class=\"warning\">Warning: {}</p>\n", escaped(warning));
    }
    page += "<div><table>";
    page += &row("th", table::COLUMNS);
    for run in runs {
        page += &row("td", table::row(run, runs));
    }
    page += "</table></div>\n";
    page += NOTE;
    page.extend(charts.iter().map(|chart| chart.svg.as_str()));
    page.extend(runs.iter().map(settings));
    page + "\n</html>\n"
}

/// A table that is folded away.
fn settings(run: &Run) -> String {
    let mut rows = String::new();
    rows += &row("td", ["file", &run.file]);
    rows += &row("td", ["scene", &run.scene]);
    rows += &row("td", ["device", &run.device]);
    rows += &row("td", ["driver", &run.driver]);
    for key in run.settings.keys() {
        rows += &row("td", [key, &run.setting(key)]);
    }
    format!("\n<details><summary>Settings of {}</summary><table>{rows}</table></details>", escaped(&run.label))
}
