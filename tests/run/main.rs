//! `framelab run` and the commands around it, through the binary: the rules of the design on
//! scripted engines, and real ScummVM builds on real movies.

mod alpha;
mod ancestry;
#[path = "../support/animated.rs"]
mod animated;
mod bad_input;
mod baselines;
mod bisect;
mod branches;
#[path = "../support/browser.rs"]
mod browser;
mod causes;
mod corpus;
mod cost;
mod evidence;
mod fixture;
mod flakes;
mod formats;
mod lists;
mod lost;
mod quarantine;
mod references;
mod remarks;
mod renames;
mod repro;
mod retries;
mod reviews;
#[path = "../support/samples.rs"]
mod samples;
#[path = "../support/server.rs"]
mod server;
mod stale;
mod thresholds;
mod upkeep;
mod verdicts;
