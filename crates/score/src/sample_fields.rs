//! The fields of a line in a file of samples, in our format or another tool's.

use bugsmith_files::{Error, Record, deserialize_id};
use bugsmith_records::Language;
use bugsmith_tally::{Gap, Shortfalls};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use crate::written::Written;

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

/// CPython compiles no program with a lone surrogate, wherever it stands. The same holds for this
/// character, so it takes a surrogate's place, and the program still earns its own verdict.
const UNCOMPILABLE: char = '\0';

/// A sample as it was written. A field is a bare [`Value`] where tools differ on its type, and a
/// method then makes what it can of it.
#[derive(Deserialize)]
pub(crate) struct Fields {
    task_id: Option<Value>,
    /// MultiPL-E's word for that.
    name: Option<Value>,
    /// It tells apart the problems of one name.
    language: Option<Value>,
    instance_id: Option<Value>,
    pub(crate) model: Option<String>,
    pub(crate) mode: Option<String>,
    pub(crate) method: Option<String>,
    completion: Option<Value>,
    /// HumanEval-X's word for that. It may have the prompt before it.
    generation: Option<Value>,
    /// A chat reply, in place of a completion.
    reply: Option<Value>,
    /// The whole program.
    pub(crate) solution: Option<String>,
    pub(crate) prefix_hash: Option<String>,
    gap: Option<Value>,
    index: Option<Value>,
    seed: Option<Value>,
    settings: Option<Value>,
    finish_reason: Option<Value>,
    error: Option<Value>,
    prefix_kept: Option<Value>,
    not_applied: Option<Value>,
    /// Only EvalPlus's result files have it.
    eval: Option<IgnoredAny>,
}

/// The index and seed with which `complete` drew a sample.
#[derive(Clone, Copy, Hash)]
pub(crate) struct Draw {
    index: u64,
    seed: u64,
}

impl Fields {
    /// A model that stops inside a character leaves a lone surrogate. That fails its sample alone.
    pub(crate) fn parse(record: &Record) -> Result<Self, Error> {
        if let Ok(fields) = record.parse() {
            return Ok(fields);
        }
        let readable = record.with_lone_surrogates_as(char::REPLACEMENT_CHARACTER);
        let mut fields: Self = readable.parse()?;
        let programs: Self = record.with_lone_surrogates_as(UNCOMPILABLE).parse()?;
        fields.completion = programs.completion;
        fields.generation = programs.generation;
        fields.reply = programs.reply;
        fields.solution = programs.solution;
        Ok(fields)
    }

    /// Whether this is no sample, but a whole result file in which no list of samples was found.
    pub(crate) fn is_result_file(&self) -> bool {
        self.eval.is_some() && self.task_id.is_none() && self.instance_id.is_none()
    }

    pub(crate) fn task_id(&self) -> Option<String> {
        let name = self
            .name
            .as_ref()
            .filter(|_| self.instance_id.is_none() && self.language.is_some());
        self.task_id.as_ref().or(name).map(id_as_text)
    }

    pub(crate) fn language(&self) -> Option<Language> {
        Language::named(self.language.as_ref()?.as_str()?)
    }

    pub(crate) fn instance_id(&self) -> Option<String> {
        self.instance_id.as_ref().map(id_as_text)
    }

    pub(crate) fn written(&self) -> Option<Written> {
        if let Some(completion) = &self.completion {
            return Written::read(completion);
        }
        let Some(reply) = &self.reply else {
            return Written::read(
                self.generation
                    .as_ref()
                    .filter(|_| self.solution.is_none())?,
            );
        };
        let mut reply = Written::read(reply)?;
        reply.is_chat = true;
        Some(reply)
    }

    pub(crate) fn prefix_kept(&self) -> Option<bool> {
        self.prefix_kept.as_ref()?.as_bool()
    }

    /// How the sample fell short, as far as its fields say.
    pub(crate) fn shortfalls(&self, written: Option<&Written>) -> Shortfalls {
        let mut shortfalls = Shortfalls::default();
        for setting in self
            .not_applied
            .iter()
            .filter_map(Value::as_array)
            .flatten()
        {
            shortfalls
                .not_applied
                .extend(setting.as_str().map(str::to_owned));
        }

        let own_reason = self.finish_reason.as_ref().and_then(Value::as_str);
        let reason = own_reason.or(written.and_then(|written| written.finish_reason.as_deref()));
        let is_empty = match written {
            Some(written) => written.text.trim().is_empty(),
            None => self.solution.is_none(),
        };
        // Beside a text, other tools' `error` tells how that text failed its tests.
        let has_error = self
            .error
            .as_ref()
            .is_some_and(|error| error != "" && error != false);
        match reason {
            Some("filtered" | "content_filter") => shortfalls.unanswered = 1,
            Some("context") if is_empty => shortfalls.unanswered = 1,
            _ if has_error && is_empty => shortfalls.unanswered = 1,
            Some("length" | "context") => shortfalls.cut_off = 1,
            Some("refused") => shortfalls.refused = 1,
            _ => shortfalls.refused = usize::from(written.is_some_and(|it| it.is_refusal)),
        }
        shortfalls
    }

    pub(crate) fn gap(&self) -> Option<Gap> {
        Gap::deserialize(self.gap.as_ref()?).ok()
    }

    pub(crate) fn draw(&self) -> Option<Draw> {
        Some(Draw {
            index: self.index.as_ref()?.as_u64()?,
            seed: self.seed.as_ref()?.as_u64()?,
        })
    }

    /// The settings with which the sample was drawn, as in `api chat, temperature 0.6`.
    pub(crate) fn sampling(&self) -> Option<String> {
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

/// An id may have been written as a number. Anything else is quoted back as an unknown id.
fn id_as_text(id: &Value) -> String {
    deserialize_id(id).unwrap_or_else(|_| id.to_string())
}
