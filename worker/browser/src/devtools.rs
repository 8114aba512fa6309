//! The connection to the browser, and what its events say of the page.

use std::collections::{BTreeSet, HashMap};

use chromiumoxide::Connection;
use chromiumoxide::cdp::browser_protocol::target::SessionId;
use chromiumoxide::types::{CallId, EventMessage, Message, Method, MethodId};
use futures_util::StreamExt;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::server::{ENDPOINT, ORIGIN};
use crate::{Error, Result};

/// The library's own untyped event loses its session.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Event {
    method: MethodId,
    session_id: Option<String>,
    params: Value,
}

impl Method for Event {
    fn identifier(&self) -> MethodId {
        self.method.clone()
    }
}

impl EventMessage for Event {
    fn session_id(&self) -> Option<&str> {
        self.session_id.as_deref()
    }
}

pub struct DevTools {
    connection: Connection<Event>,
    /// That of the page, once it is open.
    session: Option<SessionId>,
    /// What runs first in the page, its frames and its workers.
    script: String,
    /// The addresses of the requests that have not ended.
    loading: HashMap<String, String>,
    /// Whether any has begun since this was last cleared.
    pub has_loaded: bool,
    /// Lines about requests that failed. They are sorted, as they fail in any order.
    pub failures: BTreeSet<String>,
    /// A request of the page that waits for [`Self::answer`].
    pub asked: Option<String>,
    /// The page's lines, each with its time.
    pub lines: Vec<(u32, String)>,
}

impl DevTools {
    pub async fn connect(address: &str, script: String) -> Result<Self> {
        Ok(Self {
            connection: Connection::connect(address)
                .await
                .map_err(|error| Error::NotStarted(error.to_string()))?,
            session: None,
            script,
            loading: HashMap::new(),
            has_loaded: false,
            failures: BTreeSet::new(),
            asked: None,
            lines: Vec::new(),
        })
    }

    pub async fn open(&mut self, address: &str, [width, height]: [u32; 2]) -> Result<()> {
        self.call("Browser.setDownloadBehavior", json!({"behavior": "deny"}))
            .await?;
        let target = self
            .call("Target.createTarget", json!({"url": "about:blank"}))
            .await?;
        let attached = self
            .call(
                "Target.attachToTarget",
                json!({"targetId": target["targetId"], "flatten": true}),
            )
            .await?;
        self.session = Some(text(&attached["sessionId"]).to_owned().into());
        for (method, parameters) in [
            ("Page.enable", json!({})),
            ("Inspector.enable", json!({})),
            ("Runtime.enable", json!({})),
            (
                "Network.enable",
                json!({"maxTotalBufferSize": 1, "maxResourceBufferSize": 1, "maxPostDataSize": 1}),
            ),
            ("Page.setBypassCSP", json!({"enabled": true})),
            ("Runtime.addBinding", json!({"name": "__framelabLog"})),
            (
                "Emulation.setFocusEmulationEnabled",
                json!({"enabled": true}),
            ),
            (
                "Emulation.setHardwareConcurrencyOverride",
                json!({"hardwareConcurrency": 4}),
            ),
            (
                "Emulation.setDeviceMetricsOverride",
                json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false}),
            ),
            ("Animation.enable", json!({})),
            ("Animation.setPlaybackRate", json!({"playbackRate": 0})),
            (
                "Target.setAutoAttach",
                json!({"autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true}),
            ),
            (
                "Page.addScriptToEvaluateOnNewDocument",
                json!({"source": self.script}),
            ),
        ] {
            self.call(method, parameters).await?;
        }
        let navigated = self
            .call(
                "Page.navigate",
                json!({"url": format!("{ORIGIN}/{address}")}),
            )
            .await?;
        match navigated["errorText"].as_str() {
            Some(why) => Err(Error::Page(format!(
                "neither the build nor the game has the page /{address} ({why})"
            ))),
            None => Ok(()),
        }
    }

    fn submit(
        &mut self,
        session: Option<SessionId>,
        method: &'static str,
        parameters: Value,
    ) -> Result<CallId> {
        Ok(self
            .connection
            .submit_command(method.into(), session, parameters)
            .map_err(std::io::Error::other)?)
    }

    pub async fn call(&mut self, method: &'static str, parameters: Value) -> Result<Value> {
        let id = self.submit(self.session.clone(), method, parameters)?;
        loop {
            if let Some(response) = self.next().await?.filter(|it| it.id == id) {
                return match response.error {
                    Some(error) => Err(Error::Refused {
                        method,
                        message: error.message,
                    }),
                    None => Ok(response.result.unwrap_or_default()),
                };
            }
        }
    }

