//! Gathers the lines of a data set's files into records and problems.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use bugsmith_files::{Error, Line, LineFile, Span};
use bugsmith_records::TestedProblem;
use serde::Deserialize;

use super::files::Files;
use super::fragment::{self, FirstCut, Fragment};
use super::record::{ProblemEntry, Record};
use super::shortcuts::{TailParser, trailing_id};
use super::text::skip_lines;
use crate::page::parallel::scan;

/// Both lists are in the order in which the files first name their entries.
pub(super) struct Groups {
    pub(super) records: Vec<Record>,
    pub(super) problems: Vec<ProblemEntry>,
}

impl Groups {
    pub(super) fn read(files: &Files) -> Result<Self, Error> {
        let mut grouper = Grouper::default();
        grouper.add_records(&files.evidence)?;
        grouper.add_first_instances(&files.instances)?;
        grouper.check_that_none_lacks_its_instance(&files.evidence)?;
        grouper.add_records(&files.dropped)?;
        if let Some(problems) = &files.problems {
            grouper.add_contest_problems(problems)?;
        }
        Ok(Self {
            records: grouper.records,
            problems: grouper.problems,
        })
    }
}

/// The groups so far, with the tables that are needed only while they are made.
#[derive(Default)]
struct Grouper {
    records: Vec<Record>,
    places_by_key: HashMap<Box<str>, usize>,
    problems: Vec<ProblemEntry>,
    problems_by_id: HashMap<String, usize>,
    /// The first cut of each kept record, by its instance's id.
    first_cuts: HashMap<String, PlacedCut>,
}

struct PlacedCut {
    /// The place of its record.
    place: usize,
    cut: FirstCut,
}

/// What the index needs of a line of `instances.jsonl`.
#[derive(Deserialize)]
struct Prefixes {
    instance_id: String,
    clean_prompt: String,
    buggy_prompt: String,
}

/// What the line of its first instance adds to the record at `place`.
struct FirstInstance {
    place: usize,
    span: Span,
    /// It is made during the scan, where the cores share the work.
    code: String,
}

impl Grouper {
    /// Reads `evidence.jsonl` or `dropped.jsonl`.
    fn add_records(&mut self, file: &LineFile) -> Result<(), Error> {
        let fragments = scan(file, fragment::add_line)?;
        self.records.reserve(fragments.len());
        self.places_by_key.reserve(fragments.len());
        for fragment in fragments {
            self.add_fragment(fragment);
        }
        Ok(())
    }

    fn add_fragment(&mut self, fragment: Fragment) {
        match self.places_by_key.entry(fragment.record.key.clone()) {
            Entry::Occupied(place) => self.records[*place.get()].absorb(fragment.record),
            Entry::Vacant(place) => {
                place.insert(self.records.len());
                self.start_record(fragment);
            }
        }
    }

    fn start_record(&mut self, fragment: Fragment) {
        if let Some(cut) = fragment.first_cut {
            let place = self.records.len();
            let instance_id = cut.instance_id.clone();
            self.first_cuts
                .insert(instance_id, PlacedCut { place, cut });
        }

        let mut record = fragment.record;
        record.problem = self.find_or_add_problem(fragment.task_id);
        self.records.push(record);
    }

    fn find_or_add_problem(&mut self, id: String) -> usize {
        if let Some(&position) = self.problems_by_id.get(&id) {
            return position;
        }
        let position = self.problems.len();
        self.problems_by_id.insert(id.clone(), position);
        self.problems.push(ProblemEntry {
            id,
            ..ProblemEntry::default()
        });
        position
    }

    /// Finds the first cut of each kept record, and with it the code that is searched.
    fn add_first_instances(&mut self, instances: &LineFile) -> Result<(), Error> {
        let tail_parser = TailParser::new();
        let found = scan(instances, |found, line| {
            if let Some(instance) = self.read_if_first_instance(line, &tail_parser)? {
                found.push(instance);
            }
            Ok(())
        })?;

        for instance in found {
            let record = &mut self.records[instance.place];
            record.first_instance = Some(instance.span);
            record.code = instance.code;
        }
        // Their suffixes are in the records' code now.
        self.first_cuts = HashMap::new();
        Ok(())
    }

    fn read_if_first_instance(
        &self,
        line: Line<'_>,
        tail_parser: &TailParser,
    ) -> serde_json::Result<Option<FirstInstance>> {
        // If the line is as a build wrote it, a later cut is not parsed at all, and a first cut
        // only from its prefixes on.
        let mut by_shortcut = None;
        if let Some(id) = trailing_id(line.text) {
            if !self.first_cuts.contains_key(id) {
                return Ok(None);
            }
            by_shortcut = tail_parser.parse(line.text);
        }
        let prefixes: Prefixes = match by_shortcut {
            Some(prefixes) => prefixes,
            None => serde_json::from_slice(line.text)?,
        };
        let Some(PlacedCut { place, cut }) = self.first_cuts.get(&prefixes.instance_id) else {
            return Ok(None);
        };

        let clean = skip_lines(&prefixes.clean_prompt, cut.statement_lines);
        let buggy = skip_lines(&prefixes.buggy_prompt, cut.statement_lines);
        Ok(Some(FirstInstance {
            place: *place,
            span: line.span,
            code: cut.suffixes.searchable_code(clean, buggy),
        }))
    }

    fn check_that_none_lacks_its_instance(&self, evidence: &LineFile) -> Result<(), Error> {
        for record in &self.records {
            if record.first_instance.is_none()
                && let Some(&span) = record.evidence.first()
            {
                let cause = "has no line in instances.jsonl; build the data set again";
                return Err(evidence.error(span, cause));
            }
        }
        Ok(())
    }

    /// Gives each problem that has a record its title and its line in `problems.jsonl`.
    fn add_contest_problems(&mut self, file: &LineFile) -> Result<(), Error> {
        let problems = scan(file, |problems, line| {
            let row: TestedProblem = serde_json::from_slice(line.text)?;
            problems.push(ProblemEntry {
                id: row.task_id,
                title: row.title,
                line: Some(line.span),
                testing: row.tests.map(Box::new),
                places: Vec::new(),
            });
            Ok(())
        })?;

        for problem in problems {
            if let Some(&position) = self.problems_by_id.get(&problem.id) {
                self.problems[position] = problem;
            }
        }
        Ok(())
    }
}
