//! Python's syntax: operator sites, families of bug, names, comments and cut points. [`java`] has
//! Java's tokens and tree.
//!
//! A [`Source`] is a program that tree-sitter has parsed. Its grammar accepts more than CPython
//! does, and rejects a little that CPython accepts. So it only locates things, and CPython's
//! `compile` decides what is valid. Where no tree is needed, [`tokens`] is far faster.
//!
//! All offsets are in bytes.

mod brackets;
mod chance;
mod comments;
mod definitions;
mod families;
mod imports;
mod indentation;
pub mod java;
mod lexer;
mod lines;
mod literal;
mod names;
mod open_ends;
mod operator;
mod statement_lines;
mod statements;
#[cfg(test)]
mod testing;
mod tree;

pub use brackets::{closing_brackets, only_closes};
pub use chance::{chance_in, may_depend_on_addresses};
pub use comments::without_comments;
pub use definitions::{Definition, code_of_test};
pub use families::{Edit, Family, VariableSwap};
pub use imports::imported_modules;
pub use indentation::{Indent, indents, open_blocks, reindent};
pub use lexer::{Token, TokenKind, names_in, tokens};
pub use lines::{line_and_column, line_ends, line_start, without_blank_lines};
pub use literal::string_literal;
pub use names::is_built_in;
pub use open_ends::{ProbedBlocks, with_probes};
pub use operator::{Operator, Site};
pub use statement_lines::statement_lines;
pub use statements::code_tokens;
pub use tree::Source;

/// A hash of the source of this crate, for the keys of the verdict cache.
pub const SOURCE_HASH: &str = env!("SOURCE_HASH");
