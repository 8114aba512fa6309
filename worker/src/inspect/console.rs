//! ScummVM's console for Director: what to type, and what its answers say. Their form differs a
//! little between releases.

use std::collections::HashMap;
use std::sync::LazyLock;

use framelab_input::{Command, Key, Line};
use framelab_model::{EngineState, SpriteState};
use regex::Regex;

/// The cast comes last: it is long, and holds the movie's own text.
const COMMANDS: [&str; 5] = ["movie", "channels", "var", "bt", "cast"];
/// The console loses keys that come close behind a command.
const PAUSE_MILLIS: u32 = 1000;
/// From the key that opens it to the last answer.
pub(super) const ASKING_MILLIS: u32 = (COMMANDS.len() as u32 + 2) * PAUSE_MILLIS;

/// The newest release prints these in place of numbers.
const INKS: [(&[&str], u8); 2] = [
    (
        &[
            "Copy",
            "Transparent",
            "Reverse",
            "Ghost",
            "NotCopy",
            "NotTrans",
            "NotReverse",
            "NotGhost",
            "Matte",
            "Mask",
        ],
        0,
    ),
    (
        &[
            "Blend",
            "AddPin",
            "Add",
            "SubPin",
            "BackgndTrans",
            "Light",
            "Sub",
            "Dark",
        ],
        32,
    ),
];

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is fixed")
}

static PLAYHEAD: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^(.*)\nChannel info for current frame (\d+) "));
static CHANNEL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?m)^CH: (\d+) .*castId: member (\d+)(?: of castLib (\d+))?,.*inkData: 0x(\w+) \[ink: (\w+),.*\], (-?\d+)x(-?\d+)@(-?\d+),(-?\d+) .* fg: (\w+) bg: (\w+)\].*$",
    )
});
static GLOBAL: LazyLock<Regex> = LazyLock::new(|| pattern(r"^ +(\S+) - \[\w+\] (.*)$"));
static CAST: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?m)^(?:(Shared cast:|Cast:|Cast (\d+) .*:)$| *(\d+)(?: \(\w+\))?: type=(\w+),)")
});
static REGISTRATION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"initialRect: (\d+)x(\d+)@(-?\d+),(-?\d+),.* regX: (-?\d+), regY: (-?\d+),")
});

/// The input that opens the console at a time, and asks.
pub(super) fn questions(millis: u32) -> Vec<Line> {
    let keys = ["ctrl", "alt", "d"]
        .into_iter()
        .filter_map(Key::named)
        .collect();
    let typed = COMMANDS
        .iter()
        .map(|command| Command::Type(format!("{command}\r")));
    let commands = std::iter::once(Command::Press(keys, None)).chain(typed);
    commands
        .zip(0..)
        .map(|(command, place)| Line::at(millis + place * PAUSE_MILLIS, command))
        .collect()
}

/// Reads the answers in a log; none if there are not all of them.
pub(super) fn answers(log: &str) -> Option<EngineState> {
    let (_, log) = log.split_once("Debugger started")?;
    let (channels, rest) = log.split_once("Global vars:")?;
    let cast = CAST
        .captures_iter(rest)
        .find(|it| it.get(1).is_some())?
        .get(0)?
        .start();
    let (variables, cast) = rest.split_at(cast);
    let (playhead, origins) = (PLAYHEAD.captures(channels)?, origins(cast));
    let mut state = EngineState::default();
    (state.movie, state.frame) = (playhead[1].to_owned(), playhead[2].parse().ok()?);
    for found in CHANNEL.captures_iter(channels) {
        let mut sprite = sprite(&found)?;
        let origin = origins
            .get(&(sprite.library, sprite.member))
            .or(origins.get(&(0, sprite.member)));
        let [right, down] = origin.copied().unwrap_or_default();
        sprite.x = sprite
            .x
            .saturating_sub((right * f64::from(sprite.width)).round() as i32);
        sprite.y = sprite
            .y
            .saturating_sub((down * f64::from(sprite.height)).round() as i32);
        state.sprites.push(sprite);
    }
    let globals = variables.lines().filter_map(|line| GLOBAL.captures(line));
    state.globals = globals
        .map(|it| (it[1].to_owned(), it[2].to_owned()))
        .collect();
    let calls = variables.lines().filter(|line| line.starts_with('#'));
    state.stack = calls
        .filter_map(|line| Some(line.split_once(' ')?.1.to_owned()))
        .collect();
    Some(state)
}

/// With its registration point in place of its corner.
fn sprite(found: &regex::Captures<'_>) -> Option<SpriteState> {
    let named = INKS.iter().find_map(|(names, first)| {
        Some(first + names.iter().position(|it| *it == &found[5])? as u8)
    });
    // Where the inks have names, the colours have eight hexadecimal digits.
    let colour =
        |text: &str| u32::from_str_radix(text, if text.len() == 8 { 16 } else { 10 }).unwrap_or(0);
    let mut sprite = SpriteState::default();
    (sprite.channel, sprite.member) = (found[1].parse().ok()?, found[2].parse().ok()?);
    sprite.library = found
        .get(3)
        .and_then(|it| it.as_str().parse().ok())
        .unwrap_or(1)
        .max(1);
    sprite.ink = found[5]
        .parse()
        .ok()
        .or(named)
        .or(u8::from_str_radix(&found[4], 16).ok().map(|it| it & 0x3f))?;
    (sprite.width, sprite.height) = (found[6].parse().ok()?, found[7].parse().ok()?);
    (sprite.x, sprite.y) = (found[8].parse().ok()?, found[9].parse().ok()?);
    (sprite.fore, sprite.back) = (colour(&found[10]), colour(&found[11]));
    (sprite.visible, sprite.puppet) = (
        found[0].contains("visible: 1"),
        found[0].contains("puppet: 1"),
    );
    Some(sprite)
}

/// Each member's registration point, in shares of its width and height. The shared cast is number 0.
fn origins(cast: &str) -> HashMap<(u16, u16), [f64; 2]> {
    let heads: Vec<_> = CAST.captures_iter(cast).collect();
    let starts = heads.iter().filter_map(|it| it.get(0)).map(|it| it.start());
    let bounds: Vec<_> = starts.chain([cast.len()]).collect();
    let (mut origins, mut library) = (HashMap::new(), 1);
    for (head, entry) in heads.iter().zip(bounds.windows(2)) {
        let number = |group| {
            head.get(group)
                .and_then(|it| it.as_str().parse::<u16>().ok())
        };
        let Some(member) = number(3) else {
            library = number(2).unwrap_or(u16::from(!head[0].starts_with("Shared")));
            continue;
        };
        let origin = match REGISTRATION.captures(&cast[entry[0]..entry[1]]) {
            Some(found) => {
                let figure = |group: usize| found[group].parse::<f64>().unwrap_or(0.0);
                [1, 2].map(|axis| (figure(axis + 4) - figure(axis + 2)) / figure(axis).max(1.0))
            }
            None if ["filmloop", "digitalvideo", "movie"].contains(&&*head[4].to_lowercase()) => {
                [0.5; 2]
            }
            None => [0.0; 2],
        };
        origins.insert((library, member), origin);
    }
    origins
}
