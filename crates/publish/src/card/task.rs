//! The words in which the card of a repair set differs from that of a set to complete.

use bugsmith_records::{Manifest, Task};

pub(super) struct TaskWords {
    /// What the rows are for, and how they were proved.
    pub(super) purpose: &'static str,
    /// What `clean_prompt` and `buggy_prompt` are.
    pub(super) prompts: &'static str,
    /// What the evidence has after its failing test.
    pub(super) more_evidence: &'static str,
    /// What a user of the Hub's folder does with a row.
    pub(super) use_on_hub: &'static str,
    /// The rows of the Hub's table of fields that are about the programs and their bugs.
    pub(super) fields_on_hub: &'static str,
}

const OF_COMPLETION: TaskWords = TaskWords {
    purpose: "for testing how a model completes code that holds a potential bug.\nEach was proved \
        by running it: the clean prefix plus the suffix passes the tests, and the buggy prefix plus \
        the same\nsuffix does not.",
    prompts: "the two prefixes",
    more_evidence: "",
    use_on_hub: "Give a model `buggy_prompt` or `clean_prompt`, append what it writes, and ask \
        `judge.py` about the whole program.",
    fields_on_hub: include_str!("../../cards/hub_completion.md"),
};

const OF_REPAIR: TaskWords = TaskWords {
    purpose: "for testing how a model repairs code.\nEach was proved by running it: the clean \
        program passes the tests, and the buggy program does not.",
    prompts: "the whole programs",
    more_evidence: ". `bugs` lists each bug with its `family`, `from`, `to` and `line`",
    use_on_hub: "Give a model `buggy_prompt`, and ask `judge.py` about the whole program that it \
        writes. `bugsmith score` with a split's\ntable as its `--dataset` also gives the precision \
        and the recall of a function's repair.",
    fields_on_hub: include_str!("../../cards/hub_repair.md"),
};

impl TaskWords {
    pub(super) fn of(manifest: &Manifest) -> &'static Self {
        match manifest.task.unwrap_or_default() {
            Task::Completion => &OF_COMPLETION,
            Task::Repair => &OF_REPAIR,
        }
    }
}
