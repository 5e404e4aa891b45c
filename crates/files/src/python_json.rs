//! JSON as Python's `json.dumps` writes it, since the published files were written that way.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};

/// Python escapes every character from DEL on.
const FIRST_ESCAPED: u8 = 0x7f;

/// Appends `value` to `out` on one line: a space after `,` and `:`, and only printable ASCII.
pub fn to_python_json<T: Serialize + ?Sized>(out: &mut Vec<u8>, value: &T) -> io::Result<()> {
    Ok(value.serialize(&mut Serializer::with_formatter(out, PythonStyle))?)
}

struct PythonStyle;

impl Formatter for PythonStyle {
    fn begin_array_value<W: Write + ?Sized>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        if first { Ok(()) } else { out.write_all(b", ") }
    }

    fn begin_object_key<W: Write + ?Sized>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        self.begin_array_value(out, first)
    }

    fn begin_object_value<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        out.write_all(b": ")
    }

    fn write_string_fragment<W: Write + ?Sized>(
        &mut self,
        out: &mut W,
        fragment: &str,
    ) -> io::Result<()> {
        // A maximum has no early exit, so the compiler takes many bytes at a time.
        if fragment.bytes().fold(0, u8::max) < FIRST_ESCAPED {
            return out.write_all(fragment.as_bytes());
        }
        for unit in fragment.encode_utf16() {
            match u8::try_from(unit) {
                Ok(byte) if byte < FIRST_ESCAPED => out.write_all(&[byte])?,
                _ => write!(out, "\\u{unit:04x}")?,
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn separators_and_escapes_are_pythons() {
        let mut out = Vec::new();
        to_python_json(
            &mut out,
            &serde_json::json!({"b": [1, "é\u{7f}😀\n\u{1}/"], "a": {}}),
        )
        .unwrap();
        assert_eq!(
            String::from_utf8(out).unwrap(),
            r#"{"b": [1, "\u00e9\u007f\ud83d\ude00\n\u0001/"], "a": {}}"#
        );
    }
}
