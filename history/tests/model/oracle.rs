//! What must be news, worked out from the plays alone, by looking through all the ancestors.

use std::collections::HashMap;

use framelab_model::{Decision, Verdict};

use crate::history::{End, History, Play};
use crate::player::Seen;

/// A play as far as the mask lets anyone see it: its pictures and its lines.
#[derive(Debug, Clone, PartialEq)]
struct Shown {
    end: End,
    is_complete: bool,
    tracks: [Vec<u8>; 2],
}

/// Each place at which a play differs from what was last known there: track, position and value.
type Differences = Vec<(usize, usize, u8)>;

struct Oracle<'a> {
    history: &'a History,
    seen: &'a [Seen],
}

pub fn check(history: &History, seen: &[Seen]) -> Result<(), String> {
    let oracle = Oracle { history, seen };
    let mut covered = HashMap::new();
    for (at, seen) in seen.iter().enumerate() {
        if let Some((news, why)) = oracle.news(at)
            && (seen.news != news || seen.in_doubt)
        {
            return Err(format!("{at} is {seen:?}, but {why}"));
        }
        let Some(change) = seen.change else {
            continue;
        };
        let first = *covered.entry(change).or_insert(at);
        if !oracle.show_the_same(first, at) {
            return Err(format!("{first} and {at} differ, and share an approval"));
        }
        if history.commits[at].ancestors.contains(&first) && !oracle.is_rejected_flake(first) {
            return Err(format!(
                "{at} makes the change of {first} again, under its old review"
            ));
        }
    }
    Ok(())
}

