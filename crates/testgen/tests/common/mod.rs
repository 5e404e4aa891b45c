use bugsmith_testgen::Wording;

pub(crate) fn wording(format: &str, constraints: &[&str]) -> Wording {
    Wording {
        formats: vec![format.to_owned()],
        constraints: constraints.iter().map(|&text| text.to_owned()).collect(),
        ..Wording::default()
    }
}
