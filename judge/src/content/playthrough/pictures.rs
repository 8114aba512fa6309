//! A playthrough's pictures. Each is shown until the next, so two plays differ wherever they show
//! different pictures at the same moment. A run of such moments is one change.

use std::collections::BTreeSet;

use framelab_model::{ChangeKind, Digest, Extent, Frame, FrameChange, Moment};

use super::super::Comparer;
use super::super::pictures::unpaired;
use super::words;
use crate::moments::MAX_LISTED;

/// Once so many pairs have been measured and found to differ, other pictures are taken to differ
/// unmeasured, but where they would start a listed run. A play that has diverged would otherwise
/// cost a decoding for each of its pictures.
const MAX_MEASURED: usize = 24;

#[derive(Clone, Copy)]
pub(super) struct Shown<'a> {
    pub at: Moment,
    pub frame: &'a Frame,
    layer: usize,
}

/// A time in which the two plays show different pictures.
pub(super) struct Span {
    pub from: Moment,
    /// None if they never agree again.
    pub to: Option<Moment>,
    /// How many pictures the old and the new play present in it.
    pub presented: [usize; 2],
    /// Its first pair, under the name of its moment.
    pub change: FrameChange,
}

fn shown(frames: &[Frame], layer: usize) -> impl Iterator<Item = Shown<'_>> {
    frames.iter().map(move |frame| Shown {
        at: Moment::of_name(&frame.name).unwrap_or_default(),
        frame,
        layer,
    })
}

impl<'a> Comparer<'a, '_> {
    /// The nearest play's pictures, and past its end those of the plays that got further.
    fn old_pictures(&self, ends: &[u32]) -> Vec<Shown<'a>> {
        let (mut all, mut reached) = (Vec::<Shown<'a>>::new(), None);
        for (layer, (output, &end)) in self.old.iter().zip(ends).enumerate() {
            let mut own: Vec<_> = shown(&output.frames, layer).collect();
            if let Some(reached) = reached.filter(|&reached| end > reached) {
                let last = all.last().map_or(Moment::default(), |it| it.at);
                let mut start = Moment::at(reached).max(last);
                start.turn += u32::from(start == last && !all.is_empty());
                // What it was showing by then stands from there on.
                own.drain(..own.partition_point(|it| it.at <= start).saturating_sub(1));
                own.iter_mut().for_each(|it| it.at = it.at.max(start));
            }
            if reached.is_none_or(|reached| end > reached) {
                all.extend(own);
                reached = Some(end);
            }
        }
        all
    }

    pub(super) fn compare_shown(&mut self, ends: &[u32], end: u32) {
        let old_end = ends.iter().copied().max().unwrap_or(0);
        let limit = end.min(old_end);
        let sides = [
            self.old_pictures(ends),
            shown(&self.new.frames, 0).collect(),
        ];
        let edges = self
            .rules
            .threshold
            .time_masks
            .iter()
            .flat_map(|it| [it.from, it.to]);
        let mut moments: BTreeSet<Moment> = edges.map(Moment::at).collect();
        moments.extend(sides.iter().flatten().map(|it| it.at));
        // In its last millisecond, a play that ends first may not have presented all that it would.
        let are_whole = end == old_end
            && [self.old[0], self.new]
                .iter()
                .all(|it| it.extent() != Extent::Cut);
        let has =
            |side: &Vec<Shown<'_>>, at: &Moment| side.binary_search_by_key(at, |it| it.at).is_ok();
        moments.retain(|at| {
            at.millis < limit
                || at.millis == limit && (are_whole || sides.iter().all(|side| has(side, at)))
        });

        let (mut spans, mut pairs, mut passed) = (Vec::<Span>::new(), Vec::new(), [0; 2]);
        let next_moments = moments.iter().skip(1).map(|it| it.millis).chain([limit]);
        for (&at, until) in moments.iter().zip(next_moments) {
            let before = passed;
            for (side, passed) in sides.iter().zip(&mut passed) {
                *passed += side[*passed..].iter().take_while(|it| it.at <= at).count();
            }
            let [was, is] =
                [0, 1].map(|side| passed[side].checked_sub(1).map(|it| sides[side][it]));
            let is_in_span = spans.last().is_some_and(|span| span.to.is_none());
            let is_measured = pairs.len() < MAX_MEASURED || !is_in_span && spans.len() < MAX_LISTED;
            let change = self.compare_moment(was, is, at.millis..until, is_measured);
            let open = spans.last_mut().filter(|_| is_in_span);
            let Some(change) = change else {
                open.into_iter().for_each(|span| span.to = Some(at));
                continue;
            };
            pairs.push((was.map_or(0, |it| it.layer), at, change.old, change.new));
            let presented = [0, 1].map(|side| passed[side] - before[side]);
            match open {
                Some(span) => {
                    span.presented = [0, 1].map(|side| span.presented[side] + presented[side])
                }
                None => spans.push(Span {
                    from: at,
                    to: None,
                    presented,
                    change: FrameChange {
                        frame: at.to_string(),
                        ..change
                    },
                }),
            }
        }
        let Some(&(layer, first, ..)) = pairs.first() else {
            return;
        };
        let ends: Vec<_> = spans.iter().map(|span| span.to).collect();
        self.count(layer, Digest::of_json(&(pairs, ends)));
        for (track, explanation) in words::pictures(&sides, &spans) {
            self.tell(first.millis, track, explanation);
        }
        let listed = spans.into_iter().take(MAX_LISTED).map(|span| span.change);
        self.found.frames.extend(listed);
    }

    fn compare_moment(
        &mut self,
        was: Option<Shown<'_>>,
        is: Option<Shown<'_>>,
        millis: std::ops::Range<u32>,
        may_measure: bool,
    ) -> Option<FrameChange> {
        let threshold = self.rules.threshold.during(millis)?;
        match (was, is) {
            (None, None) => None,
            (None, Some(is)) => Some(unpaired(is.frame, ChangeKind::Added)),
            (Some(was), None) => Some(unpaired(was.frame, ChangeKind::Missing)),
            (Some(was), Some(is)) if may_measure => {
                self.compare_frames(was.layer, was.frame, is.frame, &threshold)
            }
            (Some(was), Some(is)) => (was.frame.kept != is.frame.kept).then(|| FrameChange {
                old: Some(was.frame.kept),
                ..unpaired(is.frame, ChangeKind::Pixels)
            }),
        }
    }
}
