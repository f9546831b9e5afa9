//! Turns users' hooks and culling shaders into files that Gleaner's shaders include.

use std::collections::BTreeSet;

/// What a pass asks of its hooks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HookKind {
    /// `void paint(Point point, inout Surface surface)`
    Material,
    /// `void alter(PlumePoint point, inout Gas gas)`
    Plume,
}

/// The text of `hooks.glsl`, for hooks given as hash, name and source. It defines `run_hook`.
///
/// What a hook declares is renamed, so that two may use the same names, and those that Gleaner's shaders use.
pub fn hooks_glsl<'a>(kind: HookKind, hooks: impl Iterator<Item = (u32, &'a str, &'a str)>) -> Result<String, String> {
    let (entry, point, result) = match kind {
        HookKind::Material => ("paint", "Point", "Surface"),
        HookKind::Plume => ("alter", "PlumePoint", "Gas"),
    };
    let (mut text, mut cases) = (String::new(), String::new());
    for (hash, name, source) in hooks {
        let names = declared_names(source);
        if !names.contains(entry) {
            return Err(format!("{name}: this hook must define `void {entry}({point} point, inout {result} result)`"));
        }
        let file = quotable(name);
        text.extend(names.iter().map(|name| format!("#define {name} {name}_{hash:x}\n")));
        text += &format!("#line 1 \"{file}\"\n{source}\n");
        text.extend(names.iter().map(|name| format!("#undef {name}\n")));
        // On the hook's account, since it is the call that fails if the parameters are wrong.
        text += &format!(
            "#line 1 \"{file}\"\nvoid run_{hash:x}({point} point, inout {result} result) {{ {entry}_{hash:x}(point, result); }}\n"
        );
        cases += &format!("    if (hash == {hash}u) run_{hash:x}(point, result);\n");
    }
    Ok(format!("{text}void run_hook(uint hash, {point} point, inout {result} result) {{\n{cases}}}\n"))
}

/// The text of `user.glsl`, for a culling shader and its parameters; and whether it tests clusters.
pub fn cull_glsl(name: &str, source: &str, parameters: &[(String, f32)]) -> Result<(String, bool), String> {
    let (names, file) = (declared_names(source), quotable(name));
    if !names.contains("keep") {
        return Err(format!("{name}: a culling shader must define `bool keep(Instance instance, View view)`"));
    }
    let words: BTreeSet<&str> = source.split(|c| !in_word(c)).collect();
    for (parameter, value) in parameters {
        if !words.contains(parameter.as_str())
            || parameter.starts_with(|c: char| c.is_ascii_digit())
            || parameter.is_empty()
        {
            return Err(format!("{name}: it does not use a parameter called {parameter}"));
        } else if names.contains(parameter.as_str()) || !value.is_finite() {
            return Err(format!("{name}: the parameter {parameter} must be finite, and not declared in the file"));
        }
    }
    let renamed = names.iter().map(|&name| (name, format!("{name}_of_user")));
    let macros: Vec<(&str, String)> =
        renamed.chain(parameters.iter().map(|(name, value)| (name.as_str(), format!("({value:?})")))).collect();
    let mut text: String = macros.iter().map(|(name, value)| format!("#define {name} {value}\n")).collect();
    text += &format!("#line 1 \"{file}\"\n{source}\n");
    // The file's own macros end with it too.
    let defined = source
        .lines()
        .filter_map(|line| line.trim().strip_prefix("#define")?.split(|c| !in_word(c)).find(|word| !word.is_empty()));
    text.extend(macros.iter().map(|(name, _)| *name).chain(defined).map(|name| format!("#undef {name}\n")));
    let tests_clusters = names.contains("keep_cluster");
    let of_cluster = if tests_clusters { "keep_cluster_of_user(cluster, view)" } else { "true" };
    text += &format!(
        "#line 1 \"{file}\"\nbool user_keep(Instance instance, View view) {{ return keep_of_user(instance, view); }} \
         bool user_keep_cluster(Cluster cluster, View view) {{ return {of_cluster}; }}\n"
    );
    Ok((text, tests_clusters))
}

/// As `#line` can take it.
fn quotable(name: &str) -> String {
    name.chars().map(|c| if c == '"' || c == '\\' || c.is_control() { '/' } else { c }).collect()
}

fn in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// The functions, constants and types at the top level: each word there that follows a word and comes before one of `(=;[{`.
fn declared_names(source: &str) -> BTreeSet<&str> {
    let (mut names, mut depth, mut words, mut rest) = (BTreeSet::new(), 0, Vec::new(), source);
    while let Some(first) = rest.chars().next() {
        let length = match first {
            _ if rest.starts_with("/*") => rest.find("*/").map_or(rest.len(), |end| end + 2),
            _ if rest.starts_with("//") || first == '#' => rest.find('\n').unwrap_or(rest.len()),
            _ if first.is_whitespace() => first.len_utf8(),
            _ if in_word(first) => {
                words.push(rest.split(|c| !in_word(c)).next().unwrap_or(rest));
                words[words.len() - 1].len()
            }
            _ => {
                names.extend(words.last().filter(|_| depth == 0 && words.len() > 1 && "(=;[{".contains(first)));
                depth += i32::from("([{".contains(first)) - i32::from(")]}".contains(first));
                words.clear();
                first.len_utf8()
            }
        };
        rest = &rest[length..];
    }
    names
}

#[cfg(test)]
mod tests {
    #[test]
    fn top_level_names_are_found_and_no_others() {
        let source = "// float a(\n/* int b; é */ const float C = sin(1.0);\nstruct D { float e; };\nfloat f(in D g) { float h = 1; }";
        assert!(super::declared_names(source).into_iter().eq(["C", "D", "f"]));
    }
}
