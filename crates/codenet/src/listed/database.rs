//! Reads RunBugRun's current release, a SQLite database of pairs and their tests.

use std::path::Path;

use bugsmith_files::{Error, digest_of};
use bugsmith_messages::{Progress, counted};
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags, Row};

use super::pair_file::{ListedPair, PairFile};
use super::runbugrun::{self, LeftOut};
use super::settled::Settled;
use super::sqlite::unreadable;
use crate::program::Program;
use crate::spool::Spool;
use crate::submission::Id;
use crate::test_folders::StoredTest;
use crate::voters::Languages;

const BUGS: &str = "
    SELECT rowid AS rowid, problem_id, user_id, buggy_submission_id, fixed_submission_id,
        buggy_code, fixed_code, runtime_errors, language, active
    FROM bugs ORDER BY rowid";
const TESTS: &str = "
    SELECT rowid AS rowid, problem_id, test_id, input, output, origin, active
    FROM tests ORDER BY rowid";

/// A column is `hidden` in the second way if it is computed when it is read.
const COMPUTED_PARTS: &str = "
    SELECT (SELECT count(*) FROM pragma_table_list(?1) WHERE type != 'table')
         + (SELECT count(*) FROM pragma_table_xinfo(?1) WHERE hidden = 2)";

/// The `origin` of tests that AlphaCode's authors made by mutating others.
const ALPHACODE_ORIGIN: i64 = 3;
/// The names of those tests start with this.
pub(crate) const ALPHACODE: &str = "alphacode";

pub(super) fn read(
    path: &Path,
    languages: &Languages,
    max_test_bytes: u64,
    spool: &mut Spool,
    progress: &dyn Progress,
) -> Result<PairFile, Error> {
    let settled = Settled::of(path)?;
    let connection = Connection::open_with_flags(&settled.path, OpenFlags::SQLITE_OPEN_READ_ONLY)
        .map_err(|cause| unreadable(path, &cause))?;
    let database = Database { path, connection };
    let mut file = PairFile::new(digest_of(&settled.path)?);

    let mut left_out = LeftOut::default();
    database.for_each_row("bugs", BUGS, |row| {
        progress.advance(1);
        let language = runbugrun::language_of(
            &row.text("language")?,
            row.bytes("fixed_code").unwrap_or_default(),
        );
        if language != Some(languages.own) {
            left_out.other_languages += 1;
            if let Some(language) =
                language.filter(|it| languages.voters.contains(it) && row.is_active())
            {
                read_pair(row, spool)?.offer_to(
                    &mut file.candidates,
                    row.text("problem_id")?,
                    language,
                );
            }
        } else if !row.is_active() {
            left_out.inactive += 1;
        } else {
            let pairs = file.by_problem.entry(row.text("problem_id")?).or_default();
            pairs.push(read_pair(row, spool)?);
        }
        Ok(())
    })?;
    left_out.report(path, &file, languages.own, progress)?;

    let mut unusable_tests = 0;
    database.for_each_row("tests", TESTS, |row| {
        let problem = row.text("problem_id")?;
        if row.is_active() && file.by_problem.contains_key(&problem) {
            match read_test(row, max_test_bytes, spool)? {
                Some(test) => file.tests.entry(problem).or_default().push(test),
                None => unusable_tests += 1,
            }
        }
        Ok(())
    })?;
    if unusable_tests > 0 {
        progress.warn(&format!(
            "left out {} whose input or output is missing or over {max_test_bytes} bytes",
            counted(
                unusable_tests,
                "test of the database",
                "tests of the database"
            )
        ));
    }
    Ok(file)
}

fn read_pair(row: &TableRow<'_>, spool: &mut Spool) -> Result<ListedPair, Error> {
    let mut side = |id: &str, code: &str| {
        let program = match row.bytes(code) {
            Some(bytes) => Program::store(bytes, spool)?,
            None => Program::MISSING,
        };
        Ok::<_, Error>((row.submission_id(id)?, program))
    };
    let errors = String::from_utf8_lossy(row.bytes("runtime_errors").unwrap_or_default());
    Ok(ListedPair {
        rejected: side("buggy_submission_id", "buggy_code")?,
        accepted: side("fixed_submission_id", "fixed_code")?,
        status: runbugrun::status(&errors.into()),
        has_codenet_ids: true,
        user: row
            .text("user_id")
            .ok()
            .and_then(|user| Id::new(user.as_bytes())),
    })
}

