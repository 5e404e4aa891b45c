//! Parses a program with tree-sitter, and walks its nodes.

use tree_sitter::{Node, Parser, Tree, TreeCursor};

use crate::braces::Table;

/// A parsed program.
pub struct Source<'a> {
    pub(crate) text: &'a str,
    /// Python has none.
    pub(crate) table: Option<&'static Table>,
    /// There is none only if the parser itself failed. Invalid code still gives a tree.
    tree: Option<Tree>,
}

/// A function or a class at the top level of a program.
struct TopLevel<'a> {
    name: &'a str,
    /// The offset of its header, which comes after any decorators.
    start: usize,
}

impl<'a> Source<'a> {
    /// Parses any text as Python. [`has_error`](Self::has_error) tells whether all of it was understood.
    pub fn parse(text: &'a str) -> Self {
        Self::with_table(text, None)
    }

    pub(crate) fn with_table(text: &'a str, table: Option<&'static Table>) -> Self {
        let grammar = match table {
            Some(table) => (table.grammar)(),
            None => tree_sitter_python::LANGUAGE.into(),
        };
        let mut parser = Parser::new();
        let tree = match parser.set_language(&grammar) {
            Ok(()) => parser.parse(text, None),
            Err(_) => None,
        };
        Self { text, table, tree }
    }

    /// Whether the grammar failed on some part of the text, in which case sites may be missed.
    pub fn has_error(&self) -> bool {
        match &self.tree {
            Some(tree) => tree.root_node().has_error(),
            None => true,
        }
    }

    /// The offset of the header of the last top-level function called `name`.
    pub fn function_start(&self, name: &str) -> Option<usize> {
        if let Some(table) = self.table {
            return Some(table.function(self.text, name)?.range.start);
        }
        let functions = self.functions();
        let function = functions.iter().rfind(|function| function.name == name)?;
        Some(function.start)
    }

    /// The names of the top-level functions.
    pub fn function_names(&self) -> Vec<&'a str> {
        self.functions()
            .into_iter()
            .map(|function| function.name)
            .collect()
    }

    /// The names of the top-level classes.
    pub fn class_names(&self) -> Vec<&'a str> {
        let classes = self.top_level("class_definition");
        classes.into_iter().map(|class| class.name).collect()
    }

    fn functions(&self) -> Vec<TopLevel<'a>> {
        self.top_level("function_definition")
    }

    fn top_level(&self, kind: &str) -> Vec<TopLevel<'a>> {
        let Some(tree) = &self.tree else {
            return Vec::new();
        };

        let mut found = Vec::new();
        for statement in children(tree.root_node()) {
            // A decorated definition is wrapped in a node that also holds its decorators.
            let node = statement
                .child_by_field_name("definition")
                .unwrap_or(statement);
            if node.kind() == kind
                && let Some(name) = node.child_by_field_name("name")
            {
                found.push(TopLevel {
                    name: self.text_of(name),
                    start: node.start_byte(),
                });
            }
        }
        found
    }

    pub(crate) fn text_of(&self, node: Node<'_>) -> &'a str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }

    /// Every node, each before its children.
    pub(crate) fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        Nodes {
            cursor: self.tree.as_ref().map(Tree::walk),
        }
    }
}

/// A walk over a tree. It uses no recursion, so a deep tree cannot overflow the stack.
struct Nodes<'tree> {
    /// It points at the next node, and is gone when the walk is over.
    cursor: Option<TreeCursor<'tree>>,
}

impl<'tree> Iterator for Nodes<'tree> {
    type Item = Node<'tree>;

    fn next(&mut self) -> Option<Node<'tree>> {
        let cursor = self.cursor.as_mut()?;
        let node = cursor.node();
        if !goto_next_node(cursor) {
            self.cursor = None;
        }
        Some(node)
    }
}

/// Moves to the first child, or else to the next sibling of the node or of its nearest ancestor
/// that has one. Returns whether there was such a node.
fn goto_next_node(cursor: &mut TreeCursor<'_>) -> bool {
    if cursor.goto_first_child() {
        return true;
    }
    while !cursor.goto_next_sibling() {
        if !cursor.goto_parent() {
            return false;
        }
    }
    true
}

/// All children of `node`. Those that tree-sitter calls unnamed are keywords, operators and
/// punctuation, and their kind is their text.
pub(crate) fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.children(&mut node.walk()).collect()
}
