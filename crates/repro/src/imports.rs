//! Finds the imports that a candidate needs in its host.
//!
//! An import is written as [`java::imports`] gives it: `java.util.List`, or
//! `static org.junit.Assert.fail`.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use bugsmith_syntax::java;

use crate::candidate::Candidate;
use crate::host::Host;
use crate::source::Source;

/// Each line is a package and some of its classes, with spaces between them.
const JDK_CLASSES: &str = include_str!("jdk_classes.txt");
const JUNIT4: &str = "org.junit.Assert";
const JUNIT5: &str = "org.junit.jupiter.api.Assertions";
/// The assertions that both of those classes have.
const COMMON_ASSERTIONS: [&str; 11] = [
    "assertArrayEquals",
    "assertEquals",
    "assertFalse",
    "assertNotEquals",
    "assertNotNull",
    "assertNotSame",
    "assertNull",
    "assertSame",
    "assertThrows",
    "assertTrue",
    "fail",
];

/// What a project declares and imports, by simple name.
pub(crate) struct ImportIndex {
    /// The full names of the main classes.
    main_classes: HashMap<String, Vec<String>>,
    /// The full names of the classes among the tests.
    test_classes: HashMap<String, Vec<String>>,
    /// The project's imports, with how often each occurs.
    import_counts: HashMap<String, BTreeMap<String, usize>>,
}

impl ImportIndex {
    pub(crate) fn new(main: &[Source], tests: &[Source]) -> Self {
        let mut import_counts: HashMap<String, BTreeMap<String, usize>> = HashMap::new();
        for source in main.iter().chain(tests) {
            for import in java::imports(&source.text) {
                let name = simple_name(&import).to_owned();
                let counts = import_counts.entry(name).or_default();
                *counts.entry(import).or_default() += 1;
            }
        }
        Self {
            main_classes: classes_by_simple_name(main),
            test_classes: classes_by_simple_name(tests),
            import_counts,
        }
    }

    /// The imports that must be added to the host for the candidate, sorted.
    pub(crate) fn missing(&self, candidate: &Candidate, host: &Host<'_>) -> Vec<String> {
        let wanted = if candidate.is_repaired {
            self.wanted_with_repairs(candidate, host)
        } else {
            self.wanted_by_original(candidate, host)
        };
        wanted
            .into_iter()
            .filter(|import| !is_covered(import, host))
            .collect()
    }

    fn wanted_by_original(&self, candidate: &Candidate, host: &Host<'_>) -> BTreeSet<String> {
        let mut wanted = BTreeSet::new();
        for name in &candidate.names.types {
            // As in the original, no dot is required before the name, so `ArrayList` hides `List`.
            let is_imported = host.imports.iter().any(|import| import.ends_with(name));
            if !is_imported && let Some(import) = self.project_class(name) {
                wanted.insert(import);
            }
        }
        for name in &candidate.names.assertions {
            let import = self.most_imported(name);
            wanted.insert(import.unwrap_or_else(|| junit_assertion(name, host)));
        }
        wanted
    }

    fn wanted_with_repairs(&self, candidate: &Candidate, host: &Host<'_>) -> BTreeSet<String> {
        let names = &candidate.names;
        let mut wanted = BTreeSet::new();
        for name in names.types.union(&names.other_types) {
            if !is_in_scope(name, candidate, host)
                && let Some(import) = self.import_for_type(name, candidate)
            {
                wanted.insert(import);
            }
        }
        for name in &names.unqualified_calls {
            if !is_in_scope(name, candidate, host)
                && let Some(import) = self.import_for_call(name, candidate, host)
            {
                wanted.insert(import);
            }
        }
        wanted
    }

    fn import_for_type(&self, name: &str, candidate: &Candidate) -> Option<String> {
        let jdk_class = jdk_class(name);
        if jdk_class.as_deref().map(owner) == Some("java.lang") {
            return own_import(name, candidate);
        }
        // A model guesses at the project's packages, so its imports count only for other classes.
        if self.main_classes.contains_key(name) {
            return self.project_class(name).or(jdk_class);
        }
        own_import(name, candidate)
            .or_else(|| self.most_imported(name))
            .or(jdk_class)
            .or_else(|| self.test_class(name))
    }

    fn import_for_call(
        &self,
        name: &str,
        candidate: &Candidate,
        host: &Host<'_>,
    ) -> Option<String> {
        if COMMON_ASSERTIONS.contains(&name) {
            return Some(junit_assertion(name, host));
        }
        if let Some(import) = own_import(name, candidate).or_else(|| self.most_imported(name)) {
            return Some(import);
        }
        if candidate.names.assertions.contains(name) {
            return Some(junit_assertion(name, host));
        }
        None
    }

    /// The only main class of this name, or else what the project imports most often under it, or
    /// else the first of several main classes.
    fn project_class(&self, name: &str) -> Option<String> {
        let classes = self.main_classes.get(name);
        if let Some(classes) = classes
            && let [only] = classes.as_slice()
        {
            return Some(only.clone());
        }
        if let Some(import) = self.most_imported(name) {
            return Some(import);
        }
        classes?.first().cloned()
    }

