//! Divides a page into sections at its headings, and settles the topic of each.

use crate::blocks::Block;
use crate::headings::{Topic, first_number};

/// The stock words with which AtCoder opens the two formats.
const INPUT_FORMAT_OPENING: &str = "Input is given from Standard Input";
const OUTPUT_FORMAT_OPENING: &str = "Print ";

/// A heading, and the blocks up to the next one.
pub(crate) struct Section {
    pub(crate) topic: Topic,
    pub(crate) heading: String,
    /// The heading's level, from 1 for `h1`. It is 0 for the text before any heading.
    pub(crate) level: u8,
    /// The first number in the heading.
    pub(crate) number: Option<u32>,
    pub(crate) blocks: Vec<Block>,
}

impl Section {
    pub(crate) fn paragraphs(&self) -> impl Iterator<Item = &str> {
        self.blocks.iter().filter_map(|block| match block {
            Block::Paragraph { text, .. } => Some(text.as_str()),
            Block::Heading { .. } | Block::Preformatted { .. } => None,
        })
    }
}

/// The sections of a page. The first has what comes before any heading, and may be empty.
pub(crate) fn split(blocks: Vec<Block>) -> Vec<Section> {
    let mut splitter = Splitter::new();
    for block in blocks {
        match block {
            Block::Heading { level, text } => splitter.start_section(level, text),
            Block::Paragraph { text, .. } if splitter.labels_a_sample(&text) => {
                splitter.start_section(splitter.current.level, text);
            }
            Block::Paragraph { .. } | Block::Preformatted { .. } => {
                splitter.current.blocks.push(block);
            }
        }
    }

    let mut sections = splitter.finish();
    recover_format(&mut sections, Topic::InputFormat, INPUT_FORMAT_OPENING);
    recover_format(&mut sections, Topic::OutputFormat, OUTPUT_FORMAT_OPENING);
    sections
}

/// Collects the sections. It remembers what has passed, since that can change a heading's meaning.
struct Splitter {
    finished: Vec<Section>,
    current: Section,
    has_input_format: bool,
    /// Whether a heading of samples has come after the input format.
    is_in_samples: bool,
}

impl Splitter {
    fn new() -> Self {
        Self {
            finished: Vec::new(),
            current: Section {
                topic: Topic::Statement,
                heading: String::new(),
                level: 0,
                number: None,
                blocks: Vec::new(),
            },
            has_input_format: false,
            is_in_samples: false,
        }
    }

    fn start_section(&mut self, level: u8, heading: String) {
        let number = first_number(&heading);
        let topic = self.topic_here(&heading, level, number);
        // A label may only repeat the heading above it.
        let current = &self.current;
        if topic.is_sample()
            && (topic, number) == (current.topic, current.number)
            && current.blocks.is_empty()
        {
            return;
        }
        if topic == Topic::InputFormat {
            self.has_input_format = true;
        }
        if topic.is_sample() && self.has_input_format {
            self.is_in_samples = true;
        }

        let next = Section {
            topic,
            heading,
            level,
            number,
            blocks: Vec::new(),
        };
        let previous = std::mem::replace(&mut self.current, next);
        self.finished.push(previous);
    }

    /// Whether a paragraph among the samples is no more than a label such as "Sample Input 1:".
    fn labels_a_sample(&self, paragraph: &str) -> bool {
        let topic = Topic::of_heading(paragraph);
        self.current.topic.is_sample() && matches!(topic, Topic::SampleInput | Topic::SampleOutput)
    }

    /// The topic of a heading that comes next on the page.
    fn topic_here(&self, heading: &str, level: u8, number: Option<u32>) -> Topic {
        let opens_page = self.finished.is_empty() && self.current.blocks.is_empty();
        match Topic::of_heading(heading) {
            // A page's title may be any word, even "Score".
            Topic::Other if opens_page => Topic::Statement,
            Topic::Constraints | Topic::Omitted | Topic::Notes | Topic::Samples
                if opens_page && level == 1 =>
            {
                Topic::Statement
            }
            // Some pages head their samples with just "Input" and "Output" again.
            Topic::InputFormat
                if self.has_input_format && (self.is_in_samples || number.is_some()) =>
            {
                Topic::SampleInput
            }
            Topic::OutputFormat if self.current.topic == Topic::SampleInput => Topic::SampleOutput,
            topic => topic,
        }
    }

    fn finish(mut self) -> Vec<Section> {
        self.finished.push(self.current);
        self.finished
    }
}

/// Finds a format that the page seems to lack.
///
/// A few AtCoder pages repeat another heading in place of "Input" or "Output". The section is then
/// known by its stock opening.
fn recover_format(sections: &mut [Section], format: Topic, opening: &str) {
    if sections.iter().any(|section| section.topic == format) {
        return;
    }

    for section in sections {
        if matches!(
            section.topic,
            Topic::Constraints | Topic::Omitted | Topic::OutputFormat
        ) && let Some(Block::Paragraph { text, .. }) = section.blocks.first()
            && text.starts_with(opening)
        {
            section.topic = format;
            return;
        }
    }
}
