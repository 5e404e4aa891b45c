//! The forms in which people save JSON records.
#![cfg(test)]

use std::io::Write;
use std::path::Path;

use bugsmith_files::{Error, RecordReader};
use flate2::write::GzEncoder;
use proptest::prelude::*;
use serde::Deserialize;

#[derive(Debug, PartialEq, Deserialize)]
struct Identified {
    id: String,
}

const CLEAN: &str = "{\"id\": \"é}\\\"\"}\n{\"id\": \"\\\\\"}\n";

/// The ids in a file of these bytes, or the error with `FILE` for its path.
fn read(bytes: &[u8]) -> Result<Vec<String>, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let path = file.path().to_str().unwrap();
    read_ids(file.path()).map_err(|error| error.to_string().replace(path, "FILE"))
}

fn read_ids(path: &Path) -> Result<Vec<String>, Error> {
    let mut ids = Vec::new();
    for record in RecordReader::open(path)? {
        let row: Identified = record?.parse()?;
        ids.push(row.id);
    }
    Ok(ids)
}

fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(to_bytes).collect()
}

/// A file whose second line is `text`.
fn after_a_row(text: &str) -> Vec<u8> {
    format!("{{\"id\": \"a\"}}\n{text}").into_bytes()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Default::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn every_form_gives_the_clean_rows() {
    let marked = format!("\u{feff}{CLEAN}");
    let forms = [
        CLEAN.into(),
        CLEAN.trim_end().into(),
        marked.clone().into(),
        CLEAN.replace('\n', "\r\n").into(),
        CLEAN.replace('\n', "\r").into(),
        CLEAN.replace('\n', "\n \n\n\u{feff}").into(),
        CLEAN
            .replace(
                "{\"",
                "{\"extra\": [NaN, -Infinity, 100000000000000000000000, {}], \"",
            )
            .into(),
        CLEAN
            .replace("{\"", "{\n  \"")
            .replace("}\n", "\n}\n")
            .into(),
        CLEAN.replace("{\"", "{\"a\": 1,\n \"").into(),
        CLEAN.replace("{\"", "{\"a\": [\n{}],\r\n\"").into(),
        format!("[\n{}\n]", CLEAN.replacen('\n', ",\n", 1)).into(),
        utf16(&marked, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
        utf16(CLEAN, u16::to_le_bytes),
        gzip(&utf16(&marked, u16::to_le_bytes)),
        [gzip(&CLEAN.as_bytes()[..9]), gzip(&CLEAN.as_bytes()[9..])].concat(),
    ];
    for (index, form) in forms.iter().enumerate() {
        assert_eq!(
            read(form),
            Ok(vec!["é}\"".to_owned(), "\\".to_owned()]),
            "form {index}"
        );
    }
}

#[test]
fn an_error_names_file_line_and_cause() {
    let compressed = gzip(CLEAN.as_bytes());
    let cases = [
        (Vec::new(), "FILE, line 1: the file is empty"),
        (b" []\n".into(), "FILE, line 1: the file is empty"),
        (
            after_a_row("{\"id\": \"b"),
            "FILE, line 2: the record is cut off",
        ),
        (
            after_a_row("{\"id\": \n{\"id\": \"c\"}"),
            "FILE, line 2: the record is cut off",
        ),
        (
            after_a_row(&format!("{{\"id\": \"b\",\n{}", "{\"id\": [\n".repeat(200))),
            "FILE, line 2: the record is cut off",
        ),
        (
            after_a_row("{\"a\": 1,\n \"id\": \"b\n\"}"),
            "FILE, line 3: the record is cut off",
        ),
        (
            after_a_row("\n{\"name\": 1}"),
            "FILE, line 3: missing field `id`",
        ),
        (
            after_a_row("{\"id\": null}"),
            "FILE, line 2: field `id`: invalid type: null",
        ),
        (after_a_row("{'id': 1}"), "FILE, line 2: not valid JSON"),
        (
            after_a_row("id,name"),
            "FILE, line 2: expected a JSON object, found \"id,name\"",
        ),
        (
            b"[{\"id\": \"a\"},\n".into(),
            "FILE, line 2: the array is cut off",
        ),
        (
            b"{\"id\": \"\xe9\"}".into(),
            "FILE, line 1: the text is not UTF-8",
        ),
        (
            compressed[..compressed.len() - 6].into(),
            "the compressed data is cut off",
        ),
        (
            after_a_row(&format!("{{\"x\": {}", "[".repeat(1000))),
            "line 2: the record is nested deeper than the limit of 100",
        ),
        (
            after_a_row(&format!("{{\"x\": \"{}", "a".repeat(65 << 20))),
            "line 2: the record is longer than the limit of 64 MiB",
        ),
    ];
    for (bytes, expected) in cases {
        let error = read(&bytes).unwrap_err();
        assert!(error.contains(expected), "{error}");
    }
}

/// Pieces of JSON, in any order.
const NOISE: &str = r#"(\{|\}|\[|\]|"|\\|,|:|\n|"id"|é|NaN){0,20}"#;

proptest! {
    #[test]
    fn any_text_survives_being_written_and_read(
        ids in prop::collection::vec(any::<String>(), 1..4)
    ) {
        let mut bytes = Vec::new();
        for id in &ids {
            bugsmith_files::to_python_json(&mut bytes, &serde_json::json!({"id": id})).unwrap();
            bytes.push(b'\n');
        }
        prop_assert_eq!(read(&bytes), Ok(ids));
    }

    #[test]
    fn noise_gives_rows_or_an_error_with_a_line(text in NOISE) {
        match read(text.as_bytes()) {
            Ok(rows) => prop_assert!(!rows.is_empty()),
            Err(error) => prop_assert!(error.starts_with("FILE, line ")),
        }
    }
}
