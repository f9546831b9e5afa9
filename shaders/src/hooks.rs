//! Turns users' hooks into a file that Gleaner's shaders include.

use crate::user_source::{UserSource, quotable};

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
        source.refuse_unbound(name)?;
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
