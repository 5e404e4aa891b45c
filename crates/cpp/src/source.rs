//! Makes one file of a program and its tests, or of many such.

use std::collections::BTreeSet;

use bugsmith_syntax::braces::{CPP, ItemKind};
use bugsmith_toolchain::{Unit, with_words_replaced};

/// What a program's steps and its tests' marks call.
const DECLARATIONS: &str = "extern \"C\" { extern long long bugsmith_steps_left; extern int bugsmith_choice; \
    [[noreturn]] void bugsmith_stop() noexcept; void bugsmith_start(int) noexcept; }\n";
/// Whatever a program has made of `assert`, this defines it anew.
const ASSERT: &str = "#undef NDEBUG\n#include <assert.h>\n";
/// HumanEvalPack's solutions use these without including them.
const USUAL_HEADERS: &str = "algorithm cassert climits cmath cstdio cstdlib cstring deque iostream list \
    map math.h numeric queue set sstream stack stdlib.h string unordered_map unordered_set vector";
const ALL_HEADERS: &str = "bits/stdc++.h";
/// These two of its headers cost every program a quarter of its time, even when precompiled.
const SLOW_HEADER_GUARDS: [&str; 2] = ["_GLIBCXX_FILESYSTEM", "_GLIBCXX_FUTURE"];
/// Each name that they declare contains one of these.
const SLOW_HEADER_WORDS: [&str; 6] = [
    "filesystem",
    "future",
    "promise",
    "async",
    "launch",
    "packaged_task",
];
/// How the files of a batch are named in messages, before their numbers.
const BATCH_FILE: &str = "batch-";

/// A set of headers that is compiled once. Reading them is most of a program's time.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Headers {
    Usual,
    /// All but the slow ones, for a program that names nothing of theirs.
    Most,
    All,
}

impl Headers {
    /// A contest program gets only what it asks for, since other names could collide with its own.
    pub(crate) fn for_unit(unit: &Unit) -> Option<Self> {
        for line in directives(&unit.program) {
            if line.contains(ALL_HEADERS) {
                let tests = unit.tests.as_deref().unwrap_or_default();
                let needs_all =
                    may_need_slow_headers(&unit.program) || may_need_slow_headers(tests);
                return Some(if needs_all { Self::All } else { Self::Most });
            }
            // A macro before a header may change what that declares.
            if unit.tests.is_none() && !line.contains("include") {
                break;
            }
        }
        unit.tests.is_some().then_some(Self::Usual)
    }

    pub(crate) fn text(self) -> String {
        let include = |name: &str| format!("#include <{name}>\n");
        match self {
            Self::Usual => USUAL_HEADERS.split(' ').map(include).collect(),
            Self::All => include(ALL_HEADERS),
            Self::Most => {
                // The guards go again, since a library may include those headers itself.
                let set = SLOW_HEADER_GUARDS.map(|guard| format!("#define {guard}\n"));
                let unset = SLOW_HEADER_GUARDS.map(|guard| format!("#undef {guard}\n"));
                set.concat() + &include(ALL_HEADERS) + &unset.concat()
            }
        }
    }
}

fn may_need_slow_headers(code: &str) -> bool {
    for token in CPP.code_tokens(code) {
        if SLOW_HEADER_WORDS
            .iter()
            .any(|word| token.text.contains(word))
        {
            return true;
        }
    }
    false
}

/// That header has no guard, so it would bring the slow ones back. The lines keep their numbers.
pub(crate) fn without_all_headers(code: &str) -> String {
    let mut rest = code.to_owned();
    for line in directives(code) {
        if line.starts_with("#include") && line.contains(ALL_HEADERS) && !line.contains('\n') {
            rest = rest.replacen(line, "", 1);
        }
    }
    rest
}

/// The lines of `code` that are for the preprocessor.
fn directives(code: &str) -> Vec<&str> {
    let items = CPP
        .items(code)
        .into_iter()
        .filter(|item| item.kind == ItemKind::Import);
    items
        .map(|item| &code[item.range])
        .filter(|text| text.starts_with('#'))
        .collect()
}

pub(crate) fn of(unit: &Unit) -> String {
    let Some(tests) = &unit.tests else {
        return format!("{DECLARATIONS}#line 1\n{}\n", unit.program);
    };
    let program = with_words_replaced(&CPP, &unit.program, "main", "bugsmith_own_main");
    format!("{DECLARATIONS}#line 1\n{program}\n\n{ASSERT}#line 1 \"tests.cpp\"\n{tests}\n")
}

/// A unit that can stand in a namespace, without the headers that must stay outside it.
pub(crate) struct Enclosable {
    includes: Vec<String>,
    code: String,
}

impl Enclosable {
    /// It is `None` for one that has macros, which no namespace holds, or an unusual `main`.
    pub(crate) fn of(unit: &Unit) -> Option<Self> {
        let mut tests = unit.tests.clone()?;
        let main = CPP
            .function(unit.tests.as_ref()?, "main")
            .filter(|main| main.is_closed)?;
        let header = tests[main.range.start..main.body_start?].replace([' ', '\n'], "");
        if !matches!(header.as_str(), "intmain(){" | "intmain(void){")
            || CPP.open_braces(&unit.program) != 0
        {
            return None;
        }
        // Only the true `main` may end without one.
        let last_brace = tests[..main.range.end].rfind('}')?;
        tests.insert_str(last_brace, "return 0;");
        // The tests are no bug's place, and are a third of the time to optimise.
        tests.insert_str(main.range.start, "__attribute__((optimize(\"O0\"))) ");

        let mut code = format!("{}\n{tests}", unit.program);
        let mut includes = Vec::new();
        for line in directives(&code) {
            if !line.contains("include") && line != "#undef NDEBUG" {
                return None;
            }
            includes.push(line.to_owned());
        }
        for line in &includes {
            code = code.replacen(line, "", 1);
        }
        let has_more = CPP.tokens(&code).any(|token| token.text == "#");
        (!has_more).then_some(Self { includes, code })
    }
}

/// One file, whose `main` calls the tests of the unit with the number that its request names.
pub(crate) fn of_batch(units: &[(usize, Enclosable)]) -> String {
    let mut text = DECLARATIONS.to_owned();
    let mut seen = BTreeSet::new();
    for line in units.iter().flat_map(|(_, unit)| &unit.includes) {
        if seen.insert(line) {
            text += &format!("{line}\n");
        }
    }
    text += ASSERT;

    let mut cases = String::new();
    for (number, unit) in units {
        let code = &unit.code;
        text += &format!(
            "#line 1 \"{BATCH_FILE}{number}\"\nnamespace bugsmith_{number} {{\n{code}\n}}\n"
        );
        cases += &format!("case {number}: return bugsmith_{number}::main();\n");
    }
    text + &format!(
        "#line 1 \"main.cpp\"\nint main() {{ switch (bugsmith_choice) {{\n{cases}}} return 1; }}\n"
    )
}

/// The numbers of the units that the `output` on a batch complains of.
pub(crate) fn blamed(output: &str) -> BTreeSet<usize> {
    let complaints = output
        .lines()
        .filter(|line| line.contains("error: ") || line.contains("required from here"));
    let places = complaints.filter_map(|line| line.strip_prefix(BATCH_FILE)?.split(':').next());
    places.filter_map(|number| number.parse().ok()).collect()
}
