//! A result on a server, named by the address of its page.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use framelab_history::Lab;
use framelab_history::diagnose::Recipe;
use framelab_model::{Blob, CaseKey, CaseResult, LabLink, RunId, RunKind};
use framelab_worker::remote::{Client, RemoteLab};
use reqwest::Url;

use super::probe::Subject;
use crate::exit::Failure;

/// For how long a call that fails is tried again. Someone is waiting.
const RETRY_TIMEOUT: Duration = Duration::from_secs(10);

/// The page of a case in a run.
#[derive(Debug, PartialEq, Eq)]
pub struct Address {
    /// With any path prefix.
    server: String,
    pub run: RunId,
    pub key: CaseKey,
}

impl Address {
    /// None if the text is not a web address at all.
    pub fn parse(text: &str) -> Option<Result<Self, Failure>> {
        let url = Url::parse(text)
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"))?;
        let parameter = |name: &str| {
            url.query_pairs()
                .find(|(key, _)| key == name)
                .map(|(_, value)| value.into_owned())
        };
        let read = || {
            let (prefix, rest) = url.path().rsplit_once("/runs/")?;
            Some(Self {
                server: format!(
                    "{}{}",
                    url.origin().ascii_serialization(),
                    prefix.trim_end_matches("/api/v1")
                ),
                run: rest.split('/').next()?.parse().ok()?,
                key: CaseKey::new(parameter("target")?, parameter("case")?),
            })
        };
        Some(read().ok_or_else(|| Failure::usage("that is not the address of a case's page, which ends in /runs/N/case?target=…&case=…; quote it for the shell")))
    }

    pub async fn open(
        &self,
        token_file: Option<&Path>,
    ) -> Result<(Arc<RemoteLab>, Recipe), Failure> {
        let token = crate::fleet::secret(token_file, "FRAMELAB_TOKEN")?;
        let client =
            Client::new(&self.server, token.as_deref(), RETRY_TIMEOUT).map_err(Failure::input)?;
        let query = [
            ("target", self.key.target.clone()),
            ("case", self.key.case.clone()),
        ];
        let recipe: Recipe = client
            .get(&format!("runs/{}/case/recipe", self.run), &query)
            .await?;
        if recipe.target.cases.len() != 1 {
            return Err(Failure::incomplete(
                "the server's answer does not hold exactly that case",
            ));
        }
        Ok((Arc::new(RemoteLab::new(client)), recipe))
    }

    /// Copies the result into a lab on this machine, as a run that it can be compared with.
    pub async fn copy(
        &self,
        server: &dyn LabLink,
        recipe: &Recipe,
        subject: &Subject,
        lab: &Lab,
    ) -> Result<RunId, Failure> {
        let expected = recipe
            .target
            .cases
            .iter()
            .flat_map(|case| case.attachments())
            .map(|file| Blob::file(file.digest));
        let blobs: Vec<Blob> = recipe
            .output
            .iter()
            .flat_map(|output| output.blobs())
            .chain(expected)
            .collect();
        for blob in lab.blobs().missing(&blobs) {
            let file = tempfile::NamedTempFile::new().map_err(Failure::lab)?;
            server.fetch(blob, file.path()).await?;
            lab.blobs().put_file(blob, file.path())?;
        }
        let mut plan = subject.plan(&recipe.build, RunKind::Repro, super::repro::SERIES);
        plan.label = Some(format!("run {} of {}", self.run, self.server));
        let run = lab.plan(&plan)?;
        if let Some(output) = recipe.output.clone() {
            let (key, worker) = (subject.key(), "the server".to_owned());
            lab.hand_in(&CaseResult {
                run,
                key,
                attempt: 1,
                output,
                millis: 0,
                worker,
                under_load: false,
                raw_log: None,
            })?;
        }
        Ok(run)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_under_a_prefix_names_its_server_run_and_case() {
        let page = "http://127.0.0.1:8010/plugins/lab/runs/12/case?frame=2&target=a%3Awin+(D4)&case=File%20I%2FO#log";
        let expected = Address {
            server: "http://127.0.0.1:8010/plugins/lab".into(),
            run: RunId(12),
            key: CaseKey::new("a:win (D4)", "File I/O"),
        };
        assert_eq!(Address::parse(page).unwrap().unwrap(), expected);
        assert!(
            Address::parse("http://127.0.0.1/runs/12/case?target=a")
                .unwrap()
                .is_err()
        );
        assert!(Address::parse("v1:nightly").is_none());
    }
}
