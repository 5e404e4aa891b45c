//! Python source through tree-sitter: operator sites, names, comments and cut points. Offsets are bytes.
//!
//! The grammar accepts more than CPython does and rejects a little that CPython accepts. So it only locates things,
//! and CPython's `compile` decides what is valid.

mod families;
mod lexer;
mod lines;
mod names;
mod operator;
mod tree;

pub use families::{Edit, Family};
pub use lexer::{Token, TokenKind, tokens, without_comments};
pub use lines::{line_and_column, line_ends, without_blank_lines};
pub use operator::{Operator, Site};
pub use tree::Source;
