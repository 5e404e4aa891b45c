//! The addresses, and what answers each.

use std::sync::{Arc, Mutex, PoisonError};

use axum::extract::{Path, RawQuery, State};
use axum::http::{StatusCode, header};
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use axum::{Json, Router, middleware};
use bugsmith_records::{Choice, Error, thousands};
use minijinja::Environment;
use minijinja::value::Serde;
use serde::Deserialize;
use serde_json::{Value, json};

use super::desk::Desk;
use super::filter::Filter;
use super::{detail, guard, list, overview};

const TEMPLATES: [(&str, &str); 6] = [
    ("base.html", include_str!("templates/base.html")),
    ("parts.html", include_str!("templates/parts.html")),
    ("overview.html", include_str!("templates/overview.html")),
    ("list.html", include_str!("templates/list.html")),
    ("detail.html", include_str!("templates/detail.html")),
    ("fault.html", include_str!("templates/fault.html")),
];

const ASSETS: [(&str, &str, &str); 3] = [
    (
        "/page.css",
        "text/css; charset=utf-8",
        include_str!("assets/page.css"),
    ),
    (
        "/page.js",
        "text/javascript; charset=utf-8",
        include_str!("assets/page.js"),
    ),
    (
        "/icon.svg",
        "image/svg+xml",
        include_str!("assets/icon.svg"),
    ),
];

const MAX_REASON: usize = 2000;

struct App {
    desk: Mutex<Desk>,
    templates: Environment<'static>,
}

type Shared = State<Arc<App>>;

/// Why a request was not carried out, in words for the reviewer.
struct Fault(StatusCode, String);

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self(StatusCode::INTERNAL_SERVER_ERROR, error.to_string())
    }
}

pub(super) fn router(desk: Desk) -> Result<Router, minijinja::Error> {
    let mut templates = Environment::new();
    templates.add_filter("thousands", thousands);
    TEMPLATES
        .iter()
        .try_for_each(|(name, source)| templates.add_template(name, source))?;
    let mut router = Router::new()
        .route("/", get(show_overview))
        .route("/records", get(show_list))
        .route("/first", get(show_first))
        .route("/records/{key}", get(show_detail).merge(post(decide)))
        .fallback(not_found);
    for (path, kind, content) in ASSETS {
        router = router.route(
            path,
            get(move || async move { ([(header::CONTENT_TYPE, kind)], content) }),
        );
    }
    Ok(router
        .layer(middleware::from_fn(guard::guard))
        .with_state(Arc::new(App {
            desk: Mutex::new(desk),
            templates,
        })))
}

async fn show_overview(State(app): Shared) -> Response {
    page(app, "overview.html", |desk| Ok(overview::overview(desk))).await
}

async fn show_list(State(app): Shared, RawQuery(query): RawQuery) -> Response {
    page(app, "list.html", move |desk| {
        Ok(list::list(desk, &filter(query)?)?)
    })
    .await
}

async fn show_detail(
    State(app): Shared,
    Path(key): Path<String>,
    RawQuery(query): RawQuery,
) -> Response {
    page(app, "detail.html", move |desk| {
        Ok(detail::detail(desk, &filter(query)?, find(desk, &key)?)?)
    })
    .await
}

async fn show_first(State(app): Shared, RawQuery(query): RawQuery) -> Response {
    at_desk(app, move |_, desk| {
        let filter = filter(query)?;
        let first = filter
            .select(desk)
            .first()
            .map(|&place| filter.record(&desk.index.records[place]));
        Ok(Redirect::to(&first.unwrap_or_else(|| filter.list())).into_response())
    })
    .await
}

