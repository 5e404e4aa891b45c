//! Asks a model for candidates.

use std::path::Path;

use bugsmith_model::{Api, Message, Prompt, Request, Sampling};
use bugsmith_records::Error;

use crate::BugReport;

const FENCE: &str = "```";
const INSTRUCTION: &str = "You write JUnit tests that reproduce bugs. Answer the last report with one test method in \
    a code fence. It must fail while the bug is there, and pass once it is fixed.";

/// A prompt with `{{title}}` and `{{content}}` in it. It may end inside a code fence, for the model to go on.
#[derive(Debug, Clone)]
pub struct Template(String);

impl Default for Template {
    fn default() -> Self {
        Self::new(include_str!("prompt.md"))
    }
}

impl Template {
    pub fn read(path: &Path) -> Result<Self, Error> {
        let text = std::fs::read_to_string(path).map_err(|cause| Error::input(path, cause))?;
        if !text.contains("{{content}}") {
            return Err(Error::input(
                path,
                "has no {{content}}, which stands for the report's text",
            ));
        }
        Ok(Self::new(&text))
    }

    /// An editor's final line break would end the method's name.
    fn new(text: &str) -> Self {
        let template = Self(text.trim_end().to_owned());
        if template.opening().is_some_and(|(_, code)| !code.is_empty()) {
            template
        } else {
            Self(text.to_owned())
        }
    }

    pub fn text(&self) -> &str {
        &self.0
    }

    /// The text before a fence that is never closed, and the code in it.
    fn opening(&self) -> Option<(&str, &str)> {
        let (before, inside) = self
            .0
            .rsplit_once(FENCE)
            .filter(|_| self.0.matches(FENCE).count() % 2 == 1)?;
        Some((before, inside.split_once('\n').map_or("", |(_, code)| code)))
    }

    pub fn request(
        &self,
        report: &BugReport,
        api: Api,
        sampling: Sampling,
        max_tokens: u32,
    ) -> Request {
        // In one pass, since a report may itself hold a placeholder.
        let fill = |text: &str| {
            let parts: Vec<_> = text
                .split("{{content}}")
                .map(|part| part.replace("{{title}}", &report.title))
                .collect();
            parts.join(&report.body)
        };
        let (prompt, stop) = match (api, self.opening()) {
            (Api::Completions, open) => {
                (Prompt::Text(fill(&self.0)), open.map(|_| FENCE.to_owned()))
            }
            (Api::Chat, open) => {
                let user = Message::User(fill(open.map_or(&self.0, |(before, _)| before)));
                (
                    Prompt::Chat(vec![Message::System(INSTRUCTION.to_owned()), user]),
                    None,
                )
            }
        };
        Request {
            stop: stop.into_iter().collect(),
            ..Request::new(prompt, sampling, max_tokens)
        }
    }

    /// The candidate in a model's reply.
    pub fn candidate(&self, api: Api, reply: &str) -> String {
        match (api, self.opening(), reply.split(FENCE).nth(1)) {
            (Api::Completions, Some((_, code)), _) => format!("{code}{reply}"),
            (.., Some(fenced)) => fenced.strip_prefix("java").unwrap_or(fenced).to_owned(),
            _ => reply.to_owned(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_completion_goes_on_from_the_open_fence() {
        let report = BugReport::from_markdown("b", "# On {{content}}\nSee {{title}}");
        let request = Template::default().request(&report, Api::Completions, Sampling::GREEDY, 9);
        let Prompt::Text(text) = request.prompt else {
            panic!()
        };
        assert!(text.contains("# On {{content}}\n## Description\nSee {{title}}\n"));
        assert!(text.ends_with("```java\npublic void test") && request.stop == [FENCE]);
        assert_eq!(
            Template::default().candidate(Api::Completions, "A() {}"),
            "public void testA() {}"
        );
    }

    #[test]
    fn a_chat_reply_gives_its_first_fence() {
        let candidate = |reply| Template::default().candidate(Api::Chat, reply);
        assert_eq!(
            candidate("Here:\n```java\nvoid a() {}\n```\n```b```"),
            "\nvoid a() {}\n"
        );
        assert_eq!(candidate("void a() {}"), "void a() {}");
    }
}
