//! Tests that ScummVM's `fewframesonly` stopped early. It ends Lingo after 1,000 instructions and
//! exits with 0, so the assertions that were never reached would seem to hold.

/// What ScummVM logs when `fewframesonly` ends a script, or a movie.
pub const FEW_FRAMES_STOP: &str = " due to debug few frames only";
const ERROR: &str =
    r#"framelab: fewframesonly stopped a test before its end; set debugflags = ["fast"]"#;

/// Whether a test has begun and not ended. A movie that is no test may be stopped anywhere.
#[derive(Default)]
pub(super) struct OpenTests {
    /// A script of ScummVM's Lingo tests, or a run of the whole unit suite.
    in_suite: bool,
    in_test: bool,
}

impl OpenTests {
    /// Takes in a line, and gives an error if it is the one that stops a test.
    pub fn note(&mut self, line: &str) -> Option<&'static str> {
        if line.starts_with(">> Compiling file ") || line.contains("UTRunAllTests(): Starting") {
            self.in_suite = true;
        } else if line.contains("UTBeginTest(): ") {
            self.in_test = true;
        } else if line.contains("UTEndTest(): ") {
            self.in_test = false;
        } else if line.contains("UTNextTest(): All tests finished") {
            *self = Self::default();
        } else if (self.in_suite || self.in_test) && line.contains(FEW_FRAMES_STOP) {
            *self = Self::default();
            return Some(ERROR);
        }
        None
    }
}
