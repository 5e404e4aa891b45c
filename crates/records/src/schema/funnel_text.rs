//! A funnel and its parts as plain text.

use std::fmt;

use bugsmith_messages::{counted, plural, thousands};

use super::{Funnel, Kills, Reviewed};

impl fmt::Display for Funnel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let unit = plural(self.candidates, self.unit.trim_end_matches('s'), &self.unit);
        let problems_read = counted(self.problems_read, "problem", "problems");
        writeln!(
            f,
            "{:>9}  {unit} in {problems_read}",
            thousands(self.candidates)
        )?;

        self.write_losses(f)?;
        writeln!(f, "{:>9}  kept", thousands(self.kept))?;

        let instances = plural(self.instances, "instance", "instances");
        let problems = counted(self.problems, "problem", "problems");
        writeln!(
            f,
            "{:>9}  {instances} from {problems}",
            thousands(self.instances)
        )?;

        if self.instances_by_bugs.keys().any(|&bugs| bugs > 1) {
            for (&bugs, &instances) in &self.instances_by_bugs {
                let bugs = counted(bugs, "bug", "bugs");
                writeln!(f, "{:>9}  of them with {bugs}", thousands(instances))?;
            }
        }

        // With a single family, the steps above already give its rate.
        if self.families.len() > 1 {
            writeln!(f)?;
            for (family, kills) in &self.families {
                writeln!(f, "  {family:12} {kills}")?;
            }
        }
        if let Some(prefixes) = &self.prefixes {
            writeln!(f, "\n{prefixes}")?;
        }
        if let Some(strength) = &self.test_strength {
            writeln!(f, "\n{strength}")?;
        }
        if let Some(decisions) = &self.decisions {
            writeln!(f, "\n{decisions}")?;
        }
        for audit in self.audits.iter().filter(|it| it.found == it.size) {
            for finding in audit.findings() {
                let sentence = finding.sentence();
                writeln!(
                    f,
                    "Audit of {}: {sentence}, {}",
                    audit.filter, finding.share
                )?;
            }
        }
        Ok(())
    }
}

impl Funnel {
    fn write_losses(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut width = 0;
        for (step, _) in self.losses() {
            width = width.max(step.reason.to_string().len());
        }
        for (step, _) in self.losses() {
            let dropped = format!("-{}", thousands(step.dropped));
            let name = step.reason.to_string();
            writeln!(f, "{dropped:>9}  {name:width$}  {}", step.reason.explain())?;
        }
        Ok(())
    }
}

impl fmt::Display for Kills {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let run = self.killed + self.survived;
        let percent = 100.0 * self.killed as f64 / run.max(1) as f64;
        let killed = thousands(self.killed);
        write!(f, "{percent:5.1}% killed, {killed} of {}", thousands(run))
    }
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
        let mut parts = Vec::new();
        if self.excluded_problems > 0 {
            let problems = counted(self.excluded_problems, "whole problem", "whole problems");
            parts.push(format!("{problems} excluded"));
        }
        if self.excluded_tests > 0 {
            let tests = counted(self.excluded_tests, "generated test", "generated tests");
            parts.push(format!("{tests} excluded"));
        }
        for (count, what) in counts {
            if count > 0 {
                parts.push(format!("{} {what}", thousands(count)));
            }
        }
        write!(f, "Reviewers' decisions: {}", parts.join(", "))
    }
}
