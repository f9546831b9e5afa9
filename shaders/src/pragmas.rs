//! The lines by which a user's culling shader declares buffers and passes of its own. `docs/strategies.md` has them.

use gleaner_layout::MOST_OWN_BUFFERS;

use crate::user_source::{Pragma, UserSource, is_name};

/// A count that is written as a number is no greater.
const GREATEST_COUNT: u32 = 1 << 28;
const DOMAINS: &str = "`instances`, `models`, `pixels`, `tiles(N)` or a number";

/// What a buffer has an element for, or a pass an invocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Domain {
    /// Each slot.
    Instances,
    /// Each entry of the world's table.
    Models,
    /// Each square of the picture with so many pixels along a side.
    Tiles(u32),
    /// So many.
    Count(u32),
}

/// When in a frame a pass runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    /// Before anything is culled.
    Before,
    /// After those, to choose each instance's detail.
    Detail,
    /// Once the first round has been drawn.
    Between,
    /// Once both have.
    After,
}

/// `#pragma buffer TYPE NAME[DOMAIN]`
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BufferDeclaration {
    /// As the shader calls it.
    pub name: String,
    /// The GLSL type of an element.
    pub element: String,
    /// The size of that.
    pub element_words: u32,
    /// What it has an element for.
    pub domain: Domain,
}

/// `#pragma pass FUNCTION MOMENT over DOMAIN`, or `#pragma lod FUNCTION`
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PassDeclaration {
    /// The name of the function.
    pub function: String,
    /// When it runs.
    pub moment: Moment,
    /// What it is called for.
    pub domain: Domain,
    /// That of the pragma.
    pub line: usize,
}

/// Each in the order of the file.
#[derive(Debug, Default)]
pub(crate) struct Pragmas {
    pub buffers: Vec<BufferDeclaration>,
    pub passes: Vec<PassDeclaration>,
}

impl Pragmas {
    /// An error gives `name` and the line.
    pub fn read(name: &str, source: &UserSource) -> Result<Self, String> {
        let mut pragmas = Self::default();
        for pragma in source.pragmas() {
            pragmas.add(&pragma, source).map_err(|cause| format!("{name}:{}: {cause}", pragma.line))?;
        }
        Ok(pragmas)
    }

    fn add(&mut self, &Pragma { line, text }: &Pragma, source: &UserSource) -> Result<(), String> {
        let words: Vec<&str> = text.split(|c: char| c.is_whitespace() || "[]();".contains(c)).collect();
        let words: Vec<&str> = words.into_iter().filter(|word| !word.is_empty()).collect();
        let mut add_pass = |function: &str, moment: Moment, domain: Domain| {
            if !source.declares(function) {
                return Err(format!("there is no function `{function}`"));
            }
            self.passes.push(PassDeclaration { function: function.into(), moment, domain, line });
            Ok(())
        };
        match words[..] {
            ["pass", function, when, "over", ref over @ ..] => add_pass(function, moment(when)?, domain(over)?),
            ["pass", ..] => Err("expected `#pragma pass FUNCTION before|between|after over DOMAIN`".into()),
            ["lod", function] => add_pass(function, Moment::Detail, Domain::Instances),
            ["lod", ..] => Err("expected `#pragma lod FUNCTION`".into()),
            ["buffer", element, name, ref length @ ..] if is_name(name) => {
                self.add_buffer(element, name, domain(length)?, source)
            }
            ["buffer", ..] => Err("expected `#pragma buffer TYPE NAME[DOMAIN]`".into()),
            // The compiler's own.
            _ => Ok(()),
        }
    }

    fn add_buffer(&mut self, element: &str, name: &str, domain: Domain, source: &UserSource) -> Result<(), String> {
        let element_words = match element {
            "uint" | "int" | "float" => 1,
            "uint64_t" | "uvec2" | "ivec2" | "vec2" => 2,
            "uvec3" | "ivec3" | "vec3" => 3,
            "uvec4" | "ivec4" | "vec4" => 4,
            "mat3" => 9,
            "mat4" => 16,
            _ => {
                return Err(format!(
                    "a buffer holds uint, int, float, their vectors, uint64_t, mat3 or mat4, not `{element}`"
                ));
            }
        };
        if source.declares(name) || self.buffers.iter().any(|other| other.name == name) {
            return Err(format!("the name `{name}` is taken"));
        }
        if self.buffers.len() == MOST_OWN_BUFFERS as usize {
            return Err(format!("a shader has {MOST_OWN_BUFFERS} buffers at most"));
        }
        self.buffers.push(BufferDeclaration { name: name.into(), element: element.into(), element_words, domain });
        Ok(())
    }
}

fn moment(word: &str) -> Result<Moment, String> {
    match word {
        "before" => Ok(Moment::Before),
        "between" => Ok(Moment::Between),
        "after" => Ok(Moment::After),
        _ => Err(format!("a pass runs `before`, `between` or `after`, not `{word}`")),
    }
}

fn domain(words: &[&str]) -> Result<Domain, String> {
    let count = |word: &str| word.parse().ok().filter(|count| (1..=GREATEST_COUNT).contains(count));
    let domain = match words {
        ["instances"] => Some(Domain::Instances),
        ["models"] => Some(Domain::Models),
        ["pixels"] => Some(Domain::Tiles(1)),
        ["tiles", side] => count(side).map(Domain::Tiles),
        [number] => count(number).map(Domain::Count),
        _ => None,
    };
    domain.ok_or(format!("expected {DOMAINS} from 1 to {GREATEST_COUNT}, and not `{}`", words.join(" ")))
}
