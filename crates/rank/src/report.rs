//! Reads a bug report, in any of the forms in which users have one.

mod html;
mod html_cost;
mod json;
mod markdown;

use std::io::Read;
use std::path::Path;

use bugsmith_files::{Error, Record, RecordReader, open_text};
use serde::Serialize;

use self::json::Fields;
use self::markdown::{BodyLine, Document};

/// This is ample, since GitHub allows an issue 65,536 characters.
const MAX_BYTES: usize = 1 << 20;
/// So many characters tell JSON from text: a list of reports opens with `[{"`.
const OPENING_CHARS: usize = 3;
const WEB_PAGE_CAUSE: &str = "is a web page; save the report as text, or as JSON with \
    `gh issue view NUMBER --json title,body`";

/// A bug report. When serialised, it is a line of LIBRO's `reports.jsonl`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct BugReport {
    /// The id by which runs refer to the bug.
    pub bug_id: String,
    /// The title, as it goes into the prompt.
    #[serde(rename = "prompt_title")]
    pub title: String,
    /// The description in Markdown, as it goes into the prompt.
    #[serde(rename = "prompt_body")]
    pub body: String,
    /// The title as the ranking reads it.
    pub(crate) title_lines: Vec<String>,
    /// The description as the ranking reads it.
    pub(crate) body_lines: Vec<BodyLine>,
}

impl BugReport {
    /// Reads a file of one report: Markdown, plain text, GitHub's issue JSON or LIBRO's.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let mut reports = Self::read_all(path)?;
        if reports.len() != 1 {
            let cause = format!("holds {} reports, where one is needed", reports.len());
            return Err(Error::input(path, cause));
        }
        Ok(reports.remove(0))
    }

    /// Reads a file of one report or, in JSON, of several. A report without an id takes the file's
    /// name.
    pub fn read_all(path: &Path) -> Result<Vec<Self>, Error> {
        let mut bytes = Vec::new();
        open_text(path)?
            .take(MAX_BYTES as u64 + 1)
            .read_to_end(&mut bytes)
            .map_err(Error::reading(path))?;
        let text = String::from_utf8_lossy(&bytes);
        let file_name = path.file_stem().unwrap_or_default().to_string_lossy();

        if is_json(&text) {
            return RecordReader::open(path)?
                .map(|record| Self::from_record(&record?, &file_name))
                .collect();
        }

        if matches!(opening(&text).as_str(), "" | "[]" | "{}") {
            return Err(Error::input(path, "the report is empty"));
        }
        if bytes.len() > MAX_BYTES {
            let cause = "the report is longer than the limit of 1 MiB";
            return Err(Error::input(path, cause));
        }
        if text.contains('\0') {
            return Err(Error::input(path, "the report is not text"));
        }
        if html::is_web_page(text.trim()) {
            return Err(Error::input(path, WEB_PAGE_CAUSE));
        }
        Ok(vec![Self::from_markdown(&file_name, &text)])
    }

    /// Makes a report of Markdown or plain text. The first line is the title, unless front matter
    /// names one.
    pub fn from_markdown(bug_id: &str, text: &str) -> Self {
        let text = text.trim().replace("\r\n", "\n").replace('\r', "\n");
        let document = Document::parse(&text);
        Self::new(bug_id.to_owned(), document.title, document.body)
    }

    fn from_record(record: &Record, file_name: &str) -> Result<Self, Error> {
        let json: Fields = record.parse()?;
        let bug_id = json.id().unwrap_or_else(|| file_name.to_owned());
        let mut report = Self::new(bug_id, &json.title(record)?, &json.body(record)?);
        if let Some(title_lines) = json.title_lines
            && let Some(body_lines) = json.body_lines
        {
            report.title_lines = title_lines;
            report.body_lines = body_lines;
        }
        Ok(report)
    }

    fn new(bug_id: String, title: &str, body: &str) -> Self {
        let title = title.trim();
        let body = body.replace("\r\n", "\n");
        // Leading spaces stay, since they may indent a block of code.
        let body = body.trim_end().trim_start_matches('\n');
        Self {
            bug_id,
            title: title.to_owned(),
            body: body.to_owned(),
            title_lines: vec![title.to_owned()],
            body_lines: markdown::body_lines(body),
        }
    }
}

/// A bracket alone does not tell, since a title may start with one, as "[LANG-1] …" does.
fn is_json(text: &str) -> bool {
    opening(text).trim_start_matches('[').starts_with("{\"")
}

/// The first few characters of `text` that are not white space.
fn opening(text: &str) -> String {
    text.chars()
        .filter(|next| !next.is_whitespace())
        .take(OPENING_CHARS)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<BugReport, Error> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, text).unwrap();
        BugReport::read(file.path())
    }

    #[test]
    fn what_holds_no_report_is_refused() {
        for (text, cause) in [
            ("[ ]\n", "is empty"),
            ("{}", "is empty"),
            ("<!DOCTYPE html>\n<p>a", "is a web page"),
        ] {
            let message = read(text).unwrap_err().to_string();
            assert!(message.contains(cause), "{text}");
        }
    }

    #[test]
    fn every_form_gives_the_same_title_and_lines() {
        for form in [
            "# [x] a < b\r\n\r\nText\r\n```java\r\ncode\r\n```\r\n",
            "[x] a < b\n=====\nText\n\n    code",
            "---\r\nlabels: bug\r\ntitle: '[x] a < b'\r\n---\r\nText\n\n    code",
            "---\ntitle: ''\n---\n\n# [x] a < b\nText\n\n    code",
            r#"{"number": 7, "title": "[x] a < b", "body": "Text\r\n~~~\r\ncode\r\n~~~"}"#,
            concat!(
                r#"{"issue_id": 7, "title": "[x] a < b", "prompt_title": "[x] a < b", "#,
                r#""description": "<p>Text</p><pre><code>code</code></pre>"}"#,
            ),
        ] {
            let report = read(form).unwrap();
            let lines: Vec<_> = report
                .body_lines
                .iter()
                .map(|line| (line.text.trim(), line.is_code))
                .collect();
            assert_eq!(report.title, "[x] a < b", "{form}");
            assert_eq!(lines, [("Text", false), ("code", true)], "{form}");
        }
    }
}
