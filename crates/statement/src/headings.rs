//! Tells from a heading's English or Japanese words what its section is about.

/// What a section is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Topic {
    /// The problem itself. This includes the text before any heading, and that under the title.
    Statement,
    InputFormat,
    OutputFormat,
    Notes,
    Constraints,
    /// Scores, hints and credits, which a prompt leaves out.
    Omitted,
    /// Several samples under one heading, or a dialogue with the judge.
    Samples,
    SampleInput,
    SampleOutput,
    /// Anything whose heading is not known.
    Other,
}

/// The known headings of each topic, with spaces between them. Each is reduced to its letters, in
/// lower case. The misspellings are CodeNet's.
const KNOWN_HEADINGS: [(Topic, &str); 9] = [
    (
        Topic::Statement,
        "problemstatement problem statement description task story background \
         問題 問題文 課題 物語",
    ),
    (Topic::InputFormat, "input inputs inputformat 入力 入力形式"),
    (
        Topic::OutputFormat,
        "output outputs outputformat ouput 出力 出力形式",
    ),
    (Topic::Notes, "note notes notice 注意 注記 注釈 備考 補足"),
    (
        Topic::Constraints,
        "constraints constraint constrants constrains inputconstraints limits \
         制約 制約条件 制限 入力の制約",
    ),
    (
        Topic::Omitted,
        "score scores scoring subscore subscores partialscore partialscores partialpoints \
         subtask subtasks hint hints reference references source \
         notesonsubmission notesontestcases \
         配点 部分点 \
         小課題 採点基準 採点方式 ヒント 謝辞",
    ),
    (
        Topic::Samples,
        "sample samples example examples sampleinputandoutput sampleinputoutput inputoutputexample \
         入出力例 入出力の例 入力出力例 サンプル サンプル入出力 例",
    ),
    (
        Topic::SampleInput,
        "sampleinput sapmleinput inputexample exampleinput 入力例 サンプル入力",
    ),
    (
        Topic::SampleOutput,
        "sampleoutput sapmleoutput outputexample exampleoutput \
         outputforthesampleinput outputforsampleinput sampleoutputforinput \
         出力例 サンプル出力 入力例に対する出力例 入力例に対する出力",
    ),
];

/// A sample's heading that is never closed runs on into the sample, and only starts with these.
const UNCLOSED_SAMPLE_HEADINGS: [&str; 4] = ["sampleinput", "sampleoutput", "入力例", "出力例"];

impl Topic {
    /// The topic that the heading's words suggest, wherever on the page it stands.
    pub(crate) fn of_heading(heading: &str) -> Self {
        let mut letters = heading.to_lowercase();
        letters.retain(char::is_alphabetic);

        for (topic, known) in KNOWN_HEADINGS {
            if known.split(' ').any(|known| known == letters) {
                return topic;
            }
        }
        for start in UNCLOSED_SAMPLE_HEADINGS {
            if letters.starts_with(start) {
                return Self::Samples;
            }
        }
        Self::Other
    }

    pub(crate) fn is_sample(self) -> bool {
        matches!(self, Self::Samples | Self::SampleInput | Self::SampleOutput)
    }
}

/// The first number in a heading, such as the 2 of "Sample Input 2".
pub(crate) fn first_number(heading: &str) -> Option<u32> {
    let start = heading.find(|character| digit_value(character).is_some())?;

    let mut number: u32 = 0;
    for digit in heading[start..].chars().map_while(digit_value) {
        number = number.saturating_mul(10).saturating_add(digit);
    }
    Some(number)
}

/// The value of an ASCII digit, or of a full-width one as Japanese pages have them.
fn digit_value(character: char) -> Option<u32> {
    match character {
        '０'..='９' => Some(u32::from(character) - u32::from('０')),
        _ => character.to_digit(10),
    }
}
