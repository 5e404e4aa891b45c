//! Finds what can make two runs of one program differ: the clock, entropy and addresses.

use std::collections::{HashMap, HashSet};

use tree_sitter::Node;

use crate::tokens;
use crate::tree::{Source, children};

/// A program that imports none of these cannot name anything in the lists below.
const MODULES: [&str; 8] = [
    "time", "timeit", "datetime", "os", "random", "secrets", "uuid", "numpy",
];

/// These differ in every run, and so does everything inside them.
#[rustfmt::skip]
const ALWAYS: &[&str] = &[
    "time.time", "time.time_ns", "time.monotonic", "time.monotonic_ns", "time.perf_counter",
    "time.perf_counter_ns", "time.process_time", "time.process_time_ns", "time.thread_time",
    "time.thread_time_ns", "time.clock_gettime", "time.clock_gettime_ns", "timeit",
    "datetime.datetime.now", "datetime.datetime.utcnow", "datetime.datetime.today",
    "datetime.date.today", "os.times", "os.getpid", "os.urandom", "os.getrandom", "secrets",
    "uuid.uuid1", "uuid.uuid4", "random.SystemRandom",
];

/// These fall back on the clock or on entropy if they get fewer arguments than the number here.
#[rustfmt::skip]
const WITHOUT_AN_ARGUMENT: &[(&str, usize)] = &[
    ("time.localtime", 1), ("time.gmtime", 1), ("time.ctime", 1), ("time.asctime", 1),
    ("time.strftime", 2), ("random.seed", 1), ("random.Random", 1), ("numpy.random.seed", 1),
    ("numpy.random.default_rng", 1), ("numpy.random.RandomState", 1),
];

/// No name in those lists has more parts.
const MAX_NAME_PARTS: usize = 3;

/// The first source of the time or of entropy that `code` names, such as `time.time`.
///
/// The functions of `random` are none, since the sandbox seeds them.
pub fn chance_in(code: &str) -> Option<&'static str> {
    // Tests can be a megabyte of literals, which are parsed only if there is a need.
    if !may_import_chance(code) {
        return None;
    }

    let source = Source::parse(code);
    let imports = Imports::of(&source);
    for node in source.nodes() {
        let found = match node.kind() {
            "call" => imports.chance_in_call(&source, node),
            _ => None,
        };
        if let Some(name) = found.or_else(|| imports.chance_in_children(&source, node)) {
            return Some(name);
        }
    }
    None
}

/// Whether `code` uses `id`, or may hash objects that have no value but their address.
pub fn may_depend_on_addresses(code: &str) -> bool {
    let words: HashSet<&str> = tokens(code).map(|token| token.text).collect();
    let has_objects = words.contains("class") || words.contains("object");
    let hashes = ["set", "frozenset", "hash", "{"].map(|word| words.contains(word));
    words.contains("id") || (has_objects && hashes.contains(&true))
}

fn may_import_chance(code: &str) -> bool {
    for line in code.lines() {
        if !line.contains("import") {
            continue;
        }
        for token in tokens(line) {
            let is_harmless_numpy = token.text == "numpy" && !code.contains("random");
            if token.text == "__import__" || (MODULES.contains(&token.text) && !is_harmless_numpy) {
                return true;
            }
        }
    }
    false
}

/// What a program's imports bind, in whatever scope.
#[derive(Default)]
struct Imports<'a> {
    full_names: HashMap<&'a str, String>,
    /// The modules of `from module import *`.
    starred: Vec<&'a str>,
}

impl<'a> Imports<'a> {
    fn of(source: &Source<'a>) -> Self {
        let mut imports = Self::default();
        for node in source.nodes() {
            if matches!(node.kind(), "import_statement" | "import_from_statement") {
                imports.add(source, node);
            }
        }
        imports
    }

    fn add(&mut self, source: &Source<'a>, statement: Node<'_>) {
        let module = statement.child_by_field_name("module_name");
        let module = module.map(|node| source.text_of(node));
        let is_starred = source.text_of(statement).ends_with('*');
        if is_starred {
            self.starred.extend(module);
        }

        for item in statement.children_by_field_name("name", &mut statement.walk()) {
            let name = source.text_of(item.child_by_field_name("name").unwrap_or(item));
            let alias = item.child_by_field_name("alias");
            let alias = alias.map(|node| source.text_of(node));
            let (bound, full_name) = match (module, alias) {
                (Some(module), _) => (alias.unwrap_or(name), format!("{module}.{name}")),
                (None, Some(alias)) => (alias, name.to_owned()),
                // `import a.b` binds `a`.
                (None, None) => {
                    let package = name.split('.').next().unwrap_or(name);
                    (package, package.to_owned())
                }
            };
            self.full_names.insert(bound, full_name);
        }
    }

