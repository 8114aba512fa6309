//! A stand-in for GitHub's issue comments, OAuth and team memberships, written from its documents.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use axum::extract::{Path, Query, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, patch, post};
use axum::{Form, Json, Router};
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use framelab_model::Digest;
use serde_json::{Value, json};

pub const CLIENT: (&str, &str) = ("the-app", "the-app's-secret");

#[derive(Default)]
pub struct GitHub {
    /// A pull request's number and a body; none once it is deleted. An id is its place here.
    pub comments: Vec<Option<(u32, String)>>,
    /// Whether the next comment is saved and its answer lost.
    pub loses_answer: bool,
    /// Whether the token may write statuses only.
    pub forbids_comments: bool,
    /// Who is at the browser; nobody presses Cancel.
    pub user: Option<String>,
    /// The state of each `org/team/user`.
    pub members: HashMap<String, &'static str>,
    /// The query that each unused code was given for.
    codes: HashMap<String, Fields>,
}

pub type Shared = Arc<Mutex<GitHub>>;
type Fields = HashMap<String, String>;

pub fn routes(github: Shared) -> Router {
    Router::new()
        .route(
            "/repos/team/engine/issues/{number}/comments",
            get(list).post(create),
        )
        .route("/repos/team/engine/issues/comments/{id}", patch(edit))
        .route("/login/oauth/authorize", get(authorize))
        .route("/login/oauth/access_token", post(exchange))
        .route("/api/v3/user", get(user))
        .route(
            "/api/v3/orgs/{org}/teams/{team}/memberships/{user}",
            get(membership),
        )
        .with_state(github)
}

fn refuse(status: StatusCode, message: &str) -> Response {
    (status, Json(json!({ "message": message }))).into_response()
}

async fn list(
    State(github): State<Shared>,
    Path(number): Path<u32>,
    Query(query): Query<Fields>,
) -> Json<Value> {
    let number_of = |key: &str, usual| {
        query
            .get(key)
            .map_or(usual, |it| it.parse::<usize>().unwrap())
    };
    let (length, page) = (number_of("per_page", 30).min(100), number_of("page", 1));
    let github = github.lock().unwrap();
    let all = github.comments.iter().enumerate();
    let own = all.filter_map(|(id, it)| {
        it.as_ref()
            .filter(|it| it.0 == number)
            .map(|it| json!({ "id": id, "body": it.1 }))
    });
    Json(own.skip((page - 1) * length).take(length).collect())
}

fn body_of(comment: &Value) -> String {
    let body = comment["body"].as_str().unwrap();
    assert!((1..=65_536).contains(&body.chars().count()));
    body.to_owned()
}

async fn create(
    State(github): State<Shared>,
    Path(number): Path<u32>,
    Json(comment): Json<Value>,
) -> Response {
    let mut github = github.lock().unwrap();
    if github.forbids_comments {
        return refuse(
            StatusCode::FORBIDDEN,
            "Resource not accessible by personal access token",
        );
    }
    github.comments.push(Some((number, body_of(&comment))));
    if std::mem::take(&mut github.loses_answer) {
        return StatusCode::BAD_GATEWAY.into_response();
    }
    (
        StatusCode::CREATED,
        Json(json!({ "id": github.comments.len() - 1 })),
    )
        .into_response()
}

async fn edit(
    State(github): State<Shared>,
    Path(id): Path<usize>,
    Json(comment): Json<Value>,
) -> Response {
    match github.lock().unwrap().comments.get_mut(id) {
        Some(Some((_, body))) => {
            *body = body_of(&comment);
            Json(json!({ "id": id })).into_response()
        }
        _ => refuse(StatusCode::NOT_FOUND, "Not Found"),
    }
}

async fn authorize(State(github): State<Shared>, Query(mut query): Query<Fields>) -> Redirect {
    assert_eq!(
        (&*query["client_id"], &*query["code_challenge_method"]),
        (CLIENT.0, "S256")
    );
    let back = format!("{}?state={}", query["redirect_uri"], query["state"]);
    let mut github = github.lock().unwrap();
    let Some(user) = github.user.clone() else {
        return Redirect::to(&format!("{back}&error=access_denied"));
    };
    let code = fastrand::u64(..).to_string();
    query.insert("user".into(), user);
    github.codes.insert(code.clone(), query);
    Redirect::to(&format!("{back}&code={code}"))
}

/// It refuses with status 200, and answers in JSON only when asked to.
async fn exchange(
    State(github): State<Shared>,
    headers: HeaderMap,
    Form(form): Form<Fields>,
) -> Json<Value> {
    assert_eq!(headers["accept"], "application/json");
    let challenge = BASE64_URL_SAFE_NO_PAD.encode(Digest::of(&form["code_verifier"]).as_bytes());
    let asked = github
        .lock()
        .unwrap()
        .codes
        .remove(&form["code"])
        .filter(|asked| {
            (&*form["client_id"], &*form["client_secret"]) == CLIENT
                && asked["redirect_uri"] == form["redirect_uri"]
                && asked["code_challenge"] == challenge
        });
    Json(match asked {
        Some(asked) => {
            json!({ "access_token": format!("{}+{}", asked["user"], asked["scope"]), "token_type": "bearer" })
        }
        None => {
            json!({ "error": "bad_verification_code", "error_description": "The code passed is incorrect or expired." })
        }
    })
}

/// The user and the scope.
fn token(headers: &HeaderMap) -> (&str, &str) {
    assert!(headers.contains_key("user-agent"));
    let token = headers["authorization"]
        .to_str()
        .unwrap()
        .strip_prefix("Bearer ");
    token.unwrap().split_once('+').unwrap()
}

async fn user(headers: HeaderMap) -> Json<Value> {
    Json(json!({ "login": token(&headers).0 }))
}

async fn membership(
    State(github): State<Shared>,
    headers: HeaderMap,
    Path(path): Path<Vec<String>>,
) -> Response {
    match github.lock().unwrap().members.get(&path.join("/")) {
        Some(state) if token(&headers).1 == "read:org" => {
            Json(json!({ "role": "member", "state": state })).into_response()
        }
        _ => refuse(StatusCode::NOT_FOUND, "Not Found"),
    }
}
