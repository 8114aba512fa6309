//! The time since the last input, and the `timeOut` event.

use super::events::Target;
use super::{Player, STAGE};
use crate::lingo::{Flow, Name, Value};

/// The most ticks between the presses of a double click.
const DOUBLE_CLICK: i32 = 30;

/// When each last happened, in ticks.
#[derive(Debug, Default)]
pub struct Times {
    click: Option<i32>,
    is_double: bool,
    key: i32,
    pub roll: i32,
    /// The start of the wait for a time-out.
    pub timeout: i32,
}

impl Player<'_> {
    pub(super) fn note_click(&mut self) -> Flow<()> {
        let now = self.ticks();
        self.times.is_double = self
            .times
            .click
            .replace(now)
            .is_some_and(|last| now - last <= DOUBLE_CLICK);
        self.restart_timeout("timeoutMouse")
    }

    pub(super) fn note_key(&mut self) -> Flow<()> {
        self.times.key = self.ticks();
        self.restart_timeout("timeoutKeyDown")
    }

    /// If the switch of this name is on.
    pub(super) fn restart_timeout(&mut self, switch: &str) -> Flow<()> {
        if self.switch(switch).truth()? {
            self.times.timeout = self.ticks();
        }
        Ok(())
    }

    pub(super) fn time_property(&self, property: &str) -> Option<Value> {
        let Times {
            click,
            is_double,
            key,
            roll,
            timeout,
        } = self.times;
        let since = match property {
            "doubleclick" => return Some(is_double.into()),
            "lastclick" => click.unwrap_or(0),
            "lastkey" => key,
            "lastroll" => roll,
            "lastevent" => click.unwrap_or(0).max(key).max(roll),
            "timeoutlapsed" => timeout,
            _ => return None,
        };
        Some(self.ticks().saturating_sub(since).into())
    }

    pub(super) fn awaits_timeout(&self) -> bool {
        let primary = self.primary.get(&Name::new("timeoutScript"));
        self.listens("timeOut") || primary.is_some_and(|it| it.script.loose.is_some())
    }

    pub(super) fn check_timeout(&mut self) -> Flow<()> {
        let length = self.switch("timeoutLength").int()?;
        if self.current == STAGE
            && length > 0
            && self.ticks().saturating_sub(self.times.timeout) >= length
        {
            self.times.timeout = self.ticks();
            self.tell_input(Target::default(), "timeOut")?;
        }
        Ok(())
    }
}
