//! Options that do not come from the process's own arguments.

use std::ffi::OsString;

use clap::{Args, Command};

/// `words` are those that would follow the command's name.
pub fn parse_words<T: Args>(words: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> Result<T, clap::Error> {
    let parser = T::augment_args(Command::new("gleaner").no_binary_name(true));
    T::from_arg_matches(&parser.try_get_matches_from(words)?)
}
