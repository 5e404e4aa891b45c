//! What all requests share: the state of the review, and the templates that make it into pages.

use std::sync::Arc;

use axum::http::StatusCode;
use axum::response::{Html, IntoResponse, Response};
use bugsmith_files::Error;
use bugsmith_messages::thousands;
use minijinja::Environment;
use minijinja::value::Serde;
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::filter::Filter;
use super::index::ProblemEntry;
use super::problem_filter::ProblemView;
use super::query::Query;
use super::state::ReviewState;
use super::views;

/// The name and the source of each template.
const TEMPLATES: [(&str, &str); 10] = [
    ("base.html", include_str!("templates/base.html")),
    ("parts.html", include_str!("templates/parts.html")),
    ("audit.html", include_str!("templates/audit.html")),
    ("overview.html", include_str!("templates/overview.html")),
    ("list.html", include_str!("templates/list.html")),
    ("detail.html", include_str!("templates/detail.html")),
    ("problems.html", include_str!("templates/problems.html")),
    ("problem.html", include_str!("templates/problem.html")),
    ("set_aside.html", include_str!("templates/set_aside.html")),
    ("fault.html", include_str!("templates/fault.html")),
];

/// Its clones share everything.
#[derive(Clone)]
pub(super) struct App {
    state: Arc<Mutex<ReviewState>>,
    templates: Arc<Environment<'static>>,
}

impl App {
    pub(super) fn new(state: ReviewState) -> Result<Self, minijinja::Error> {
        let mut templates = Environment::new();
        templates.add_filter("thousands", thousands);
        for (name, source) in TEMPLATES {
            templates.add_template(name, source)?;
        }
        Ok(Self {
            state: Arc::new(Mutex::new(state)),
            templates: Arc::new(templates),
        })
    }

    /// Brings the state up to date with the folder, and lends it to `work`. That runs on a thread
    /// of its own, since reading files blocks.
    pub(super) async fn respond(
        self,
        work: impl FnOnce(&mut ReviewState) -> Result<Response, Fault> + Send + 'static,
    ) -> Result<Response, Fault> {
        let task = tokio::task::spawn_blocking(move || {
            let mut state = self.state.lock();
            state.refresh();
            work(&mut state)
        });
        task.await.map_err(Fault::internal)?
    }

    /// Responds with `template`, filled in with what `view` gathers. If that fails, the response is
    /// a page that says why.
    pub(super) async fn respond_with_page(
        self,
        template: &'static str,
        view: impl FnOnce(&ReviewState) -> Result<Value, Fault> + Send + 'static,
    ) -> Result<Response, Fault> {
        let templates = Arc::clone(&self.templates);
        self.respond(move |state| match view(state) {
            Ok(context) => {
                // A list shows its form again, with what is wrong with it.
                let status = if context["faults"].is_string() {
                    StatusCode::BAD_REQUEST
                } else {
                    StatusCode::OK
                };
                let page = render(&templates, template, context, state)?;
                Ok((status, page).into_response())
            }
            Err(Fault { status, message }) => {
                let page = render(&templates, "fault.html", json!({"message": message}), state)?;
                Ok((status, page).into_response())
            }
        })
        .await
    }
}

fn render(
    templates: &Environment<'_>,
    name: &str,
    mut context: Value,
    state: &ReviewState,
) -> Result<Html<String>, Fault> {
    context["site"] = views::site(state);
    let template = templates.get_template(name).map_err(Fault::internal)?;
    let html = template.render(Serde(context)).map_err(Fault::internal)?;
    Ok(Html(bugsmith_messages::printable(&html)))
}

/// Why a request was not carried out, in words for the reviewer.
pub(super) struct Fault {
    status: StatusCode,
    message: String,
}

impl Fault {
    pub(super) fn new(status: StatusCode, message: impl ToString) -> Self {
        Self {
            status,
            message: message.to_string(),
        }
    }

    fn internal(cause: impl ToString) -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, cause)
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::internal(error)
    }
}

impl IntoResponse for Fault {
    fn into_response(self) -> Response {
        (self.status, self.message).into_response()
    }
}

/// The filter in the query of a request's address.
pub(super) fn parse_filter(query: Option<String>) -> Result<Filter, Fault> {
    Filter::parse(&query.unwrap_or_default())
        .map_err(|message| Fault::new(StatusCode::BAD_REQUEST, message))
}

/// The place of the record that a request's address names.
pub(super) fn find_record(state: &ReviewState, key: &str) -> Result<usize, Fault> {
    state.index.find(key).ok_or_else(|| {
        let message = format!("No record of this build has the key {key}.");
        Fault::new(StatusCode::NOT_FOUND, message)
    })
}

pub(super) fn parse_problem_view(query: Option<String>) -> Result<ProblemView, Fault> {
    let Query { fields, faults } = Query::parse(&query.unwrap_or_default());
    if faults.is_empty() {
        return Ok(fields);
    }
    Err(Fault::new(StatusCode::BAD_REQUEST, faults.join(" ")))
}

pub(super) fn find_problem<'a>(
    state: &'a ReviewState,
    task_id: &str,
) -> Result<&'a ProblemEntry, Fault> {
    let problem = state.index.problem_with_id(task_id);
    problem.ok_or_else(|| {
        let message = format!("No record of this build has the problem {task_id}.");
        Fault::new(StatusCode::NOT_FOUND, message)
    })
}
