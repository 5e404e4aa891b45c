//! Reads a verdict from what the user's test command printed.

use std::process::ExitStatus;

use bugsmith_jail::last_lines;

use crate::verdict::Verdict;

/// How much of a stack trace, or of a compiler's message, is kept.
const MAX_LINES: usize = 20;

/// Tells what became of the test `method`.
pub(crate) fn read_verdict(output: &str, method: &str, status: ExitStatus) -> Verdict {
    let lines: Vec<&str> = output
        .lines()
        .filter(|line| !line.starts_with("Picked up JAVA_TOOL_OPTIONS"))
        .collect();

    // The output is looked at before the status, since Defects4J exits with 0 when a test fails.
    if let Some(trace) = stack_trace(&lines, method) {
        return Verdict::Fail(trace);
    }
    if status.success() {
        return Verdict::Pass;
    }
    if let Some(start) = lines.iter().position(|line| is_compile_error(line)) {
        let end = lines.len().min(start + MAX_LINES);
        return Verdict::CompileError(lines[start..end].join("\n"));
    }
    Verdict::RunError(format!(
        "the command failed without a stack trace:\n{}",
        last_lines(&lines.join("\n"))
    ))
}

fn is_compile_error(line: &str) -> bool {
    let is_from_javac = line.contains(".java:") && line.contains(": error: ");
    let is_from_maven = line.contains("ERROR") && line.contains(".java:[");
    is_from_javac || is_from_maven
}

/// The first exception with stack frames that follow the test's name, or that hold it.
fn stack_trace(lines: &[&str], method: &str) -> Option<String> {
    let mention = lines.iter().position(|line| line.contains(method))?;
    let frame = (mention..lines.len()).find(|&index| is_frame(lines[index]))?;
    let start = (0..frame).rfind(|&index| is_exception(without_lead_in(lines[index])))?;
    let end = (frame..lines.len())
        .find(|&index| !is_frame(lines[index]))
        .unwrap_or(lines.len());

    let mut trace = format!("{}\n", without_lead_in(lines[start]));
    for line in lines[start + 1..end].iter().take(MAX_LINES) {
        trace.push_str(line);
        trace.push('\n');
    }
    Some(trace)
}

fn is_frame(line: &str) -> bool {
    line.starts_with(char::is_whitespace) && line.trim().starts_with("at ") && line.ends_with(')')
}

/// Takes off what JUnit 5's console, or the JVM, prints before an exception.
fn without_lead_in(line: &str) -> &str {
    let line = line.trim_start().trim_start_matches("=> ");
    if let Some(rest) = line.strip_prefix("Exception in thread \"")
        && let Some((_thread, exception)) = rest.split_once("\" ")
    {
        return exception;
    }
    line
}

/// Whether the line, up to its first colon, is the name of a class with its package.
fn is_exception(line: &str) -> bool {
    let name = line.split(':').next().unwrap_or_default();
    let Some((_package, class)) = name.rsplit_once('.') else {
        return false;
    };
    let is_name = name
        .chars()
        .all(|next| next.is_alphanumeric() || "._$".contains(next));
    is_name && class.starts_with(char::is_uppercase)
}

#[cfg(test)]
mod tests {
    use std::os::unix::process::ExitStatusExt;

    use super::*;

    fn verdict(output: &str, exit_code: i32) -> Verdict {
        // A wait status holds the exit code in its second byte.
        read_verdict(output, "testA", ExitStatus::from_raw(exit_code << 8))
    }

    #[test]
    fn a_failure_is_found_whatever_the_status() {
        let trace = "java.lang.AssertionError: a\nb\n\tat org.junit.Assert.fail(Assert.java:89)\n";
        for before in [
            "--- p.T::testA\n",
            "[ERROR] testA(p.T)  Time elapsed: 0 s  <<< FAILURE!\n",
            "1) testA(p.T)\n",
        ] {
            let output = format!("{before}{trace}\nDone");
            assert_eq!(verdict(&output, 0), Verdict::Fail(trace.to_owned()));
        }
    }

    #[test]
    fn a_build_tools_own_trouble_is_no_failure() {
        let crash = "java.io.IOException: no\n\tat a.Build.main(Build.java:1)\n";
        assert!(matches!(verdict(crash, 1), Verdict::RunError(_)));

        let refusal = "T.java:3: error: no\n  void testA(";
        assert!(matches!(verdict(refusal, 1), Verdict::CompileError(_)));

        assert_eq!(verdict("OK (1 test)", 0), Verdict::Pass);
    }
}
