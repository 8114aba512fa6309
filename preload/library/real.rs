//! Finding the functions that this library replaces, and those that it calls in SDL.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr::{self, null_mut};
use std::sync::atomic::{AtomicPtr, AtomicU8, Ordering::Relaxed};

pub type Pointer = *mut c_void;

const RTLD_NEXT: Pointer = ptr::without_provenance_mut(usize::MAX);
const RTLD_LAZY: c_int = 1;
const RTLD_NOLOAD: c_int = 4;

unsafe extern "C" {
    fn dlopen(file: *const c_char, flags: c_int) -> Pointer;
    fn dlsym(library: Pointer, name: *const c_char) -> Pointer;
    fn dlvsym(library: Pointer, name: *const c_char, version: *const c_char) -> Pointer;
}

static SDL: AtomicPtr<c_void> = AtomicPtr::new(null_mut());
static SDL_VERSION: AtomicU8 = AtomicU8::new(0);

/// The version of SDL's interface that the process has loaded, if any. SDL 2's may be built on SDL 3.
pub fn sdl_version() -> Option<u8> {
    for (version, file) in [(2, c"libSDL2-2.0.so.0"), (3, c"libSDL3.so.0")] {
        if SDL.load(Relaxed).is_null() {
            // SAFETY: with RTLD_NOLOAD no code runs.
            let library = unsafe { dlopen(file.as_ptr(), RTLD_LAZY | RTLD_NOLOAD) };
            if !library.is_null() {
                SDL_VERSION.store(version, Relaxed);
                SDL.store(library, Relaxed);
            }
        }
    }
    Some(SDL_VERSION.load(Relaxed)).filter(|&version| version != 0)
}

pub fn is_sdl3() -> bool {
    SDL_VERSION.load(Relaxed) == 3
}

/// A function of the SDL 3 that SDL 2's interface is built on; null where it is not.
pub fn under_sdl2(name: &CStr) -> Pointer {
    // SAFETY: with RTLD_NOLOAD no code runs, and the handle is the loader's.
    unsafe {
        match dlopen(c"libSDL3.so.0".as_ptr(), RTLD_LAZY | RTLD_NOLOAD) {
            library if library.is_null() || is_sdl3() => null_mut(),
            library => dlsym(library, name.as_ptr()),
        }
    }
}

/// A symbol of the engine or any of its libraries, or null.
pub fn anywhere(name: &CStr) -> Pointer {
    // SAFETY: a null handle means the whole process.
    unsafe { dlsym(null_mut(), name.as_ptr()) }
}

/// Null if there is no such function.
pub fn find(known: &AtomicPtr<c_void>, name: &str) -> Pointer {
    let found = known.load(Relaxed);
    if found.is_null() {
        look_up(known, name)
    } else {
        found
    }
}

#[cold]
fn look_up(known: &AtomicPtr<c_void>, name: &str) -> Pointer {
    let Ok(symbol) = CStr::from_bytes_with_nul(name.as_bytes()).map(CStr::as_ptr) else {
        return null_mut();
    };
    // SAFETY: the names end with a zero, and the handles are the loader's.
    let found = unsafe {
        // The unversioned name may give the condition variables of before 2003.
        let versioned = match name.starts_with("pthread_cond_") {
            true => dlvsym(RTLD_NEXT, symbol, c"GLIBC_2.3.2".as_ptr()),
            false => null_mut(),
        };
        if !versioned.is_null() {
            versioned
        } else if name.starts_with("SDL_") && sdl_version().is_some() {
            // A plug-in's SDL is not among the libraries that follow this one.
            dlsym(SDL.load(Relaxed), symbol)
        } else {
            dlsym(RTLD_NEXT, symbol)
        }
    };
    known.store(found, Relaxed);
    found
}

/// `optional!(name: fn(A) -> B)` is the real function of that name, if there is one.
macro_rules! optional {
    ($name:ident: fn($($parameter:ty),*) $(-> $result:ty)?) => {{
        use std::sync::atomic::AtomicPtr;
        static KNOWN: AtomicPtr<std::ffi::c_void> = AtomicPtr::new(std::ptr::null_mut());
        std::mem::transmute::<
            crate::real::Pointer,
            Option<unsafe extern "C" fn($($parameter),*) $(-> $result)?>,
        >(crate::real::find(&KNOWN, concat!(stringify!($name), "\0")))
    }};
}

/// `real!(name(a: A) -> B)` calls the real function of that name.
macro_rules! real {
    ($name:ident($($argument:expr => $parameter:ty),* $(,)?) $(-> $result:ty)?) => {
        match optional!($name: fn($($parameter),*) $(-> $result)?) {
            Some(function) => function($($argument),*),
            None => crate::lab::refuse(concat!("the engine's libraries lack ", stringify!($name))),
        }
    };
}

/// Exports a function in place of the real one. Its body runs only while the lab is playing, and
/// has the real function under the name between the bars.
macro_rules! replace {
    ($(
        $(#[$doc:meta])*
        fn $name:ident($($argument:ident: $parameter:ty),* $(,)?) $(-> $result:ty)?, |$real:pat_param| $body:block
    )+) => {$(
        $(#[$doc])*
        #[unsafe(no_mangle)]
        #[allow(non_snake_case)]
        unsafe extern "C" fn $name($($argument: $parameter),*) $(-> $result)? {
            // SAFETY: the caller keeps the real function's contract, on which the body relies.
            unsafe {
                let real = |$($argument: $parameter),*| real!($name($($argument => $parameter),*) $(-> $result)?);
                if !crate::lab::is_playing() {
                    return real($($argument),*);
                }
                let $real = real;
                $body
            }
        }
    )+};
}
