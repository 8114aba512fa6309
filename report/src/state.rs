//! An engine's state, for a terminal.

use framelab_model::{EngineState, SpriteState};

use crate::{columns, printable};

/// The playhead, the sprites, the globals and the call stack.
pub fn state_text(state: &EngineState) -> String {
    let mut text = format!("{}, frame {}\n\n", printable(&state.movie), state.frame);
    let row = |it: &SpriteState| {
        let flags = [(!it.visible, "hidden"), (it.puppet, "puppet")];
        [
            it.channel.to_string(),
            if it.library > 1 {
                format!("{} of cast {}", it.member, it.library)
            } else {
                it.member.to_string()
            },
            it.ink.to_string(),
            format!("{} × {} at {}, {}", it.width, it.height, it.x, it.y),
            format!("{} on {}", it.fore, it.back),
            flags
                .iter()
                .filter_map(|(holds, word)| holds.then_some(*word))
                .collect::<Vec<_>>()
                .join(", "),
        ]
    };
    text += &match state.sprites.is_empty() {
        true => "No sprite is on the stage.\n".to_owned(),
        false => columns(
            ["SPRITE", "MEMBER", "INK", "BOX", "COLOURS", "FLAGS"],
            state.sprites.iter().map(row),
        ),
    };
    if !state.globals.is_empty() {
        let rows = state
            .globals
            .iter()
            .map(|(name, value)| [printable(name), printable(value)]);
        text += &format!("\n{}", columns(["GLOBAL", "VALUE"], rows));
    }
    let calls: String = state
        .stack
        .iter()
        .map(|call| format!("  {}\n", printable(call)))
        .collect();
    text + if calls.is_empty() {
        "\nNo handler is running.\n"
    } else {
        "\nCall stack:\n"
    } + &calls
}
