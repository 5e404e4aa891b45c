//! Makes a program of what a model wrote in Java, JavaScript or C++.

mod merge;
#[cfg(test)]
mod tests;
mod trim;

use bugsmith_edits::Program;
use bugsmith_syntax::braces::{Table, first_phrase};

use self::merge::merged;
pub(crate) use self::trim::trim;
use crate::instance::InstanceToComplete;
use crate::layout::non_blank_lines;
use crate::marks::{FENCE, before_end_mark};
use crate::repair::{diff_in, is_diff};
use crate::{diff, markdown};

/// The program that a chat model's `reply` makes of `prefix`. It may give all of the program, the
/// function, the function's body, or only what follows the prefix.
pub(crate) fn completed(
    table: &Table,
    instance: &InstanceToComplete,
    prefix: &str,
    reply: &str,
) -> String {
    let code = answer_in(table, instance, reply, |_| false);
    if is_whole(table, instance, &code) {
        return with_whole(table, instance, prefix, &code);
    }

    let header = without_code(table, instance, prefix);
    let first_line = |text| non_blank_lines(text).next().map(str::trim);
    let is_body = instance.problem.tests.function_name().is_some()
        && first_line(&code) == first_line(&prefix[header.len()..]);
    continued(
        table,
        instance,
        if is_body { header } else { prefix },
        &code,
    )
}

/// The same for a `buggy` program. The reply may also be some of its functions, or a diff.
pub(crate) fn repaired(
    table: &Table,
    instance: &InstanceToComplete,
    buggy: &str,
    reply: &str,
) -> String {
    let language = instance.problem.language;
    let bare = |text: &str| -> String {
        table
            .code_tokens(text)
            .iter()
            .map(|token| token.text)
            .collect()
    };
    let bare_buggy = bare(buggy);
    let code = answer_in(table, instance, reply, |block| {
        is_diff(block) || bare_buggy.contains(&bare(block))
    });
    let is_whole =
        is_whole(table, instance, &code) && !is_diff(&code) && !bare_buggy.contains(&bare(&code));
    if let Some(diff) = diff_in(reply).filter(|_| !is_whole) {
        // One that does not fit is judged as it stands, and does not compile.
        return diff::apply(&diff, buggy).unwrap_or(diff);
    }
    // A scoring refuses it.
    let most_tokens = Program::read(language, buggy).most_tokens_of_a_repair();
    if !looks_like_code(&code) || Program::has_more_tokens(language, &code, most_tokens) {
        return if looks_like_code(&code) {
            code
        } else {
            String::new()
        };
    }

    if is_whole {
        return with_whole(table, instance, buggy, &code);
    }
    let function = instance.problem.tests.function_name();
    match merged(table, buggy, &code, function) {
        Some(program) => program,
        None if function.is_some() => {
            continued(table, instance, without_code(table, instance, buggy), &code)
        }
        None => code,
    }
}

/// The start of `prefix` without which no solution can be written: up to the function's body, or up
/// to the last line that reads input.
pub(crate) fn without_code<'a>(
    table: &Table,
    instance: &InstanceToComplete,
    prefix: &'a str,
) -> &'a str {
    let mut end = instance.split(prefix).statement.len();
    if let Some(name) = instance.problem.tests.function_name() {
        let body_start = table
            .function(prefix, name)
            .and_then(|function| function.body_start);
        return &prefix[..end.max(body_start.unwrap_or(0))];
    }
    let mut line_start = end;
    for line in prefix[end..].split_inclusive('\n') {
        if first_phrase(table, line, table.input).is_some() {
            end = line_start + line.trim_end().len();
        }
        line_start += line.len();
    }
    &prefix[..end]
}

/// Whether `code` has the tested function, or is a whole contest program.
fn is_whole(table: &Table, instance: &InstanceToComplete, code: &str) -> bool {
    match instance.problem.tests.function_name() {
        Some(name) => table.function(code, name).is_some(),
        None if table.needs_class() => {
            table.function(code, "main").is_some()
                && first_phrase(table, code, &["class"]).is_some()
        }
        None if table.needs_main() => {
            table.function(code, "main").is_some() && code.contains("include")
        }
        None => table.open_braces(code) == 0 && first_phrase(table, code, table.input).is_some(),
    }
}

fn with_whole(table: &Table, instance: &InstanceToComplete, given: &str, code: &str) -> String {
    let Some(function) = instance.problem.tests.function_name() else {
        return format!("{}\n{code}", instance.split(given).statement);
    };
    merged(table, given, code, Some(function)).unwrap_or_else(|| code.to_owned())
}

/// A model that writes only a body leaves the braces around it to us.
fn continued(table: &Table, instance: &InstanceToComplete, start: &str, code: &str) -> String {
    let mut program = format!("{start}\n{code}");
    let open = table.open_braces(&program);
    if open <= table.open_braces(start) {
        program += &"\n}".repeat(open.max(0).cast_unsigned());
    }
    trim(table, instance, &program, start.len())
}

/// The last block of `reply` that is a whole answer, or else the first that is code. A block that
/// `is_no_answer` counts only if there is no other.
fn answer_in(
    table: &Table,
    instance: &InstanceToComplete,
    reply: &str,
    is_no_answer: impl Fn(&str) -> bool,
) -> String {
    let reply = markdown::after_thinking(reply);
    let mut blocks = markdown::all_blocks(reply);
    // The opening fence may have been the end of the prompt, or there may be none at all.
    let unfenced = reply.split(FENCE).next().unwrap_or_default();
    if blocks.is_empty() || reply.matches(FENCE).count() % 2 == 1 {
        blocks.push(without_prose(unfenced).to_owned());
    }
    blocks.retain(|block| looks_like_code(block));
    if !blocks.iter().all(|block| is_no_answer(block)) {
        blocks.retain(|block| !is_no_answer(block));
    }

    let whole = blocks
        .iter()
        .rfind(|block| is_whole(table, instance, block));
    let block = whole.or(blocks.first()).map_or(reply, String::as_str);
    without_exports(before_end_mark(instance.problem.language, block, 0))
}

/// A program is a script, in which a definition cannot be exported.
fn without_exports(code: &str) -> String {
    const DEFINITIONS: [&str; 6] = ["function", "async", "class", "const", "let", "var"];
    let mut result = String::new();
    for line in code.split_inclusive('\n') {
        let Some(rest) = line
            .strip_prefix("export default ")
            .or(line.strip_prefix("export "))
        else {
            result += line;
            continue;
        };
        if DEFINITIONS.contains(&rest.split(' ').next().unwrap_or_default()) {
            result += rest;
        } else if rest.matches('{').count() != rest.matches('}').count() {
            result += line;
        }
    }
    result
}

fn is_line_of_code(line: &str) -> bool {
    let line = line.trim();
    line.ends_with([';', '{', '}'])
        || ["#include", "return ", "//", "/*", "const "]
            .iter()
            .any(|start| line.starts_with(start))
}

fn looks_like_code(text: &str) -> bool {
    text.lines()
        .any(|line| is_line_of_code(line) || line.trim_end().ends_with(')'))
}

/// From the first line of code to the last.
fn without_prose(text: &str) -> &str {
    let mut start = None;
    let mut end = 0;
    let mut line_start = 0;
    for line in text.split_inclusive('\n') {
        if is_line_of_code(line) || line.starts_with([' ', '\t']) || line.trim_end().ends_with(')')
        {
            start.get_or_insert(line_start);
            end = line_start + line.trim_end().len();
        }
        line_start += line.len();
    }
    &text[start.unwrap_or(end)..end]
}
