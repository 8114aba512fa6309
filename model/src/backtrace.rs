//! Where an engine crashed or hung. It is stored and shown, and never judged.

use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// Files whose code reports a fault or waits, and is not where the fault lies.
const RUNTIME_FILES: [&str; 9] = [
    "libc.so",
    "libstdc++.so",
    "libgcc_s.so",
    "libpthread.so",
    "ld-linux",
    "libasan.so",
    "libubsan.so",
    "libframelab-preload.so",
    "[vdso]",
];
/// The same, for what is linked into the engine or known by its name alone.
const RUNTIME_FUNCTIONS: [&str; 7] = [
    "__",
    "std::",
    "core::",
    "rust_panic",
    "operator new",
    "operator delete",
    "SDL_Delay",
];

/// The calls of one thread.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct Backtrace {
    /// The innermost first. For a hang, it starts at the innermost one that did not return.
    pub calls: Vec<Call>,
}

/// One function on the stack.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct Call {
    /// None where the file is stripped.
    pub function: Option<String>,
    /// `FILE:LINE`, where the build has lines.
    pub source: Option<String>,
    /// The name of the program or library; empty if that is not known.
    pub file: String,
    /// Within that file, as `addr2line` takes it.
    pub address: u64,
}

impl Backtrace {
    pub const MAX_CALLS: usize = 64;
    /// Of each text in a call.
    pub const MAX_TEXT_BYTES: usize = 500;

    /// Cuts it to the limits.
    pub fn new(mut calls: Vec<Call>) -> Self {
        calls.truncate(Self::MAX_CALLS);
        for call in &mut calls {
            let known = call.function.iter_mut().chain(&mut call.source);
            for text in known.chain([&mut call.file]) {
                text.truncate(text.floor_char_boundary(Self::MAX_TEXT_BYTES));
            }
        }
        Self { calls }
    }

    /// From the innermost call that is not the runtime's, or else all of them.
    pub fn own_calls(&self) -> &[Call] {
        let is_own = |call: &Call| {
            let function = call.function.as_deref().unwrap_or_default();
            (call.function.is_some() || !call.file.is_empty())
                && !RUNTIME_FILES.iter().any(|it| call.file.starts_with(it))
                && !RUNTIME_FUNCTIONS.iter().any(|it| function.starts_with(it))
        };
        &self.calls[self.calls.iter().position(is_own).unwrap_or(0)..]
    }

    /// What like crashes share: that call's function, or in a stripped file its address.
    pub fn place(&self) -> Option<String> {
        self.own_calls().first().map(Call::name)
    }
}

impl Call {
    fn name(&self) -> String {
        let address = || format!("{}+{:#x}", self.file, self.address);
        self.function.clone().unwrap_or_else(address)
    }
}

impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name())?;
        self.source.iter().try_for_each(|it| write!(f, " at {it}"))
    }
}
