//! Writes a table whose rows hold all that it takes to judge a program.

use std::io::Write;
use std::path::Path;
use std::rc::Rc;

use bugsmith_files::Error;
use bugsmith_judge::Limits;
use bugsmith_records::{Comparison, ContestTests, Dataset, IoTest, Row, Tests};
use parquet::data_type::{BoolType, ByteArray, ByteArrayType, DoubleType, Int64Type};
use parquet::errors::ParquetError;
use parquet::file::writer::SerializedRowGroupWriter;

use super::columns::hub_columns_of;
use super::parquet_table::{GROUP_BYTES, PRESENT, Table, rough_bytes, write_column, write_values};

const TIME_LIMIT_FIELD: &str = "optional int64 time_limit_ms;";
const COMPARISON_FIELD: &str = "
    required group comparison {
        optional double absolute_error;
        optional double relative_error;
        optional boolean any_case;
    }";
const TESTS_FIELD: &str = "
    required group tests (LIST) {
        repeated group list {
            required group element {
                required binary name (STRING);
                required binary input (STRING);
                required binary output (STRING);
            }
        }
    }";

/// Parquet's "repetition levels", which say of an item in a list whether it starts a row.
const FIRST_OF_ROW: i16 = 0;
const SAME_ROW: i16 = 1;

/// Writes a data set folder to `out`, which messages call `path`. Returns the number of rows.
pub(crate) fn write_hub_table(
    dataset: &Dataset,
    rows_hold_tests: bool,
    out: &mut (dyn Write + Send),
    path: &Path,
) -> Result<usize, Error> {
    let contest_tests = dataset.contest_tests()?;
    let is_contest = !contest_tests.is_empty();
    let mut fields = TIME_LIMIT_FIELD.to_owned();
    if is_contest {
        fields += COMPARISON_FIELD;
    }
    let has_tests = is_contest && rows_hold_tests;
    if has_tests {
        fields += TESTS_FIELD;
    }
    let new_group = || Group {
        is_contest,
        has_tests,
        ..Group::default()
    };
    let mut table = Table::new(out, path, hub_columns_of(dataset, is_contest), &fields)?;

    let mut group = new_group();
    for row in dataset.rows()? {
        group.add(row?, dataset, &contest_tests)?;
        if group.bytes > GROUP_BYTES {
            std::mem::replace(&mut group, new_group()).write(&mut table)?;
        }
    }
    group.write(&mut table)?;
    table.close()
}

/// How the programs of one problem are judged. A function's tests are its `test`, and not here.
#[derive(Default)]
struct Judging {
    time_limit_ms: u64,
    comparison: Comparison,
    tests: Vec<IoTest>,
}

/// The rows of a row group, each with its judging.
#[derive(Default)]
struct Group {
    is_contest: bool,
    /// Whether the table has a column of tests.
    has_tests: bool,
    rows: Vec<Row>,
    judgings: Vec<Rc<Judging>>,
    bytes: usize,
}

impl Group {
    fn add(&mut self, mut row: Row, dataset: &Dataset, tests: &ContestTests) -> Result<(), Error> {
        let judging = match row.problem.tests {
            Tests::Function(_) | Tests::Oracle(_) => Rc::new(Judging {
                time_limit_ms: Limits::default().cpu.as_millis() as u64,
                ..Judging::default()
            }),
            Tests::Stdio => {
                // It names a file that the Hub's folder does not have, after a line that names any
                // language but Python.
                let test = &mut row.instance.test;
                let has_language = !row.problem.language.is_python();
                let first_line = test.find('\n').filter(|_| has_language);
                test.truncate(first_line.map_or(0, |end| end + 1));
                self.judging_of_contest(&row.instance.task_id, tests)?
            }
            Tests::Pytest(_) => {
                let cause = "needs its project to be judged, which a row on the Hub cannot hold; \
                             upload the folder itself, or export --format swe-smith";
                return Err(Error::input(dataset.path(), cause));
            }
        };

        self.bytes += rough_bytes(&row);
        for test in &judging.tests {
            self.bytes += test.input.len() + test.output.len();
        }
        self.rows.push(row);
        self.judgings.push(judging);
        Ok(())
    }

    /// A problem's rows follow each other, and share its tests.
    fn judging_of_contest(
        &self,
        task_id: &str,
        contest: &ContestTests,
    ) -> Result<Rc<Judging>, Error> {
        if let (Some(row), Some(judging)) = (self.rows.last(), self.judgings.last())
            && row.instance.task_id == task_id
        {
            return Ok(Rc::clone(judging));
        }
        let (mut tests, time_limit_ms) = contest.load(task_id)?;
        if !self.has_tests {
            tests.clear();
        }
        Ok(Rc::new(Judging {
            time_limit_ms,
            comparison: contest.comparison(task_id),
            tests,
        }))
    }

    fn write<W: Write + Send>(self, table: &mut Table<'_, W>) -> Result<(), Error> {
        table.write_group(&self.rows, |out| {
            let limits = self
                .judgings
                .iter()
                .map(|judging| i64::try_from(judging.time_limit_ms).ok());
            write_column::<Int64Type>(out, limits)?;
            if self.is_contest {
                self.write_comparisons(out)?;
            }
            if self.has_tests {
                self.write_tests(out, |test| &test.name)?;
                self.write_tests(out, |test| &test.input)?;
                self.write_tests(out, |test| &test.output)?;
            }
            Ok(())
        })
    }

    fn write_comparisons(
        &self,
        out: &mut SerializedRowGroupWriter<'_, impl Write + Send>,
    ) -> Result<(), ParquetError> {
        let all: Vec<Comparison> = self
            .judgings
            .iter()
            .map(|judging| judging.comparison)
            .collect();
        write_column::<DoubleType>(out, all.iter().map(|one| one.absolute_error))?;
        write_column::<DoubleType>(out, all.iter().map(|one| one.relative_error))?;
        write_column::<BoolType>(out, all.iter().map(|one| Some(one.any_case)))
    }

    /// Writes one field of every test. Each contest problem has at least one test.
    fn write_tests(
        &self,
        out: &mut SerializedRowGroupWriter<'_, impl Write + Send>,
        field_of: fn(&IoTest) -> &str,
    ) -> Result<(), ParquetError> {
        let mut values = Vec::new();
        let mut repetitions = Vec::new();
        for judging in &self.judgings {
            for (index, test) in judging.tests.iter().enumerate() {
                values.push(ByteArray::from(field_of(test)));
                repetitions.push(if index == 0 { FIRST_OF_ROW } else { SAME_ROW });
            }
        }
        let definitions = vec![PRESENT; values.len()];
        write_values::<ByteArrayType>(out, &values, &definitions, Some(&repetitions))
    }
}
