//! Reads a file of ready-made pairs, in FixEval's format or RunBugRun's.

mod database;
mod pair_file;
mod row;
mod runbugrun;
pub(crate) mod settled;
mod sqlite;

use std::collections::BTreeMap;
use std::path::Path;

use bugsmith_files::{Error, Record, RecordReader};
use bugsmith_messages::{Progress, counted};
use bugsmith_records::Language;
use serde_json::Value;

use self::row::{Bytes, Format, PairFields};
use self::runbugrun::{LeftOut, plain_text};
use crate::program::Program;
use crate::spool::Spool;
use crate::submission::{Id, Status};
use crate::voters::{AllCandidates, Languages};
use crate::{java_tokens, tokens};

pub(crate) use self::database::ALPHACODE;
pub use self::pair_file::ListedPair;
pub(crate) use self::pair_file::PairFile;
pub(crate) use self::sqlite::is_database;

/// The pair of one row, and the id of its problem.
struct ProblemPair {
    problem: String,
    pair: ListedPair,
}

/// Reads the pairs at `path`, and puts their programs and any tests in the spool.
pub(crate) fn read(
    path: &Path,
    languages: &Languages,
    max_test_bytes: u64,
    spool: &mut Spool,
    progress: &dyn Progress,
) -> Result<PairFile, Error> {
    if is_database(path)? {
        return database::read(path, languages, max_test_bytes, spool, progress);
    }

    let mut reader = RecordReader::open(path)?.allow_undecodable();
    let mut by_problem = BTreeMap::<String, Vec<ListedPair>>::new();
    let mut unknown_verdicts = UnknownVerdicts::default();
    let mut candidates = AllCandidates::new();
    let mut left_out = LeftOut::default();

    for record in &mut reader {
        let record = record?;
        let row: PairFields = record.parse()?;
        progress.advance(1);
        let language = row.language(languages.own);
        if language != Some(languages.own) {
            left_out.other_languages += 1;
            if let Some(language) =
                language.filter(|it| languages.voters.contains(it) && !row.is_inactive())
            {
                let listed = read_pair(row, language, &record, &mut unknown_verdicts, spool)?;
                listed
                    .pair
                    .offer_to(&mut candidates, listed.problem, language);
            }
        } else if row.is_inactive() {
            left_out.inactive += 1;
        } else {
            let listed = read_pair(row, languages.own, &record, &mut unknown_verdicts, spool)?;
            by_problem
                .entry(listed.problem)
                .or_default()
                .push(listed.pair);
        }
    }

    let file = PairFile {
        by_problem,
        candidates,
        ..PairFile::new(reader.digest())
    };
    unknown_verdicts.warn(progress);
    left_out.report(path, &file, languages.own, progress)?;
    Ok(file)
}

fn read_pair(
    row: PairFields,
    language: Language,
    record: &Record,
    unknown_verdicts: &mut UnknownVerdicts,
    spool: &mut Spool,
) -> Result<ProblemPair, Error> {
    let Some(format) = row.format() else {
        return Err(record.error("has neither FixEval's `src` nor RunBugRun's `buggy_code`"));
    };
    let absent_field = row.absent_program_field(record.text());

    let mut status = None;
    if let Some(verdict) = &row.src_verdict {
        status = Some(unknown_verdicts.status_of(verdict, record));
    }
    let pair = match format {
        Format::FixEval => fixeval_pair(row, language, status, record, spool)?,
        Format::RunBugRun => runbugrun_pair(row, record, spool)?,
    };

    match absent_field {
        Some(field) => Err(missing_field(field, record)),
        None => Ok(pair),
    }
}

/// Counts the verdicts that are none of CodeNet's statuses, so that one warning covers them all.
#[derive(Default)]
struct UnknownVerdicts {
    count: usize,
    /// Where the first one is, and what it says.
    first: Option<String>,
}

impl UnknownVerdicts {
    /// The status that `verdict` names. An unknown one is counted, and taken as the judge's fault.
    fn status_of(&mut self, verdict: &str, record: &Record) -> Status {
        match Status::parse(verdict.as_bytes()) {
            Ok(status) => status,
            Err(cause) => {
                self.count += 1;
                if self.first.is_none() {
                    self.first = Some(format!("line {}: {cause}", record.line()));
                }
                Status::JudgeFault
            }
        }
    }

    fn warn(&self, progress: &dyn Progress) {
        let Some(first) = &self.first else {
            return;
        };
        let pairs_have = counted(self.count, "pair has", "pairs have");
        progress.warn(&format!(
            "{pairs_have} an unknown `src_verdict`, which counts as judge_fault; see {first}"
        ));
    }
}

