//! Taking from an input all that a fault does not need.

use std::time::Instant;

use framelab_input::{Line, When};
use framelab_targets::SCRIPT_TAIL_MILLIS;

use super::attempt::Input;
use crate::Result;

const MAX_PLAYS: u32 = 200;
/// When the waits are taken out, this is left between two events.
const GAP_MILLIS: u32 = 1000;

/// `shows` plays an input, and gives the time at which the fault comes, if it does. The input that
/// is given back ends at that time. Past the deadline, it is as short as it has got.
pub(super) fn shrink(
    input: Input,
    deadline: Instant,
    mut shows: impl FnMut(&Input) -> Result<Option<u32>>,
) -> Result<Input> {
    let (mut best, mut plays) = (input, 0);
    let mut attempt = |best: &mut Input, lines: Vec<Line>, millis: u32| -> Result<bool> {
        plays += 1;
        if plays > MAX_PLAYS || Instant::now() > deadline {
            return Ok(false);
        }
        let input = Input::new(lines, millis + SCRIPT_TAIL_MILLIS);
        Ok(shows(&input)?
            .inspect(|&at| *best = input.until(at))
            .is_some())
    };
    // The cause is mostly near the end, so the earliest lines are the first to go.
    let mut size = best.lines.len();
    while size > 0 {
        let (mut start, count) = (0, best.lines.len());
        while start < best.lines.len() {
            let (mut lines, millis) = (best.lines.to_vec(), best.millis);
            lines.drain(start..(start + size).min(lines.len()));
            if !attempt(&mut best, lines, millis)? {
                start += size;
            }
        }
        if size > 1 || best.lines.len() == count {
            size = size.min(best.lines.len()).div_ceil(2) * usize::from(size > 1);
        }
    }
    for place in 0..best.lines.len() {
        let time = |place: usize| best.lines.get(place).and_then(|line| line.when.millis());
        let soonest = place.checked_sub(1).and_then(time).unwrap_or(0) + GAP_MILLIS;
        let Some(saved @ 1..) = time(place).map(|at| at.saturating_sub(soonest)) else {
            continue;
        };
        let (mut lines, millis) = (best.lines.to_vec(), best.millis - saved);
        for line in &mut lines[place..] {
            line.when = line
                .when
                .millis()
                .map_or(line.when, |at| When::Millis(at - saved));
        }
        attempt(&mut best, lines, millis)?;
    }
    Ok(best)
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use framelab_input::Command;

    use super::*;

    #[test]
    fn only_the_events_that_matter_are_left_in_their_order() {
        for seed in 0..50 {
            let mut random = fastrand::Rng::with_seed(seed);
            let lines = (0..300)
                .map(|number| Line::at(5000 + number as u32 * 2000, Command::Wheel(number)));
            let mut needed = random.choose_multiple(0..300, seed as usize % 4);
            needed.sort_unstable();
            let needed: Vec<_> = needed.into_iter().map(Command::Wheel).collect();
            let shows = |input: &Input| {
                let found: Vec<_> = input
                    .lines
                    .iter()
                    .filter(|it| needed.contains(&it.command))
                    .collect();
                let at = found
                    .last()
                    .and_then(|line| line.when.millis())
                    .unwrap_or(0);
                Ok((found.len() == needed.len()).then_some(at + 80))
            };
            let deadline = Instant::now() + Duration::from_secs(3600);
            let short = shrink(Input::new(lines.collect(), 700_000), deadline, shows).unwrap();
            let left: Vec<_> = short
                .lines
                .iter()
                .map(|line| line.command.clone())
                .collect();
            assert_eq!(
                (short.millis, left),
                (needed.len() as u32 * 1000 + 80, needed)
            );
        }
    }
}
