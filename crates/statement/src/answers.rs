//! Reads from a statement how its answers are judged.

use std::sync::LazyLock;

use bugsmith_records::Comparison;
use regex::Regex;

use crate::headings::Topic;
use crate::sections::Section;

static SENTENCE_END: LazyLock<Regex> = LazyLock::new(|| regex(r"[.?]\s|[\n。．]"));

static ERROR: LazyLock<Regex> = LazyLock::new(|| regex(r"(?i)\berrors?\b|誤差"));
/// Outside the Output section, an error may be part of the story.
static ABOUT_ANSWERS: LazyLock<Regex> =
    LazyLock::new(|| regex(r"(?i)\b(output|answer|absolute|relative)|出力|絶対|相対"));
/// `10^{-6}`, `5 × 10^-7`, `1e-9` or `0.001`.
static SMALL_NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"(?x) (?: (?<factor>[0-9](?:\.[0-9]+)?) (?: \s*(?:\\times|[×*x])\s* 10\s*\^ | [eE] )
                 | 10\s*\^ )
               [{(\s]* [-−–] \s* (?<exponent>[0-9]{1,2})
             | (?<decimal>0\.[0-9]+)",
    )
});

static ANY_CASE: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"(?xi) case[-\ ]insensitive | not\ case[-\ ]sensitive
        | case\ (does\ not\ matter|is\ ignored)
        | \b(may|can)\b .* \b(
              (any|either)\ (letter\ )?case\b
            | upper([-\ ]?case)?\ or\ (in\ )?lower | lower([-\ ]?case)?\ or\ (in\ )?upper )
        | \b(any|either)\ (letter\ )?case\ (is|will\ be)\ (accepted|allowed)
        | 大文字.?小文字.*(問わない|問いません)",
    )
});

static SEVERAL_ANSWERS: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"(?xi)
          \b(print|output)(ing)?\ (any|either)(\ (one|of|such|valid|way|solution|answer)\b|\W*$)
        | \b(any|either)(\ one)?\ (of\ (them|those|these)|such\ \w+)\ (is|will\ be|may\ be|can\ be)
            \ (accepted|printed|output|considered\ correct)
        | ^\W*(note\ that\ )?any\ \w+\ (that\ )?satisf\w+\ .*\ accepted
        | \b(print|output|show|find|construct|give|provide|create)\ (any\ )?one
            \ (such|possible|way|longest|good|specific|instance|arrangement|with|of\ the\ longest)\b
        | \bchoose\ one\ such\ \w+\ and\ print
        | \b(may|can)\ be\ (printed|output)\ in\ any\ order
        | \b(may|can)\ (print|output)\ \w+(\ \w+)?\ in\ any\ order
        | (どれ|いずれ|どちら)を(出力|答え)(して|て)も | (どれ|いずれ)か\ ?[1１一ひ]と?\ ?つを?出力",
    )
});

fn regex(source: &str) -> Regex {
    Regex::new(source).expect("the patterns are constants")
}

/// A sentence outside the samples.
struct Sentence<'a> {
    text: &'a str,
    is_in_output_section: bool,
}

fn sentences(sections: &[Section]) -> Vec<Sentence<'_>> {
    let mut sentences = Vec::new();
    for section in sections.iter().filter(|section| !section.topic.is_sample()) {
        for paragraph in section.paragraphs() {
            sentences.extend(SENTENCE_END.split(paragraph).map(|text| Sentence {
                text,
                is_in_output_section: section.topic == Topic::OutputFormat,
            }));
        }
    }
    sentences
}

pub(crate) fn comparison(sections: &[Section]) -> Comparison {
    let mut comparison = Comparison::default();
    for Sentence {
        text,
        is_in_output_section,
    } in sentences(sections)
    {
        if is_in_output_section && ANY_CASE.is_match(text) {
            comparison.any_case = true;
        }
        if ERROR.is_match(text)
            && (is_in_output_section || ABOUT_ANSWERS.is_match(text))
            && let Some(error) = small_number(text)
        {
            allow_error(&mut comparison, error, &text.to_lowercase());
        }
    }
    comparison
}

/// A sentence that names neither kind of error allows both. Of several errors the largest counts,
/// so that no right answer is refused.
fn allow_error(comparison: &mut Comparison, error: f64, sentence: &str) {
    let names_absolute = sentence.contains("absolute") || sentence.contains("絶対");
    let names_relative = sentence.contains("relative") || sentence.contains("相対");
    if names_absolute || !names_relative {
        comparison.absolute_error = Some(comparison.absolute_error.unwrap_or(0.0).max(error));
    }
    if names_relative || !names_absolute {
        comparison.relative_error = Some(comparison.relative_error.unwrap_or(0.0).max(error));
    }
}

fn small_number(sentence: &str) -> Option<f64> {
    let found = SMALL_NUMBER.captures(sentence)?;
    let text = match found.name("decimal") {
        Some(decimal) => decimal.as_str().to_owned(),
        None => {
            let factor = found.name("factor").map_or("1", |factor| factor.as_str());
            format!("{factor}e-{}", &found["exponent"])
        }
    };
    text.parse().ok().filter(|&error| error > 0.0)
}

/// The sentence or the heading by which the statement allows more than one answer, if it has one.
pub(crate) fn several_answers(sections: &[Section]) -> Option<String> {
    // Only a contest that scores how good an answer is tells how its inputs are made.
    if let Some(section) = sections
        .iter()
        .find(|section| section.heading == "Input Generation")
    {
        return Some(section.heading.clone());
    }
    let sentence = sentences(sections)
        .into_iter()
        .find(|sentence| SEVERAL_ANSWERS.is_match(sentence.text))?;
    Some(sentence.text.trim().to_owned())
}
