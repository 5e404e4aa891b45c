//! The option that every build has for its task.

use bugsmith_pipeline::{Error, Task};
use clap::builder::PossibleValue;

use crate::values::stored_name;

#[derive(Debug, clap::Args)]
pub(super) struct TaskArgs {
    /// What a model is to do with a row
    #[arg(long, default_value = "completion", value_parser = stored_name::<Task>([
        PossibleValue::new("completion").help("Go on from a clean or a buggy prefix"),
        PossibleValue::new("repair").help("Mend a whole buggy program"),
    ]))]
    pub(super) task: Task,
}

impl TaskArgs {
    /// Refuses an `option` about cuts or prefixes, if it `is_given` for repair.
    pub(super) fn refuse_for_repair(&self, option: &str, is_given: bool) -> Result<(), Error> {
        if is_given && self.task.is_repair() {
            return Err(Error::input(format!(
                "{option} is for --task completion, since a program to repair is not cut"
            )));
        }
        Ok(())
    }
}
