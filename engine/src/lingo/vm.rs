//! The interpreter's state, and what it needs of Director.

use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use super::ast::{Handler, Script, Statement};
use super::{Args, Handle, Name, Object, Value, heap};
use crate::limits;
use crate::movie::{Platform, Version};

/// Why Lingo stopped before its end. Each unwinds to the place that deals with it.
#[derive(Debug)]
pub enum Stop {
    /// A fault of the movie, which ends the play.
    Error(String),
    /// `abort`: back to the event that started the handler.
    Abort,
    /// `pass`: back to that event, which goes on to the next script.
    Pass,
    /// `play done`: back to the `play`.
    PlayDone,
    /// `halt`, `quit`, or the end of the score.
    Halt,
    /// The last frame that was asked for has been played.
    FrameLimit,
    /// The host could not write.
    Output(std::io::Error),
}

pub type Flow<T> = Result<T, Stop>;

pub fn fail<T>(message: impl Into<String>) -> Flow<T> {
    Err(Stop::Error(message.into()))
}

/// All of Director that is not the language. Any of these may run more Lingo before it returns.
pub trait World {
    fn vm(&mut self) -> &mut Vm;
    /// The first movie script that has this handler.
    fn movie_script(&self, handler: &Name) -> Option<Rc<Object>>;
    fn factory(&self, name: &Name) -> Option<Rc<Object>>;
    /// Runs a command or function; `None` if there is none of that name.
    fn command(&mut self, name: &Name, args: Args) -> Flow<Option<Value>>;
    /// `the NAME`, or `the NAME of` something of Director's.
    fn get(&mut self, of: Option<&Handle>, name: &Name) -> Flow<Value>;
    fn set(&mut self, of: Option<&Handle>, name: &Name, value: Value) -> Flow<()>;
    /// Calls a method of an XObject.
    fn method(&mut self, xobject: &Handle, method: &Name, args: Args) -> Flow<Value>;
    /// Runs `block` with a window's movie as the current one.
    fn tell(
        &mut self,
        window: &Value,
        block: &mut dyn FnMut(&mut dyn World) -> Flow<()>,
    ) -> Flow<()>;
    /// Writes a line to the log.
    fn log(&mut self, line: &str) -> Flow<()>;
}

/// The source of `random()`: SplitMix64, written out so that no library's update changes a movie's log.
#[derive(Debug, Clone)]
pub struct Random(pub u64);

impl Random {
    /// From 1 to `most`.
    pub fn up_to(&mut self, most: i32) -> i32 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        ((mixed ^ mixed >> 31) % most.max(1) as u64) as i32 + 1
    }
}

/// A handler that is running.
#[derive(Debug)]
pub(super) struct Activation {
    /// Whose handler it is, and whose properties it sees.
    pub owner: Rc<Object>,
    pub handler: Rc<Handler>,
    pub arguments: Vec<Value>,
    pub locals: Vec<(Name, Value)>,
    pub line: u32,
}

/// What lasts from one handler to the next, and from one movie to the next.
#[derive(Debug)]
pub struct Vm {
    pub globals: BTreeMap<Name, Value>,
    pub result: Value,
    pub item_delimiter: char,
    pub float_digits: usize,
    pub random: Random,
    /// Decides the codes of `charToNum` and `numToChar`.
    pub platform: Platform,
    /// That of the movie on the stage.
    pub version: Version,
    /// The XObjects that have been opened.
    pub xobjects: Vec<Name>,
    /// The rounds of `repeat` loops since the play began.
    pub rounds: u64,
    steps: u64,
    budget: u64,
    steps_at_frame: u64,
    births: u64,
    depth: usize,
    /// Left as it is by an error, for the report.
    pub(super) calls: Vec<Activation>,
    trace: VecDeque<(Rc<Script>, u32, usize)>,
}

impl Vm {
    /// The number of statements, and of handlers, that an error lists.
    const REPORTED: usize = 8;

    pub fn new(random: Random, steps_per_frame: u64) -> Self {
        Self {
            globals: BTreeMap::new(),
            result: Value::Void,
            item_delimiter: ',',
            float_digits: 4,
            random,
            platform: Platform::default(),
            version: Version::D4,
            xobjects: Vec::new(),
            rounds: 0,
            steps: 0,
            budget: steps_per_frame,
            steps_at_frame: 0,
            births: 0,
            depth: 0,
            calls: Vec::new(),
            trace: VecDeque::new(),
        }
    }

    /// Starts a frame's budget.
    pub fn renew_budget(&mut self) {
        self.steps_at_frame = self.steps;
    }

    /// Counts work against the frame's budget, and checks the memory limit.
    pub fn spend(&mut self, steps: usize) -> Flow<()> {
        self.steps += (steps + heap::take_fresh() / 256) as u64;
        if self.steps - self.steps_at_frame > self.budget {
            return fail(format!(
                "the budget of {} Lingo steps in one frame is spent",
                self.budget
            ));
        }
        if heap::live() > limits::LIVE_BYTES {
            return fail(format!(
                "the movie holds more than {} MB",
                limits::LIVE_BYTES >> 20
            ));
        }
        Ok(())
    }

    pub fn instantiate(&mut self, script: &Rc<Script>) -> Rc<Object> {
        self.births += 1;
        Object::new(script.clone(), self.births)
    }

    /// Takes a step one level deeper. [`Self::ascend`] must follow, unless this fails.
    pub fn descend(&mut self) -> Flow<()> {
        if self.depth == limits::RUN_DEPTH {
            return fail(format!(
                "calls, blocks and expressions are nested over {} deep",
                limits::RUN_DEPTH
            ));
        }
        self.spend(1)?;
        self.depth += 1;
        Ok(())
    }

    pub fn ascend(&mut self) {
        self.depth -= 1;
    }

    pub fn call_depth(&self) -> usize {
        self.calls.len()
    }

    /// Drops the handlers that an error left behind, when the play goes on after all.
    pub fn forget_calls(&mut self, depth: usize) {
        self.calls.truncate(depth);
    }

    pub(super) fn note(&mut self, statement: &Statement) {
        if let Some(running) = self.calls.last_mut() {
            running.line = statement.line;
            if self.trace.len() == Self::REPORTED {
                self.trace.pop_front();
            }
            self.trace.push_back((
                running.owner.script.clone(),
                statement.line,
                statement.offset,
            ));
        }
    }

    /// The handlers that an error stopped, the innermost first.
    pub fn handlers(&self) -> Vec<String> {
        let describe = |call: &Activation| {
            format!(
                "{} (script \"{}\", line {})",
                call.handler.name, call.owner.script.name, call.line
            )
        };
        self.calls
            .iter()
            .rev()
            .take(Self::REPORTED)
            .map(describe)
            .collect()
    }

    /// The last statements that were started, the oldest first.
    pub fn last_steps(&self) -> Vec<String> {
        let describe = |(script, line, offset): &(Rc<Script>, u32, usize)| {
            let text = script.source[*offset..]
                .chars()
                .take_while(|c| !matches!(c, '\r' | '\n'));
            format!(
                "script \"{}\", line {line}: {}",
                script.name,
                text.take(100).collect::<String>().trim_end()
            )
        };
        self.trace.iter().map(describe).collect()
    }
}
