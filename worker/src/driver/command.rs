//! The `command` driver: any program, with the target's own command line.

use std::collections::HashMap;
use std::path::Path;

use framelab_model::CommandDriver;

use super::found::{mentions, stem};
use super::{Found, Invocation, Pattern, Placeholders, Player};

pub(super) fn start(
    player: &Player<'_>,
    driver: &CommandDriver,
    values: &Placeholders,
    run: &mut Invocation,
) {
    let fill = |words: &[String]| words.iter().map(|word| values.fill(word)).collect();
    run.setup = fill(&driver.setup);
    run.command = fill(&driver.command);
    run.command.extend(player.extra_args(values));
}

/// A frame's name is its file's stem; files that share a stem go by their paths.
pub(super) fn frames(pattern: &Pattern, out: &Path, log: &str) -> Vec<Found> {
    let (files, lines) = (pattern.files(out), mentions(log));
    let mut uses = HashMap::<&str, usize>::new();
    for (inside, _) in &files {
        *uses.entry(stem(inside)).or_default() += 1;
        // Nor may `a.png.png` take the name that `a.png` falls back on.
        *uses.entry(inside).or_default() += usize::from(inside != stem(inside));
    }
    let frames = files.iter().map(|(inside, path)| Found {
        name: if uses[stem(inside)] == 1 {
            stem(inside)
        } else {
            inside
        }
        .to_owned(),
        path: path.clone(),
        line: lines.get(inside.as_str()).copied(),
    });
    frames.collect()
}
