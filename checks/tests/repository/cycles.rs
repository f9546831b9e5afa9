//! No import cycle between the modules of a crate.
//!
//! Modules with the same parent are compared, each with all that is inside it. A module may use its parent's own items.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use crate::modules::{self, Modules, Segments};
use crate::{imports, workspace};

/// For each module, the siblings that it uses, each with one example of the use.
type Graph = BTreeMap<Segments, BTreeMap<Segments, String>>;

fn sibling_graph(modules: &Modules) -> Graph {
    let mut graph = Graph::new();
    for user in modules.keys() {
        for target in imports::used_by(modules, user) {
            let used = &target.module;
            // Where the paths part, they name two siblings. They do not part if one module is inside the other.
            let Some(level) = user.iter().zip(used).position(|(own, other)| own != other) else { continue };
            let name: Vec<&str> = used.iter().chain(&target.item).map(String::as_str).collect();
            let example = format!("{} uses {}", user.join("::"), name.join("::"));
            graph.entry(user[..=level].to_vec()).or_default().entry(used[..=level].to_vec()).or_insert(example);
        }
    }
    graph
}

/// The uses along the shortest way from `start` back to itself, if there is one.
fn shortest_cycle<'a>(graph: &'a Graph, start: &'a Segments) -> Option<Vec<&'a str>> {
    let mut reached = BTreeSet::new();
    let mut queue = VecDeque::from([(start, Vec::new())]);
    while let Some((module, way)) = queue.pop_front() {
        for (next, example) in graph.get(module).into_iter().flatten() {
            let way = [&way[..], &[example.as_str()]].concat();
            if next == start {
                return Some(way);
            } else if reached.insert(next) {
                queue.push_back((next, way));
            }
        }
    }
    None
}

fn cycles(modules: &Modules) -> BTreeSet<String> {
    let graph = sibling_graph(modules);
    let describe = |mut uses: Vec<&str>| {
        uses.sort();
        uses.join("; ")
    };
    graph.keys().filter_map(|start| shortest_cycle(&graph, start)).map(describe).collect()
}

#[test]
fn no_crate_has_an_import_cycle() {
    let mut faults = Vec::new();
    for unit in workspace::crates() {
        for cycle in cycles(&modules::read(&unit.root_file)) {
            faults.push(format!("{}: {cycle}", unit.package));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn a_cycle_is_found_however_its_way_back_is_written() {
    let found = |way_back: &str| {
        let source = format!(
            "extern crate self as own;
             pub use a::A;
             pub use a::inner::*;
             mod a {{ use crate::b::B; pub struct A; pub mod inner {{ pub fn deep() {{}} }} }}
             mod b {{ pub struct B; {way_back} }}"
        );
        cycles(&modules::from_text(&source)).len()
    };
    for way_back in [
        "use crate::a;",
        "use crate::{A as Other};",
        "use own::A;",
        "use super::*; fn f(_: A) {}",
        "fn f() { crate::deep() }",
        "fn f() { use super::a::A; }",
        "fn f() { println!(\"{:?}\", (1, crate::A::new())) }",
        "mod c { impl super::super::A {} }",
    ] {
        assert_eq!(found(way_back), 1, "{way_back}");
    }
    for harmless in ["", "use super::*; fn f(a: u8) -> u8 { a }", "#[cfg(test)] mod tests { use crate::A; }"] {
        assert_eq!(found(harmless), 0, "{harmless}");
    }
}

#[test]
fn a_long_cycle_below_the_top_level_is_found() {
    let source = "mod top { mod a { use super::b; } mod b { use super::c; } mod c { use crate::top::a; } }";
    let found = Vec::from_iter(cycles(&modules::from_text(source)));
    assert_eq!(found, ["top::a uses top::b; top::b uses top::c; top::c uses top::a"]);
}
