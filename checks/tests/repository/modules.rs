//! Reads a crate's source into a table of its modules: what each defines, imports and mentions.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use proc_macro2::{TokenStream, TokenTree};
use syn::visit::{self, Visit};
use syn::{Attribute, Expr, ExprLit, Item, Lit, Meta, UseTree};

/// The segments of a path, such as `crate`, `world` and `World`.
pub type Segments = Vec<String>;
/// Each module by its path from the crate's root, which has the empty path. Unit tests' modules are left out.
pub type Modules = BTreeMap<Segments, Module>;

#[derive(Default)]
pub struct Module {
    /// The names of its own items, but for modules.
    pub defined: BTreeSet<String>,
    pub imports: Vec<Import>,
    /// The paths of its `use path::*`.
    pub globs: Vec<Segments>,
    /// Every other path in it, those in macros' arguments too.
    pub mentions: BTreeSet<Segments>,
}

pub struct Import {
    pub name: String,
    pub path: Segments,
}

pub fn read(root_file: &Path) -> Modules {
    let mut modules = Modules::new();
    add(&mut modules, Vec::new(), &parse(root_file), root_file, root_file.parent().unwrap());
    modules
}

/// Of a crate whose modules are all inline.
pub fn from_text(source: &str) -> Modules {
    let mut modules = Modules::new();
    add(&mut modules, Vec::new(), &syn::parse_file(source).unwrap().items, Path::new(""), Path::new(""));
    modules
}

fn parse(file: &Path) -> Vec<Item> {
    let source = std::fs::read_to_string(file).unwrap_or_else(|error| panic!("{}: {error}", file.display()));
    syn::parse_file(&source).unwrap_or_else(|error| panic!("{}: {error}", file.display())).items
}

/// Adds the module at `path`, whose items are from `file`, and those in it, whose files lie in `folder`.
fn add(modules: &mut Modules, path: Segments, items: &[Item], file: &Path, folder: &Path) {
    let mut module = Module::default();
    for item in items {
        let Item::Mod(child) = item else {
            module.defined.extend(defined_names(item));
            module.visit_item(item);
            continue;
        };
        if child.attrs.iter().any(is_cfg_test) {
            continue;
        }
        let name = child.ident.to_string();
        let child_folder = folder.join(&name);
        let child_path = [&path[..], &[name]].concat();
        if let Some((_, items)) = &child.content {
            add(modules, child_path, items, file, &child_folder);
        } else if let Some(named) = child.attrs.iter().find_map(named_file) {
            let child_file = file.with_file_name(named);
            add(modules, child_path, &parse(&child_file), &child_file, child_file.parent().unwrap());
        } else {
            let in_folder = child_folder.join("mod.rs");
            let child_file = if in_folder.exists() { in_folder } else { child_folder.with_extension("rs") };
            add(modules, child_path, &parse(&child_file), &child_file, &child_folder);
        }
    }
    modules.insert(path, module);
}

fn is_cfg_test(attribute: &Attribute) -> bool {
    matches!(&attribute.meta, Meta::List(list) if list.path.is_ident("cfg") && list.tokens.to_string() == "test")
}

/// The file of a `#[path = "file"]`.
fn named_file(attribute: &Attribute) -> Option<String> {
    match &attribute.meta.require_name_value().ok()?.value {
        Expr::Lit(ExprLit { lit: Lit::Str(file), .. }) if attribute.path().is_ident("path") => Some(file.value()),
        _ => None,
    }
}

fn defined_names(item: &Item) -> Vec<String> {
    let name = match item {
        Item::Const(item) => &item.ident,
        Item::Enum(item) => &item.ident,
        Item::Fn(item) => &item.sig.ident,
        Item::Static(item) => &item.ident,
        Item::Struct(item) => &item.ident,
        Item::Trait(item) => &item.ident,
        Item::Type(item) => &item.ident,
        Item::Macro(syn::ItemMacro { ident: Some(name), .. }) => name,
        Item::Macro(item) => return names_declared_in(item.mac.tokens.clone()),
        _ => return Vec::new(),
    };
    vec![name.to_string()]
}

/// The items of a macro that takes declarations, as the layout's does.
fn names_declared_in(tokens: TokenStream) -> Vec<String> {
    let words: Vec<String> = tokens.into_iter().map(|token| token.to_string()).collect();
    let declarations = words.windows(2).filter(|pair| ["const", "enum", "struct"].contains(&pair[0].as_str()));
    declarations.map(|pair| pair[1].clone()).collect()
}

impl Module {
    fn add_use(&mut self, prefix: &[String], tree: &UseTree) {
        let path_to = |name: &syn::Ident| match name.to_string() {
            name if name == "self" && !prefix.is_empty() => prefix.to_vec(),
            name => [prefix, &[name]].concat(),
        };
        match tree {
            UseTree::Path(step) => self.add_use(&path_to(&step.ident), &step.tree),
            UseTree::Group(group) => group.items.iter().for_each(|tree| self.add_use(prefix, tree)),
            UseTree::Glob(_) => self.globs.push(prefix.to_vec()),
            UseTree::Rename(leaf) => {
                self.imports.push(Import { name: leaf.rename.to_string(), path: path_to(&leaf.ident) });
            }
            UseTree::Name(leaf) => {
                let path = path_to(&leaf.ident);
                self.imports.push(Import { name: path[path.len() - 1].clone(), path });
            }
        }
    }

    /// A macro's arguments are not parsed, so each run of names with `::` between them counts as a path.
    fn add_mentions(&mut self, tokens: TokenStream) {
        let mut path = Segments::new();
        let mut colons = 0;
        for token in tokens {
            match token {
                TokenTree::Punct(mark) if mark.as_char() == ':' => {
                    colons += 1;
                    continue;
                }
                TokenTree::Ident(name) if colons == 2 => path.push(name.to_string()),
                TokenTree::Ident(name) => path = vec![name.to_string()],
                TokenTree::Group(group) => self.add_mentions(group.stream()),
                _ => path.clear(),
            }
            colons = 0;
            if path.len() > 1 {
                self.mentions.insert(path.clone());
            }
        }
    }
}

impl Visit<'_> for Module {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.add_use(&[], &item.tree);
    }

    fn visit_item_extern_crate(&mut self, item: &syn::ItemExternCrate) {
        if let (true, Some((_, alias))) = (item.ident == "self", &item.rename) {
            self.imports.push(Import { name: alias.to_string(), path: vec!["crate".into()] });
        }
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.mentions.insert(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.add_mentions(call.tokens.clone());
        visit::visit_macro(self, call);
    }
}
