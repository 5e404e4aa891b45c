use bugsmith_testgen::Wording;

pub(crate) fn wording(format: &str, constraints: &[&str]) -> Wording {
    let mut wording = Wording::default();
    wording.formats = vec![format.to_owned()];
    wording.constraints = constraints.iter().map(|&text| text.to_owned()).collect();
    wording
}
