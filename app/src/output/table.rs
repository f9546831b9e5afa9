//! CSV files.

use anyhow::Result;
use serde_json::Value;

pub fn csv(
    heading: impl IntoIterator<Item = impl AsRef<str>>,
    rows: impl IntoIterator<Item = Vec<Value>>,
) -> Result<Vec<u8>> {
    let mut table = csv::Writer::from_writer(Vec::new());
    table.write_record(heading.into_iter().map(|name| cell(&name.as_ref().into())))?;
    for row in rows {
        table.write_record(row.iter().map(cell))?;
    }
    Ok(table.into_inner()?)
}

fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        // A spreadsheet would run it as a formula.
        Value::String(text) if text.trim_start().starts_with(['=', '+', '-', '@']) => format!("'{text}"),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}
