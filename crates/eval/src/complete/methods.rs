//! The four methods, each of which makes programs from a prefix.

use std::collections::HashMap;
use std::sync::OnceLock;

use bugsmith_model::{self as model, Api, Client};
use bugsmith_records::Progress;
use serde_json::{Map, Value, json};

use super::draft::{Draft, Drafter};
use super::repair::{Outcome, Repairer};
use super::rewrite::{Rewriter, Rewritten};
use super::samples::Made;
use super::task::Task;
use super::{Error, Method, Settings};

pub(super) struct Methods<'a> {
    pub(super) settings: &'a Settings,
    pub(super) client: &'a Client,
    rewriter: Option<Rewriter<'a>>,
    repairer: Repairer<'a>,
}

/// A prefix is scored and rewritten once, for all its samples.
pub(super) type Rewriting = OnceLock<Result<Rewritten, model::Error>>;

/// Work on one instance. Seeds are shared, so methods and modes that come to the same prompt share the drafts.
#[derive(Default)]
pub(super) struct Memo {
    drafts: HashMap<(String, u32, u32), Draft>,
    repairs: HashMap<String, (String, Outcome)>,
}

impl<'a> Methods<'a> {
    pub(super) fn probe(
        settings: &'a Settings,
        client: &'a Client,
        helper: &'a Client,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        let threshold = settings.threshold;
        let rewrites = settings.methods.contains(&Method::RewriteComplete);
        let rewriter = rewrites
            .then(|| Rewriter::probe(helper, &settings.rewrite, threshold, progress))
            .transpose()?;
        let command = settings.repair_command.as_ref();
        let repairer = command.map_or(Repairer::Model(helper), |command| Repairer::Command {
            command,
            threshold,
        });
        Ok(Self {
            settings,
            client,
            rewriter,
            repairer,
        })
    }

    /// The paper's limits, but for a chat model, which writes the whole program out.
    fn max_tokens(&self, task: &Task, method: Method) -> u32 {
        self.settings
            .max_tokens
            .unwrap_or(match (self.client.api(), task.is_contest(), method) {
                (Api::Chat, ..) => 1024,
                (_, false, _) => 300,
                (_, true, Method::Removal) => 256,
                (_, true, _) => 128,
            })
    }

    /// The settings that a sample records. Those of a method that is not being run are left out.
    pub(super) fn recorded(&self, task: &Task, method: Method) -> Map<String, Value> {
        let (api, max_tokens) = (self.client.api(), self.max_tokens(task, method));
        let own = match method {
            _ if !self.settings.methods.contains(&method) => None,
            Method::Naive | Method::Removal => None,
            Method::CompleteRewrite => Some(self.repairer.settings()),
            Method::RewriteComplete => self.rewriter.as_ref().map(Rewriter::settings),
        };
        let shared = [
            json!({"api": api, "max_tokens": max_tokens, "seed": self.settings.seed}),
            json!(self.settings.sampling),
        ];
        let fields = |part| {
            if let Value::Object(fields) = part {
                fields
            } else {
                Map::new()
            }
        };
        shared.into_iter().chain(own).flat_map(fields).collect()
    }

    /// A program for each of `indices`, which ascend.
    pub(super) fn make(
        &self,
        (task, prefix, rewriting): (&Task, &str, &Rewriting),
        method: Method,
        indices: &[u32],
        memo: &mut Memo,
    ) -> Result<Vec<Made>, Error> {
        let mut steps = Made::default();
        let drafts = self
            .prompt((task, prefix, rewriting), method, &mut steps)
            .and_then(|prompt| self.drafts(task, method, &prompt, indices, memo));
        let drafts = match drafts {
            Err(error @ model::Error::Context(_)) => {
                let failed = Made {
                    solution: prefix.to_owned(),
                    error: Some(error.to_string()),
                    ..steps
                };
                return Ok(vec![failed; indices.len()]);
            }
            drafts => drafts?,
        };
        let finish = |Draft {
                          completion,
                          solution,
                          finish,
                          continued,
                      }| {
            let mut made = Made {
                completion,
                solution,
                finish_reason: Some(finish),
                continued,
                ..steps.clone()
            };
            if method == Method::CompleteRewrite {
                let (solution, outcome) = match memo.repairs.get(&made.solution) {
                    Some(known) => known.clone(),
                    None => self.repairer.repair(task, &made.solution)?,
                };
                memo.repairs.insert(
                    std::mem::replace(&mut made.solution, solution.clone()),
                    (solution, outcome),
                );
                made.repair = Some(outcome);
            }
            Ok(made)
        };
        drafts.into_iter().map(finish).collect()
    }

    /// What the model is to continue. How it came from the prefix is noted in `steps`.
    fn prompt(
        &self,
        (task, prefix, rewriting): (&Task, &str, &Rewriting),
        method: Method,
        steps: &mut Made,
    ) -> Result<String, model::Error> {
        Ok(match (method, &self.rewriter) {
            (Method::Removal, _) => {
                let prompt = task.without_code(prefix);
                steps.removed_lines = Some(
                    prefix
                        .trim_end()
                        .lines()
                        .count()
                        .saturating_sub(prompt.lines().count()),
                );
                prompt
            }
            (Method::RewriteComplete, Some(rewriter)) => {
                let rewritten = rewriting
                    .get_or_init(|| rewriter.rewrite(task, prefix))
                    .clone()?;
                (steps.gap, steps.rewrite) = (rewritten.gap, Some(rewritten.action));
                rewritten.prefix
            }
            _ => prefix.trim_end().to_owned(),
        })
    }

    fn drafts(
        &self,
        task: &Task,
        method: Method,
        prompt: &str,
        indices: &[u32],
        memo: &mut Memo,
    ) -> Result<Vec<Draft>, model::Error> {
        let max_tokens = self.max_tokens(task, method);
        let drafter = Drafter {
            client: self.client,
            task,
            sampling: self.settings.sampling,
            max_tokens,
        };
        let key = |index: &u32| (prompt.to_owned(), max_tokens, *index);
        let missing: Vec<u32> = indices
            .iter()
            .copied()
            .filter(|index| !memo.drafts.contains_key(&key(index)))
            .collect();
        // A request's choices take consecutive seeds, so it must not span a sample that is there already.
        for run in missing.chunk_by(|a, b| a + 1 == *b) {
            let drafts =
                drafter.drafts(prompt, task.seed(self.settings.seed, run[0]), run.len())?;
            memo.drafts.extend(run.iter().map(key).zip(drafts));
        }
        Ok(indices
            .iter()
            .filter_map(|index| memo.drafts.get(&key(index)).cloned())
            .collect())
    }
}
