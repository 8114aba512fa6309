//! Showing a playthrough in a window.

use framelab_model::Moment;
use framelab_worker::LocalBuild;
use framelab_worker::playthrough::{PlaySetup, Reported};
use tokio_util::sync::CancellationToken;

use super::engine::{Next, play};
use super::window::Window;
use crate::Result;
use crate::probe::Subject;

/// How often the title shows the time, and a stop is noticed.
const STEP_MILLIS: u32 = 100;

/// Returns when the play ends, or the window is closed.
pub(crate) fn watch(
    case: (&Subject, &LocalBuild),
    setup: &PlaySetup,
    from: u32,
    stop: &CancellationToken,
) -> Result<()> {
    let name = case.0.key().case;
    let mut window = Window::open(&format!("framelab: {name}"))?;
    let (mut before_start, mut shown_until) = (None, from);
    play(case, setup, stop, |millis, reported| {
        match reported {
            Reported::Picture(picture) if millis < from => before_start = Some(picture.clone()),
            Reported::Picture(_) | Reported::End if millis >= from => {
                before_start
                    .take()
                    .iter()
                    .for_each(|picture| window.show(picture));
                loop {
                    if window.wait_until(shown_until).is_none() || stop.is_cancelled() {
                        return Ok(Next::Stop);
                    }
                    window.set_title(&format!("framelab: {name} at {}", Moment::at(shown_until)));
                    if shown_until >= millis {
                        break;
                    }
                    shown_until = millis.min(shown_until + STEP_MILLIS);
                }
                if let Reported::Picture(picture) = reported {
                    window.show(picture);
                }
            }
            _ => {}
        }
        Ok(Next::GoOn)
    })
    .map(drop)
}
