//! What one child is to do, and how that is written into the server's *control* file.
//!
//! | Bytes | Written by | What |
//! | --- | --- | --- |
//! | 8 | the server | The child's process id |
//! | 8 | the child | A flag that it sets once it is confined |
//! | 16 | us | A random nonce |
//! | 5 × 8 | us | The limits on memory, output, CPU seconds, steps and a call's milliseconds |
//! | 9 × 8 | us | The task, and how it is to be observed |
//! | 5 × 8 | us | The sizes of the five parts that follow |
//! | the rest | us | The program, the entry point, the tests, the precedent and the source |
//!
//! The child closes that file before a model's sample starts, so what it holds can be trusted.

use std::time::Duration;

use bugsmith_jail::{Limits, within_hard_limit};
use rustix::process::Resource;

use crate::function_tests::{Placement, Precedent};
use crate::looks::Looks;
use crate::report::Nonce;

/// The kernel's limit on CPU time is this much above the run's. The watch acts long before it,
/// unless bugsmith itself has been suspended.
const SPARE_CPU_SECONDS: u64 = 10;
const MAX_CPU_SECONDS: u64 = 1 << 30;
/// The child passes its limits to functions that take signed numbers.
const MAX_LIMIT: u64 = i64::MAX as u64;

/// The byte on a socket that asks for a run.
pub(crate) const RUN: &[u8] = b"r";

/// It takes the place of a wait status in the answer of a process that stays for the next request.
pub(crate) const STAYS: u64 = 1 << 32;

/// The start of the control file, before the server and the child have written to it.
const EMPTY_CHILD_STATE: [u8; 16] = [0; 16];

/// The Python half knows these numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Task {
    /// Run a whole program.
    Contest = 0,
    /// Give the program's function to the tests' `check`.
    Check = 1,
    /// Have the tests compute the expected values of one part of their inputs.
    Record = 2,
    /// Test the program's function against such a recording, which is on standard input.
    Replay = 3,
    /// The same, but go on after a failure, and mark each input as passed or failed.
    Mark = 4,
    /// Run a project's tests. The order, as JSON, takes the place of the program.
    Pytest = 5,
    /// Run a program, and do with it what an examiner asks.
    Serve = 6,
}

#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub(crate) task: Task,
    /// Marshalled code.
    pub(crate) program: &'a [u8],
    pub(crate) limits: Limits,
    /// The calls that have a limit of their own, by their numbers.
    pub(crate) call_limits: &'a [Duration],
    /// Marshalled code. A contest program has none, or its later inputs.
    pub(crate) tests: &'a [u8],
    pub(crate) entry_point: &'a str,
    pub(crate) placement: Placement,
    pub(crate) precedent: Precedent<'a>,
    pub(crate) stdin: &'a [u8],
    /// The part to record, or the first input to mark.
    pub(crate) index: u64,
    /// Whether a failure names its statement and values.
    pub(crate) explain: bool,
    /// End at the start of this call of the candidate, and report which call it is.
    pub(crate) call_to_name: Option<u64>,
    /// Die by SIGSYS if the program tries to send this signal.
    pub(crate) witnessed_signal: Option<i32>,
    /// Give objects their addresses in an order that is drawn from this seed, unless it is zero.
    pub(crate) heap_seed: u64,
    pub(crate) looks: Looks,
    /// Whether a look by steps may end the child, and leave its loop for us to run.
    pub(crate) hands_over: bool,
    /// A child gets it only if it is to look.
    pub(crate) source: &'a str,
}

impl<'a> Request<'a> {
    /// A request that has neither tests nor input yet.
    pub(crate) fn new(task: Task, program: &'a [u8], limits: Limits) -> Self {
        Self {
            task,
            program,
            limits,
            call_limits: &[],
            tests: &[],
            entry_point: "",
            placement: Placement::Plain,
            precedent: Precedent::Unknown,
            stdin: &[],
            index: 0,
            explain: false,
            call_to_name: None,
            witnessed_signal: None,
            heap_seed: 0,
            looks: Looks::Never,
            hands_over: true,
            source: "",
        }
    }

    /// The most bytes that the child can write to any one file.
    pub(crate) fn output_limit(&self) -> u64 {
        within_hard_limit(Resource::Fsize, self.limits.output)
    }

    /// The contents of the control file. `footprint` is the interpreter's own address space.
    pub(crate) fn encode(&self, nonce: &Nonce, footprint: u64) -> Vec<u8> {
        let limits = self.limits;
        let address_space = limits.memory.saturating_add(footprint).min(MAX_LIMIT);
        let cpu_seconds = limits.cpu.as_secs().min(MAX_CPU_SECONDS) + SPARE_CPU_SECONDS;
        let calls_matter = self.explain || limits.steps.is_some() || limits.cpu_per_call.is_some();

        let call_cpu = limits.cpu_per_call.unwrap_or(limits.cpu).min(limits.cpu);
        let source = if self.looks == Looks::Never {
            ""
        } else {
            self.source
        };
        let precedent = self.precedent.encode();

        // To the child, zero means none.
        let numbers = [
            within_hard_limit(Resource::As, address_space),
            self.output_limit(),
            within_hard_limit(Resource::Cpu, cpu_seconds),
            limits.steps.map_or(0, |steps| steps.clamp(1, MAX_LIMIT)),
            u64::try_from(call_cpu.as_millis()).unwrap_or(MAX_LIMIT),
            self.task as u64,
            self.placement as u64,
            self.index,
            calls_matter.into(),
            self.call_to_name.unwrap_or(0),
            (self.looks == Looks::BySteps).into(),
            self.hands_over.into(),
            self.witnessed_signal.unwrap_or(0) as u64,
            self.heap_seed,
            self.program.len() as u64,
            self.entry_point.len() as u64,
            self.tests.len() as u64,
            precedent.len() as u64,
            source.len() as u64,
        ];
        [
            &EMPTY_CHILD_STATE,
            nonce,
            numbers.map(u64::to_le_bytes).as_flattened(),
            self.program,
            self.entry_point.as_bytes(),
            self.tests,
            precedent.as_bytes(),
            source.as_bytes(),
        ]
        .concat()
    }
}
