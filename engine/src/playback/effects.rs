//! What happens between two pictures of the stage: transitions, and palettes that fade or cycle.
//! Their time always passes. Their pictures are drawn only in a play that has a duration.

use super::{Player, STAGE, Scene};
use crate::lingo::{Args, Flow, Stop, Value};
use crate::movie::{
    Content, Frame, Palette, PaletteCell, PaletteEffect, PaletteId, Transition, TransitionCell,
    Version,
};

/// The pictures a second of a transition or a fade.
const RATE: u32 = 30;

/// What the next update of the stage brings.
#[derive(Debug, Default)]
pub struct Effects {
    transition: Option<Transition>,
    palette: Option<PaletteEffect>,
    /// What the stage shows until then.
    last: Option<Scene>,
}

impl Player<'_> {
    /// The playhead has come to a frame, or `stayed` in it.
    pub(super) fn prepare_effects(&mut self, frame: &Frame, stayed: bool) {
        let in_score = frame.transition.and_then(|cell| match cell {
            TransitionCell::Own(transition) => Some(transition),
            TransitionCell::Member(id) => self.transition_in(id),
        });
        self.effects.transition = self.effects.transition.or(in_score);
        let applies = |cell: &PaletteCell| {
            !cell.effect.spans_frames() && (cell.effect.is_cycle() || cell.place == 0 && !stayed)
        };
        if self.movie().puppet_palette.is_none() {
            self.effects.palette = frame.palette_cell.filter(applies).map(|cell| cell.effect);
        }
    }

    fn transition_in(&self, id: crate::movie::MemberId) -> Option<Transition> {
        match self.member(id)?.content {
            Content::Transition(transition) => transition,
            _ => None,
        }
    }

    /// Its time is in quarters of a second.
    pub(super) fn puppet_transition(&mut self, args: Args) -> Flow<()> {
        self.effects.transition = match args.get(0) {
            member @ Value::Handle(_) => {
                self.transition_in(self.member_named(member, &Value::Void)?)
            }
            kind => {
                let byte = |value: &Value| value.int().map(|it| it.clamp(0, 255) as u8);
                let millis = 250 * u32::from(byte(args.get(1))?);
                Transition::new(
                    byte(kind)?,
                    millis,
                    byte(args.get(2))?,
                    args.get(3).truth()?,
                )
            }
        };
        Ok(())
    }

    /// With a speed, from 1 to 60, the palette fades in.
    pub(super) fn puppet_palette(&mut self, palette: Option<PaletteId>, speed: i32) {
        self.movie_mut().puppet_palette = palette;
        self.effects.palette = palette.filter(|_| speed > 0).map(|palette| PaletteEffect {
            palette,
            flags: 0,
            speed: (speed / 2).clamp(1, 30) as u8,
            range: [0; 2],
            frames: 1,
            cycles: 1,
        });
    }

    /// Brings a scene to the stage.
    pub(super) fn present(&mut self, scene: Scene) -> Flow<()> {
        let (last, effect) = (
            self.effects.last.replace(scene.clone()),
            self.effects.palette.take(),
        );
        let effect = effect.filter(|_| !scene.is_deep);
        if let Some((last, fade)) = last.zip(effect.filter(|it| !it.is_cycle())) {
            self.fade(&last, &scene, fade)?;
        }
        if let Some(transition) = self.effects.transition.take() {
            let steps = transition.millis * RATE / 1000;
            let passing = |step| Scene {
                transition: Some((transition, step + 1, steps + 1)),
                ..scene.clone()
            };
            self.animate(steps, transition.millis * 1000 / steps, passing)?;
        }
        if let Some(cycle) = effect.filter(|it| it.is_cycle()) {
            let steps = cycle_length(cycle) * u32::from(cycle.cycles);
            let cycled = |step| Scene {
                palette: cycled(&scene.palette, cycle, step + 1),
                ..scene.clone()
            };
            self.animate(steps, 1_000_000 / u32::from(cycle.speed), cycled)?;
        }
        self.host.show(scene);
        Ok(())
    }

    fn fade(&mut self, old: &Scene, new: &Scene, fade: PaletteEffect) -> Flow<()> {
        // Ticks for each notch that the speed is below the top.
        let slowness = if self.rules() > Version::D4 { 17 } else { 1 };
        let steps = (slowness * u32::from(30 - fade.speed)).div_ceil(60 / RATE);
        let mut between = |scene: &Scene, from: &Palette, to: &Palette| {
            let faded = |step| Scene {
                palette: from.towards(to, step + 1, steps),
                ..scene.clone()
            };
            self.animate(if from == to { 0 } else { steps }, 1_000_000 / RATE, faded)
        };
        match fade.through().map(Palette::filled) {
            Some(plain) => {
                between(old, &old.palette, &plain).and_then(|()| between(new, &plain, &new.palette))
            }
            None => between(old, &old.palette, &new.palette),
        }
    }

    /// Shows each step's scene for so many microseconds.
    fn animate(&mut self, steps: u32, micros: u32, scene: impl Fn(u32) -> Scene) -> Flow<()> {
        if self.settings.duration.is_none() {
            self.settings
                .clock
                .pass_micros(u64::from(steps) * u64::from(micros));
            return Ok(());
        }
        (0..steps).try_for_each(|step| {
            self.host.show(scene(step));
            self.keep_time(true)?;
            self.settings.clock.pass_micros(micros.into());
            Ok(())
        })
    }

    /// That of the stage now.
    pub(super) fn palette(&mut self) -> Flow<Palette> {
        let stage = &self.movies[STAGE];
        let frame = stage.title.score.frames.get(stage.frame - 1);
        let first = stage.title.config.palette;
        let chosen = stage
            .puppet_palette
            .or(frame.and_then(|it| it.palette))
            .unwrap_or(first);
        let has_effects = stage.puppet_palette.is_none() && stage.title.config.depth == 8;
        let cell = frame
            .and_then(|it| it.palette_cell)
            .filter(|it| has_effects && it.effect.spans_frames());
        let palette = self.needed_palette(chosen)?;
        Ok(match cell {
            None => palette,
            Some(PaletteCell { effect, place, .. }) if effect.is_cycle() => {
                cycled(&palette, effect, u32::from(place) + 1)
            }
            Some(PaletteCell {
                effect,
                place,
                before,
            }) => {
                let end = effect.through().map_or(palette, Palette::filled);
                self.needed_palette(before.unwrap_or(first))?.towards(
                    &end,
                    u32::from(place) + 1,
                    effect.frames.into(),
                )
            }
        })
    }

    fn needed_palette(&mut self, id: PaletteId) -> Flow<Palette> {
        if id == PaletteId::RAINBOW {
            self.warn("the Rainbow palette is an approximation".into())?;
        }
        self.palette_in(STAGE, id).ok_or_else(|| {
            Stop::Error(match id {
                PaletteId::BuiltIn(number) => format!("built-in palette {number} is not available"),
                PaletteId::Member(id) => format!("palette member {} is not available", id.number),
            })
        })
    }

    pub(super) fn palette_in(&self, movie: super::MovieId, id: PaletteId) -> Option<Palette> {
        match id {
            PaletteId::BuiltIn(number) => Palette::built_in(number),
            PaletteId::Member(id) => match &self.member_in(movie, id)?.content {
                Content::Palette(palette) => Some(Palette::clone(palette)),
                _ => None,
            },
        }
    }
}

/// The steps after which the colours are where they were.
fn cycle_length(effect: PaletteEffect) -> u32 {
    (u32::from(effect.range[0].abs_diff(effect.range[1])) + 1) << u32::from(effect.reverses())
}

fn cycled(palette: &Palette, effect: PaletteEffect, step: u32) -> Palette {
    let (length, step) = (cycle_length(effect), step % cycle_length(effect));
    palette.cycled(
        effect.range,
        if effect.reverses() {
            step.min(length - step)
        } else {
            step
        },
    )
}
