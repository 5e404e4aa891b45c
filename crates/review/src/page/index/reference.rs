//! Makes the programs of a dropped mutant again, where the build stored only its change.

use bugsmith_files::Error;
use bugsmith_records::Snapshot;

use super::{Content, Index, ProblemEntry};

impl Index {
    /// The file of a project's function. Its task id is `PROJECT/PATH::FUNCTION`.
    pub(crate) fn path_of<'a>(&self, problem: &'a ProblemEntry) -> Option<&'a str> {
        let project = &self.manifest.project.as_ref()?.name;
        let in_project = problem.id.strip_prefix(project)?.strip_prefix('/')?;
        Some(in_project.rsplit_once("::")?.0)
    }

    /// A problem's reference program, which has so many `lines`. It comes from another of its
    /// mutants, or else from the project's snapshot.
    pub(super) fn reference_of(
        &self,
        problem: &ProblemEntry,
        lines: usize,
    ) -> Result<Option<String>, Error> {
        if let Some(other) = self.records_of(problem).find(|it| it.has_programs) {
            return Ok(Some(Content::as_stored(&self.files, other)?.clean));
        }
        let text = self.path_of(problem).and_then(|path| {
            let read = || Snapshot::read(&self.snapshot_path).ok();
            self.snapshot.get_or_init(read).as_ref()?.text(path)
        });
        Ok(text.map(|text| text.split_inclusive('\n').take(lines).collect()))
    }
}
