//! One child's runs of a contest program on several inputs. `python/bugsmith_series.py` is the
//! other half.

use std::process::ExitStatus;
use std::time::Duration;

use bugsmith_jail::Exit;

use crate::compiler::marshalled_list;
use crate::probes::PROBE;

/// How the report of a series starts. Its steps and a field for each input follow.
const SERIES: &str = "series\0";
const MAX_LATER_INPUTS: usize = 63;
/// A larger input takes longer than a fork.
const MAX_INPUT_BYTES: usize = 4096;

/// Whether the text leaves it open that a child can run this program again. The child looks closer.
pub(crate) fn may_run_again(source: &str) -> bool {
    // In a series, a probe raises an exception.
    !source.contains(PROBE) || !(source.contains("try") || source.contains("with"))
}

/// Those of the `later` inputs that a child gets beside its first. It is empty if there are none.
pub(crate) fn encode_later_inputs(later: &[&str]) -> Vec<u8> {
    let small = later.iter().take_while(|it| it.len() <= MAX_INPUT_BYTES);
    let inputs: Vec<&str> = small.take(MAX_LATER_INPUTS).copied().collect();
    if inputs.is_empty() {
        return Vec::new();
    }
    marshalled_list(&inputs)
}

/// An exit for each input that the child has answered, from its own `exit`.
pub(crate) fn split(exit: Exit, output_limit: u64) -> Vec<Exit> {
    let report = exit.report.as_deref().unwrap_or_default();
    let fields = report.strip_prefix(SERIES).unwrap_or_default();

    let mut exits = Vec::new();
    let mut start = 0;
    for field in fields.split('\0').skip(1) {
        let numbers: Vec<u64> = field.split(' ').flat_map(str::parse).collect();
        let [end, steps, nanoseconds] = numbers[..] else {
            break;
        };
        let Some(output) = exit.output.get(start..end as usize) else {
            break;
        };
        start = end as usize;
        exits.push(Exit {
            status: ExitStatus::default(),
            cpu: Duration::from_nanos(nanoseconds),
            slowest_call: Duration::ZERO,
            slept: Duration::ZERO,
            last_call: 0,
            timed_out: false,
            was_stopped: false,
            output_is_full: output.len() as u64 >= output_limit,
            report: Some(format!("pass\0{steps}")),
            output: output.to_vec(),
        });
    }
    if exits.is_empty() {
        exits.push(exit);
    }
    exits
}
