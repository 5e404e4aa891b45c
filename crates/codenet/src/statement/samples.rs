//! Pairs sample inputs with their outputs. A doubtful pair is left out, since it would fail correct programs.

use bugsmith_records::IoTest;

use super::blocks::Block;
use super::sections::{Kind, Section};

pub(super) fn pair(sections: &[Section]) -> Vec<IoTest> {
    let sections: Vec<_> = sections
        .iter()
        .filter(|section| section.kind.is_sample())
        .collect();
    let mut samples = Vec::new();
    for (place, section) in sections
        .iter()
        .enumerate()
        .filter(|(_, section)| section.kind == Kind::SampleInput)
    {
        let output = output_for(&sections, place).and_then(content);
        if let Some((input, output)) = content(section).zip(output) {
            samples.push(IoTest {
                name: format!("sample {}", samples.len() + 1),
                input,
                output,
            });
        }
    }
    samples
}

fn output_for<'a>(sections: &[&'a Section], place: usize) -> Option<&'a Section> {
    let number = sections[place].number;
    let next = sections
        .get(place + 1)
        .filter(|next| next.kind == Kind::SampleOutput);
    let follows_input = sections[..place]
        .last()
        .is_some_and(|last| last.kind == Kind::SampleInput);
    match next {
        // Where inputs and outputs alternate, the order is surer than the numbers, which are often mistyped.
        Some(next) if !follows_input && (next.number == number || alternate(sections)) => {
            Some(next)
        }
        _ => {
            let only = |kind| {
                let mut found = sections
                    .iter()
                    .filter(|other| other.kind == kind && other.number == number);
                found
                    .next()
                    .filter(|_| number.is_some() && found.next().is_none())
                    .copied()
            };
            only(Kind::SampleInput).and(only(Kind::SampleOutput))
        }
    }
}

/// Whether each input is followed by an output, and no numbering says that they belong together otherwise.
fn alternate(sections: &[&Section]) -> bool {
    let sides: Vec<_> = sections
        .iter()
        .filter(|section| section.kind != Kind::Samples)
        .collect();
    let mut mismatches = 0;
    sides.chunks(2).all(|pair| match pair {
        [input, output] if (input.kind, output.kind) == (Kind::SampleInput, Kind::SampleOutput) => {
            mismatches += usize::from(input.number.zip(output.number).is_some_and(|(a, b)| a != b));
            // One slip among pairs that agree is a typing error.
            mismatches <= usize::from(sides.len() > 2)
        }
        _ => false,
    })
}

/// The section's first preformatted text, without the empty lines around it.
fn content(section: &Section) -> Option<String> {
    let Some(Block::Pre { text, intact: true }) = section
        .blocks
        .iter()
        .find(|b| matches!(b, Block::Pre { .. }))
    else {
        return None;
    };
    let lines: Vec<_> = text.lines().collect();
    let has_text = |line: &&str| !line.trim().is_empty();
    match lines
        .iter()
        .position(has_text)
        .zip(lines.iter().rposition(has_text))
    {
        Some((first, last)) => Some(lines[first..=last].join("\n") + "\n"),
        None => Some(String::new()),
    }
}
