//! CodeNet's `problem_list.csv`.

use std::collections::BTreeMap;
use std::path::Path;

use bugsmith_records::Error;

use crate::table;

/// The problems by id. Ids follow the order of the tasks within a contest.
pub(crate) type Catalog = BTreeMap<String, Listing>;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Listing {
    /// Such as "AtCoder Beginner Contest 179". AIZU's problems have none.
    pub(crate) contest: Option<String>,
    pub(crate) title: String,
    pub(crate) time_limit_ms: Option<u64>,
}

pub(crate) fn parse(path: &Path, bytes: &[u8]) -> Result<Catalog, Error> {
    let mut catalog = Catalog::new();
    table::read(
        path,
        bytes,
        ["id", "name", "dataset", "time_limit"],
        |cells| {
            let [id, name, dataset, limit] = cells.map(String::from_utf8_lossy);
            let (contest, title) = match name
                .split_once(" - ")
                .filter(|_| dataset.eq_ignore_ascii_case("AtCoder"))
            {
                Some((contest, title)) => (Some(contest.to_owned()), title.to_owned()),
                None => (None, name.into_owned()),
            };
            let time_limit_ms = match table::whole_number(&limit) {
                _ if limit.is_empty() => None,
                Some(milliseconds) => u64::try_from(milliseconds)
                    .ok()
                    .filter(|&milliseconds| milliseconds > 0),
                None => {
                    return Err(format!(
                        "time_limit {limit:?} is not a whole number of milliseconds"
                    ));
                }
            };
            match catalog.insert(
                id.to_string(),
                Listing {
                    contest,
                    title,
                    time_limit_ms,
                },
            ) {
                Some(_) => Err(format!("repeated id {id:?}")),
                None => Ok(()),
            }
        },
    )?;
    if catalog.is_empty() {
        Err(Error::input(path, "lists no problems"))
    } else {
        Ok(catalog)
    }
}
