//! Messages for an unknown key or value, which name the nearest known one.

/// Serde quotes an unknown word, and then the words that it knows, in backticks.
pub(super) fn with_suggestion(message: &str) -> String {
    let (head, known) =
        message.split_once("`, expected ").filter(|_| message.starts_with("unknown ")).unwrap_or_default();
    match head.split_once('`') {
        Some((kind, word)) => {
            unknown(if kind.contains("field") { "key" } else { "value" }, word, known.split('`').skip(1).step_by(2))
        }
        None => message.into(),
    }
}

pub(super) fn unknown<'a>(kind: &str, word: &str, known: impl Iterator<Item = &'a str>) -> String {
    let nearest = known.min_by_key(|known| strsim::damerau_levenshtein(word, known)).unwrap_or_default();
    format!("unknown {kind} `{word}`; did you mean `{nearest}`?")
}
