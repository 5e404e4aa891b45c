//! The table's columns, and where each finds its cell in a row.

use bugsmith_records::{Dataset, Evidence, Failure, PairFacts, Row, TestOrigin};

pub(super) struct Column {
    pub(super) name: &'static str,
    pub(super) cell: Cell,
}

/// The type of a column, with the function that reads its cell. `None` is an empty cell.
pub(super) enum Cell {
    Text(fn(&Row) -> Option<String>),
    Number(fn(&Row) -> Option<usize>),
    Flag(fn(&Row) -> Option<bool>),
}

/// The columns of a data set's table.
pub(super) fn columns_of(dataset: &Dataset) -> Vec<&'static Column> {
    let mut columns = Vec::from_iter(INSTANCE.iter().chain(&EVIDENCE).chain(&PAIR));
    columns.extend(optional_columns_of(dataset));
    columns
}

/// The columns that a data set on the Hub has, apart from those that say how to judge a program.
pub(super) fn hub_columns_of(dataset: &Dataset, has_pairs: bool) -> Vec<&'static Column> {
    let mut columns = Vec::from_iter(INSTANCE.iter().chain(&EVIDENCE));
    if has_pairs {
        // The tests themselves take the place of their names.
        columns.extend(PAIR.iter().filter(|column| column.name != "tests"));
    }
    columns.extend(optional_columns_of(dataset));
    columns
}

/// How many columns a bare file leaves empty. Of the evidence, it has only the suffix.
pub(super) const EMPTY_IN_A_BARE_FILE: usize = EVIDENCE.len() - 1 + PAIR.len();

fn optional_columns_of(dataset: &Dataset) -> Vec<&'static Column> {
    let mut columns = Vec::new();
    let funnel = dataset.manifest().and_then(|it| it.funnel.as_ref());
    if funnel.is_some_and(|funnel| funnel.prefixes.is_some()) {
        columns.push(&DEAD_PREFIX);
    }
    // A first row that cannot be read is reported when the rows are.
    if dataset.task().is_ok_and(|task| task.is_repair()) {
        columns.push(&BUGS);
    }
    columns
}

static DEAD_PREFIX: Column = flag("dead_prefix", |row| row.liveness()?.into());
/// A cell holds JSON, which is the same in every format of table.
static BUGS: Column = text("bugs", |row| serde_json::to_string(&row.bugs).ok());

/// The instance's own fields, in their published order.
static INSTANCE: [Column; 8] = [
    text("task_id", |row| Some(row.instance.task_id.clone())),
    text("prompt", |row| Some(row.instance.prompt.clone())),
    text("entry_point", |row| Some(row.instance.entry_point.clone())),
    text("canonical_solution", |row| {
        Some(row.instance.canonical_solution.clone())
    }),
    text("test", |row| Some(row.instance.test.clone())),
    text("clean_prompt", |row| {
        Some(row.instance.clean_prompt.clone())
    }),
    text("buggy_prompt", |row| {
        Some(row.instance.buggy_prompt.clone())
    }),
    text("instance_id", |row| Some(row.instance.instance_id.clone())),
];

static EVIDENCE: [Column; 16] = [
    text("key", |row| Some(evidence(row)?.key.clone())),
    text("suffix", Row::suffix),
    text("family", |row| Some(evidence(row)?.change.family.clone())),
    text("change_from", |row| {
        Some(evidence(row)?.change.from.clone())
    }),
    text("change_to", |row| Some(evidence(row)?.change.to.clone())),
    number("line", |row| Some(evidence(row)?.position.line)),
    number("column", |row| Some(evidence(row)?.position.column)),
    number("header_line", |row| {
        Some(evidence(row)?.position.header_line)
    }),
    number("lines", |row| Some(evidence(row)?.position.lines)),
    number("cut_line", |row| Some(evidence(row)?.cut_line)),
    text("verdict", |row| Some(evidence(row)?.verdict.to_string())),
    text("failing_test", |row| failure(row)?.test.clone()),
    text("failing_input", |row| failure(row)?.input.clone()),
    text("expected", |row| failure(row)?.expected.clone()),
    text("actual", |row| failure(row)?.actual.clone()),
    text("message", |row| failure(row)?.message.clone()),
];

/// Only a pair has these.
static PAIR: [Column; 8] = [
    text("rejected_id", |row| Some(pair(row)?.rejected_id.clone())),
    text("accepted_id", |row| Some(pair(row)?.accepted_id.clone())),
    number("distance", |row| pair(row)?.distance),
    text("tests", |row| Some(pair(row)?.tests.join("\n"))),
    number("generated_tests", |row| {
        let origins = pair(row)?.tests.iter().map(|name| TestOrigin::of(name));
        Some(
            origins
                .filter(|&origin| origin == TestOrigin::Generated)
                .count(),
        )
    }),
    text("kind", |row| {
        Some(<&str>::from(evidence(row)?.change.kind?).to_owned())
    }),
    flag("respelt", |row| Some(labelled_pair(row)?.respelt)),
    flag("statement_has_image", |row| {
        Some(labelled_pair(row)?.statement_has_image)
    }),
];

const fn text(name: &'static str, read: fn(&Row) -> Option<String>) -> Column {
    Column {
        name,
        cell: Cell::Text(read),
    }
}

const fn number(name: &'static str, read: fn(&Row) -> Option<usize>) -> Column {
    Column {
        name,
        cell: Cell::Number(read),
    }
}

const fn flag(name: &'static str, read: fn(&Row) -> Option<bool>) -> Column {
    Column {
        name,
        cell: Cell::Flag(read),
    }
}

fn evidence(row: &Row) -> Option<&Evidence> {
    row.evidence.as_ref()
}

fn failure(row: &Row) -> Option<&Failure> {
    Some(&evidence(row)?.failing_test)
}

fn pair(row: &Row) -> Option<&PairFacts> {
    evidence(row)?.pair.as_ref()
}

/// A build that gave its pairs no kind did not mark them either.
fn labelled_pair(row: &Row) -> Option<&PairFacts> {
    evidence(row)?.change.kind?;
    pair(row)
}
