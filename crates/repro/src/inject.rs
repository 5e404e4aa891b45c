//! Puts a candidate into its host.

use crate::candidate::{Candidate, Throws};
use crate::host::Host;

/// A host with a candidate in it.
pub(crate) struct Injection<'a> {
    pub(crate) host: &'a Host<'a>,
    /// The name of the injected test.
    pub(crate) method: String,
    /// The imports that were added.
    pub(crate) imports: Vec<String>,
    /// The test as it was injected, but not yet indented.
    pub(crate) code: String,
    /// The host's new text.
    pub(crate) text: String,
}

impl<'a> Injection<'a> {
    pub(crate) fn new(
        candidate: &Candidate,
        host: &'a Host<'a>,
        imports: Vec<String>,
        throws: Throws,
    ) -> Self {
        let mut code = candidate.render(throws);
        // The original adds `@Test` even to a method that has it. Not doing so is a repair.
        let keeps_own_annotation = candidate.is_repaired && candidate.method.has_test_annotation;
        if host.uses_annotations() && !keeps_own_annotation {
            code.insert_str(0, "@Test\n");
        }

        let text = new_host_text(host, &imports, &code);
        Self {
            host,
            method: candidate.injected_name(),
            imports,
            code,
            text,
        }
    }

    /// The change to the host, for `git apply` in the project's folder.
    pub(crate) fn patch(&self) -> Vec<u8> {
        let source = self.host.source;
        // Git ends lines only at line feeds.
        let old_lines: Vec<&str> = source.text.split_inclusive('\n').collect();
        let new_lines: Vec<&str> = self.text.split_inclusive('\n').collect();
        let hunks = bugsmith_diffs::hunks(&old_lines, &new_lines, 3);

        // Git needs a tab to find the end of a name that holds a space.
        let path = source.path.to_string_lossy();
        let tab = if path.contains(' ') { "\t" } else { "" };
        let mut patch = format!("--- a/{path}{tab}\n+++ b/{path}{tab}\n").into_bytes();
        patch.extend(source.encode(&hunks));
        patch
    }
}

/// The host's text with the imports before its own, and with `code` at the end of its class.
fn new_host_text(host: &Host<'_>, imports: &[String], code: &str) -> String {
    let old = &host.source.text;
    let newline = if old.contains("\r\n") { "\r\n" } else { "\n" };
    let (head, rest) = old.split_at(host.imports_at);
    let (body, tail) = rest.split_at(host.closing_brace.saturating_sub(host.imports_at));

    let mut text = head.to_owned();
    // The place for imports is either at the start of a line, or at the end of the package's line.
    let follows_package = !head.is_empty() && !rest.starts_with("import");
    for import in imports {
        if follows_package {
            text.push_str(&format!("{newline}import {import};"));
        } else {
            text.push_str(&format!("import {import};{newline}"));
        }
    }

    text.push_str(body.trim_end_matches([' ', '\t']));
    text.push_str(newline);
    for line in code.lines() {
        if !line.is_empty() {
            text.push_str(host.indent);
        }
        text.push_str(line);
        text.push_str(newline);
    }
    text.push_str(tail);
    text
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Source;

    /// The host's new text, and the patch.
    fn inject(host: &str) -> (String, String) {
        let source = Source::of("T.java", host);
        let host = Host::new(&source).unwrap();
        let candidate = Candidate::plain("public void testA() {\n}").unwrap();
        let imports = vec!["a.B".to_owned()];
        let injection = Injection::new(&candidate, &host, imports, Throws::AsWritten);
        let patch = String::from_utf8(injection.patch()).unwrap();
        (injection.text, patch)
    }

    #[test]
    fn the_method_goes_last_in_the_class_named_like_the_file() {
        let (text, _) =
            inject("import c.D;\nclass T {\n  @Test void a() {}\n}\nclass U {}\n// }\n");
        let expected = concat!(
            "import a.B;\n",
            "import c.D;\n",
            "class T {\n",
            "  @Test void a() {}\n",
            "\n",
            "  @Test\n",
            "  public void testAAutoGen() {\n",
            "  }\n",
            "}\n",
            "class U {}\n",
            "// }\n",
        );
        assert_eq!(text, expected);
    }

    #[test]
    fn a_patch_keeps_the_hosts_line_ends() {
        let (_, patch) = inject("package p;\r\nclass T {\r\n\tint a;\r\n}");
        let expected = concat!(
            "--- a/T.java\n",
            "+++ b/T.java\n",
            "@@ -1,4 +1,8 @@\n",
            " package p;\r\n",
            "+import a.B;\r\n",
            " class T {\r\n",
            " \tint a;\r\n",
            "+\r\n",
            "+\tpublic void testAAutoGen() {\r\n",
            "+\t}\r\n",
            " }\n",
            "\\ No newline at end of file\n",
        );
        assert_eq!(patch, expected);
    }
}
