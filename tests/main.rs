//! End-to-end tests of the binary. They are one program, since each would otherwise be linked on its own.
#![cfg(test)]

mod build_fixeval;
mod build_humaneval;
mod fetch;
mod machine;
mod output_folder;
mod reference;
mod support;
