//! Turns users' hooks and culling shaders into files that Gleaner's shaders include.

use crate::user_source::UserSource;

/// What a pass asks of its hooks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HookKind {
    /// `void paint(Point point, inout Surface surface)`
    Material,
    /// `void alter(PlumePoint point, inout Gas gas)`
    Plume,
}

/// A user's hook.
#[derive(Clone, Copy)]
pub struct HookSource<'a> {
    /// What materials and plumes know it by.
    pub hash: u32,
    /// For messages.
    pub name: &'a str,
    /// Its GLSL.
    pub source: &'a str,
}

/// A user's culling shader, ready to be included.
pub struct CullGlsl {
    /// The text of `user.glsl`.
    pub text: String,
    /// Whether it defines `keep_cluster`.
    pub tests_clusters: bool,
}

/// The text of `hooks.glsl`. It defines `run_hook`.
///
/// What a hook declares is renamed, so that two may use the same names, and those that Gleaner's shaders use.
pub fn hooks_glsl<'a>(kind: HookKind, hooks: impl Iterator<Item = HookSource<'a>>) -> Result<String, String> {
    let (entry, point, result) = match kind {
        HookKind::Material => ("paint", "Point", "Surface"),
        HookKind::Plume => ("alter", "PlumePoint", "Gas"),
    };
    let mut text = String::new();
    let mut cases = String::new();
    for HookSource { hash, name, source } in hooks {
        let source = UserSource::read(source);
        if !source.declares(entry) {
            return Err(format!("{name}: this hook must define `void {entry}({point} point, inout {result} result)`"));
        }
        let file = quotable(name);
        text += &format!("#line 1 \"{file}\"\n{}", source.private(&format!("_{hash:x}")));
        // On the hook's account, since it is the call that fails if the parameters are wrong.
        text += &format!(
            "#line 1 \"{file}\"\nvoid run_{hash:x}({point} point, inout {result} result) {{ {entry}_{hash:x}(point, result); }}\n"
        );
        cases += &format!("    if (hash == {hash}u) run_{hash:x}(point, result);\n");
    }
    Ok(format!("{text}void run_hook(uint hash, {point} point, inout {result} result) {{\n{cases}}}\n"))
}

/// Each of the `parameters` becomes a macro.
pub fn cull_glsl(name: &str, source: &str, parameters: &[(String, f32)]) -> Result<CullGlsl, String> {
    let source = UserSource::read(source);
    let file = quotable(name);
    if !source.declares("keep") {
        return Err(format!("{name}: a culling shader must define `bool keep(Instance instance, View view)`"));
    }
    for (parameter, value) in parameters {
        if !source.mentions(parameter) {
            return Err(format!("{name}: it does not use a parameter called {parameter}"));
        } else if source.declares(parameter) || !value.is_finite() {
            return Err(format!("{name}: the parameter {parameter} must be finite, and not declared in the file"));
        }
    }
    let mut text: String = parameters.iter().map(|(name, value)| format!("#define {name} ({value:?})\n")).collect();
    text += &format!("#line 1 \"{file}\"\n{}", source.private("_of_user"));
    text.extend(parameters.iter().map(|(name, _)| format!("#undef {name}\n")));
    let tests_clusters = source.declares("keep_cluster");
    let of_cluster = if tests_clusters { "keep_cluster_of_user(cluster, view)" } else { "true" };
    text += &format!(
        "#line 1 \"{file}\"\nbool user_keep(Instance instance, View view) {{ return keep_of_user(instance, view); }} \
         bool user_keep_cluster(Cluster cluster, View view) {{ return {of_cluster}; }}\n"
    );
    Ok(CullGlsl { text, tests_clusters })
}

/// As `#line` can take it.
fn quotable(name: &str) -> String {
    name.chars().map(|c| if c == '"' || c == '\\' || c.is_control() { '/' } else { c }).collect()
}
