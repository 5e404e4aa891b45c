//! Makes a program of what a model wrote after a prefix: a continuation is trimmed, and the code of
//! a chat reply is put in its place. It also words the prompts and the stop strings that go with
//! that. [`repair`] does the same for a whole buggy program. `in_braces` has the part that differs
//! for Java, JavaScript and C++.

pub mod chat;
mod diff;
mod excerpt;
mod foreign;
mod future_imports;
mod gather;
mod in_braces;
mod in_file;
mod instance;

pub mod layout;
pub mod markdown;
mod marks;
mod merge;
mod needed;
pub mod removal;
pub mod repair;
pub mod stop;
mod trim;

pub use foreign::{ShownPrefix, is_chat_reply};
pub use instance::{InstanceToComplete, Parts, top_level_name};

pub use marks::{before_end_mark, find_fence, find_special_token};
pub use trim::trim;
