use tree_sitter::{Node, Parser, Tree};

/// A parsed program.
pub struct Source<'a> {
    pub(crate) text: &'a str,
    tree: Option<Tree>,
}

impl<'a> Source<'a> {
    pub fn parse(text: &'a str) -> Self {
        let mut parser = Parser::new();
        let language = tree_sitter_python::LANGUAGE.into();
        let tree = parser
            .set_language(&language)
            .ok()
            .and_then(|()| parser.parse(text, None));
        Self { text, tree }
    }

    /// Whether the grammar stumbled, in which case some sites may be missed.
    pub fn has_error(&self) -> bool {
        self.tree
            .as_ref()
            .is_none_or(|tree| tree.root_node().has_error())
    }

    /// The offset of the header of the last top-level function called `name`.
    pub fn function_start(&self, name: &str) -> Option<usize> {
        self.functions()
            .filter(|&(found, _)| found == name)
            .map(|(_, start)| start)
            .last()
    }

    /// The names of the top-level functions.
    pub fn function_names(&self) -> Vec<&'a str> {
        self.functions().map(|(name, _)| name).collect()
    }

    fn functions(&self) -> impl Iterator<Item = (&'a str, usize)> {
        let nodes = self.tree.iter().flat_map(|tree| children(tree.root_node()));
        let nodes = nodes.map(|node| node.child_by_field_name("definition").unwrap_or(node));
        let functions = nodes.filter(|node| node.kind() == "function_definition");
        functions.filter_map(|node| {
            Some((
                self.text_of(node.child_by_field_name("name")?),
                node.start_byte(),
            ))
        })
    }

    pub(crate) fn text_of(&self, node: Node<'_>) -> &'a str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }

    /// Every node, each before its children. There is no recursion, so depth cannot overflow the stack.
    pub(crate) fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        let mut cursor = self.tree.as_ref().map(Tree::walk);
        std::iter::from_fn(move || {
            let walk = cursor.as_mut()?;
            let node = walk.node();
            if !walk.goto_first_child() {
                while !walk.goto_next_sibling() {
                    if !walk.goto_parent() {
                        cursor = None;
                        break;
                    }
                }
            }
            Some(node)
        })
    }
}

pub(crate) fn children(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    node.children(&mut node.walk())
        .collect::<Vec<_>>()
        .into_iter()
}
