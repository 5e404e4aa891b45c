use std::fs;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use bugsmith_records::{Error, counted, digest_of};
use bugsmith_review::Format;

use crate::console::{self, Console};
use crate::exit::{Exit, Usage};
use crate::paths;

/// Write instances joined with their evidence as one table
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  bugsmith export data-out/buggy-humaneval-paper --format parquet --out buggy.parquet
  bugsmith export data-out/buggy-fixeval-paper --format csv --out pairs.csv")]
pub(crate) struct Export {
    /// An output folder, or a file of instances
    #[arg(value_name = "DIR")]
    dataset: PathBuf,
    /// [default: by the ending of --out]
    #[arg(long, value_enum)]
    format: Option<FormatName>,
    /// The file to write. Only an earlier export that is unchanged is replaced
    #[arg(long, value_name = "PATH")]
    out: PathBuf,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum FormatName {
    /// For Hugging Face datasets and pandas
    Parquet,
    /// For a spreadsheet
    Csv,
}

impl Export {
    pub(crate) fn run(self) -> anyhow::Result<Exit> {
        let format = match (
            self.format,
            self.out.extension().and_then(|ending| ending.to_str()),
        ) {
            (Some(FormatName::Parquet), _) | (None, Some("parquet")) => Format::Parquet,
            (Some(FormatName::Csv), _) | (None, Some("csv")) => Format::Csv,
            _ => return Err(Usage("say --format parquet or --format csv".to_owned()).into()),
        };
        let dataset = super::open_dataset(&self.dataset)?;
        check_replaceable(&self.out)?;
        let rows = paths::write_whole(&self.out, |file| {
            let mut out = BufWriter::new(file);
            let rows = bugsmith_review::export(
                &dataset,
                format,
                &mut out,
                &self.out,
                &Console::default(),
            )?;
            out.flush().map_err(Error::writing(&self.out))?;
            Ok(rows)
        })?;
        // Without the mark, the next export only asks that the file be removed.
        let _ = mark(&self.out).map(|mark| paths::write_whole(&mark, |_| Ok(())));
        console::print(&format!(
            "Wrote {} to {}",
            counted(rows, "row", "rows"),
            self.out.display()
        ))?;
        Ok(Exit::Done)
    }
}

/// Reviewers write their notes into an export, so a file is replaced only if it still has the bytes that we wrote.
fn check_replaceable(path: &Path) -> Result<(), Error> {
    let refusal = match fs::metadata(path) {
        Ok(found) if !found.is_file() => "is not a regular file",
        Ok(found) if found.len() > 0 && !mark(path).is_some_and(|mark| mark.exists()) => {
            "exists and is no earlier export, or was changed since; remove it, or choose another --out"
        }
        _ => return Ok(()),
    };
    Err(Error::input(path, refusal))
}

/// The empty file in the cache folder which says that an export had the content of `path`.
fn mark(path: &Path) -> Option<PathBuf> {
    Some(
        paths::cache()
            .join("exports")
            .join(digest_of(path).ok()?.sha256),
    )
}
