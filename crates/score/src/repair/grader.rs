//! Finds out which bugs a repair mends, and which of its edits it needed.
//!
//! Both are decided by running *mixtures*: the buggy program with some edits of the sample, and
//! some of the true fix.

use std::cmp::Reverse;

use bugsmith_edits::{Program, StatementEdit, TrueFix, size_of};
use bugsmith_judge::Error;
use bugsmith_tally::RepairGrade;

/// A sample that passes takes at most so many more runs. One that fails takes three for each bug.
const MAX_RUNS_OF_A_PASS: usize = 8;
/// Two edits that are no further apart are of neighbouring statements.
const NEIGHBOURS: usize = 2;

type Edits<'e, 'a> = Vec<&'e StatementEdit<'a>>;

/// Runs a program, and says whether it passes.
type Passes<'e> = &'e mut dyn FnMut(&str) -> Result<bool, Error>;

struct Grader<'e, 'a> {
    buggy: &'e Program<'a>,
    fix: &'e TrueFix<'a>,
    /// The sample's.
    edits: Edits<'e, 'a>,
    /// The mixtures of which it is known whether they pass.
    known: Vec<(Edits<'e, 'a>, bool)>,
    runs: usize,
    passes: Passes<'e>,
}

pub(super) fn grade(
    buggy: &Program<'_>,
    fix: &TrueFix<'_>,
    sample: &Program<'_>,
    has_passed: bool,
    passes: Passes<'_>,
) -> Result<RepairGrade, Error> {
    let made = buggy.edits_to(sample);
    // New names are edits, but statements with them could not be mixed with the true fix's.
    let with_old_names = sample.with_names_of(buggy);
    let edits = match &with_old_names {
        Some(text) => buggy.edits_to(&Program::read(buggy.language, text)),
        None => made.clone(),
    };
    let mut grader = Grader {
        buggy,
        fix,
        edits: Vec::from_iter(&edits),
        known: vec![(fix.all(), true), (Vec::from_iter(&edits), has_passed)],
        runs: 0,
        passes,
    };

    let mut needed = 0;
    let mut bugs_mended = vec![has_passed; fix.of_each_bug.len()];
    if has_passed {
        needed = grader.needed_by_a_pass()?;
    } else {
        for (bug, is_mended) in bugs_mended.iter_mut().enumerate() {
            if let Some(size) = grader.needed_to_mend(bug)? {
                *is_mended = true;
                needed += size;
            }
        }
    }

    let size = size_of(&Vec::from_iter(&made));
    Ok(RepairGrade {
        edit_precision: needed.min(size) as f64 / size.max(1) as f64,
        bugs_mended,
        first_edit_on_faulty_line: edits
            .first()
            .is_some_and(|it| is_on_faulty_line(it, &fix.all())),
    })
}

/// Where a statement is missing, the lines on both sides of its gap are faulty.
fn is_on_faulty_line(edit: &StatementEdit<'_>, true_edits: &[&StatementEdit<'_>]) -> bool {
    true_edits
        .iter()
        .any(|it| edit.distance_to(it) <= usize::from(it.only_adds()))
}

fn is_near(edit: &StatementEdit<'_>, others: &[&StatementEdit<'_>], distance: usize) -> bool {
    others
        .iter()
        .any(|other| edit.distance_to(other) <= distance)
}

impl<'e, 'a> Grader<'e, 'a> {
    /// How many tokens of a failing sample's edits were needed for this `bug`, if they mend it.
    fn needed_to_mend(&mut self, bug: usize) -> Result<Option<usize>, Error> {
        let mut own_fix = Vec::new();
        let mut other_fixes = Vec::new();
        for (other, edits) in self.fix.of_each_bug.iter().enumerate() {
            if other == bug {
                own_fix.extend(edits);
            } else {
                other_fixes.extend(edits);
            }
        }

        // What is for this bug may be on its lines, around them, or anywhere but on another's.
        let mut anywhere = self.edits.clone();
        anywhere.retain(|edit| !is_near(edit, &other_fixes, 0));
        let mut on_its_lines = anywhere.clone();
        on_its_lines.retain(|edit| is_near(edit, &own_fix, 0));
        let around = runs_that_touch(&anywhere, &own_fix);

        for for_it in [on_its_lines, around, anywhere] {
            // Without any, the program has this bug alone, and the build has proved that it fails.
            if !for_it.is_empty() && self.passes_with([&for_it[..], &other_fixes].concat())? {
                return Ok(Some(size_of(&for_it).min(size_of(&own_fix))));
            }
        }
        Ok(None)
    }

    /// How many tokens of a passing sample's edits were needed. That is no more than the true fix
    /// has, and fewer if the sample passes with fewer.
    fn needed_by_a_pass(&mut self) -> Result<usize, Error> {
        let true_edits = self.fix.all();
        let true_size = size_of(&true_edits);
        // Weak tests may not need all of the true fix, which is no fault of a sample that makes it.
        let is_own = |edit: &&StatementEdit<'a>| !true_edits.contains(edit);

        let mut kept = self.edits.clone();
        let mut on_faulty_lines = kept.clone();
        on_faulty_lines.retain(|edit| is_on_faulty_line(edit, &true_edits));
        if (1..true_size).contains(&size_of(&on_faulty_lines))
            && self.passes_with(on_faulty_lines.clone())?
        {
            kept = on_faulty_lines;
        }

        let mut untried = Vec::from_iter(kept.iter().copied().filter(is_own));
        untried.sort_by_key(|edit| Reverse(edit.size));
        for (place, &edit) in untried.iter().enumerate() {
            let runs_left = MAX_RUNS_OF_A_PASS - self.runs;
            let most_to_spare: usize = untried[place..]
                .iter()
                .take(runs_left)
                .map(|it| it.size)
                .sum();
            let smallest = kept.iter().map(|it| it.size).min().unwrap_or(0);
            if runs_left == 0 || (size_of(&kept) - most_to_spare).max(smallest) >= true_size {
                break;
            }
            let mut fewer = kept.clone();
            fewer.retain(|&other| !std::ptr::eq(other, edit));
            if !fewer.is_empty() && self.passes_with(fewer.clone())? {
                kept = fewer;
            }
        }
        Ok(size_of(&kept).min(true_size))
    }

    fn passes_with(&mut self, mut mixture: Edits<'e, 'a>) -> Result<bool, Error> {
        mixture.sort_by_key(|edit| edit.place());
        if let Some(&(_, passed)) = self.known.iter().find(|(known, _)| *known == mixture) {
            return Ok(passed);
        }
        let passed = (self.passes)(&self.buggy.with_edits(&mixture))?;
        self.runs += 1;
        self.known.push((mixture, passed));
        Ok(passed)
    }
}

/// The runs of neighbouring `edits` that have one on or beside a statement of this `fix`.
fn runs_that_touch<'e, 'a>(
    edits: &[&'e StatementEdit<'a>],
    fix: &[&StatementEdit<'a>],
) -> Edits<'e, 'a> {
    let mut touching = Vec::new();
    for run in edits.chunk_by(|one, next| one.distance_to(next) <= NEIGHBOURS) {
        if run.iter().any(|edit| is_near(edit, fix, NEIGHBOURS)) {
            touching.extend(run);
        }
    }
    touching
}
