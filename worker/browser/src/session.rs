//! One play: the browser is started, and the page's requests are answered until it says that it has ended.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;

use base64::prelude::{BASE64_STANDARD, Engine};
use framelab_preload::Reporter;
use framelab_preload::protocol::{Action, Plan};
use serde::Deserialize;
use serde_json::json;

use crate::devtools::{DevTools, text};
use crate::input::{Devices, Placement};
use crate::pictures::Screen;
use crate::{Browser, Error, Page, Result, STATE_FILE, server};

macro_rules! joined {
    ($($name:literal)*) => { concat!($(include_str!(concat!("../page/", $name, ".js"))),*) };
}

const SCRIPT: &str = joined!("clock" "loading" "elements" "log" "workers" "sound" "audio-elements" "pictures" "play");

#[derive(Deserialize)]
struct Request {
    millis: u32,
    #[serde(flatten)]
    want: Want,
    items: Vec<Item>,
    /// As JSON, where it has changed.
    state: Option<String>,
}

#[derive(Deserialize)]
#[serde(tag = "want", rename_all = "lowercase")]
enum Want {
    Nothing,
    /// Wait for the network, and say whether it was used.
    Idle,
    Screenshot,
    /// Give the page what is due at this time.
    Input {
        due: u32,
        placement: Option<Placement>,
    },
    /// The same, in a live play, for what the person has done. Say whether there was anything.
    Pause {
        due: u32,
        placement: Option<Placement>,
    },
    Fail {
        why: String,
    },
    End,
}

#[derive(Deserialize)]
struct Item {
    millis: u32,
    bytes: usize,
    #[serde(flatten)]
    kind: Kind,
}

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Kind {
    Picture {
        width: usize,
        height: usize,
        background: [u8; 3],
    },
    Sound {
        device: u32,
        rate: u32,
    },
}

struct Session<'a> {
    page: &'a Page,
    browser: DevTools,
    /// None for a command that `repro` printed.
    reporter: Option<&'a mut Reporter>,
    actions: VecDeque<(u32, Action)>,
    end: u32,
    devices: Devices,
    screen: Screen,
    states: Option<File>,
}

pub async fn play(page: &Page, plan: Plan, reporter: Option<&mut Reporter>) -> Result<()> {
    let (port, mut posts) = server::start(page).await?;
    let home = PathBuf::from(std::env::var_os("HOME").unwrap_or_default());
    let (_running, address) = Browser::find()?.start(page, port, &home).await?;
    let mut inputs: Vec<_> = plan.actions.iter().map(|it| it.0).collect();
    inputs.dedup();
    let settings = json!({"millis": plan.millis, "inputs": inputs, "isLive": plan.is_live, "picture": page.picture, "state": page.state});
    let mut browser = DevTools::connect(
        &address,
        format!("(() => {{\nconst PLAN = {settings};\n{SCRIPT}}})();"),
    )
    .await?;
    let product = browser.call("Browser.getVersion", json!({})).await?;
    let found = text(&product["product"])
        .rsplit('/')
        .next()
        .unwrap_or_default()
        .to_owned();
    if let Some(wanted) = page.version.clone().filter(|it| *it != found) {
        return Err(Error::OtherVersion { wanted, found });
    }
    browser.open(&page.address, page.size).await?;
    let mut session = Session {
        page,
        browser,
        reporter,
        actions: plan.actions.into(),
        end: plan.millis,
        devices: Devices::default(),
        screen: Screen::default(),
        states: None,
    };
    loop {
        if let Some(head) = session.browser.asked.take() {
            let is_so = session.answer(head.as_bytes(), &[]).await?;
            session.browser.answer(is_so == Some(true))?;
        }
        tokio::select! {
            event = session.browser.next() => drop(session.print_lines().and(event)?),
            Some((body, answer)) = posts.recv() => match session.answer_post(&body).await? {
                Some(is_so) => answer.send(is_so).unwrap_or(()),
                None => return Ok(()),
            },
        };
    }
}

fn malformed() -> Error {
    Error::Page("the page sent a report that cannot be read".into())
}

