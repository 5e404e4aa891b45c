//! Chooses the instances to complete.

use std::collections::HashSet;

use bugsmith_files::{Error, content_key};
use bugsmith_problems::Subject;
use bugsmith_records::{ByMode, Dataset, Mode, Problem, Row, Task};
use bugsmith_replies::InstanceToComplete;
use strum::VariantArray;

use crate::hint::{Hint, failing_test_of};

const NO_EVIDENCE: &str =
    "has no failing test for --hint test; name the folder, whose evidence.jsonl has it";

/// The instances to complete.
pub struct Tasks {
    pub(crate) instances: Vec<InstanceToComplete>,
    pub task: Task,
    modes: &'static [Mode],
}

impl Tasks {
    /// Reads all of the subject's instances or problems.
    pub fn read(subject: Subject, hint: Option<Hint>) -> Result<Self, Error> {
        match subject {
            Subject::Instances(dataset) => Self::of_dataset(&dataset, hint),
            Subject::Problems(problems, _) => Ok(Self::of_problems(problems)),
        }
    }

    /// The modes for which there are prefixes. Plain problems have no buggy ones, and the files of
    /// the follow-up paper have one kind each.
    pub fn modes(&self) -> &'static [Mode] {
        self.modes
    }

    /// Keeps the `limit` instances whose ids hash lowest, so that a larger subset holds every
    /// smaller one.
    pub fn limit(&mut self, limit: usize, seed: u64) {
        let mut ranks: Vec<String> = self
            .instances
            .iter()
            .map(|instance| rank(instance, seed))
            .collect();
        ranks.sort_unstable();
        if let Some(first_left_out) = ranks.get(limit) {
            self.instances
                .retain(|instance| rank(instance, seed) < *first_left_out);
        }
    }

    fn of_dataset(dataset: &Dataset, hint: Option<Hint>) -> Result<Self, Error> {
        let path = dataset.instances_path();
        let task = dataset.task()?;
        let shows_test = task.is_repair() && hint == Some(Hint::Test);
        let project = if shows_test { dataset.project()? } else { None };
        let mut instances = Vec::new();
        let mut ids = HashSet::new();
        let mut file_modes = None;
        for row in dataset.rows_of_any_shape()? {
            let row = row?;
            let only_mode = row.only_mode();
            let mut failing_test = None;
            if shows_test {
                let lacking = || Error::at_line(&path, row.line, NO_EVIDENCE);
                failing_test = Some(failing_test_of(&row, project.as_ref()).ok_or_else(lacking)?);
            }
            let Row {
                line,
                instance,
                problem,
                ..
            } = row;
            let modes: &[Mode] = match only_mode {
                Some(Mode::Clean) => &[Mode::Clean],
                Some(Mode::Buggy) => &[Mode::Buggy],
                None if task.is_repair() => &[Mode::Buggy],
                None => Mode::VARIANTS,
            };
            if *file_modes.get_or_insert(modes) != modes {
                let cause = "has other kinds of prefix than the rows before; give each kind a file";
                return Err(Error::at_line(&path, line, cause));
            }

            let id = instance.instance_id;
            if !ids.insert(id.clone()) {
                let cause = format!("the id {id} is repeated");
                return Err(Error::at_line(&path, line, cause));
            }
            let prefixes = ByMode {
                clean: instance.clean_prompt,
                buggy: instance.buggy_prompt,
            };
            let mut instance = InstanceToComplete::new(id, problem, prefixes);
            instance.hint = failing_test;
            if let Some(mode) = only_mode {
                instance.take_prompt_from_prefix(mode);
            }
            instances.push(instance);
        }
        Ok(Self {
            instances,
            task,
            modes: file_modes.unwrap_or(Mode::VARIANTS),
        })
    }

    /// A plain problem stands for an instance of the same id, whose clean prefix is the prompt.
    fn of_problems(problems: Vec<Problem>) -> Self {
        let mut instances = Vec::new();
        for problem in problems {
            let prefixes = ByMode {
                clean: problem.prompt.clone(),
                buggy: String::new(),
            };
            instances.push(InstanceToComplete::new(
                problem.task_id.clone(),
                problem.into(),
                prefixes,
            ));
        }
        Self {
            instances,
            task: Task::Completion,
            modes: &[Mode::Clean],
        }
    }
}

fn rank(instance: &InstanceToComplete, seed: u64) -> String {
    content_key(&["subset", &seed.to_string(), &instance.instance_id])
}
