//! Splitting cases into shards of about equal duration. As far as that allows, a game's cases stay
//! together, and with the games that the same worker played last.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use framelab_model::Digest;

const UNKNOWN_MILLIS: u64 = 1000;
/// A shard may have so many hundredths more than its share, to keep a game whole.
const SLACK_PERCENT: u64 = 5;

/// One case to place.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Load {
    /// How long it took when it was last run.
    pub millis: Option<u64>,
    /// Who ran it then.
    pub worker: Option<i64>,
    /// Its data, unless every worker has that.
    pub game: Option<Digest>,
    /// Whether no other worker can fetch that.
    pub stays_on_worker: bool,
}

/// Whose cases a shard is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Owner {
    Worker(i64),
    /// One that has games of its own, which have never been played.
    Holder,
    Nobody,
}

impl Load {
    fn owner(&self) -> Owner {
        match self.worker {
            Some(worker) => Owner::Worker(worker),
            None if self.stays_on_worker => Owner::Holder,
            None => Owner::Nobody,
        }
    }
}

/// The shard of each case, from 1.
pub fn split(loads: &[Load], shards: u32) -> Vec<u32> {
    let known = loads.iter().filter_map(|it| it.millis);
    let usual = known.clone().sum::<u64>().checked_div(known.count() as u64);
    let millis = |load: &Load| load.millis.or(usual).unwrap_or(UNKNOWN_MILLIS).max(1);
    let (mut of_owner, mut of_game) = (BTreeMap::new(), HashMap::new());
    for load in loads {
        *of_owner.entry(load.owner()).or_insert(0) += millis(load);
        *of_game.entry(load.game).or_insert(0) += millis(load);
    }
    let share = of_owner.values().sum::<u64>() / u64::from(shards.max(1));
    let slack = share * SLACK_PERCENT / 100;
    let holders = loads
        .iter()
        .filter(|it| it.stays_on_worker)
        .map(Load::owner)
        .collect();
    let mut bins = Bins::new(shards, share + slack, &of_owner, &holders);

    // A long case that came last would end the run late.
    let is_long = |load: &Load| millis(load) > slack;
    let mut order: Vec<usize> = (0..loads.len()).collect();
    order.sort_by_cached_key(|&at| {
        let load = &loads[at];
        let length = if is_long(load) { millis(load) } else { 0 };
        (
            Reverse((load.stays_on_worker, length, of_game[&load.game])),
            load.game,
        )
    });
    let (mut placed, mut left) = (vec![1; loads.len()], Vec::new());
    for at in order {
        let load = &loads[at];
        // A game that no shard has room for is dealt out.
        let stays_whole = !is_long(load) || of_game[&load.game] <= bins.room;
        match bins.of_owner(load, millis(load), stays_whole) {
            Some(bin) => placed[at] = bins.put(bin, load, millis(load)),
            None if is_long(load) => placed[at] = bins.put(bins.lightest(), load, millis(load)),
            None => left.push(at),
        }
    }
    for at in left {
        let load = &loads[at];
        let bin = bins
            .with_game(load, millis(load))
            .next()
            .unwrap_or_else(|| bins.lightest());
        placed[at] = bins.put(bin, load, millis(load));
    }
    placed
}

struct Bins {
    room: u64,
    owners: Vec<Owner>,
    millis: Vec<u64>,
    /// Each owner's shards, and all of them, by how much they have to do.
    by_owner: BTreeMap<Owner, BTreeSet<(u64, usize)>>,
    all: BTreeSet<(u64, usize)>,
    by_game: HashMap<Option<Digest>, BTreeSet<usize>>,
}

impl Bins {
    /// Gives each shard to the owner who would otherwise have most to do in one, but first one to
    /// each owner of games that cannot move.
    fn new(
        shards: u32,
        room: u64,
        totals: &BTreeMap<Owner, u64>,
        holders: &BTreeSet<Owner>,
    ) -> Self {
        let mut by_owner: BTreeMap<Owner, BTreeSet<_>> = BTreeMap::new();
        let mut owners = Vec::new();
        for bin in 0..shards as usize {
            let claim = |&(owner, total): &(&Owner, &u64)| {
                let has = by_owner.get(owner).map_or(0, BTreeSet::len) as u64;
                (
                    has == 0 && holders.contains(owner),
                    total / (2 * has + 1),
                    Reverse(*owner),
                )
            };
            let owner = totals
                .iter()
                .max_by_key(claim)
                .map_or(Owner::Nobody, |(owner, _)| *owner);
            by_owner.entry(owner).or_default().insert((0, bin));
            owners.push(owner);
        }
        Self {
            room,
            millis: vec![0; owners.len()],
            all: (0..owners.len()).map(|bin| (0, bin)).collect(),
            owners,
            by_owner,
            by_game: HashMap::new(),
        }
    }

