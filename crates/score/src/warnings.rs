//! Notices what makes the scores of a file doubtful, though each of its samples can be judged.

use bugsmith_messages::counted;

use crate::sample::Sample;
use crate::settings::Settings;
use crate::targets::Targets;

const UNCHECKED: &str = "no `prefix_hash`, and reviewers' decisions have moved this data set's \
    ids; make sure that the samples are of this build";

/// Counts the samples that deserve a warning.
#[derive(Default)]
pub(crate) struct SampleWarnings {
    unchecked: usize,
    other_model: Disagreements,
    other_mode: Disagreements,
    other_method: Disagreements,
}

impl SampleWarnings {
    pub(crate) fn count(&mut self, sample: &Sample<'_>, settings: &Settings) {
        let group = &sample.group;
        if sample.is_matched_by_id_alone {
            self.unchecked += 1;
        }

        self.other_model.count(&settings.model, &group.model);
        if sample.target.repair.is_none() {
            self.other_mode.count(&settings.mode, &group.mode_name);
        }
        self.other_method.count(&settings.method, &group.method);
    }

    pub(crate) fn messages(&self, targets: &Targets) -> Vec<String> {
        let mut messages = Vec::new();
        if self.unchecked > 0 && targets.ids_have_moved {
            messages.push(samples_have(self.unchecked, UNCHECKED));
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
