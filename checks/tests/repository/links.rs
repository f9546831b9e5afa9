//! Every link in the manual leads somewhere, and so does every page that a comment names.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::workspace;

#[derive(Default)]
struct Page {
    /// Of links and pictures, but for those on the web.
    destinations: Vec<String>,
    anchors: BTreeSet<String>,
}

impl Page {
    fn read(path: &Path) -> Self {
        let text = fs::read_to_string(path).unwrap();
        let mut page = Self::default();
        let mut words = String::new();
        for event in Parser::new_ext(&text, Options::ENABLE_TABLES) {
            match event {
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) if !dest_url.contains("://") => {
                    page.destinations.push(dest_url.into_string());
                }
                Event::Start(Tag::Heading { .. }) => words.clear(),
                Event::Text(text) | Event::Code(text) => words += &text,
                Event::End(TagEnd::Heading(_)) => _ = page.anchors.insert(anchor(&words)),
                _ => {}
            }
        }
        page
    }
}

/// As GitHub makes it of a heading.
fn anchor(heading: &str) -> String {
    let is_kept = |letter: &char| letter.is_alphanumeric() || "-_".contains(*letter);
    heading.to_lowercase().replace(' ', "-").chars().filter(is_kept).collect()
}

fn dead_links(page: &Path) -> Vec<String> {
    let is_dead = |destination: &String| {
        let (file, anchor) = destination.split_once('#').unwrap_or((destination, ""));
        let target = if file.is_empty() { page.to_owned() } else { page.with_file_name(file) };
        !target.exists() || (!anchor.is_empty() && !Page::read(&target).anchors.contains(anchor))
    };
    Page::read(page).destinations.into_iter().filter(is_dead).collect()
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let mut faults = Vec::new();
    for page in workspace::files("md") {
        for link in dead_links(&workspace::root().join(&page)) {
            faults.push(format!("{}: {link}", page.display()));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn the_readme_leads_to_every_page() {
    let readme = Page::read(&workspace::root().join("README.md"));
    let linked: BTreeSet<PathBuf> = readme.destinations.iter().map(PathBuf::from).collect();
    let mut pages = workspace::files("md");
    pages.retain(|page| page.starts_with("docs") && !linked.contains(page));
    assert!(pages.is_empty(), "README.md has no link to {pages:?}");
}

#[test]
fn every_page_that_the_code_names_exists() {
    let mut files = ["rs", "glsl", "comp", "vert", "frag", "toml"].map(workspace::files).concat();
    files.push("dev".into());
    let mut faults = Vec::new();
    for file in files {
        let text = fs::read_to_string(workspace::root().join(&file)).unwrap();
        for word in text.split(|letter: char| !letter.is_alphanumeric() && !"/.-_".contains(letter)) {
            let word = word.trim_end_matches('.');
            if word.starts_with("docs/") && word.ends_with(".md") && !workspace::root().join(word).exists() {
                faults.push(format!("{}: {word}", file.display()));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn a_missing_file_picture_or_heading_is_found() {
    let page = Path::new(env!("CARGO_TARGET_TMPDIR")).join("links.md");
    let good = "[a](links.md) [b](#the-gworld-format) [c](https://example.com/a.md) `[d](code.md)`";
    let bad = "| [e](absent.md) | ![f](absent.png) | [g](links.md#absent) |\n|---|---|---|";
    fs::write(&page, format!("# The `.gworld` format\n\n{good}\n\n{bad}\n")).unwrap();
    assert_eq!(dead_links(&page), ["absent.md", "absent.png", "links.md#absent"]);
}