    pub fn answer(&mut self, is_so: bool) -> Result<()> {
        let expression = format!("self[Symbol.for('framelab')].answer({is_so})");
        self.submit(
            self.session.clone(),
            "Runtime.evaluate",
            json!({"expression": expression}),
        )
        .map(drop)
    }

    /// Returns when all that the page has done so far has been heard of.
    pub async fn catch_up(&mut self) -> Result<()> {
        self.call("Runtime.evaluate", json!({"expression": "0"}))
            .await
            .map(drop)
    }

    pub async fn wait_for_network(&mut self) -> Result<()> {
        while !self.loading.is_empty() {
            self.next().await?;
        }
        Ok(())
    }

    /// Takes in one message, and gives it if it is a response. It may be cancelled.
    pub async fn next(&mut self) -> Result<Option<chromiumoxide::types::Response>> {
        match self.connection.next().await {
            Some(Ok(Message::Response(response))) => match response
                .result
                .as_ref()
                .and_then(|it| it.get("exceptionDetails"))
            {
                Some(thrown) => Err(Error::Page(format!(
                    "the lab's script failed: {}",
                    text(&thrown["exception"]["description"])
                ))),
                None => Ok(Some(response)),
            },
            Some(Ok(Message::Event(event))) => self.note(event).map(|()| None),
            // An event that quotes half a character of the page is no JSON that Rust reads.
            Some(Err(chromiumoxide::error::CdpError::InvalidMessage(..))) => Ok(None),
            _ => Err(Error::Crashed),
        }
    }

    fn note(
        &mut self,
        Event {
            method,
            session_id,
            params: event,
        }: Event,
    ) -> Result<()> {
        let request = text(&event["requestId"]);
        match &*method {
            "Inspector.targetCrashed" => return Err(Error::Crashed),
            "Runtime.bindingCalled" if text(&event["payload"]).starts_with('{') => {
                self.asked = Some(text(&event["payload"]).into());
            }
            "Runtime.bindingCalled" => {
                let (millis, line) = text(&event["payload"]).split_once(' ').unwrap_or_default();
                self.lines.push((millis.parse().unwrap_or(0), line.into()));
            }
            "Network.requestWillBeSent" => {
                let address = text(&event["request"]["url"]);
                let address = address.strip_prefix(ORIGIN).unwrap_or(address);
                // The end of a worker's script is told to the worker, and media are read a part at a time.
                let has_end = !text(&event["loaderId"]).is_empty() && event["type"] != "Media";
                if has_end && ![ENDPOINT, "/favicon.ico"].contains(&address) {
                    self.has_loaded = true;
                    self.loading
                        .insert(request.into(), address.chars().take(200).collect());
                }
            }
            "Network.responseReceived"
                if let Some(status @ 400..) = event["response"]["status"].as_u64() =>
            {
                let what = if status == 403 {
                    "blocked"
                } else {
                    "not found"
                };
                self.failures.extend(
                    self.loading
                        .remove(request)
                        .map(|address| format!("{what}: {address}")),
                );
            }
            "Network.loadingFailed" if event["canceled"] != true => {
                self.failures.extend(
                    self.loading
                        .remove(request)
                        .map(|address| format!("blocked: {address}")),
                );
            }
            "Network.loadingFinished" | "Network.loadingFailed" => {
                drop(self.loading.remove(request))
            }
            "Target.attachedToTarget" if event["waitingForDebugger"] == true => {
                let session = Some(text(&event["sessionId"]).to_owned().into());
                if event["targetInfo"]["type"] == "worker" {
                    // A worker has no timers and no `fetch` until its first script is about to run.
                    self.submit(session.clone(), "Debugger.enable", json!({}))?;
                    self.submit(
                        session.clone(),
                        "Debugger.setInstrumentationBreakpoint",
                        json!({"instrumentation": "beforeScriptExecution"}),
                    )?;
                }
                self.submit(session, "Runtime.runIfWaitingForDebugger", json!({}))?;
            }
            "Debugger.paused" => {
                let session = session_id.map(SessionId::from);
                self.submit(
                    session.clone(),
                    "Runtime.evaluate",
                    json!({"expression": self.script, "disableBreaks": true}),
                )?;
                // This resumes it, and no later script stops.
                self.submit(session, "Debugger.disable", json!({}))?;
            }
            _ => {}
        }
        Ok(())
    }
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
