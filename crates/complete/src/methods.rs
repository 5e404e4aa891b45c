//! The methods, each of which makes programs from a prefix or from a buggy program.

use std::collections::HashMap;
use std::sync::OnceLock;

use bugsmith_messages::{JobError as Error, Progress};
use bugsmith_model as model;
use bugsmith_model::{Api, Client};
use bugsmith_records::{Method, Tests};
use bugsmith_replies::{InstanceToComplete, removal};
use bugsmith_workers::Memo;
use serde_json::{Map, Value, json};

use crate::draft::{Draft, Drafter};
use crate::ending::Ending;
use crate::mend::tokens_for_repair;
use crate::repair::{Repaired, Repairer};
use crate::rewrite::{Rewriter, Rewritten};
use crate::sample::{Attempt, PrefixChanges};
use crate::settings::Settings;

// The paper's limits on new tokens.
const FUNCTION_TOKENS: u32 = 300;
const CONTEST_TOKENS: u32 = 128;
const CONTEST_TOKENS_AFTER_REMOVAL: u32 = 256;
/// The other languages take more tokens to say the same.
const TOKENS_IN_BRACES: u32 = 512;
/// A chat model gets more than the paper gives, since it writes the whole program out.
const CHAT_TOKENS: u32 = 1024;

/// With fewer bytes of a file's head, the next try shows none of it.
const MIN_ROOM: usize = 256;

/// A prefix for which samples are wanted.
pub(crate) struct Prefix<'a> {
    pub(crate) instance: &'a InstanceToComplete,
    pub(crate) text: &'a str,
    pub(crate) rewritten: &'a RewriteCell,
}

/// A prefix is scored and rewritten once for all its samples, by the first worker that needs it.
pub(crate) type RewriteCell = OnceLock<Result<Rewritten, model::Error>>;

/// What has been done for one instance. Its modes and methods have the same seeds, so those that
/// come to the same prompt can share the drafts.
#[derive(Default)]
pub(crate) struct SharedWork {
    /// The drafts for each prompt, by the index of their sample.
    drafts: HashMap<DraftKey, HashMap<u32, Draft>>,
    repairs_by_program: Memo<String, Repaired>,
}

#[derive(PartialEq, Eq, Hash)]
struct DraftKey {
    prompt: String,
    max_tokens: u32,
}

/// What the model is to continue, and how that came from the prefix.
struct PreparedPrompt {
    text: String,
    changes: PrefixChanges,
}

/// Everything that the methods of a run need.
pub(crate) struct Methods<'a> {
    pub(crate) settings: &'a Settings,
    pub(crate) client: &'a Client<'a>,
    /// It is `None` unless [`Method::RewriteComplete`] is asked for.
    rewriter: Option<Rewriter<'a>>,
    /// It is `None` unless [`Method::CompleteRewrite`] is asked for.
    repairer: Option<Repairer<'a>>,
}

impl<'a> Methods<'a> {
    /// Finds out what the helper's server can do, as far as the methods need it.
    pub(crate) fn probe(
        settings: &'a Settings,
        client: &'a Client<'a>,
        helper: &'a Client<'a>,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        let mut rewriter = None;
        if settings.methods.contains(&Method::RewriteComplete) {
            let how = &settings.rewrite;
            rewriter = Some(Rewriter::probe(helper, how, settings.threshold, progress)?);
        }
        let mut repairer = None;
        if settings.methods.contains(&Method::CompleteRewrite) {
            repairer = Some(Repairer::probe(helper, settings, progress)?);
        }
        Ok(Self {
            settings,
            client,
            rewriter,
            repairer,
        })
    }

