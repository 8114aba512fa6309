//! The way to the lab: the plan that comes in, and the status and records that go out.

use std::cell::Cell;
use std::ffi::{c_char, c_int, c_void};
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::fs::FileTypeExt;
use std::path::PathBuf;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};

use crate::protocol::{self, Action, Plan, Record, Status};
use crate::{clock, lock, real, threads};

/// Sound waits until there is this much of it, since each write wakes the lab.
const BUFFER_BYTES: usize = 64 << 10;

unsafe extern "C" {
    fn mmap(
        at: *mut c_void,
        length: usize,
        access: c_int,
        flags: c_int,
        file: c_int,
        offset: i64,
    ) -> *mut c_void;
    fn fflush(file: *mut c_void) -> c_int;
    fn _exit(code: c_int) -> !;
    fn unsetenv(name: *const c_char) -> c_int;
    fn __register_atfork(
        before: Option<extern "C" fn()>,
        in_parent: Option<extern "C" fn()>,
        in_child: Option<extern "C" fn()>,
        owner: *mut c_void,
    ) -> c_int;
    fn __cxa_atexit(run: extern "C" fn(), argument: *mut c_void, owner: *mut c_void) -> c_int;
    static stdout: *mut c_void;
}

struct Stream {
    pipe: File,
    waiting: Vec<u8>,
}

static FOLDER: OnceLock<PathBuf> = OnceLock::new();
static PLAN: OnceLock<Plan> = OnceLock::new();
static STATUS: AtomicPtr<AtomicU32> = AtomicPtr::new(null_mut());
static IS_PLAYING: AtomicBool = AtomicBool::new(false);
static STREAM: Mutex<Option<Stream>> = Mutex::new(None);
/// Standard error as it was at the start, if that is a pipe.
static LOG: OnceLock<File> = OnceLock::new();

thread_local! {
    static IS_INSIDE: Cell<bool> = const { Cell::new(false) };
}

/// Whether a call is the engine's, in a process that the lab plays.
pub fn is_playing() -> bool {
    IS_PLAYING.load(Relaxed) && !IS_INSIDE.get()
}

/// Does the library's own work, in which the real functions answer.
pub fn inside<T>(work: impl FnOnce() -> T) -> T {
    let was = IS_INSIDE.replace(true);
    let result = work();
    IS_INSIDE.set(was);
    result
}

/// A launcher's shell loads the library too, and must keep the real clock.
pub extern "C" fn on_load() {
    let Some(folder) = std::env::var_os(protocol::FOLDER_VARIABLE) else {
        return;
    };
    if map_status(FOLDER.get_or_init(|| folder.into())).is_ok() {
        set_status(Status::IsLoaded, 1);
        // An engine may read the date for a seed before it starts SDL.
        if real::sdl_version().is_some() {
            begin();
        }
    }
}

fn map_status(folder: &std::path::Path) -> io::Result<()> {
    const READ_AND_WRITE: c_int = 3;
    const SHARED: c_int = 1;
    let path = folder.join(protocol::STATUS_FILE);
    let file = File::options().read(true).write(true).open(path)?;
    let (length, file) = (Status::FILE_BYTES, file.as_raw_fd());
    // SAFETY: it makes a new mapping, of a file that the lab made this long.
    let words = unsafe { mmap(null_mut(), length, READ_AND_WRITE, SHARED, file, 0) };
    if words.addr() == usize::MAX {
        return Err(io::Error::last_os_error());
    }
    STATUS.store(words.cast(), Relaxed);
    Ok(())
}

pub fn set_status(word: Status, value: u32) {
    let words = STATUS.load(Relaxed);
    if !words.is_null() {
        // SAFETY: the mapping holds every word, and is never undone.
        unsafe { (*words.add(word as usize)).store(value, Relaxed) };
    }
}

fn begin() {
    let read = |folder: &PathBuf| Plan::read(&fs::read(folder.join(protocol::PLAN_FILE))?);
    let Some(Ok(plan)) = FOLDER.get().map(read) else {
        return;
    };
    if PLAN.set(plan).is_err() {
        return;
    }
    if let Ok(log) = io::stderr().as_fd().try_clone_to_owned().map(File::from)
        && log.metadata().is_ok_and(|it| it.file_type().is_fifo())
    {
        let _ = LOG.set(log);
    }
    extern "C" fn leave_child_alone() {
        IS_PLAYING.store(false, Relaxed);
    }
    extern "C" fn send_the_rest() {
        if is_playing() {
            send(|_| true);
        }
    }
    // SAFETY: the handlers are plain functions of a library that is never unloaded.
    unsafe {
        __register_atfork(None, None, Some(leave_child_alone), null_mut());
        __cxa_atexit(send_the_rest, null_mut(), null_mut());
    }
    threads::become_main();
    IS_PLAYING.store(true, Relaxed);
}

