//! What samples are judged against: plain problems, or a data set's instances.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use bugsmith_files::{Error, FileDigest, content_key, digest_of};
use bugsmith_judge::{KeyedProblem, Suites, Trial};
use bugsmith_messages::JobError;
use bugsmith_problems::Subject;
use bugsmith_records::{
    ByMode, ContestTests, Dataset, DroppedBugs, IdEnding, Language, Liveness, Mode, Problem,
    Reason, Row, StoredProblem, Task, TestStrength,
};
use bugsmith_tally::Bug;

use crate::bug::bug_of;
use crate::repair::RepairRow;
use crate::settings::Settings;

/// The instances and problems that samples may be of, with their tests.
pub struct Targets {
    instances: HashMap<String, Target>,
    /// Each problem as a target of its own, for samples that have only a `task_id`.
    problems: HashMap<String, Target>,
    task: Task,
    /// For repair: the ids of each problem's instances.
    ids_by_problem: HashMap<String, Vec<String>>,
    suites: Suites,
    /// Whether it is of format 1, and reviewers' decisions took rows out or put some in. That moved
    /// the ids after them.
    pub(crate) ids_have_moved: bool,
    /// The data set's folder or file, whose dropped bugs are read when the first id is not found.
    path: PathBuf,
    dropped: OnceLock<DroppedBugs>,
    digest: FileDigest,
    test_strength: Option<TestStrength>,
}

/// An instance, or a plain problem.
#[derive(Clone)]
pub(crate) struct Target {
    /// Its place in the data set.
    pub(crate) order: usize,
    pub(crate) problem: Arc<Problem>,
    /// It is the same wherever the reference and the tests are.
    pub(crate) problem_key: Arc<str>,
    /// Only an instance has one.
    pub(crate) instance_id: Option<String>,
    /// Only an instance to complete has them.
    pub(crate) prefixes: Option<ByMode<String>>,
    pub(crate) repair: Option<Arc<RepairRow>>,
    /// An instance of the follow-up paper has just one of them.
    pub(crate) only_mode: Option<Mode>,
    pub(crate) bug: Option<Bug>,
    pub(crate) liveness: Option<Liveness>,
}

impl Target {
    fn of_problem(problem: Arc<Problem>, order: usize) -> Self {
        let stored = StoredProblem::of(&problem);
        let key = content_key(&[
            &problem.task_id,
            &problem.reference(),
            &stored.test,
            &stored.entry_point,
        ]);
        Self {
            order,
            problem,
            problem_key: key.into(),
            instance_id: None,
            prefixes: None,
            repair: None,
            only_mode: None,
            bug: None,
            liveness: None,
        }
    }

    pub(crate) fn is_instance(&self) -> bool {
        self.instance_id.is_some()
    }

    pub(crate) fn keyed_problem(&self) -> KeyedProblem<'_> {
        KeyedProblem {
            problem: &self.problem,
            key: &self.problem_key,
        }
    }

    /// A key that is the same wherever the same program meets the same tests. A repair's grade
    /// also depends on its row.
    pub(crate) fn key_of(&self, program: &str) -> String {
        let row = self
            .instance_id
            .as_deref()
            .filter(|_| self.repair.is_some());
        content_key(&[program, &self.problem_key, row.unwrap_or_default()])
    }
}

impl Targets {
    /// Reads all of the subject's instances or problems.
    pub fn read(subject: Subject) -> Result<Self, Error> {
        match subject {
            Subject::Instances(dataset) => Self::of_dataset(&dataset),
            Subject::Problems(problems, digest) => Ok(Self::of_problems(problems, digest)),
        }
    }

    /// The hash of the file of instances or problems.
    pub fn digest(&self) -> &FileDigest {
        &self.digest
    }

    /// The numbers of instances and of problems.
    pub fn size(&self) -> (usize, usize) {
        (self.instances.len(), self.problems.len())
    }

    /// How strong the tests are, if the data set's manifest says.
    pub fn test_strength(&self) -> Option<TestStrength> {
        self.test_strength
    }

