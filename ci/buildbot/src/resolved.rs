//! Settings with every default filled in, as the Python package reads them.

use std::net::{Ipv4Addr, SocketAddr};
use std::num::{NonZeroU8, NonZeroU32};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::Invitation;
use crate::settings::{Seconds, Settings, Text};

const LAB_PORT: u16 = 8420;
const WEB_PORT: u16 = 8010;
const WORKER_PORT: u16 = 9989;
const HOUR: u32 = 3600;

fn or<'a>(text: Option<&'a Text>, default: &'a str) -> &'a str {
    text.map_or(default, |text| &text.0)
}

fn seconds(duration: Option<&Seconds>, default: u32) -> u32 {
    duration.map_or(default, |duration| duration.0)
}

/// Colons divide the parts of a Twisted endpoint, so those of an IPv6 address are escaped.
pub(crate) fn escape(host: &str) -> String {
    host.replace(':', "\\:")
}

fn endpoint(address: SocketAddr) -> String {
    let host = escape(&address.ip().to_string());
    format!("tcp:{}:interface={host}", address.port())
}

/// Where this machine itself reaches something that listens.
fn local(mut address: SocketAddr) -> String {
    if address.ip().is_unspecified() {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    format!("http://{address}/")
}

impl Settings {
    /// The start of the builders' names.
    pub fn name(&self) -> &str {
        self.buildbot
            .name
            .as_ref()
            .map_or("framelab", |name| &name.0)
    }

    /// The name of the list of targets that is run.
    pub fn list(&self) -> &str {
        or(self.run.list.as_ref(), "default")
    }

    /// The target file of a fleet in `dir`, if it names one.
    pub fn targets(&self, dir: &Path) -> Option<PathBuf> {
        self.dashboard.targets.as_ref().map(|it| dir.join(&it.0))
    }

    /// The lab's folder, for a fleet in `dir`.
    pub fn lab_dir(&self, dir: &Path) -> PathBuf {
        dir.join(or(self.dashboard.dir.as_ref(), "lab"))
    }

    /// The flags of `framelab serve`, but for `--lab`.
    pub fn serve_args(&self) -> Vec<String> {
        let (page, url) = (self.lab_page.as_ref().unwrap_or(&self.lab), self.url());
        let origin = url.splitn(4, '/').take(3).collect::<Vec<_>>().join("/");
        let own = [
            format!("--listen={}", self.lab_listen()),
            format!("--public-url={}", page.0),
            format!("--embed-in={origin}"),
        ];
        own.into_iter()
            .chain(self.dashboard.args.iter().map(|it| it.0.clone()))
            .collect()
    }

    /// Where the master's own machine reaches the dashboard. It ends in a slash.
    pub fn local_lab(&self) -> String {
        local(self.lab_listen())
    }

    /// Where it reaches Buildbot. It ends in a slash.
    pub fn local_buildbot(&self) -> String {
        local(self.listen())
    }

    fn lab_listen(&self) -> SocketAddr {
        let of_url = || {
            self.lab
                .0
                .strip_prefix("http://")?
                .split('/')
                .next()?
                .parse()
                .ok()
        };
        let default = (Ipv4Addr::LOCALHOST, LAB_PORT).into();
        self.dashboard.listen.or_else(of_url).unwrap_or(default)
    }

    /// Where people find Buildbot's pages. It ends in a slash.
    pub fn url(&self) -> String {
        let listening = || format!("http://{}/", self.listen());
        let url = self.buildbot.url.as_ref();
        url.map_or_else(listening, |url| url.0.clone())
    }

    fn listen(&self) -> SocketAddr {
        let default = (Ipv4Addr::LOCALHOST, WEB_PORT).into();
        self.buildbot.listen.unwrap_or(default)
    }

    fn workers_listen(&self) -> SocketAddr {
        let default = (Ipv4Addr::LOCALHOST, WORKER_PORT).into();
        let listen = self.buildbot.workers_listen.as_ref();
        listen.map_or(default, |listen| *listen.as_ref())
    }

    /// The content of `framelab.json`. `program` is `framelab`'s path where none is set.
    pub(crate) fn for_master(&self, program: &str) -> Value {
        let program = or(self.program.as_ref(), program);
        let machines = self.workers.iter().map(|worker| {
            json!({
                "name": worker.name.as_ref(),
                "builds": worker.builds,
                "runs": worker.runs,
                "program": or(worker.program.as_ref(), program),
                "jobs": worker.jobs,
                "games": worker.games,
                "cache_size": worker.cache_size,
                "sandbox": self.sandbox,
                "grants": worker.grants,
            })
        });
        let runners = self.workers.iter().filter(|worker| worker.runs).count();
        let Self { build, run, .. } = self;
        json!({
            "name": self.name(),
            "machines": machines.collect::<Value>(),
            "program": program,
            "lab": self.lab,
            "lab_page": self.lab_page.as_ref().unwrap_or(&self.lab),
            "repository": self.repository,
            "project": self.project,
            "main_branch": self.main_branch,
            "branches": self.branches,
            "release_branches": self.release_branches,
            "pull_requests": self.pull_requests,
            "every_commit": self.every_commit,
            "poll": seconds(self.poll.as_ref(), 0),
            "paths": self.paths,
            "build_command": build.command,
            "build_engine": build.engine,
            "build_exe": build.exe,
            "build_timeout": seconds(build.timeout.as_ref(), HOUR),
            "target_list": self.list(),
            "series": run.series,
            "plan_args": run.args,
            "shards": run.shards.map_or(runners as u32, NonZeroU32::get),
            "resends": run.resends.unwrap_or(2),
            "deadline": seconds(run.deadline.as_ref(), 4 * HOUR),
            "silence": seconds(run.silence.as_ref(), 120),
            "at_once": run.at_once.map_or(4, NonZeroU8::get),
            "explore_at": self.explore.as_ref().map(|it| &it.at),
            "explore_for": self.explore.as_ref().map_or(0, |it| it.time.0),
            "url": self.url(),
            "web_endpoint": endpoint(self.listen()),
            "worker_endpoint": endpoint(self.workers_listen()),
        })
    }

    pub(crate) fn invitation(&self, name: &str, password: String) -> Invitation {
        let listen = self.workers_listen();
        Invitation {
            is_tls: self.buildbot.workers_tls,
            name: name.to_owned(),
            password,
            master: match &self.buildbot.workers_address {
                Some(address) => address.0.clone(),
                None => (listen.ip().to_string(), listen.port()),
            },
        }
    }
}
