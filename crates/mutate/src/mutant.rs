//! A problem's reference program, and its mutants.

use bugsmith_records::{Change, Position, Problem, content_key};
use bugsmith_syntax::{Edit, Family, Source, line_and_column, without_blank_lines};

use crate::cuts::{Cuts, Cutter};
use crate::{Recipe, RepeatedOperator, repeats};

/// A reference program as it will be cut, and the mutant of each of its sites.
pub(crate) struct Reference {
    /// The prompt and the solution, without blank lines.
    pub(crate) program: String,
    pub(crate) mutants: Vec<Mutant>,
    /// Whether tree-sitter failed on a part of the program, so that sites may be missing.
    pub(crate) parsed_in_part: bool,
}

/// One change to a reference. [`Reference::mutated`] gives the changed program.
pub(crate) struct Mutant {
    pub(crate) edit: Edit,
    /// Identifies it by content, in rows and in reviewers' decisions.
    pub(crate) key: String,
    pub(crate) family: Family,
    pub(crate) change: Change,
    pub(crate) position: Position,
    /// It is empty if nothing is left to complete once the change shows.
    pub(crate) cuts: Cuts,
    /// Whether it is left out because earlier sites make the same program, or the same prefixes.
    pub(crate) is_repeat: bool,
    /// The published file has the repeats that its defect makes.
    pub(crate) may_repeat: bool,
}

impl Mutant {
    pub(crate) fn apply_to(&self, reference: &str) -> String {
        apply(&self.edit, reference)
    }
}

impl Reference {
    pub(crate) fn new(problem: &Problem, recipe: &Recipe) -> Self {
        let program = without_blank_lines(&problem.reference());
        let solution_start = without_blank_lines(&problem.prompt).len();
        let source = Source::parse(&program);
        let header_start = source.function_start(&problem.entry_point).unwrap_or(0);

        let mutator = Mutator::new(&problem.task_id, &program, header_start, recipe);
        let mut mutants = Vec::new();
        for &family in &recipe.bugs {
            let edits = if has_published_defect(recipe, family) {
                first_of_each_run(&source, solution_start)
            } else {
                source.edits(family)
            };
            for edit in edits {
                // Code in the prompt is given to the model as correct, so it holds no sites.
                if edit.range.start >= solution_start {
                    mutants.push(mutator.mutant(family, edit));
                }
            }
        }
        repeats::mark(&program, &mut mutants);

        Self {
            mutants,
            parsed_in_part: source.has_error(),
            program,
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
    recipe: &'a Recipe,
    cutter: Cutter<'a>,
    /// The line of the tested function's `def`.
    header_line: usize,
    line_count: usize,
}

impl<'a> Mutator<'a> {
    fn new(task_id: &'a str, program: &'a str, header_start: usize, recipe: &'a Recipe) -> Self {
        let (header_line, _) = line_and_column(program, header_start);
        Self {
            task_id,
            program,
            recipe,
            cutter: Cutter::new(program, recipe),
            header_line,
            line_count: program.lines().count(),
        }
    }

    fn mutant(&self, family: Family, edit: Edit) -> Mutant {
        let buggy = apply(&edit, self.program);
        Mutant {
            key: content_key(&["mutant", self.task_id, self.program, &buggy]),
            family,
            change: Change {
                family: family.name().to_owned(),
                from: self.program[edit.range.clone()].to_owned(),
                to: edit.replacement.clone(),
            },
            position: self.position(&edit),
            cuts: self.cutter.cuts(&edit),
            is_repeat: false,
            may_repeat: has_published_defect(self.recipe, family),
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

fn apply(edit: &Edit, program: &str) -> String {
    let before = &program[..edit.range.start];
    let after = &program[edit.range.end..];
    [before, &edit.replacement, after].concat()
}

/// Whether this family's mutants are made with the defect of the published file.
fn has_published_defect(recipe: &Recipe, family: Family) -> bool {
    family == Family::Flip && recipe.repeated_operator == RepeatedOperator::First
}

/// The flips of the published file. In a run such as `a + b + c`, each site flips the first
/// operator and not its own.
fn first_of_each_run(source: &Source<'_>, solution_start: usize) -> Vec<Edit> {
    let mut edits = Vec::new();
    for site in source.operator_sites() {
        let range = if site.first_of_run.start >= solution_start {
            site.first_of_run
        } else {
            site.range
        };
        let replacement = site.operator.opposite().text().to_owned();
        edits.push(Edit { range, replacement });
    }
    edits
}

#[cfg(test)]
mod tests;
