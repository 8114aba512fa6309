//! Pure decisions of framelab: thresholds, log checks, baselines, verdicts.
