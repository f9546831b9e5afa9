//! Follows a module's paths, through any re-exports, to the modules that define what they name.

use crate::modules::{Modules, Segments};

/// What a path names.
#[derive(Clone)]
pub struct Target {
    /// The module itself, or the one that defines the item.
    pub module: Segments,
    /// None for a module.
    pub item: Option<String>,
}

/// All in its own crate that the module at `path` uses.
pub fn used_by(modules: &Modules, path: &[String]) -> Vec<Target> {
    let module = &modules[path];
    let mut resolver = Resolver { modules, searching: Vec::new() };
    let imported = module.imports.iter().map(|import| &import.path).chain(&module.globs);
    let mut targets: Vec<Target> = imported.filter_map(|import| resolver.resolve(path, import, Wanted::Item)).collect();
    // A mention that seems to name a module is a variable of the same name.
    let mentioned = module.mentions.iter().filter_map(|mention| resolver.resolve(path, mention, Wanted::Item));
    targets.extend(mentioned.filter(|target| target.item.is_some()));
    targets
}

/// A function may have the name of its module. This says which of the two is meant.
#[derive(Clone, Copy, PartialEq)]
enum Wanted {
    Module,
    Item,
}

struct Resolver<'a> {
    modules: &'a Modules,
    /// The names that are being looked up, each after its module's path, since imports can lead back to themselves.
    searching: Vec<Segments>,
}

impl Resolver<'_> {
    /// None if the path leads out of the crate, or names a variable.
    fn resolve(&mut self, from: &[String], path: &[String], wanted: Wanted) -> Option<Target> {
        let mut target = Target { module: from.to_vec(), item: None };
        for (index, name) in path.iter().enumerate() {
            let wanted = if index + 1 == path.len() { wanted } else { Wanted::Module };
            match name.as_str() {
                _ if target.item.is_some() => break,
                "self" => {}
                "crate" => target.module.clear(),
                "super" => _ = target.module.pop(),
                _ if index == 0 && self.is_crate_alias(name) => target.module.clear(),
                _ => target = self.look_up(&target.module, name, wanted)?,
            }
        }
        Some(target)
    }

    /// As after `extern crate self as name`.
    fn is_crate_alias(&self, name: &str) -> bool {
        self.modules[&Vec::new()].imports.iter().any(|import| import.name == name && import.path == ["crate"])
    }

    fn look_up(&mut self, path: &[String], name: &str, wanted: Wanted) -> Option<Target> {
        let full_path = [path, &[name.to_owned()]].concat();
        let child = self.modules.contains_key(&full_path).then(|| Target { module: full_path.clone(), item: None });
        if self.searching.contains(&full_path) || (wanted == Wanted::Module && child.is_some()) {
            return child;
        }
        let module = &self.modules[path];
        if module.defined.contains(name) {
            return Some(Target { module: path.to_vec(), item: Some(name.into()) });
        }
        self.searching.push(full_path);
        let found = match module.imports.iter().find(|import| import.name == name) {
            Some(import) => self.resolve(path, &import.path, wanted),
            None if child.is_some() => None,
            None => module.globs.iter().find_map(|glob| {
                let source = self.resolve(path, glob, Wanted::Module).filter(|source| source.item.is_none())?;
                self.look_up(&source.module, name, wanted)
            }),
        };
        self.searching.pop();
        found.or(child)
    }
}
