//! What a file of CodeNet is, by the end of its path, so that any top folder or none will do.

#[derive(Debug, PartialEq)]
pub(crate) enum Part<'a> {
    ProblemList,
    Metadata { problem: &'a str },
    Statement { problem: &'a str },
    Program { problem: &'a str, id: &'a str },
    Sample { problem: &'a str, is_output: bool },
}

impl<'a> Part<'a> {
    pub(crate) fn of(path: &'a str) -> Option<Self> {
        let mut parts = path.rsplit('/');
        let (stem, extension) = parts.next()?.rsplit_once('.')?;
        match (extension, parts.next(), parts.next()) {
            ("py", Some("Python"), Some(problem)) if is_problem(problem) => {
                Some(Self::Program { problem, id: stem })
            }
            ("csv", ..) if stem == "problem_list" => Some(Self::ProblemList),
            ("csv", None | Some("." | "metadata"), _) if is_problem(stem) => {
                Some(Self::Metadata { problem: stem })
            }
            ("html", ..) if is_problem(stem) => Some(Self::Statement { problem: stem }),
            ("txt", Some(problem), _)
                if is_problem(problem) && matches!(stem, "input" | "output") =>
            {
                Some(Self::Sample {
                    problem,
                    is_output: stem == "output",
                })
            }
            _ => None,
        }
    }
}

/// Whether `path` is a problem's folder for some language, and which.
pub(crate) fn language_folder(path: &str) -> Option<&str> {
    let mut parts = path.rsplit('/');
    parts
        .next()
        .filter(|_| parts.next().is_some_and(is_problem))
}

fn is_problem(name: &str) -> bool {
    name.strip_prefix('p')
        .is_some_and(|digits| digits.len() >= 5 && digits.bytes().all(|byte| byte.is_ascii_digit()))
}
