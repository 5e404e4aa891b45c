//! A blocking client for OpenAI-compatible model servers.
//!
//! [`Client::connect`] probes a [`Server`], and [`Client::sample`] then draws `n` samples of a [`Request`]. Passing
//! faults are retried, and each fallback is told to [`Server::warn`]. For concurrency, share a client among threads.

mod client;
mod error;
mod likelihood;
mod probe;
mod request;
mod transport;

pub use client::Client;
pub use error::Error;
pub use likelihood::{Scorer, Scoring, TokenGap};
pub use request::{Api, Choice, Finish, Message, Prompt, Request, Sampling};
pub use transport::Server;
