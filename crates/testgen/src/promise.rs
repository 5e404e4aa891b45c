//! What a statement promises of the answer. No input can be held against that before it is run.

use crate::interval::Interval;

/// A promise about the answer, with the sentence that makes it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Promise {
    pub sentence: String,
    pub(crate) kind: PromiseKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum PromiseKind {
    /// The answer has only such numbers.
    Within(Interval),
    NotEmpty,
    /// There is an answer. Only a program that fails or prints nothing can show that there is none.
    Exists,
}

impl Promise {
    pub fn is_of_existence(&self) -> bool {
        self.kind == PromiseKind::Exists
    }

    /// Whether an input with this `answer` keeps the promise, as far as the answer can show.
    pub fn is_kept_by(&self, answer: &str) -> bool {
        let mut words = answer.split_whitespace();
        match self.kind {
            PromiseKind::Within(bounds) => words.all(|word| {
                word.parse::<i128>()
                    .is_ok_and(|number| bounds.contains(number))
            }),
            PromiseKind::NotEmpty | PromiseKind::Exists => words.next().is_some(),
        }
    }
}
