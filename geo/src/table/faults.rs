//! Keeps count of the rows that are not used as they were written.

use std::path::Path;

use gleaner_assets::Cause;

/// Rows are named one by one up to this many for each cause.
const MOST_NAMED: usize = 5;

/// What is wrong with a table's rows, by cause.
#[derive(Debug)]
pub struct Faults {
    /// What the file's rows are numbered by: "line" or "feature".
    numbering: &'static str,
    groups: Vec<Group>,
}

#[derive(Debug)]
struct Group {
    cause: &'static str,
    is_left_out: bool,
    count: usize,
    examples: Vec<String>,
}

impl Faults {
    pub(super) fn new(numbering: &'static str) -> Self {
        Self { numbering, groups: Vec::new() }
    }

    /// Counts a row that is not used. `cause` follows "left out", and `value` is the field at fault, or empty.
    pub fn leave_out(&mut self, cause: &'static str, row_number: u32, value: &str) {
        self.add(cause, true, row_number, value);
    }

    /// Counts a row that is used all the same. `cause` follows "2 rows are".
    pub fn remark(&mut self, cause: &'static str, row_number: u32, value: &str) {
        self.add(cause, false, row_number, value);
    }

    fn add(&mut self, cause: &'static str, is_left_out: bool, row_number: u32, value: &str) {
        let group = match self.groups.iter().position(|group| group.cause == cause) {
            Some(index) => &mut self.groups[index],
            None => self.groups.push_mut(Group { cause, is_left_out, count: 0, examples: Vec::new() }),
        };
        group.count += 1;
        if group.examples.len() < MOST_NAMED {
            let quoted = if value.is_empty() { String::new() } else { format!(" ({:?})", format!("{value:.60}")) };
            group.examples.push(format!("{} {row_number}{quoted}", self.numbering));
        }
    }

    /// One for each cause.
    pub fn warnings(&self, path: &Path) -> impl Iterator<Item = String> {
        self.groups.iter().map(move |group| format!("{}: {group}", path.display()))
    }

    /// The error for a table of which nothing can be used.
    pub fn why_no_row_is_left(&self) -> Cause {
        let causes: Vec<String> = self.groups.iter().filter(|group| group.is_left_out).map(Group::to_string).collect();
        if causes.is_empty() {
            "it has no rows".into()
        } else {
            format!("no row can be used: {}", causes.join("; ")).into()
        }
    }
}

impl std::fmt::Display for Group {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let rows = if self.count == 1 { "row is" } else { "rows are" };
        let fate = if self.is_left_out { "left out " } else { "" };
        write!(formatter, "{} {rows} {fate}{}: {}", self.count, self.cause, self.examples.join(", "))?;
        match self.count - self.examples.len() {
            0 => Ok(()),
            others => write!(formatter, " and {others} more"),
        }
    }
}
