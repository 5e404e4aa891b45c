//! Reads a CSV file by its columns' names, as CodeNet wrote it or as a spreadsheet saved it again.

use std::borrow::Cow;
use std::path::Path;

use bugsmith_files::Error;
use csv::ByteRecord;
use encoding_rs::Encoding;

/// How far down the header may be. A title or a `sep=;` line can stand above it.
const HEADER_LINES: usize = 10;

/// A parsed cell takes many times the room of its delimiter.
const MAX_LINE_BYTES: usize = 1 << 20;

/// The delimiters, in the order in which they are tried.
const DELIMITERS: [u8; 4] = [b',', b';', b'\t', b'|'];

/// Calls `visit` on each row, with the trimmed cells of `columns` in that order.
///
/// An error of `visit` stops the reading, and is returned with the file and the line.
pub(crate) fn read<const N: usize>(
    path: &Path,
    bytes: &[u8],
    columns: [&str; N],
    mut visit: impl FnMut([&[u8]; N]) -> Result<(), String>,
) -> Result<(), Error> {
    let bytes = decode(bytes);
    if let Some(start) = start_of_long_line(&bytes) {
        let cause = "the line is longer than the limit of 1 MiB";
        return Err(Error::at_line(path, line_at(&bytes, start), cause));
    }
    let Some(mut table) = Table::open(&bytes, columns) else {
        let cause = format!("there is no header with the columns {}", columns.join(", "));
        return Err(Error::at_line(path, 1, cause));
    };

    while table.advance().map_err(|cause| Error::input(path, cause))? {
        if table.row_is_blank() {
            continue;
        }
        if table.row_is_cut_off() {
            let found = table.row.len();
            let width = table.width;
            let cause = format!("the row is cut off: it has {found} of {width} cells");
            return Err(Error::at_line(path, table.line(), cause));
        }
        visit(table.cells()).map_err(|cause| Error::at_line(path, table.line(), cause))?;
    }
    Ok(())
}

/// Parses a cell that holds an integer.
///
/// `2000.0` is accepted, since that is how pandas writes a column of integers that has gaps.
/// `2.000` and `1.6E+09` are not, since the number that they once were cannot be told.
pub(crate) fn whole_number(cell: &str) -> Option<i64> {
    cell.strip_suffix(".0").unwrap_or(cell).parse().ok()
}

/// Converts a file that starts with a byte order mark to UTF-8. Any other file is left as it is.
fn decode(bytes: &[u8]) -> Cow<'_, [u8]> {
    let Some((encoding, _)) = Encoding::for_bom(bytes) else {
        return Cow::Borrowed(bytes);
    };
    let (text, ..) = encoding.decode(bytes);
    Cow::Owned(text.into_owned().into_bytes())
}

/// A CSV file whose header has been found, and the row that was read last.
struct Table<'a, const N: usize> {
    bytes: &'a [u8],
    reader: csv::Reader<&'a [u8]>,
    /// Every row is read into this one buffer.
    row: ByteRecord,
    /// The index in a row of each wanted column.
    places: [usize; N],
    /// How many cells the header has.
    width: usize,
}

impl<'a, const N: usize> Table<'a, N> {
    /// Reads up to the header, with the first delimiter that gives a line with all the `columns`.
    fn open(bytes: &'a [u8], columns: [&str; N]) -> Option<Self> {
        DELIMITERS
            .into_iter()
            .find_map(|delimiter| Self::open_with(delimiter, bytes, columns))
    }

    fn open_with(delimiter: u8, bytes: &'a [u8], columns: [&str; N]) -> Option<Self> {
        let mut reader = csv::ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .delimiter(delimiter)
            .from_reader(bytes);
        let mut row = ByteRecord::new();

        for _ in 0..HEADER_LINES {
            reader.read_byte_record(&mut row).ok()?;
            if let Some(places) = places_of(columns, &row) {
                let width = row.len();
                return Some(Self {
                    bytes,
                    reader,
                    row,
                    places,
                    width,
                });
            }
        }
        None
    }