    fn lightest(&self) -> usize {
        self.all.first().map_or(0, |&(_, bin)| bin)
    }

    /// The shards that have a case's game, and room for the case.
    fn with_game(&self, load: &Load, millis: u64) -> impl Iterator<Item = usize> {
        let bins = self.by_game.get(&load.game).into_iter().flatten().copied();
        bins.filter(move |&bin| self.millis[bin] + millis <= self.room)
    }

    fn of_owner(&self, load: &Load, millis: u64, stays_whole: bool) -> Option<usize> {
        let &(least, lightest) = self.by_owner.get(&load.owner())?.first()?;
        let fits = load.stays_on_worker || least == 0 || least + millis <= self.room;
        let mut with_game = self.with_game(load, millis);
        with_game
            .find(|&bin| stays_whole && self.owners[bin] == load.owner())
            .or(fits.then_some(lightest))
    }

    /// Gives the shard's number.
    fn put(&mut self, bin: usize, load: &Load, millis: u64) -> u32 {
        let before = self.millis[bin];
        self.millis[bin] += millis;
        for sorted in [
            &mut self.all,
            self.by_owner.entry(self.owners[bin]).or_default(),
        ] {
            sorted.remove(&(before, bin));
            sorted.insert((before + millis, bin));
        }
        self.by_game.entry(load.game).or_default().insert(bin);
        bin as u32 + 1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn timed(millis: Option<u64>) -> Load {
        Load {
            millis,
            ..Load::default()
        }
    }

    /// 70 games of 5 to 300 cases, as upstream has.
    fn games() -> Vec<Load> {
        let cases = |game: u64| {
            (0..5 + game * 97 % 296).map(move |case| Load {
                game: Some(Digest::of(game.to_le_bytes())),
                ..timed(Some(400 + (game * 31 + case * 577) % 2000))
            })
        };
        (0..70).flat_map(cases).collect()
    }

    fn totals(loads: &[Load], placed: &[u32]) -> BTreeMap<u32, u64> {
        let mut totals = BTreeMap::new();
        for (load, &shard) in loads.iter().zip(placed) {
            *totals.entry(shard).or_insert(0) += load.millis.unwrap();
        }
        totals
    }

    fn copies(loads: &[Load], placed: &[u32]) -> usize {
        loads
            .iter()
            .map(|it| it.game)
            .zip(placed)
            .collect::<BTreeSet<_>>()
            .len()
    }

    #[test]
    fn one_long_case_gets_a_shard_to_itself() {
        let loads = [10, 10, 40, 10, 10].map(Some).map(timed);
        assert_eq!(split(&loads, 2), [2, 2, 1, 2, 2]);
    }

    #[test]
    fn cases_never_timed_are_dealt_out_evenly() {
        assert_eq!(split(&[None; 5].map(timed), 3), [1, 2, 3, 1, 2]);
    }

    #[test]
    fn games_stay_whole_and_with_their_workers_while_the_shards_stay_even() {
        let mut loads = games();
        let first = split(&loads, 8);
        assert!(copies(&loads, &first) < 70 + 8);
        for (load, &shard) in loads.iter_mut().zip(&first) {
            load.worker = Some(shard.into());
        }
        let again = split(&loads, 8);
        assert_eq!(first.iter().zip(&again).collect::<BTreeSet<_>>().len(), 8);
        // A ninth worker gets a share of its own.
        for shards in [8, 9, 3] {
            let totals = totals(&loads, &split(&loads, shards));
            let share = totals.values().sum::<u64>() / u64::from(shards);
            assert_eq!(totals.len(), shards as usize);
            assert!(
                totals.values().all(|&it| it <= share * 106 / 100),
                "{totals:?}"
            );
        }
    }

    #[test]
    fn games_that_stay_on_two_workers_never_share_a_shard() {
        let mut loads = games();
        for (at, load) in loads.iter_mut().enumerate() {
            (load.worker, load.stays_on_worker) = match at {
                0..5 => (Some(1), true),
                5..107 => (Some(2), true),
                _ => (Some(3), false),
            };
        }
        let placed = split(&loads, 3);
        let of = |cases: &[u32]| cases.iter().copied().collect::<BTreeSet<_>>();
        assert!(of(&placed[..5]).is_disjoint(&of(&placed[5..107])));
    }
}
