//! The fields of a line in a file of samples, in our format or another tool's.

use std::borrow::Cow;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::tally::Gap;

/// The settings of `complete` that change what is drawn. The seed is not among them, since samples
/// of different seeds may be pooled.
const SAMPLING: [&str; 7] = [
    "api",
    "temperature",
    "top_p",
    "top_k",
    "min_p",
    "max_tokens",
    "threshold",
];

/// A sample as it was written. A field is a bare [`Value`] where tools differ on its type, and a
/// method then makes what it can of it.
#[derive(Deserialize)]
pub(super) struct Fields {
    task_id: Option<Value>,
    pub(super) instance_id: Option<String>,
    pub(super) model: Option<String>,
    pub(super) mode: Option<String>,
    pub(super) method: Option<String>,
    completion: Option<Value>,
    /// The whole program.
    pub(super) solution: Option<String>,
    pub(super) prefix_hash: Option<String>,
    gap: Option<Value>,
    index: Option<Value>,
    seed: Option<Value>,
    settings: Option<Value>,
    /// Only EvalPlus's result files have it.
    eval: Option<IgnoredAny>,
}

/// The index and seed with which `complete` drew a sample.
#[derive(Clone, Copy, Hash)]
pub(super) struct Draw {
    index: u64,
    seed: u64,
}

impl Fields {
    /// Whether this is no sample, but a whole result file in which no list of samples was found.
    pub(super) fn is_result_file(&self) -> bool {
        self.eval.is_some() && self.task_id.is_none() && self.instance_id.is_none()
    }

    /// The problem's id as text, though it may have been written as a number.
    pub(super) fn task_id(&self) -> Option<Cow<'_, str>> {
        match self.task_id.as_ref()? {
            Value::String(id) => Some(Cow::Borrowed(id)),
            other => Some(Cow::Owned(other.to_string())),
        }
    }

    /// The completion's text. The field holds either that or a server's whole reply.
    pub(super) fn completion(&self) -> Option<&str> {
        match self.completion.as_ref()? {
            Value::String(text) => Some(text),
            reply => reply.pointer("/choices/0/text")?.as_str(),
        }
    }

    pub(super) fn gap(&self) -> Option<Gap> {
        Gap::deserialize(self.gap.as_ref()?).ok()
    }

    pub(super) fn draw(&self) -> Option<Draw> {
        Some(Draw {
            index: self.index.as_ref()?.as_u64()?,
            seed: self.seed.as_ref()?.as_u64()?,
        })
    }

    /// The settings with which the sample was drawn, as in `api chat, temperature 0.6`.
    pub(super) fn sampling(&self) -> Option<String> {
        let settings = self.settings.as_ref()?;
        let mut parts = Vec::new();
        for name in SAMPLING {
            let value = &settings[name];
            if let Some(number) = value.as_f64() {
                parts.push(format!("{name} {number}"));
            } else if let Some(text) = value.as_str() {
                parts.push(format!("{name} {text}"));
            }
        }
        if parts.is_empty() {
            return None;
        }
        Some(parts.join(", "))
    }
}
