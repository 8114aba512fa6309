//! The settings that a new fleet starts with.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use crate::EXAMPLE;

/// Where the example differs for one team.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct FirstSettings {
    pub repository: String,
    pub main_branch: String,
    /// The path of the target file.
    pub targets: String,
    /// The master's address, as its workers reach it.
    pub host: IpAddr,
    /// Those of the dashboard, of Buildbot's pages and for workers.
    pub ports: [u16; 3],
    pub workers: u16,
}

impl Default for FirstSettings {
    fn default() -> Self {
        Self {
            repository: "/srv/git/scummvm.git".to_owned(),
            main_branch: "master".to_owned(),
            targets: "/srv/scummvm/framelab.toml".to_owned(),
            host: Ipv4Addr::LOCALHOST.into(),
            ports: [8420, 8010, 9989],
            workers: 2,
        }
    }
}

impl FirstSettings {
    /// The text of a `fleet.toml`.
    pub fn text(&self) -> String {
        let values = |of: &Self| {
            let [lab, web, workers] = of.ports.map(|port| SocketAddr::new(of.host, port));
            [
                of.repository.clone(),
                of.main_branch.clone(),
                of.targets.clone(),
                format!("http://{lab}"),
                web.to_string(),
                workers.to_string(),
            ]
            .map(|text| toml::Value::from(text).to_string())
        };
        let pairs: Vec<_> = values(&Self::default())
            .into_iter()
            .zip(values(self))
            .collect();
        let (head, _) = EXAMPLE.split_once("\n[[worker]]").unwrap_or((EXAMPLE, ""));
        let line = |line: &str| match pairs.iter().find(|(example, _)| line.contains(example)) {
            Some((example, own)) => line.replace(example, own),
            None => line.to_owned(),
        };
        let workers =
            (1..=self.workers).map(|it| format!("\n[[worker]]\nname = \"worker-{it}\"\n"));
        head.split_inclusive('\n')
            .map(line)
            .chain(workers)
            .collect()
    }
}
