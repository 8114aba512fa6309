//! Where a playthrough first leaves its baseline, and what the player had just done.

use framelab_input::Script;
use framelab_model::{Comparison, FirstDifference, Output, PlayReport, Timeline, TrackKind};

use crate::Evidence;

/// So many lines of input are shown.
const INPUT_LINES: usize = 3;

/// `firsts` are those of the pictures and the sound. None if nothing differs.
pub(crate) fn report(
    firsts: &[(u32, TrackKind)],
    comparison: &Comparison,
    [old, new]: [&Output; 2],
    evidence: &dyn Evidence,
) -> Option<PlayReport> {
    let timeline = new.recording().timeline?;
    let mut firsts = firsts.to_vec();
    let in_log = |millis: Option<u32>| (millis.unwrap_or(timeline.millis), TrackKind::Log);
    if let Some(difference) = &comparison.replay {
        let printed = |output: &Output| {
            let lines = evidence.text(output.replay?)?;
            let lines: Vec<_> = lines.lines().take(difference.line as usize).collect();
            (lines.len() as u64 == difference.line).then_some(())?;
            printed_at(output, &lines, evidence)
        };
        firsts.push(in_log([old, new].into_iter().filter_map(printed).min()));
    }
    for (errors, output) in [
        (&comparison.new_errors, new),
        (&comparison.gone_errors, old),
    ] {
        firsts.extend(
            errors
                .first()
                .map(|line| in_log(printed_at(output, &[line], evidence))),
        );
    }
    if let Some(change) = comparison.trace_changes.first() {
        let millis = state_time(new, &change.trace, &change.frame, evidence);
        firsts.push((millis.unwrap_or(timeline.millis), TrackKind::State));
    }
    // An end that comes with an error is told by the error.
    let (millis, track) = firsts
        .into_iter()
        .min_by_key(|&(millis, track)| (millis, track == TrackKind::Timing, track))?;
    let input = input_before(timeline, millis, evidence).unwrap_or_default();
    let mut report = new.play_report()?;
    report.first_difference = Some(FirstDifference::new(track, millis, input));
    Some(report)
}

/// When the last of some lines was printed, which stand in the log in this order.
fn printed_at(output: &Output, lines: &[&str], evidence: &dyn Evidence) -> Option<u32> {
    let log = evidence.text(output.log?)?;
    let mut numbered = log.lines().zip(1_u32..);
    let mut found = lines
        .iter()
        .map(|wanted| numbered.find(|(line, _)| line == wanted));
    let (_, number) = found.try_fold(("", 0), |_, line| line)?;
    let times = evidence.text(output.recording().timeline?.log_times)?;
    let earlier = Timeline::read_log_times(&times).take_while(|&(line, _)| line <= number);
    Some(earlier.last().map_or(0, |(_, millis)| millis))
}

/// A record of state may give its own time as `millis`.
fn state_time(output: &Output, trace: &str, frame: &str, evidence: &dyn Evidence) -> Option<u32> {
    let trace = output
        .recording()
        .state
        .iter()
        .find(|it| it.name == trace)?;
    let text = evidence.text(trace.kept)?;
    let records = text
        .lines()
        .filter_map(|line| serde_json::from_str::<serde_json::Value>(line).ok());
    let is_it = |(record, place): &(serde_json::Value, u64)| {
        Ok(record["frame"].as_u64().unwrap_or(*place)) == frame.parse()
    };
    let (record, _) = records.zip(1..).find(is_it)?;
    record["millis"].as_u64()?.try_into().ok()
}

fn input_before(
    timeline: Timeline<'_>,
    millis: u32,
    evidence: &dyn Evidence,
) -> Option<Vec<String>> {
    let mut lines = Script::parse(evidence.text(timeline.input?)?.as_bytes())
        .ok()?
        .lines;
    lines.retain(|line| line.when.millis().is_some_and(|at| at <= millis));
    lines.sort_by_key(|line| line.when);
    let last = &lines[lines.len().saturating_sub(INPUT_LINES)..];
    Some(last.iter().map(ToString::to_string).collect())
}
