//! Draws the mutants that are put into one program.
//!
//! Each draw follows from the seed and the problem alone. No list of all combinations is made,
//! since a long function has millions.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use bugsmith_edits::{Program, TrueFix};
use bugsmith_files::content_key;

use crate::problem::PlannedProblem;

/// After so many draws in a row that give nothing new, few combinations can be left.
const MAX_VAIN_DRAWS: usize = 100;

/// Gives different combinations of one size, each as sites in the order of the text.
pub(crate) struct Draw<'a> {
    planned: &'a PlannedProblem,
    /// The sites of the mutants that fail by themselves.
    pool: &'a [usize],
    size: usize,
    seed: u64,
    count: usize,
    seen: HashSet<Vec<usize>>,
}

impl<'a> Draw<'a> {
    pub(crate) fn new(
        planned: &'a PlannedProblem,
        pool: &'a [usize],
        size: usize,
        seed: u64,
    ) -> Self {
        Self {
            planned,
            pool,
            size,
            seed,
            count: 0,
            seen: HashSet::new(),
        }
    }

    /// Takes each mutant from those on other lines than the ones before. They may run out.
    fn draw(&mut self) -> Option<Vec<usize>> {
        self.count += 1;
        let mut sites = Vec::new();
        let mut left = self.pool.to_vec();
        while sites.len() < self.size {
            let site = left[self.lot(sites.len()).checked_rem(left.len())?];
            let taken = self.lines_of(site);
            left.retain(|&other| {
                let lines = self.lines_of(other);
                lines.end() < taken.start() || lines.start() > taken.end()
            });
            sites.push(site);
        }
        sites.sort_by_key(|&site| self.planned.reference.mutants[site].position.line);
        Some(sites)
    }

    /// A hash serves as a random number, since no release of a library can change it.
    fn lot(&self, turn: usize) -> usize {
        let place = format!("{} {} {} {turn}", self.seed, self.size, self.count);
        let key = content_key(&["combination", &self.planned.problem.task_id, &place]);
        usize::from_str_radix(&key[..8], 16).unwrap_or_default()
    }

    fn lines_of(&self, site: usize) -> RangeInclusive<usize> {
        let mutant = &self.planned.reference.mutants[site];
        let first = mutant.position.line;
        first..=first + mutant.change.from.trim_start().matches('\n').count()
    }

    /// Whether a scoring can tell which of a sample's edits are for which bug. Two lines may be one
    /// statement, and two missing statements may leave one gap.
    fn can_be_told_apart(&self, sites: &[usize]) -> bool {
        let reference = &self.planned.reference;
        let edit_at = |place: usize| &reference.mutants[sites[place]].edit;
        if (1..sites.len()).any(|place| edit_at(place - 1).range.end > edit_at(place).range.start) {
            return false;
        }

        let own_text = |sites: &[usize]| reference.mutated(sites).split_off(reference.own_start);
        let mut mended = Vec::new();
        for place in 0..sites.len() {
            mended.push(own_text(&[&sites[..place], &sites[place + 1..]].concat()));
        }
        let read = |text| Program::read(self.planned.problem.language, text);
        let mended = Vec::from_iter(mended.iter().map(|text| read(text)));
        let (buggy, clean) = (own_text(sites), own_text(&[]));
        TrueFix::of(&read(&buggy), &mended, &read(&clean)).is_some()
    }
}

impl Iterator for Draw<'_> {
    type Item = Vec<usize>;

    fn next(&mut self) -> Option<Vec<usize>> {
        for _ in 0..MAX_VAIN_DRAWS {
            if let Some(sites) = self.draw()
                && self.seen.insert(sites.clone())
                && self.can_be_told_apart(&sites)
            {
                return Some(sites);
            }
        }
        None
    }
}
