//! CSV, with any of the delimiters and decimal marks that spreadsheets use.

use std::borrow::Cow;
use std::path::Path;

use csv::StringRecord;
use glam::DVec2;
use gleaner_assets::Cause;

use super::columns::{Header, PositionColumns};
use super::faults::Faults;
use super::numbers::{DecimalMark, Reading, evident_mark, without_metres};
use super::rows::{Coordinates, Row, Table, TableOptions, is_missing};
use crate::crs::Crs;
use crate::limits;

const DELIMITERS: [u8; 4] = *b",;\t|";
/// The header is among the first so many rows, which are within so many bytes. Those before it are a title.
const HEADER_ROWS: usize = 30;
const HEADER_BYTES: usize = 1 << 20;
/// The decimal marks are told from so many rows.
const SAMPLE_ROWS: usize = 2000;

pub(super) fn read(path: &Path, text: &str, options: &TableOptions) -> Result<Table, Cause> {
    let text = with_plain_line_ends(text);
    gleaner_assets::limits::check(text.lines().count() as u64, limits::TABLE_ROWS, "lines")?;
    let layout = Layout::find(&text, options)?;
    let records = || Records::new(&text, layout.delimiter).skip(layout.rows_before_data);
    let sample: Vec<Record> = records().take(SAMPLE_ROWS).collect();
    let column_of = |name: &Option<String>| name.as_deref().map(|name| layout.header.find(name)).transpose();
    let height = column_of(&options.height)?;
    let kind = column_of(&options.model_column)?;
    let reader = RowReader { marks: layout.decimal_marks(&sample, height), layout: &layout, height, kind };

    let named_system = layout.is_in_degrees().then(|| Coordinates::Map(Crs::wgs84()));
    let mut table = Table::new(path, options.crs.clone().or(named_system), Faults::new("line"));
    for Record { line, fields } in Records::new(&text, layout.delimiter).take(layout.rows_before_data - 1) {
        if !fields.as_slice().starts_with("sep=") {
            table.faults.remark("above the header, and taken for a title", line, fields.get(0).unwrap_or_default());
        }
    }
    for record in records() {
        reader.add(&record, &mut table).map_err(|cause| cause.within(format_args!("line {}", record.line)))?;
    }
    Ok(table)
}

/// Also without the mark that DOS puts at the end of a file.
fn with_plain_line_ends(text: &str) -> Cow<'_, str> {
    let text = text.trim_end_matches('\u{1a}');
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { text.into() }
}

struct Record {
    /// Where it starts, from 1.
    line: u32,
    fields: StringRecord,
}

impl Record {
    /// Without padding. After a space, the reader takes quotes for a part of the field.
    fn field(&self, column: usize) -> &str {
        let text = self.fields.get(column).unwrap_or_default().trim();
        text.strip_prefix('"').and_then(|text| text.strip_suffix('"')).unwrap_or(text)
    }
}

/// The rows that are not blank.
struct Records<'a> {
    text: &'a [u8],
    records: csv::StringRecordsIntoIter<&'a [u8]>,
}

impl<'a> Records<'a> {
    fn new(text: &'a str, delimiter: u8) -> Self {
        let text = text.as_bytes();
        let reader = csv::ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(text);
        Self { text, records: reader.into_records() }
    }
}

impl Iterator for Records<'_> {
    type Item = Record;

    fn next(&mut self) -> Option<Record> {
        // Valid text in memory, with rows of any length, gives no errors.
        let fields = self.records.by_ref().flatten().find(|fields| !fields.as_slice().trim().is_empty())?;
        // The reader's position is from before the empty lines that it skips.
        let position = fields.position()?;
        let skipped = self.text.iter().skip(position.byte() as usize).take_while(|&&byte| byte == b'\n').count();
        Some(Record { line: (position.line() as usize + skipped) as u32, fields })
    }
}

struct Layout {
    delimiter: u8,
    /// The header, and any before it.
    rows_before_data: usize,
    header: Header,
    position: PositionColumns,
}

impl Layout {
    /// The header is the first row that names columns of coordinates, and the delimiter is the one with which it does.
    fn find(text: &str, options: &TableOptions) -> Result<Self, Cause> {
        let start = &text[..text.floor_char_boundary(HEADER_BYTES)];
        let mut candidates = Vec::new();
        for delimiter in DELIMITERS {
            for (index, record) in Records::new(start, delimiter).take(HEADER_ROWS).enumerate() {
                let header = Header::new((0..record.fields.len()).map(|column| record.field(column)));
                let position = header.find_position(options);
                let width = header.width();
                let layout = position.map(|position| Self { delimiter, rows_before_data: index + 1, header, position });
                candidates.push(Candidate { line: record.line, width, layout });
            }
        }
        // If none has such names, the first of the widest says what the file has instead.
        let rank = |candidate: &Candidate| match candidate.layout {
            Ok(_) => (false, candidate.line as usize, usize::MAX - candidate.width),
            Err(_) => (true, usize::MAX - candidate.width, candidate.line as usize),
        };
        candidates.into_iter().min_by_key(rank).ok_or("it is empty")?.layout
    }

    fn is_in_degrees(&self) -> bool {
        use PositionColumns::{LatitudeWithLongitude, Pair};
        matches!(self.position, Pair { are_degrees: true, .. } | LatitudeWithLongitude(_))
    }

