//! Finds the tests that may pass by chance, although they have passed each time so far.

use std::collections::{BTreeSet, HashSet};

use bugsmith_records::{Snapshot, SuiteTest};
use bugsmith_syntax::{Source, chance_in, line_start};

/// The tests whose own text names the clock or a source of entropy.
pub(super) struct ChanceTests {
    /// Their ids, without their parameters.
    ids: HashSet<String>,
}

impl ChanceTests {
    pub(super) fn find(suite: &[SuiteTest], snapshot: &Snapshot) -> Self {
        let ids = suite.iter().map(|test| &test.test);
        let files: BTreeSet<&str> = ids.filter_map(|id| id.split("::").next()).collect();

        let mut ids = HashSet::new();
        for path in files {
            let text = snapshot.text(path).unwrap_or_default();
            if chance_in(&text).is_none() {
                continue;
            }
            let is_import = |line: &&str| line.starts_with("import ") || line.starts_with("from ");
            let imports: String = text.split_inclusive('\n').filter(is_import).collect();

            for definition in Source::parse(&text).definitions() {
                let function = &text[line_start(&text, definition.first_line)..definition.end];
                if chance_in(&format!("{imports}{}", function.trim_start())).is_some() {
                    ids.insert(format!("{path}::{}", definition.name.replace('.', "::")));
                }
            }
        }
        Self { ids }
    }

    pub(super) fn contains(&self, test: &str) -> bool {
        self.ids.contains(test.split('[').next().unwrap_or(test))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::snapshot_of;

    #[test]
    fn only_a_test_that_names_chance_itself_is_found() {
        let text = "from time import time\ndef test_a(): pass\nclass B:\n    @mark\n    \
                    def test_b(self, n):\n        assert time() % 2 < 1\n";
        let ids = ["t.py::test_a", "t.py::B::test_b[1]"];
        let suite = ids.map(SuiteTest::used);

        let found = ChanceTests::find(&suite, &snapshot_of(&[("t.py", text)]));
        assert_eq!(ids.map(|id| found.contains(id)), [false, true]);
    }
}
