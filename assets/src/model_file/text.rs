//! Text in formats that name no encoding.

use std::borrow::Cow;

/// As its byte-order mark says, or else as UTF-8, or else as Windows writes it in the West.
pub(super) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => text,
        _ => encoding_rs::WINDOWS_1252.decode(bytes).0,
    }
}

/// A line of an OBJ, MTL or STL file.
#[derive(Clone, Copy)]
pub(super) struct Statement<'a> {
    /// The first word.
    pub keyword: &'a str,
    /// What follows, without the space around it.
    pub rest: &'a str,
}

impl<'a> Statement<'a> {
    pub fn of(line: &'a str) -> Self {
        let line = line.trim();
        let (keyword, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        Self { keyword, rest: rest.trim_start() }
    }

    /// The words of the rest, up to any comment.
    pub fn values(self) -> impl Iterator<Item = &'a str> + Clone {
        self.rest.split_whitespace().take_while(|word| !word.starts_with('#'))
    }
}
