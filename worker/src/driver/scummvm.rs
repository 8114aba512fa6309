//! The `scummvm` driver, for every release since 2.7.0.

use std::collections::{HashMap, HashSet};
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use framelab_frames::Picture;
use framelab_judge::log::{FEW_FRAMES_STOP, Reading};
use framelab_model::ScummvmDriver;

use super::found::{files_under, mentions};
use super::ini::Ini;
use super::{Found, Invocation, Layout, Placeholders, Player, Screen};
use crate::EngineData;

/// Where 2.7.0 puts its frames. It draws nothing unless the folder is there.
pub(crate) const DUMPS: &str = "dumps";
/// Where the UnitTest XObject puts the screenshots that a movie names.
const NAMED: &str = "scrtest";
pub(super) const PICTURE_FOLDERS: [&str; 2] = [DUMPS, NAMED];
/// Later releases write to `OUT/TARGET/BUILD/`, and look for equal frames in earlier builds.
pub(super) const BUILD: &str = "2";

/// Leaves room in a file name for the frame's number.
pub(super) const MAX_NAME_LENGTH: usize = 200;

const FEW_FRAMES: &str = "fewframesonly";
const GLOBAL: &str = "scummvm";
/// No dialog to wait at, and no CPU spent on what no frame shows.
const MOVIE_SETTINGS: [(&str, &str); 5] = [
    ("enable_unsupported_game_warning", "false"),
    ("gui_theme", "builtin"),
    ("music_driver", "null"),
    ("disable_display", "true"),
    ("vsync", "false"),
];
/// The game's own pixels, unscaled. Some engines refuse to start with no music driver.
const CAPTURE_SETTINGS: [(&str, &str); 5] = [
    ("enable_unsupported_game_warning", "false"),
    ("gui_theme", "builtin"),
    ("music_driver", "adlib"),
    ("scale_factor", "1"),
    ("aspect_ratio", "false"),
];
/// Nothing that depends on the machine, and no saving behind the player's back. Few games have
/// sound of a higher rate, and mixing is the largest part of a play.
const PLAY_SETTINGS: [(&str, &str); 4] = [
    ("output_rate", "22050"),
    ("gfx_mode", "surfacesdl"),
    ("vsync", "false"),
    ("autosave_period", "0"),
];
/// The splash screen's background, the green of its logo, and how late it may come.
const SPLASH_COLOURS: [[u8; 3]; 2] = [[0xcc, 0x66, 0x00], [0x00, 0xcc, 0x33]];
const MAX_SPLASH_MILLIS: u32 = 2000;
/// One pixel in so many is looked at for those colours.
const SPLASH_SAMPLE: usize = 7;
/// After the first two it exits with 0, as it does after a whole play.
const NOT_OPENED: [&str; 4] = [
    "Cannot open main movie",
    "VWCF resource missing",
    "Unrecognized game",
    "could not find any game",
];

pub(super) fn start(
    player: &Player<'_>,
    driver: &ScummvmDriver,
    layout: &Layout,
    values: &Placeholders,
    screen: Screen,
    run: &mut Invocation,
) -> io::Result<()> {
    let is_captured = player.target.sdl.is_some();
    let game = driver
        .game_id
        .as_deref()
        .or(is_captured.then(|| player.movie()));
    let play = player.case.play.as_ref();
    let mut ini = Ini::default();
    let settings = match (play, is_captured) {
        (Some(_), _) => [&CAPTURE_SETTINGS[..], &PLAY_SETTINGS].concat(),
        (None, true) => CAPTURE_SETTINGS.into(),
        (None, false) => MOVIE_SETTINGS.into(),
    };
    for (key, value) in settings {
        if screen == Screen::Headless || !["disable_display", "scale_factor"].contains(&key) {
            ini.set(GLOBAL, key, value);
        }
    }
    // Here they are overridden by a launcher's options and the target's; ScummVM searches this `extrapath`
    // as well as one from its command line or the game's section.
    let EngineData { data, themes } = EngineData::find(&layout.engine);
    for (key, folder) in [("extrapath", data), ("themepath", themes)] {
        if let Some(folder) = folder {
            ini.set(GLOBAL, key, folder.as_os_str().as_encoded_bytes());
        }
    }
    match fs::read(layout.data.join("scummvm.conf")) {
        Ok(file) if game.is_some() => ini.read(&file),
        Err(error) if game.is_some() && error.kind() != io::ErrorKind::NotFound => {
            return Err(error);
        }
        _ => {}
    }
    let section = game.filter(|game| ini.has_section(game));
    for (key, value) in &driver.config {
        let value = values.fill(value).into_encoded_bytes();
        ini.set(section.unwrap_or(GLOBAL), key, &value);
        ini.set(GLOBAL, key, &value);
    }
    // ScummVM rewrites this file, so it never gets the game's own.
    let config = layout.scratch.join("scummvm.ini");
    run.files.push((config.clone(), ini.to_bytes()));

    run.arg(&layout.engine);
    run.option("--config", config);
    run.arg("--random-seed=1");
    if !is_captured {
        play_movie(player, driver, layout, screen, run);
    }
    // A section may name a folder inside the game; an absolute path is not this case's copy.
    let path = section.and_then(|section| ini.get(section, "path"));
    if path.is_none_or(|path| path.is_empty() || path.starts_with(b"/")) {
        run.arg("--path=.");
    }
    run.command.extend(player.extra_args(values));
    run.arg(game.unwrap_or("--auto-detect"));
    Ok(())
}

