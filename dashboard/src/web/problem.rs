//! Why a request failed, as JSON for programs and as a page for people.

use std::error::Error;
use std::fmt::Display;

use axum::Json;
use axum::body::to_bytes;
use axum::extract::Request;
use axum::http::header::{ACCEPT, CONTENT_LENGTH, CONTENT_TYPE, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use serde_json::json;
use utoipa::ToSchema;

use super::{Page, plain_words};

/// The longest of axum's own messages that is passed on.
const MESSAGE_BYTES: usize = 4096;

/// A failed request: its status, and a message that says what to do about it.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{message}")]
pub(crate) struct Problem {
    pub status: StatusCode,
    pub message: String,
}

/// In a refusal's extensions: the page to go on to after signing in, if not the one that was refused.
#[derive(Clone)]
pub(crate) struct AskedFor(pub String);

/// The body of every answer with a status of 400 or above.
#[derive(Serialize, ToSchema)]
#[schema(as = Problem)]
pub(crate) struct ProblemBody<'a> {
    error: &'a str,
}

impl Problem {
    pub fn new(status: StatusCode, message: impl Display) -> Self {
        Self {
            status,
            message: message.to_string(),
        }
    }

    pub fn bad_request(message: impl Display) -> Self {
        Self::new(StatusCode::BAD_REQUEST, message)
    }

    pub fn unauthorized(message: impl Display) -> Self {
        Self::new(StatusCode::UNAUTHORIZED, message)
    }

    pub fn forbidden(message: impl Display) -> Self {
        Self::new(StatusCode::FORBIDDEN, message)
    }

    pub fn not_found(message: impl Display) -> Self {
        Self::new(StatusCode::NOT_FOUND, message)
    }

    pub fn conflict(message: impl Display) -> Self {
        Self::new(StatusCode::CONFLICT, message)
    }

    pub fn too_large(message: impl Display) -> Self {
        Self::new(StatusCode::PAYLOAD_TOO_LARGE, message)
    }

    pub fn busy(with: &str) -> Self {
        Self::new(
            StatusCode::SERVICE_UNAVAILABLE,
            format!("the lab has too many {with} under way; try again"),
        )
    }

    /// The lab itself failed. The causes, which may name paths, go to the server's log alone.
    pub fn internal(error: impl Error) -> Self {
        let causes = std::iter::successors(error.source(), |&cause| cause.source());
        let chain = causes.fold(error.to_string(), |text, cause| format!("{text}: {cause}"));
        tracing::error!("{chain}");
        Self::new(
            StatusCode::INTERNAL_SERVER_ERROR,
            "the lab failed; the server's log says why",
        )
    }

    /// Converts a refusal that axum made, such as for a malformed query.
    async fn of_refusal(response: Response) -> Self {
        let status = response.status();
        let body = to_bytes(response.into_body(), MESSAGE_BYTES).await;
        let text = String::from_utf8_lossy(body.as_deref().unwrap_or_default());
        match status {
            StatusCode::PAYLOAD_TOO_LARGE => {
                Self::too_large("the request's body is larger than this address takes")
            }
            StatusCode::METHOD_NOT_ALLOWED => {
                Self::new(status, "this address does not take that method")
            }
            StatusCode::UNPROCESSABLE_ENTITY => Self::bad_request(plain_words(&text)),
            _ if text.is_empty() => Self::new(status, status),
            _ => Self::new(status, plain_words(&text)),
        }
    }
}

impl From<framelab_history::Error> for Problem {
    fn from(error: framelab_history::Error) -> Self {
        use framelab_history::Error::{Damaged, Invalid, NotFound};
        match error {
            NotFound(_) | Damaged { .. } => Self::not_found(error),
            Invalid(_) => Self::bad_request(error),
            _ if error.is_disk_full() => {
                tracing::error!("{}", error.in_full());
                Self::new(StatusCode::INSUFFICIENT_STORAGE, "the lab's disk is full")
            }
            _ if error.is_of_bucket() => {
                tracing::error!("{}", error.in_full());
                let message = "the lab cannot use its bucket; the server's log says why";
                Self::new(StatusCode::SERVICE_UNAVAILABLE, message)
            }
            _ => Self::internal(error),
        }
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let error = &self.message;
        let mut response = (self.status, Json(ProblemBody { error })).into_response();
        if self.status == StatusCode::UNAUTHORIZED {
            let scheme = HeaderValue::from_static("Bearer");
            response.headers_mut().insert(WWW_AUTHENTICATE, scheme);
        }
        response.extensions_mut().insert(self);
        response
    }
}

/// Gives every failure a message, in the form that its reader wants.
pub(crate) async fn present_problems(page: Page, request: Request, next: Next) -> Response {
    let accept = request.headers().get(ACCEPT);
    let wants_json = request.uri().path().starts_with("/api/")
        || accept.is_some_and(|accept| accept.as_bytes().starts_with(b"application/json"));
    let response = next.run(request).await;
    let status = response.status();
    if !status.is_client_error() && !status.is_server_error() {
        return response;
    }
    let mut headers = response.headers().clone();
    let asked_for = response
        .extensions()
        .get::<AskedFor>()
        .map(|it| it.0.clone());
    let problem = match response.extensions().get::<Problem>() {
        Some(problem) => problem.clone(),
        None => Problem::of_refusal(response).await,
    };
    headers.remove(CONTENT_TYPE);
    headers.remove(CONTENT_LENGTH);
    if !wants_json {
        let context = json!({
            "status": problem.status.as_u16(),
            "reason": problem.status.canonical_reason(),
            "message": problem.message,
            "asked_for": asked_for,
        });
        if let Ok(html) = page.render("problem.html", &context) {
            return (problem.status, headers, html).into_response();
        }
    }
    (headers, problem).into_response()
}
