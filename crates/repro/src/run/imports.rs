//! Finds the imports that a candidate needs in its host.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::candidate::Candidate;
use super::host::Host;
use super::project::Source;
use super::syntax;

const JDK: &str = include_str!("jdk_classes.txt");
const JUNIT4: &str = "org.junit.Assert";
const JUNIT5: &str = "org.junit.jupiter.api.Assertions";
/// What both of those have.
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
pub(super) struct Index {
    main: HashMap<String, Vec<String>>,
    tests: HashMap<String, Vec<String>>,
    imported: HashMap<String, BTreeMap<String, usize>>,
}

impl Index {
    pub(super) fn new(main: &[Source], tests: &[Source]) -> Self {
        let classes = |sources: &[Source]| {
            let mut classes = HashMap::<_, Vec<_>>::new();
            for source in sources {
                let name = source.class_name();
                classes
                    .entry(name.to_owned())
                    .or_default()
                    .push(format!("{}.{name}", source.package()));
            }
            classes
        };
        let mut imported = HashMap::<_, BTreeMap<_, _>>::new();
        for import in main
            .iter()
            .chain(tests)
            .flat_map(|source| source.text.lines().filter_map(syntax::import))
        {
            *imported
                .entry(split(&import).1.to_owned())
                .or_default()
                .entry(import)
                .or_default() += 1;
        }
        Self {
            main: classes(main),
            tests: classes(tests),
            imported,
        }
    }

    /// Sorted, and in the form of [`syntax::import`].
    pub(super) fn missing(&self, candidate: &Candidate, host: &Host<'_>) -> Vec<String> {
        let wanted = if candidate.repaired {
            self.repaired(candidate, host)
        } else {
            self.plain(candidate, host)
        };
        let is_covered = |import: &String| {
            let (owner, _) = split(import);
            owner.is_empty()
                || owner == host.package
                || [import, &format!("{owner}.*")]
                    .iter()
                    .any(|form| host.imports.contains(form))
        };
        wanted
            .into_iter()
            .filter(|import| !is_covered(import))
            .collect()
    }

    fn plain(&self, candidate: &Candidate, host: &Host<'_>) -> BTreeSet<String> {
        // As in the original, there is no dot before the name, so `ArrayList` hides `List`.
        let types = candidate
            .names
            .types
            .iter()
            .filter(|name| !host.imports.iter().any(|has| has.ends_with(*name)));
        let assertion = |name: &String| {
            self.most_imported(name)
                .unwrap_or_else(|| from_junit(name, host))
        };
        types
            .filter_map(|name| self.class(name))
            .chain(candidate.names.assertions.iter().map(assertion))
            .collect()
    }

    fn repaired(&self, candidate: &Candidate, host: &Host<'_>) -> BTreeSet<String> {
        let names = &candidate.names;
        let is_unknown = |name: &&String| {
            !names.declared.contains(*name)
                && !host.members.contains(name.as_str())
                && !host.imports.iter().any(|has| split(has).1 == *name)
        };
        let own = |name: &str| {
            candidate
                .imports
                .iter()
                .find(|import| split(import).1 == name)
                .cloned()
        };
        let class = |name: &String| {
            let helper = || self.tests.get(name)?.first().cloned();
            match jdk_class(name) {
                Some(class) if split(&class).0 == "java.lang" => own(name),
                // A model guesses at the project's packages, so its own imports count only for what is not there.
                jdk if self.main.contains_key(name) => self.class(name).or(jdk),
                jdk => own(name)
                    .or_else(|| self.most_imported(name))
                    .or(jdk)
                    .or_else(helper),
            }
        };
        let method = |name: &String| {
            if COMMON_ASSERTIONS.contains(&name.as_str()) {
                return Some(from_junit(name, host));
            }
            let by_default = || {
                names
                    .assertions
                    .contains(name)
                    .then(|| from_junit(name, host))
            };
            own(name)
                .or_else(|| self.most_imported(name))
                .or_else(by_default)
        };
        let types = names
            .types
            .union(&names.other_types)
            .filter(is_unknown)
            .filter_map(class);
        types
            .chain(names.calls.iter().filter(is_unknown).filter_map(method))
            .collect()
    }

    fn class(&self, name: &str) -> Option<String> {
        match self.main.get(name).map_or(&[][..], Vec::as_slice) {
            [only] => Some(only.clone()),
            several => self
                .most_imported(name)
                .or_else(|| several.first().cloned()),
        }
    }

    fn most_imported(&self, name: &str) -> Option<String> {
        self.imported
            .get(name)?
            .iter()
            .min_by_key(|(_, count)| Reverse(**count))
            .map(|(import, _)| import.clone())
    }
}

/// What comes before the last dot, and after it.
fn split(import: &str) -> (&str, &str) {
    import.rsplit_once('.').unwrap_or(("", import))
}

/// A JUnit 3 class inherits its assertions, and JUnit 4 may not be there to import from.
fn from_junit(name: &str, host: &Host<'_>) -> String {
    match (host.uses_annotations(), host.uses_junit5()) {
        (false, _) => name.to_owned(),
        (true, false) => format!("static {JUNIT4}.{name}"),
        (true, true) => format!("static {JUNIT5}.{name}"),
    }
}

fn jdk_class(name: &str) -> Option<String> {
    let mut lines = JDK
        .lines()
        .filter(|line| !line.starts_with('#'))
        .filter_map(|line| line.split_once(' '));
    lines
        .find(|(_, classes)| classes.split(' ').any(|class| class == name))
        .map(|(package, _)| format!("{package}.{name}"))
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
        Index::new(&main, &tests).missing(&candidate.unwrap(), &Host::new(&tests[0]).unwrap())
    }

    #[test]
    fn repairs_add_the_jdk_and_test_helpers() {
        let host = "package t;\nimport java.util.ArrayList;\nclass T { @Test void a() {} }";
        let sample = "void testA() { Only a; Twice b; Near c; List<String> d; Duration e; Helper f; fail(); }";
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
        let needs = |host| missing(host, Candidate::plain("void testA() { assertTrue(true); }"));
        assert_eq!(
            needs("import org.junit.jupiter.api.*;\nclass T { @Test int a; }"),
            [format!("static {JUNIT5}.assertTrue")]
        );
        assert!(needs("import static org.junit.Assert.*;\nclass T { @Test int a; }").is_empty());
        assert!(needs("class T extends TestCase {}").is_empty());
    }
}
