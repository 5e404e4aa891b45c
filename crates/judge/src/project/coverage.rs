//! Which of a project's tests can see a change in some lines, and which are likely to.
//!
//! The order of the tests decides which failure a row names. So it follows from what they reach,
//! and never from a clock.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::RangeInclusive;
use std::path::Path;
use std::time::Duration;

use bugsmith_jail::Limits;
use bugsmith_python::{PytestReport, Reach};
use bugsmith_records::ProjectTests;

use crate::policy::SMALL_MEMORY;

/// So many likely killers go first. The rest keep the suite's order, in which they share fixtures.
const FIRST_TESTS: usize = 8;

/// What each test that is used reaches when it runs alone.
#[derive(Debug)]
pub struct Coverage {
    /// What happens while the tests are collected.
    pub at_import: Reach,
    pub collection_time: Duration,
    /// The files that pytest takes for tests.
    pub test_files: BTreeSet<String>,
    /// In the suite's order.
    pub tests: Vec<CoveredTest>,
    places: HashMap<String, usize>,
}

#[derive(Debug)]
pub struct CoveredTest {
    pub id: String,
    pub reach: Reach,
    /// Whether Hypothesis runs it, on many examples.
    pub draws_examples: bool,
    /// Whether its text names the clock or a source of entropy.
    pub may_vary: bool,
    /// With its fork, all its fixtures and the tracing.
    pub time_alone: Duration,
    pub time_in_suite: Duration,
    /// The least of [`Self::MEMORIES`] with which it passes.
    pub memory: u64,
}

/// The tests that could kill a mutant, the likeliest first.
pub(crate) struct Killers<'a> {
    pub(crate) tests: Vec<&'a CoveredTest>,
    /// Whether the changed lines run at import, so that no swap would show the change.
    pub(crate) is_at_import: bool,
}

/// The least goes first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    is_costly: bool,
    misses_the_lines: bool,
    lacks_the_functions_name: bool,
    lacks_the_modules_name: bool,
    /// A test that calls little else is about this function, and quick.
    functions_called: usize,
}

impl Coverage {
    /// The `collection` has observed the calls at import.
    pub fn new(collection: PytestReport, tests: Vec<CoveredTest>) -> Self {
        let mut places = HashMap::new();
        for (place, test) in tests.iter().enumerate() {
            places.insert(test.id.clone(), place);
        }
        Self {
            at_import: collection.reach,
            collection_time: collection.collection_time,
            test_files: collection.test_files,
            tests,
            places,
        }
    }

    /// Those that reach a `function`, in the suite's order.
    pub(crate) fn tests_of<'a>(&'a self, function: &ProjectTests) -> Vec<&'a CoveredTest> {
        let places = function.pytest.iter().filter_map(|id| self.places.get(id));
        places.map(|&place| &self.tests[place]).collect()
    }

    /// The tests of a `function` that come before this `test` and leave state behind.
    ///
    /// Nearly all may fill one cache. So of those that change the same names, only the first and
    /// the last are taken.
    pub(crate) fn leaving_state_before(
        &self,
        test: &CoveredTest,
        function: &ProjectTests,
    ) -> Vec<&CoveredTest> {
        let all = self.tests_of(function);
        let mut ends: HashMap<&[String], [usize; 2]> = HashMap::new();
        for (place, other) in all.iter().take_while(|it| it.id != test.id).enumerate() {
            let names = other.reach.left_state.as_slice();
            if !names.is_empty() {
                let [_, last] = ends.entry(names).or_insert([place; 2]);
                *last = place;
            }
        }
        let places = BTreeSet::from_iter(ends.into_values().flatten());
        places.into_iter().map(|place| all[place]).collect()
    }

    /// For a change in these `lines` of a `function`, which ends on the `last_line`.
    pub(crate) fn killers(
        &self,
        function: &ProjectTests,
        last_line: usize,
        lines: &RangeInclusive<usize>,
    ) -> Killers<'_> {
        let reaches = |test: &CoveredTest| !test.lines_among(&function.path, lines).is_empty();
        let mut importers = HashSet::new();
        for file in &self.at_import.files {
            if file.path == function.path && !file.lines_among(lines).is_empty() {
                importers.insert(file.importer.as_str());
            }
        }
        let is_at_import = !importers.is_empty();
        // What a file of tests has made at import is for its own tests. Any may use another's.
        let is_for_all = importers
            .iter()
            .any(|file| !self.test_files.contains(*file));
        let mut candidates = self.tests_of(function);
        candidates.retain(|test| is_for_all || importers.contains(test.file()) || reaches(test));

        let module = Path::new(&function.path).file_stem().unwrap_or_default();
        let module = module.to_string_lossy();
        let mut ranked = candidates.clone();
        ranked.sort_by_cached_key(|test| Rank {
            is_costly: test.is_costly(),
            misses_the_lines: !importers.contains(test.file()) && !reaches(test),
            lacks_the_functions_name: !test.is_named_after(function.function_name()),
            lacks_the_modules_name: !test.is_named_after(&module),
            functions_called: test.reach.files.iter().map(|file| file.calls.len()).sum(),
        });

        // Cases of one test that take one way through the function mostly pass or fail together.
        let mut ways = HashSet::new();
        ranked.retain(|test| {
            let way = test.lines_among(&function.path, &(function.line..=last_line));
            ways.insert((test.without_parameters(), way))
        });
        ranked.truncate(FIRST_TESTS);

        candidates.retain(|test| !ranked.iter().any(|first| first.id == test.id));
        ranked.extend(candidates);
        ranked.sort_by_key(|test| test.is_costly());
        if let Some(first) = ranked.first().copied().filter(|_| is_at_import) {
            ranked.sort_by_key(|test| test.file() != first.file());
        }
        Killers {
            tests: ranked,
            is_at_import,
        }
    }
}

impl CoveredTest {
    pub const MEMORIES: [u64; 3] = [SMALL_MEMORY, 2 << 30, Limits::LARGE_MEMORY];

    fn is_costly(&self) -> bool {
        self.may_vary || self.draws_examples || self.reach.starts_processes || self.reach.is_heavy
    }

    fn lines_among(&self, path: &str, lines: &RangeInclusive<usize>) -> &[u32] {
        let file = self.reach.files.iter().find(|file| file.path == path);
        file.map_or(&[], |file| file.lines_among(lines))
    }

    fn without_parameters(&self) -> &str {
        self.id.split('[').next().unwrap_or_default()
    }

    fn is_named_after(&self, name: &str) -> bool {
        self.without_parameters().contains(name.trim_matches('_'))
    }

    pub(crate) fn file(&self) -> &str {
        self.id.split("::").next().unwrap_or_default()
    }
}
