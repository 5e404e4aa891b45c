//! Reads a report from JSON: GitHub's issue, LIBRO's report, or a line of `reports.jsonl`.

use bugsmith_files::{Error, Record};
use serde::Deserialize;
use serde_json::Value;

use super::html;
use super::markdown::BodyLine;

/// The fields of all the forms.
#[derive(Deserialize)]
pub(super) struct Fields {
    /// The id in `reports.jsonl`.
    bug_id: Option<Value>,
    /// The id in LIBRO's report, whose texts are HTML.
    issue_id: Option<Value>,
    /// The id in GitHub's issue.
    number: Option<Value>,
    title: Option<String>,
    /// GitHub's description, in Markdown.
    body: Option<String>,
    /// LIBRO's description, in HTML.
    description: Option<String>,
    /// Markdown that LIBRO's authors put in place of a description.
    description_fixed: Option<String>,
    /// A line of `reports.jsonl` may hold LIBRO's report here, beside the fields below.
    report: Option<Box<Fields>>,
    prompt_title: Option<String>,
    prompt_body: Option<String>,
    pub(super) title_lines: Option<Vec<String>>,
    pub(super) body_lines: Option<Vec<BodyLine>>,
}

impl Fields {
    /// The report as the issue tracker had it: the nested one, or else this record itself.
    fn issue(&self) -> &Self {
        self.report.as_deref().unwrap_or(self)
    }

    fn is_from_libro(&self) -> bool {
        self.issue().issue_id.is_some()
    }

    pub(super) fn id(&self) -> Option<String> {
        let issue = self.issue();
        let issue_id = issue.issue_id.as_ref().or(issue.number.as_ref());
        match self.bug_id.as_ref().or(issue_id)? {
            Value::String(id) => Some(id.clone()),
            other => Some(other.to_string()),
        }
    }

    pub(super) fn title(&self, record: &Record) -> Result<String, Error> {
        if let Some(title) = &self.prompt_title {
            return Ok(title.clone());
        }
        if let Some(title) = &self.issue().title {
            if self.is_from_libro() && title.contains(['<', '&']) {
                return to_markdown(title, record);
            }
            return Ok(title.clone());
        }
        match &self.title_lines {
            Some(lines) => Ok(lines.join(" ")),
            None => Err(record.error("missing field `title`")),
        }
    }

    /// The description in Markdown.
    pub(super) fn body(&self, record: &Record) -> Result<String, Error> {
        let issue = self.issue();
        let issue_markdown = issue.description_fixed.as_ref().or(issue.body.as_ref());
        if let Some(markdown) = self.prompt_body.as_ref().or(issue_markdown) {
            return Ok(markdown.clone());
        }

        let Some(description) = &issue.description else {
            return Ok(String::new());
        };
        if self.is_from_libro() || description.trim_start().starts_with('<') {
            return to_markdown(description, record);
        }
        Ok(description.clone())
    }
}

fn to_markdown(html: &str, record: &Record) -> Result<String, Error> {
    html::to_markdown(html)
        .map_err(|cause| record.error(format!("its HTML is too large to convert: {cause}")))
}