fn fixeval_pair(
    row: PairFields,
    language: Language,
    status: Option<Status>,
    record: &Record,
    spool: &mut Spool,
) -> Result<ProblemPair, Error> {
    let rejected = FixEvalId::parse(row.src_id, "src_id", record)?;
    let rejected_program = store_tokens(row.src, language, spool)?;
    let accepted = FixEvalId::parse(row.tgt_id, "tgt_id", record)?;
    let accepted_program = store_tokens(row.tgt, language, spool)?;

    if rejected.problem != accepted.problem {
        return Err(record.error(format!(
            "pairs programs of two problems, {} and {}",
            rejected.problem, accepted.problem
        )));
    }

    Ok(ProblemPair {
        problem: rejected.problem,
        pair: ListedPair {
            rejected: (rejected.submission, rejected_program),
            accepted: (accepted.submission, accepted_program),
            status: required(status, "src_verdict", record)?,
            has_codenet_ids: true,
            // FixEval has one accepted program of each user for a problem, so that stands for them.
            user: Some(accepted.submission),
        },
    })
}

/// FixEval's id of a program, such as `p00001_s000000001`.
struct FixEvalId {
    problem: String,
    submission: Id,
}

impl FixEvalId {
    fn parse(value: Option<String>, field: &str, record: &Record) -> Result<Self, Error> {
        let text = required(value, field, record)?;
        if let Some((problem, submission)) = text.trim().split_once('_')
            && let Some(submission) = Id::new(submission.as_bytes())
        {
            return Ok(Self {
                problem: problem.to_owned(),
                submission,
            });
        }
        Err(record.error(format!(
            "field `{field}` is {text:?}, not like p00001_s000000001"
        )))
    }
}

fn store_tokens(
    tokens: Option<Vec<Bytes>>,
    language: Language,
    spool: &mut Spool,
) -> Result<Program, Error> {
    let Some(tokens) = tokens else {
        return Ok(Program::MISSING);
    };

    let decoded: Result<Vec<String>, _> = tokens
        .into_iter()
        .map(|Bytes(token)| String::from_utf8(token))
        .collect();
    match decoded {
        Ok(words) if language.is_python() => {
            Program::store(tokens::detokenise(&words).as_bytes(), spool)
        }
        Ok(words) => Program::store(java_tokens::detokenise(&words).as_bytes(), spool),
        Err(_) => Ok(Program::UNDECODABLE),
    }
}

fn runbugrun_pair(
    row: PairFields,
    record: &Record,
    spool: &mut Spool,
) -> Result<ProblemPair, Error> {
    let has_own_ids = row.buggy_submission_id.is_some() || row.fixed_submission_id.is_some();
    let pair_id = row.id.filter(|_| !has_own_ids);
    let rejected_id = runbugrun_id(
        row.buggy_submission_id.or(pair_id.clone()),
        "buggy_submission_id",
        record,
    )?;
    let rejected_program = store_code(row.buggy_code, spool)?;
    let accepted_id = runbugrun_id(
        row.fixed_submission_id.or(pair_id),
        "fixed_submission_id",
        record,
    )?;
    let accepted_program = store_code(row.fixed_code, spool)?;
    let problem = required(row.problem_id, "problem_id", record)?;

    let status = runbugrun::status(&row.errors.or(row.runtime_errors).unwrap_or_default());

    Ok(ProblemPair {
        problem: problem.trim().to_owned(),
        pair: ListedPair {
            rejected: (rejected_id, rejected_program),
            accepted: (accepted_id, accepted_program),
            status,
            has_codenet_ids: has_own_ids && rejected_id.to_string().starts_with('s'),
            user: row
                .user_id
                .and_then(|user| Id::new(plain_text(&user).as_bytes())),
        },
    })
}

/// RunBugRun's ids are integers. A converted file may hold them as strings, or as `123.0`.
fn runbugrun_id(value: Option<Value>, field: &str, record: &Record) -> Result<Id, Error> {
    let text = plain_text(&required(value, field, record)?);
    let digits = text.trim_end_matches(".0");
    Id::new(digits.as_bytes()).ok_or_else(|| record.error(format!("field `{field}` is no id")))
}

fn store_code(code: Option<Bytes>, spool: &mut Spool) -> Result<Program, Error> {
    match code {
        Some(Bytes(code)) => Program::store(&code, spool),
        None => Ok(Program::MISSING),
    }
}

fn required<T>(value: Option<T>, field: &str, record: &Record) -> Result<T, Error> {
    value.ok_or_else(|| missing_field(field, record))
}

fn missing_field(field: &str, record: &Record) -> Error {
    record.error(format!("missing field `{field}`"))
}