/// The engine is starting SDL: this is the process to play, and its children are not.
pub fn take_hold() {
    if real::sdl_version().is_none() || lock(&STREAM).is_some() {
        return;
    }
    begin();
    let Some(folder) = FOLDER.get().filter(|_| is_playing()) else {
        return;
    };
    // A command that `repro` printed has no lab to report to.
    let pipe = Some(folder.join(protocol::STREAM_FILE)).filter(|pipe| pipe.exists());
    let open = || {
        File::options()
            .write(true)
            .open(pipe.unwrap_or("/dev/null".into()))
    };
    let Ok(pipe) = inside(open) else {
        refuse("the pipe to the lab cannot be opened");
    };
    let waiting = Vec::new();
    *lock(&STREAM) = Some(Stream { pipe, waiting });
    // SAFETY: SDL itself reads and sets the environment at this point.
    unsafe { unsetenv(c"FRAMELAB_PLAY".as_ptr()) };
    threads::become_main();
    set_status(Status::HasHold, 1);
    report(Record::Start, &[]);
}

pub fn plan() -> &'static Plan {
    PLAN.get_or_init(Plan::default)
}

/// Has `write` add records. They go to the lab if it says so, or when enough are waiting.
pub fn send(write: impl FnOnce(&mut Vec<u8>) -> bool) {
    inside(|| {
        let mut stream = lock(&STREAM);
        let Some(Stream { pipe, waiting }) = &mut *stream else {
            return;
        };
        if write(waiting) || waiting.len() >= BUFFER_BYTES {
            if pipe.write_all(waiting).is_err() {
                // SAFETY: it ends the process, which the lab no longer follows.
                unsafe { _exit(1) }
            }
            waiting.clear();
        }
    });
}

pub fn is_sending() -> bool {
    STREAM.try_lock().is_err()
}

fn report(record: Record, payload: &[u8]) {
    send(|bytes| {
        record.write(clock::millis(), payload.len(), bytes);
        bytes.extend(payload);
        true
    });
}

/// Dates the lines that the engine prints from now on.
pub fn mark_log(millis: u32) {
    if let Some(mut log) = LOG.get() {
        // SAFETY: `stdout` is the C library's own stream.
        unsafe { fflush(stdout) };
        flush_cout();
        let mark = format!("{}{millis}{}", protocol::MOMENT_START, protocol::MOMENT_END);
        let _ = log.write_all(mark.as_bytes());
    }
}

/// C++ programs often give `std::cout` a buffer of its own.
fn flush_cout() {
    static FOUND: OnceLock<[usize; 2]> = OnceLock::new();
    let find =
        || [c"_ZSt4cout", c"_ZNSo5flushEv"].map(|name| real::anywhere(name).expose_provenance());
    let [cout, flush] = FOUND
        .get_or_init(find)
        .map(std::ptr::with_exposed_provenance_mut::<c_void>);
    // SAFETY: they are null, or the stream and its method. A stream that was never made is all zeros.
    unsafe {
        let flush: Option<unsafe extern "C" fn(*mut c_void)> = std::mem::transmute(flush);
        if let Some(flush) = flush.filter(|_| !cout.is_null() && cout.cast::<usize>().read() != 0) {
            flush(cout);
        }
    }
}

/// Waits for the lab to let a live play go on, and gives what the player did.
pub fn pause() -> Vec<(u32, Action)> {
    static ANSWERS: OnceLock<io::Result<File>> = OnceLock::new();
    let Some(folder) = FOLDER.get().filter(|_| lock(&STREAM).is_some()) else {
        return Vec::new();
    };
    report(Record::Pause, &[]);
    let answers = ANSWERS.get_or_init(|| File::open(folder.join(protocol::LIVE_FILE)));
    match answers
        .as_ref()
        .map(|mut it| protocol::read_actions(&mut it))
    {
        Ok(Ok(actions)) => actions,
        _ => finish(),
    }
}

/// Ends the engine where it stands. Every thread is waiting, so all that it printed is whole.
pub fn finish() -> ! {
    inside(flush_cout);
    report(Record::End, &[]);
    // SAFETY: it flushes the C library's streams, and ends the process.
    unsafe {
        fflush(null_mut());
        _exit(0)
    }
}

pub fn refuse(reason: &str) -> ! {
    eprintln!("framelab: {reason}");
    report(Record::Refusal, reason.as_bytes());
    // SAFETY: it ends the process.
    unsafe { _exit(1) }
}
