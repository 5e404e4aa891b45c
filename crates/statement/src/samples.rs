//! Pairs sample inputs with their outputs.
//!
//! A doubtful pair is left out, since a wrong one would fail correct programs.

use bugsmith_records::IoTest;

use crate::blocks::Block;
use crate::headings::Topic;
use crate::sections::Section;

pub(crate) fn pair(sections: &[Section]) -> Vec<IoTest> {
    let sections: Vec<&Section> = sections
        .iter()
        .filter(|section| section.topic.is_sample())
        .collect();

    let mut samples = Vec::new();
    for (index, section) in sections.iter().enumerate() {
        if section.topic == Topic::SampleInput
            && let Some(output_section) = output_for(&sections, index)
            && let Some(input) = sample_text(section)
            && let Some(output) = sample_text(output_section)
        {
            samples.push(IoTest {
                name: format!("sample {}", samples.len() + 1),
                input,
                output,
            });
        }
    }
    samples
}

/// The output that goes with the input at `index`.
fn output_for<'a>(sections: &[&'a Section], index: usize) -> Option<&'a Section> {
    let input = sections[index];
    let follows_input = index > 0 && sections[index - 1].topic == Topic::SampleInput;

    // Where inputs and outputs alternate, their order is surer than their numbers, which are often
    // mistyped.
    if let Some(&next) = sections.get(index + 1)
        && next.topic == Topic::SampleOutput
        && !follows_input
        && (next.number == input.number || sides_alternate(sections))
    {
        return Some(next);
    }

    // Otherwise the number decides, provided that just one input and one output have it.
    let number = input.number?;
    only_section(sections, Topic::SampleInput, number)?;
    only_section(sections, Topic::SampleOutput, number)
}

/// The section with this topic and number, if there is exactly one.
fn only_section<'a>(sections: &[&'a Section], topic: Topic, number: u32) -> Option<&'a Section> {
    let mut matching = sections
        .iter()
        .filter(|section| section.topic == topic && section.number == Some(number));
    let first = matching.next()?;
    match matching.next() {
        None => Some(first),
        Some(_) => None,
    }
}

/// Whether each input is followed by an output, and the numbers do not pair them in another way.
fn sides_alternate(sections: &[&Section]) -> bool {
    let sides: Vec<_> = sections
        .iter()
        .filter(|section| section.topic != Topic::Samples)
        .collect();

    let mut mismatches = 0;
    for pair in sides.chunks(2) {
        let [input, output] = pair else {
            return false;
        };
        if input.topic != Topic::SampleInput || output.topic != Topic::SampleOutput {
            return false;
        }
        if input.number.is_some() && output.number.is_some() && input.number != output.number {
            mismatches += 1;
        }
    }

    // One mismatch among other pairs that agree is taken for a typing error.
    let has_several_pairs = sides.len() > 2;
    mismatches == 0 || (mismatches == 1 && has_several_pairs)
}

/// The section's first preformatted text, unless markup may have damaged it.
fn sample_text(section: &Section) -> Option<String> {
    for block in &section.blocks {
        if let Block::Preformatted { text, is_intact } = block {
            if !is_intact {
                return None;
            }
            return Some(without_outer_blank_lines(text));
        }
    }
    None
}

/// The lines from the first that has text to the last, each with a line break after it.
fn without_outer_blank_lines(text: &str) -> String {
    let mut lines: Vec<&str> = text.lines().skip_while(|line| is_blank(line)).collect();
    while lines.last().is_some_and(|line| is_blank(line)) {
        lines.pop();
    }

    if lines.is_empty() {
        return String::new();
    }
    lines.join("\n") + "\n"
}

fn is_blank(line: &str) -> bool {
    line.trim().is_empty()
}
