//! The sound channels: what the score and Lingo play, mixed on the movie's clock.

use std::rc::Rc;

use super::{Player, STAGE};
use crate::lingo::{Args, Charge, Flow, Stop, Value, fail};
use crate::movie::{Content, MemberId, Sound};

/// The frames a second of the mix.
pub const RATE: u32 = 22_050;
const CHANNELS: usize = 8;
const FULL: i32 = 255;

#[derive(Debug, Default)]
pub struct Mixer {
    channels: [Channel; CHANNELS],
    /// The time up to which the host has had the mix, in milliseconds.
    mixed: u32,
}

#[derive(Debug, Default)]
struct Channel {
    voice: Option<Voice>,
    /// What is taken from the full volume.
    quieter: i32,
    /// Whether Lingo has taken it from the score.
    puppet: bool,
    /// What the score last had in it.
    cell: MemberId,
    /// A puppet that starts when the stage is next updated.
    next: Option<MemberId>,
}

#[derive(Debug)]
struct Voice {
    sound: Rc<Sound>,
    /// In frames of the mix.
    start: u64,
    /// When a fade starts, how long it takes, and whether it rises.
    fade: Option<(u64, u64, bool)>,
    _charge: Charge,
}

impl Voice {
    /// The sound's own frame at a frame of the mix; `None` once it is over.
    fn position(&self, frame: u64) -> Option<usize> {
        let own = (frame.saturating_sub(self.start) * u64::from(self.sound.rate) / u64::from(RATE))
            as usize;
        let has_faded = self
            .fade
            .is_some_and(|(start, length, rises)| !rises && frame >= start + length);
        let own = if self.sound.looping {
            own.checked_rem(self.sound.frames())?
        } else {
            own
        };
        (own < self.sound.frames() && !has_faded).then_some(own)
    }

    fn add_to(&self, mix: &mut [[i16; 2]], first: u64, volume: i32) {
        for (frame, out) in (first..).zip(mix) {
            let Some(own) = self.position(frame) else {
                return;
            };
            let volume = self.fade.map_or(volume, |(start, length, rises)| {
                let done =
                    ((frame.saturating_sub(start)).min(length) * volume as u64 / length) as i32;
                if rises { done } else { volume - done }
            });
            for (side, out) in out.iter_mut().enumerate() {
                let sample =
                    self.sound.samples[own * self.sound.channels + side % self.sound.channels];
                *out = out.saturating_add((i32::from(sample) * volume / FULL) as i16);
            }
        }
    }
}

fn frame_at(millis: u32) -> u64 {
    u64::from(millis) * u64::from(RATE) / 1000
}

