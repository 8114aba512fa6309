//! A case's frames beside its baseline's, with repeats folded.

use std::collections::{BTreeMap, HashMap, HashSet};

use framelab_model::{ChangeKind, Digest, Frame, FrameChange, Moment, Output, Rect};
use serde::Serialize;
use utoipa::ToSchema;

/// Frames in a row that show the same pair of pictures.
#[derive(Debug, Clone, PartialEq, Serialize, ToSchema)]
pub(crate) struct Step {
    /// Their names, in playing order.
    pub frames: Vec<String>,
    /// None where that side has no such frame.
    pub old: Option<Digest>,
    pub new: Option<Digest>,
    /// None where the judge found no change. Of a playthrough, it lists only the first pair of
    /// each run that differs.
    pub kind: Option<ChangeKind>,
    pub pixels: u64,
    pub regions: Vec<Rect>,
    /// Whether the engine drew something a little different from `new`, within the threshold.
    pub stands_in: bool,
}

impl Step {
    pub fn holds(&self, frame: &str) -> bool {
        self.frames.iter().any(|name| name == frame)
    }
}

/// The steps of two outputs.
pub(crate) fn of(old: Option<&Output>, new: Option<&Output>, changes: &[FrameChange]) -> Vec<Step> {
    let frames = [old, new].map(|side| side.map_or(&[][..], |it| &it.frames));
    let ends =
        [old, new].map(|side| side.map_or(Some(0), |it| Some(it.recording().timeline?.millis)));
    match ends {
        [Some(old_end), Some(new_end)] => {
            fold(pair_by_moment(frames, [old_end, new_end], changes), changes)
        }
        _ => fold(pair(frames[0], frames[1]), changes),
    }
}

fn fold(pairs: Vec<Pair<'_>>, changes: &[FrameChange]) -> Vec<Step> {
    let changes: HashMap<_, _> = changes.iter().map(|c| (c.frame.as_str(), c)).collect();
    let mut steps: Vec<Step> = Vec::new();
    for (name, old, new) in pairs {
        let change = changes.get(name);
        let mut step = Step {
            frames: Vec::new(),
            old: old.map(|frame| frame.kept),
            new: new.map(|frame| frame.kept),
            kind: change.map(|change| change.kind),
            pixels: change.map_or(0, |change| change.pixels),
            regions: change.map(|c| c.regions.clone()).unwrap_or_default(),
            stands_in: new.is_some_and(|frame| frame.seen != frame.kept),
        };
        // A judgement may rest on other pictures than the kept ones, where the lab has them.
        if let Some(change) = change {
            (step.old, step.new) = (change.old, change.new);
            step.stands_in &= step.new != new.map(|frame| frame.seen);
        }
        let look = |step: &Step| (step.old, step.new, step.kind, step.stands_in);
        match steps.last_mut() {
            Some(last) if look(last) == look(&step) => last.frames.push(name.to_owned()),
            _ => {
                step.frames.push(name.to_owned());
                steps.push(step);
            }
        }
    }
    steps
}

type Pair<'a> = (&'a str, Option<&'a Frame>, Option<&'a Frame>);

/// What two playthroughs show at each moment at which either presents a picture.
fn pair_by_moment<'a>(
    sides: [&'a [Frame]; 2],
    ends: [u32; 2],
    changes: &'a [FrameChange],
) -> Vec<Pair<'a>> {
    let mut moments = BTreeMap::new();
    let listed = changes.iter().map(|it| (&it.frame, None));
    let presented = (0..2).flat_map(|side| {
        sides[side]
            .iter()
            .map(move |it| (&it.name, Some((side, it))))
    });
    for (name, frame) in listed.chain(presented) {
        let at = Moment::of_name(name).unwrap_or_default();
        moments
            .entry(at)
            .or_insert((name, Vec::new()))
            .1
            .extend(frame);
    }
    let (mut pairs, mut shown) = (Vec::new(), [None; 2]);
    for (at, (name, frames)) in moments {
        frames
            .into_iter()
            .for_each(|(side, frame)| shown[side] = Some(frame));
        let [old, new] = [0, 1].map(|side| shown[side].filter(|_| at.millis <= ends[side]));
        pairs.push((name.as_str(), old, new));
    }
    pairs
}

/// Pairs frames by name. One that only the baseline has follows the frame that it followed there.
fn pair<'a>(old: &'a [Frame], new: &'a [Frame]) -> Vec<Pair<'a>> {
    let in_new: HashSet<_> = new.iter().map(|frame| frame.name.as_str()).collect();
    let places: HashMap<_, _> = old.iter().zip(0..).map(|(f, at)| (&f.name, at)).collect();
    let missing_from = |at: usize| {
        let lost = old[at..].iter();
        lost.take_while(|frame| !in_new.contains(frame.name.as_str()))
            .map(|frame| (frame.name.as_str(), Some(frame), None))
    };
    let mut pairs: Vec<Pair> = missing_from(0).collect();
    for frame in new {
        let place = places.get(&frame.name).copied();
        pairs.push((&frame.name, place.map(|at| &old[at]), Some(frame)));
        pairs.extend(place.into_iter().flat_map(|at| missing_from(at + 1)));
    }
    pairs
}

#[cfg(test)]
mod tests {
    use super::*;

    fn frames(text: &str) -> Vec<Frame> {
        let frame = |word: &str| Frame::exact(&word[..1], Digest::of(&word[1..]));
        text.split_whitespace().map(frame).collect()
    }

    fn names(old: &str, new: &str) -> Vec<String> {
        let steps = fold(pair(&frames(old), &frames(new)), &[]);
        steps.iter().map(|step| step.frames.concat()).collect()
    }

    #[test]
    fn a_step_ends_when_either_side_moves_on() {
        assert_eq!(names("1a 2a 3a 4b 5b", "1a 2a 3c 4c 5c"), ["12", "3", "45"]);
    }

    #[test]
    fn frames_of_one_side_keep_their_places() {
        assert_eq!(
            names("1a 2b 3c 4d", "2b 4d 5d 6d"),
            ["1", "2", "3", "4", "56"]
        );
        assert_eq!(names("1a 2a", ""), ["12"]);
        assert!(names("", "").is_empty());
    }
}
