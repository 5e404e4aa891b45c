//! Notices what makes the scores of a file doubtful, though each of its samples can be judged.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};

use bugsmith_records::counted;

use super::sample::Sample;
use super::settings::Settings;
use super::targets::Targets;
use crate::mode::Mode;

const REPEATED: &str = "an earlier one's instance, index and seed; such copies make pass@k wrong";
const FENCED: &str =
    "a Markdown code fence, which is judged as Python; take the code out of a chat reply first";
const END_MARK: &str = "a model's special token, such as </s> or <|endoftext|>, which is judged \
    as Python; cut each sample before it";
const UNCHECKED: &str = "no `prefix_hash`, and reviewers' decisions have moved this data set's \
    ids; make sure that the samples are of this build";
const MIXED_MODES: &str = "samples name no mode and start with both kinds of prefix; a repaired \
    buggy prefix counts as clean unless --mode says otherwise";

/// Counts the samples that deserve a warning.
#[derive(Default)]
pub(super) struct SampleWarnings {
    hasher: RandomState,
    /// A hash of each sample's draw, group and instance, which takes less memory than they would.
    draws: HashSet<u64>,
    repeated: usize,
    fenced: usize,
    with_end_mark: usize,
    unchecked: usize,
    inferred_modes: HashSet<Mode>,
    other_model: Disagreements,
    other_mode: Disagreements,
    other_method: Disagreements,
}

impl SampleWarnings {
    pub(super) fn count(&mut self, sample: &Sample<'_>, settings: &Settings) {
        let group = &sample.group;
        if let Some(draw) = sample.draw {
            let hash = self.hasher.hash_one((draw, group, sample.target.order));
            if !self.draws.insert(hash) {
                self.repeated += 1;
            }
        }
        if sample.is_fenced {
            self.fenced += 1;
        }
        if sample.has_end_mark {
            self.with_end_mark += 1;
        }
        if sample.is_matched_by_id_alone {
            self.unchecked += 1;
        }
        if let Some(mode) = sample.inferred_mode {
            self.inferred_modes.insert(mode);
        }
        self.other_model.count(&settings.model, &group.model);
        self.other_mode.count(&settings.mode, &group.mode_name);
        self.other_method.count(&settings.method, &group.method);
    }

    pub(super) fn messages(&self, targets: &Targets) -> Vec<String> {
        let mut messages = Vec::new();
        if self.repeated > 0 {
            messages.push(samples_have(self.repeated, REPEATED));
        }
        if self.fenced > 0 {
            messages.push(samples_have(self.fenced, FENCED));
        }
        if self.with_end_mark > 0 {
            messages.push(samples_have(self.with_end_mark, END_MARK));
        }
        if self.unchecked > 0 && targets.ids_have_moved {
            messages.push(samples_have(self.unchecked, UNCHECKED));
        }
        if self.inferred_modes.len() > 1 {
            messages.push(MIXED_MODES.to_owned());
        }
        self.other_model.warn("model", &mut messages);
        self.other_mode.warn("mode", &mut messages);
        self.other_method.warn("method", &mut messages);
        messages
    }
}

/// Counts the samples that name something else than an option such as `--model` does.
#[derive(Default)]
struct Disagreements {
    samples: usize,
}

impl Disagreements {
    fn count(&mut self, in_option: &Option<String>, in_sample: &Option<String>) {
        if in_option.is_some() && in_option != in_sample {
            self.samples += 1;
        }
    }

    fn warn(&self, option: &str, messages: &mut Vec<String>) {
        if self.samples > 0 {
            let what = format!(
                "another {option} than --{option}, which only fills in where a sample names none"
            );
            messages.push(samples_have(self.samples, &what));
        }
    }
}

fn samples_have(count: usize, what: &str) -> String {
    format!("{} {what}", counted(count, "sample has", "samples have"))
}
