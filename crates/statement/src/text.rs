//! Chooses and labels the parts of a page that go into a prompt.

use crate::blocks::Block;
use crate::headings::Topic;
use crate::sections::Section;

const LINE_BREAK: &str = "\n";
const EMPTY_LINE: &str = "\n\n";

/// The words with which a page sends its reader to its notes.
const REFERENCES_TO_NOTES: [&str; 6] = [
    "Notes",
    "see Note",
    "See Note",
    "see note",
    "See note",
    "the notes",
];

/// The statement and the two formats, each under its label. An empty part is left out.
pub(crate) fn write(sections: &[Section]) -> String {
    let mut prompt = Prompt::default();
    for section in sections {
        prompt.consider(section);
    }

    let mut labelled = Vec::new();
    for part in Part::ALL {
        let text = prompt.text(part);
        if !text.is_empty() {
            labelled.push(format!("{}\n{text}", part.label()));
        }
    }
    labelled.join(EMPTY_LINE)
}

/// One of the three parts of a prompt.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Part {
    #[default]
    Statement,
    Input,
    Output,
}

impl Part {
    const ALL: [Self; 3] = [Self::Statement, Self::Input, Self::Output];

    fn label(self) -> &'static str {
        match self {
            Self::Statement => "Problem Statement:",
            Self::Input => "Input:",
            Self::Output => "Output:",
        }
    }
}

/// A prompt that is being put together from a page's sections, in their order.
#[derive(Default)]
struct Prompt {
    statement: String,
    input: String,
    output: String,
    /// The part to which the next section is added, if it is kept.
    current: Part,
    /// Whether samples have begun. What follows them is mostly their explanation.
    is_after_samples: bool,
    /// The level of the heading that was just left out. Its unknown subsections go with it.
    omitted_level: Option<u8>,
}

impl Prompt {
    /// Adds the page's next section, or leaves it out.
    fn consider(&mut self, section: &Section) {
        if section.topic == Topic::Other
            && let Some(omitted_level) = self.omitted_level
            && section.level > omitted_level
        {
            return;
        }

        if section.topic.is_sample() {
            self.is_after_samples = true;
        } else if section.topic == Topic::InputFormat {
            self.start_format(Part::Input);
        } else if section.topic == Topic::OutputFormat {
            self.start_format(Part::Output);
        }

        if self.keeps(section.topic) {
            append_section(self.current_text_mut(), section);
            self.omitted_level = None;
        } else {
            self.omitted_level = Some(section.level);
        }
    }

    fn start_format(&mut self, part: Part) {
        self.current = part;
        // If this format has no text yet, any earlier sample was an example within the statement.
        if self.text(part).is_empty() {
            self.is_after_samples = false;
        }
    }

    fn keeps(&self, topic: Topic) -> bool {
        match topic {
            Topic::Statement | Topic::InputFormat | Topic::OutputFormat | Topic::Other => {
                !self.is_after_samples
            }
            // Notes above the input format define the statement's terms. Later ones are only
            // advice, unless the text refers to them.
            Topic::Notes => {
                let defines_terms = self.current == Part::Statement && !self.is_after_samples;
                defines_terms || self.refers_to_notes()
            }
            Topic::Constraints
            | Topic::Omitted
            | Topic::Samples
            | Topic::SampleInput
            | Topic::SampleOutput => false,
        }
    }

    fn refers_to_notes(&self) -> bool {
        for part in Part::ALL {
            let text = self.text(part);
            if REFERENCES_TO_NOTES.iter().any(|words| text.contains(words)) {
                return true;
            }
        }
        false
    }

    fn text(&self, part: Part) -> &str {
        match part {
            Part::Statement => &self.statement,
            Part::Input => &self.input,
            Part::Output => &self.output,
        }
    }

    fn current_text_mut(&mut self) -> &mut String {
        match self.current {
            Part::Statement => &mut self.statement,
            Part::Input => &mut self.input,
            Part::Output => &mut self.output,
        }
    }
}

fn append_section(part: &mut String, section: &Section) {
    // Other sections need no heading, since the part's label stands for it.
    let shows_heading = matches!(section.topic, Topic::Notes | Topic::Other);
    if shows_heading {
        let heading = section.heading.trim_end_matches([':', '：']);
        append(part, EMPTY_LINE, &format!("{heading}:"));
    }

    for (index, block) in section.blocks.iter().enumerate() {
        let follows_heading = shows_heading && index == 0;
        match block {
            Block::Paragraph { text, is_in_list } if *is_in_list || follows_heading => {
                append(part, LINE_BREAK, text);
            }
            Block::Paragraph { text, .. } => append(part, EMPTY_LINE, text),
            Block::Preformatted { text, .. } => {
                let lines: Vec<&str> = text.lines().map(str::trim_end).collect();
                append(part, LINE_BREAK, lines.join("\n").trim_matches('\n'));
            }
            // A heading starts a section, and so is never inside one.
            Block::Heading { .. } => {}
        }
    }
}

/// Adds `text` to `part`, with `gap` between the two if neither is empty.
fn append(part: &mut String, gap: &str, text: &str) {
    if !part.is_empty() && !text.is_empty() {
        part.push_str(gap);
    }
    part.push_str(text);
}
