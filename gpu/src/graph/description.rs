//! A drawing of a frame, made from what its passes declared.

use std::collections::BTreeSet;
use std::fmt::Write;

use rustc_hash::FxHashMap;

use super::barriers::{Access, Resource, Use};

/// Data that goes from one pass to another.
struct Flow {
    from: usize,
    to: usize,
    names: BTreeSet<&'static str>,
}

/// The passes of a frame, and what flows between them. Passes of one name count as one.
#[derive(Default)]
pub struct FrameDescription {
    /// In the order in which each first ran.
    passes: Vec<&'static str>,
    flows: Vec<Flow>,
    /// The passes whose writes a resource holds.
    writers: FxHashMap<Resource, BTreeSet<usize>>,
}

impl FrameDescription {
    pub(crate) fn add_pass(&mut self, name: &'static str, uses: &[Use]) {
        let pass = self.passes.iter().position(|&other| other == name).unwrap_or_else(|| {
            self.passes.push(name);
            self.passes.len() - 1
        });
        for used in uses {
            let writers = self.writers.entry(used.resource).or_default();
            // Passes that add to one buffer by atomics do not depend on each other.
            let sources = if used.access == Access::Atomic { BTreeSet::new() } else { writers.clone() };
            if used.access == Access::Write {
                writers.clear();
            }
            if used.access != Access::Read {
                writers.insert(pass);
            }
            for source in sources.into_iter().filter(|&source| source != pass) {
                self.add_flow(source, pass, used.name);
            }
        }
    }

    fn add_flow(&mut self, from: usize, to: usize, name: &'static str) {
        match self.flows.iter_mut().find(|flow| flow.from == from && flow.to == to) {
            Some(flow) => flow.names.extend([name]),
            None => self.flows.push(Flow { from, to, names: [name].into() }),
        }
    }

    /// A flowchart in Mermaid's language. An arrow is drawn only if no chain of others says that its two passes are in
    /// that order, since the whole web cannot be read.
    pub fn flowchart(&self) -> String {
        let mut text = String::from("flowchart TD\n");
        for (index, name) in self.passes.iter().enumerate() {
            writeln!(text, "    p{index}[\"{name}\"]").expect("a string can be written to");
        }
        for flow in self.flows.iter().filter(|flow| flow.from < flow.to && !self.has_detour(flow)) {
            writeln!(text, "    p{} -->|\"{}\"| p{}", flow.from, list(&flow.names), flow.to)
                .expect("a string can be written to");
        }
        text
    }

    /// A Markdown table of all that each pass takes from others, and all that others take from it.
    pub fn table(&self) -> String {
        let mut text = String::from("| Pass | Takes | Gives |\n|---|---|---|\n");
        for (index, name) in self.passes.iter().enumerate() {
            let names = |wanted: &dyn Fn(&Flow) -> bool| {
                list(&self.flows.iter().filter(|flow| wanted(flow)).flat_map(|flow| flow.names.clone()).collect())
            };
            let takes = names(&|flow| flow.to == index);
            let gives = names(&|flow| flow.from == index);
            writeln!(text, "| {name} | {takes} | {gives} |").expect("a string can be written to");
        }
        text
    }

    /// Whether other flows, all forwards, also lead from its first pass to its second.
    fn has_detour(&self, direct: &Flow) -> bool {
        let mut reached = BTreeSet::from([direct.from]);
        for pass in direct.from + 1..=direct.to {
            let is_step = |flow: &Flow| flow.to == pass && reached.contains(&flow.from) && !std::ptr::eq(flow, direct);
            if self.flows.iter().any(is_step) {
                reached.insert(pass);
            }
        }
        reached.contains(&direct.to)
    }
}

fn list(names: &BTreeSet<&'static str>) -> String {
    Vec::from_iter(names.iter().copied()).join(", ")
}
