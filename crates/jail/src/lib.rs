//! Confines a process, and tells how it ended. It knows no language.
//!
//! A [`Jail`] starts commands under Landlock, seccomp and the kernel's limits. What a process may
//! do is decided in `confine.rs`, `ruleset.rs` and `filter.rs`. A [`RunWatch`] says when a run has
//! used up its [`Limits`]. [`run_undisturbed`] and [`room`] keep what the machine does to a run
//! from being taken for the program's doing. [`Errands`] are what we do for it in its own folder.
//! A server that gets `namespaces.rs` may do more, and an [`Inventory`] undoes what its runs leave.

#[cfg(not(all(
    target_os = "linux",
    any(target_arch = "x86_64", target_arch = "aarch64")
)))]
compile_error!("bugsmith's sandbox needs Linux on x86-64 or AArch64");

mod confine;
mod entry;
mod errands;
mod error;
mod exit;
mod filter;
mod interference;
mod inventory;
mod jail;
mod leader;
mod limits;
mod log;
pub mod memory_file;
mod namespaces;
mod process;
mod protection;
pub mod room;
mod ruleset;
mod view;
mod warden;
mod watch;

pub use confine::{ResourceLimit, within_hard_limit};
pub use errands::Errands;
pub use error::{Error, fault};
pub use exit::Exit;
pub use filter::{Calls, ChildFilter, PLACEHOLDER};
pub use interference::run_undisturbed;
pub use inventory::Inventory;
pub use jail::{Jail, Permit, Restrictions, set_environment};
pub use leader::Leader;
pub use limits::Limits;
pub use log::{readable_size, readable_time};
pub use process::{Answer, AnswerFinder, Process, draw_token, last_lines};
pub use protection::{NAMESPACES, Protection, SECCOMP};
pub use view::OWN_FOLDER;
pub use warden::Warden;
pub use watch::{RunWatch, TICK, Watch, cpu_time, resident_memory};

/// A hash of the source of this crate, for the keys of the verdict cache.
pub const SOURCE_HASH: &str = env!("SOURCE_HASH");
