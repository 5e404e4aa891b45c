//! How many tests a row's problem has.

use bugsmith_records::{ProjectTests, Row};

pub(crate) fn count_tests(row: &Row) -> usize {
    if let Some(tests) = ProjectTests::parse(&row.instance.test) {
        return tests.pytest.len();
    }
    match row
        .evidence
        .as_ref()
        .and_then(|evidence| evidence.pair.as_ref())
    {
        Some(pair) => pair.tests.len(),
        None => bugsmith_problems::count_tests(&row.instance.test),
    }
}
