//! Stand-ins for Discord's webhooks and GitHub's commit statuses, which refuse what the services'
//! documents say that they refuse.
#![allow(dead_code, reason = "each test program uses its own part")]

#[path = "github.rs"]
pub mod github;

use std::collections::VecDeque;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use axum::Json;
use axum::extract::{Path as Segment, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use framelab_testkit::write;
use serde_json::{Value, json};
use tokio::runtime::Runtime;

const GITHUB_TOKEN: &str = "github-test-token";

#[derive(Default)]
pub struct Service {
    /// What it accepted. A status has its commit under `sha`.
    pub taken: Vec<Value>,
    /// When each call came.
    pub calls: Vec<Instant>,
    /// Given in turn, in place of its usual answers.
    pub refusals: VecDeque<Response>,
}

type Shared = Arc<Mutex<Service>>;

pub struct Services {
    pub discord: Shared,
    pub github: Shared,
    /// The rest of GitHub.
    pub api: github::Shared,
    pub url: String,
    _runtime: Runtime,
}

impl Services {
    pub fn start() -> Self {
        let runtime = Runtime::new().unwrap();
        let (discord, github) = (Shared::default(), Shared::default());
        let api = github::Shared::default();
        let routes = github::routes(api.clone())
            .route(
                "/api/webhooks/1/secret",
                post(message).with_state(discord.clone()),
            )
            .route(
                "/repos/team/engine/statuses/{sha}",
                post(status).with_state(github.clone()),
            );
        let listener = runtime
            .block_on(tokio::net::TcpListener::bind("127.0.0.1:0"))
            .unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        runtime.spawn(async { axum::serve(listener, routes).await });
        Self {
            discord,
            github,
            api,
            url,
            _runtime: runtime,
        }
    }

    /// The flags with which `serve` tells both; the secrets are written under `dir`.
    pub fn flags(&self, dir: &Path) -> Vec<String> {
        let webhook = write(
            dir.join("webhook"),
            format!("{}/api/webhooks/1/secret\n", self.url),
        );
        let token = write(dir.join("github-token"), GITHUB_TOKEN);
        vec![
            format!("--discord-webhook-file={}", webhook.display()),
            format!("--github-repo={}/repos/team/engine", self.url),
            format!("--github-token-file={}", token.display()),
        ]
    }

    pub fn messages(&self) -> Vec<Value> {
        self.discord.lock().unwrap().taken.clone()
    }

    pub fn statuses(&self, commit: &str) -> Vec<Value> {
        let mut statuses = self.github.lock().unwrap().taken.clone();
        statuses.retain(|status| status["sha"] == commit);
        statuses
    }

    /// Waits until the comment of this id holds a text, and gives it.
    #[track_caller]
    pub fn wait_for_comment(&self, id: usize, text: &str) -> String {
        let comment = || self.api.lock().unwrap().comments.get(id)?.clone();
        crate::rig::wait_for(&format!("a comment with {text}"), || {
            comment().map(|it| it.1).filter(|it| it.contains(text))
        })
    }

    /// Waits until a commit's latest status has this state, and gives it.
    #[track_caller]
    pub fn wait_for_status(&self, commit: &str, state: &str) -> Value {
        let latest = || {
            self.statuses(commit)
                .pop()
                .filter(|status| status["state"] == state)
        };
        crate::rig::wait_for(&format!("the status {state} on {commit}"), latest)
    }
}

fn length(text: &Value) -> usize {
    text.as_str().unwrap_or_default().encode_utf16().count()
}

fn refuse(status: StatusCode, message: &str) -> Response {
    (status, Json(json!({ "message": message }))).into_response()
}

fn answer(service: &Shared, body: Value, usual: Result<StatusCode, Response>) -> Response {
    let mut service = service.lock().unwrap();
    service.calls.push(Instant::now());
    match service.refusals.pop_front().map_or(usual, Err) {
        Ok(status) => {
            service.taken.push(body);
            (status, Json(json!({ "id": "1" }))).into_response()
        }
        Err(refusal) => refusal,
    }
}

async fn message(State(service): State<Shared>, Json(body): Json<Value>) -> Response {
    let embed = &body["embeds"][0];
    let fields = embed["fields"].as_array().unwrap();
    let mut texts = vec![(&embed["title"], 256), (&embed["description"], 4096)];
    texts.extend(
        fields
            .iter()
            .flat_map(|it| [(&it["name"], 256), (&it["value"], 1024)]),
    );
    let fits = texts
        .iter()
        .all(|&(text, most)| (1..=most).contains(&length(text)))
        && texts.iter().map(|(text, _)| length(text)).sum::<usize>() <= 6000
        && fields.len() <= 25
        && embed["url"]
            .as_str()
            .is_none_or(|it| it.split('/').nth(2).unwrap().contains('.'));
    let usual = fits.then_some(StatusCode::OK);
    answer(
        &service,
        body,
        usual.ok_or(refuse(StatusCode::BAD_REQUEST, "Invalid Form Body")),
    )
}

async fn status(
    State(service): State<Shared>,
    Segment(sha): Segment<String>,
    headers: HeaderMap,
    Json(mut body): Json<Value>,
) -> Response {
    let states = ["error", "failure", "pending", "success"];
    let usual = if !headers.contains_key("user-agent") {
        Err(refuse(
            StatusCode::FORBIDDEN,
            "Please make sure your request has a User-Agent header",
        ))
    } else if headers
        .get("authorization")
        .is_none_or(|it| *it != format!("Bearer {GITHUB_TOKEN}"))
    {
        Err(refuse(StatusCode::UNAUTHORIZED, "Bad credentials"))
    } else if sha.len() != 40 {
        Err(refuse(
            StatusCode::UNPROCESSABLE_ENTITY,
            "No commit found for SHA",
        ))
    } else if length(&body["description"]) > 140 || !states.iter().any(|it| body["state"] == *it) {
        Err(refuse(
            StatusCode::UNPROCESSABLE_ENTITY,
            "Validation Failed",
        ))
    } else {
        Ok(StatusCode::CREATED)
    };
    body["sha"] = sha.into();
    answer(&service, body, usual)
}