fn read_test(
    row: &TableRow<'_>,
    max_bytes: u64,
    spool: &mut Spool,
) -> Result<Option<StoredTest>, Error> {
    let (Some(input), Some(output)) = (row.bytes("input"), row.bytes("output")) else {
        return Ok(None);
    };
    if input.len().max(output.len()) as u64 > max_bytes {
        return Ok(None);
    }
    let is_alphacode = row
        .integer("origin")
        .is_ok_and(|origin| origin == ALPHACODE_ORIGIN);
    let source = if is_alphacode { ALPHACODE } else { "runbugrun" };
    Ok(Some(StoredTest {
        name: format!("{source} {}", row.text("test_id").or(row.text("rowid"))?),
        input: spool.add(input)?,
        output: spool.add(output)?,
    }))
}

struct Database<'a> {
    path: &'a Path,
    connection: Connection,
}

impl Database<'_> {
    /// A view or a computed column is a program, which may give rows or bytes without end.
    fn check_stored(&self, table: &str) -> Result<(), Error> {
        let computed_parts: i64 = self
            .connection
            .query_row(COMPUTED_PARTS, [table], |row| row.get(0))
            .map_err(|cause| unreadable(self.path, &cause))?;
        if computed_parts > 0 {
            let cause = format!(
                "`{table}` is a view or has computed columns; store its rows with CREATE TABLE … \
                 AS SELECT"
            );
            return Err(Error::input(self.path, cause));
        }
        Ok(())
    }

    /// `query` selects from `table`, and its first column is the row's id.
    fn for_each_row(
        &self,
        table: &'static str,
        query: &str,
        mut visit: impl FnMut(&TableRow<'_>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let path = self.path;
        let failed = |cause| unreadable(path, &cause);
        self.check_stored(table)?;
        let mut statement = self.connection.prepare(query).map_err(failed)?;
        let mut rows = statement.query([]).map_err(failed)?;
        while let Some(cells) = rows.next().map_err(failed)? {
            visit(&TableRow { path, table, cells })?;
        }
        Ok(())
    }
}

/// SQLite lets any cell have any type, so a number is taken as text too, and the other way round.
struct TableRow<'a> {
    path: &'a Path,
    table: &'static str,
    cells: &'a Row<'a>,
}

impl TableRow<'_> {
    fn bytes(&self, column: &str) -> Option<&[u8]> {
        self.cells.get_ref(column).ok()?.as_bytes().ok()
    }

    fn text(&self, column: &str) -> Result<String, Error> {
        match self.cells.get_ref(column) {
            Ok(ValueRef::Integer(number)) => Ok(number.to_string()),
            Ok(ValueRef::Text(bytes)) => Ok(String::from_utf8_lossy(bytes).trim().to_owned()),
            _ => Err(self.error(column, "is empty")),
        }
    }

    fn integer(&self, column: &str) -> Result<i64, Error> {
        let text = self.text(column)?;
        text.parse()
            .map_err(|_| self.error(column, "is no integer"))
    }

    fn is_active(&self) -> bool {
        !self
            .text("active")
            .is_ok_and(|active| runbugrun::is_no(&active))
    }

    /// CodeNet's id, which the database may hold as its bare number.
    fn submission_id(&self, column: &str) -> Result<Id, Error> {
        let text = match self.integer(column) {
            Ok(number) => format!("s{number:09}"),
            Err(_) => self.text(column)?,
        };
        Id::new(text.as_bytes()).ok_or_else(|| self.error(column, "is no id"))
    }

    fn error(&self, column: &str, fault: &str) -> Error {
        let row: i64 = self.cells.get(0).unwrap_or_default();
        let table = self.table;
        Error::input(
            self.path,
            format!("`{column}` in row {row} of `{table}` {fault}"),
        )
    }
}