    /// Refuses the `settings` that are for the other task.
    pub fn check(&self, settings: &Settings) -> Result<(), JobError> {
        if self.task.is_repair() && settings.mode.as_deref() == Some(Mode::Clean.into_str()) {
            return Err(JobError::input(
                "--mode clean is for completion, and this data set is for repair",
            ));
        }
        Ok(())
    }

    pub(crate) fn trial(&self, settings: &Settings) -> Trial<'_> {
        Trial::new(&self.suites, settings.timeout, settings.count_tests)
    }

    pub(crate) fn has_instances(&self) -> bool {
        !self.instances.is_empty()
    }

    /// The languages of its problems.
    pub fn languages(&self) -> BTreeSet<Language> {
        self.problems
            .values()
            .map(|target| target.problem.language)
            .collect()
    }

    /// The id that a problem has here, where a file has it in several languages.
    pub(crate) fn id_in(&self, language: Option<Language>, task_id: String) -> String {
        let with_language = language.map(|language| format!("{language}/{task_id}"));
        with_language
            .filter(|id| self.problems.contains_key(id))
            .unwrap_or(task_id)
    }

    /// The target of a sample that has these ids, or what is wrong with them.
    pub(crate) fn find(
        &self,
        instance_id: Option<&str>,
        task_id: Option<&str>,
    ) -> Result<&Target, String> {
        match (instance_id, task_id) {
            // `complete` gives a plain problem its own id in place of an instance's.
            (Some(id), Some(task_id)) if id == task_id && !self.has_instances() => {
                let target = self.problems.get(id);
                target.ok_or_else(|| format!("unknown task_id {id:?}"))
            }
            (Some(id), _) => self.find_instance(id, task_id),
            (None, Some(task_id)) if self.task.is_repair() => self.find_only_instance(task_id),
            (None, Some(task_id)) => self.find_problem(task_id),
            (None, None) => Err("has neither an `instance_id` nor a `task_id`".to_owned()),
        }
    }

    /// Whether the data set lacks this instance because a reviewer excluded its bug.
    pub(crate) fn is_excluded(&self, id: &str) -> bool {
        !self.instances.contains_key(id) && self.reason_for_dropping(id) == Some(Reason::Excluded)
    }

    fn reason_for_dropping(&self, id: &str) -> Option<Reason> {
        self.dropped
            .get_or_init(|| DroppedBugs::read(&self.path))
            .reason_for(id)
    }

    /// The end of the message about an unknown id. It is empty if nothing more is known.
    fn why_unknown(&self, id: &str) -> String {
        let Some(known_id) = self.instances.keys().next() else {
            return ": the data set has only plain problems".to_owned();
        };
        match self.reason_for_dropping(id) {
            Some(Reason::Excluded) => {
                return ": a reviewer excluded it; --skip-excluded scores a file without such samples".to_owned();
            }
            Some(reason) => return format!(": this build dropped its bug as {reason}"),
            None => {}
        }

        let ending = |id| IdEnding::split(id).map(|(_, ending)| ending);
        match (ending(id), ending(known_id)) {
            (Some(IdEnding::Index(_)), Some(IdEnding::KeyStart(_))) => {
                ": it ends in an index, as in format 1 and the published file; score it against the \
                 data set that it was sampled from"
            }
            (Some(IdEnding::KeyStart(_)), _) => ": it is of a build with other rows or other ids",
            _ => "",
        }
        .to_owned()
    }

    fn find_instance(&self, id: &str, task_id: Option<&str>) -> Result<&Target, String> {
        let Some(target) = self.instances.get(id) else {
            return Err(format!(
                "unknown instance_id {id:?}{}",
                self.why_unknown(id)
            ));
        };
        let own_task_id = &target.problem.task_id;
        // A row with one prefix has no `task_id` of its own to differ from.
        if target.only_mode.is_none() && task_id.is_some_and(|task_id| task_id != own_task_id) {
            return Err(format!(
                "instance {id:?} is of {own_task_id}, not of this line's task_id"
            ));
        }
        Ok(target)
    }

    /// Other tools' repairs name only their problem, since their sets have one bug for each.
    fn find_only_instance(&self, task_id: &str) -> Result<&Target, String> {
        let problem = &self.find_problem(task_id)?.problem;
        match self.ids_by_problem.get(&problem.task_id).map(Vec::as_slice) {
            Some([only]) => self.find_instance(only, None),
            _ => Err(format!(
                "has no `instance_id` to say which of the buggy programs of {task_id} it repairs"
            )),
        }
    }

    fn find_problem(&self, id: &str) -> Result<&Target, String> {
        if let Some(target) = self.problems.get(id) {
            return Ok(target);
        }
        // MBPP's own ids are bare numbers.
        if let Some(target) = self.problems.get(&format!("Mbpp/{id}")) {
            return Ok(target);
        }
        let mut message = format!("unknown task_id {id:?}");
        if self.has_instances() {
            message += ": the data set has no instance of it";
        }
        Err(message)
    }

    fn of_dataset(dataset: &Dataset) -> Result<Self, Error> {
        let path = dataset.instances_path();
        let suites = Suites::new(dataset.contest_tests()?, dataset.project()?);
        let mut targets = Self::empty(suites, digest_of(&path)?);
        targets.task = dataset.task()?;
        targets.ids_have_moved = decisions_moved_ids(dataset);
        targets.path = dataset.path().to_owned();
        let funnel = dataset
            .manifest()
            .and_then(|manifest| manifest.funnel.as_ref());
        targets.test_strength = funnel.and_then(|funnel| funnel.test_strength);
        for row in dataset.rows_of_any_shape()? {
            let row = row?;
            let line = row.line;
            targets
                .add_instance(row)
                .map_err(|cause| Error::at_line(&path, line, cause))?;
        }
        Ok(targets)
    }

    fn of_problems(problems: Vec<Problem>, digest: FileDigest) -> Self {
        let mut targets = Self::empty(Suites::new(ContestTests::default(), None), digest);
        for problem in problems {
            targets.add_problem(problem.into());
        }
        targets
    }

    fn empty(suites: Suites, digest: FileDigest) -> Self {
        Self {
            instances: HashMap::new(),
            problems: HashMap::new(),
            task: Task::Completion,
            ids_by_problem: HashMap::new(),
            suites,
            ids_have_moved: false,
            path: PathBuf::new(),
            dropped: OnceLock::new(),
            digest,
            test_strength: None,
        }
    }

    fn add_instance(&mut self, row: Row) -> Result<(), String> {
        let id = &row.instance.instance_id;
        if self.instances.contains_key(id) {
            return Err(format!("repeated instance_id {id:?}"));
        }
        let mut target = self.add_problem(Arc::clone(&row.problem));
        target.order = self.instances.len();
        target.instance_id = Some(id.clone());
        if self.task.is_repair() {
            target.repair = Some(Arc::new(RepairRow::of(&row)?));
            let of_problem = self.ids_by_problem.entry(row.problem.task_id.clone());
            of_problem.or_default().push(id.clone());
        } else {
            target.bug = bug_of(&row);
            target.only_mode = row.only_mode();
            target.liveness = row.liveness();
            target.prefixes = Some(ByMode {
                clean: row.instance.clean_prompt,
                buggy: row.instance.buggy_prompt,
            });
        }
        self.instances.insert(row.instance.instance_id, target);
        Ok(())
    }

    /// Adds the problem unless its id is known. Returns a target that shares the known problem if
    /// it can, so that its tests are in memory once.
    fn add_problem(&mut self, problem: Arc<Problem>) -> Target {
        if let Some(known) = self.problems.get(&problem.task_id) {
            if known.problem == problem {
                return known.clone();
            }
            return Target::of_problem(problem, known.order);
        }

        let target = Target::of_problem(problem, self.problems.len());
        let task_id = target.problem.task_id.clone();
        self.problems.insert(task_id, target.clone());
        target
    }
}

fn decisions_moved_ids(dataset: &Dataset) -> bool {
    if let Some(manifest) = dataset.manifest()
        && manifest.format_version == 1
        && let Some(funnel) = &manifest.of_build().funnel
        && let Some(decisions) = &funnel.decisions
    {
        return decisions.excluded + decisions.restored > 0;
    }
    false
}
