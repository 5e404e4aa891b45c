//! Puts a candidate into its host.

use super::candidate::Candidate;
use super::host::Host;

pub(super) struct Injection<'a> {
    pub(super) host: &'a Host<'a>,
    pub(super) method: String,
    pub(super) imports: Vec<String>,
    /// The test as it was injected, not yet indented.
    pub(super) code: String,
    /// The host's new text.
    pub(super) text: String,
}

impl<'a> Injection<'a> {
    pub(super) fn new(
        candidate: &Candidate,
        host: &'a Host<'a>,
        imports: Vec<String>,
        throws: bool,
    ) -> Self {
        let annotate =
            host.uses_annotations() && !(candidate.repaired && candidate.method.is_annotated);
        let code = format!(
            "{}{}",
            if annotate { "@Test\n" } else { "" },
            candidate.render(throws)
        );
        let old = &host.source.text;
        let newline = if old.contains("\r\n") { "\r\n" } else { "\n" };

        let after_package = host.imports_at > 0 && !old[host.imports_at..].starts_with("import");
        let mut text = old[..host.imports_at].to_owned();
        for import in &imports {
            let (before, after) = if after_package {
                (newline, "")
            } else {
                ("", newline)
            };
            text.extend([before, "import ", import, ";", after]);
        }
        let body = &old[host.imports_at..host.closing_brace.max(host.imports_at)];
        text.push_str(body.trim_end_matches([' ', '\t']));
        text.push_str(newline);
        for line in code.lines() {
            text.extend([
                if line.is_empty() { "" } else { host.indent },
                line,
                newline,
            ]);
        }
        text.push_str(&old[host.imports_at + body.len()..]);
        Self {
            host,
            method: candidate.name(),
            imports,
            code,
            text,
        }
    }

    /// For `git apply` in the project's folder.
    pub(super) fn patch(&self) -> Vec<u8> {
        let source = self.host.source;
        // Git ends lines only at line feeds, and a name that holds a space at a tab.
        let [old, new] =
            [&source.text, &self.text].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
        let path = source.path.to_string_lossy();
        let header = format!(
            "--- a/{path}{0}\n+++ b/{path}{0}\n",
            if path.contains(' ') { "\t" } else { "" }
        );
        let diff = similar::TextDiff::configure()
            .newline_terminated(true)
            .diff_slices(&old, &new);
        [
            header.into_bytes(),
            source.encode(&diff.unified_diff().to_string()),
        ]
        .concat()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::run::project::Source;

    fn inject(host: &str) -> (String, String) {
        let source = Source::of("T.java", host);
        let host = Host::new(&source).unwrap();
        let candidate = Candidate::plain("public void testA() {\n}").unwrap();
        let injection = Injection::new(&candidate, &host, vec!["a.B".to_owned()], false);
        (
            injection.text.clone(),
            String::from_utf8(injection.patch()).unwrap(),
        )
    }

    #[test]
    fn the_method_goes_last_in_the_class_named_like_the_file() {
        let (text, _) =
            inject("import c.D;\nclass T {\n  @Test void a() {}\n}\nclass U {}\n// }\n");
        let method = "  @Test\n  public void testAAutoGen() {\n  }\n";
        assert_eq!(
            text,
            format!(
                "import a.B;\nimport c.D;\nclass T {{\n  @Test void a() {{}}\n\n{method}}}\nclass U {{}}\n// }}\n"
            )
        );
    }

    #[test]
    fn a_patch_keeps_the_hosts_line_ends() {
        let (_, patch) = inject("package p;\r\nclass T {\r\n\tint a;\r\n}");
        let lines = " package p;\r\n+import a.B;\r\n class T {\r\n \tint a;\r\n+\r\n+\tpublic void testAAutoGen() {\r\n+\t}\r\n }";
        assert_eq!(
            patch,
            format!(
                "--- a/T.java\n+++ b/T.java\n@@ -1,4 +1,8 @@\n{lines}\n\\ No newline at end of file\n"
            )
        );
    }
}
