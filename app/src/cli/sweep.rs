//! `--sweep`: the same command line again, for each value of one option.

use std::ffi::OsString;

use clap::error::ErrorKind;
use clap::{Args, Command};

use super::values::size;
use super::words::parse_words;

#[derive(Clone)]
pub struct Sweep {
    /// Without its dashes.
    pub option: String,
    /// Each is a number or a size.
    pub values: Vec<String>,
}

impl Sweep {
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        const EXPECTED: &str = "expected an option and numbers, such as lod-error=0.5,1,2";
        let (option, values) = text.split_once('=').ok_or(EXPECTED)?;
        let values: Vec<String> = values.split(',').map(|value| value.trim().into()).collect();
        if values.iter().any(|value| Self::number(value).is_none()) {
            return Err(EXPECTED);
        }
        Ok(Self { option: option.trim().into(), values })
    }

    /// A size counts as its pixels.
    pub fn number(value: &str) -> Option<f64> {
        let pixels = size(value).ok().map(|[width, height]| f64::from(width) * f64::from(height));
        pixels.or(value.parse().ok().filter(|number: &f64| number.is_finite()))
    }

    /// The options that `words` give, with `value` in place of the swept option's own. A name that is no option is a
    /// parameter of the culling shader, if it `has_shader`.
    pub fn applied_to<T: Args>(&self, words: &[OsString], value: &str, has_shader: bool) -> Result<T, clap::Error> {
        let name = self.option.replace('_', "-");
        let parser = T::augment_args(Command::new("gleaner"));
        let is_option = parser.get_arguments().any(|argument| argument.get_long() == Some(&name));
        if !is_option && !has_shader {
            let message =
                format!("--sweep: there is no option --{name}, and no shader that it could be a parameter of\n");
            return Err(clap::Error::raw(ErrorKind::InvalidValue, message));
        }
        let flag = format!("--{name}");
        let with_value = format!("{flag}=");
        let own = if is_option { format!("{flag}={value}") } else { format!("--cull-param={}={value}", self.option) };
        let mut kept = vec![OsString::from(own)];
        let mut words = words.iter();
        while let Some(word) = words.next() {
            if *word == *flag {
                words.next();
            } else if !word.to_string_lossy().starts_with(&with_value) {
                kept.push(word.clone());
            }
        }
        parse_words(kept)
    }
}
