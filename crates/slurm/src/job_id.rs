//! Names a job that Slurm has taken.

use std::fmt;

/// It is written as `sbatch --parsable` writes it: `ID` or `ID;CLUSTER`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct JobId {
    pub(crate) number: String,
    /// There is none unless the user chose one, as with `--clusters`.
    pub(crate) cluster: Option<String>,
}

impl JobId {
    pub(crate) fn parse(text: &str) -> Self {
        let mut parts = text.split(';').map(str::to_owned);
        Self {
            number: parts.next().unwrap_or_default(),
            cluster: parts.next(),
        }
    }
}

impl fmt::Display for JobId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.cluster {
            Some(cluster) => write!(out, "{};{cluster}", self.number),
            None => write!(out, "{}", self.number),
        }
    }
}
