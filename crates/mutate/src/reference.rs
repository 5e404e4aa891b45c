//! A problem's reference program, and how its sites become mutants.

use bugsmith_files::content_key;
use bugsmith_records::{Change, Position};
use bugsmith_syntax::{Edit, Family, line_and_column};

use crate::cuts::Cutter;
use crate::mutant::{Mutant, apply};
use crate::sites::Sites;
use crate::{Recipe, repeats};

/// A reference program as it will be cut, and the mutant of each of its sites.
pub(crate) struct Reference {
    /// The prompt and the solution, as [`Sites`] has them.
    pub(crate) program: String,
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
            mutants,
            parsed_in_part: sites.parsed_in_part,
        }
    }

    /// The whole program of one of this reference's mutants.
    pub(crate) fn mutated(&self, mutant: &Mutant) -> String {
        mutant.apply_to(&self.program)
    }
}

/// Turns the edits of one program into mutants.
struct Mutator<'a> {
    task_id: &'a str,
    program: &'a str,
    own_start: usize,
    recipe: &'a Recipe,
    cutter: Cutter<'a>,
    /// The line of the tested function's `def`.
    header_line: usize,
    line_count: usize,
}

impl<'a> Mutator<'a> {
    fn new(task_id: &'a str, sites: &'a Sites, recipe: &'a Recipe) -> Self {
        let program = &sites.program;
        let (header_line, _) = line_and_column(program, sites.header_start);
        Self {
            task_id,
            program,
            own_start: sites.own_start,
            recipe,
            cutter: Cutter::new(program, recipe),
            header_line,
            line_count: program.lines().count(),
        }
    }

    fn mutant(&self, family: Family, edit: Edit) -> Mutant {
        let buggy = apply(&edit, self.program);
        let own_clean = &self.program[self.own_start..];
        Mutant {
            key: content_key(&["mutant", self.task_id, own_clean, &buggy[self.own_start..]]),
            family,
            change: Change {
                kind: None,
                family: family.to_string(),
                from: self.program[edit.range.clone()].to_owned(),
                to: edit.replacement.clone(),
            },
            position: self.position(&edit),
            cuts: self.cutter.cuts(&edit),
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
