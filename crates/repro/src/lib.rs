//! Tries candidates on a Java project. Each is injected into one of the project's test classes, its
//! *host*, and is then compiled and run in the sandbox.
//!
//! Candidates come from a model that is asked with a [`Template`], or from [`read_samples`].
//! [`Trial::prepare`] builds a [`Project`] once, and [`Trial::run`] gives each candidate an
//! outcome. `Err` means that no candidate could be tried; whatever a candidate does is its outcome.

mod build_tool;
mod candidate;
mod command;
mod command_output;
mod compiler;
mod copy;
mod direct;
mod draft;
mod engine;
mod error;
mod events;
mod host;
mod imports;
mod inject;
mod libraries;
mod member;
mod names;
mod project;
mod prompt;
mod roots;
mod runner;
mod samples;
mod settings;
mod source;
mod trial;
mod verdict;

pub use bugsmith_java::Jdk;
pub use error::Error;
pub use project::{Fixed, Project};
pub use prompt::Template;
pub use roots::Roots;
pub use samples::read_samples;
pub use settings::Settings;
pub use trial::{Trial, Tried};
