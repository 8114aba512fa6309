//! Whether a case has come to cost more than its own history and noise allow.
//!
//! Noise only ever adds, so of several attempts the cheapest counts.

use framelab_model::{Cost, CostChange, CostKind, CostLimits, Slowdown};

/// So many earlier results make a case's history.
pub const HISTORY: usize = 10;
/// With fewer, nothing is known of its noise.
const MIN_FOR_NOISE: usize = 5;
/// Noise reaches so many interquartile ranges past the upper quartile.
const FENCE: f64 = 3.0;
/// The least rise that is worth a note.
const NOTE_FACTOR: f64 = 1.3;
/// As a share of the rise that is news.
const NOTE_SHARE: f64 = 0.2;
/// Two paces that are closer than this are one machine's, measured twice.
const SAME_PACE: f64 = 1.25;
const SLOWDOWN_FACTOR: f64 = 1.25;
const SLOWDOWN_CASES: usize = 10;

/// One attempt's cost.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Measured {
    pub cost: Cost,
    /// That of the baseline's build, played just before it.
    pub turn: Option<Cost>,
}

impl Measured {
    pub const fn new(cost: Cost, turn: Option<Cost>) -> Self {
        Self { cost, turn }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rises {
    pub news: Vec<CostChange>,
    /// Smaller ones that stand out from the noise, in more than one attempt.
    pub notes: Vec<CostChange>,
    /// Whether another attempt could make a note.
    pub is_unsure: bool,
}

/// `history` has the attempts of each earlier result, nearest first, since the case last changed.
pub fn judge(attempts: &[Measured], history: &[Vec<Cost>], limits: &CostLimits) -> Rises {
    let mut rises = Rises::default();
    let kinds = [
        (CostKind::Cpu, limits.cpu_factor, limits.cpu_millis),
        (CostKind::Memory, limits.memory_factor, limits.memory_bytes),
    ];
    for (kind, factor, more) in kinds.into_iter().filter(|_| limits.judged) {
        let found = in_turns(kind, attempts).or_else(|| {
            let each = attempts
                .iter()
                .filter_map(|it| against_history(kind, &it.cost, history));
            each.min_by(|(one, _), (other, _)| one.factor().total_cmp(&other.factor()))
        });
        let Some((change, fence)) = found.filter(|(it, fence)| Some(it.new as f64) > *fence) else {
            continue;
        };
        let exceeds = |factor, more| {
            change.factor() >= factor && change.new.saturating_sub(change.old) as f64 >= more
        };
        if exceeds(factor, more as f64) {
            rises.news.push(change);
        } else if (fence.is_some() || change.in_turns)
            && exceeds(NOTE_FACTOR, more as f64 * NOTE_SHARE)
        {
            rises.is_unsure |= attempts.len() == 1;
            rises.notes.extend((attempts.len() > 1).then_some(change));
        }
    }
    rises
}

fn amount(kind: CostKind, cost: &Cost) -> u64 {
    match kind {
        CostKind::Cpu => cost.cpu_millis.into(),
        _ => cost.peak_bytes,
    }
}

/// The same machine at the same time says more than any history.
fn in_turns(kind: CostKind, attempts: &[Measured]) -> Option<(CostChange, Option<f64>)> {
    let pairs = attempts
        .iter()
        .filter_map(|it| Some((it.turn.as_ref()?, &it.cost)));
    let old = pairs.clone().map(|(old, _)| amount(kind, old)).min()?;
    let new = pairs.map(|(_, new)| amount(kind, new)).min()?;
    Some((CostChange::new(kind, old, new, true), None))
}

/// An earlier amount as the machine of `now` would have had it. None if the two cannot be compared.
fn as_here(kind: CostKind, then: &Cost, now: &Cost) -> Option<f64> {
    let mut scale = 1.0;
    if kind == CostKind::Cpu {
        if then.seeded && !now.seeded {
            return None;
        }
        let paces = f64::from(now.pace_micros) / f64::from(then.pace_micros);
        if paces.is_normal() && paces.max(1.0 / paces) > SAME_PACE {
            scale = paces;
        }
    }
    Some(amount(kind, then) as f64 * scale)
}

/// Also gives how far noise reaches, where that is known.
fn against_history(
    kind: CostKind,
    now: &Cost,
    history: &[Vec<Cost>],
) -> Option<(CostChange, Option<f64>)> {
    let least = |attempts: &Vec<Cost>| {
        attempts
            .iter()
            .filter_map(|it| as_here(kind, it, now))
            .reduce(f64::min)
    };
    let mut earlier: Vec<f64> = history.iter().filter_map(least).take(HISTORY).collect();
    // A gain is not news, so the history does not start again there. It holds once it has come twice.
    let lately = earlier.iter().take(2).copied().reduce(f64::max)?;
    let since_gain = earlier
        .iter()
        .take_while(|&&it| it < lately * NOTE_FACTOR * NOTE_FACTOR)
        .count();
    earlier.truncate(since_gain.max(1));
    earlier.sort_by(f64::total_cmp);
    let quarter = |quarters: usize| earlier[(earlier.len() - 1) * quarters / 4];
    let fence =
        (earlier.len() >= MIN_FOR_NOISE).then(|| quarter(3) + FENCE * (quarter(3) - quarter(1)));
    Some((
        CostChange::new(kind, quarter(2) as u64, amount(kind, now), false),
        fence,
    ))
}

/// Whether some attempts are nearer to the cost before each rise than to the one after, which `then` had.
pub fn is_undone(rises: &[CostChange], then: &[Measured], now: &[Measured]) -> bool {
    let pairs = || {
        then.last()
            .into_iter()
            .flat_map(|then| now.iter().map(move |now| (&then.cost, &now.cost)))
    };
    rises.iter().all(|rise| {
        pairs().any(|(then, now)| {
            as_here(rise.kind, then, now)
                .is_some_and(|high| amount(rise.kind, now) as f64 * rise.factor().sqrt() < high)
        })
    })
}

/// From the old and the new cost of each case that is `same`, on two different builds.
pub fn slowdown<'a>(cases: impl IntoIterator<Item = (&'a Cost, &'a Cost)>) -> Option<Slowdown> {
    let factor = |(old, new): (&Cost, &Cost)| {
        let old = as_here(CostKind::Cpu, old, new).filter(|&millis| millis >= 20.0)?;
        Some(f64::from(new.cpu_millis) / old)
    };
    let mut factors: Vec<f64> = cases.into_iter().filter_map(factor).collect();
    factors.sort_by(f64::total_cmp);
    let slower = factors.iter().filter(|&&it| it > 1.05).count();
    let median = *factors.get(factors.len() / 2)?;
    let mut found = Slowdown::default();
    found.percent = ((median - 1.0) * 100.0).round() as u32;
    (found.slower, found.cases) = (slower as u64, factors.len() as u64);
    (factors.len() >= SLOWDOWN_CASES
        && median >= SLOWDOWN_FACTOR
        && slower * 10 >= factors.len() * 9)
        .then_some(found)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cpu(millis: u32) -> Cost {
        let mut cost = Cost::default();
        (cost.cpu_millis, cost.pace_micros) = (millis, 1000);
        cost
    }

    /// The old amounts of the news and of the notes.
    fn found(attempts: &[Cost], history: &[Cost]) -> (Vec<u64>, Vec<u64>) {
        let attempts: Vec<_> = attempts
            .iter()
            .map(|it| Measured::new(it.clone(), None))
            .collect();
        let history: Vec<_> = history.iter().map(|it| vec![it.clone()]).collect();
        let rises = judge(&attempts, &history, &CostLimits::default());
        let olds = |all: Vec<CostChange>| all.iter().map(|it| it.old).collect();
        (olds(rises.news), olds(rises.notes))
    }

    #[test]
    fn news_needs_twice_as_much_and_half_a_second_more_in_every_attempt() {
        for (attempts, history, is_news) in [
            (&[2000][..], &[1000][..], true),
            (&[1999], &[1000], false),
            (&[599], &[100], false),
            (&[5000, 1100, 5000], &[1000], false),
            (&[5000], &[], false),
            // One slow result hides nothing, and a case that is all noise raises nothing.
            (&[2100], &[3000, 1000, 1000], true),
            (&[2100], &[1500, 600, 1000, 600, 1500], false),
            // A gain that is lost again.
            (&[3000], &[1000, 1000, 3000, 3000, 3000, 3000], true),
            (&[3000], &[1000, 3000, 3000, 3000, 3000, 3000], false),
        ] {
            let costs = |all: &[u32]| all.iter().copied().map(cpu).collect::<Vec<_>>();
            let (news, _) = found(&costs(attempts), &costs(history));
            assert_eq!(!news.is_empty(), is_news, "{attempts:?} after {history:?}");
        }
    }

    #[test]
    fn a_smaller_rise_is_a_note_once_it_is_sure() {
        let steady = [1000, 1010, 990, 1005, 1000].map(cpu);
        assert_eq!(
            found(&[cpu(1400), cpu(1400)], &steady),
            (vec![], vec![1000])
        );
        assert_eq!(found(&[cpu(1400)], &steady), (vec![], vec![]));
        assert_eq!(
            found(&[cpu(1400), cpu(1400)], &steady[..4]),
            (vec![], vec![])
        );
    }

    #[test]
    fn a_slower_worker_is_no_change_and_a_faster_one_hides_none() {
        let on = |millis, pace| {
            let mut cost = cpu(millis);
            cost.pace_micros = pace;
            cost
        };
        assert!(found(&[on(3000, 3000)], &[on(1000, 1000)]).0.is_empty());
        assert_eq!(found(&[on(3000, 1000)], &[on(3000, 3000)]).0, [1000]);
        assert_eq!(found(&[on(3000, 0)], &[on(1000, 0)]).0, [1000]);
    }

    #[test]
    fn writing_every_frame_is_not_held_against_a_play_that_was_spared_it() {
        let mut seeded = cpu(500);
        seeded.seeded = true;
        assert!(found(&[cpu(2000)], &[seeded]).0.is_empty());
    }

    #[test]
    fn turns_with_the_baselines_build_outweigh_the_history() {
        let news = |turn| {
            let attempts = [
                Measured::new(cpu(3000), None),
                Measured::new(cpu(3000), Some(cpu(turn))),
            ];
            judge(&attempts, &[vec![cpu(1000)]], &CostLimits::default()).news
        };
        assert_eq!(news(2900), []);
        assert_eq!(
            news(1200),
            [CostChange::new(CostKind::Cpu, 1200, 3000, true)]
        );
    }

    #[test]
    fn a_slowdown_needs_nearly_every_case() {
        let percent = |slower: usize, cases: usize| {
            let pairs: Vec<_> = (0..cases)
                .map(|at| (cpu(100), cpu(if at < slower { 140 } else { 100 })))
                .collect();
            slowdown(pairs.iter().map(|(old, new)| (old, new))).map(|it| it.percent)
        };
        assert_eq!(
            [percent(18, 20), percent(17, 20), percent(9, 9)],
            [Some(40), None, None]
        );
    }
}
