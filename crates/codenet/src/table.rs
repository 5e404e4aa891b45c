//! Reads a CSV file by its columns' names, as CodeNet wrote it or as a spreadsheet saved it again.

use std::borrow::Cow;
use std::path::Path;

use bugsmith_records::Error;
use encoding_rs::Encoding;

/// How far down the header may be, under a title or a `sep=;` line.
const HEADER_LINES: usize = 10;

/// Calls `row` with the named cells of each row, trimmed. Its error is given the file and line.
pub(crate) fn read<const N: usize>(
    path: &Path,
    bytes: &[u8],
    columns: [&str; N],
    mut row: impl FnMut([&[u8]; N]) -> Result<(), String>,
) -> Result<(), Error> {
    let bytes = match Encoding::for_bom(bytes) {
        Some((encoding, _)) => Cow::Owned(encoding.decode(bytes).0.into_owned().into_bytes()),
        None => Cow::Borrowed(bytes),
    };
    let reader = |delimiter| {
        csv::ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .delimiter(delimiter)
            .from_reader(&*bytes)
    };
    let mut record = csv::ByteRecord::new();
    let mut find_header = |delimiter| {
        let mut reader = reader(delimiter);
        for _ in 0..HEADER_LINES {
            reader.read_byte_record(&mut record).ok()?;
            let place = |name: &str| {
                record
                    .iter()
                    .position(|cell| cell.trim_ascii().eq_ignore_ascii_case(name.as_bytes()))
            };
            if let Some(places) = columns.into_iter().map(place).collect::<Option<Vec<_>>>() {
                return Some((reader, places, record.len()));
            }
        }
        None
    };
    let Some((mut reader, places, width)) = b",;\t|".iter().copied().find_map(&mut find_header)
    else {
        return Err(Error::at_line(
            path,
            1,
            format!("there is no header with the columns {}", columns.join(", ")),
        ));
    };
    let needed = places.iter().max().map_or(0, |last| last + 1);
    let unfinished = !bytes.ends_with(b"\n") && !bytes.ends_with(b"\r");
    while reader
        .read_byte_record(&mut record)
        .map_err(|cause| Error::input(path, cause))?
    {
        let fault = |cause| {
            Error::at_line(
                path,
                record.position().map_or(0, csv::Position::line),
                cause,
            )
        };
        if record.as_slice().trim_ascii().is_empty() {
            continue;
        }
        // Some programs leave off empty cells at a row's end, but they still end the line.
        let is_cut =
            record.len() < width && unfinished && reader.position().byte() == bytes.len() as u64;
        if record.len() < needed || is_cut {
            return Err(fault(format!(
                "the row is cut off: it has {} of {width} cells",
                record.len()
            )));
        }
        row(std::array::from_fn(|column| {
            record[places[column]].trim_ascii()
        }))
        .map_err(fault)?;
    }
    Ok(())
}

/// pandas writes a column of integers that has gaps as `2000.0`. `2.000` and `1.6E+09` have lost their meaning.
pub(crate) fn whole_number(cell: &str) -> Option<i64> {
    cell.strip_suffix(".0").unwrap_or(cell).parse().ok()
}
