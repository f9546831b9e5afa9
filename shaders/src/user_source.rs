//! Reads a user's GLSL far enough to keep its names apart from everyone else's.

use std::collections::BTreeSet;

/// A name, a number or a sign. Comments and spaces lie between tokens.
struct Token<'a> {
    text: &'a str,
    end: usize,
    in_directive: bool,
}

pub(crate) struct Pragma<'a> {
    pub line: usize,
    /// Without the word `pragma`, and any comment.
    pub text: &'a str,
}

pub(crate) struct UserSource<'a> {
    text: &'a str,
    tokens: Vec<Token<'a>>,
    /// The functions, variables and types at the top level.
    names: BTreeSet<&'a str>,
    /// Where each name ends that declares a struct's field.
    fields: BTreeSet<usize>,
}

impl<'a> UserSource<'a> {
    pub fn read(text: &'a str) -> Self {
        let tokens = tokens(text);
        let mut names = BTreeSet::new();
        let mut fields = BTreeSet::new();
        let code: Vec<&Token> = tokens.iter().filter(|token| !token.in_directive).collect();
        let mut depth = 0;
        let mut fields_depth = None;
        for [before, token, after] in code.array_windows() {
            depth += i32::from("([{".contains(before.text)) - i32::from(")]}".contains(before.text));
            fields_depth = fields_depth.filter(|_| before.text != "}");
            if before.text == "struct" {
                fields_depth = Some(depth + 1);
            }
            let follows_type = is_name(before.text) || ",]}".contains(before.text);
            // As in `const vec2[2] a`, `precision highp float;` and `} vec2[2] f()`.
            let is_type = ["const", "highp", "mediump", "lowp"].contains(&before.text)
                || before.text == "}" && "([".contains(after.text);
            if is_name(token.text) && follows_type && "(=;[{,".contains(after.text) && !is_type {
                if depth == 0 {
                    names.insert(token.text);
                } else if fields_depth == Some(depth) {
                    fields.insert(token.end);
                }
            }
        }
        Self { text, tokens, names, fields }
    }

    pub fn declares(&self, name: &str) -> bool {
        self.names.contains(name)
    }

    /// What follows each `#pragma`, with its line's number.
    pub fn pragmas(&self) -> Vec<Pragma<'a>> {
        let pragma = |[sign, word]: &[Token; 2]| {
            let rest = &self.text[word.end..];
            let line = rest.lines().next().unwrap_or_default();
            let text = line.split("//").next()?.split("/*").next()?.trim();
            (sign.text == "#" && word.text == "pragma").then(|| Pragma { line: self.line_of(word), text })
        };
        self.tokens.array_windows().filter_map(pragma).collect()
    }

    /// Fails if it declares a buffer, an image or a uniform, since nothing would be bound to that. `name` is the file's.
    pub fn refuse_unbound(&self, name: &str) -> Result<(), String> {
        let is_pragma = |index: usize| index > 0 && self.tokens[index - 1].text == "pragma";
        let declares_one = |&index: &usize| {
            let statement = self.tokens[..index].iter().rev().take_while(|token| token.text != ";");
            let is_reference = statement.take(32).any(|token| token.text == "buffer_reference");
            ["buffer", "uniform"].contains(&self.tokens[index].text) && !is_pragma(index) && !is_reference
        };
        let Some(index) = (0..self.tokens.len()).find(declares_one) else { return Ok(()) };
        let keyword = &self.tokens[index];
        let mut names = self.tokens[index + 1..].iter().take_while(|token| !"{;[=".contains(token.text));
        let declared = names.by_ref().last().map_or("", |token| token.text);
        Err(format!("{name}:{}: nothing is bound to the {} `{declared}`", self.line_of(keyword), keyword.text))
    }

    /// The first line of code in which `name` is followed by a square bracket.
    pub fn line_that_indexes(&self, name: &str) -> Option<usize> {
        let indexes = |[before, own, after]: &&[Token; 3]| {
            own.text == name && after.text == "[" && before.text != "." && !own.in_directive
        };
        self.tokens.array_windows().find(indexes).map(|[_, own, _]| self.line_of(own))
    }

    fn line_of(&self, token: &Token) -> usize {
        self.text[..token.end].lines().count()
    }

    pub fn mentions(&self, name: &str) -> bool {
        is_name(name) && self.text.split(|c| !in_word(c)).any(|word| word == name)
    }

    /// The same lines with `suffix` on each name that it declares, and then an end to its macros. A field or a swizzle
    /// that is spelt like such a name stays as it is.
    pub fn private(&self, suffix: &str) -> String {
        let mut text = String::new();
        let mut done = 0;
        let mut macros = String::new();
        for [before, token] in self.tokens.array_windows() {
            if before.in_directive && before.text == "define" && !self.declares(token.text) {
                macros += &format!("#undef {}\n", token.text);
            }
            if self.declares(token.text) && before.text != "." && !self.fields.contains(&token.end) {
                text.extend([&self.text[done..token.end], suffix]);
                done = token.end;
            }
        }
        format!("{text}{}\n{macros}", &self.text[done..])
    }
}

fn in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// As `#line` can take it.
pub(crate) fn quotable(name: &str) -> String {
    name.chars().map(|c| if c == '"' || c == '\\' || c.is_control() { '/' } else { c }).collect()
}

pub(crate) fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| in_word(c) && !c.is_ascii_digit())
}

fn tokens(text: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let mut rest = text;
    let mut in_directive = false;
    while let Some(first) = rest.chars().next() {
        let until = |ends: fn(char) -> bool| rest.find(ends).unwrap_or(rest.len());
        let (length, is_token) = match first {
            _ if rest.starts_with("/*") => (rest[2..].find("*/").map_or(rest.len(), |end| end + 4), false),
            _ if rest.starts_with("//") => (until(|c| c == '\n'), false),
            '\\' => (rest.find('\n').map_or(1, |end| end + 1), false),
            _ if first.is_ascii_digit() => (until(|c| !in_word(c) && c != '.'), true),
            _ if in_word(first) => (until(|c| !in_word(c)), true),
            _ => (first.len_utf8(), !first.is_whitespace()),
        };
        in_directive = first == '#' || in_directive && first != '\n';
        let (word, after) = rest.split_at(length);
        tokens.extend(is_token.then_some(Token { text: word, end: text.len() - after.len(), in_directive }));
        rest = after;
    }
    tokens
}

#[cfg(test)]
mod tests {
    use super::UserSource;

    /// Each `@` marks a name that is renamed.
    #[test]
    fn top_level_names_are_renamed_but_no_field_swizzle_or_other_name() {
        let marked = "// float a(\n/* int r; é */ const float r@ = max(1., 2.), b@[2] = float[2](r@, r@), c@ = 1.;\n\
            #define TWICE(x) \\\r\n (f@(x) + 1.)\nstruct D@ { float r, c; }; const vec2[1] e@ = vec2[1](vec2(c@));\n\
            float f@(in D@ g) { float h = g.r + vec3(r@). r; return h; }\nvec2[1] i@() { return e@; } precision highp float;";
        let private = UserSource::read(&marked.replace('@', "")).private("@");
        assert_eq!(private, format!("{marked}\n#undef TWICE\n"));
    }
}
