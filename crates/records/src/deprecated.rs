//! Released methods whose jobs belong to other crates. They stay so that their callers still
//! compile, and nothing in bugsmith uses them.

use crate::schema::{Change, Funnel};
use crate::thousands;

impl Change {
    /// Whether it is one of the paper's operator flips.
    #[deprecated = "use `bugsmith_syntax::Family::from_name`"]
    pub fn is_flip(&self) -> bool {
        self.family == "flip"
    }
}

impl Funnel {
    /// The funnel as a Markdown table.
    #[deprecated = "a build writes this table into its folder's README.md"]
    pub fn to_markdown(&self) -> String {
        let mut text = "| Reason | Meaning | Dropped | Left |\n".to_owned();
        text += "| --- | --- | ---: | ---: |\n";
        let found = thousands(self.candidates);
        text += &format!("| | {} found | | {found} |\n", self.unit);
        for (step, left) in self.losses() {
            text += &format!(
                "| `{}` | {} | {} | {} |\n",
                step.reason,
                step.reason.explain(),
                thousands(step.dropped),
                thousands(left)
            );
        }
        if self.families.len() > 1 {
            for (family, kills) in &self.families {
                text += &format!("\n- `{family}`: {}", kills.to_string().trim());
            }
            text.push('\n');
        }
        if let Some(decisions) = &self.decisions {
            text += &format!("\n{decisions}.\n");
        }
        text
    }
}