impl Session<'_> {
    fn advance(&mut self, millis: u32) -> io::Result<()> {
        self.reporter
            .as_mut()
            .map_or(Ok(()), |it| it.advance(millis.min(self.end)))
    }

    /// Control characters are escaped, so that a page can neither drive a terminal nor forge a time.
    fn print_lines(&mut self) -> Result<()> {
        for (millis, line) in std::mem::take(&mut self.browser.lines) {
            self.advance(millis)?;
            let plain = |it: char| {
                if it.is_control() && !"\n\t".contains(it) {
                    it.escape_default().to_string()
                } else {
                    it.into()
                }
            };
            writeln!(
                io::stdout(),
                "{}",
                line.chars().map(plain).collect::<String>()
            )?;
        }
        Ok(())
    }

    async fn answer_post(&mut self, body: &[u8]) -> Result<Option<bool>> {
        let (length, rest) = body.split_first_chunk().ok_or_else(malformed)?;
        let parts = rest.split_at_checked(u32::from_le_bytes(*length) as usize);
        let (head, rest) = parts.ok_or_else(malformed)?;
        self.answer(head, rest).await
    }

    /// None at the end of the play.
    async fn answer(&mut self, head: &[u8], mut rest: &[u8]) -> Result<Option<bool>> {
        let request: Request = serde_json::from_slice(head).map_err(|_| malformed())?;
        for Item {
            millis,
            bytes,
            kind,
        } in request.items
        {
            let bytes = rest.split_off(..bytes).ok_or_else(malformed)?;
            match kind {
                Kind::Picture {
                    width,
                    height,
                    background,
                } => {
                    self.screen.patch((width, height), background, bytes)?;
                    self.present(millis)?;
                }
                Kind::Sound { device, rate } => self
                    .reporter
                    .as_mut()
                    .map_or(Ok(()), |it| it.samples(millis, device, rate, bytes))?,
            }
        }
        if !matches!(request.want, Want::Input { .. }) {
            self.browser.catch_up().await?;
        }
        self.browser.wait_for_network().await?;
        // While the page is still loading, the browser chooses when a style asks for its pictures.
        if !matches!(request.want, Want::Idle) {
            let failures = std::mem::take(&mut self.browser.failures).into_iter();
            self.browser
                .lines
                .extend(failures.map(|line| (request.millis, line)));
        }
        self.print_lines()?;
        self.advance(request.millis)?;
        if let Some(state) = request.state {
            let file = self
                .states
                .take()
                .map_or_else(|| File::create(self.page.out.join(STATE_FILE)), Ok)?;
            let line = format!("{{\"millis\":{},\"state\":{state}}}\n", request.millis);
            self.states.insert(file).write_all(line.as_bytes())?;
        }
        match request.want {
            Want::Nothing => {}
            Want::Idle => return Ok(Some(std::mem::take(&mut self.browser.has_loaded))),
            Want::Screenshot => {
                let shot = self
                    .browser
                    .call("Page.captureScreenshot", json!({"optimizeForSpeed": true}))
                    .await?;
                self.screen.replace(
                    &BASE64_STANDARD
                        .decode(text(&shot["data"]))
                        .unwrap_or_default(),
                )?;
                self.present(request.millis)?;
            }
            Want::Input { due, placement } => self.give_input(due, placement).await?,
            Want::Pause { due, placement } => {
                let done = self
                    .reporter
                    .as_mut()
                    .map_or(Ok(Vec::new()), |it| it.pause())?;
                self.actions.extend(done);
                self.actions.make_contiguous().sort_by_key(|it| it.0);
                let is_due = self.actions.front().is_some_and(|it| it.0 <= due);
                return self.give_input(due, placement).await.map(|()| Some(is_due));
            }
            Want::Fail { why } => {
                return Err(Error::Page(format!(
                    "the lab's script in the page failed: {why}"
                )));
            }
            Want::End => {
                return Ok(self
                    .reporter
                    .as_mut()
                    .map_or(Ok(()), |it| it.end())
                    .map(|()| None)?);
            }
        }
        Ok(Some(false))
    }

    fn present(&mut self, millis: u32) -> io::Result<()> {
        let size = (self.screen.width as u32, self.screen.height as u32);
        let reporter = self.reporter.as_mut();
        self.screen
            .take_spans(|spans| reporter.map_or(Ok(()), |it| it.spans(millis, size, spans)))
    }

    async fn give_input(&mut self, due: u32, placement: Option<Placement>) -> Result<()> {
        let placement = placement.unwrap_or(Placement::of_window(self.page.size));
        while let Some((millis, action)) = self.actions.pop_front_if(|it| it.0 <= due) {
            if let Some((method, event)) =
                self.devices
                    .command(millis, action, placement, self.page.size)?
            {
                self.browser.call(method, event).await?;
            }
        }
        Ok(())
    }
}