    fn test_class(&self, name: &str) -> Option<String> {
        self.test_classes.get(name)?.first().cloned()
    }

    /// The project's most frequent import of this name. Among equals, the first in sorted order.
    fn most_imported(&self, name: &str) -> Option<String> {
        let counts = self.import_counts.get(name)?;
        // `max_by_key` would give the last among equals.
        let (import, _) = counts.iter().min_by_key(|(_, count)| Reverse(**count))?;
        Some(import.clone())
    }
}

fn classes_by_simple_name(sources: &[Source]) -> HashMap<String, Vec<String>> {
    let mut classes: HashMap<String, Vec<String>> = HashMap::new();
    for source in sources {
        let name = source.class_name();
        let full_name = format!("{}.{name}", source.package());
        classes.entry(name.to_owned()).or_default().push(full_name);
    }
    classes
}

/// Whether the host can do without the import.
fn is_covered(import: &str, host: &Host<'_>) -> bool {
    let owner = owner(import);
    if owner.is_empty() || owner == host.package {
        return true;
    }
    let wildcard = format!("{owner}.*");
    host.imports
        .iter()
        .any(|present| present == import || *present == wildcard)
}

/// Whether the candidate declares the name, or the host declares or imports it.
fn is_in_scope(name: &str, candidate: &Candidate, host: &Host<'_>) -> bool {
    candidate.names.declared.contains(name)
        || host.members.contains(name)
        || host
            .imports
            .iter()
            .any(|import| simple_name(import) == name)
}

/// The import of this name that the model wrote itself.
fn own_import(name: &str, candidate: &Candidate) -> Option<String> {
    let mut imports = candidate.imports.iter();
    imports.find(|import| simple_name(import) == name).cloned()
}

/// The import of an assertion from the host's version of JUnit.
fn junit_assertion(name: &str, host: &Host<'_>) -> String {
    // A JUnit 3 class inherits its assertions, and JUnit 4 may not be there to import from. A bare
    // name has no owner, and so is never imported.
    if !host.uses_annotations() {
        return name.to_owned();
    }
    let class = if host.uses_junit5() { JUNIT5 } else { JUNIT4 };
    format!("static {class}.{name}")
}

/// The full name of the JDK's class of this name.
fn jdk_class(name: &str) -> Option<String> {
    for line in JDK_CLASSES.lines() {
        if !line.starts_with('#')
            && let Some((package, classes)) = line.split_once(' ')
            && classes.split(' ').any(|class| class == name)
        {
            return Some(format!("{package}.{name}"));
        }
    }
    None
}

/// What comes before the last dot of an import. It is empty if there is no dot.
fn owner(import: &str) -> &str {
    match import.rsplit_once('.') {
        Some((owner, _)) => owner,
        None => "",
    }
}

/// What comes after the last dot of an import.
fn simple_name(import: &str) -> &str {
    import.rsplit('.').next().unwrap_or(import)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn missing(host: &str, candidate: Option<Candidate>) -> Vec<String> {
        let main = [
            Source::of("a/Only.java", "package a;\nimport java.util.List;"),
            Source::of("a/Twice.java", "package a;"),
            Source::of("b/Twice.java", "package b;"),
            Source::of("t/Near.java", "package t;\nimport b.Twice;"),
        ];
        let tests = [
            Source::of("t/T.java", host),
            Source::of("u/Helper.java", "package u;"),
        ];
        let host = Host::new(&tests[0]).unwrap();
        ImportIndex::new(&main, &tests).missing(&candidate.unwrap(), &host)
    }

    #[test]
    fn repairs_add_the_jdk_and_test_helpers() {
        let host = "package t;\nimport java.util.ArrayList;\nclass T { @Test void a() {} }";
        let sample = "void testA() { \
            Only a; Twice b; Near c; List<String> d; Duration e; Helper f; fail(); }";
        assert_eq!(
            missing(host, Candidate::plain(sample)),
            ["a.Only", "b.Twice", "static org.junit.Assert.fail"]
        );
        let more = [
            "a.Only",
            "b.Twice",
            "java.time.Duration",
            "java.util.List",
            "static org.junit.Assert.fail",
            "u.Helper",
        ];
        assert_eq!(missing(host, Candidate::repaired(sample)), more);
    }

    #[test]
    fn assertions_come_from_the_hosts_junit() {
        let sample = "void testA() { assertTrue(true); }";
        let junit5 = "import org.junit.jupiter.api.*;\nclass T { @Test int a; }";
        let junit4 = "import static org.junit.Assert.*;\nclass T { @Test int a; }";
        let junit3 = "class T extends TestCase {}";
        assert_eq!(
            missing(junit5, Candidate::plain(sample)),
            [format!("static {JUNIT5}.assertTrue")]
        );
        assert!(missing(junit4, Candidate::plain(sample)).is_empty());
        assert!(missing(junit3, Candidate::plain(sample)).is_empty());
    }
}
