//! A blocking client for OpenAI-compatible model servers.
//!
//! [`Client::connect`] probes a [`Server`], and [`Client::sample`] then draws `n` samples of a
//! [`Request`]. A request is made again after a temporary fault, and each fallback is a warning.
//! For concurrency, share a client among threads.

mod choice;
mod client;
mod endpoint;
mod error;
mod likelihood;
mod probe;
mod reply;
mod request;
mod response;
mod server;
mod shortening;
mod transport;

pub use choice::{Choice, Finish};
pub use client::Client;
pub use error::Error;
pub use likelihood::{Scorer, Scoring, TokenGap};
pub use reply::content_of;
pub use request::{Api, Message, Prompt, Request, Sampling};
pub use server::Server;
