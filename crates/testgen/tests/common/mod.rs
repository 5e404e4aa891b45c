use bugsmith_testgen::Wording;

/// A bar between two spaces parts the blocks of the `format`.
pub(crate) fn wording(format: &str, constraints: &[&str]) -> Wording {
    Wording {
        formats: format.split(" | ").map(str::to_owned).collect(),
        constraints: constraints.iter().map(|&text| text.to_owned()).collect(),
        ..Wording::default()
    }
}
