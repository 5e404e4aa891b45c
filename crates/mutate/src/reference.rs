//! A problem's reference program, and how its sites become mutants.

use bugsmith_edits::{LocatedChange, kind_of};
use bugsmith_records::{BugInRow, Change, Language, Position, Task};
use bugsmith_syntax::{Edit, Family, line_and_column};

use crate::cuts::{Cuts, Cutter};
use crate::mutant::{Mutant, apply, key_of};
use crate::sites::Sites;
use crate::{Recipe, repeats};

/// A reference program as it will be cut, and the mutant of each of its sites.
pub(crate) struct Reference {
    /// The prompt and the solution, as [`Sites`] has them.
    pub(crate) program: String,
    /// Where the text starts that keys stand for, as [`Sites`] has it.
    pub(crate) own_start: usize,
    pub(crate) mutants: Vec<Mutant>,
    /// Whether tree-sitter failed on a part of the program, so that sites may be missing.
    pub(crate) parsed_in_part: bool,
}

impl Reference {
    pub(crate) fn new(task_id: &str, mut sites: Sites, recipe: &Recipe) -> Self {
        let edits = std::mem::take(&mut sites.edits);
        let mutator = Mutator::new(task_id, &sites, recipe);
        let mut mutants = Vec::new();
        for (family, edit) in edits {
            mutants.push(mutator.mutant(family, edit));
        }
        repeats::mark(&sites.program, &mut mutants);

        Self {
            program: sites.program,
            own_start: sites.own_start,
            mutants,
            parsed_in_part: sites.parsed_in_part,
        }
    }

    /// The whole program with the changes of these `sites`, which are in the order of the text.
    pub(crate) fn mutated(&self, sites: &[usize]) -> String {
        let mut program = self.program.clone();
        for &site in sites.iter().rev() {
            let edit = &self.mutants[site].edit;
            program.replace_range(edit.range.clone(), &edit.replacement);
        }
        program
    }

    /// What a repair row says of the bugs in that program.
    pub(crate) fn bugs(&self, sites: &[usize]) -> Vec<BugInRow> {
        let mut bugs = Vec::new();
        for (count_before, &site) in sites.iter().enumerate() {
            let mutant = &self.mutants[site];
            let Edit { range, replacement } = &mutant.edit;
            // The later bugs do not move this one.
            let buggy = self.mutated(&sites[..=count_before]);
            let end = buggy.len() - (self.program.len() - range.end);
            let located = LocatedChange {
                in_clean: range.clone(),
                in_buggy: end - replacement.len()..end,
            };
            bugs.push(BugInRow {
                change: mutant.change.clone(),
                line: mutant.position.line,
                column: mutant.position.column,
                buggy_line: located.buggy_line(&self.program, &buggy),
                key: mutant.key.clone(),
            });
        }
        bugs
    }
}

/// Turns the edits of one program into mutants.
struct Mutator<'a> {
    task_id: &'a str,
    language: Language,
    program: &'a str,
    own_start: usize,
    recipe: &'a Recipe,
    cutter: Cutter<'a>,
    /// The line of the tested function's header.
    header_line: usize,
    line_count: usize,
}

impl<'a> Mutator<'a> {
    fn new(task_id: &'a str, sites: &'a Sites, recipe: &'a Recipe) -> Self {
        let program = &sites.program;
        let (header_line, _) = line_and_column(program, sites.header_start);
        Self {
            task_id,
            language: sites.language,
            program,
            own_start: sites.own_start,
            recipe,
            cutter: Cutter::new(sites.language, program, recipe),
            header_line,
            line_count: program.lines().count(),
        }
    }

    fn mutant(&self, family: Family, edit: Edit) -> Mutant {
        let buggy = apply(&edit, self.program);
        let own_clean = &self.program[self.own_start..];
        let cuts = match self.recipe.task {
            Task::Completion => self.cutter.cuts(&edit),
            Task::Repair => Cuts::at_end(),
        };
        Mutant {
            key: key_of(self.task_id, own_clean, &buggy[self.own_start..]),
            family,
            change: Change {
                kind: (family == Family::Given)
                    .then(|| kind_of(self.language, self.program, &buggy)),
                family: family.to_string(),
                from: self.program[edit.range.clone()].to_owned(),
                to: edit.replacement.clone(),
            },
            position: self.position(&edit),
            cuts,
            is_repeat: false,
            may_repeat: self.recipe.has_published_defect(family),
            edit,
        }
    }

    fn position(&self, edit: &Edit) -> Position {
        // The range of a removed line starts with the line break before it, which is skipped here.
        let visible = self.program[edit.range.clone()].trim_start();
        let (line, column) = line_and_column(self.program, edit.range.end - visible.len());
        Position {
            line,
            column,
            header_line: self.header_line,
            lines: self.line_count,
        }
    }
}

#[cfg(test)]
mod tests;
