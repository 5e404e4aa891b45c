//! What two lists share at their start and at their end.

use bugsmith_syntax::Token;

/// How many items two lists share at their start, and how many of the rest at their end.
pub struct CommonEnds {
    pub at_start: usize,
    pub at_end: usize,
}

impl CommonEnds {
    pub fn of<T: PartialEq>(one: &[T], other: &[T]) -> Self {
        let forwards = one.iter().zip(other);
        let at_start = forwards.take_while(|(a, b)| a == b).count();

        let one_backwards = one[at_start..].iter().rev();
        let backwards = one_backwards.zip(other[at_start..].iter().rev());
        let at_end = backwards.take_while(|(a, b)| a == b).count();
        Self { at_start, at_end }
    }

    pub fn of_tokens(one: &[Token<'_>], other: &[Token<'_>]) -> Self {
        Self::of(&texts(one), &texts(other))
    }

    /// What is left of either list without the common ends.
    pub fn middle<'a, T>(&self, list: &'a [T]) -> &'a [T] {
        &list[self.at_start..list.len() - self.at_end]
    }
}

pub fn texts<'a>(tokens: &[Token<'a>]) -> Vec<&'a str> {
    tokens.iter().map(|token| token.text).collect()
}