fn play_movie(
    player: &Player<'_>,
    driver: &ScummvmDriver,
    layout: &Layout,
    screen: Screen,
    run: &mut Invocation,
) {
    let mut flags: Vec<&str> = driver.debugflags.iter().map(String::as_str).collect();
    if player.is_unlimited {
        flags.retain(|flag| !flag.eq_ignore_ascii_case(FEW_FRAMES));
    }
    let play = player.case.play.as_ref();
    if screen == Screen::Window || play.is_some_and(|play| !play.keeps_flags) {
        flags.retain(|flag| ![FEW_FRAMES, "fast", "screenshot"].contains(flag));
    } else if player.wants_frames() && play.is_none() {
        if !flags.contains(&"screenshot") {
            flags.push("screenshot");
        }
        run.folders
            .push(layout.game.join(dump_folder(player.movie())));
        run.set("BUILD_NUMBER", BUILD);
        run.option("--screenshotpath", layout.out());
    }
    if !flags.is_empty() {
        run.option("--debugflags", flags.join(","));
    }
    let is_whole_game = play.is_some() && driver.game_id.as_deref() == Some(player.movie());
    match player.case.start_frame {
        Some(frame) => run.option("--start-movie", format!("{}@{frame}", player.movie())),
        None if is_whole_game => {}
        None => run.option("--start-movie", player.movie()),
    }
}

/// Whether a picture is the splash screen, which shows the build's version.
pub(crate) fn is_splash(millis: u32, picture: &Picture) -> bool {
    let pixels = picture.pixels();
    let count = |colour: [u8; 3]| {
        // The window may hold fewer bits of each colour.
        let is_near = |pixel: &&[u8; 4]| {
            pixel
                .iter()
                .zip(colour)
                .all(|(is, was)| is.abs_diff(was) < 8)
        };
        pixels.iter().step_by(SPLASH_SAMPLE).filter(is_near).count() * SPLASH_SAMPLE
    };
    let [background, logo] = SPLASH_COLOURS;
    millis <= MAX_SPLASH_MILLIS && count(background) * 3 > pixels.len() && count(logo) > 0
}

/// Whether it is a script of ScummVM's own tests under `fewframesonly`, which stops it after 1,000
/// instructions. Such a script ends by itself, but the flag is tried first all the same: without
/// it, a fatal error opens the debugger and waits there.
pub(super) fn is_limited_test(player: &Player<'_>, driver: &ScummvmDriver) -> bool {
    let game = driver.game_id.as_deref();
    let is_test = matches!(game, Some("directortest" | "director:directortest"))
        || player.movie().ends_with(".lingo");
    let mut flags = driver.debugflags.iter();
    is_test && flags.any(|flag| flag.eq_ignore_ascii_case(FEW_FRAMES))
}

/// Whether a raw log shows that `fewframesonly` ended the play.
pub(crate) fn reached_limit(log: &[u8]) -> bool {
    memchr::memmem::find(log, FEW_FRAMES_STOP.as_bytes()).is_some()
}