    /// For each column that holds numbers, its own fields decide, then those of the others, and then all in the table.
    fn decimal_marks(&self, sample: &[Record], height: Option<usize>) -> Vec<Option<DecimalMark>> {
        let mut numeric = Vec::from_iter(height);
        if let PositionColumns::Pair { east, north, .. } = self.position {
            numeric.extend([east, north]);
        }
        let mark_in = |columns: &[usize]| {
            let fields = sample.iter().flat_map(|record| columns.iter().map(|&column| record.field(column)));
            evident_mark(fields.map(without_metres))
        };
        let shared = mark_in(&numeric)
            .or_else(|| evident_mark(sample.iter().flat_map(|record| record.fields.iter().map(str::trim))));
        let mut marks = vec![None; self.header.width()];
        for &column in &numeric {
            marks[column] = mark_in(&[column]).or(shared);
        }
        marks
    }
}

/// A row that may be the header, read with one of the delimiters.
struct Candidate {
    line: u32,
    width: usize,
    layout: Result<Layout, Cause>,
}

struct RowReader<'a> {
    layout: &'a Layout,
    height: Option<usize>,
    kind: Option<usize>,
    /// By column, where the table shows it.
    marks: Vec<Option<DecimalMark>>,
}

impl RowReader<'_> {
    fn add(&self, record: &Record, table: &mut Table) -> Result<(), Cause> {
        let width = self.layout.header.width();
        self.check_quotes(record)?;
        if let Some(surplus) = record.fields.iter().skip(width).find(|field| !field.trim().is_empty()) {
            table.faults.leave_out("for having more fields than the header", record.line, surplus);
            return Ok(());
        }
        let Some(position) = self.position(record, &mut table.faults)? else { return Ok(()) };
        if record.fields.len() < width {
            table.faults.remark("shorter than the header, so that values may be in the wrong columns", record.line, "");
        }
        let mut height = None;
        if let Some(column) = self.height {
            let text = record.field(column);
            height = table.height_of(record.line, text, self.number(without_metres(text), column)?);
        }
        let kind = self.kind.and_then(|column| table.kind_of(record.field(column)));
        table.push(Row { number: record.line, position, height, kind })
    }

    /// A quote that is left open makes one field of all the rows up to the next quote.
    fn check_quotes(&self, record: &Record) -> Result<(), Cause> {
        let is_a_row = |line: &str| {
            let field_count = line.split(char::from(self.layout.delimiter)).count();
            field_count >= self.layout.header.width() && line.contains(|character: char| character.is_ascii_digit())
        };
        // The last of those rows is cut at that quote, so it is told by the fields that the record has too many.
        let has_surplus = record.fields.len() > self.layout.header.width();
        let mut later_lines = record.fields.iter().flat_map(|field| field.lines().skip(1));
        if later_lines.any(|line| has_surplus || is_a_row(line)) {
            return Err("a quote is not closed, and takes in the rows after it".into());
        }
        Ok(())
    }

    /// A row without one is counted.
    fn position(&self, record: &Record, faults: &mut Faults) -> Result<Option<DVec2>, Cause> {
        let text;
        let position = match self.layout.position {
            PositionColumns::WellKnownText(column) => {
                text = record.field(column);
                well_known_point(text)
            }
            PositionColumns::LatitudeWithLongitude(column) => {
                text = record.field(column);
                latitude_with_longitude(text)
            }
            PositionColumns::Pair { east, north, .. } => {
                let coordinate = |column| self.number(record.field(column).trim_end_matches('°'), column);
                let easting = coordinate(east)?;
                text = record.field(if easting.is_none() { east } else { north });
                easting.zip(coordinate(north)?).map(DVec2::from)
            }
        };
        match position {
            Some(_) => {}
            None if is_missing(text) => faults.leave_out("for want of coordinates", record.line, ""),
            None => faults.leave_out("because the coordinates cannot be read", record.line, text),
        }
        Ok(position)
    }

    fn number(&self, text: &str, column: usize) -> Result<Option<f64>, Cause> {
        let reading = Reading::of(text);
        let Reading::Ambiguous { with_point, with_comma } = reading else {
            return Ok(reading.value(DecimalMark::Point));
        };
        let own_mark = if text.contains(',') { DecimalMark::Comma } else { DecimalMark::Point };
        let is_angle = self.layout.is_in_degrees() && Some(column) != self.height;
        match self.marks[column] {
            _ if is_angle => Ok(reading.value(own_mark)),
            Some(mark) => Ok(reading.value(mark)),
            None if own_mark == DecimalMark::Point || self.layout.delimiter == b';' => Ok(reading.value(own_mark)),
            None => {
                let name = self.layout.header.name(column);
                let advice = "save the table without marks between thousands, and with decimal points";
                Err(format!("\"{text}\" in the column \"{name}\" may be {with_point} or {with_comma}; {advice}").into())
            }
        }
    }
}

/// Reads `POINT (x y)`, with or without a third and a fourth number.
fn well_known_point(text: &str) -> Option<DVec2> {
    let (kind, rest) = text.split_once('(')?;
    let is_point = kind.rsplit(';').next()?.trim().to_ascii_uppercase().starts_with("POINT");
    let mut numbers = rest.strip_suffix(')').filter(|_| is_point)?.split_whitespace().map(|word| word.parse().ok());
    Some(DVec2::new(numbers.next()??, numbers.next()??)).filter(|point| point.is_finite())
}

fn latitude_with_longitude(text: &str) -> Option<DVec2> {
    let (latitude, longitude) = text.trim_matches(['(', ')']).split_once(',')?;
    Some(DVec2::new(longitude.trim().parse().ok()?, latitude.trim().parse().ok()?)).filter(|point| point.is_finite())
}
