//! Finds out whether a server draws its samples as it is told to, and how many at once.

use std::collections::HashSet;

use crate::{Choice, Client, Error, Sampling};

/// Larger batches would lose more work when the process is killed, and would gain little.
const MAX_BATCH: usize = 16;
/// How many seeds are tried to see whether answers vary. Two answers can differ by rounding alone.
const SEEDS: usize = 3;
/// At this temperature no model gives three equal answers to an open question.
const HOT: Sampling = Sampling::at(1.9);

impl Client<'_> {
    pub(super) fn probe_sampling(&mut self, sampling: Sampling, n: usize) -> Result<(), Error> {
        if sampling.temperature == 0.0 {
            return self.find_batch(sampling, n);
        }
        let hot = if self.takes(HOT)? {
            HOT
        } else {
            Sampling::at(1.0)
        };
        self.find_ignored_parameters(sampling, hot)?;
        self.check_that_samples_vary(hot)?;
        self.find_batch(hot, n)
    }

    /// Tries each parameter at its extreme, where it leaves one token to choose.
    fn find_ignored_parameters(&mut self, sampling: Sampling, hot: Sampling) -> Result<(), Error> {
        self.check_parameter("temperature", Sampling::GREEDY)?;
        if sampling.top_p < 1.0 {
            self.check_parameter("top_p", Sampling { top_p: 1e-4, ..hot })?;
        }
        // These matter even when they are off, since a server may have defaults of its own.
        let top_k = Some(1);
        self.check_parameter("top_k", Sampling { top_k, ..hot })?;
        self.check_parameter("min_p", Sampling { min_p: 1.0, ..hot })
    }

    /// If the answers all differ even at the parameter's `extreme`, the server ignores it.
    fn check_parameter(&mut self, name: &'static str, extreme: Sampling) -> Result<(), Error> {
        if self.not_applied().contains(&name) {
            return Ok(());
        }
        if self.count_distinct_answers(extreme)? == Some(SEEDS) {
            self.warn(&format!("the server ignores {name}: its own value applies"));
            self.ignored.push(name);
        }
        Ok(())
    }

    fn check_that_samples_vary(&self, hot: Sampling) -> Result<(), Error> {
        if self.count_distinct_answers(hot)? == Some(1) {
            self.warn(
                "the server gave one answer to three seeds at a high temperature: \
                 samples may be copies",
            );
        }
        Ok(())
    }

    /// Asks one question with each seed. It gives `None` if the server objects to `sampling`, or
    /// shows nothing of what the model wrote.
    fn count_distinct_answers(&self, sampling: Sampling) -> Result<Option<usize>, Error> {
        let mut request = self.open_question(sampling);
        let mut answers = Vec::new();
        for seed in 1..=SEEDS {
            request.seed = seed as u32;
            match self.ask(&request, 1) {
                Ok(drawn) => answers.extend(drawn.into_iter().take(1)),
                Err(error) if error.objection().is_some() => return Ok(None),
                Err(error) => return Err(error),
            }
        }
        Ok(count_distinct(&answers))
    }

    /// Finds how many of `n` samples one request can bring, each with a seed of its own.
    fn find_batch(&mut self, sampling: Sampling, n: usize) -> Result<(), Error> {
        let wanted = n.clamp(1, MAX_BATCH);
        let answers = self.largest_batch(sampling, wanted)?;
        self.batch = answers.len().clamp(1, wanted);

        if self.batch > 1 && sampling.temperature > 0.0 && count_distinct(&answers) == Some(1) {
            self.warn(
                "the choices of one request are copies, as if they had one seed: \
                 asking for 1 at a time",
            );
            self.batch = 1;
        } else if self.batch < wanted {
            self.warn(&format!(
                "the server does not take n = {wanted}: asking for {} at a time",
                self.batch
            ));
        }
        Ok(())
    }

    /// The answers to the largest request for several choices that the server takes, if any.
    fn largest_batch(&self, sampling: Sampling, wanted: usize) -> Result<Vec<Choice>, Error> {
        let request = self.open_question(sampling);
        let mut batch = wanted;
        while batch > 1 {
            match self.ask(&request, batch) {
                // The next try is the largest power of two below this one.
                Err(error) if error.objection().is_some() => batch = batch.next_power_of_two() / 2,
                result => return result,
            }
        }
        Ok(Vec::new())
    }
}

/// It gives `None` if all that the model wrote is reasoning that the server hides.
fn count_distinct(answers: &[Choice]) -> Option<usize> {
    let is_hidden = |answer: &Choice| answer.is_only_reasoning && answer.reasoning.is_empty();
    if answers.iter().all(is_hidden) {
        return None;
    }
    let mut distinct = HashSet::new();
    for answer in answers {
        distinct.insert((&answer.reasoning, &answer.text));
    }
    Some(distinct.len())
}