/// 2.7.0 takes a slash in a movie's Mac name, as in `File I/O`, for a folder that must exist.
fn dump_folder(movie: &str) -> PathBuf {
    let parts: Vec<_> = movie
        .split('/')
        .map(framelab_detection::name::decode)
        .collect();
    let path = Path::new(DUMPS).join(parts.join("-") + "-");
    let is_plain = path
        .components()
        .all(|part| matches!(part, Component::Normal(_)))
        && !parts.concat().contains('\0');
    path.parent()
        .filter(|_| is_plain && path.as_os_str().len() < MAX_NAME_LENGTH)
        .unwrap_or(DUMPS.as_ref())
        .to_owned()
}

/// Whether a log shows that the case was opened. ScummVM is never silent.
pub(super) fn opened(log: &Reading) -> bool {
    let is_refusal =
        |line: &str| !line.starts_with("-- ") && NOT_OPENED.iter().any(|sign| line.contains(sign));
    !log.masked.is_empty() && !log.masked.lines().any(is_refusal)
}

/// Whether ScummVM leaves a part of a path as it is, and does not turn it into punycode.
pub(crate) fn spells_as_is(name: &str) -> bool {
    name.is_ascii() && !name.starts_with("xn--") && framelab_detection::name::encode(name) == name
}

/// A dumped frame's movie and number, from `MOVIE-N.png`.
pub(super) fn parse_dump(path: &str) -> Option<(&str, u32)> {
    let (movie, number) = path.strip_suffix(".png")?.rsplit_once('-')?;
    Some((movie, number.parse().ok()?))
}

struct Dump {
    movie: String,
    number: u32,
    found: Found,
}

/// The frames by their numbers, then those named screenshots that a reference asks for.
pub(super) fn frames(player: &Player<'_>, out: &Path, written: &Path, log: &str) -> Vec<Found> {
    let mut files = files_under(out);
    files.retain(|(inside, _)| inside.rsplit('/').nth(1) == Some(BUILD));
    files.extend(files_under(&written.join(DUMPS)));
    let lines = mentions(log);
    // A movie's name may be spelt otherwise in the log than on disk.
    let mut by_number: Vec<_> = lines
        .iter()
        .filter_map(|(path, line)| Some((parse_dump(path)?.1, *line)))
        .collect();
    by_number.sort_unstable();
    let by_number: HashMap<u32, u32> = by_number.into_iter().collect();
    let dumps = files.into_iter().filter_map(|(inside, path)| {
        let (movie, number) = parse_dump(inside.rsplit('/').next()?)?;
        let line = lines
            .get(inside.as_str())
            .or(by_number.get(&number))
            .copied();
        let found = Found {
            name: number.to_string(),
            path,
            line,
        };
        Some(Dump {
            movie: movie.to_owned(),
            number,
            found,
        })
    });
    let mut frames = in_playing_order(dumps.collect());
    for (file, path) in files_under(&written.join(NAMED)) {
        if let Some(name) = file.strip_suffix(".png")
            && player.refers_to(name)
            && frames.iter().all(|frame| frame.name != name)
        {
            frames.push(Found {
                name: name.to_owned(),
                path,
                line: None,
            });
        }
    }
    frames
}

/// When a movie jumps to another, 2.7.0 counts from 1 again and logs nothing; later releases
/// count on, but a window's movie may share a number with the stage's. The first frame of a
/// number has it as its name, and the others are `MOVIE-N`.
fn in_playing_order(mut dumps: Vec<Dump>) -> Vec<Found> {
    dumps.sort_by_key(|dump| (dump.number, dump.found.line));
    let is_shared = dumps
        .windows(2)
        .any(|pair| pair[0].number == pair[1].number);
    if is_shared && dumps.iter().any(|dump| dump.found.line.is_none()) {
        let mut starts = HashMap::new();
        for Dump { movie, found, .. } in &dumps {
            let written = || {
                fs::symlink_metadata(&found.path)
                    .and_then(|file| file.modified())
                    .ok()
            };
            starts.entry(movie.clone()).or_insert_with(written);
        }
        dumps.sort_by_cached_key(|dump| (starts[&dump.movie], dump.movie.clone(), dump.number));
    }
    let mut taken = HashSet::new();
    let named = dumps.into_iter().map(
        |Dump {
             movie,
             number,
             mut found,
         }| {
            if !taken.insert(number) {
                let suffixes = ["-movie", "-MovieScript"];
                let bare = suffixes
                    .iter()
                    .find_map(|suffix| movie.strip_suffix(suffix));
                found.name = format!("{}-{number}", bare.unwrap_or(&movie));
            }
            found
        },
    );
    named.collect()
}
