//! `bugsmith subset`.

use std::path::PathBuf;

use bugsmith_messages::counted;
use bugsmith_pipeline::{Error, SubsetOptions};
use bugsmith_records::{Balance, SplitPart, Verdict};
use clap::builder::RangedU64ValueParser;

use crate::console::{self, Console};
use crate::exit::Exit;
use crate::values;

/// The verdicts that a kept row's buggy program can have.
const VERDICTS: [&str; 7] = [
    "fail",
    "error",
    "timeout",
    "memory_limit",
    "output_limit",
    "early_exit",
    "crash",
];

/// Make a smaller data set from a built one, or split it
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  bugsmith subset data-out/buggy-humaneval-plus --size 200 --balance family --out small
  bugsmith subset data-out/buggy-fixeval-plus --alive --min-tests 10 --out strong
  bugsmith subset data-out/buggy-fixeval-plus --split train=0.8,test=0.2 --out split
  bugsmith subset data-out/buggy-fixeval-plus --decisions decisions.jsonl --out corrected

The filters apply first, then --size, and then --split.")]
pub(crate) struct Subset {
    /// A built folder
    #[arg(value_name = "DIR")]
    dataset: PathBuf,
    /// The folder to write. With --split, each part is a folder in it
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Leave out what these decisions exclude, and list it on the card as errata
    #[arg(long, value_name = "FILE")]
    decisions: Option<PathBuf>,
    /// Take only instances whose buggy program has one of these verdicts
    #[arg(long, value_name = "V", value_delimiter = ',')]
    #[arg(value_parser = values::stored_name::<Verdict>(VERDICTS))]
    verdict: Vec<Verdict>,
    /// Take only instances whose buggy prefix was probed and is not dead
    #[arg(long)]
    alive: bool,
    /// Take only problems that have at least so many tests
    #[arg(long, value_name = "N")]
    min_tests: Option<usize>,
    /// Draw so many instances at random
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..))]
    size: Option<usize>,
    /// Spread them evenly over the families of bug or the kinds of pair, and
    /// within each over the problems
    #[arg(long, value_name = "BY", requires = "size")]
    #[arg(value_parser = values::stored_name::<Balance>(["family"]))]
    balance: Option<Balance>,
    /// Deal the problems out to parts with these shares of the instances
    #[arg(long, value_name = "NAME=SHARE", value_delimiter = ',', value_parser = split_part)]
    split: Vec<SplitPart>,
    /// For --size and --split
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

impl Subset {
    pub(crate) fn run(self) -> Result<Exit, Error> {
        let mut options = SubsetOptions::new(self.dataset, self.out);
        options.decisions = self.decisions;
        let selection = &mut options.selection;
        selection.verdicts = self.verdict;
        selection.alive = self.alive;
        selection.min_tests = self.min_tests;
        selection.size = self.size;
        selection.balance = self.balance;
        selection.split = self.split;
        selection.seed = self.seed;

        for built in bugsmith_pipeline::subset(&options, &Console)? {
            let funnel = &built.funnel;
            let mut rows = counted(funnel.instances, "instance", "instances");
            if !built.manifest.is_for_repair() {
                rows += &format!(" of {}", counted(funnel.kept, "bug", "bugs"));
            }
            console::print(&format!(
                "Wrote {}: {rows} from {}",
                built.folder.display(),
                counted(funnel.problems, "problem", "problems"),
            ))?;
        }
        Ok(Exit::Done)
    }
}

fn split_part(text: &str) -> Result<SplitPart, &'static str> {
    const EXPECTED: &str = "expected a name and a share, as in train=0.8";
    let (name, share) = text.split_once('=').ok_or(EXPECTED)?;
    let share = share.trim().parse().map_err(|_| EXPECTED)?;
    Ok(SplitPart {
        name: name.trim().to_owned(),
        share,
    })
}
