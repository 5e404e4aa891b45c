//! Finds the changes that a recipe makes to a problem. This takes time and memory in proportion to
//! the program, so it can come before the check of a problem's size.

use std::collections::HashSet;

use bugsmith_edits::LocatedChange;
use bugsmith_python::VariableTypes;
use bugsmith_records::{Language, Problem};
use bugsmith_syntax::{Edit, Family, Source, Syntax, TokenKind, line_start, tokens};

use crate::Recipe;

/// A reference program as it will be cut, and the changes to make to it.
pub(crate) struct Sites {
    pub(crate) language: Language,
    /// The prompt and the solution. Only a project's function keeps its blank lines.
    pub(crate) program: String,
    pub(crate) edits: Vec<(Family, Edit)>,
    /// The offset of the tested function's header.
    pub(crate) header_start: usize,
    /// Where the text starts that keys stand for. In a project, that is the function alone, so that
    /// reviewers' decisions outlast a change elsewhere in its file.
    pub(crate) own_start: usize,
    /// Whether tree-sitter failed on a part of the program, so that sites may be missing.
    pub(crate) parsed_in_part: bool,
}

impl Sites {
    /// If the reference's `types` are given, a variable is swapped only for one that is like it.
    pub(crate) fn find(problem: &Problem, recipe: &Recipe, types: Option<&VariableTypes>) -> Self {
        if let Some(tests) = problem.tests.in_project() {
            return Self::in_project(problem, tests.line, recipe, types);
        }
        let language = problem.language;
        let program = language.without_blank_lines(&problem.reference());
        let solution_start = language.without_blank_lines(&problem.prompt).len();
        let source = language.parse(&program);
        let mut edits = edits(&source, solution_start, recipe, types);
        if recipe.bugs.contains(&Family::Given)
            && let Some(solution) = &problem.buggy_solution
        {
            // It comes first, so that a mutant which makes the same program is the repeat.
            edits.insert(0, (Family::Given, given_edit(problem, solution, &program)));
        }
        Self {
            language,
            edits,
            header_start: problem
                .tests
                .function_name()
                .and_then(|name| source.function_start(name))
                .unwrap_or(0),
            own_start: 0,
            parsed_in_part: source.has_error(),
            program,
        }
    }

    /// The sites of a project's function, which starts on this `line`. Its blank lines stay.
    fn in_project(
        problem: &Problem,
        line: usize,
        recipe: &Recipe,
        types: Option<&VariableTypes>,
    ) -> Self {
        let program = problem.reference();
        let own_start = line_start(&problem.prompt, line);
        let function = &program[own_start..];

        // Only the function is parsed, or a file would be parsed once for each function in it. It
        // keeps its line, and a method stays in a block.
        let is_indented = function.starts_with([' ', '\t']);
        let opening = if is_indented { "if 1:" } else { "" };
        let lead = opening.to_owned() + &"\n".repeat(line.saturating_sub(1));
        let alone = format!("{lead}{function}");
        let source = Source::parse(&alone);

        let solution_start = problem.prompt.len() - own_start + lead.len();
        let mut edits = edits(&source, solution_start, recipe, types);
        for (_, edit) in &mut edits {
            let length = edit.range.len();
            let start = edit.range.start - lead.len() + own_start;
            edit.range = start..start + length;
        }
        let header = tokens(function).find(|token| token.text == "def");
        Self {
            language: problem.language,
            edits,
            header_start: own_start + header.map_or(0, |token| token.range.start),
            own_start,
            parsed_in_part: source.has_error(),
            program,
        }
    }
}

/// What makes a problem's own `buggy_solution` of its reference `program`.
fn given_edit(problem: &Problem, buggy_solution: &str, program: &str) -> Edit {
    let buggy = format!("{}{buggy_solution}", problem.prompt);
    let language = problem.language;
    let buggy = language.without_blank_lines(&with_comments_of(language, program, &buggy));
    // Spaces at the very end would otherwise put every bug on the last line.
    let buggy = buggy.trim_end();
    LocatedChange::exact(language, program.trim_end(), buggy).to_edit(buggy)
}

/// `buggy` with only the comments that the `clean` program has too. Another may tell the bug.
fn with_comments_of(language: Language, clean: &str, buggy: &str) -> String {
    let comments = |code| {
        language
            .tokens(code)
            .filter(|token| token.kind == TokenKind::Comment)
    };
    let known: HashSet<&str> = comments(clean).map(|it| it.text.trim_end()).collect();
    let mut text = String::new();
    let mut copied = 0;
    for comment in comments(buggy).filter(|it| !known.contains(it.text.trim_end())) {
        text += buggy[copied..comment.range.start].trim_end_matches([' ', '\t']);
        copied = comment.range.end;
    }
    text + &buggy[copied..]
}

fn edits(
    source: &Source<'_>,
    solution_start: usize,
    recipe: &Recipe,
    types: Option<&VariableTypes>,
) -> Vec<(Family, Edit)> {
    let mut edits = Vec::new();
    for &family in &recipe.bugs {
        let of_family = if recipe.has_published_defect(family) {
            first_of_each_run(source, solution_start)
        } else if family == Family::Variable
            && let Some(types) = types
        {
            source.variable_edits(|swap| {
                swap.other_has_value && types.are_alike(swap.line, swap.used, swap.other)
            })
        } else {
            source.edits(family)
        };
        for edit in of_family {
            // Code in the prompt is given to the model as correct, so it holds no sites.
            if edit.range.start >= solution_start {
                edits.push((family, edit));
            }
        }
    }
    edits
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
