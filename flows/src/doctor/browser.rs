//! Whether this machine can play a page.

use framelab_model::{BrowserOptions, Case, CommandDriver, Driver, Outcome, Playthrough, Target};
use framelab_worker::{Browser, Isolation, LocalBuild};

use super::problem::Problem;
use super::trial::Trial;
use crate::{Error, Result};

const PAGE: &str = "<canvas></canvas><script>console.log(document.querySelector('canvas').getContext('webgl') ? 'with' : 'without')</script>";

pub(super) async fn check() -> Result<String> {
    let needed = |error| Error::system(error).context("the browser driver needs Chromium");
    let browser = Browser::find().map_err(needed)?;
    let version = browser.version().map_err(needed)?;
    let folder = tempfile::tempdir().map_err(Error::system)?;
    let (site, cache) = (folder.path().join("site"), folder.path().join("cache"));
    std::fs::create_dir(&site)
        .and_then(|()| std::fs::write(site.join("index.html"), PAGE))
        .map_err(Error::system)?;
    let target = Target {
        cases: vec![Case {
            play: Some(Playthrough::lasting(100)),
            ..Case::named("trial")
        }],
        driver: Driver::Command(CommandDriver::default()),
        browser: Some(BrowserOptions::default()),
        ..Target::default()
    };
    let Trial { case, log } = Trial::run(
        &LocalBuild::resolve(&site, None, &cache)?,
        target,
        &[],
        (Isolation::Auto, false),
    )
    .await?;
    if case.outcome != Outcome::Ok {
        return Err(Problem::TrialFailed {
            detail: case.detail.unwrap_or_default(),
        }
        .into());
    }
    Ok(format!(
        "{} {version} played a page, {} WebGL",
        browser.program.display(),
        log.trim()
    ))
}
