//! The `browser` driver: this program, started again, plays a page in Chromium.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use framelab_browser::{BROWSER_VARIABLE, Browser, CRASHED, FLAG, Page};
use framelab_model::{BrowserOptions, LogRules, Outcome};

use super::{Invocation, Layout, Placeholders, Player};
use crate::playthrough::PlaySetup;

/// This program's file, even if that has been replaced since it started.
pub(crate) fn program() -> PathBuf {
    let path = std::env::current_exe().ok().filter(|it| it.is_file());
    path.unwrap_or_else(|| "/proc/self/exe".into())
}

pub(super) fn start(
    player: &Player<'_>,
    options: &BrowserOptions,
    (build, layout): (&Path, &Layout),
    values: &Placeholders,
    run: &mut Invocation,
) -> io::Result<()> {
    let mut page = Page::default();
    (page.build, page.game, page.out) = (build.into(), layout.game.clone(), layout.out());
    page.address = Page::address_of(&options.page, player.movie());
    (page.picture, page.state) = (options.picture.clone(), options.state.clone());
    (page.size, page.version) = (options.size, options.version.clone());
    page.flags = player
        .extra_args(values)
        .iter()
        .map(|it| it.to_string_lossy().into())
        .collect();
    let file = PlaySetup::folder(layout).join("page.json");
    run.files.push((file.clone(), serde_json::to_vec(&page)?));
    run.command = vec![program().into(), FLAG.into(), file.into()];
    // Where there is none, the play itself says so.
    if let Ok(browser) = Browser::find() {
        run.set(BROWSER_VARIABLE, browser.program);
    }
    Ok(())
}

pub(super) fn exit_codes() -> BTreeMap<String, Outcome> {
    [(CRASHED.to_string(), Outcome::Crashed)].into()
}

/// An uncaught error is an error. Its calls are shown and not compared, since every edit moves them.
pub(crate) fn log_rules(own: &LogRules) -> LogRules {
    let mut rules = own.clone();
    rules.errors.push("^Uncaught ".into());
    rules.ignore.push("^    at .*//localhost/".into());
    rules
}
