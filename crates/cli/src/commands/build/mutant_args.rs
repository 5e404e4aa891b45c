//! The options that `build humaneval` and `build repo` share.

use bugsmith_mutate::{Family, Recipe};
use bugsmith_pipeline::{Error, HumanEvalOptions};
use bugsmith_records::BugInRow;
use clap::builder::{PossibleValue, PossibleValuesParser, RangedU64ValueParser, TypedValueParser};
use strum::VariantArray;

use super::task_args::TaskArgs;

#[derive(Debug, clap::Args)]
pub(super) struct MutantArgs {
    #[command(flatten)]
    task: TaskArgs,
    /// The families of bug to make [default: flip; all but given with --recipe wide or plus]
    #[arg(long, value_name = "FAMILY", value_delimiter = ',', value_parser = family_parser())]
    bugs: Vec<Family>,
    /// For repair: how many bugs a program has, such as 1,2,3 [default: 1]
    #[arg(long, value_name = "N", value_delimiter = ',')]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(1..=BugInRow::MAX_PER_PROGRAM as u64))]
    pub(super) bugs_per_program: Vec<usize>,
    /// Swap a variable only for one that held the same type in the reference's run
    #[arg(long)]
    same_type_variables: bool,
    /// Run each buggy prefix alone, and record whether it fails before any appended line could run
    #[arg(long)]
    probe_prefixes: bool,
    /// Refuse a problem whose rows could take more than so many megabytes
    #[arg(
        long,
        value_name = "MB",
        default_value_t = HumanEvalOptions::DEFAULT_SIZE_LIMIT,
        value_parser = RangedU64ValueParser::<usize>::new().range(1..)
    )]
    pub(super) size_limit: usize,
}

impl MutantArgs {
    pub(super) fn apply_to(&self, settings: &mut Recipe) -> Result<(), Error> {
        self.task
            .refuse_for_repair("--probe-prefixes", self.probe_prefixes)?;
        settings.task = self.task.task;
        settings.bugs_per_program = self.bugs_per_program.iter().copied().collect();
        if !self.bugs.is_empty() {
            settings.bugs = self.bugs.iter().copied().collect();
        }
        settings.same_type_variables |= self.same_type_variables;
        settings.probe_prefixes |= self.probe_prefixes;
        Ok(())
    }
}

fn family_parser() -> impl TypedValueParser<Value = Family> {
    let mut names = Vec::new();
    for family in Family::VARIANTS {
        names.push(PossibleValue::new(family.into_str()).help(family.explain()));
    }
    PossibleValuesParser::new(names).try_map(|name| name.parse::<Family>())
}
