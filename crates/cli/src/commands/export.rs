use std::io::{BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::ensure;
use bugsmith_records::{Error, thousands};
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
    /// The file to write. Only an earlier export is replaced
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
        let format = match (self.format, self.out.extension().and_then(|ending| ending.to_str())) {
            (Some(FormatName::Parquet), _) | (None, Some("parquet")) => Format::Parquet,
            (Some(FormatName::Csv), _) | (None, Some("csv")) => Format::Csv,
            _ => return Err(Usage("say --format parquet or --format csv".to_owned()).into()),
        };
        let dataset = super::open_dataset(&self.dataset)?;
        ensure!(
            may_replace(&self.out),
            Error::input(&self.out, "exists and is no earlier export, so it is left as it is; choose another --out")
        );
        let rows = paths::write_whole(&self.out, |file| {
            let mut out = BufWriter::new(file);
            let rows = bugsmith_review::export(&dataset, format, &mut out, &self.out, &Console::default())?;
            out.flush().map_err(Error::writing(&self.out))?;
            Ok(rows)
        })?;
        console::print(&format!("Wrote {} rows to {}", thousands(rows), self.out.display()))?;
        Ok(Exit::Done)
    }
}

fn may_replace(path: &Path) -> bool {
    let mut head = Vec::new();
    let read = std::fs::File::open(path).and_then(|file| file.take(32).read_to_end(&mut head));
    !path.exists()
        || (read.is_ok()
            && (head.is_empty() || head.starts_with(b"PAR1") || head.starts_with("\u{feff}task_id,prompt,".as_bytes())))
}
