//! From places in files to functions and lines.

use std::collections::HashMap;

use addr2line::{Loader, demangle_auto};
use framelab_model::{Backtrace, Call};

use super::Stack;

impl Stack {
    /// It reads the files, which must still be there.
    pub(in crate::supervisor) fn named(&self) -> Backtrace {
        let (mut files, mut calls) = (HashMap::new(), Vec::new());
        for place in self.0.iter().take(Backtrace::MAX_CALLS) {
            let mut bare = Call::default();
            let name = place.file.file_name().unwrap_or_default();
            (bare.file, bare.address) = (name.to_string_lossy().into_owned(), place.address);
            let loader = files.entry(&place.file);
            match loader.or_insert_with(|| Loader::new(&place.file).ok()) {
                Some(loader) => calls.extend(calls_at(loader, bare)),
                None => calls.push(bare),
            }
        }
        Backtrace::new(calls)
    }
}

/// One for each function that was inlined there, and one for the function that holds them.
fn calls_at(loader: &Loader, mut bare: Call) -> Vec<Call> {
    let symbol = loader.find_symbol(bare.address);
    bare.function = symbol.map(|name| demangle_auto(name.into(), None).into_owned());
    let mut calls = Vec::new();
    if let Ok(mut frames) = loader.find_frames(bare.address) {
        while let Ok(Some(frame)) = frames.next() {
            let mut call = bare.clone();
            let function = frame.function.as_ref().and_then(|it| it.demangle().ok());
            call.function = function.map(Into::into).or(call.function);
            let line = frame.location.and_then(|it| it.file.zip(it.line));
            call.source = line.map(|(file, line)| format!("{file}:{line}"));
            calls.push(call);
        }
    }
    // The symbol has the class and the namespace, which the least debug information leaves out.
    match calls.last_mut() {
        Some(outer) => outer.function = bare.function.or(outer.function.take()),
        None => calls.push(bare),
    }
    calls
}
