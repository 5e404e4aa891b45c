//! Reads a contest statement's input format and constraints, and draws inputs within them.
//!
//! ```
//! use bugsmith_testgen::{Description, Drawer, Hints, Wording};
//!
//! let mut wording = Wording::default();
//! wording.formats = vec!["N\nA_1 ... A_N".to_owned()];
//! wording.constraints = vec![r"1 \leq N, A_i \leq 9".to_owned(), "A_i are distinct.".to_owned()];
//!
//! let description = Description::read(&wording)?;
//! assert!(description.check("2\n7 3\n").is_ok());
//! assert!(description.check("2\n7 7\n").is_err());
//!
//! for input in Drawer::new(&description, &Hints::default(), 0).take(10) {
//!     description.check(&input)?;
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! An input outside the constraints would make a right program look wrong. So one sentence that is
//! not understood stops the reading. Where a sentence is simplified, it is only ever made stricter.
//!
//! `read` turns words into a [`Description`], which is a `format` and a list of `rule`s. `check`
//! holds an input against those, and `draw` makes inputs. A [`Promise`] about the answer is left to
//! whoever runs them.

mod check;
mod content;
mod description;
mod draw;
mod expression;
mod format;
mod interval;
mod obstacle;
mod promise;
mod read;
mod rule;
mod values;
mod variable;
mod write;

pub use check::Violation;
pub use description::Description;
pub use draw::{Drawer, Hints, Size, Slide};
pub use obstacle::Obstacle;
pub use promise::Promise;
pub use read::Wording;
