//! A bug report, from any of the forms in which users have one.

use std::io::Read;
use std::path::Path;

use bugsmith_records::{Error, Record, RecordReader, open_text};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// GitHub allows an issue 65,536 characters.
const MAX_BYTES: usize = 1 << 20;

/// Serialised, it is a line of LIBRO's `reports.jsonl`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct BugReport {
    pub bug_id: String,
    #[serde(rename = "prompt_title")]
    pub title: String,
    /// Markdown.
    #[serde(rename = "prompt_body")]
    pub body: String,
    pub(crate) title_lines: Vec<String>,
    /// Each with whether it is code.
    pub(crate) body_lines: Vec<(String, bool)>,
}

/// The fields of all the JSON forms.
#[derive(Deserialize)]
struct Fields {
    bug_id: Option<Value>,
    issue_id: Option<Value>,
    number: Option<Value>,
    title: Option<String>,
    /// GitHub's, in Markdown.
    body: Option<String>,
    /// LIBRO's, in HTML.
    description: Option<String>,
    description_fixed: Option<String>,
    report: Option<Box<Fields>>,
    prompt_title: Option<String>,
    prompt_body: Option<String>,
    title_lines: Option<Vec<String>>,
    body_lines: Option<Vec<(String, bool)>>,
}

impl BugReport {
    /// Reads a file of one report: Markdown, plain text, GitHub's issue JSON or LIBRO's.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let mut reports = Self::read_all(path)?;
        match (reports.pop(), reports.len()) {
            (Some(report), 0) => Ok(report),
            (_, others) => Err(Error::input(
                path,
                format!("holds {} reports, where one is needed", others + 1),
            )),
        }
    }

    /// Reads a file of one report or, in JSON, of several. One that has no id takes the file's name.
    pub fn read_all(path: &Path) -> Result<Vec<Self>, Error> {
        let mut bytes = Vec::new();
        open_text(path)?
            .take(MAX_BYTES as u64 + 1)
            .read_to_end(&mut bytes)
            .map_err(|cause| Error::input(path, cause))?;
        let (text, name) = (
            String::from_utf8_lossy(&bytes),
            path.file_stem().unwrap_or_default().to_string_lossy(),
        );
        // A title may well start with a bracket, as "[LANG-1] …" does.
        let opening: String = text
            .chars()
            .filter(|next| !next.is_whitespace())
            .take(3)
            .collect();
        if opening.trim_start_matches('[').starts_with("{\"") {
            return RecordReader::open(path)?
                .map(|record| Self::from_record(&record?, &name))
                .collect();
        }
        match text.trim() {
            _ if matches!(&*opening, "" | "[]" | "{}") => {
                Err(Error::input(path, "the report is empty"))
            }
            _ if bytes.len() > MAX_BYTES => Err(Error::input(
                path,
                "the report is longer than the limit of 1 MiB",
            )),
            _ if text.contains('\0') => Err(Error::input(path, "the report is not text")),
            text if is_web_page(text) => Err(Error::input(
                path,
                "is a web page; save the report as text, or as JSON with `gh issue view NUMBER --json title,body`",
            )),
            text => Ok(vec![Self::from_markdown(&name, text)]),
        }
    }

    /// The first line is the title, unless front matter names one.
    pub fn from_markdown(bug_id: &str, text: &str) -> Self {
        let text = text.trim().replace("\r\n", "\n").replace('\r', "\n");
        let (matter, text) = text
            .strip_prefix("---\n")
            .and_then(|rest| rest.split_once("\n---\n"))
            .unwrap_or(("", &text));
        let title = matter
            .lines()
            .find_map(|line| line.strip_prefix("title:"))
            .map(unquoted);
        if let Some(title) = title.filter(|title| !title.is_empty()) {
            return Self::new(bug_id.to_owned(), title, text);
        }
        let text = text.trim_start();
        let (title, body) = text.split_once('\n').unwrap_or((text, ""));
        let is_underline = |line: &str| {
            !line.is_empty()
                && line
                    .trim_end()
                    .chars()
                    .all(|next| next == '=' || next == '-')
        };
        let body = body
            .split_once('\n')
            .filter(|(first, _)| is_underline(first))
            .map_or(body, |(_, rest)| rest);
        Self::new(bug_id.to_owned(), title.trim_start_matches('#'), body)
    }

    fn new(bug_id: String, title: &str, body: &str) -> Self {
        let (title, body) = (
            title.trim().to_owned(),
            body.replace("\r\n", "\n")
                .trim_end()
                .trim_start_matches('\n')
                .to_owned(),
        );
        Self {
            bug_id,
            title_lines: vec![title.clone()],
            body_lines: flag_code(&body),
            title,
            body,
        }
    }

    fn from_record(record: &Record, file_name: &str) -> Result<Self, Error> {
        let mut outer: Fields = record.parse()?;
        let inner = outer.report.take();
        let fields = inner.as_deref().unwrap_or(&outer);
        let id = outer
            .bug_id
            .as_ref()
            .or(fields.issue_id.as_ref())
            .or(fields.number.as_ref());
        let id = id.map_or_else(
            || file_name.to_owned(),
            |id| id.as_str().map_or_else(|| id.to_string(), str::to_owned),
        );
        let convert = |html: &String| {
            markdown(html).ok_or_else(|| record.error("its HTML is too large to convert"))
        };
        let title = match (&outer.prompt_title, &fields.title, &outer.title_lines) {
            (Some(title), ..) => title.clone(),
            (None, Some(title), _) if fields.issue_id.is_some() && title.contains(['<', '&']) => {
                convert(title)?
            }
            (None, Some(title), _) => title.clone(),
            (None, None, Some(lines)) => lines.join(" "),
            (None, None, None) => return Err(record.error("missing field `title`")),
        };
        let body = match (
            outer
                .prompt_body
                .as_ref()
                .or(fields.description_fixed.as_ref())
                .or(fields.body.as_ref()),
            &fields.description,
        ) {
            (Some(body), _) => body.clone(),
            (None, Some(html))
                if fields.issue_id.is_some() || html.trim_start().starts_with('<') =>
            {
                convert(html)?
            }
            (None, plain) => plain.clone().unwrap_or_default(),
        };
        let mut report = Self::new(id, &title, &body);
        if let Some(lines) = outer.title_lines.zip(outer.body_lines) {
            (report.title_lines, report.body_lines) = lines;
        }
        Ok(report)
    }
}

