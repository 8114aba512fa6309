//! What differs inside the engine where two pictures do, in words.

use std::collections::{BTreeMap, BTreeSet};

use framelab_model::{Cause, EngineState, FrameChange, Rect, SpriteState};

const MAX_SPRITES: usize = 5;
const MAX_GLOBALS: usize = 3;
const MAX_VALUE_CHARS: usize = 60;

/// A line for each sprite that differs or lies under a changed region, and then for the playhead and the globals.
pub fn explain(
    old: Option<&EngineState>,
    new: &EngineState,
    change: Option<&FrameChange>,
) -> Vec<String> {
    let old = old.filter(|it| it.problem.is_none());
    if new.problem.is_some() {
        return Vec::new();
    }
    if let Some(old) = old.filter(|old| old.movie != new.movie) {
        return vec![format!(
            "it is in the movie {}, and was in {}",
            new.movie, old.movie
        )];
    }
    let mut pairs = BTreeMap::<u16, [Option<&SpriteState>; 2]>::new();
    for (side, state) in [old.unwrap_or(new), new].into_iter().enumerate() {
        for sprite in &state.sprites {
            pairs.entry(sprite.channel).or_default()[side] = Some(sprite);
        }
    }
    let (mut lines, mut differing) = (Vec::new(), Vec::new());
    for [was, is] in pairs.into_values() {
        let what = match (was, is) {
            (Some(was), Some(is)) => differences(was, is).join("; "),
            (None, _) => "it is new".to_owned(),
            (_, None) => "it is gone".to_owned(),
        };
        if let Some(sprite) = is.or(was).filter(|_| !what.is_empty()) {
            lines.push(format!("{}: {what}", name(sprite)));
            differing.extend(was.into_iter().chain(is));
        }
    }
    let what = match change.and_then(|it| it.cause.as_ref()) {
        Some(Cause::Moved { dx, dy, .. }) => format!("its pixels moved by {dx}, {dy}"),
        _ => "its pixels differ".to_owned(),
    };
    let regions = change.iter().flat_map(|it| &it.regions);
    let mut named = BTreeSet::new();
    for region in regions.filter(|region| differing.iter().all(|it| overlap(it, region) == 0)) {
        let sprites = under(new, region)
            .into_iter()
            .filter(|it| named.insert(it.channel));
        lines.extend(sprites.map(|sprite| format!("{}: {what}", name(sprite))));
    }
    let more = lines.len().saturating_sub(MAX_SPRITES);
    lines.truncate(MAX_SPRITES);
    lines.extend(
        (more > 0).then(|| format!("and {more} more sprite{}", if more == 1 { "" } else { "s" })),
    );
    lines.extend(old.into_iter().flat_map(|old| beside_sprites(old, new)));
    lines
}

fn beside_sprites(old: &EngineState, new: &EngineState) -> Vec<String> {
    let playhead = (old.frame != new.frame).then(|| {
        format!(
            "the playhead is in frame {}, and was in {}",
            new.frame, old.frame
        )
    });
    let value = |state: &EngineState, name: &str| match state.globals.get(name) {
        Some(value) if value.chars().count() > MAX_VALUE_CHARS => {
            format!("{value:.MAX_VALUE_CHARS$}…")
        }
        value => value.map_or("not set", |it| it).to_owned(),
    };
    let names: BTreeSet<_> = old.globals.keys().chain(new.globals.keys()).collect();
    let changed = names
        .into_iter()
        .filter(|&name| old.globals.get(name) != new.globals.get(name));
    let globals = changed.map(|name| {
        format!(
            "the global {name} is {}, and was {}",
            value(new, name),
            value(old, name)
        )
    });
    playhead
        .into_iter()
        .chain(globals.take(MAX_GLOBALS))
        .collect()
}

fn member(sprite: &SpriteState) -> String {
    match sprite.library {
        0 | 1 => format!("member {}", sprite.member),
        library => format!("member {} of cast {library}", sprite.member),
    }
}

fn name(sprite: &SpriteState) -> String {
    format!(
        "sprite {}, {}, ink {}",
        sprite.channel,
        member(sprite),
        sprite.ink
    )
}

