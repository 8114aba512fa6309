//! Query parameters that several routes share.

use axum::extract::{FromRequestParts, Query};
use axum::http::Uri;
use axum::http::request::Parts;
use framelab_history::browse::Window;
use framelab_model::CaseKey;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use utoipa::IntoParams;

use crate::web::{Problem, plain_words};

const MAX_ITEMS: u32 = 200;
const MAX_SEARCH_LENGTH: usize = 200;

/// As [`Query`], but a parameter with no value is absent: that is how a form sends "any".
pub(crate) struct Params<T>(pub T);

impl<T: DeserializeOwned, S: Sync> FromRequestParts<S> for Params<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Problem> {
        let pairs = parts.uri.query().unwrap_or_default().split('&');
        let has_value = |pair: &&str| {
            pair.split_once('=')
                .is_some_and(|(_, value)| !value.is_empty())
        };
        let query = pairs.filter(has_value).collect::<Vec<_>>().join("&");
        let uri: Uri = format!("/?{query}").parse().map_err(Problem::bad_request)?;
        match Query::try_from_uri(&uri) {
            Ok(Query(params)) => Ok(Self(params)),
            Err(refusal) => Err(Problem::bad_request(plain_words(&refusal.body_text()))),
        }
    }
}

/// Which part of a list is wanted.
#[derive(Debug, Clone, Copy, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(crate) struct Paging {
    /// The `next` of the part before.
    pub cursor: Option<u32>,
    /// How many items are wanted.
    #[param(minimum = 1, maximum = 200)]
    pub limit: Option<u32>,
}

impl Paging {
    pub fn window(self, usual: u32) -> Result<Window, Problem> {
        match self.limit.unwrap_or(usual) {
            limit @ 1..=MAX_ITEMS => Ok(Window {
                cursor: self.cursor,
                limit,
            }),
            _ => Err(Problem::bad_request(format!(
                "`limit` must be from 1 to {MAX_ITEMS}"
            ))),
        }
    }
}

/// The cursor of the part before, in a list whose cursors are offsets.
pub(crate) fn previous(window: Window) -> Option<u32> {
    let offset = window.cursor.filter(|&offset| offset > 0)?;
    Some(offset.saturating_sub(window.limit))
}

/// Which case is meant.
#[derive(Debug, Deserialize, Serialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(crate) struct CaseQuery {
    /// The target's id.
    pub target: String,
    /// The case's name as stored.
    pub case: String,
}

impl CaseQuery {
    pub fn key(&self) -> CaseKey {
        CaseKey::new(&self.target, &self.case)
    }
}

/// The text to search for, if there is any.
pub(crate) fn search_text(q: Option<&str>) -> Result<Option<String>, Problem> {
    let text = q.map(str::trim).filter(|text| !text.is_empty());
    if text.is_some_and(|text| text.chars().count() > MAX_SEARCH_LENGTH) {
        let message = format!("`q` may have {MAX_SEARCH_LENGTH} characters");
        return Err(Problem::bad_request(message));
    }
    Ok(text.map(str::to_owned))
}
