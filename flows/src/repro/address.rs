//! A result on a server, named by the address of its page.

use std::sync::Arc;
use std::time::Duration;

use framelab_history::Lab;

use framelab_model::{Blob, CaseKey, CaseResult, LabLink, Recipe, RunId, RunKind};
use framelab_worker::remote::{Client, RemoteLab};
use reqwest::Url;

use crate::probe::Subject;
use crate::{Error, Refusal, Result, Shortfall};

/// For how long a call that fails is tried again. Someone is waiting.
const RETRY_TIMEOUT: Duration = Duration::from_secs(10);

/// The page of a case in a run.
#[derive(Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Address {
    /// With any path prefix.
    server: String,
    pub(crate) run: RunId,
    pub(crate) key: CaseKey,
}

impl Address {
    /// None if the text is not a web address at all.
    pub fn parse(text: &str) -> Option<Result<Self>> {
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
        Some(read().ok_or(Refusal::NotACasePage.into()))
    }

    pub(crate) async fn open(&self, token: Option<&str>) -> Result<(Arc<RemoteLab>, Recipe)> {
        let client = Client::new(&self.server, token, RETRY_TIMEOUT).map_err(Error::input)?;
        let recipe = client.recipe(self.run, &self.key).await?;
        if recipe.target.cases.len() != 1 {
            return Err(Shortfall::WrongRecipe.into());
        }
        Ok((Arc::new(RemoteLab::new(client)), recipe))
    }

    /// Copies the result into a lab on this machine, as a run that it can be compared with.
    pub(super) async fn copy(
        &self,
        server: &dyn LabLink,
        recipe: &Recipe,
        subject: &Subject,
        lab: &Lab,
    ) -> Result<RunId> {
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
        copy_blobs(server, &blobs, lab).await?;
        let mut plan = subject.plan(&recipe.build, RunKind::Repro, super::SERIES);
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

/// Gives a lab on this machine those of some blobs that it lacks.
pub(crate) async fn copy_blobs(server: &dyn LabLink, blobs: &[Blob], lab: &Lab) -> Result<()> {
    for blob in lab.blobs().missing(blobs) {
        let file = tempfile::NamedTempFile::new().map_err(Error::system)?;
        server.fetch(blob, file.path()).await?;
        lab.blobs().put_file(blob, file.path())?;
    }
    Ok(())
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