impl Oracle<'_> {
    fn shown(&self, play: &Play) -> Shown {
        let seen =
            |&[masked, plain]: &[u8; 2]| plain * 2 + masked * u8::from(!self.history.is_masked);
        Shown {
            end: play.end,
            is_complete: play.is_complete(),
            tracks: [play.pictures.iter().map(seen).collect(), play.lines.clone()],
        }
    }

    fn plays(&self, at: usize) -> Vec<Shown> {
        self.history.commits[at]
            .attempts
            .iter()
            .map(|it| self.shown(it))
            .collect()
    }

    fn is_rejected_flake(&self, at: usize) -> bool {
        let seen = &self.seen[at];
        seen.verdict == Some(Verdict::Flaky) && seen.decision == Some(Decision::Rejected)
    }

    /// The ancestors that ran the case and count, back to the last complete play.
    fn earlier(&self, at: usize) -> Vec<usize> {
        let ran = |it: &usize| !self.plays(*it).is_empty() && !self.is_rejected_flake(*it);
        let mut earlier: Vec<usize> = self.history.commits[at]
            .ancestors
            .iter()
            .copied()
            .filter(ran)
            .collect();
        let complete = earlier
            .iter()
            .position(|&it| self.plays(it).iter().any(|play| play.is_complete));
        earlier.truncate(complete.map_or(usize::MAX, |last| last + 1));
        earlier
    }

    /// Whether a commit has news, and why. None where flakes leave it open.
    fn news(&self, at: usize) -> Option<(bool, &'static str)> {
        let (plays, earlier) = (self.plays(at), self.earlier(at));
        let ancestors = &self.history.commits[at].ancestors;
        if plays.is_empty() {
            let had_it = ancestors
                .first()
                .is_some_and(|&it| !self.plays(it).is_empty());
            return Some((had_it, "only a case that the parent had is removed"));
        }
        let counted = ancestors.iter().filter(|&&it| !self.is_rejected_flake(it));
        let mut known = counted.flat_map(|&it| self.plays(it));
        if let [one, other] = &plays[..] {
            let known: Vec<Shown> = known.collect();
            let is_unseen = |it: &Shown| it.end != End::Hang && !known.contains(it);
            let is_new_flake = one != other && (is_unseen(one) || is_unseen(other));
            return is_new_flake.then_some((true, "its attempts disagree in a new way"));
        }
        let play = &plays[0];
        let is_flake = |it: &usize| self.plays(*it).len() > 1 && !self.is_rejected_flake(*it);
        if earlier.iter().any(is_flake) {
            let is_repeat = !is_flake(&earlier[0]) && self.plays(earlier[0])[0] == *play;
            // A merge is also held to what its other side reached.
            let is_merge = self.earlier(earlier[0]) != earlier[1..] && !play.is_complete;
            return (is_repeat && !is_merge).then_some((false, "it does just what it did before"));
        }
        let (news, why) = self.steady_news(play, &earlier);
        // A variant of an older flake may still be known.
        let may_be_known = ancestors.iter().any(is_flake)
            && known.any(|it| it == *play || it.end == End::Hang && play.end == End::Hang);
        (!news || !may_be_known).then_some((news, why))
    }

    fn steady_news(&self, play: &Shown, earlier: &[usize]) -> (bool, &'static str) {
        let Some(nearest) = earlier.first().map(|&it| self.plays(it).remove(0)) else {
            return (play.end != End::Ok, "only a failure is news in a new case");
        };
        let before = self.evidence(earlier);
        let last = before.last().unwrap();
        let has_new_error =
            play.end == End::Failed && before.iter().all(|it| it.end != End::Failed);
        if has_new_error || play.end != nearest.end && !play.is_complete {
            return (true, "it fails in a new way");
        }
        if play.is_complete && last.is_complete {
            return (
                play.tracks != last.tracks,
                "complete plays are held to each other",
            );
        }
        if !self.differences(play, earlier).is_empty() {
            return (true, "it differs from the nearest play that got so far");
        }
        let longest = |plays: &[Shown], track: usize| {
            plays.iter().map(|it| it.tracks[track].len()).max().unwrap()
        };
        let news = earlier.iter().position(|&it| self.seen[it].news);
        let recent = self.evidence(&earlier[..news.map_or(earlier.len(), |last| last + 1)]);
        let mut lengths = play.tracks.iter().map(Vec::len).enumerate();
        match play.end {
            End::Ok | End::Failed => (
                lengths.any(|(track, length)| length < longest(&before, track)),
                "a first complete play owes all that was reached",
            ),
            End::GaveUp | End::Crash => (
                play.tracks != nearest.tracks,
                "a known failure is quiet until it moves",
            ),
            End::Hang => (
                lengths.any(|(track, length)| length * 2 < longest(&recent, track)),
                "a known hang is quiet unless it gets less than half as far",
            ),
        }
    }

    /// The earlier plays, less the unfinished ones from before an approved hang.
    fn evidence(&self, earlier: &[usize]) -> Vec<Shown> {
        let (mut plays, mut is_settled) = (Vec::new(), false);
        for &at in earlier {
            let play = self.plays(at).remove(0);
            let settles =
                play.end == End::Hang && self.seen[at].decision == Some(Decision::Approved);
            if play.is_complete || !is_settled {
                plays.push(play);
            }
            is_settled |= settles;
        }
        plays
    }

    fn differences(&self, play: &Shown, earlier: &[usize]) -> Differences {
        let before = self.evidence(earlier);
        let mut found = Vec::new();
        for (track, values) in play.tracks.iter().enumerate() {
            for (place, value) in values.iter().enumerate() {
                let was = before.iter().find_map(|it| it.tracks[track].get(place));
                found.extend(
                    was.filter(|was| *was != value)
                        .map(|_| (track, place, *value)),
                );
            }
        }
        found
    }

    /// Whether all that was compared in one commit is what was compared in another.
    fn show_the_same(&self, one: usize, other: usize) -> bool {
        let covers = |ours: usize, theirs: usize| {
            let is_steady = |at| self.earlier(at).iter().all(|&it| self.plays(it).len() == 1);
            let is_like = |play: &Shown, it: &Shown| match (play.end, it.end) {
                (End::Hang, End::Hang)
                    if self.plays(ours).len() + self.plays(theirs).len() == 2
                        && is_steady(ours)
                        && is_steady(theirs) =>
                {
                    self.differences(play, &self.earlier(ours))
                        == self.differences(it, &self.earlier(theirs))
                }
                (End::Hang, End::Hang) => true,
                _ => play == it,
            };
            self.plays(ours)
                .iter()
                .all(|play| self.plays(theirs).iter().any(|it| is_like(play, it)))
        };
        covers(one, other) && covers(other, one)
    }
}
