//! The forms in which people save JSON records.
#![cfg(test)]

use std::io::Write;

use bugsmith_records::RecordReader;
use flate2::write::GzEncoder;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde::Deserialize;

#[derive(Debug, PartialEq, Deserialize)]
struct Row {
    id: String,
}

const CLEAN: &str = "{\"id\": \"é}\\\"\"}\n{\"id\": \"\\\\\"}\n";

fn read(bytes: &[u8]) -> Result<Vec<String>, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let rows = RecordReader::open(file.path()).and_then(|reader| {
        reader
            .map(|record| Ok(record?.parse::<Row>()?.id))
            .collect()
    });
    rows.map_err(|error| {
        error
            .to_string()
            .replace(file.path().to_str().unwrap(), "FILE")
    })
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Default::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn every_form_gives_the_clean_rows() {
    let utf16 =
        |text: &str, to: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(to).collect::<Vec<u8>>();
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
    let after_a_row = |text: &str| format!("{{\"id\": \"a\"}}\n{text}").into_bytes();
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

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_text_survives_being_written_and_read(ids in prop::collection::vec(any::<String>(), 1..4)) {
        let mut bytes = Vec::new();
        for id in &ids {
            bugsmith_records::to_python_json(&mut bytes, &serde_json::json!({"id": id})).unwrap();
            bytes.push(b'\n');
        }
        prop_assert_eq!(read(&bytes), Ok(ids));
    }

    #[test]
    fn noise_gives_rows_or_an_error_with_a_line(text in r#"(\{|\}|\[|\]|"|\\|,|:|\n|"id"|é|NaN){0,20}"#) {
        prop_assert!(read(text.as_bytes()).map_or_else(|error| error.starts_with("FILE, line "), |rows| !rows.is_empty()));
    }
}
