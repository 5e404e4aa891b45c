//! What a chat model is asked, and how a program is got out of its reply.

use bugsmith_model::{Message, Prompt};

use super::layout::{self, Line};
use super::stop;
use super::task::Task;

const ANSWER: &str = "Reply with the whole program in one code block.";

pub(super) fn completing(prefix: &str) -> Prompt {
    asking("Complete this Python program.", prefix)
}

pub(super) fn repairing(program: &str) -> Prompt {
    asking(
        "This Python program may have a bug. If it has, fix it with the smallest change.",
        program,
    )
}

fn asking(question: &str, code: &str) -> Prompt {
    Prompt::Chat(vec![Message::User(format!(
        "{question} {ANSWER}\n\n```python\n{code}\n```"
    ))])
}

/// The program that `reply` makes of `prefix`. A model may give all of it, the function, its body or only the rest.
pub(super) fn program(task: &Task, prefix: &str, reply: &str, finished: bool) -> String {
    let code = code(task, reply);
    let program = if task.is_contest() {
        whole_contest(task, prefix, &code)
    } else {
        whole_function(task, prefix, &code)
    };
    let program = program.unwrap_or_else(|| format!("{prefix}\n{code}"));
    // A reply that quotes the prefix's function before its own has not made a second attempt.
    let given = layout::definition(&program, &task.entry_point).map_or(0, |block| block.start + 1);
    stop::trim(task, &program, given, finished).to_owned()
}

fn whole_contest(task: &Task, prefix: &str, code: &str) -> Option<String> {
    let (statement, partial) = task.split(prefix);
    let reads = |text: &str| {
        layout::lines(text)
            .iter()
            .any(|line| ["input", "stdin", "open"].iter().any(|name| line.has(name)))
    };
    let lines = layout::lines(code);
    let first = lines.first()?;
    if !first.is_top_level() || reads(partial) && !reads(code) {
        return None;
    }
    Some(if first.is_docstring() {
        code.to_owned()
    } else {
        format!("{statement}\n{code}")
    })
}

fn whole_function(task: &Task, prefix: &str, code: &str) -> Option<String> {
    let own = layout::definition(prefix, &task.entry_point);
    if layout::definition(code, &task.entry_point).is_some()
        && layout::lines(code).first()?.is_top_level()
    {
        // The imports and helpers before the function are often left out.
        let head = &prefix[..own
            .or_else(|| layout::blocks(prefix).pop())
            .map_or(0, |block| block.start)];
        return Some(if layout::holds(code, head) {
            code.to_owned()
        } else {
            format!("{head}{code}")
        });
    }
    let own = own?;
    let body = own
        .lines
        .iter()
        .skip_while(|line| line.defines().is_none())
        .skip(1)
        .find(|line| !line.is_docstring())?;
    let lines = layout::lines(code);
    let text = |line: &Line, of: &str| of[line.start..line.end()].to_owned();
    (text(lines.first()?, code) == text(body, prefix))
        .then(|| format!("{}{code}", &prefix[..body.start]))
}

/// The block that is most likely the answer, or the whole reply if it has no block.
fn code(task: &Task, reply: &str) -> String {
    let reply = reply.rsplit("</think>").next().unwrap_or(reply);
    let blocks = fenced(reply);
    // Earlier blocks quote the question or a first attempt, and later ones show a call or the output.
    let defining = blocks
        .iter()
        .rfind(|block| layout::definition(block, &task.entry_point).is_some());
    match defining.or_else(|| blocks.iter().max_by_key(|block| block.len())) {
        Some(block) => block.clone(),
        None => {
            let start = layout::blocks(reply).into_iter().find(|block| {
                block.defines().is_some() || block.lines.first().is_some_and(|line| !is_prose(line))
            });
            reply[start.map_or(0, |block| block.start)..].to_owned()
        }
    }
}

/// Prose starts with two words, of which the first is no keyword, or with one word and a mark.
fn is_prose(line: &Line) -> bool {
    let capital = line.word(0).starts_with(char::is_uppercase)
        && line.word(0).chars().skip(1).all(char::is_lowercase);
    let goes_on = line
        .word(1)
        .starts_with(|next: char| next.is_alphabetic() || matches!(next, '!' | '\''));
    line.is_top_level() && capital && (goes_on || line.word(1) == "," && !line.has("="))
}

/// The Python blocks of Markdown. The last may be open, if the reply was cut off.
fn fenced(reply: &str) -> Vec<String> {
    let (mut blocks, mut lines) = (Vec::new(), reply.lines());
    while let Some(line) = lines.next() {
        let Some(language) = line.trim().strip_prefix("```") else {
            continue;
        };
        let indent = &line[..line.len() - line.trim_start().len()];
        // A fence that is indented further lies in a docstring.
        let closes = |line: &str| {
            line.trim_end()
                .strip_prefix(indent)
                .unwrap_or(line)
                .starts_with("```")
        };
        let inside = lines.by_ref().take_while(|line| !closes(line));
        let block: Vec<_> = inside
            .map(|line| line.strip_prefix(indent).unwrap_or(line))
            .collect();
        let language = language.trim_matches(['`', ' ']).to_lowercase();
        if language.is_empty() || language.starts_with("py") {
            blocks.push(block.join("\n"));
        }
    }
    blocks
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_reply_gives_the_whole_function() {
        let task = Task::example("f", "import re\ndef f(n):\n    '''Do.'''\n", "");
        let prefix = "import re\ndef f(n):\n    '''Do.'''\n    n -= 1";
        let function = "def f(n):\n    '''Do.'''\n    n -= 1\n\n    return n";
        for reply in [
            format!(
                "Sure!\n```python\nimport re\n{function}\n\nprint(f(1))\n```\nIt prints:\n```\n0\n```"
            ),
            format!("<think>```python\ndef f(): 1\n```</think>\n```py\n{function}"),
            format!("```python\n{prefix}\n```\nbecomes\n```python\n{function}\n```"),
            format!(
                "1. The code:\n   ```Python\n   {}\n   ```",
                function.replace('\n', "\n   ")
            ),
            format!("Here's the code:\n\n{function}\n\nThis returns n."),
            "```\n    n -= 1\n\n    return n\n```".to_owned(),
            "```\n\n    return n\n```".to_owned(),
        ] {
            assert_eq!(
                program(&task, prefix, &reply, true),
                format!("import re\n{function}"),
                "{reply}"
            );
        }
    }

    #[test]
    fn a_contest_reply_is_the_program_if_it_reads_the_input() {
        let task = Task::example("", "'''Do.'''\n", "");
        for reply in [
            "```python\nN = input()\nprint(N)\n```",
            "Sure, here:\nN = input()\nprint(N)",
            "print(N)",
        ] {
            assert_eq!(
                program(&task, "'''Do.'''\nN = input()", reply, true),
                "'''Do.'''\nN = input()\nprint(N)"
            );
        }
    }
}
