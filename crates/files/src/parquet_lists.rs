//! Measures the lists of a Parquet file before any row is put together.
//!
//! A few bytes can stand for a list of billions of values, or for one long text many times over.
//! The library builds a whole row in memory, so a limit on the finished row would come too late.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl, get_column_reader};
use parquet::data_type::{AsBytes, DataType};
use parquet::errors::{ParquetError, Result};
use parquet::file::reader::FileReader;

use crate::limits::{MAX_RECORD_BYTES, past_limit};

/// The memory that a value of a list takes in a row, besides its own bytes.
const VALUE_BYTES: u64 = 32;
/// Pages are counted whole, so there is room for more values than a row may have.
const MAX_VALUES_AT_ONCE: u64 = 2 * MAX_RECORD_BYTES as u64 / VALUE_BYTES;

/// The bytes that a file's lists take in memory.
#[derive(Default)]
pub(crate) struct ListSizes {
    /// The longest list of each column, added up. No row has more.
    pub(crate) of_one_row: u64,
    pub(crate) of_all_rows: u64,
}

impl ListSizes {
    /// Fails if a row is past the limit on a record. It stops once all rows have the `most` bytes.
    pub(crate) fn measure(file: &dyn FileReader, most: u64) -> Result<Self> {
        let mut sizes = Self::default();
        for group_index in 0..file.num_row_groups() {
            let group = file.get_row_group(group_index)?;
            let mut row_bytes = 0;
            for (index, column) in group.metadata().columns().iter().enumerate() {
                if column.column_descr().max_rep_level() == 0 {
                    continue;
                }
                let mut meter = Meter {
                    values_taken: Arc::default(),
                    total: &mut sizes.of_all_rows,
                    most,
                };
                let pages = CountedPages {
                    pages: group.get_column_page_reader(index)?,
                    values_taken: Arc::clone(&meter.values_taken),
                };
                let reader = get_column_reader(column.column_descr_ptr(), Box::new(pages));
                row_bytes += meter.longest_list(reader)?;
            }
            if row_bytes > MAX_RECORD_BYTES as u64 {
                return Err(row_too_long());
            }
            sizes.of_one_row = sizes.of_one_row.max(row_bytes);
        }
        Ok(sizes)
    }
}

/// Reads one column, a row at a time.
struct Meter<'a> {
    /// The values in the pages that were taken for the present row.
    values_taken: Arc<AtomicU64>,
    total: &'a mut u64,
    most: u64,
}

impl Meter<'_> {
    fn longest_list(&mut self, reader: ColumnReader) -> Result<u64> {
        match reader {
            ColumnReader::BoolColumnReader(reader) => self.longest_of(reader),
            ColumnReader::Int32ColumnReader(reader) => self.longest_of(reader),
            ColumnReader::Int64ColumnReader(reader) => self.longest_of(reader),
            ColumnReader::Int96ColumnReader(reader) => self.longest_of(reader),
            ColumnReader::FloatColumnReader(reader) => self.longest_of(reader),
            ColumnReader::DoubleColumnReader(reader) => self.longest_of(reader),
            ColumnReader::ByteArrayColumnReader(reader) => self.longest_of(reader),
            ColumnReader::FixedLenByteArrayColumnReader(reader) => self.longest_of(reader),
        }
    }

    fn longest_of<T: DataType>(&mut self, mut reader: ColumnReaderImpl<T>) -> Result<u64> {
        let mut longest = 0;
        while *self.total <= self.most && longest <= MAX_RECORD_BYTES as u64 {
            self.values_taken.store(0, Ordering::Relaxed);
            // Repeats of a text share its bytes here, which they do not in a row.
            let mut values = Vec::new();
            let (_, _, levels) = reader.read_records(
                1,
                Some(&mut Vec::new()),
                Some(&mut Vec::new()),
                &mut values,
            )?;
            if levels == 0 {
                break;
            }
            let mut bytes = levels as u64 * VALUE_BYTES;
            for value in &values {
                bytes += value.as_bytes().len() as u64;
            }
            *self.total += bytes;
            longest = longest.max(bytes);
        }
        Ok(longest)
    }
}

/// Refuses a page before it is decoded, if one row could then have too many values.
struct CountedPages {
    pages: Box<dyn PageReader>,
    values_taken: Arc<AtomicU64>,
}

impl PageReader for CountedPages {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        let page = self.pages.get_next_page()?;
        if let Some(page) = &page
            && page.is_data_page()
        {
            let values = u64::from(page.num_values());
            if self.values_taken.fetch_add(values, Ordering::Relaxed) + values > MAX_VALUES_AT_ONCE
            {
                return Err(row_too_long());
            }
        }
        Ok(page)
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>> {
        self.pages.peek_next_page()
    }

    fn skip_next_page(&mut self) -> Result<()> {
        self.pages.skip_next_page()
    }

    fn at_record_boundary(&mut self) -> Result<bool> {
        self.pages.at_record_boundary()
    }
}

impl Iterator for CountedPages {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Self::Item> {
        self.get_next_page().transpose()
    }
}

fn row_too_long() -> ParquetError {
    ParquetError::General(past_limit("a row with its lists"))
}