impl Player<'_> {
    /// Gives the host the mix up to now. This comes before any change to a channel.
    pub(super) fn mix(&mut self) -> Flow<()> {
        let now = self
            .millis()
            .min(self.settings.duration.unwrap_or(u32::MAX));
        while self.mixer.mixed < now {
            let (from, first) = (self.mixer.mixed, frame_at(self.mixer.mixed));
            for channel in &mut self.mixer.channels {
                channel
                    .voice
                    .take_if(|voice| voice.position(first).is_none());
            }
            if !self.host.listens(from) || self.mixer.channels.iter().all(|it| it.voice.is_none()) {
                break;
            }
            self.mixer.mixed = now.min(from.saturating_add(1000));
            let mut mix = vec![[0; 2]; (frame_at(self.mixer.mixed) - first) as usize];
            for channel in &self.mixer.channels {
                let volume = (FULL - channel.quieter) * self.loudness()? / 7;
                channel
                    .voice
                    .iter()
                    .for_each(|voice| voice.add_to(&mut mix, first, volume));
            }
            self.host.sound(from, &mix).map_err(Stop::Output)?;
        }
        self.mixer.mixed = now;
        Ok(())
    }

    /// From 0 to 7.
    fn loudness(&self) -> Flow<i32> {
        Ok(self.switch("soundLevel").int()?.clamp(0, 7)
            * i32::from(self.switch("soundEnabled").truth()?))
    }

    fn sound_channel(&self, number: i32) -> Flow<usize> {
        match usize::try_from(number) {
            Ok(number @ 1..=CHANNELS) => Ok(number - 1),
            _ => fail(format!(
                "there is no sound channel {number}: they are 1 to {CHANNELS}"
            )),
        }
    }

    pub(super) fn sound_busy(&self, number: i32) -> Flow<bool> {
        let voice = &self.mixer.channels[self.sound_channel(number)?].voice;
        Ok(voice
            .as_ref()
            .is_some_and(|it| it.position(frame_at(self.millis())).is_some()))
    }

    fn start_sound(&mut self, channel: usize, sound: Option<Rc<Sound>>) -> Flow<()> {
        self.mix()?;
        let start = frame_at(self.millis());
        self.mixer.channels[channel].voice = sound.map(|sound| Voice {
            // A member's samples are counted with its movie.
            _charge: Charge::new(if Rc::strong_count(&sound) == 1 {
                2 * sound.samples.len()
            } else {
                0
            }),
            sound,
            start,
            fade: None,
        });
        Ok(())
    }

    fn play_member(&mut self, channel: usize, id: MemberId) -> Flow<()> {
        let member = self.member(id).cloned();
        let sound = match member.as_deref() {
            Some(member)
                if matches!(member.content, Content::Sound(None)) && member.flaw.is_none() =>
            {
                self.sound_in_file(&member.file)?
            }
            Some(member) if let Content::Sound(sound) = &member.content => {
                self.warn_of_flaw(id, member)?;
                sound.clone()
            }
            _ => None,
        };
        self.start_sound(channel, sound)
    }

    /// As in Director, the movie goes on without a file that cannot be played.
    fn sound_in_file(&mut self, path: &str) -> Flow<Option<Rc<Sound>>> {
        let found = self
            .host
            .find(&self.movie().title.folder, path, &[".aif", ".wav", ".aiff"]);
        let sound = match found {
            Ok(Some(file)) => {
                self.vm.spend(1000 + file.bytes.len() / 256)?;
                Sound::of_file(&file.bytes).map_err(|error| error.to_string())
            }
            Ok(None) => self
                .vm
                .spend(1000)
                .map(|()| Err("it is not in the movie's folder".into()))?,
            Err(error) => Err(error.to_string()),
        };
        match sound {
            Ok(sound) => Ok(Some(sound.into())),
            Err(why) => self
                .warn(format!(
                    "the sound {} is not played: {why}",
                    Value::from(path).brief()
                ))
                .map(|()| None),
        }
    }

    /// A sound starts where its run of cells does, and stops where that ends.
    pub(super) fn follow_score_sounds(&mut self, cells: [MemberId; 2], starting: bool) -> Flow<()> {
        for (number, cell) in cells.into_iter().enumerate() {
            let channel = &mut self.mixer.channels[number];
            let before = std::mem::replace(&mut channel.cell, cell);
            let changes = before != cell || starting && cell.number != 0;
            if changes && !channel.puppet {
                self.play_member(number, cell)?;
            }
        }
        Ok(())
    }

    pub(super) fn start_puppet_sounds(&mut self) -> Flow<()> {
        match self.mixer.channels[0].next.take() {
            Some(id) => self.within(STAGE, |player| player.play_member(0, id)),
            None => Ok(()),
        }
    }

    /// `puppetSound MEMBER` waits for the stage, and `puppetSound CHANNEL, MEMBER` does not. 0 ends it.
    pub(super) fn puppet_sound(&mut self, args: Args) -> Flow<()> {
        let (number, which) = match args.0 {
            [channel, which] => (self.sound_channel(channel.int()?)?, which),
            _ => (0, args.get(0)),
        };
        let id = self.member_named(which, &Value::Void)?;
        let is_sound = self
            .member(id)
            .is_some_and(|it| matches!(it.content, Content::Sound(_)));
        if !is_sound && !matches!(which, Value::Int(0) | Value::Void) {
            return self.warn(format!("there is no sound {}", which.brief()));
        }
        let waits = is_sound && args.0.len() == 1 && self.current == STAGE;
        let channel = &mut self.mixer.channels[number];
        (channel.puppet, channel.next, channel.cell) =
            (is_sound, waits.then_some(id), MemberId::default());
        if waits {
            Ok(())
        } else {
            self.play_member(number, id)
        }
    }

    /// `sound playFile`, `stop`, `close`, `fadeIn` and `fadeOut`.
    pub(super) fn command_sound(&mut self, args: Args) -> Flow<()> {
        let (verb, channel) = (args.get(0).name()?, self.sound_channel(args.int(1)?)?);
        match verb.key() {
            "playfile" => {
                let sound = self.sound_in_file(&args.get(2).words()?)?;
                self.start_sound(channel, sound)
            }
            "stop" | "close" => self.start_sound(channel, None),
            "fadein" | "fadeout" => {
                let ticks = match args.get(2) {
                    Value::Void => 15 * 60 / i32::from(self.movie().tempo),
                    ticks => ticks.int()?,
                };
                self.mix()?;
                let fade = (
                    frame_at(self.millis()),
                    ticks.max(1) as u64 * u64::from(RATE) / 60,
                    verb.key() == "fadein",
                );
                self.mixer.channels[channel]
                    .voice
                    .iter_mut()
                    .for_each(|voice| voice.fade = Some(fade));
                Ok(())
            }
            _ => fail(format!("unknown command: sound {verb}")),
        }
    }

    /// A short tone stands in for the system's, in the last channel.
    pub(super) fn beep(&mut self) -> Flow<()> {
        let samples = (0..RATE / 10).map(|frame| if frame / 12 % 2 == 0 { 4000 } else { -4000 });
        self.start_sound(
            CHANNELS - 1,
            Sound::new(RATE, 1, samples.collect()).ok().map(Rc::new),
        )
    }

    pub(super) fn volume(&self, number: i32) -> Flow<i32> {
        Ok(FULL - self.mixer.channels[self.sound_channel(number)?].quieter)
    }

    pub(super) fn set_volume(&mut self, number: i32, volume: i32) -> Flow<()> {
        self.mix()?;
        self.mixer.channels[self.sound_channel(number)?].quieter = FULL - volume.clamp(0, FULL);
        Ok(())
    }

    /// Another movie gets the channels back, and what plays in them goes on until it has its own sound.
    pub(super) fn release_sounds(&mut self) {
        for channel in &mut self.mixer.channels {
            (channel.puppet, channel.next) = (false, None);
        }
    }
}
