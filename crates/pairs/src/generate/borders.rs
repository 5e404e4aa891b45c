//! Finds neighbouring inputs with different answers, by halving the gap between two that are far.
//!
//! A comparison that is off by one goes wrong at just such a border. So does arithmetic in floating
//! point, which moves a border by far too little for any draw to fall in between.

use bugsmith_judge::{Reply, Runner};
use bugsmith_testgen::{Drawer, Slide};

use super::witnesses::Witnesses;
use crate::Error;

/// So many inputs are started from, and so many numbers of each are slid.
const STARTS: usize = 12;
const SLIDES_PER_START: usize = 2;
const MAX_BORDERS: usize = 8;
/// A longer input has too many numbers for one to matter much.
const MAX_START_BYTES: usize = 120;
/// Each round is one run of the lead, so it cuts each gap into more than two parts.
const PARTS: i128 = 4;

/// Two numbers of a slide that have different answers.
struct Gap<'a> {
    slide: Slide<'a>,
    /// The answer at `near`, which is that of the slide's start.
    answer: String,
    near: i128,
    far: i128,
}

/// Returns both sides of each border. `answered` has inputs with the lead's answers.
pub(super) fn find(
    runner: &mut Runner,
    witnesses: &Witnesses<'_>,
    drawer: &mut Drawer<'_>,
    answered: &[(&str, &str)],
) -> Result<Vec<String>, Error> {
    let mut gaps = Vec::new();
    for (input, answer) in starts(answered) {
        for slide in drawer.slides(input, SLIDES_PER_START) {
            let (low, high) = slide.range.clone().into_inner();
            let near = slide.start;
            let far = if near - low > high - near { low } else { high };
            let answer = answer.to_owned();
            gaps.push(Gap {
                slide,
                answer,
                near,
                far,
            });
        }
    }
    let mut gaps = keep_steps(runner, witnesses, gaps)?;

    let mut borders = Vec::new();
    while !gaps.is_empty() {
        let points: Vec<Vec<(i128, String)>> = gaps.iter().map(Gap::points).collect();
        let inputs = Vec::from_iter(points.iter().flatten().map(|(_, input)| input.clone()));
        let mut replies = witnesses.ask_lead(runner, &inputs)?.into_iter();

        let mut open = Vec::new();
        for (mut gap, points) in gaps.into_iter().zip(points) {
            let own: Vec<Reply> = replies.by_ref().take(points.len()).collect();
            if points.is_empty() {
                borders.extend(
                    [gap.near, gap.far]
                        .into_iter()
                        .filter_map(|end| gap.slide.at(end)),
                );
            } else if gap.narrow(witnesses, &points, &own) {
                open.push(gap);
            }
        }
        gaps = open;
    }
    Ok(borders)
}

/// The lowest and the highest input, and then one with each other answer before any more.
fn starts<'a>(answered: &[(&'a str, &'a str)]) -> Vec<(&'a str, &'a str)> {
    let mut by_turn = Vec::new();
    for (index, &(input, answer)) in answered.iter().enumerate() {
        if input.len() <= MAX_START_BYTES {
            let turn = answered[..index]
                .iter()
                .filter(|(_, other)| *other == answer)
                .count();
            by_turn.push((turn, (input, answer)));
        }
    }
    by_turn.sort_by_key(|&(turn, _)| turn);
    by_turn
        .into_iter()
        .map(|(_, start)| start)
        .take(STARTS)
        .collect()
}

/// Keeps the gaps whose answer stays for a step and has changed by the far end. Where every step
/// changes the answer, any input is a border.
fn keep_steps<'a>(
    runner: &mut Runner,
    witnesses: &Witnesses<'_>,
    gaps: Vec<Gap<'a>>,
) -> Result<Vec<Gap<'a>>, Error> {
    let mut valid = Vec::new();
    let mut inputs = Vec::new();
    for gap in gaps {
        let step = (gap.far - gap.near).signum();
        if let (Some(next), Some(far)) = (gap.slide.at(gap.near + step), gap.slide.at(gap.far)) {
            inputs.extend([next, far]);
            valid.push(gap);
        }
    }
    if inputs.is_empty() {
        return Ok(Vec::new());
    }

    let replies = witnesses.ask_lead(runner, &inputs)?;
    let mut kept = Vec::new();
    for (gap, replies) in valid.into_iter().zip(replies.chunks(2)) {
        let stays = |reply| gap.has_own_answer(witnesses, reply);
        if stays(&replies[0]) == Some(true) && stays(&replies[1]) == Some(false) {
            kept.push(gap);
        }
    }
    kept.truncate(MAX_BORDERS);
    Ok(kept)
}

impl Gap<'_> {
    /// The valid inputs that cut it into equal parts, from the near end on.
    fn points(&self) -> Vec<(i128, String)> {
        let mut numbers = Vec::from_iter(
            (1..PARTS).map(|part| self.near + (self.far - self.near) * part / PARTS),
        );
        numbers.dedup();
        numbers.retain(|&number| number != self.near);
        numbers
            .into_iter()
            .filter_map(|number| Some((number, self.slide.at(number)?)))
            .collect()
    }

    /// It is `None` if the lead has no answer.
    fn has_own_answer(&self, witnesses: &Witnesses<'_>, reply: &Reply) -> Option<bool> {
        let Reply::Printed(answer) = reply else {
            return None;
        };
        // An answer that drifts within its allowed error has no border.
        let comparison = witnesses.problem.row.comparison;
        let is_same = *answer == self.answer;
        (is_same || !comparison.accepts(&self.answer, answer)).then_some(is_same)
    }

    /// Moves the ends to the points between which the answer changes. Returns whether it could.
    fn narrow(
        &mut self,
        witnesses: &Witnesses<'_>,
        points: &[(i128, String)],
        replies: &[Reply],
    ) -> bool {
        for (&(number, _), reply) in points.iter().zip(replies) {
            match self.has_own_answer(witnesses, reply) {
                Some(true) => self.near = number,
                Some(false) => {
                    self.far = number;
                    break;
                }
                None => return false,
            }
        }
        true
    }
}
