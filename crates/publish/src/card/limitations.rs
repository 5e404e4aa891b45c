//! The section of a card that says what a score on the data set does not show.

use bugsmith_messages::thousands;
use bugsmith_records::{BuildKind, Manifest, Reason};

use super::description::{Description, lacks_statements};
use super::language::{self, LanguageWords};
use super::statistics::Part;

const CONTEST_TESTS: &str = "\
    A program that passes need not be right. The tests are fewer than the judge's, and those that \
    are generated have only accepted programs for their answers. A figure for how many wrong \
    programs they pass is too low if the tests were aimed at those same programs.";
const FUNCTION_TESTS: &str = "\
    A program that passes need not be right. Only the mutants that these tests notice have rows, \
    and an answer may hold one of the bugs that they miss.";
const NO_STATEMENTS: &str = "\
    - **No statements.** A model can tell what a program is to do only from its code, or by \
    recalling the problem.\n";

pub(super) fn section(description: &Description, build: &Manifest, parts: &[Part]) -> String {
    let is_contest = BuildKind::of(build) == BuildKind::FixEval;
    let weak_tests = if is_contest {
        CONTEST_TESTS
    } else {
        FUNCTION_TESTS
    };
    let mut more = LanguageWords::of(language::of(build)).limitations.concat();
    if lacks_statements(build) {
        more += NO_STATEMENTS;
    }
    if build.is_for_repair() {
        return format!(
            include_str!("../../cards/limitations_of_repair.md"),
            contamination = description.contamination,
            weak_tests = weak_tests,
            more = more,
        );
    }

    let mut instances = 0;
    let mut only_closing = 0;
    let mut one_answer = 0;
    for part in parts {
        instances += part.statistics.instances();
        only_closing += part.statistics.only_closing;
        let strength = part
            .manifest
            .funnel
            .as_ref()
            .and_then(|it| it.test_strength);
        one_answer += strength.map_or(0, |strength| strength.instances_with_one_answer);
    }
    let share = |count: usize| {
        let percent = 100.0 * count as f64 / instances.max(1) as f64;
        format!("{} ({percent:.1}%)", thousands(count))
    };

    // A rule that a build has applied to each pair has run that very completion.
    let has_run = |reason: Reason| {
        let mut steps = build.funnel.iter().flat_map(|funnel| &funnel.steps);
        is_contest && steps.any(|step| step.reason == reason)
    };
    let mut trivial = Vec::new();
    if has_run(Reason::PrefixIsSolution) {
        trivial.push(format!("| Nothing | {} |", share(0)));
    }
    let bound = if has_run(Reason::OnlyClosing) {
        ""
    } else {
        "At least "
    };
    trivial.push(format!(
        "| The closing brackets alone | {bound}{} |",
        share(only_closing)
    ));
    if is_contest && build.settings.contains_key("revision") {
        let bound = if one_answer == 0 { "" } else { "At most " };
        trivial.push(format!(
            "| Printing a constant | {bound}{} |",
            share(one_answer)
        ));
    }

    format!(
        include_str!("../../cards/limitations.md"),
        contamination = description.contamination,
        weak_tests = weak_tests,
        more = more,
        trivial = trivial.join("\n"),
    )
}
