//! Reads what g++ and its sanitizers say, without the paths and addresses that vary.

use bugsmith_records::Verdict;
use bugsmith_toolchain::Report;

/// How the message starts for a program that was stopped at undefined behaviour.
pub const STOPPED_BY: &str = "stopped by ";
const MAX_ERRORS: usize = 5;
/// What AddressSanitizer says of a program that only asks for too much.
const LACKS_OF_MEMORY: [&str; 3] = ["requested", "allocator", "out"];

/// The first errors in a compiler's `output`, with only the names of their files.
pub(crate) fn errors(output: &str) -> String {
    let mut errors = Vec::new();
    for line in output.lines() {
        let is_linkers = [
            "undefined reference",
            "cannot find -l",
            "multiple definition",
            "relocation",
        ];
        if let Some(start) = is_linkers.iter().find_map(|words| line.find(words)) {
            errors.push(line[start..].to_owned());
        } else if let Some((place, error)) = line.split_once("error: ") {
            let file = place.rsplit('/').next().unwrap_or_default();
            errors.push(format!("{file}error: {error}"));
        }
    }
    if errors.is_empty() {
        errors.extend(
            output
                .lines()
                .rfind(|line| !line.is_empty())
                .map(str::to_owned),
        );
    }
    errors.truncate(MAX_ERRORS);
    errors.join("\n")
}

pub(crate) fn missing_library(message: &str) -> Option<String> {
    if let Some((_, rest)) = message.split_once("cannot find -l") {
        return Some(format!("lib{}", rest.split([':', '\n']).next()?));
    }
    let (_, rest) = message.split_once("fatal error: ")?;
    Some(rest.split_once(": No such file")?.0.to_owned())
}

/// Puts a sanitizer's finding in the place of the signal with which it has ended the program.
pub(crate) fn name_sanitizer(report: &mut Report, errors: &str) {
    if report.verdict != Some(Verdict::Crash) {
        return;
    }
    let line_after = |start| {
        errors
            .rsplit_once(start)
            .and_then(|(_, rest)| rest.lines().next())
    };
    if let Some(finding) = line_after("ERROR: AddressSanitizer: ") {
        let kind = finding
            .trim_start_matches("attempting ")
            .split([' ', ':'])
            .next()
            .unwrap_or_default();
        if LACKS_OF_MEMORY.contains(&kind) {
            report.verdict = Some(Verdict::MemoryLimit);
        }
        report.message = format!("{STOPPED_BY}AddressSanitizer: {kind}");
    } else if let Some(finding) = line_after(": runtime error: ") {
        let finding = finding.split(" 0x").next().unwrap_or_default();
        report.message = format!("{STOPPED_BY}UndefinedBehaviorSanitizer: {finding}");
    } else if let Some(condition) = line_after(": Assertion '") {
        report.message = format!("{STOPPED_BY}an assertion of libstdc++: '{condition}");
    }
}

/// Whether g++ has found two meanings for one name.
pub(crate) fn has_collision(output: &str) -> bool {
    const SIGNS: [&str; 5] = [
        "is ambiguous",
        "redeclared as",
        "conflicting declaration",
        "ambiguating new",
        "redefinition of",
    ];
    SIGNS.iter().any(|sign| output.contains(sign))
}
