//! Signing in through GitHub: OAuth's web flow with PKCE, and a role from team membership.
//! GitHub's token is used for those questions and then forgotten.

use std::str::FromStr;
use std::time::Duration;

use axum::Router;
use axum::extract::{Query, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use framelab_history::tokens::Role;
use framelab_model::Digest;
use reqwest::header::ACCEPT;
use reqwest::{Client, RequestBuilder, Url};
use serde::Deserialize;
use serde_json::Value;

use crate::fleet::ChannelError;
use crate::session::own_page;
use crate::web::{Problem, Site, cookie, outside};

const CALLBACK: &str = "/sign-in/github/callback";
/// Someone who leaves a team keeps its role for at most so long.
const LIFETIME: Duration = Duration::from_secs(24 * 3600);
/// What people may be, the highest first. Each may do all that the next may.
const ROLES: [Role; 3] = [Role::Admin, Role::Reviewer, Role::Contributor];

/// An OAuth app, and the teams whose members may sign in.
#[derive(Clone)]
#[non_exhaustive]
pub struct GitHubSignIn {
    site: Url,
    api: Url,
    client_id: String,
    client_secret: String,
    /// The highest role first.
    teams: Vec<Team>,
}

/// `ORG/TEAM=ROLE`
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Team {
    org: String,
    slug: String,
    role: Role,
}

impl FromStr for Team {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = || {
            let (team, role) = text.trim().trim_start_matches('@').split_once('=')?;
            let (org, slug) = team.trim().split_once('/')?;
            let is_plain = |it: &str| {
                !it.is_empty()
                    && it
                        .chars()
                        .all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
            };
            let role = ROLES.into_iter().find(|it| it.as_str() == role.trim())?;
            (is_plain(org) && is_plain(slug)).then(|| Self {
                org: org.to_owned(),
                slug: slug.to_lowercase(),
                role,
            })
        };
        parse().ok_or("write ORG/TEAM=ROLE, with the team as in its address, and admin, reviewer or contributor")
    }
}

impl std::fmt::Debug for GitHubSignIn {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("GitHubSignIn")
            .field("teams", &self.teams)
            .finish_non_exhaustive()
    }
}

impl GitHubSignIn {
    /// `site` is `https://github.com`, or the address of a GitHub Enterprise Server.
    pub fn new(
        site: &str,
        client_id: &str,
        client_secret: &str,
        mut teams: Vec<Team>,
    ) -> Result<Self, ChannelError> {
        let site = outside::address("GitHub", site)?;
        let api = match site.host_str() {
            Some("github.com") => outside::address("GitHub", "https://api.github.com")?,
            _ => outside::under(&site, ["api", "v3"]),
        };
        teams.sort_by_key(|team| ROLES.iter().position(|&it| it == team.role));
        Ok(Self {
            site,
            api,
            client_id: client_id.to_owned(),
            client_secret: client_secret.to_owned(),
            teams,
        })
    }

    /// The user's name and role, for the code that GitHub has sent them back with.
    async fn identify(
        &self,
        code: &str,
        verifier: &str,
        callback: &str,
    ) -> Result<(String, Role), Problem> {
        let http: Client =
            outside::client(&self.site, HeaderMap::new()).map_err(Problem::internal)?;
        let form = [
            ("client_id", &*self.client_id),
            ("client_secret", &self.client_secret),
            ("code", code),
            ("code_verifier", verifier),
            ("redirect_uri", callback),
        ];
        let exchange = http.post(outside::under(
            &self.site,
            ["login", "oauth", "access_token"],
        ));
        let answer = ask(exchange.form(&form)).await?;
        // A refusal comes with status 200 too.
        let token = answer["access_token"].as_str().ok_or_else(|| {
            Problem::unauthorized(format!(
                "GitHub refused the sign-in: {}",
                answer["error_description"]
            ))
        })?;
        let get = |path: &[&str]| {
            http.get(outside::under(&self.api, path.iter().copied()))
                .bearer_auth(token)
        };
        let user = ask(get(&["user"])).await?;
        let login = user["login"]
            .as_str()
            .ok_or_else(|| failed("it named no user"))?;
        for Team { org, slug, role } in &self.teams {
            let membership = ask(get(&["orgs", org, "teams", slug, "memberships", login])).await?;
            // One who has only been invited is `pending`.
            if membership["state"] == "active" {
                return Ok((login.to_owned(), *role));
            }
        }
        Err(Problem::forbidden(format!(
            "GitHub shows {login:?} in none of this lab's teams. If you are in one, its organisation \
             has to grant this app access; or ask for a token"
        )))
    }
}

