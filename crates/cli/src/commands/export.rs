//! `bugsmith export`.

use std::path::PathBuf;

use bugsmith_messages::counted;
use bugsmith_pipeline::{Error, ExportFormat, ExportOptions};

use crate::console::{self, Console};
use crate::exit::Exit;
use crate::run_args::RunArgs;

/// Write instances joined with their evidence as one table, for the Hub, or as SWE-smith's tasks
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  bugsmith export data-out/buggy-humaneval-paper --format parquet --out buggy.parquet
  bugsmith export data-out/buggy-fixeval-paper --format csv --out pairs.csv
  bugsmith export split --format hub --out upload
  bugsmith export data-out/buggy-shop-wide --format swe-smith --out tasks.jsonl

Only swe-smith runs programs: the whole suite, once for each mutant.")]
pub(crate) struct Export {
    /// An output folder, or a file of instances. For the Hub, an output folder or a split
    #[arg(value_name = "DIR")]
    dataset: PathBuf,
    /// [default: by the ending of --out]
    #[arg(long, value_enum)]
    format: Option<FormatName>,
    /// The file to write, or the Hub's folder. Only an earlier export is replaced
    #[arg(long, value_name = "PATH")]
    out: PathBuf,
    /// The Hub's id of the licence of problems and tests, such as cc-by-4.0 [default: HumanEval's,
    /// or CodeNet's if no tests were supplied]
    #[arg(long, value_name = "ID")]
    license: Option<String>,
    /// With --license other: the licence's name, in lower case with hyphens
    #[arg(long, value_name = "NAME")]
    license_name: Option<String>,
    /// With --license other: a file with its text
    #[arg(long, value_name = "FILE")]
    license_file: Option<PathBuf>,
    /// For swe-smith: the Docker image that has the project, which each row then names
    #[arg(long, value_name = "NAME")]
    image_name: Option<String>,
    #[command(flatten)]
    run: RunArgs,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum FormatName {
    /// For Hugging Face datasets and pandas
    Parquet,
    /// For a spreadsheet
    Csv,
    /// A folder to upload to the Hugging Face Hub: a card, rows with their tests, and a judge
    Hub,
    /// For a set from `build repo`: a patch for each mutant, with the tests that fail and pass
    SweSmith,
}

impl Export {
    pub(crate) fn run(self) -> Result<Exit, Error> {
        let mut options = ExportOptions::new(&self.dataset, self.format()?, &self.out);
        options.license = self.license;
        options.license_name = self.license_name;
        options.license_file = self.license_file;
        options.image_name = self.image_name;
        options.run = self.run.options();
        let exported = bugsmith_pipeline::export(&options, &Console)?;
        let rows = counted(exported.rows, "row", "rows");
        console::print(&format!("Wrote {rows} to {}", self.out.display()))?;
        Ok(Exit::Done)
    }

    fn format(&self) -> Result<ExportFormat, Error> {
        let ending = self.out.extension().unwrap_or_default();
        match self.format {
            Some(FormatName::Parquet) => Ok(ExportFormat::Parquet),
            Some(FormatName::Csv) => Ok(ExportFormat::Csv),
            Some(FormatName::Hub) => Ok(ExportFormat::Hub),
            Some(FormatName::SweSmith) => Ok(ExportFormat::SweSmith),
            None if ending == "parquet" => Ok(ExportFormat::Parquet),
            None if ending == "csv" => Ok(ExportFormat::Csv),
            None => Err(Error::input("say --format parquet, csv, hub or swe-smith")),
        }
    }
}
