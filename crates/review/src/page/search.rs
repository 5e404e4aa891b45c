//! Looks for the text of a filter's `q`, whatever the case of its ASCII letters.

use bugsmith_records::Reason;
use memchr::memmem::Finder;

use super::index::{ProblemEntry, Record};

/// A shorter text is found only as a whole id. The list shows neither ids nor keys, and some of
/// them would hold any short number by chance.
const MIN_PART_OF_ID: usize = 8;

/// An empty text is found everywhere.
pub(super) struct Search {
    text: String,
    in_text: Finder<'static>,
    in_ids: Finder<'static>,
}

impl Search {
    pub(super) fn new(text: &str) -> Self {
        let text = text.trim().to_ascii_lowercase();
        // Ids stand between line breaks. The end of one is enough, as in `HumanEval/0/3`.
        let id = if text.len() < MIN_PART_OF_ID {
            format!("\n{text}\n")
        } else {
            format!("{text}\n")
        };
        Self {
            in_text: Finder::new(&text).into_owned(),
            in_ids: Finder::new(&id).into_owned(),
            text,
        }
    }

    pub(super) fn is_in(&self, text: &str) -> bool {
        self.find_in(text).is_some()
    }

    /// The offset at which `text` has it.
    pub(super) fn find_in(&self, text: &str) -> Option<usize> {
        self.in_text.find(text.to_ascii_lowercase().as_bytes())
    }

    pub(super) fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    pub(super) fn is_in_code(&self, record: &Record) -> bool {
        self.in_text.find(record.code.as_bytes()).is_some()
    }

    /// Whether it ends one of a record's ids, or starts its key.
    pub(super) fn is_in_ids(&self, record: &Record) -> bool {
        let starts_key = self.text.len() >= MIN_PART_OF_ID && record.key.starts_with(&self.text);
        starts_key || self.in_ids.find(record.ids.as_bytes()).is_some()
    }

    /// Whether it is in a problem's id or title.
    pub(super) fn is_in_problem(&self, problem: &ProblemEntry) -> bool {
        self.is_in(&problem.id) || self.is_in(problem.title.as_deref().unwrap_or_default())
    }

    /// Whether it is in a reason's name, or is some words of its explanation. One word alone, such
    /// as `sys` or `pass`, more likely means code.
    pub(super) fn is_in_reason(&self, reason: Reason) -> bool {
        let name = reason.to_string();
        if self.is_in(&name) || self.is_in(&name.replace('_', " ")) {
            return true;
        }
        self.text.contains(' ') && self.is_in(reason.explain())
    }
}
