//! Finds where a JSON object ends. Whether its inside is valid is left to serde.

use bugsmith_messages::thousands;

const MAX_DEPTH: usize = 100;
/// A parsed value takes dozens of times the room of a written `0,`. The longest real line known has
/// a twentieth of this many.
const MAX_VALUES: usize = 4_000_000;

pub const CUT_OFF: &str = "the record is cut off: it ends before its closing brace";

/// How far a buffer belongs to the object.
pub(crate) enum Reach {
    /// The object goes on after the buffer.
    Beyond,
    /// So many bytes complete the object.
    End(usize),
    /// So many bytes lead into a list of the depth that is looked for. The object goes on after
    /// them.
    List(usize),
}

/// Is fed an object's bytes, a buffer at a time, from its opening brace on.
#[derive(Default)]
pub(crate) struct EndFinder {
    depth: usize,
    values: usize,
    in_string: bool,
    /// Whether the last byte was a backslash that escapes the next.
    is_escaped: bool,
    line_breaks: u64,
    /// The depth of the first list at which to stop, if any.
    list_depth: Option<usize>,
}

impl EndFinder {
    /// For an object that may turn out to hold lists of records at this `depth`.
    pub(crate) fn stopping_at_list(depth: usize) -> Self {
        Self {
            list_depth: Some(depth),
            ..Self::default()
        }
    }

    /// For the rest of an object whose opening brace has been read.
    pub(crate) fn inside_object() -> Self {
        Self {
            depth: 1,
            ..Self::default()
        }
    }

    /// The number of line breaks that have been passed.
    pub(crate) fn line_breaks(&self) -> u64 {
        self.line_breaks
    }

    pub(crate) fn feed(&mut self, buffer: &[u8]) -> Result<Reach, String> {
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
                b'\n' if self.in_string => return Err(CUT_OFF.to_owned()),
                b'\n' => self.line_breaks += 1,
                _ if self.is_escaped => self.is_escaped = false,
                b'\\' => self.is_escaped = self.in_string,
                b'"' => self.in_string = !self.in_string,
                b',' => self.count_value()?,
                b'{' => self.go_deeper()?,
                b'[' => {
                    self.go_deeper()?;
                    if self.list_depth == Some(self.depth) {
                        self.list_depth = None;
                        return Ok(Reach::List(at));
                    }
                }
                b'}' | b']' if self.depth <= 1 => return Ok(Reach::End(at)),
                b'}' | b']' => self.depth -= 1,
                _ => {}
            }
        }
        Ok(Reach::Beyond)
    }

    fn go_deeper(&mut self) -> Result<(), String> {
        if self.depth == MAX_DEPTH {
            return Err(format!(
                "the record is nested deeper than the limit of {MAX_DEPTH} levels"
            ));
        }
        self.depth += 1;
        self.count_value()
    }

    fn count_value(&mut self) -> Result<(), String> {
        if self.values == MAX_VALUES {
            let limit = thousands(MAX_VALUES);
            return Err(format!(
                "the record has more values than the limit of {limit}"
            ));
        }
        self.values += 1;
        Ok(())
    }
}
