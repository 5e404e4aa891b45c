//! Lone surrogates such as `\ud83d`. Python writes them into JSON, but no Rust string can hold one.

const ESCAPE_BYTES: usize = r"\ud83d".len();
const LEADING: std::ops::RangeInclusive<u16> = 0xd800..=0xdbff;
const TRAILING: std::ops::RangeInclusive<u16> = 0xdc00..=0xdfff;

/// `json` with the escape of `stand_in` in place of each lone surrogate's.
pub(crate) fn replace_lone(json: &str, stand_in: char) -> String {
    let mut escape = String::new();
    for unit in stand_in.encode_utf16(&mut [0; 2]) {
        escape += &format!("\\u{unit:04x}");
    }

    let mut replaced = String::with_capacity(json.len());
    let mut rest = json;
    while let Some(backslash) = rest.find('\\') {
        replaced.push_str(&rest[..backslash]);
        rest = &rest[backslash..];

        let kept = if rest.starts_with(r"\\") {
            2
        } else if starts_with_pair(rest) {
            2 * ESCAPE_BYTES
        } else if first_unit(rest).is_some_and(is_surrogate) {
            replaced.push_str(&escape);
            rest = &rest[ESCAPE_BYTES..];
            continue;
        } else {
            1
        };
        replaced.push_str(&rest[..kept]);
        rest = &rest[kept..];
    }
    replaced + rest
}

fn is_surrogate(unit: u16) -> bool {
    LEADING.contains(&unit) || TRAILING.contains(&unit)
}

fn starts_with_pair(json: &str) -> bool {
    first_unit(json).is_some_and(|unit| LEADING.contains(&unit))
        && first_unit(&json[ESCAPE_BYTES..]).is_some_and(|unit| TRAILING.contains(&unit))
}

/// The number in the `\u` escape with which `json` starts.
fn first_unit(json: &str) -> Option<u16> {
    let digits = json.get(..ESCAPE_BYTES)?.strip_prefix(r"\u")?;
    u16::from_str_radix(digits, 16).ok()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const UNITS: [u16; 6] = [0xd83d, 0xde00, 0xdbff, 0xe9, 0x5c, 0x75];

    #[test]
    fn an_escaped_backslash_opens_no_escape() {
        assert_eq!(replace_lone(r"\\ud83d \é \u", '?'), r"\\ud83d \é \u");
        assert_eq!(replace_lone(r"\\\uD83D", '?'), r"\\\u003f");
    }

    proptest! {
        #[test]
        fn the_same_surrogates_are_lone_as_in_utf16(
            units in prop::collection::vec(prop::sample::select(&UNITS[..]), 0..8)
        ) {
            let escapes: String = units.iter().map(|unit| format!("\\u{unit:04x}")).collect();
            let json = replace_lone(&format!("\"{escapes}\""), char::REPLACEMENT_CHARACTER);
            let text: String = serde_json::from_str(&json).unwrap();
            prop_assert_eq!(text, String::from_utf16_lossy(&units));
        }
    }
}
