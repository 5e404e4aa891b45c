//! What in a file of samples makes its scores doubtful, though every line can be judged.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};

use bugsmith_records::counted;

use super::sample::Sample;
use super::{Settings, Targets};

#[derive(Default)]
pub(super) struct Doubts {
    hasher: RandomState,
    draws: HashSet<u64>,
    repeats: usize,
    inferred_modes: HashSet<String>,
    unchecked: usize,
    fenced: usize,
    /// How many samples differ from `--model`, `--mode` and `--method`.
    named_otherwise: [usize; 3],
}

impl Doubts {
    pub(super) fn count(&mut self, sample: &Sample<'_>, settings: &Settings) {
        let group = &sample.group;
        let draw = sample
            .draw
            .map(|draw| self.hasher.hash_one((draw, group, sample.target.order)));
        self.repeats += usize::from(draw.is_some_and(|draw| !self.draws.insert(draw)));
        self.inferred_modes
            .extend(group.mode.clone().filter(|_| sample.mode_is_inferred));
        self.unchecked += usize::from(sample.trusts_its_id);
        self.fenced += usize::from(sample.is_fenced);
        let names = [
            (&settings.model, &group.model),
            (&settings.mode, &group.mode),
            (&settings.method, &group.method),
        ];
        for (count, (flag, own)) in self.named_otherwise.iter_mut().zip(names) {
            *count += usize::from(flag.is_some() && flag != own);
        }
    }

    pub(super) fn warnings(&self, targets: &Targets) -> Vec<String> {
        let have = |count, what: &str| {
            (count > 0).then(|| format!("{} {what}", counted(count, "sample has", "samples have")))
        };
        let flags = ["model", "mode", "method"].into_iter().zip(self.named_otherwise).map(|(name, count)| {
            have(count, &format!("another {name} than --{name}, which only fills in where a sample names none"))
        });
        [
            have(self.repeats, "an earlier one's instance, index and seed; such copies make pass@k wrong"),
            have(
                self.fenced,
                "a Markdown code fence, which is judged as Python; take the code out of a chat reply first",
            ),
            have(
                self.unchecked,
                "no `prefix_hash`, and reviewers' decisions have moved this data set's ids; make sure that the samples \
                 are of this build",
            )
            .filter(|_| targets.ids_have_moved),
            (self.inferred_modes.len() > 1).then(|| {
                "samples name no mode and start with both kinds of prefix; a repaired buggy prefix counts as clean \
                 unless --mode says otherwise"
                    .to_owned()
            }),
        ]
        .into_iter()
        .chain(flags)
        .flatten()
        .collect()
    }
}
