//! Numbers as spreadsheets write them in different languages.

/// Besides the one of the point and the comma that is not the decimal mark, these stand between thousands.
const GROUP_MARKS: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '’'];

/// What stands between the whole part and the fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum DecimalMark {
    Point,
    Comma,
}

/// What a field may stand for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Reading {
    NoNumber,
    /// With the mark that it shows, if it shows one.
    Certain {
        value: f64,
        mark: Option<DecimalMark>,
    },
    /// As "1,234" and "1.234" are.
    Ambiguous {
        with_point: f64,
        with_comma: f64,
    },
}

impl Reading {
    pub fn of(text: &str) -> Self {
        match (parse(text, DecimalMark::Point), parse(text, DecimalMark::Comma)) {
            (None, None) => Self::NoNumber,
            (Some(value), None) => Self::Certain { value, mark: Some(DecimalMark::Point) },
            (None, Some(value)) => Self::Certain { value, mark: Some(DecimalMark::Comma) },
            (Some(value), Some(other)) if value == other => Self::Certain { value, mark: None },
            (Some(with_point), Some(with_comma)) => Self::Ambiguous { with_point, with_comma },
        }
    }

    /// An ambiguous one is read with the given mark.
    pub fn value(self, mark: DecimalMark) -> Option<f64> {
        match self {
            Self::NoNumber => None,
            Self::Certain { value, .. } => Some(value),
            Self::Ambiguous { with_point, .. } if mark == DecimalMark::Point => Some(with_point),
            Self::Ambiguous { with_comma, .. } => Some(with_comma),
        }
    }
}

/// The mark that most of these fields show.
pub(super) fn evident_mark<'a>(fields: impl Iterator<Item = &'a str>) -> Option<DecimalMark> {
    let vote = |field| match Reading::of(field) {
        Reading::Certain { mark: Some(DecimalMark::Point), .. } => 1,
        Reading::Certain { mark: Some(DecimalMark::Comma), .. } => -1,
        _ => 0,
    };
    match fields.map(vote).sum::<i64>() {
        0 => None,
        1.. => Some(DecimalMark::Point),
        _ => Some(DecimalMark::Comma),
    }
}

/// A height may be followed by its unit.
pub(super) fn without_metres(text: &str) -> &str {
    text.strip_suffix('m').map_or(text, str::trim_end)
}

fn parse(text: &str, mark: DecimalMark) -> Option<f64> {
    let [decimal, other] = if mark == DecimalMark::Point { ['.', ','] } else { [',', '.'] };
    let is_group_mark = |character| character == other || GROUP_MARKS.contains(&character);
    let (sign, digits) = match text.strip_prefix(['-', '−']) {
        Some(digits) => (-1.0, digits),
        None => (1.0, text.strip_prefix('+').unwrap_or(text)),
    };
    let (whole, fraction) = digits.split_once(decimal).unwrap_or((digits, ""));
    if !digits.starts_with(|first: char| first.is_ascii_digit() || first == decimal) || fraction.contains(is_group_mark)
    {
        return None;
    }
    let magnitude = match whole.split_once(is_group_mark) {
        None if mark == DecimalMark::Point => digits.parse(),
        None => digits.replace(decimal, ".").parse(),
        Some((first, rest)) => {
            let is_grouped = first.len() <= 3
                && !first.starts_with('0')
                && rest
                    .split(is_group_mark)
                    .all(|group| group.len() == 3 && group.bytes().all(|byte| byte.is_ascii_digit()));
            is_grouped.then(|| digits.replace(is_group_mark, "").replace(decimal, "."))?.parse()
        }
    };
    magnitude.ok().filter(|magnitude: &f64| magnitude.is_finite()).map(|magnitude| sign * magnitude)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_that_can_mean_one_thing_only_is_read_with_either_mark() {
        for (text, value) in [
            ("9,1591", 9.1591),
            ("−0,125", -0.125),
            ("4.308.701,14", 4_308_701.14),
            ("4,308,701", 4_308_701.0),
            ("4 308 701,5", 4_308_701.5),
            ("2'600'000.25", 2_600_000.25),
            ("1234,567", 1234.567),
            ("+4,3E+06", 4.3e6),
            (".5", 0.5),
        ] {
            for mark in [DecimalMark::Point, DecimalMark::Comma] {
                assert_eq!(Reading::of(text).value(mark), Some(value), "{text}");
            }
        }
    }

    #[test]
    fn three_digits_after_one_mark_are_ambiguous_and_stray_marks_are_no_number() {
        assert_eq!(Reading::of("1,234"), Reading::Ambiguous { with_point: 1234.0, with_comma: 1.234 });
        for text in ["", "1,2,3", "1.5.2024", "47 44", "--1", "inf", "1e999", "12 ft", ",", "47°44'"] {
            assert_eq!(Reading::of(text), Reading::NoNumber, "{text}");
        }
    }
}
