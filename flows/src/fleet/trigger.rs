//! Asking a fleet's master to run one commit, as its button "Run a commit" does.

use std::path::Path;
use std::time::Duration;

use framelab_buildbot::{SETTINGS_FILE, Setup};
use framelab_model::Status;
use reqwest::header::{COOKIE, SET_COOKIE};
use reqwest::{Client, RequestBuilder};
use serde::Serialize;
use serde_json::{Value, json};

use super::buildbot::read_settings;
use crate::git::Git;
use crate::{Context, Error, Result, Shortfall};

const CALL_TIMEOUT: Duration = Duration::from_secs(30);

/// A build of one commit.
#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
pub struct Triggered {
    /// Its page in Buildbot.
    pub page: String,
    /// Buildbot's line on it, once it has ended.
    pub summary: Option<String>,
    /// Its run in the lab, if it got so far.
    pub run: Option<u64>,
    /// The lab's word, once it has ended. A commit that does not compile is incomplete.
    pub status: Option<Status>,
}

/// For the master's own machine, where no proxy is in between.
pub(super) fn client() -> Result<Client> {
    // It sets up the TLS provider that reqwest asks for, even for plain HTTP.
    framelab_worker::remote::Client::new("http://127.0.0.1", None, Duration::ZERO)?;
    let client = Client::builder()
        .no_proxy()
        .tls_certs_only([])
        .timeout(CALL_TIMEOUT);
    client
        .redirect(reqwest::redirect::Policy::none())
        .build()
        .map_err(Error::system)
}

/// Runs `commit` of `branch` on the fleet in `dir`, whatever the path filter says: by default the
/// head of the main branch. A name is looked up in the current folder, if that is a checkout.
pub async fn run_commit(
    dir: &Path,
    commit: Option<&str>,
    branch: Option<&str>,
    wait: bool,
    context: &Context,
) -> Result<Triggered> {
    let settings = read_settings(&dir.join(SETTINGS_FILE))?;
    let (http, base) = (client()?, settings.local_buildbot());
    let away = |error| {
        Error::system(error).context(format!(
            "the master does not answer at {base}; `framelab fleet start` starts it"
        ))
    };
    let login = http
        .get(format!("{base}auth/login"))
        .basic_auth("admin", Setup::at(dir).secret("admin-password"));
    let login = login.send().await.map_err(away)?;
    let cookie = login.headers().get_all(SET_COOKIE).iter().next_back();
    let cookie = cookie
        .and_then(|it| it.to_str().ok()?.split(';').next())
        .unwrap_or_default();
    let ask = async |request: RequestBuilder| -> Result<Value> {
        let response = request.header(COOKIE, cookie).send().await.map_err(away)?;
        let (status, text) = (response.status(), response.text().await.map_err(away)?);
        let answer = serde_json::from_str(&text)
            .ok()
            .filter(|_| status.is_success());
        answer.ok_or_else(|| {
            Shortfall::MasterRefused {
                answer: format!("{status} {text:.500}"),
            }
            .into()
        })
    };

    let name = settings.name();
    let commit = commit.map(|it| Git::anywhere().commit(it).unwrap_or_else(|| it.to_owned()));
    let mut params = json!({ "builderNames": [name], "revision": commit.unwrap_or_default(), "reason": "framelab fleet run" });
    if let Some(branch) = branch {
        params["branch"] = branch.into();
    }
    let call = json!({ "jsonrpc": "2.0", "id": 1, "method": "force", "params": params });
    let answer = ask(http
        .post(format!("{base}api/v2/forceschedulers/{name}-force"))
        .json(&call))
    .await?;
    let request = answer["result"][1]
        .as_object()
        .and_then(|it| it.values().next()?.as_u64());
    let request = request.ok_or_else(|| Shortfall::MasterRefused {
        answer: answer.to_string(),
    })?;
    let mut done = Triggered {
        page: format!("{}#/buildrequests/{request}", settings.url()),
        ..Triggered::default()
    };
    if !wait {
        return Ok(done);
    }
    context.note(format!("Waiting for {}", done.page));
    let request = format!("{base}api/v2/buildrequests/{request}");
    while ask(http.get(&request)).await?["buildrequests"][0]["complete"] != true {
        tokio::time::sleep(Duration::from_secs(1)).await;
    }
    let builds = ask(http.get(format!("{request}/builds?property=*&order=-buildid"))).await?;
    let (build, properties) = (&builds["builds"][0], &builds["builds"][0]["properties"]);
    done.summary = Some(
        build["state_string"]
            .as_str()
            .unwrap_or("cancelled")
            .to_owned(),
    );
    done.run = properties["framelab_run"][0].as_u64();
    let status = serde_json::from_value(properties["framelab_status"][0].clone());
    done.status = Some(status.unwrap_or(Status::Incomplete));
    Ok(done)
}