fn differences(was: &SpriteState, is: &SpriteState) -> Vec<String> {
    let by = |was: i32, is: i32| i64::from(is) - i64::from(was);
    let is_other = (was.library, was.member) != (is.library, is.member);
    let is_resized = (was.width, was.height) != (is.width, is.height);
    let all = [
        (is_other, format!("it was {}", member(was))),
        (was.ink != is.ink, format!("its ink was {}", was.ink)),
        (
            (was.x, was.y) != (is.x, is.y) && !(is_other && is_resized),
            format!("moved by {}, {}", by(was.x, is.x), by(was.y, is.y)),
        ),
        (
            is_resized && !is_other,
            format!(
                "resized from {} × {} to {} × {}",
                was.width, was.height, is.width, is.height
            ),
        ),
        (
            was.visible != is.visible,
            if is.visible {
                "it was hidden"
            } else {
                "it is hidden"
            }
            .to_owned(),
        ),
        (
            (was.fore, was.back) != (is.fore, is.back),
            format!(
                "its colours are {} on {}, and were {} on {}",
                is.fore, is.back, was.fore, was.back
            ),
        ),
    ];
    all.into_iter()
        .filter_map(|(holds, words)| holds.then_some(words))
        .collect()
}

fn overlap(sprite: &SpriteState, region: &Rect) -> i64 {
    let along = |start: i32, length: i32, from: u32, to: u32| {
        ((i64::from(start) + i64::from(length)).min(to.into()) - i64::from(start).max(from.into()))
            .max(0)
    };
    along(sprite.x, sprite.width, region.x, region.right()).saturating_mul(along(
        sprite.y,
        sprite.height,
        region.y,
        region.bottom(),
    ))
}

/// The topmost sprite that covers most of a region; but where that is only a backdrop for several
/// that lie mostly inside it, those.
fn under<'a>(state: &'a EngineState, region: &Rect) -> Vec<&'a SpriteState> {
    let shown = || {
        state
            .sprites
            .iter()
            .filter(|it| it.visible && overlap(it, region) > 0)
    };
    let is_inside =
        |it: &&SpriteState| overlap(it, region) > i64::from(it.width) * i64::from(it.height) / 2;
    let area = i64::from(region.width).saturating_mul(region.height.into());
    let cover = shown().rfind(|it| overlap(it, region) > area / 2);
    let above = |it: &&SpriteState| cover.is_none_or(|cover| it.channel > cover.channel);
    match cover {
        Some(cover) if is_inside(&cover) => vec![cover],
        _ => {
            let inside: Vec<_> = shown().filter(is_inside).filter(above).collect();
            if inside.is_empty() {
                Vec::from_iter(cover)
            } else {
                inside
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use framelab_model::ChangeKind;

    use super::*;

    fn state(boxes: &[[i32; 4]]) -> EngineState {
        let mut state = EngineState::default();
        for (&[x, y, width, height], channel) in boxes.iter().zip(1..) {
            let mut sprite = SpriteState::default();
            (sprite.x, sprite.y, sprite.width, sprite.height) = (x, y, width, height);
            (sprite.channel, sprite.member, sprite.ink, sprite.visible) =
                (channel, 10 + channel, 36, true);
            state.sprites.push(sprite);
        }
        state
    }

    fn lines(
        old: Option<&EngineState>,
        new: &EngineState,
        [x, y, width, height]: [u32; 4],
    ) -> Vec<String> {
        let regions = vec![Rect {
            x,
            y,
            width,
            height,
        }];
        let (frame, kind) = ("1".to_owned(), ChangeKind::Pixels);
        let change = FrameChange {
            frame,
            kind,
            pixels: 1,
            old: None,
            new: None,
            visibility: 1.0,
            regions,
            cause: None,
        };
        explain(old, new, Some(&change))
    }

    #[test]
    fn a_sprite_that_moved_explains_its_region_and_the_backdrop_is_left_out() {
        let (old, new) = (
            state(&[[0, 0, 640, 480], [10, 10, 20, 20]]),
            state(&[[0, 0, 640, 480], [14, 10, 20, 20]]),
        );
        assert_eq!(
            lines(Some(&old), &new, [10, 10, 24, 20]),
            ["sprite 2, member 12, ink 36: moved by 4, 0"]
        );
    }

    #[test]
    fn equal_states_name_what_lies_under_the_region() {
        let new = state(&[
            [0, 0, 640, 480],
            [10, 10, 20, 20],
            [40, 10, 20, 20],
            [-5, i32::MAX, i32::MAX, i32::MAX],
        ]);
        let channels = |region| {
            lines(None, &new, region)
                .iter()
                .map(|it| it[7..8].to_owned())
                .collect::<String>()
        };
        assert_eq!(channels([12, 12, 3, 3]), "2");
        assert_eq!(channels([10, 10, 50, 20]), "23");
        assert_eq!(channels([200, 200, 5, 5]), "1");
        assert_eq!(channels([0, 0, 640, 480]), "1");
    }
}
