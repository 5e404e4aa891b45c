//! What the message of an exception says of a program.

/// The module that could not be imported, if that is what happened.
pub fn missing_module(message: &str) -> Option<&str> {
    let name = message.strip_prefix("ModuleNotFoundError: No module named '")?;
    name.split('\'').next()
}

pub fn is_lack_of_memory(message: &str) -> bool {
    message.starts_with("MemoryError")
}

/// Whether a project's test found a wrong result, as opposed to meeting an error.
pub fn is_failed_check(message: &str) -> bool {
    let exception = message.split([':', ',']).next().unwrap_or_default();
    // `pytest.raises` and `pytest.fail` raise `Failed`, and doctests raise the other two.
    matches!(
        exception,
        "AssertionError" | "Failed" | "DocTestFailure" | "MultipleDoctestFailures"
    )
}
