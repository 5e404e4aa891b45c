//! Writes the mutants of a project as SWE-smith's tasks.

use std::io::Write;

use bugsmith_records::{Dataset, Error as FileError, Progress};
use bugsmith_repo::swe_smith;
use bugsmith_sandbox::Project;

use super::ExportOptions;
use crate::Error;
use crate::running::Purpose;

/// Returns the number of rows.
pub(super) fn write(
    dataset: &Dataset,
    options: &ExportOptions,
    file: &mut impl Write,
    progress: &dyn Progress,
) -> Result<usize, Error> {
    let Some(project) = Project::of_dataset(dataset)? else {
        let cause = "is no folder that `bugsmith build repo` wrote, so it has no patches";
        return Err(FileError::input(dataset.path(), cause).into());
    };
    let run = options.run.for_dataset(dataset.path());
    let sandbox = run.sandbox(Purpose::Judging(None))?;

    let mut rows = 0;
    swe_smith::tasks(dataset, &project, &sandbox, progress, |task| {
        rows += 1;
        let line = serde_json::to_string(&task).map_err(Error::machine)?;
        writeln!(file, "{line}").map_err(FileError::writing(&options.out))?;
        Ok::<(), Error>(())
    })?;
    Ok(rows)
}
