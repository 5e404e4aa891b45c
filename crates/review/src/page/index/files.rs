//! The files of a data set, held open so that a line can be read when a page needs it.

use std::path::Path;

use bugsmith_files::{Error, LineFile};
use bugsmith_records::files;

pub(crate) struct Files {
    pub(super) instances: LineFile,
    pub(crate) evidence: LineFile,
    pub(crate) dropped: LineFile,
    /// Only a data set of contest problems has this file.
    pub(crate) problems: Option<LineFile>,
    /// The same holds for this one.
    pub(super) tests: Option<LineFile>,
    /// And only that of a project has this one.
    pub(super) suite: Option<LineFile>,
}

impl Files {
    pub(super) fn open(folder: &Path) -> Result<Self, Error> {
        Ok(Self {
            instances: LineFile::open(&folder.join(files::INSTANCES))?,
            evidence: LineFile::open(&folder.join(files::EVIDENCE))?,
            dropped: LineFile::open(&folder.join(files::DROPPED))?,
            problems: open_if_present(&folder.join(files::PROBLEMS))?,
            tests: open_if_present(&folder.join(files::TESTS))?,
            suite: open_if_present(&folder.join(files::SUITE))?,
        })
    }
}

fn open_if_present(path: &Path) -> Result<Option<LineFile>, Error> {
    if !path.exists() {
        return Ok(None);
    }
    Ok(Some(LineFile::open(path)?))
}
