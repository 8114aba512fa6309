//! The system's sources of randomness, which give the same bytes in every play.

use std::ffi::{CStr, CString, c_char, c_int, c_uint};
use std::fs::File;
use std::io::Write;
use std::os::fd::{FromRawFd, IntoRawFd};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::real::Pointer;

/// How much can be read from `/dev/urandom` each time that it is opened.
const DEVICE_BYTES: usize = 1 << 20;

unsafe extern "C" {
    fn memfd_create(name: *const c_char, flags: c_uint) -> c_int;
}

/// SplitMix64.
fn next() -> u64 {
    const STEP: u64 = 0x9e37_79b9_7f4a_7c15;
    static STATE: AtomicU64 = AtomicU64::new(STEP);
    let mixed = STATE.fetch_add(STEP, Relaxed);
    let mixed = (mixed ^ mixed >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    mixed ^ mixed >> 31
}

unsafe fn fill(buffer: Pointer, length: usize) {
    for start in (0..length).step_by(8) {
        let bytes = next().to_le_bytes();
        // SAFETY: the caller's buffer is that long.
        unsafe {
            buffer
                .cast::<u8>()
                .add(start)
                .copy_from(bytes.as_ptr(), 8.min(length - start))
        };
    }
}

/// The path to open: in place of a random device, a file in memory.
unsafe fn steady(path: *const c_char) -> *const c_char {
    static FILE: OnceLock<CString> = OnceLock::new();
    // SAFETY: the caller gives a C string, and the new descriptor has no other owner.
    unsafe {
        if path.is_null() || ![c"/dev/urandom", c"/dev/random"].contains(&CStr::from_ptr(path)) {
            return path;
        }
        let make = || {
            let mut bytes = vec![0_u8; DEVICE_BYTES];
            fill(bytes.as_mut_ptr().cast(), DEVICE_BYTES);
            let file = Some(memfd_create(c"random".as_ptr(), 1)).filter(|&file| file >= 0);
            let mut file = File::from_raw_fd(file?);
            file.write_all(&bytes).ok()?;
            CString::new(format!("/proc/self/fd/{}", file.into_raw_fd())).ok()
        };
        let refuse = || crate::lab::refuse("/dev/urandom cannot be replaced");
        FILE.get_or_init(|| make().unwrap_or_else(refuse)).as_ptr()
    }
}

replace! {
    fn getrandom(buffer: Pointer, length: usize, flags: c_uint) -> isize, |_| {
        fill(buffer, length);
        length as isize
    }

    fn getentropy(buffer: Pointer, length: usize) -> c_int, |_| {
        fill(buffer, length);
        0
    }

    fn arc4random() -> u32, |_| {
        next() as u32
    }

    fn arc4random_uniform(bound: u32) -> u32, |_| {
        (next() % u64::from(bound.max(1))) as u32
    }

    fn arc4random_buf(buffer: Pointer, length: usize), |_| {
        fill(buffer, length);
    }

    /// C++'s `std::random_device`, which asks the processor.
    fn _ZNSt13random_device9_M_getvalEv(device: Pointer) -> c_uint, |_| {
        next() as c_uint
    }

    /// On the processors that the library supports, a variadic argument is passed as any other.
    fn open(path: *const c_char, flags: c_int, mode: c_uint) -> c_int, |real| {
        real(steady(path), flags, mode)
    }

    fn open64(path: *const c_char, flags: c_int, mode: c_uint) -> c_int, |real| {
        real(steady(path), flags, mode)
    }

    fn fopen(path: *const c_char, mode: *const c_char) -> Pointer, |real| {
        real(steady(path), mode)
    }

    fn fopen64(path: *const c_char, mode: *const c_char) -> Pointer, |real| {
        real(steady(path), mode)
    }
}
