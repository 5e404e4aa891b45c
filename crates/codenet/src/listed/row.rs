//! The JSON fields of a listed pair, which tell whether it is FixEval's or RunBugRun's.

use std::fmt;

use bugsmith_records::Language;
use serde::de::Visitor;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::runbugrun::{is_no, language_of, plain_text};

pub(super) enum Format {
    FixEval,
    RunBugRun,
}

/// The fields of both formats, so that a row is parsed once, before its format is known.
#[derive(Deserialize)]
pub(super) struct PairFields {
    // FixEval calls the rejected program `src` and the accepted one `tgt`. Both are tokens.
    pub(super) src_id: Option<String>,
    pub(super) tgt_id: Option<String>,
    pub(super) src: Option<Vec<Bytes>>,
    pub(super) tgt: Option<Vec<Bytes>>,
    pub(super) src_verdict: Option<String>,

    // These are RunBugRun's. Other files of its shape have one id for the pair.
    pub(super) id: Option<Value>,
    pub(super) problem_id: Option<String>,
    pub(super) buggy_submission_id: Option<Value>,
    pub(super) fixed_submission_id: Option<Value>,
    pub(super) buggy_code: Option<Bytes>,
    pub(super) fixed_code: Option<Bytes>,
    pub(super) user_id: Option<Value>,
    pub(super) errors: Option<Value>,

    // An export of RunBugRun's database has these. The first takes the place of `errors`.
    pub(super) runtime_errors: Option<Value>,
    language: Option<Value>,
    // FixEval's word for that.
    lang: Option<Value>,
    active: Option<Value>,
}

impl PairFields {
    /// A row that names none is in the `usual` one.
    pub(super) fn language(&self, usual: Language) -> Option<Language> {
        let Some(cell) = self.language.as_ref().or(self.lang.as_ref()) else {
            return Some(usual);
        };
        language_of(
            &plain_text(cell),
            self.fixed_code.as_ref().map_or(&[], |Bytes(code)| code),
        )
    }

    pub(super) fn is_inactive(&self) -> bool {
        self.active
            .as_ref()
            .is_some_and(|active| is_no(&plain_text(active)))
    }

    pub(super) fn format(&self) -> Option<Format> {
        if self.src_id.is_some() || self.src.is_some() {
            Some(Format::FixEval)
        } else if self.buggy_submission_id.is_some() || self.buggy_code.is_some() {
            Some(Format::RunBugRun)
        } else {
            None
        }
    }

    /// The name of a program's field that `json`, the text of this row, lacks altogether.
    ///
    /// A null program is one missing submission, but a row without the field means that the file
    /// is not what it seems. Both parse as `None`, so only the text tells them apart.
    pub(super) fn absent_program_field(&self, json: &str) -> Option<&'static str> {
        let has_both_programs = (self.src.is_some() && self.tgt.is_some())
            || (self.buggy_code.is_some() && self.fixed_code.is_some());
        if has_both_programs {
            return None;
        }

        let fields = if self.src_id.is_some() {
            ["src", "tgt"]
        } else {
            ["buggy_code", "fixed_code"]
        };
        fields
            .into_iter()
            .find(|field| !json.contains(&format!("\"{field}\"")))
    }
}

/// A JSON string that need not be valid text. A program with such a string is dropped, and does
/// not stop the build.
pub(super) struct Bytes(pub(super) Vec<u8>);

impl<'de> Deserialize<'de> for Bytes {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_bytes(BytesVisitor)
    }
}

struct BytesVisitor;

impl Visitor<'_> for BytesVisitor {
    type Value = Bytes;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Bytes, E> {
        Ok(Bytes(bytes.to_vec()))
    }
}