/// GitHub's answer; null for what it does not know.
async fn ask(request: RequestBuilder) -> Result<Value, Problem> {
    let sent = request.header(ACCEPT, "application/json").send().await;
    let response = sent.map_err(|error| failed(&error.without_url().to_string()))?;
    match response.status() {
        StatusCode::NOT_FOUND => Ok(Value::Null),
        status if status.is_success() => response
            .json()
            .await
            .map_err(|_| failed("its answer is not JSON")),
        status => {
            let answer: Value = response.json().await.unwrap_or_default();
            Err(failed(&format!("{status} {}", answer["message"])))
        }
    }
}

fn failed(cause: &str) -> Problem {
    tracing::warn!("cannot ask GitHub who is signing in: {cause}");
    Problem::new(
        StatusCode::BAD_GATEWAY,
        format!("cannot ask GitHub who you are: {cause}"),
    )
}

pub(crate) fn routes() -> Router<Site> {
    Router::new()
        .route("/sign-in/github", get(leave))
        .route(CALLBACK, get(come_back))
}

fn app(site: &Site) -> Result<&GitHubSignIn, Problem> {
    let app = site.settings().github.as_ref();
    app.ok_or_else(|| Problem::not_found("this lab has no sign-in through GitHub"))
}

/// The `state` that ties GitHub's answer to the browser that has this verifier in its cookie.
fn state_of(verifier: &str) -> String {
    Digest::of(format!("state {verifier}")).to_string()
}

#[derive(Deserialize)]
struct Leaving {
    next: Option<String>,
}

async fn leave(
    State(site): State<Site>,
    Query(Leaving { next }): Query<Leaving>,
) -> Result<Response, Problem> {
    let app = app(&site)?;
    let mut random = [0; 32];
    getrandom::fill(&mut random)
        .map_err(|error| Problem::internal(std::io::Error::other(error.to_string())))?;
    let verifier = BASE64_URL_SAFE_NO_PAD.encode(random);
    let mut to = outside::under(&app.site, ["login", "oauth", "authorize"]);
    to.query_pairs_mut().extend_pairs([
        ("client_id", &*app.client_id),
        ("redirect_uri", &site.public_url(CALLBACK)),
        ("scope", "read:org"),
        ("state", &state_of(&verifier)),
        (
            "code_challenge",
            &BASE64_URL_SAFE_NO_PAD.encode(Digest::of(&verifier).as_bytes()),
        ),
        ("code_challenge_method", "S256"),
    ]);
    let next = BASE64_URL_SAFE_NO_PAD.encode(own_page(next.as_deref()));
    let cookie = cookie::leave_for_github(&site, &format!("{verifier}.{next}"));
    Ok((cookie, Redirect::to(to.as_str())).into_response())
}

#[derive(Deserialize)]
struct Answer {
    code: Option<String>,
    state: Option<String>,
}

async fn come_back(
    State(site): State<Site>,
    headers: HeaderMap,
    Query(answer): Query<Answer>,
) -> Result<Response, Problem> {
    let app = app(&site)?;
    let kept = cookie::kept_for_github(&site, &headers).unwrap_or_default();
    let ours = kept
        .split_once('.')
        .filter(|(verifier, _)| answer.state == Some(state_of(verifier)));
    let (verifier, next) = ours.ok_or_else(|| {
        Problem::unauthorized("this sign-in was not started in this browser at this address, or took over ten minutes")
    })?;
    let code = answer
        .code
        .ok_or_else(|| Problem::unauthorized("the sign-in was cancelled at GitHub"))?;
    let (login, role) = app
        .identify(&code, verifier, &site.public_url(CALLBACK))
        .await?;
    let name = format!("{login}@github");
    let secret = site
        .lab(move |lab| Ok(lab.access().sign_in(&name, role, LIFETIME)?))
        .await?;
    let next = BASE64_URL_SAFE_NO_PAD
        .decode(next)
        .ok()
        .and_then(|it| String::from_utf8(it).ok());
    let next = site.url(own_page(next.as_deref()));
    Ok((cookie::sign_in(&site, &secret), Redirect::to(&next)).into_response())
}
