//! Finds where a JSON object ends. Whether its inside is valid is left to serde.

const MAX_DEPTH: usize = 100;

pub(super) const CUT_OFF: &str = "the record is cut off: it ends before its closing brace";

/// Is fed an object's bytes, a buffer at a time, from its opening brace on.
#[derive(Default)]
pub(super) struct EndFinder {
    depth: usize,
    in_string: bool,
    /// Whether the last byte was a backslash that escapes the next.
    is_escaped: bool,
    has_seen_string: bool,
    may_span_lines: bool,
    line_breaks: u64,
}

impl EndFinder {
    /// For an element of an array, which may be broken into lines anywhere.
    pub(super) fn in_array() -> Self {
        Self {
            may_span_lines: true,
            ..Self::default()
        }
    }

    /// The number of line breaks that have been passed.
    pub(super) fn line_breaks(&self) -> u64 {
        self.line_breaks
    }

    /// Returns how many bytes of `buffer` complete the object, if it ends there.
    pub(super) fn feed(&mut self, buffer: &[u8]) -> Result<Option<usize>, String> {
        let mut at = 0;
        while at < buffer.len() {
            // Strings are most of a record, and only three bytes matter inside one.
            if self.in_string && !self.is_escaped {
                match memchr::memchr3(b'"', b'\\', b'\n', &buffer[at..]) {
                    Some(skipped) => at += skipped,
                    None => break,
                }
            }
            let byte = buffer[at];
            at += 1;
            match byte {
                b'\n' => self.pass_line_break()?,
                _ if self.is_escaped => self.is_escaped = false,
                b'\\' => self.is_escaped = self.in_string,
                b'"' => {
                    self.in_string = !self.in_string;
                    self.has_seen_string = true;
                }
                b'{' | b'[' => self.go_deeper()?,
                b'}' | b']' if self.depth <= 1 => return Ok(Some(at)),
                b'}' | b']' => self.depth -= 1,
                _ => {}
            }
        }
        Ok(None)
    }

    /// A pretty-printed object has its first line break before its first key. A first break that
    /// comes later shows a line of JSON Lines that was cut off.
    fn pass_line_break(&mut self) -> Result<(), String> {
        if self.in_string || (self.has_seen_string && !self.may_span_lines) {
            return Err(CUT_OFF.to_owned());
        }
        self.may_span_lines = true;
        self.line_breaks += 1;
        Ok(())
    }

    fn go_deeper(&mut self) -> Result<(), String> {
        if self.depth == MAX_DEPTH {
            return Err(format!(
                "the record is nested deeper than the limit of {MAX_DEPTH} levels"
            ));
        }
        self.depth += 1;
        Ok(())
    }
}
