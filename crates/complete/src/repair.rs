//! Completion, then rewriting: passes a finished program to a model or a command that may repair
//! it.

use bugsmith_messages::{JobError as Error, Progress};
use bugsmith_model as model;
use bugsmith_model::{Api, Client, Sampling};
use bugsmith_replies::layout::{self, non_blank_lines};
use bugsmith_replies::{InstanceToComplete, Parts, chat};
use serde::Serialize;
use serde_json::{Value, json};

use crate::draft::{Draft, Drafter};
use crate::mend::{CHAT_PROSE_TOKENS, MAY_HAVE_BUG, tokens_to_write};
use crate::repair_command::RepairCommand;
use crate::settings::Settings;

const NOT_GREEDY: &str = "the server refuses the temperature 0: repairs are drawn at 1";

/// A true repair of fewer lines than this may well change them all.
const MIN_LINES_TO_COMPARE: usize = 3;

/// The program to judge, and how it came about.
#[derive(Clone)]
pub(crate) struct Repaired {
    pub(crate) program: String,
    pub(crate) outcome: RepairOutcome,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum RepairOutcome {
    Changed,
    Unchanged,
    /// The repair was empty, unfinished, refused or too long, so the program stands.
    Unusable,
}

pub(crate) enum Repairer<'a> {
    Model(RepairModel<'a>),
    Command {
        command: &'a RepairCommand,
        threshold: f64,
    },
}

pub(crate) struct RepairModel<'a> {
    client: &'a Client<'a>,
    /// It is greedy if the server allows that.
    sampling: Sampling,
    /// A chat model gets at least the user's limit, since its reasoning may need that much.
    least_chat_tokens: u32,
}

impl<'a> Repairer<'a> {
    /// The command in `settings`, or else the model behind `client`.
    pub(crate) fn probe(
        client: &'a Client<'a>,
        settings: &'a Settings,
        progress: &dyn Progress,
    ) -> Result<Self, model::Error> {
        if let Some(command) = &settings.repair_command {
            let threshold = settings.threshold;
            return Ok(Self::Command { command, threshold });
        }
        let sampling = client.greedy()?;
        if sampling != Sampling::GREEDY {
            progress.warn(NOT_GREEDY);
        }
        Ok(Self::Model(RepairModel {
            client,
            sampling,
            least_chat_tokens: settings.max_tokens.unwrap_or(0),
        }))
    }

    /// What a sample records about it.
    pub(crate) fn settings(&self) -> Value {
        match self {
            Self::Model(model) => {
                let mut settings = json!({
                    "repair": "model",
                    "rewrite_model": model.client.model(),
                    "rewrite_api": model.client.api(),
                });
                if model.sampling != Sampling::GREEDY {
                    settings["repair_temperature"] = json!(model.sampling.temperature);
                }
                settings
            }
            Self::Command { command, threshold } => json!({
                "repair": "command",
                "repair_command": command.line,
                "threshold": threshold,
            }),
        }
    }

    pub(crate) fn repair(
        &self,
        instance: &InstanceToComplete,
        program: &str,
    ) -> Result<Repaired, Error> {
        let proposal = match self {
            Self::Model(model) => match ask_model(model, instance, program) {
                Ok(proposal) => proposal,
                Err(error) if error.is_about_the_prompt() => None,
                Err(error) => return Err(error.into()),
            },
            Self::Command { command, threshold } => {
                Some(command.run(instance, program, *threshold)?)
            }
        };

        let Some(proposal) = proposal.filter(|text| !text.trim().is_empty()) else {
            return Ok(Repaired {
                program: program.to_owned(),
                outcome: RepairOutcome::Unusable,
            });
        };
        if non_blank_lines(&proposal).eq(non_blank_lines(program)) {
            return Ok(Repaired {
                program: program.to_owned(),
                outcome: RepairOutcome::Unchanged,
            });
        }
        Ok(Repaired {
            program: proposal,
            outcome: RepairOutcome::Changed,
        })
    }
}

/// The model's repair of `program`, if it gives a whole one.
fn ask_model(
    model: &RepairModel<'_>,
    instance: &InstanceToComplete,
    program: &str,
) -> Result<Option<String>, model::Error> {
    let draft = match model.client.api() {
        Api::Chat => ask_chat_model(model, instance, program.trim_end())?,
        Api::Completions => ask_text_model(model, instance, program)?,
    };
    if let Some(draft) = draft
        && draft.ending.is_whole()
        && could_be_repair_of(instance.split(program).code, &draft.solution)
    {
        return Ok(Some(draft.solution));
    }
    Ok(None)
}

fn ask_chat_model(
    model: &RepairModel<'_>,
    instance: &InstanceToComplete,
    program: &str,
) -> Result<Option<Draft>, model::Error> {
    let needed_tokens = tokens_to_write(program).saturating_add(CHAT_PROSE_TOKENS);
    let drafter = Drafter {
        client: model.client,
        instance,
        sampling: model.sampling,
        max_tokens: needed_tokens.max(model.least_chat_tokens),
    };
    let question = chat::repair_question(instance, program);
    let Some(draft) = drafter.ask_to_continue(question, program, 0, 1)?.pop() else {
        return Ok(None);
    };

    // A reply without a program of its own is joined to the old program, which is no repair.
    let solution = &draft.solution;
    if solution.starts_with(&format!("{program}\n")) && solution.trim_end() != program {
        return Ok(None);
    }
    Ok(Some(draft))
}

/// Shows the model the program, and has it continue the statement a second time.
fn ask_text_model(
    model: &RepairModel<'_>,
    instance: &InstanceToComplete,
    program: &str,
) -> Result<Option<Draft>, model::Error> {
    let Parts { statement, code } = instance.split(program);
    let program = program.trim_end();
    let drafter = Drafter {
        client: model.client,
        instance,
        sampling: model.sampling,
        max_tokens: tokens_to_write(code),
    };

    let request = drafter.request_to_rewrite(program, &MAY_HAVE_BUG, program, statement);
    let Some(choice) = model.client.sample(&request, 1)?.pop() else {
        return Ok(None);
    };
    let draft = drafter.draft_of(statement, &choice);
    if layout::lines(&draft.completion).is_empty() {
        return Ok(None);
    }
    Ok(Some(draft))
}

/// Prose, such as a refusal, has no line of the code that it was to repair.
fn could_be_repair_of(code: &str, proposal: &str) -> bool {
    let old_lines: Vec<&str> = non_blank_lines(code).map(str::trim).collect();
    if old_lines.len() < MIN_LINES_TO_COMPARE {
        return true;
    }
    let mut new_lines = proposal.lines().map(str::trim);
    new_lines.any(|line| old_lines.contains(&line))
}
