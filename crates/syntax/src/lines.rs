//! Finds a program's lines, and the line breaks at which it can be cut.

/// `text` without the lines that hold only white space, joined by `\n` and with none at the end.
///
/// CRLF and CR end a line too, as they do for Python.
pub fn without_blank_lines(text: &str) -> String {
    text.split(['\n', '\r'])
        .filter(|line| !line.trim().is_empty())
        .collect::<Vec<_>>()
        .join("\n")
}

/// The offsets of the line breaks at or after `from`.
pub fn line_ends(text: &str, from: usize) -> impl Iterator<Item = usize> + '_ {
    text.bytes()
        .enumerate()
        .skip(from)
        .filter(|&(_, byte)| byte == b'\n')
        .map(|(offset, _)| offset)
}

/// The line and the column, in characters, of `offset`. Both count from 1.
pub fn line_and_column(text: &str, offset: usize) -> (usize, usize) {
    let before = &text[..text.floor_char_boundary(offset)];
    let line_start = match before.rfind('\n') {
        Some(line_break) => line_break + 1,
        None => 0,
    };

    let line = before.matches('\n').count() + 1;
    let column = before[line_start..].chars().count() + 1;
    (line, column)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blank_lines_go_and_trailing_spaces_stay() {
        assert_eq!(
            without_blank_lines("\na = 1  \r\n \t\r\n\nb\n"),
            "a = 1  \nb"
        );
    }

    #[test]
    fn columns_count_characters() {
        assert_eq!(line_and_column("a\né+b", 4), (2, 2));
    }
}
