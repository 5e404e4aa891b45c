//! Streams samples through the sandbox.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;
use std::time::Duration;

use bugsmith_records::{
    FileDigest, OutputFile, Problem, Progress, Record, RecordReader, Shard, Verdict, content_key,
};
use bugsmith_sandbox::{Job, Limits, Runner, Sandbox, StageError as Error};
use indexmap::IndexMap;
use serde_json::value::{RawValue, to_raw_value};

use super::doubts::Doubts;
use super::sample::Sample;
use super::{Tally, Targets};

/// A sample gets at least this many times its reference's CPU time, where the flat limit is too little for that.
const REFERENCE_FACTOR: u32 = 4;
const REFERENCE_CPU: Duration = Duration::from_secs(60);

#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Settings {
    /// The flat CPU limit. By default a function gets 3 s, and a contest program its problem's limit.
    pub timeout: Option<Duration>,
    /// These three are for samples that do not name their own.
    pub model: Option<String>,
    pub mode: Option<String>,
    pub method: Option<String>,
    /// Judge only the samples of this shard's problems.
    pub shard: Option<Shard>,
}

#[derive(Debug)]
#[non_exhaustive]
pub struct Judged {
    /// In the order of `scores.jsonl`.
    pub tallies: Vec<Tally>,
    /// The index of each judged sample in the file.
    pub order: Vec<usize>,
    pub samples: FileDigest,
}

/// Writes a row to `results` for each sample.
pub fn judge(
    samples: &Path,
    targets: &Targets,
    settings: &Settings,
    sandbox: &Sandbox,
    results: &mut OutputFile,
    progress: &dyn Progress,
) -> Result<Judged, Error> {
    let is_ours = |sample: &Sample<'_>| {
        settings
            .shard
            .is_none_or(|shard| shard.holds(&sample.target.problem.task_id))
    };
    // A bad last line should not wait for hours of judging. A pipe can be read only once.
    let count = || {
        RecordReader::open(samples)?.try_fold(0, |count, record| {
            Sample::parse(&record?, targets, settings)
                .map(|sample| count + usize::from(is_ours(&sample)))
        })
    };
    progress.start("samples", samples.is_file().then(count).transpose()?);

    let mut reader = RecordReader::open(samples)?;
    let (mut started, mut order, mut doubts) = (HashSet::new(), Vec::new(), Doubts::default());
    let items = reader.by_ref().enumerate().map(|(index, record)| {
        let record = record?;
        let sample = Sample::parse(&record, targets, settings)?;
        if !is_ours(&sample) {
            return Ok(None);
        }
        order.push(index);
        doubts.count(&sample, settings);
        let Problem {
            test, entry_point, ..
        } = &*sample.target.problem;
        let key = content_key(&[&sample.program, test, entry_point]);
        Ok(Some((record, sample, started.insert(key.clone()), key)))
    });
    let items = items.filter_map(Result::transpose);
    let work = |runner: &mut Runner, item: Result<(Record, Sample<'_>, bool, String), Error>| {
        Ok(item.and_then(|(record, mut sample, is_new, key)| {
            let program = std::mem::take(&mut sample.program);
            let verdict = is_new
                .then(|| run(runner, targets, &sample.target.problem, &program, settings))
                .transpose()?;
            Ok((record, tally_for(sample), verdict, key))
        }))
    };
    let (mut verdicts, mut tallies) = (HashMap::new(), BTreeMap::new());
    sandbox.for_each(items, work, |judged| {
        let (record, (empty, completion, sampling), verdict, key) = judged?;
        // Results come in order, so the first of equal programs has been here already.
        let verdict = *verdicts
            .entry(key)
            .or_insert(verdict.unwrap_or(Verdict::Error));
        let tally: &mut Tally = tallies
            .entry((
                empty.group.clone(),
                empty.instance_id.is_some(),
                empty.order,
            ))
            .or_insert(empty);
        if let Some(sampling) = sampling.filter(|sampling| !tally.sampling.contains(sampling)) {
            tally.sampling.push(sampling);
        }
        *tally.verdicts.entry(verdict).or_default() += 1;
        let [samples, passed] = tally.completions.entry(completion).or_default();
        (*samples, *passed) = (
            *samples + 1,
            *passed + usize::from(verdict == Verdict::Pass),
        );
        progress.advance(1);
        Ok::<_, Error>(write_result(results, &record, verdict)?)
    })?;
    doubts
        .warnings(targets)
        .iter()
        .for_each(|warning| progress.warn(warning));
    Ok(Judged {
        tallies: tallies.into_values().collect(),
        order,
        samples: reader.digest(),
    })
}

/// An empty tally in which the sample would count, the hash of its completion, and its settings.
fn tally_for(sample: Sample<'_>) -> (Tally, String, Option<String>) {
    let Sample {
        target,
        instance_id,
        group,
        gap,
        completion_hash,
        sampling,
        ..
    } = sample;
    let tally = Tally {
        group,
        order: target.order,
        task_id: target.problem.task_id.clone(),
        instance_id,
        verdicts: BTreeMap::new(),
        bug: target.bug.clone(),
        gap,
        completions: BTreeMap::new(),
        sampling: Vec::new(),
    };
    (tally, completion_hash, sampling)
}

fn run(
    runner: &mut Runner,
    targets: &Targets,
    problem: &Problem,
    program: &str,
    settings: &Settings,
) -> Result<Verdict, Error> {
    let (tests, limits) = targets.suites.get(problem)?;
    let mut run = |program: &str, limits| {
        runner.run(Job {
            program,
            tests: &tests,
            limits,
        })
    };
    let flat = limits.with_cpu(settings.timeout.unwrap_or(limits.cpu));
    let verdict = run(program, flat)?.verdict;
    if !matches!(verdict, Verdict::Timeout | Verdict::MemoryLimit) || problem.is_contest() {
        return Ok(verdict);
    }
    // A few references take seconds or gigabytes themselves.
    let (reference, mut needed) = (
        format!("{}{}", problem.prompt, problem.canonical_solution),
        flat,
    );
    let mut measured = run(&reference, needed.with_cpu(REFERENCE_CPU))?;
    if measured.verdict == Verdict::MemoryLimit {
        needed = needed.with_memory(Limits::LARGE_MEMORY);
        measured = run(&reference, needed.with_cpu(REFERENCE_CPU))?;
    }
    if measured.cpu * REFERENCE_FACTOR > flat.cpu {
        // Rounded up, so that noise seldom moves it.
        needed = needed.with_cpu(Duration::from_secs(
            ((measured.cpu * REFERENCE_FACTOR).as_secs() + 1).next_power_of_two(),
        ));
    }
    Ok(if measured.passed() && needed != flat {
        run(program, needed)?.verdict
    } else {
        verdict
    })
}

/// The sample's own fields stay as they were written, so that no number is rounded.
fn write_result(
    results: &mut OutputFile,
    record: &Record,
    verdict: Verdict,
) -> Result<(), bugsmith_records::Error> {
    let mut fields: IndexMap<String, Box<RawValue>> = record.parse()?;
    let mut complete = || {
        for value in fields
            .values_mut()
            .filter(|value| value.get().contains(['\n', '\r']))
        {
            *value = RawValue::from_string(value.get().replace(['\n', '\r'], " "))?;
        }
        fields.insert(
            "passed".to_owned(),
            to_raw_value(&(verdict == Verdict::Pass))?,
        );
        fields.insert("verdict".to_owned(), to_raw_value(&verdict)?);
        Ok::<_, serde_json::Error>(())
    };
    complete().map_err(|cause| record.error(cause))?;
    results.write_row(&fields)
}
