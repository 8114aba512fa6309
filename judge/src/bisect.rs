//! The search for the first commit that made a change, in a history that may have merges.

/// The commits after a good one, up to a bad one, by their places in a list where each comes
/// after its parents. The last is the bad one.
#[derive(Debug, Clone)]
pub struct Search {
    /// For each commit, itself and its ancestors.
    ancestors: Vec<Bits>,
    /// The commits that may still be the first.
    suspects: Bits,
    /// The oldest commit that is taken to be bad. All suspects lead to it.
    bad: usize,
    skipped: Bits,
}

#[derive(Debug, Clone)]
struct Bits(Vec<u64>);

impl Bits {
    fn none(length: usize) -> Self {
        Self(vec![0; length.div_ceil(64)])
    }

    fn has(&self, index: usize) -> bool {
        self.0[index / 64] >> (index % 64) & 1 == 1
    }

    fn add(&mut self, index: usize) {
        self.0[index / 64] |= 1 << (index % 64);
    }

    fn combine(&mut self, other: &Self, how: impl Fn(u64, u64) -> u64) {
        for (ours, theirs) in self.0.iter_mut().zip(&other.0) {
            *ours = how(*ours, *theirs);
        }
    }

    fn count_shared(&self, other: &Self) -> u32 {
        self.0
            .iter()
            .zip(&other.0)
            .map(|(ours, theirs)| (ours & theirs).count_ones())
            .sum()
    }
}

impl Search {
    /// `parents` lists, for each of at least one commit, those of its parents that are in the list.
    pub fn new(parents: &[Vec<usize>]) -> Self {
        let mut ancestors: Vec<Bits> = Vec::with_capacity(parents.len());
        for (commit, its_parents) in parents.iter().enumerate() {
            let mut bits = Bits::none(parents.len());
            bits.add(commit);
            for parent in its_parents
                .iter()
                .filter_map(|&parent| ancestors.get(parent))
            {
                bits.combine(parent, |ours, theirs| ours | theirs);
            }
            ancestors.push(bits);
        }
        let bad = parents.len() - 1;
        Self {
            suspects: ancestors[bad].clone(),
            skipped: Bits::none(parents.len()),
            ancestors,
            bad,
        }
    }

    /// The commits that may be the first bad one, oldest first.
    pub fn suspects(&self) -> Vec<usize> {
        (0..=self.bad)
            .filter(|&commit| self.suspects.has(commit))
            .collect()
    }

    /// Of the suspects that `is_eligible`, the one whose test tells most, whichever way it goes.
    pub fn next(&self, is_eligible: impl Fn(usize) -> bool) -> Option<usize> {
        let mut testable = self.suspects.clone();
        testable.combine(&self.skipped, |suspects, skipped| suspects & !skipped);
        let total = testable.count_shared(&testable);
        let candidates =
            (0..self.bad).filter(|&commit| testable.has(commit) && is_eligible(commit));
        // Of equals this takes the later, so that the way to the bad end, which then has to be
        // tested itself, is the shortest.
        candidates.max_by_key(|&commit| {
            let if_bad = self.ancestors[commit].count_shared(&testable);
            if_bad.min(total - if_bad)
        })
    }

    pub fn mark_good(&mut self, commit: usize) {
        self.suspects
            .combine(&self.ancestors[commit], |suspects, cleared| {
                suspects & !cleared
            });
    }

    pub fn mark_bad(&mut self, commit: usize) {
        self.suspects
            .combine(&self.ancestors[commit], |suspects, before| {
                suspects & before
            });
        self.bad = commit;
    }

    /// The commit cannot be tested. It stays a suspect until its neighbours clear it.
    pub fn skip(&mut self, commit: usize) {
        self.skipped.add(commit);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The suspects that are left, and how many commits were tried.
    fn search(parents: &[Vec<usize>], guilty: usize, broken: Option<usize>) -> (Vec<usize>, usize) {
        let (mut search, mut tried) = (Search::new(parents), 0);
        while let Some(commit) = search.next(|_| true) {
            tried += 1;
            if Some(commit) == broken {
                search.skip(commit);
            } else if search.ancestors[commit].has(guilty) {
                search.mark_bad(commit);
            } else {
                search.mark_good(commit);
            }
        }
        (search.suspects(), tried)
    }

    #[test]
    fn sixty_four_commits_take_eight_builds_wherever_the_two_faults_are() {
        let line: Vec<Vec<usize>> = (0..63_usize)
            .map(|commit| Vec::from_iter(commit.checked_sub(1)))
            .collect();
        for guilty in 0..63 {
            for broken in 0..62 {
                let (suspects, tried) = search(&line, guilty, Some(broken));
                let expected = if guilty == broken || guilty == broken + 1 {
                    vec![broken, broken + 1]
                } else {
                    vec![guilty]
                };
                // The good end is built too, and the bad end if no other commit was bad.
                let builds = tried + 1 + usize::from(suspects.contains(&62));
                assert!(
                    suspects == expected && builds <= 8,
                    "{guilty}, {broken}: {suspects:?} in {builds}"
                );
            }
        }
    }

    #[test]
    fn a_commit_on_either_side_of_a_merge_is_found() {
        let history = [
            vec![],
            vec![0],
            vec![1],
            vec![],
            vec![3],
            vec![4],
            vec![2, 5],
            vec![6],
        ];
        for guilty in 0..history.len() {
            assert_eq!(search(&history, guilty, None).0, [guilty]);
        }
    }
}
