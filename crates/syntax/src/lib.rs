//! Reads and changes code: operator sites, families of bug, names, comments and cut points.
//!
//! [`Syntax`] has what every language can do, and the free functions here are Python's. [`braces`]
//! serves the other languages, each of which is a table. [`java`] has what LIBRO needs.
//!
//! A [`Source`] is a program that tree-sitter has parsed. A grammar accepts more than its language
//! does, and rejects a little that is valid. So it only locates things, and the compiler decides
//! what is valid. Where no tree is needed, tokens are far faster.
//!
//! All offsets are in bytes.

pub mod braces;
mod brackets;
mod chance;
mod comments;
mod definitions;
mod families;
mod imports;
mod indentation;
pub mod java;
mod language;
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

pub use chance::{chance_in, may_depend_on_addresses};
pub use definitions::{Definition, code_of_test};
pub use families::{Edit, Family, VariableSwap};
pub use imports::imported_modules;
pub use indentation::{Indent, indents, open_blocks, reindent};
pub use language::Syntax;
pub use lexer::{Token, TokenKind, names_in, tokens};
pub use lines::{line_and_column, line_ends, line_start};
pub use literal::string_literal;
pub use names::is_built_in;
pub use open_ends::{ProbedBlocks, with_probes};
pub use operator::{Operator, Site};
pub use statement_lines::statement_lines;
pub use tree::Source;

/// A hash of the source of this crate, for the keys of the verdict cache.
pub const SOURCE_HASH: &str = env!("SOURCE_HASH");