    /// Reads the next row, and returns whether there was one.
    fn advance(&mut self) -> csv::Result<bool> {
        self.reader.read_byte_record(&mut self.row)
    }

    fn row_is_blank(&self) -> bool {
        self.row.as_slice().trim_ascii().is_empty()
    }

    fn row_is_cut_off(&self) -> bool {
        if self.row.len() >= self.width {
            return false;
        }
        if self.places.iter().any(|&place| place >= self.row.len()) {
            return true;
        }

        // Some programs leave off the empty cells at a row's end, but they still end the line.
        let is_last_row = self.reader.position().byte() == self.bytes.len() as u64;
        let file_ends_its_line = matches!(self.bytes.last(), Some(b'\n' | b'\r'));
        is_last_row && !file_ends_its_line
    }

    /// The wanted cells of a row that is not cut off.
    fn cells(&self) -> [&[u8]; N] {
        std::array::from_fn(|column| self.row[self.places[column]].trim_ascii())
    }

    fn line(&self) -> u64 {
        // The reader's position for a row is where the row before it stopped. That is ahead of
        // blank lines, and of the second half of a CRLF.
        let position = self.row.position().map_or(0, csv::Position::byte) as usize;
        let after = self.bytes.iter().skip(position);
        let line_ends = after.take_while(|&&byte| is_line_end(byte)).count();
        line_at(self.bytes, position + line_ends)
    }
}

fn is_line_end(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

/// The number of the line that starts at `offset`, whether lines end in LF, CRLF or CR.
fn line_at(bytes: &[u8], offset: usize) -> u64 {
    let mut line = 1;
    let mut previous = 0;
    for &byte in bytes.iter().take(offset) {
        let completes_crlf = previous == b'\r' && byte == b'\n';
        if is_line_end(byte) && !completes_crlf {
            line += 1;
        }
        previous = byte;
    }
    line
}

/// Where the first line that is over the limit starts. This jumps from line end to line end by
/// nearly the limit, so it looks at very few bytes of an ordinary file.
fn start_of_long_line(bytes: &[u8]) -> Option<usize> {
    let mut start = 0;
    while let Some(stretch) = bytes.get(start..=start + MAX_LINE_BYTES) {
        match stretch.iter().rposition(|&byte| is_line_end(byte)) {
            Some(last_end) => start += last_end + 1,
            None => return Some(start),
        }
    }
    None
}

/// The index of each of the `columns` in `header`, if it has them all.
fn places_of<const N: usize>(columns: [&str; N], header: &ByteRecord) -> Option<[usize; N]> {
    let mut places = [0; N];
    for (place, name) in places.iter_mut().zip(columns) {
        *place = header
            .iter()
            .position(|cell| cell.trim_ascii().eq_ignore_ascii_case(name.as_bytes()))?;
    }
    Some(places)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn error_of(text: &str) -> String {
        let result = read(Path::new("t"), text.as_bytes(), ["a", "b"], |[a, _]| {
            if a == b"bad" {
                return Err("is bad".to_owned());
            }
            Ok(())
        });
        result.unwrap_err().to_string()
    }

    #[test]
    fn an_error_names_its_own_line_however_lines_end() {
        let long = ",".repeat(MAX_LINE_BYTES + 1);
        for end in ["\n", "\r\n", "\r"] {
            let error = |text: &str| error_of(&text.replace('\n', end));
            assert_eq!(error("a,b\nbad,1\n"), "t, line 2: is bad");
            assert_eq!(error("a,b\n1,\"x\ny\"\n\nbad,1"), "t, line 5: is bad");
            assert!(error("a,b\n1,2\n3\n").starts_with("t, line 3: the row is cut off"));
            assert!(error(&format!("a,b\n{long}")).starts_with("t, line 2: the line is longer"));
        }
    }
}
