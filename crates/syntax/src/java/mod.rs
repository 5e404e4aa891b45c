//! Java's tokens and syntax tree.

mod lexer;
mod tree;

pub use lexer::{token_ranges, tokens, trimmed};
pub use tree::{child, children, declared_name, descendants, imports, parse, text};