    /// Looks at the names that are used directly inside `node`.
    fn chance_in_children(&self, source: &Source<'_>, node: Node<'_>) -> Option<&'static str> {
        // To import a name is not yet to use it.
        if matches!(node.kind(), "dotted_name" | "aliased_import") {
            return None;
        }
        // In `a.time`, the word after the dot is no name of the program's.
        let attribute = node.child_by_field_name("attribute");
        for child in children(node) {
            if Some(child) == attribute {
                continue;
            }
            for meaning in self.meanings(source, child) {
                if let Some(name) = ALWAYS.iter().find(|name| is_within(&meaning, name)) {
                    return Some(name);
                }
            }
        }
        None
    }

    fn chance_in_call(&self, source: &Source<'_>, call: Node<'_>) -> Option<&'static str> {
        let meanings = self.meanings(source, call.child_by_field_name("function")?);
        let list = call.child_by_field_name("arguments")?;
        let arguments = list.named_children(&mut list.walk()).collect::<Vec<_>>();
        let given = arguments.iter().filter(|it| it.kind() != "none").count();

        for &(name, needed) in WITHOUT_AN_ARGUMENT {
            if given < needed && meanings.iter().any(|meaning| meaning == name) {
                return Some(name);
            }
        }
        None
    }

    /// The full names for which an expression such as `np.random.seed` may stand.
    fn meanings(&self, source: &Source<'_>, node: Node<'_>) -> Vec<String> {
        let mut first = node;
        let mut rest = String::new();
        for _ in 1..MAX_NAME_PARTS {
            if let Some(attribute) = first.child_by_field_name("attribute")
                && let Some(object) = first.child_by_field_name("object")
            {
                rest = format!(".{}{rest}", source.text_of(attribute));
                first = object;
            }
        }
        if let Some(module) = module_imported_by_call(source, first) {
            return vec![format!("{module}{rest}")];
        }
        if first.kind() != "identifier" {
            return Vec::new();
        }

        let first = source.text_of(first);
        if let Some(full_name) = self.full_names.get(first) {
            return vec![format!("{full_name}{rest}")];
        }
        let mut meanings = Vec::new();
        for module in &self.starred {
            meanings.push(format!("{module}.{first}{rest}"));
        }
        meanings
    }
}

/// The module for which an expression such as `__import__("time")` stands.
fn module_imported_by_call<'a>(source: &Source<'a>, call: Node<'_>) -> Option<&'a str> {
    if source.text_of(call.child_by_field_name("function")?) != "__import__" {
        return None;
    }
    let name = call.child_by_field_name("arguments")?.named_child(0)?;
    Some(source.text_of(name).trim_matches(['"', '\'']))
}

/// Whether `name` is `outer`, or something inside it.
fn is_within(name: &str, outer: &str) -> bool {
    let rest = name.strip_prefix(outer);
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_clock_and_entropy_are_found_under_any_name() {
        for (code, name) in [
            ("import time\nx = time.time_ns() // 2", "time.time_ns"),
            ("import os, time as t\nf(key=t.time)", "time.time"),
            (
                "from time import (sleep,\n time as now)\nnow()",
                "time.time",
            ),
            ("from time import *\nprint(f'{time()}')", "time.time"),
            (
                "from datetime import date\ndate.today().day",
                "datetime.date.today",
            ),
            (
                "def f():\n  import os.path\n  return os.urandom(1)[0]",
                "os.urandom",
            ),
            ("from secrets import choice\nchoice('ab')", "secrets"),
            ("import random\nrandom.seed(None)", "random.seed"),
            (
                "import numpy as np\nnp.random.default_rng()",
                "numpy.random.default_rng",
            ),
            ("import time\ntime.strftime('%S')", "time.strftime"),
            ("x = __import__('time').time()", "time.time"),
        ] {
            assert_eq!(chance_in(code), Some(name), "{code}");
        }
    }

    #[test]
    fn seeded_numbers_given_dates_and_unused_imports_are_no_chance() {
        for code in [
            "import random\nrandom.Random(42).random() + random.randint(1, 2)",
            "import time\ntime.sleep(1)\ntime.gmtime(0)  # time.time()",
            "from time import time\nprint(race.time, 'time()')",
            "from datetime import time, date\ntime(1, 2), date(2020, 1, 1)",
            "import os\ntime = Clock()\ntime.time()",
            "__import__('time').sleep(1)",
        ] {
            assert_eq!(chance_in(code), None, "{code}");
        }
    }

    #[test]
    fn addresses_matter_only_beside_id_or_hashed_objects() {
        assert!(may_depend_on_addresses("sorted(xs, key=id)"));
        assert!(may_depend_on_addresses("class A: pass\nlist({A(), A()})"));
        assert!(!may_depend_on_addresses("class A: pass  # id, set"));
        assert!(!may_depend_on_addresses("set('id')"));
    }
}
