//! Reads CodeNet's `problem_list.csv`.

use std::collections::BTreeMap;
use std::path::Path;

use bugsmith_records::Error;

use crate::table;

/// CodeNet's own list is under a fiftieth of this.
pub(crate) const MAX_BYTES: u64 = 16 << 20;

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

fn add_row(catalog: &mut Catalog, cells: [&[u8]; 4]) -> Result<(), String> {
    let [id, name, dataset, time_limit] = cells;
    let id = String::from_utf8_lossy(id);
    let name = String::from_utf8_lossy(name);

    let mut listing = Listing {
        contest: None,
        title: name.to_string(),
        time_limit_ms: parse_time_limit(&String::from_utf8_lossy(time_limit))?,
    };
    if dataset.eq_ignore_ascii_case(b"AtCoder") {
        // An editor may have turned the hyphen into a longer dash. Without any, the row is a
        // contest by itself, which makes its place doubtful.
        let name = name.replace(" – ", " - ").replace(" — ", " - ");
        let (contest, title) = name.split_once(" - ").unwrap_or((&name, &name));
        listing.contest = Some(contest.to_owned());
        listing.title = title.to_owned();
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