    /// Makes a program for each of `indices`, which must ascend.
    ///
    /// While the model's context is too short, it is shown half as much of what a project's file
    /// has above the function.
    pub(crate) fn make(
        &self,
        prefix: &Prefix<'_>,
        method: Method,
        indices: &[u32],
        shared_work: &mut SharedWork,
    ) -> Result<Vec<Attempt>, Error> {
        let mut attempts = self.make_as_given(prefix, method, indices, shared_work)?;
        let instance = prefix.instance;
        let Some(function) = prefix.text.strip_prefix(instance.head()) else {
            return Ok(attempts);
        };

        let mut room = instance.head().len();
        while room > 0 && attempts.iter().any(|made| made.draft.ending.lacked_room()) {
            room = if room > MIN_ROOM { room / 2 } else { 0 };
            let excerpt = instance.excerpt(room);
            let shortened = Prefix {
                instance: &excerpt,
                text: &format!("{}{function}", excerpt.head()),
                rewritten: &RewriteCell::new(),
            };
            attempts = self.make_as_given(&shortened, method, indices, shared_work)?;
            for attempt in &mut attempts {
                put_back_head(attempt, excerpt.head(), instance.head());
            }
        }
        Ok(attempts)
    }

    fn make_as_given(
        &self,
        prefix: &Prefix<'_>,
        method: Method,
        indices: &[u32],
        shared_work: &mut SharedWork,
    ) -> Result<Vec<Attempt>, Error> {
        let instance = prefix.instance;
        let prompt = match self.prepare(prefix, method) {
            Ok(prompt) => prompt,
            Err(error) => return failed_attempts(error, prefix, PrefixChanges::default(), indices),
        };
        let drafts = match self.drafts(instance, method, &prompt.text, indices, shared_work) {
            Ok(drafts) => drafts,
            Err(error) => return failed_attempts(error, prefix, prompt.changes, indices),
        };

        let mut attempts = Vec::new();
        for draft in drafts {
            let mut attempt = Attempt {
                draft,
                prefix_changes: prompt.changes.clone(),
                repair: None,
            };
            if method == Method::CompleteRewrite
                && let Some(repairer) = &self.repairer
            {
                let program = &attempt.draft.solution;
                let repaired = shared_work
                    .repairs_by_program
                    .get_or_make(program.clone(), || repairer.repair(instance, program))?;
                attempt.draft.solution = repaired.program;
                attempt.repair = Some(repaired.outcome);
            }
            attempts.push(attempt);
        }
        Ok(attempts)
    }

    /// The settings that a sample records. A method's own are left out if it is not being run.
    pub(crate) fn recorded_settings(
        &self,
        instance: &InstanceToComplete,
        method: Method,
    ) -> Map<String, Value> {
        // A repair's own limit follows from its program, and samples with any of those go together.
        let mut max_tokens = self.settings.max_tokens;
        if !method.is_repair() {
            max_tokens = Some(self.max_tokens(instance, method, ""));
        }
        let mut parts = vec![
            json!({
                "api": self.client.api(),
                "max_tokens": max_tokens,
                "seed": self.settings.seed,
            }),
            json!(self.settings.sampling),
        ];
        parts.extend(self.own_settings(method));

        let mut recorded = Map::new();
        for part in parts {
            if let Value::Object(fields) = part {
                recorded.extend(fields);
            }
        }
        recorded
    }

    fn own_settings(&self, method: Method) -> Option<Value> {
        match method {
            Method::Naive | Method::Removal | Method::Repair | Method::RepairWithTest => None,
            Method::CompleteRewrite => self.repairer.as_ref().map(Repairer::settings),
            Method::RewriteComplete => self.rewriter.as_ref().map(Rewriter::settings),
        }
    }

    fn max_tokens(&self, instance: &InstanceToComplete, method: Method, prompt: &str) -> u32 {
        if let Some(chosen) = self.settings.max_tokens {
            return chosen;
        }
        let api = self.client.api();
        let least = match (api, &instance.problem.tests) {
            (Api::Chat, _) => CHAT_TOKENS,
            _ if !instance.problem.language.is_python() => TOKENS_IN_BRACES,
            (_, Tests::Function(_) | Tests::Oracle(_) | Tests::Pytest(_)) => FUNCTION_TOKENS,
            (_, Tests::Stdio) if method == Method::Removal => CONTEST_TOKENS_AFTER_REMOVAL,
            (_, Tests::Stdio) => CONTEST_TOKENS,
        };
        if method.is_repair() {
            return least.max(tokens_for_repair(instance, prompt, api));
        }
        least
    }

