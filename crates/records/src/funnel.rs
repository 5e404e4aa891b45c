use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Write};

use serde::{Deserialize, Serialize};

use crate::{Reason, Verdict, counted, plural, thousands};

/// Where every candidate of a build went: `candidates` is `kept` plus the steps' `dropped`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Funnel {
    /// What a candidate is, in the plural: `sites` or `pairs`.
    pub unit: String,
    pub problems_read: usize,
    pub candidates: usize,
    /// In the order in which the rules apply.
    pub steps: Vec<Step>,
    pub kept: usize,
    pub instances: usize,
    /// Problems with an instance.
    pub problems: usize,
    /// The problems whose reference fails its own tests.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub failed_references: BTreeSet<String>,
    /// By family of bug. Pairs have none.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub families: BTreeMap<String, Kills>,
    /// Absent if there were no decisions.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub decisions: Option<Reviewed>,
}

/// Of the mutants that were run: those that the tests caught, and those that they did not.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Kills {
    pub killed: usize,
    pub survived: usize,
}

impl fmt::Display for Kills {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let run = self.killed + self.survived;
        write!(
            f,
            "{:5.1}% killed, {} of {}",
            100.0 * self.killed as f64 / run.max(1) as f64,
            thousands(self.killed),
            thousands(run)
        )
    }
}

/// What came of reviewers' decisions. Each is counted once.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reviewed {
    /// `exclude`, of a candidate that the rules keep.
    pub excluded: usize,
    /// `keep`, of a pair that a heuristic rule drops.
    pub restored: usize,
    /// `keep`, of a candidate that stays out because it is not proved, is a repeat, or is over a cap.
    pub refused: usize,
    /// The rules came to the same result.
    pub confirmed: usize,
    /// No candidate has the key.
    pub unmatched: usize,
}

impl fmt::Display for Reviewed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counts = [
            (self.excluded, "excluded"),
            (self.restored, "kept over a rule"),
            (self.refused, "to keep that cannot be"),
            (self.confirmed, "in line with the rules"),
            (self.unmatched, "matching nothing"),
        ];
        let parts = counts
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, what)| format!("{} {what}", thousands(*count)));
        write!(
            f,
            "Reviewers' decisions: {}",
            parts.collect::<Vec<_>>().join(", ")
        )
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Step {
    pub reason: Reason,
    pub dropped: usize,
}

impl Funnel {
    pub fn new(unit: &str, reasons: &[Reason]) -> Self {
        let steps = reasons
            .iter()
            .map(|&reason| Step { reason, dropped: 0 })
            .collect();
        Self {
            unit: unit.to_owned(),
            steps,
            ..Self::default()
        }
    }

    pub fn count_dropped(&mut self, reason: Reason) {
        self.candidates += 1;
        match self.steps.iter_mut().find(|step| step.reason == reason) {
            Some(step) => step.dropped += 1,
            None => self.steps.push(Step { reason, dropped: 1 }),
        }
    }

    pub fn count_kept(&mut self, instances: usize) {
        self.candidates += 1;
        self.kept += 1;
        self.instances += instances;
    }

    /// The funnel of two shards together. They have the same steps and decisions, and no problem in common.
    pub(crate) fn plus(mut self, other: Self) -> Self {
        self.problems_read += other.problems_read;
        self.candidates += other.candidates;
        self.kept += other.kept;
        self.instances += other.instances;
        self.problems += other.problems;
        self.failed_references.extend(other.failed_references);
        self.steps
            .iter_mut()
            .zip(other.steps)
            .for_each(|(step, other)| step.dropped += other.dropped);
        for (family, Kills { killed, survived }) in other.families {
            let kills = self.families.entry(family).or_default();
            *kills = Kills {
                killed: kills.killed + killed,
                survived: kills.survived + survived,
            };
        }
        if let Some((ours, theirs)) = self.decisions.as_mut().zip(other.decisions) {
            ours.excluded += theirs.excluded;
            ours.restored += theirs.restored;
            ours.refused += theirs.refused;
            ours.confirmed += theirs.confirmed;
            ours.unmatched = ours.unmatched.saturating_sub(
                theirs.excluded + theirs.restored + theirs.refused + theirs.confirmed,
            );
        }
        self
    }

    pub(crate) fn count_run(&mut self, family: &str, verdict: Verdict) {
        let kills = self.families.entry(family.to_owned()).or_default();
        *(if verdict == Verdict::Pass {
            &mut kills.survived
        } else {
            &mut kills.killed
        }) += 1;
    }

    /// With a single family, the steps say it all.
    fn kill_rates(&self) -> impl Iterator<Item = (&String, &Kills)> {
        self.families.iter().filter(|_| self.families.len() > 1)
    }

    /// The steps that dropped something, each with the number of candidates left after it.
    pub fn losses(&self) -> impl Iterator<Item = (Step, usize)> + '_ {
        self.steps
            .iter()
            .filter(|step| step.dropped > 0)
            .scan(self.candidates, |left, step| {
                *left = left.saturating_sub(step.dropped);
                Some((*step, *left))
            })
    }

    pub fn to_markdown(&self) -> String {
        let mut table =
            String::from("| Reason | Meaning | Dropped | Left |\n| --- | --- | ---: | ---: |\n");
        let _ = writeln!(
            table,
            "| | {} found | | {} |",
            self.unit,
            thousands(self.candidates)
        );
        for (Step { reason, dropped }, left) in self.losses() {
            let (dropped, left) = (thousands(dropped), thousands(left));
            let _ = writeln!(
                table,
                "| `{reason}` | {} | {dropped} | {left} |",
                reason.explain()
            );
        }
        table.extend(
            self.kill_rates()
                .map(|(family, kills)| format!("\n- `{family}`: {}", kills.to_string().trim())),
        );
        table.extend(self.kill_rates().next().map(|_| '\n'));
        let _ = self
            .decisions
            .as_ref()
            .map(|decisions| writeln!(table, "\n{decisions}."));
        table
    }
}

impl fmt::Display for Funnel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self
            .losses()
            .map(|(step, _)| step.reason.to_string().len())
            .max()
            .unwrap_or(0);
        let problems = |count| counted(count, "problem", "problems");
        let unit = plural(self.candidates, self.unit.trim_end_matches('s'), &self.unit);
        writeln!(
            f,
            "{:>9}  {unit} in {}",
            thousands(self.candidates),
            problems(self.problems_read)
        )?;
        for (Step { reason, dropped }, _) in self.losses() {
            let dropped = format!("-{}", thousands(dropped));
            writeln!(
                f,
                "{dropped:>9}  {:width$}  {}",
                reason.to_string(),
                reason.explain()
            )?;
        }
        writeln!(f, "{:>9}  kept", thousands(self.kept))?;
        let instances = plural(self.instances, "instance", "instances");
        writeln!(
            f,
            "{:>9}  {instances} from {}",
            thousands(self.instances),
            problems(self.problems)
        )?;
        for (index, (family, kills)) in self.kill_rates().enumerate() {
            writeln!(
                f,
                "{}  {family:12} {kills}",
                if index == 0 { "\n" } else { "" }
            )?;
        }
        self.decisions
            .iter()
            .try_for_each(|decisions| writeln!(f, "\n{decisions}"))
    }
}
