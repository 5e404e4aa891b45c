//! Divides a page at its headings, and tells from their English or Japanese words what each section is.

use super::blocks::Block;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// Also the text before any heading, and that under the page's title.
    Statement,
    Input,
    Output,
    Notes,
    /// Constraints, scores, hints and credits.
    Omitted,
    /// A heading over several samples, or over a dialogue with the judge.
    Samples,
    SampleInput,
    SampleOutput,
    Other,
}

pub(super) struct Section {
    pub(super) kind: Kind,
    pub(super) heading: String,
    pub(super) level: u8,
    /// The first number in the heading.
    pub(super) number: Option<u32>,
    pub(super) blocks: Vec<Block>,
}

/// Headings reduced to their letters. The misspellings are CodeNet's.
const HEADINGS: [(Kind, &str); 8] = [
    (
        Kind::Statement,
        "problemstatement problem statement description task story background 問題 問題文 課題 物語",
    ),
    (Kind::Input, "input inputs inputformat 入力 入力形式"),
    (
        Kind::Output,
        "output outputs outputformat ouput 出力 出力形式",
    ),
    (Kind::Notes, "note notes notice 注意 注記 注釈 備考 補足"),
    (
        Kind::Omitted,
        "constraints constraint constrants constrains inputconstraints limits score scores scoring subscore subscores \
         partialscore partialscores partialpoints subtask subtasks hint hints reference references source \
         notesonsubmission notesontestcases 制約 制約条件 制限 入力の制約 配点 部分点 小課題 採点基準 採点方式 ヒント 謝辞",
    ),
    (
        Kind::Samples,
        "sample samples example examples sampleinputandoutput sampleinputoutput inputoutputexample \
         入出力例 入出力の例 入力出力例 サンプル サンプル入出力 例",
    ),
    (
        Kind::SampleInput,
        "sampleinput sapmleinput inputexample exampleinput 入力例 サンプル入力",
    ),
    (
        Kind::SampleOutput,
        "sampleoutput sapmleoutput outputexample exampleoutput outputforthesampleinput outputforsampleinput \
         sampleoutputforinput 出力例 サンプル出力",
    ),
];

pub(super) fn split(blocks: Vec<Block>) -> Vec<Section> {
    let mut current = Section {
        kind: Kind::Statement,
        heading: String::new(),
        level: 0,
        number: None,
        blocks: vec![],
    };
    let mut sections = Vec::new();
    let (mut has_input, mut in_samples) = (false, false);
    for block in blocks {
        let Block::Heading { level, text } = block else {
            current.blocks.push(block);
            continue;
        };
        let number = number(&text);
        let is_first = sections.is_empty() && current.blocks.is_empty();
        let kind = match kind(&text) {
            // A title may be any word, "Score" included.
            Kind::Other if is_first => Kind::Statement,
            Kind::Omitted | Kind::Notes | Kind::Samples if is_first && level == 1 => {
                Kind::Statement
            }
            Kind::Input if has_input && (in_samples || number.is_some()) => Kind::SampleInput,
            Kind::Output if current.kind == Kind::SampleInput => Kind::SampleOutput,
            kind => kind,
        };
        has_input |= kind == Kind::Input;
        in_samples |= has_input && kind.is_sample();
        sections.push(std::mem::replace(
            &mut current,
            Section {
                kind,
                heading: text,
                level,
                number,
                blocks: vec![],
            },
        ));
    }
    sections.push(current);
    for (kind, opening) in [
        (Kind::Input, "Input is given from Standard Input"),
        (Kind::Output, "Print "),
    ] {
        recover(&mut sections, kind, opening);
    }
    sections
}

/// A few AtCoder pages repeat a heading in place of "Input" or "Output". The section's stock opening gives it away.
fn recover(sections: &mut [Section], kind: Kind, opening: &str) {
    if sections.iter().all(|section| section.kind != kind) {
        let mut candidates = sections
            .iter_mut()
            .filter(|section| matches!(section.kind, Kind::Omitted | Kind::Output));
        let opens =
            |block: &Block| matches!(block, Block::Prose { text, .. } if text.starts_with(opening));
        if let Some(section) = candidates.find(|section| section.blocks.first().is_some_and(opens))
        {
            section.kind = kind;
        }
    }
}

impl Kind {
    pub(super) fn is_sample(self) -> bool {
        matches!(self, Self::Samples | Self::SampleInput | Self::SampleOutput)
    }
}

fn kind(heading: &str) -> Kind {
    let letters: String = heading
        .to_lowercase()
        .chars()
        .filter(|character| character.is_alphabetic())
        .collect();
    match HEADINGS
        .iter()
        .find(|(_, names)| names.split(' ').any(|name| name == letters))
    {
        Some((kind, _)) => *kind,
        // A heading that is never closed runs on into its sample.
        None if ["sampleinput", "sampleoutput", "入力例", "出力例"]
            .iter()
            .any(|s| letters.starts_with(s)) =>
        {
            Kind::Samples
        }
        None => Kind::Other,
    }
}

fn number(heading: &str) -> Option<u32> {
    let digit = |c: char| {
        c.to_digit(10).or_else(|| {
            ('０'..='９')
                .contains(&c)
                .then(|| u32::from(c) - u32::from('０'))
        })
    };
    let digits = heading
        .chars()
        .map(digit)
        .skip_while(Option::is_none)
        .map_while(|digit| digit);
    digits.reduce(|number, digit| number.saturating_mul(10).saturating_add(digit))
}
