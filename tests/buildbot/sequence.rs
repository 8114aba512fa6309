//! A harness in which tests share one fleet, run in order, and have a result each.

use std::process::ExitCode;
use std::sync::{Arc, Mutex};
use std::thread;

use libtest_mimic::{Arguments, Completion, Failed, Trial};

use crate::fleet::Fleet;

pub struct Scenario {
    pub name: &'static str,
    pub run: fn(&mut Fleet),
}

#[derive(Default)]
struct Sequence {
    fleet: Option<Fleet>,
    /// How many scenarios have passed.
    passed: usize,
    has_failed: bool,
}

impl Sequence {
    /// Runs a scenario, after those before it that a filter has left out.
    fn run_up_to(&mut self, all: &'static [Scenario], last: usize) -> Result<Completion, Failed> {
        if self.has_failed {
            let reason = format!("needs {} to pass", all[self.passed].name);
            return Ok(Completion::ignored_with(reason));
        }
        for scenario in &all[self.passed..=last] {
            // The thread owns the fleet, so that a panic prints its logs and stops its processes.
            let fleet = self.fleet.take();
            let thread = thread::Builder::new().name(all[last].name.to_owned());
            let thread = thread.spawn(move || {
                let mut fleet = fleet.or_else(Fleet::start)?;
                (scenario.run)(&mut fleet);
                Some(fleet)
            })?;
            match thread.join() {
                Ok(Some(fleet)) => self.fleet = Some(fleet),
                // `Fleet::start` has said what is missing.
                Ok(None) => return Ok(Completion::Ignored { reason: None }),
                Err(_) => {
                    self.has_failed = true;
                    return Err(format!("{} panicked; see above", scenario.name).into());
                }
            }
            self.passed += 1;
        }
        Ok(Completion::Completed)
    }
}

pub fn run(scenarios: &'static [Scenario]) -> ExitCode {
    let mut arguments = Arguments::from_args();
    arguments.test_threads = Some(1);
    let sequence = Arc::new(Mutex::new(Sequence::default()));
    let trials = scenarios.iter().enumerate().map(|(index, scenario)| {
        let sequence = sequence.clone();
        Trial::ignorable_test(scenario.name, move || {
            sequence.lock().unwrap().run_up_to(scenarios, index)
        })
    });
    libtest_mimic::run(&arguments, trials.collect()).exit_code()
}
