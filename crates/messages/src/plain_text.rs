//! Keeps other people's text from acting on the terminal or the document in which it is shown.

const MARKDOWN_SYNTAX: &str = "\\|*<[`";

/// `text` with each character that is a command, and no text, spelled out as in `\u001b`.
///
/// Tabs and line ends stay. The spelling is JSON's, so JSON keeps its meaning.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        let ends_line = character == '\r' && characters.peek() == Some(&'\n');
        if is_command(character) && !ends_line {
            shown += &format!("\\u{:04x}", u32::from(character));
        } else {
            shown.push(character);
        }
    }
    shown
}

fn is_command(character: char) -> bool {
    match character {
        '\t' | '\n' => false,
        // These change the direction of the text after them.
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => true,
        // XML allows these nowhere.
        '\u{fffe}' | '\u{ffff}' => true,
        _ => character.is_control(),
    }
}

/// Markdown that shows `text` as it is, on one line.
pub fn markdown_text(text: &str) -> String {
    let mut escaped = String::new();
    for character in on_one_line(text).chars() {
        if MARKDOWN_SYNTAX.contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}

/// A Markdown code span that holds `text`, whatever backticks are in it.
pub fn markdown_code(text: &str) -> String {
    let text = on_one_line(text);
    let backtick_runs = text.split(|character| character != '`');
    let longest_run = backtick_runs.map(str::len).max().unwrap_or(0);
    if longest_run == 0 {
        return format!("`{text}`");
    }
    // The spaces keep the text's own backticks from the fence, and are not shown.
    let fence = "`".repeat(longest_run + 1);
    format!("{fence} {text} {fence}")
}

fn on_one_line(text: &str) -> String {
    printable(&text.replace(['\t', '\r', '\n'], " "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_are_spelled_out_and_text_stays() {
        assert_eq!(printable("é\t😀\r\n"), "é\t😀\r\n");
        assert_eq!(
            printable("\u{1b}[2J\r\u{9b}\u{7f}\u{202e}\u{ffff}"),
            r"\u001b[2J\u000d\u009b\u007f\u202e\uffff"
        );
    }

    #[test]
    fn json_keeps_its_meaning() {
        let text = "\\\u{9b}\u{1b}\u{202e}";
        let json = printable(&serde_json::to_string(text).unwrap());
        assert_eq!(serde_json::from_str::<String>(&json).unwrap(), text);
    }

    #[test]
    fn nothing_ends_a_code_span_early() {
        assert_eq!(markdown_code("a.jsonl"), "`a.jsonl`");
        assert_eq!(markdown_code("`a``\n\n# b"), "``` `a``  # b ```");
    }
}
