//! The player's state, as the lab's inspector reads it.

use std::io;

use serde_json::{Map, Value as Json, json};

use super::{Player, STAGE};
use crate::limits;

impl Player<'_> {
    /// Gives the host the state, if that was asked for.
    pub(super) fn tell_state(&mut self) -> io::Result<()> {
        if !self.settings.inspect {
            return Ok(());
        }
        let stage = &self.movies[STAGE];
        let channels = stage.channels.iter().enumerate().skip(1);
        let sprites = channels.filter(|(_, it)| it.sprite.member.number != 0).map(|(number, channel)| {
            let (sprite, rect) = (&channel.sprite, self.rect_in(STAGE, number));
            json!({
                "channel": number, "library": sprite.member.library, "member": sprite.member.number,
                "ink": sprite.ink as u8, "fore": sprite.fore, "back": sprite.back,
                "x": rect.left, "y": rect.top, "width": rect.width(), "height": rect.height(),
                "visible": channel.visible, "puppet": channel.puppet,
            })
        });
        let mut room = limits::SNAPSHOT_BYTES;
        let globals = self.vm.globals.iter().map(|(name, value)| {
            (
                name.written().to_owned(),
                value.to_json(0, &mut room).to_string().into(),
            )
        });
        let state = json!({
            "movie": stage.title.name,
            "frame": stage.frame,
            "sprites": sprites.collect::<Json>(),
            "globals": globals.collect::<Map<_, _>>(),
            "stack": self.vm.handlers(),
        });
        self.host.state(state, self.millis(), self.played + 1)
    }
}
