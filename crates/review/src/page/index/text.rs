//! Cuts programs down to the parts that are worth showing or searching.

/// `text` after its first `count` lines.
pub(super) fn skip_lines(text: &str, count: usize) -> &str {
    if count == 0 {
        return text;
    }
    match memchr::memchr_iter(b'\n', text.as_bytes()).nth(count - 1) {
        Some(line_break) => &text[line_break + 1..],
        None => "",
    }
}

/// What follows the cut in each program of a record.
pub(super) struct Suffixes {
    pub(super) clean: String,
    /// A pair's rejected program goes on in its own way. A mutant goes on as the clean one does.
    pub(super) rejected: Option<String>,
}

impl Suffixes {
    /// Every line of both programs, in lower case. A cut may lie inside a line, so each prefix is
    /// first joined to its suffix.
    pub(super) fn searchable_code(&self, clean_prefix: &str, buggy_prefix: &str) -> String {
        let clean = [clean_prefix, &self.clean].concat();
        let buggy = [buggy_prefix, self.rejected.as_ref().unwrap_or(&self.clean)].concat();
        let mut code = [&clean, without_shared_lines(&buggy, &clean)].join("\n");
        code.make_ascii_lowercase();
        code
    }
}

/// `text` without the first and the last lines that it shares with `other`, which need not be
/// searched twice.
fn without_shared_lines<'a>(text: &'a str, other: &str) -> &'a str {
    let bytes = text.as_bytes();
    let leading = count_equal(text.bytes(), other.bytes());
    let trailing = count_equal(text.bytes().rev(), other.bytes().rev());
    let change_end = leading.max(text.len() - trailing);

    let start = memchr::memrchr(b'\n', &bytes[..leading]).unwrap_or(0);
    match memchr::memchr(b'\n', &bytes[change_end..]) {
        Some(rest_of_line) => &text[start..change_end + rest_of_line],
        None => &text[start..],
    }
}

fn count_equal(one: impl Iterator<Item = u8>, other: impl Iterator<Item = u8>) -> usize {
    one.zip(other)
        .take_while(|(byte, other_byte)| byte == other_byte)
        .count()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const TEXT: &str = "[abéè\n]{0,8}";

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(2000))]

        #[test]
        fn every_line_of_both_programs_is_found(clean in TEXT, buggy in TEXT, suffix in TEXT) {
            let programs = format!("{clean}{suffix}\n{buggy}{suffix}");
            let suffixes = Suffixes { clean: suffix, rejected: None };

            let code = suffixes.searchable_code(&clean, &buggy);

            for line in programs.lines() {
                prop_assert!(code.contains(line), "{line:?} is not in {code:?}");
            }
        }
    }
}
