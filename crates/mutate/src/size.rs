//! Works out how much a problem could make a build write, before any of its mutants is made.
//!
//! Every row holds the whole program, and a longer program has more sites and more cuts for each.
//! So the output grows with the cube of a solution's length.

use bugsmith_messages::{Blame, Diagnose, counted, thousands};
use bugsmith_records::{Problem, StoredProblem, Task};
use bugsmith_syntax::line_ends;

use crate::Recipe;
use crate::combine::{MAX_EXCESS_OF_UNPROVED, USUAL_COMBINATIONS};
use crate::sites::Sites;

const MEGABYTE: usize = 1_000_000;
/// About what a line takes besides its code: the names of its fields, its key and its position.
const LINE_OVERHEAD: usize = 300;
/// A mutant's key is a hash of its whole program, also where the mutant is never written. Hashing
/// is cheap beside writing, so the mutants may take this many times the limit.
const HASHED_PER_WRITTEN: usize = 10;

/// A problem that is past the size limit.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error(
    "{task_id:?} is too large: its {} need a size limit of {} MB, and the limit is {} MB",
    counted(*.sites, "site", "sites"),
    thousands(*.needed_megabytes),
    thousands(*.limit_megabytes)
)]
pub(crate) struct TooLarge {
    task_id: String,
    sites: usize,
    needed_megabytes: usize,
    limit_megabytes: usize,
    fewer_rows_would_fit: bool,
}

impl Diagnose for TooLarge {
    fn blame(&self) -> Blame {
        Blame::Input
    }

    fn advice(&self) -> Option<&'static str> {
        Some(if self.fewer_rows_would_fit {
            "keep fewer rows with --max-per-problem N, or raise --size-limit"
        } else {
            "it has too many sites even for --max-per-problem; name fewer --bugs, or raise \
             --size-limit"
        })
    }
}

/// Refuses the largest of `problems` if it is past the limit, so that one new limit is enough.
pub(crate) fn check(
    problems: &[(Problem, Sites)],
    recipe: &Recipe,
    limit_megabytes: usize,
) -> Result<(), TooLarge> {
    let largest = problems
        .iter()
        .max_by_key(|(problem, sites)| megabytes(problem, sites, recipe));
    let Some((problem, sites)) = largest else {
        return Ok(());
    };
    let needed_megabytes = megabytes(problem, sites, recipe);
    if needed_megabytes <= limit_megabytes {
        return Ok(());
    }

    let mut one_row = recipe.clone();
    one_row.max_per_problem = Some(1);
    Err(TooLarge {
        task_id: problem.task_id.clone(),
        sites: sites.edits.len(),
        needed_megabytes,
        limit_megabytes,
        fewer_rows_would_fit: megabytes(problem, sites, &one_row) <= limit_megabytes,
    })
}

/// The least limit under which a problem is built.
fn megabytes(problem: &Problem, sites: &Sites, recipe: &Recipe) -> usize {
    let hashed = sites.edits.len().saturating_mul(sites.program.len());
    let written = written_bytes(problem, sites, recipe);
    written.max(hashed / HASHED_PER_WRITTEN).div_ceil(MEGABYTE)
}

/// About how many bytes are written if each site meets the fate that takes the most.
fn written_bytes(problem: &Problem, sites: &Sites, recipe: &Recipe) -> usize {
    let program = sites.program.len();
    let stored = StoredProblem::of(problem);
    let problem_fields = stored.prompt.len() + stored.canonical_solution.len() + stored.test.len();
    // An instance has two prefixes, and its evidence has the suffix.
    let row = problem_fields + 2 * program + 2 * LINE_OVERHEAD;
    // A dropped mutant has both programs, and a diff that may hold both again.
    let dropped_programs = 4 * program;

    let ends: Vec<usize> = line_ends(&sites.program, 0).collect();
    let mut with_all_rows = 0_usize;
    let mut without_programs = 0_usize;
    for (_, edit) in &sites.edits {
        let lines_before = ends.partition_point(|&end| end < edit.range.end);
        let cuts = match recipe.task {
            Task::Completion => ends.len() - lines_before + usize::from(recipe.inline_cuts),
            Task::Repair => 1,
        };
        let change = edit.range.len() + edit.replacement.len();

        let if_kept = cuts.saturating_mul(row + change);
        let if_dropped = dropped_programs + change + LINE_OVERHEAD;
        with_all_rows = with_all_rows.saturating_add(if_kept.max(if_dropped));
        without_programs = without_programs.saturating_add(change + LINE_OVERHEAD);
    }

    // As many may be dropped as are kept.
    let combined = most_combinations(sites, recipe).saturating_mul(row + dropped_programs);
    let Some(most) = recipe.max_per_problem else {
        return with_all_rows.saturating_add(combined);
    };
    let with_most_rows = most.saturating_mul(row + dropped_programs);
    let single = with_all_rows.min(with_most_rows.saturating_add(without_programs));
    single.saturating_add(combined)
}

fn most_combinations(sites: &Sites, recipe: &Recipe) -> usize {
    let mut possible = 0_usize;
    let mut sizes = 0;
    for &size in recipe.bugs_per_program.range(2..) {
        let in_any_order = sites.edits.len().saturating_pow(size as u32);
        possible = possible.saturating_add(in_any_order / (1..=size).product::<usize>());
        sizes += 1;
    }
    let wanted = recipe.max_per_problem.unwrap_or(sizes * USUAL_COMBINATIONS);
    possible.min(wanted.saturating_add(sizes * MAX_EXCESS_OF_UNPROVED))
}