async fn not_found(State(app): Shared) -> Response {
    page(app, "fault.html", |_| {
        Err(Fault(
            StatusCode::NOT_FOUND,
            "There is no page at this address.".to_owned(),
        ))
    })
    .await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Asked {
    /// Null withdraws the reviewer's decision. It is required, so that a slip cannot mean that.
    #[serde(deserialize_with = "Option::deserialize")]
    decision: Option<Choice>,
    reason: Option<String>,
}

async fn decide(
    State(app): Shared,
    Path(key): Path<String>,
    RawQuery(query): RawQuery,
    asked: Json<Asked>,
) -> Response {
    let Json(Asked { decision, reason }) = asked;
    at_desk(app, move |_, desk| {
        let (filter, place) = (filter(query)?, find(desk, &key)?);
        let reason = reason.map(|reason| reason.trim().to_owned()).filter(|reason| !reason.is_empty());
        if reason.as_ref().is_some_and(|reason| reason.chars().count() > MAX_REASON) {
            let limit = thousands(MAX_REASON);
            return Err(Fault(StatusCode::BAD_REQUEST, format!("A reason may have {limit} characters at most.")));
        }
        // No build could read the new line either.
        if let Some(fault) = &desk.decisions_fault {
            return Err(Fault(StatusCode::CONFLICT, format!("Mend this first: {fault}")));
        }
        let record = &desk.index.records[place];
        let is_in_vain = decision == Some(Choice::Keep) && !record.can_be_kept();
        let own = desk.own(&record.key);
        let undo = json!({"decision": own.map(|own| own.decision), "reason": own.and_then(|own| own.reason.as_ref())});
        desk.decide(place, decision, reason)?;
        // By key again, since deciding may have met a new build.
        let next = desk.index.find(&key).and_then(|place| filter.around(desk, place).next);
        let next = next.map(|place| filter.record(&desk.index.records[place]));
        Ok(Json(json!({"next": next, "list": filter.list(), "undo": undo, "is_in_vain": is_in_vain})).into_response())
    })
    .await
}

fn filter(query: Option<String>) -> Result<Filter, Fault> {
    Filter::parse(&query.unwrap_or_default()).map_err(|cause| Fault(StatusCode::BAD_REQUEST, cause))
}

fn find(desk: &Desk, key: &str) -> Result<usize, Fault> {
    desk.index.find(key).ok_or_else(|| {
        Fault(
            StatusCode::NOT_FOUND,
            format!("No record of this build has the key {key}."),
        )
    })
}

/// Does `work` on the desk as the folder now is. Files block, so it has a thread of its own.
async fn at_desk(
    app: Arc<App>,
    work: impl FnOnce(&App, &mut Desk) -> Result<Response, Fault> + Send + 'static,
) -> Response {
    let done = tokio::task::spawn_blocking(move || {
        let mut desk = app.desk.lock().unwrap_or_else(PoisonError::into_inner);
        desk.refresh();
        work(&app, &mut desk)
            .unwrap_or_else(|Fault(status, message)| (status, message).into_response())
    });
    done.await.unwrap_or_else(|cause| {
        (StatusCode::INTERNAL_SERVER_ERROR, cause.to_string()).into_response()
    })
}

async fn page(
    app: Arc<App>,
    template: &'static str,
    view: impl FnOnce(&Desk) -> Result<Value, Fault> + Send + 'static,
) -> Response {
    at_desk(app, move |app, desk| {
        let (status, template, mut context) = match view(desk) {
            Ok(context) => (StatusCode::OK, template, context),
            Err(Fault(status, message)) => (status, "fault.html", json!({"message": message})),
        };
        context["site"] = site(desk);
        let html = app
            .templates
            .get_template(template)
            .and_then(|template| template.render(Serde(context)));
        let html =
            html.map_err(|cause| Fault(StatusCode::INTERNAL_SERVER_ERROR, cause.to_string()))?;
        Ok((status, Html(html)).into_response())
    })
    .await
}

/// What every page shows.
fn site(desk: &Desk) -> Value {
    let index = &desk.index;
    json!({
        "name": desk.folder.file_name().map_or(index.manifest.kind.as_str().into(), |name| name.to_string_lossy()),
        "reviewer": desk.reviewer,
        "limit": index.limit(),
        "just_over": index.limit().map(|_| Filter::just_over_the_limit().list()),
        "records": index.records.len(),
        "decided": desk.marks.iter().filter(|mark| mark.choice.is_some()).count(),
        "faults": desk.build_fault.iter().chain(&desk.decisions_fault).collect::<Vec<_>>(),
    })
}
