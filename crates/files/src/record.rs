//! One JSON object of a file, and how it is parsed so that an error names its line and field.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use crate::error::Error;
use crate::surrogates;

/// Python writes these words bare, though JSON lacks them.
const NON_FINITE: [&str; 3] = ["NaN", "Infinity", "-Infinity"];
/// The most characters of serde's complaint that are shown, since it quotes the value.
const CAUSE_CHARS: usize = 200;

/// The one key of the object that stands for a Parquet cell whose bytes are no text.
pub(crate) const NOT_TEXT: &str = "bytes that are not UTF-8";

type ParseError = serde_path_to_error::Error<serde_json::Error>;

/// One JSON object, not yet parsed.
#[derive(Debug, Clone)]
pub struct Record {
    pub(crate) path: Arc<Path>,
    pub(crate) line: u64,
    pub(crate) list: Option<Arc<str>>,
    pub(crate) text: String,
}

impl Record {
    /// The line on which the object starts.
    pub fn line(&self) -> u64 {
        self.line
    }

    /// Another object, whose errors name the same place.
    pub fn with_text(&self, text: String) -> Self {
        Self {
            path: Arc::clone(&self.path),
            line: self.line,
            list: self.list.clone(),
            text,
        }
    }

    /// The object as it stands in the file.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The name of the list in which it stands, if its file has a [`Frame`](crate::Frame).
    pub fn listed_under(&self) -> Option<&str> {
        self.list.as_deref()
    }

    /// Puts a `field`, with its comma if it needs one, at the start of the object.
    pub fn insert_first(&mut self, field: &str) {
        self.text.insert_str("{".len(), field);
    }

    /// An error that names this record's file and line.
    pub fn error(&self, cause: impl ToString) -> Error {
        let mut cause = cause.to_string();
        // A file of lists is usually a single line.
        if let Some(list) = &self.list {
            cause = format!("a record of {list:?}: {cause}");
        }
        Error::at_line(&self.path, self.line, cause)
    }

    /// Parses the object. A bare `NaN` or `Infinity` counts as null.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, Error> {
        // Keeping track of the field is slow, so it is done only after a failure.
        if let Ok(value) = serde_json::from_str(&self.text) {
            return Ok(value);
        }
        let text = replace_non_finite(&self.text, |_| "null".to_owned());
        let mut parser = serde_json::Deserializer::from_str(&text);
        serde_path_to_error::deserialize(&mut parser).map_err(|error| self.explain(error))
    }

    /// Each field's value exactly as written, bare `NaN` included.
    pub fn raw_fields(&self) -> Result<HashMap<String, String>, Error> {
        let valid = self.with_text(replace_non_finite(&self.text, stand_in));
        let parsed: HashMap<String, Box<RawValue>> = valid.parse()?;

        let mut fields = HashMap::new();
        for (name, raw) in parsed {
            let mut value = raw.get().to_owned();
            for word in NON_FINITE {
                value = value.replace(&stand_in(word), word);
            }
            fields.insert(name, value);
        }
        Ok(fields)
    }

    /// The same record with `stand_in` for each lone surrogate, which no string can hold.
    pub fn with_lone_surrogates_as(&self, stand_in: char) -> Self {
        self.with_text(surrogates::replace_lone(&self.text, stand_in))
    }

    fn explain(&self, error: ParseError) -> Error {
        let field = error.path().to_string();
        let error = error.into_inner();
        let cause = without_position(&error);
        if !error.is_data() {
            let line = self.line + (error.line() as u64).saturating_sub(1);
            let cause = format!("not valid JSON: {cause} (column {})", error.column());
            return Error::at_line(&self.path, line, cause);
        }
        let is_whole_object = field == ".";
        if is_whole_object {
            return self.error(cause);
        }
        if self.text.contains(&format!(r#""{field}":{{"{NOT_TEXT}""#)) {
            return self.error(format!("field `{field}` holds {NOT_TEXT}"));
        }
        let cause: String = cause.chars().take(CAUSE_CHARS).collect();
        self.error(format!("field `{field}`: {cause}"))
    }
}

/// A JSON string that no one writes. It stands in for a bare word while serde finds where the
/// values end.
fn stand_in(word: &str) -> String {
    format!("\"\\u0000bare {word}\"")
}

/// `text` with each of the [`NON_FINITE`] words replaced, except inside strings.
fn replace_non_finite(text: &str, replacement: fn(&str) -> String) -> String {
    let mut replaced = String::with_capacity(text.len());
    let mut rest = text;
    let mut in_string = false;
    let mut is_escaped = false;
    while let Some(next) = rest.chars().next() {
        if !in_string && let Some(word) = NON_FINITE.iter().find(|&word| rest.starts_with(word)) {
            replaced.push_str(&replacement(word));
            rest = &rest[word.len()..];
            continue;
        }
        if is_escaped {
            is_escaped = false;
        } else if next == '"' {
            in_string = !in_string;
        } else if next == '\\' {
            is_escaped = in_string;
        }
        replaced.push(next);
        rest = &rest[next.len_utf8()..];
    }
    replaced
}

/// The message without serde's "at line 1 column 7", which counts from the record's start and not
/// from the file's.
pub fn without_position(error: &impl ToString) -> String {
    let mut message = error.to_string();
    if let Some(end) = message.rfind(" at line ") {
        message.truncate(end);
    }
    message
}

/// Says what stands at the start of `text`, where a record should.
pub fn not_an_object(text: &str) -> String {
    let line = text.lines().next().unwrap_or_default();
    let start: String = line.chars().take(40).collect();
    let mut message = format!("expected a JSON object, found {start:?}");

    let cells = line.split([',', ';', '\t']);
    if cells.filter(|cell| is_column_name(cell)).count() > 1 {
        message += "; this looks like CSV, and JSON Lines or a JSON array is needed";
    }
    message
}

fn is_column_name(cell: &str) -> bool {
    let name = cell.trim().trim_matches('"');
    name.starts_with(char::is_alphabetic)
        && name
            .chars()
            .all(|next| next.is_alphanumeric() || next == '_')
}
