//! Scores a text's tokens by the likelihood gap: the probability of the likeliest token in a
//! position, less the token's own.
//!
//! The `scorer` makes the requests. A server may `echo` the whole text with its probabilities.
//! Otherwise it is asked for the `candidates` of one position after another, and its tokenizer or a
//! `guess` says where each token ends.

mod candidates;
mod echo;
mod guess;
mod scorer;

pub use candidates::TokenGap;
pub use scorer::{Scorer, Scoring};
