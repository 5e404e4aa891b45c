//! Makes the request that asks a model for candidates, and takes the candidate out of a reply.

use std::path::Path;

use bugsmith_files::Error;
use bugsmith_model::{Api, Message, Prompt, Request, Sampling};
use bugsmith_rank::BugReport;

const FENCE: &str = "```";
const TITLE_PLACEHOLDER: &str = "{{title}}";
const CONTENT_PLACEHOLDER: &str = "{{content}}";
const CHAT_INSTRUCTION: &str = "You write JUnit tests that reproduce bugs. Answer the last report \
    with one test method in a code fence. It must fail while the bug is there, and pass once it \
    is fixed.";

/// A prompt with `{{title}}` and `{{content}}` in it. It may end inside a code fence, for the model
/// to go on from there.
#[derive(Debug, Clone)]
pub struct Template(String);

impl Default for Template {
    fn default() -> Self {
        Self::new(include_str!("prompt.md"))
    }
}

impl Template {
    /// Reads a template of the user's own.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let text = std::fs::read_to_string(path).map_err(Error::reading(path))?;
        if !text.contains(CONTENT_PLACEHOLDER) {
            let cause = "has no {{content}}, which stands for the report's text";
            return Err(Error::input(path, cause));
        }
        Ok(Self::new(&text))
    }

    fn new(text: &str) -> Self {
        // After `public void test`, the final line break that editors add would end the name.
        let trimmed = text.trim_end();
        let ends_in_code = OpenFence::find(trimmed).is_some_and(|fence| !fence.code.is_empty());
        if ends_in_code {
            Self(trimmed.to_owned())
        } else {
            Self(text.to_owned())
        }
    }

    /// The template, with its placeholders.
    pub fn text(&self) -> &str {
        &self.0
    }

    /// The request for a test that reproduces the report's bug.
    pub fn request(
        &self,
        report: &BugReport,
        api: Api,
        sampling: Sampling,
        max_tokens: u32,
    ) -> Request {
        let open_fence = OpenFence::find(self.text());
        let mut stop = Vec::new();
        let prompt = match api {
            Api::Completions => {
                if open_fence.is_some() {
                    stop.push(FENCE.to_owned());
                }
                Prompt::Text(fill(self.text(), report))
            }
            Api::Chat => {
                // A chat model opens a fence of its own.
                let question = match open_fence {
                    Some(fence) => fence.before,
                    None => self.text(),
                };
                Prompt::Chat(vec![
                    Message::System(CHAT_INSTRUCTION.to_owned()),
                    Message::User(fill(question, report)),
                ])
            }
        };
        Request {
            stop,
            ..Request::new(prompt, sampling, max_tokens)
        }
    }

    /// The candidate in a model's reply.
    pub fn candidate(&self, api: Api, reply: &str) -> String {
        if api == Api::Completions
            && let Some(fence) = OpenFence::find(self.text())
        {
            return format!("{}{reply}", fence.code);
        }

        // This is the original's rule for a reply: the first fence counts wherever it is, and only
        // the word `java` is taken off. For stored candidates, `unfenced` in samples.rs accepts a
        // fence only at the very start, and takes off its whole line.
        match reply.split(FENCE).nth(1) {
            Some(fenced) => fenced.strip_prefix("java").unwrap_or(fenced).to_owned(),
            None => reply.to_owned(),
        }
    }
}

/// A template's last fence, which it never closes.
struct OpenFence<'a> {
    /// The text before the fence.
    before: &'a str,
    /// The code in it, from which the model goes on.
    code: &'a str,
}

impl<'a> OpenFence<'a> {
    fn find(template: &'a str) -> Option<Self> {
        let all_are_closed = template.matches(FENCE).count().is_multiple_of(2);
        if all_are_closed {
            return None;
        }
        let (before, inside) = template.rsplit_once(FENCE)?;
        let code = match inside.split_once('\n') {
            Some((_language, code)) => code,
            None => "",
        };
        Some(Self { before, code })
    }
}

/// Fills in the placeholders. What is filled in is not searched again, since a report may itself
/// hold a placeholder.
fn fill(template: &str, report: &BugReport) -> String {
    let parts: Vec<String> = template
        .split(CONTENT_PLACEHOLDER)
        .map(|part| part.replace(TITLE_PLACEHOLDER, &report.title))
        .collect();
    parts.join(&report.body)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_completion_goes_on_from_the_open_fence() {
        let template = Template::default();
        let report = BugReport::from_markdown("b", "# On {{content}}\nSee {{title}}");
        let request = template.request(&report, Api::Completions, Sampling::GREEDY, 9);
        let Prompt::Text(text) = request.prompt else {
            panic!("a completion's prompt is a text")
        };
        assert!(text.contains("# On {{content}}\n## Description\nSee {{title}}\n"));
        assert!(text.ends_with("```java\npublic void test"));
        assert_eq!(request.stop, [FENCE]);
        assert_eq!(
            template.candidate(Api::Completions, "A() {}"),
            "public void testA() {}"
        );
    }

    #[test]
    fn a_chat_reply_gives_its_first_fence() {
        let template = Template::default();
        let reply = "Here:\n```java\nvoid a() {}\n```\n```b```";
        assert_eq!(template.candidate(Api::Chat, reply), "\nvoid a() {}\n");
        assert_eq!(template.candidate(Api::Chat, "void a() {}"), "void a() {}");
    }
}
