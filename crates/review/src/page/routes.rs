//! The addresses, and what answers each.

use axum::extract::{Path, RawQuery, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{MethodRouter, get};
use axum::{Json, Router, middleware};

use super::app::{App, Fault, find_problem, find_record, parse_filter, parse_problem_view};
use super::decide::{Asked, decide_on_problem, decide_on_record};
use super::filter::Filter;
use super::guard::guard;
use super::query::Query;
use super::selection::Selection;
use super::state::ReviewState;
use super::views;

const STYLE: &str = include_str!("assets/page.css");
/// One script, so that a slow connection needs one round trip for it.
const SCRIPT: &str = concat!(
    "\"use strict\";\n",
    include_str!("assets/storage.js"),
    include_str!("assets/messages.js"),
    include_str!("assets/looks.js"),
    include_str!("assets/waiting.js"),
    include_str!("assets/navigation.js"),
    include_str!("assets/list.js"),
    include_str!("assets/decisions.js"),
    include_str!("assets/drafts.js"),
    include_str!("assets/words.js"),
    include_str!("assets/keyboard.js"),
    include_str!("assets/start.js"),
);
const ICON: &str = include_str!("assets/icon.svg");

pub(super) fn router(state: ReviewState) -> Result<Router, minijinja::Error> {
    let router = Router::new()
        .route("/", get(show_overview))
        .route("/records", get(show_list))
        .route("/first", get(go_to_first))
        .route("/records/{key}", get(show_detail).post(take_decision))
        .route("/problems", get(show_problems))
        .route(
            "/problems/{*task_id}",
            get(show_problem).post(take_decision_on_problem),
        )
        .route("/set-aside", get(show_set_aside))
        .route("/page.css", asset("text/css; charset=utf-8", STYLE))
        .route("/page.js", asset("text/javascript; charset=utf-8", SCRIPT))
        .route("/icon.svg", asset("image/svg+xml", ICON))
        .fallback(show_not_found)
        .layer(middleware::from_fn(guard))
        .with_state(App::new(state)?);
    Ok(router)
}

fn asset(content_type: &'static str, content: &'static str) -> MethodRouter<App> {
    get(move || async move { ([(header::CONTENT_TYPE, content_type)], content) })
}

async fn show_overview(State(app): State<App>) -> Result<Response, Fault> {
    app.respond_with_page("overview.html", |state| Ok(views::overview(state)))
        .await
}

async fn show_list(State(app): State<App>, RawQuery(query): RawQuery) -> Result<Response, Fault> {
    app.respond_with_page("list.html", move |state| {
        match Filter::parse_good_fields(&query.unwrap_or_default()) {
            (filter, None) => Ok(views::list(state, &filter)?),
            (filter, Some(faults)) => Ok(views::form_with_faults(state, &filter, &faults)),
        }
    })
    .await
}

async fn show_detail(
    State(app): State<App>,
    Path(key): Path<String>,
    RawQuery(query): RawQuery,
) -> Result<Response, Fault> {
    app.respond_with_page("detail.html", move |state| {
        let filter = parse_filter(query)?;
        let place = find_record(state, &key)?;
        Ok(views::detail(state, &filter, place)?)
    })
    .await
}

/// Redirects to the first record that the filter admits, or to the empty list if there is none.
async fn go_to_first(State(app): State<App>, RawQuery(query): RawQuery) -> Result<Response, Fault> {
    app.respond(move |state| {
        let filter = parse_filter(query)?;
        let address = match Selection::new(state, &filter).places().next() {
            Some(place) => filter.record_address(&state.index.records[place]),
            None => filter.list_address(),
        };
        Ok(Redirect::to(&address).into_response())
    })
    .await
}

async fn take_decision(
    State(app): State<App>,
    Path(key): Path<String>,
    RawQuery(query): RawQuery,
    Json(asked): Json<Asked>,
) -> Result<Response, Fault> {
    app.respond(move |state| {
        let filter = parse_filter(query)?;
        let answer = decide_on_record(state, &filter, &key, &asked)?;
        Ok(Json(answer).into_response())
    })
    .await
}

async fn show_problems(
    State(app): State<App>,
    RawQuery(query): RawQuery,
) -> Result<Response, Fault> {
    app.respond_with_page("problems.html", move |state| {
        let query = Query::parse(&query.unwrap_or_default());
        Ok(views::problems(state, &query)?)
    })
    .await
}

async fn show_problem(
    State(app): State<App>,
    Path(task_id): Path<String>,
    RawQuery(query): RawQuery,
) -> Result<Response, Fault> {
    app.respond_with_page("problem.html", move |state| {
        let view = parse_problem_view(query)?;
        let problem = find_problem(state, &task_id)?;
        Ok(views::problem(state, &view, problem)?)
    })
    .await
}

async fn take_decision_on_problem(
    State(app): State<App>,
    Path(task_id): Path<String>,
    RawQuery(query): RawQuery,
    Json(asked): Json<Asked>,
) -> Result<Response, Fault> {
    app.respond(move |state| {
        let view = parse_problem_view(query)?;
        let answer = decide_on_problem(state, &view, &task_id, &asked)?;
        Ok(Json(answer).into_response())
    })
    .await
}

async fn show_set_aside(State(app): State<App>) -> Result<Response, Fault> {
    app.respond_with_page("set_aside.html", |state| Ok(views::set_aside(state)))
        .await
}

async fn show_not_found(State(app): State<App>) -> Result<Response, Fault> {
    let fault = Fault::new(StatusCode::NOT_FOUND, "There is no page at this address.");
    app.respond_with_page("fault.html", |_| Err(fault)).await
}
