//! A record's programs and evidence, read from the files when a page needs them.

use bugsmith_records::{Change, Dropped, Error, Evidence, Failure, Instance, PairFacts, Position};

use super::groups::skip_lines;
use super::index::Index;
use super::record::Record;

pub(super) struct Case {
    /// A mutant's whole programs, or a pair's prefixes without the docstring.
    pub(super) buggy: String,
    pub(super) clean: String,
    /// The rest of a pair's accepted program.
    pub(super) suffix: String,
    pub(super) change: Option<Change>,
    pub(super) position: Option<Position>,
    pub(super) failure: Option<Failure>,
    pub(super) pair: Option<PairFacts>,
}

impl Case {
    pub(super) fn read(index: &Index, record: &Record) -> Result<Self, Error> {
        match (
            record.instance.zip(record.evidence.first()),
            record.dropped.last(),
        ) {
            (Some((instance, &evidence)), _) => Ok(Self::kept(
                index.instances.read(instance)?,
                index.evidence.read(evidence)?,
            )),
            (None, Some(&(_, span))) => Ok(Self::dropped(index.dropped.read(span)?)),
            (None, None) => Err(Error::input((*record.key).as_ref(), "has no row")),
        }
    }

    fn kept(instance: Instance, evidence: Evidence) -> Self {
        let Evidence {
            suffix,
            change,
            position,
            failing_test,
            pair,
            ..
        } = evidence;
        let shown = |prefix: &str| match pair {
            Some(_) => skip_lines(prefix, position.header_line).to_owned(),
            None => format!("{prefix}{suffix}"),
        };
        Self {
            buggy: shown(&instance.buggy_prompt),
            clean: shown(&instance.clean_prompt),
            suffix: if pair.is_some() {
                suffix
            } else {
                String::new()
            },
            change: Some(change),
            position: Some(position),
            failure: Some(failing_test),
            pair,
        }
    }

    fn dropped(row: Dropped) -> Self {
        let Dropped {
            buggy_prompt,
            clean_prompt,
            suffix,
            change,
            position,
            failing_test,
            pair,
            ..
        } = row;
        Self {
            buggy: buggy_prompt,
            clean: clean_prompt,
            suffix,
            change,
            position,
            failure: failing_test,
            pair,
        }
    }
}
