//! Makes the programs of a dropped mutant again, where the build stored only its change.

use bugsmith_files::Error;
use bugsmith_records::{Change, Position, Snapshot};
use bugsmith_syntax::line_start;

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

/// It is `None` if the `reference` does not have the changed text at that position.
pub(super) fn mutant_of(reference: &str, change: &Change, position: Position) -> Option<String> {
    let line = line_start(reference, position.line);
    let mut characters = reference[line..].char_indices();
    let (column, _) = characters.nth(position.column.checked_sub(1)?)?;

    // A position passes over the white space with which a change starts.
    let white_space = change.from.len() - change.from.trim_start().len();
    let (before, rest) = reference.split_at_checked((line + column).checked_sub(white_space)?)?;
    let after = rest.strip_prefix(&change.from)?;
    Some([before, &change.to, after].concat())
}
