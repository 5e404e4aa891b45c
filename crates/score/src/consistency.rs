//! Checks that the samples of a file can be averaged together.

use std::collections::HashMap;

use bugsmith_files::{Error, Record};
use bugsmith_records::Mode;
use bugsmith_tally::Group;

use crate::sample::Sample;

/// What the samples so far have in common.
#[derive(Default)]
pub(crate) struct Consistency {
    /// The first sample whose mode had to be guessed.
    first_guess: Option<Guess>,
    /// The settings of each group's first sample that records any.
    sampling: HashMap<Group, String>,
}

#[derive(Clone, Copy)]
struct Guess {
    line: u64,
    /// There is none if the program starts with neither prefix.
    mode: Option<Mode>,
}

impl Consistency {
    /// Fails if the `sample` of this `record` does not go with those before it.
    pub(crate) fn check(&mut self, sample: &Sample<'_>, record: &Record) -> Result<(), Error> {
        // A model that repairs a buggy prefix writes the clean one. Sorting such samples by their
        // start would leave only the failures as buggy.
        if sample.is_mode_guessed {
            let guess = Guess {
                line: record.line(),
                mode: sample.group.mode(),
            };
            let first = *self.first_guess.get_or_insert(guess);
            if first.mode != guess.mode {
                return Err(record.error(format!(
                    "names no mode and starts with {}, but line {} starts with {}; pass --mode \
                     to say which prefix the model was given",
                    guess.prefix(),
                    first.line,
                    first.prefix()
                )));
            }
        }

        if let Some(sampling) = &sample.sampling {
            let first = self
                .sampling
                .entry(sample.group.clone())
                .or_insert_with(|| sampling.clone());
            if first != sampling {
                return Err(record.error(format!(
                    "was drawn with {sampling}, but earlier samples of the same model, method and \
                     mode with {first}; a mixture has no pass@k, so score each from its own file"
                )));
            }
        }
        Ok(())
    }
}

impl Guess {
    fn prefix(self) -> String {
        match self.mode {
            Some(mode) => format!("the {mode} prefix"),
            None => "neither prefix".to_owned(),
        }
    }
}
