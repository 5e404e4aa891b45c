//! Files of ready-made pairs: FixEval's and RunBugRun's, told apart by their fields.

use std::collections::BTreeMap;
use std::path::Path;
use std::{fmt, io};

use bugsmith_records::{Error, FileDigest, Progress, Reason, Record, RecordReader, counted};
use serde::de::{IgnoredAny, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::spool::Spool;
use crate::tokens::detokenise;
use crate::{Id, Program, Status};

/// A pair as a file lists it.
#[derive(Debug, Clone, Copy, serde::Serialize, Deserialize)]
#[non_exhaustive]
pub struct ListedPair {
    pub rejected: (Id, Program),
    pub accepted: (Id, Program),
    /// The rejected program's.
    pub status: Status,
    /// FixEval's ids are CodeNet's. RunBugRun's are its own.
    pub has_codenet_ids: bool,
}

#[derive(Deserialize)]
struct Row {
    src_id: Option<String>,
    tgt_id: Option<String>,
    src: Option<Vec<Bytes>>,
    tgt: Option<Vec<Bytes>>,
    src_verdict: Option<String>,

    problem_id: Option<String>,
    buggy_submission_id: Option<Value>,
    fixed_submission_id: Option<Value>,
    buggy_code: Option<Bytes>,
    fixed_code: Option<Bytes>,
    errors: Option<Vec<IgnoredAny>>,
}

/// The pairs of each problem, and the hash of the file.
pub(crate) fn read(
    path: &Path,
    spool: &mut Spool,
    progress: &dyn Progress,
) -> Result<(BTreeMap<String, Vec<ListedPair>>, FileDigest), Error> {
    let mut reader = RecordReader::open(path)?.allow_undecodable();
    let mut pairs: BTreeMap<String, Vec<ListedPair>> = BTreeMap::new();
    let (mut unknown, mut first_unknown) = (0, None);
    for record in &mut reader {
        let record = record?;
        let row: Row = record.parse()?;
        let status = row.src_verdict.as_ref().map(|verdict| {
            Status::parse(verdict.as_bytes()).unwrap_or_else(|cause| {
                unknown += 1;
                first_unknown.get_or_insert_with(|| format!("line {}: {cause}", record.line()));
                Status::JudgeFault
            })
        });
        // A null program is one missing submission. Without the field, the file is not what it seems.
        let fields = if row.src_id.is_some() {
            ["src", "tgt"]
        } else {
            ["buggy_code", "fixed_code"]
        };
        let has_both = (row.src.is_some() && row.tgt.is_some())
            || (row.buggy_code.is_some() && row.fixed_code.is_some());
        let absent = fields
            .into_iter()
            .find(|field| !has_both && !record.text().contains(&format!("\"{field}\"")));
        let (problem, pair) = match row {
            Row {
                src_id: Some(_), ..
            }
            | Row { src: Some(_), .. } => fixeval(row, status, &record, spool)?,
            Row {
                buggy_submission_id: Some(_),
                ..
            }
            | Row {
                buggy_code: Some(_),
                ..
            } => runbugrun(row, &record, spool)?,
            _ => {
                return Err(
                    record.error("has neither FixEval's `src` nor RunBugRun's `buggy_code`")
                );
            }
        };
        if let Some(field) = absent {
            return Err(record.error(format!("missing field `{field}`")));
        }
        pairs.entry(problem).or_default().push(pair);
        progress.advance(1);
    }
    if let Some(first) = first_unknown {
        let pairs = counted(unknown, "pair has", "pairs have");
        progress.warn(&format!(
            "{pairs} an unknown `src_verdict`, which counts as judge_fault; see {first}"
        ));
    }
    Ok((pairs, reader.digest()))
}

fn fixeval(
    row: Row,
    status: Option<Status>,
    record: &Record,
    spool: &mut Spool,
) -> Result<(String, ListedPair), Error> {
    let mut side = |field, id: Option<String>, tokens: Option<Vec<Bytes>>| {
        let id = required(id, field, record)?;
        let parts = id
            .trim()
            .split_once('_')
            .and_then(|(problem, id)| Some((problem.to_owned(), Id::new(id.as_bytes())?)));
        let (problem, id) = parts.ok_or_else(|| {
            record.error(format!(
                "field `{field}` is {id:?}, not like p00001_s000000001"
            ))
        })?;
        let tokens = tokens.map(|tokens| {
            tokens
                .into_iter()
                .map(|token| String::from_utf8(token.0))
                .collect::<Result<Vec<_>, _>>()
        });
        let program = match tokens {
            Some(Ok(tokens)) => Program::store(Ok(detokenise(&tokens).into_bytes()), spool)?,
            Some(Err(_)) => Program(Err(Reason::Undecodable)),
            None => Program::MISSING,
        };
        Ok::<_, Error>((problem, (id, program)))
    };
    let ((problem, rejected), (other, accepted)) = (
        side("src_id", row.src_id, row.src)?,
        side("tgt_id", row.tgt_id, row.tgt)?,
    );
    if problem != other {
        return Err(record.error(format!(
            "pairs programs of two problems, {problem} and {other}"
        )));
    }
    let status = required(status, "src_verdict", record)?;
    Ok((
        problem,
        ListedPair {
            rejected,
            accepted,
            status,
            has_codenet_ids: true,
        },
    ))
}

fn runbugrun(row: Row, record: &Record, spool: &mut Spool) -> Result<(String, ListedPair), Error> {
    let mut side = |field, id: Option<Value>, code: Option<Bytes>| {
        let id = required(id, field, record)?;
        let id = id.as_str().map_or_else(|| id.to_string(), str::to_owned);
        let id = Id::new(id.trim().trim_end_matches(".0").as_bytes())
            .ok_or_else(|| record.error(format!("field `{field}` is no id")))?;
        Ok::<_, Error>((
            id,
            Program::store(
                code.map(|code| code.0)
                    .ok_or(io::ErrorKind::NotFound.into()),
                spool,
            )?,
        ))
    };
    let rejected = side(
        "buggy_submission_id",
        row.buggy_submission_id,
        row.buggy_code,
    )?;
    let accepted = side(
        "fixed_submission_id",
        row.fixed_submission_id,
        row.fixed_code,
    )?;
    // RunBugRun keeps no verdict, only the exceptions that it saw.
    let status = if row.errors.is_some_and(|errors| !errors.is_empty()) {
        Status::RuntimeError
    } else {
        Status::Rejected
    };
    let problem = required(row.problem_id, "problem_id", record)?
        .trim()
        .to_owned();
    Ok((
        problem,
        ListedPair {
            rejected,
            accepted,
            status,
            has_codenet_ids: false,
        },
    ))
}

fn required<T>(value: Option<T>, field: &str, record: &Record) -> Result<T, Error> {
    value.ok_or_else(|| record.error(format!("missing field `{field}`")))
}

/// A JSON string that need not be valid text, so that one such program is dropped and does not stop the build.
struct Bytes(Vec<u8>);

impl<'de> Deserialize<'de> for Bytes {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_bytes(Self(Vec::new()))
    }
}

impl Visitor<'_> for Bytes {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Self, E> {
        Ok(Self(bytes.to_vec()))
    }
}
