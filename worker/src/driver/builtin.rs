//! The built-in engine, which plays `scummvm` targets through `framelab play`.

use std::collections::BTreeMap;
use std::path::Path;

use framelab_model::{Outcome, ScummvmDriver};

use super::found::{files_under, is_number, mentions};
use super::{Found, Invocation, Layout, Placeholders, Player};
use crate::playthrough::{PlaySetup, own_script};

pub(super) const STATE_FILE: &str = "state.jsonl";
/// What `fewframesonly` gives in ScummVM since 2.9.0.
const FEW_FRAMES: u32 = 19;

pub(super) fn start(
    player: &Player<'_>,
    driver: &ScummvmDriver,
    layout: &Layout,
    values: &Placeholders,
    run: &mut Invocation,
) {
    let options = &player.target.builtin;
    // `play` refuses an option that is given twice, and the target's own should win.
    let is_free = |option: &str| {
        !options
            .args
            .iter()
            .any(|arg| arg.split('=').next() == Some(option))
    };
    run.arg(&layout.engine);
    run.arg("play");
    run.option("--out", layout.out());
    let is_short = driver
        .debugflags
        .iter()
        .any(|flag| flag.eq_ignore_ascii_case("fewframesonly"));
    let play = player.case.play.as_ref();
    let is_short = is_short && play.is_none_or(|play| play.keeps_flags);
    let frames = options
        .frames
        .filter(|_| play.is_none())
        .or(is_short.then_some(FEW_FRAMES));
    if let Some(frames) = frames.filter(|_| is_free("--frames")) {
        run.option("--frames", frames.to_string());
    }
    if let Some(frame) = player.case.start_frame {
        run.option("--start-frame", frame.to_string());
    }
    if let Some(play) = play {
        run.option("--duration", format!("{}ms", play.millis));
        run.option("--input", PlaySetup::script_file(layout));
    } else if let Some((name, _)) =
        own_script(player.target, player.case, &layout.data).filter(|_| is_free("--input"))
    {
        run.option("--input", name);
    }
    if is_free("--log-frames") && play.is_none() {
        run.arg("--log-frames");
    }
    if options.state && is_free("--state") {
        run.arg("--state");
    }
    run.command
        .extend(options.args.iter().map(|arg| values.fill(arg)));
    run.arg("--");
    // ScummVM finds a movie by either spelling of its name.
    let (movie, decoded) = (
        player.movie(),
        framelab_detection::name::decode_path(player.movie()),
    );
    let is_there = |name: &str| layout.data.join(name).exists();
    run.arg(if !is_there(movie) && is_there(&decoded) {
        &decoded
    } else {
        movie
    });
}

/// The numbered frames, then the screenshots that the movie named.
pub(super) fn frames(player: &Player<'_>, out: &Path, log: &str) -> Vec<Found> {
    let (lines, wants_all) = (mentions(log), player.wants_frames());
    let pictures = files_under(out).into_iter().filter_map(|(file, path)| {
        let name = file.strip_suffix(".png")?.to_owned();
        Some(Found {
            name,
            path,
            line: lines.get(file.as_str()).copied(),
        })
    });
    let mut frames: Vec<_> = pictures
        .filter(|frame| wants_all || player.refers_to(&frame.name))
        .collect();
    frames.sort_by_key(|frame| !is_number(&frame.name));
    frames
}

/// `play` exits with 2 if it cannot open the movie, and Rust with 101 on a panic.
pub(super) fn exit_codes() -> BTreeMap<String, Outcome> {
    [
        ("2".into(), Outcome::NoOutput),
        ("101".into(), Outcome::Crashed),
    ]
    .into()
}