    fn prepare(&self, prefix: &Prefix<'_>, method: Method) -> Result<PreparedPrompt, model::Error> {
        match (method, &self.rewriter) {
            (
                Method::Naive | Method::CompleteRewrite | Method::Repair | Method::RepairWithTest,
                _,
            )
            | (Method::RewriteComplete, None) => Ok(PreparedPrompt::unchanged(prefix)),
            (Method::Removal, _) => Ok(PreparedPrompt::without_code(prefix)),
            (Method::RewriteComplete, Some(rewriter)) => {
                PreparedPrompt::rewritten(prefix, rewriter)
            }
        }
    }

    /// A draft for each of `indices`. The model is asked only for those that are not known.
    fn drafts(
        &self,
        instance: &InstanceToComplete,
        method: Method,
        prompt: &str,
        indices: &[u32],
        shared_work: &mut SharedWork,
    ) -> Result<Vec<Draft>, model::Error> {
        let max_tokens = self.max_tokens(instance, method, prompt);
        let key = DraftKey {
            prompt: prompt.to_owned(),
            max_tokens,
        };
        let known = shared_work.drafts.entry(key).or_default();
        let mut missing = indices.to_vec();
        missing.retain(|index| !known.contains_key(index));

        let drafter = Drafter {
            client: self.client,
            instance,
            sampling: self.settings.sampling,
            max_tokens,
        };
        // A request's choices take consecutive seeds, so it must not span a sample that is there
        // already.
        for consecutive in missing.chunk_by(|a, b| a + 1 == *b) {
            let seed = instance.seed(self.settings.seed, consecutive[0]);
            let drafts = if method.is_repair() {
                drafter.repairs(prompt, seed, consecutive.len())?
            } else {
                drafter.drafts(prompt, seed, consecutive.len())?
            };
            for (&index, draft) in consecutive.iter().zip(drafts) {
                known.insert(index, draft);
            }
        }

        let wanted = indices.iter().filter_map(|index| known.get(index));
        Ok(wanted.cloned().collect())
    }
}

impl PreparedPrompt {
    fn unchanged(prefix: &Prefix<'_>) -> Self {
        Self {
            text: prefix.text.trim_end().to_owned(),
            changes: PrefixChanges::default(),
        }
    }

    fn without_code(prefix: &Prefix<'_>) -> Self {
        let text = removal::without_code(prefix.instance, prefix.text);
        let lines_before = prefix.text.trim_end().lines().count();
        let changes = PrefixChanges {
            removed_lines: Some(lines_before.saturating_sub(text.lines().count())),
            ..PrefixChanges::default()
        };
        Self { text, changes }
    }

    fn rewritten(prefix: &Prefix<'_>, rewriter: &Rewriter<'_>) -> Result<Self, model::Error> {
        let rewritten = prefix
            .rewritten
            .get_or_init(|| rewriter.rewrite(prefix.instance, prefix.text))
            .clone()?;
        Ok(Self {
            text: rewritten.prefix,
            changes: PrefixChanges {
                gap: rewritten.gap,
                rewrite: Some(rewritten.action),
                ..PrefixChanges::default()
            },
        })
    }
}

/// Makes an attempt that saw only the `shown` part of a file's `head` a program of the whole file.
fn put_back_head(attempt: &mut Attempt, shown: &str, head: &str) {
    if let Some(function) = attempt.draft.solution.strip_prefix(shown) {
        attempt.draft.solution = format!("{head}{function}");
    }
    let unseen = head.lines().count().saturating_sub(shown.lines().count());
    let changes = &mut attempt.prefix_changes;
    changes.unseen_lines = Some(unseen);
    if let Some(gap) = &mut changes.gap {
        gap.line += unseen;
    }
}

/// A prompt that is too long for the model's context, or that a filter refuses, gets samples that
/// say so, and that `score` leaves out. Any other error ends the run.
fn failed_attempts(
    error: model::Error,
    prefix: &Prefix<'_>,
    prefix_changes: PrefixChanges,
    indices: &[u32],
) -> Result<Vec<Attempt>, Error> {
    let draft = Draft {
        solution: prefix.text.to_owned(),
        ending: Ending::of_error(error)?,
        ..Draft::default()
    };
    let failed = Attempt {
        draft,
        prefix_changes,
        repair: None,
    };
    Ok(vec![failed; indices.len()])
}