fn is_web_page(text: &str) -> bool {
    let starts = |start: &str| {
        text.get(..start.len())
            .is_some_and(|head| head.eq_ignore_ascii_case(start))
    };
    starts("<!doctype html") || (starts("<html") && text.ends_with('>'))
}

fn unquoted(value: &str) -> &str {
    let value = value.trim();
    ['"', '\'']
        .into_iter()
        .find_map(|quote| value.strip_prefix(quote)?.strip_suffix(quote))
        .unwrap_or(value)
}

fn markdown(html: &str) -> Option<String> {
    const MAX_TAGS: usize = 20_000;
    let convert = || {
        htmd::HtmlToMarkdown::builder()
            .skip_tags(vec!["script", "style"])
            .build()
            .convert(html)
            .ok()
    };
    // The converter recurses, and every tag may be inside the last.
    let thread = (html.matches('<').count() <= MAX_TAGS)
        .then(|| std::thread::Builder::new().stack_size(MAX_TAGS * 16_384))?;
    std::thread::scope(|scope| thread.spawn_scoped(scope, convert).ok()?.join().ok()?)
}

/// The lines that hold text, each with whether it is in a fenced or an indented block.
fn flag_code(markdown: &str) -> Vec<(String, bool)> {
    let (mut lines, mut fence, mut may_be_block) = (Vec::new(), None, true);
    for line in markdown.lines() {
        let marker = ["```", "~~~"].into_iter().find(|marker| {
            line.trim_start().starts_with(marker) && line.matches(marker).count() == 1
        });
        if marker.is_some() && (fence.is_none() || fence == marker) {
            fence = fence.xor(marker);
        } else if line.trim().is_empty() {
            may_be_block = true;
        } else {
            // An indented block starts only after a blank line.
            may_be_block &= line.starts_with("    ") || line.starts_with('\t');
            lines.push((line.to_owned(), fence.is_some() || may_be_block));
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_holds_no_report_is_refused() {
        for (text, cause) in [
            ("[ ]\n", "is empty"),
            ("{}", "is empty"),
            ("<!DOCTYPE html>\n<p>a", "is a web page"),
        ] {
            let file = tempfile::NamedTempFile::new().unwrap();
            std::fs::write(&file, text).unwrap();
            assert!(
                BugReport::read(file.path())
                    .unwrap_err()
                    .to_string()
                    .contains(cause),
                "{text}"
            );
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
            r#"{"issue_id": 7, "title": "[x] a < b", "prompt_title": "[x] a < b", "description": "<p>Text</p><pre><code>code</code></pre>"}"#,
        ] {
            let file = tempfile::NamedTempFile::new().unwrap();
            std::fs::write(&file, form).unwrap();
            let report = BugReport::read(file.path()).unwrap();
            let lines: Vec<_> = report
                .body_lines
                .iter()
                .map(|(line, is_code)| (line.trim(), *is_code))
                .collect();
            assert_eq!(
                (&*report.title, lines),
                ("[x] a < b", vec![("Text", false), ("code", true)]),
                "{form}"
            );
        }
    }
}
