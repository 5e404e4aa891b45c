//! Chooses and labels the parts of a page that go into a prompt.

use super::blocks::Block;
use super::sections::{Kind, Section};

const LABELS: [&str; 3] = ["Problem Statement:", "Input:", "Output:"];

/// Removes a paragraph such as "Score : 100 points" from above the first heading.
pub(super) fn take_score(sections: &mut [Section]) -> Option<u32> {
    let blocks = &mut sections.first_mut()?.blocks;
    let (place, score) = blocks
        .iter()
        .enumerate()
        .find_map(|(place, block)| Some((place, score(block)?)))?;
    blocks.remove(place);
    Some(score)
}

fn score(block: &Block) -> Option<u32> {
    let Block::Prose { text, .. } = block else {
        return None;
    };
    let text = text.to_lowercase();
    let rest = ["score", "max score", "配点"]
        .iter()
        .find_map(|word| text.strip_prefix(word))?;
    let rest = rest.trim_start_matches([' ', ':', '：', '$']);
    rest.split(|character: char| !character.is_ascii_digit())
        .next()?
        .parse()
        .ok()
}

pub(super) fn write(sections: &[Section]) -> String {
    let mut parts = [const { String::new() }; 3];
    let mut part = 0;
    // The level of the heading whose subsections are being left out.
    let mut omitted = None;
    let mut after_samples = false;
    for section in sections {
        after_samples |= section.kind.is_sample();
        let is_kept = match section.kind {
            Kind::Input | Kind::Output => {
                part = if section.kind == Kind::Input { 1 } else { 2 };
                // On some pages an example within the statement comes before the formats.
                after_samples &= !parts[part].is_empty();
                !after_samples
            }
            Kind::Statement => !after_samples,
            // Notes above the input format define the statement's terms. Later ones are advice, unless referred to.
            Kind::Notes => {
                (part == 0 && !after_samples) || parts.iter().any(|text| refers_to_notes(text))
            }
            Kind::Other if omitted.is_some_and(|level| section.level > level) => continue,
            Kind::Other => !after_samples,
            Kind::Omitted | Kind::Samples | Kind::SampleInput | Kind::SampleOutput => false,
        };
        omitted = (!is_kept).then_some(section.level);
        if is_kept {
            append(&mut parts[part], section);
        }
    }
    let parts = LABELS
        .iter()
        .zip(&parts)
        .filter(|(_, text)| !text.is_empty());
    parts
        .map(|(label, text)| format!("{label}\n{text}"))
        .collect::<Vec<_>>()
        .join("\n\n")
}

fn refers_to_notes(text: &str) -> bool {
    [
        "Notes",
        "see Note",
        "See Note",
        "see note",
        "See note",
        "the notes",
    ]
    .iter()
    .any(|words| text.contains(words))
}

fn append(part: &mut String, section: &Section) {
    let mut add = |gap: &str, text: &str| {
        if !text.is_empty() {
            part.push_str(if part.is_empty() { "" } else { gap });
            part.push_str(text);
        }
    };
    let mut gap = "\n\n";
    if matches!(section.kind, Kind::Notes | Kind::Other) {
        add(
            gap,
            &format!("{}:", section.heading.trim_end_matches([':', '：'])),
        );
        gap = "\n";
    }
    for block in &section.blocks {
        match block {
            Block::Prose { text, listed } => add(if *listed { "\n" } else { gap }, text),
            Block::Pre { text, .. } => {
                add(
                    "\n",
                    text.lines()
                        .map(str::trim_end)
                        .collect::<Vec<_>>()
                        .join("\n")
                        .trim_matches('\n'),
                );
            }
            Block::Heading { .. } => {}
        }
        gap = "\n\n";
    }
}
