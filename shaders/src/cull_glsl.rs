//! Turns a user's culling shader into the file that Gleaner's shaders include.

use crate::pragmas::{BufferDeclaration, Domain, Moment, PassDeclaration, Pragmas};
use crate::user_source::{UserSource, quotable};

/// A user's culling shader, ready to be included.
pub struct CullGlsl {
    /// The text of `user.glsl` for the passes that cull.
    pub text: String,
    /// Whether it defines `keep_cluster`.
    pub tests_clusters: bool,
    /// Its own.
    pub buffers: Vec<BufferDeclaration>,
    /// Its own, in the order of the file.
    pub passes: Vec<PassDeclaration>,
    /// As messages name it.
    file: String,
}

impl CullGlsl {
    /// Each of the `parameters` becomes a macro.
    pub fn new(name: &str, source: &str, parameters: &[(String, f32)]) -> Result<Self, String> {
        let source = UserSource::read(source);
        let file = quotable(name);
        source.refuse_unbound(name).map_err(|error| format!("{error}; `#pragma buffer` declares a buffer"))?;
        let Pragmas { buffers, passes } = Pragmas::read(name, &source)?;
        for BufferDeclaration { name: buffer, .. } in &buffers {
            if let Some(line) = source.line_that_indexes(buffer) {
                return Err(format!(
                    "{name}:{line}: `{buffer}` is a buffer, so its elements are written `{buffer}(index)`"
                ));
            }
        }
        let chooses_detail = passes.iter().any(|pass| pass.moment == Moment::Detail);
        if !source.declares("keep") && !chooses_detail {
            return Err(format!("{name}: a culling shader must define `bool keep(Instance instance, View view)`"));
        }
        for (parameter, value) in parameters {
            if !source.mentions(parameter) {
                return Err(format!("{name}: it does not use a parameter called {parameter}"));
            } else if source.declares(parameter) || !value.is_finite() {
                return Err(format!("{name}: the parameter {parameter} must be finite, and not declared in the file"));
            }
        }
        let mut text = String::new();
        text.extend(parameters.iter().map(|(name, value)| format!("#define {name} ({value:?})\n")));
        text.extend(buffers.iter().enumerate().map(|(index, buffer)| buffer_macros(index, buffer)));
        text += &format!("#line 1 \"{file}\"\n{}", source.private("_of_user"));
        text.extend(parameters.iter().map(|(name, _)| format!("#undef {name}\n")));
        text.extend(buffers.iter().map(|buffer| format!("#undef {0}\n#undef {0}_size\n", buffer.name)));
        let tests_clusters = source.declares("keep_cluster");
        let of_instance = if source.declares("keep") { "keep_of_user(instance, view)" } else { "true" };
        let of_cluster = if tests_clusters { "keep_cluster_of_user(cluster, view)" } else { "true" };
        text += &format!(
            "#line 1 \"{file}\"\nbool user_keep(Instance instance, View view) {{ return {of_instance}; }} \
             bool user_keep_cluster(Cluster cluster, View view) {{ return {of_cluster}; }}\n"
        );
        Ok(Self { text, tests_clusters, buffers, passes, file })
    }

    /// The text of `user.glsl` for one of its own passes.
    pub fn text_of_pass(&self, pass: &PassDeclaration) -> String {
        let PassDeclaration { function, line, .. } = pass;
        let (result, lead) = if pass.moment == Moment::Detail { ("float", "return ") } else { ("void", "") };
        let subject = pass.subject_type();
        // On the pragma's account, since it is the call that fails if the parameters are wrong.
        let call = format!("{result} user_pass({subject} one, View view) {{ {lead}{function}_of_user(one, view); }}");
        format!("{}#line {line} \"{}\"\n{call}\n", self.text, self.file)
    }
}

impl PassDeclaration {
    /// That of its function's first parameter.
    pub fn subject_type(&self) -> &'static str {
        match self.domain {
            Domain::Instances => "Instance",
            Domain::Tiles(_) => "uvec2",
            Domain::Models | Domain::Count(_) => "uint",
        }
    }

    /// The macros that `lab/own_pass.comp` is compiled with for it.
    pub fn defines(&self) -> &'static [&'static str] {
        match self.domain {
            _ if self.moment == Moment::Detail => &["OWN_PASS", "OVER_INSTANCES", "CHOOSES_DETAIL"],
            Domain::Instances => &["OWN_PASS", "OVER_INSTANCES"],
            Domain::Tiles(_) => &["OWN_PASS", "OVER_GRID"],
            Domain::Models | Domain::Count(_) => &["OWN_PASS"],
        }
    }
}

/// They make `NAME(index)` an element, and `NAME_size` the width and the height.
fn buffer_macros(index: usize, BufferDeclaration { name, element, .. }: &BufferDeclaration) -> String {
    let alignment = if element == "uint64_t" { 8 } else { 4 };
    let own = format!("lab_buffer({index}u)");
    format!(
        "layout(buffer_reference, scalar, buffer_reference_align = {alignment}) buffer LabOwn{index} {{ {element} at[]; }};\n\
         LabOwn{index} lab_own_{index}() {{ return LabOwn{index}({own}.words); }}\n\
         #define {name}_size ({own}.size)\n\
         #define {name}(lab_place) lab_own_{index}().at[lab_index({name}_size, lab_place)]\n"
    )
}
