//! Streams the samples of a file, which may be one of EvalPlus's result files.

use std::collections::VecDeque;
use std::io;
use std::path::{Path, PathBuf};

use bugsmith_files::{Error, FileDigest, Record, RecordReader};
use bugsmith_messages::counted;

use crate::sample_fields::Fields;
use crate::settings::Settings;
use crate::targets::Targets;
use crate::{evalplus_results, multipl_e};

/// What errors and manifests call the input that has no name.
pub(crate) const STANDARD_INPUT: &str = "standard input";

/// Whether this is the path `-`. A file of that name can be given as `./-`.
pub fn is_standard_input(samples: &Path) -> bool {
    samples.as_os_str() == "-"
}

/// An iterator over the samples to judge.
///
/// A result file covers a whole release of its problem set, and later releases have dropped tasks.
/// So its samples of unknown tasks are left out, as EvalPlus leaves them out. In any other file, an
/// unknown id is a mistake, and is passed on to be refused.
pub(crate) struct SampleReader<'a> {
    path: PathBuf,
    records: RecordReader,
    /// The later samples of a record that has several.
    waiting: VecDeque<Record>,
    targets: &'a Targets,
    has_given_any: bool,
    left_out: Option<LeftOut>,
    skips_excluded: bool,
    /// The number of samples of excluded rows that were left out.
    excluded: usize,
}

/// The samples of tasks that the data set lacks.
struct LeftOut {
    samples: usize,
    first_task: String,
}

impl<'a> SampleReader<'a> {
    pub(crate) fn open(
        path: &Path,
        targets: &'a Targets,
        settings: &Settings,
    ) -> Result<Self, Error> {
        let records = if is_standard_input(path) {
            RecordReader::of_stream(STANDARD_INPUT, io::stdin())?
        } else {
            RecordReader::open(path)?
        };
        Ok(Self {
            path: path.to_owned(),
            records: records.allow_frame(evalplus_results::FRAME),
            waiting: VecDeque::new(),
            targets,
            has_given_any: false,
            left_out: None,
            skips_excluded: settings.skip_excluded,
            excluded: 0,
        })
    }

    /// The hash of the file, once the last sample has been read.
    pub(crate) fn digest(&self) -> FileDigest {
        self.records.digest()
    }

    /// Tells of the samples that have been left out so far.
    pub(crate) fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        if let Some(left_out) = &self.left_out {
            warnings.push(format!(
                "left out {} of tasks that the data set lacks, such as {:?}",
                counted(left_out.samples, "sample", "samples"),
                left_out.first_task
            ));
        }
        if self.excluded > 0 {
            let samples = counted(self.excluded, "sample", "samples");
            warnings.push(format!(
                "left out {samples} of rows that reviewers excluded"
            ));
        }
        warnings
    }

    fn next_sample(&mut self) -> Result<Option<Record>, Error> {
        if let Some(record) = self.waiting.pop_front() {
            return Ok(Some(record));
        }
        for record in &mut self.records {
            let record = record?;
            if let Some(samples) = multipl_e::samples_in(&record) {
                self.waiting = samples;
                match self.waiting.pop_front() {
                    Some(first) => return Ok(Some(first)),
                    None => continue,
                }
            }
            if let Some(task) = record.listed_under()
                && self.targets.find(None, Some(task)).is_err()
            {
                let left_out = self.left_out.get_or_insert_with(|| LeftOut {
                    samples: 0,
                    first_task: task.to_owned(),
                });
                left_out.samples += 1;
            } else if self.skips_excluded
                && let Some(id) = Fields::parse(&record)?.instance_id()
                && self.targets.is_excluded(&id)
            {
                self.excluded += 1;
            } else {
                self.has_given_any = true;
                return Ok(Some(record));
            }
        }

        if !self.has_given_any
            && let Some(LeftOut { first_task, .. }) = self.left_out.take()
        {
            let cause = format!("the data set has none of its tasks, such as {first_task:?}");
            return Err(Error::input(&self.path, cause));
        }
        if !self.has_given_any && std::mem::take(&mut self.excluded) > 0 {
            return Err(Error::input(
                &self.path,
                "has only samples of excluded rows",
            ));
        }
        Ok(None)
    }
}

impl Iterator for SampleReader<'_> {
    type Item = Result<Record, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_sample().transpose()
    }
}
