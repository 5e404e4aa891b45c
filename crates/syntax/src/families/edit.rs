//! A change of a program, and the ways in which a rule makes one.

use std::ops::Range;

use tree_sitter::Node;

use crate::tree::Source;

/// One change of a program. The result may not compile, which is for the compiler to decide.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Edit {
    /// The bytes of the program that are replaced.
    pub range: Range<usize>,
    /// The text that takes their place. It is empty for a removal.
    pub replacement: String,
}

impl Edit {
    pub(super) fn replace(node: Node<'_>, replacement: impl Into<String>) -> Self {
        Self {
            range: node.byte_range(),
            replacement: replacement.into(),
        }
    }

    pub(super) fn remove(range: Range<usize>) -> Self {
        Self {
            range,
            replacement: String::new(),
        }
    }

    /// Removes `node` and the white space before it, so that no blank line or gap is left.
    pub(super) fn remove_with_leading_space(source: &Source<'_>, node: Node<'_>) -> Self {
        let before = source.text[..node.start_byte()].trim_end();
        Self::remove(before.len()..node.end_byte())
    }
}
