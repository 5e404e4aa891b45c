//! Reads CodeNet's `problem_list.csv`.

use std::collections::BTreeMap;
use std::path::Path;

use bugsmith_files::Error;
use bugsmith_messages::{Progress, counted};

use crate::table;

/// CodeNet's own list is under a fiftieth of this.
pub(crate) const MAX_BYTES: u64 = 16 << 20;

const MAX_NAMED_JUDGES: usize = 10;
const COLUMNS: [&str; 4] = ["id", "name", "dataset", "time_limit"];

/// The problems by id. Within a contest, ids follow the order of the tasks.
pub(crate) type Catalog = BTreeMap<String, Listing>;

/// What the problem list says of one problem.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Listing {
    /// A name such as "AtCoder Beginner Contest 179". AIZU's problems have none.
    pub(crate) contest: Option<String>,
    pub(crate) title: String,
    pub(crate) time_limit_ms: Option<u64>,
    /// Its `dataset`, if that is neither of CodeNet's two judges.
    pub(crate) unknown_judge: Option<String>,
}

/// Parses the bytes of a problem list. `path` only names the file in errors.
pub(crate) fn parse(path: &Path, bytes: &[u8]) -> Result<Catalog, Error> {
    let mut catalog = Catalog::new();
    table::read(path, bytes, COLUMNS, |cells| add_row(&mut catalog, cells))?;

    if catalog.is_empty() {
        return Err(Error::input(path, "lists no problems"));
    }
    Ok(catalog)
}

/// Names the problems of an unknown judge. Such a problem is of no contest, and so is no task A
/// and gets none of AtCoder's tests.
pub(crate) fn warn_of_unknown_judges(catalog: &Catalog, progress: &dyn Progress) {
    let mut first_problems = BTreeMap::new();
    let mut problems = 0;
    for (id, listing) in catalog {
        if let Some(judge) = &listing.unknown_judge {
            first_problems.entry(judge).or_insert(id);
            problems += 1;
        }
    }

    let mut examples = Vec::new();
    for (judge, id) in first_problems.into_iter().take(MAX_NAMED_JUDGES) {
        examples.push(format!("{judge:?} for {id}"));
    }
    if problems > 0 {
        progress.warn(&format!(
            "the problem list has a `dataset` that is neither AtCoder nor AIZU, which leaves {} \
             outside every contest: {}",
            counted(problems, "problem", "problems"),
            examples.join(", ")
        ));
    }
}

fn add_row(catalog: &mut Catalog, cells: [&[u8]; 4]) -> Result<(), String> {
    let [id, name, dataset, time_limit] = cells;
    let id = String::from_utf8_lossy(id);
    let name = String::from_utf8_lossy(name);

    let mut listing = Listing {
        contest: None,
        title: name.to_string(),
        time_limit_ms: parse_time_limit(&String::from_utf8_lossy(time_limit))?,
        unknown_judge: None,
    };
    if dataset.eq_ignore_ascii_case(b"AtCoder") {
        // An editor may have turned the hyphen into a longer dash. Without any, the row is a
        // contest by itself, which makes its place doubtful.
        let name = name.replace(" – ", " - ").replace(" — ", " - ");
        let (contest, title) = name.split_once(" - ").unwrap_or((&name, &name));
        listing.contest = Some(contest.to_owned());
        listing.title = title.to_owned();
    } else if !dataset.eq_ignore_ascii_case(b"AIZU") {
        listing.unknown_judge = Some(String::from_utf8_lossy(dataset).into_owned());
    }

    if catalog.contains_key(id.as_ref()) {
        return Err(format!("repeated id {id:?}"));
    }
    catalog.insert(id.into_owned(), listing);
    Ok(())
}

/// An empty cell, zero and a negative number all mean that the limit is unknown.
fn parse_time_limit(cell: &str) -> Result<Option<u64>, String> {
    if cell.is_empty() {
        return Ok(None);
    }
    match table::whole_number(cell) {
        Some(milliseconds) if milliseconds > 0 => Ok(Some(milliseconds.unsigned_abs())),
        Some(_) => Ok(None),
        None => Err(format!(
            "time_limit {cell:?} is not a whole number of milliseconds"
        )),
    }
}
