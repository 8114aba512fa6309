//! The pixels that a web page or its browser sends are read or refused.

#![no_main]

#[allow(dead_code)]
#[path = "../../../worker/browser/src/pictures.rs"]
mod pictures;

enum Error {
    Page(#[allow(dead_code)] String),
}

type Result<T> = std::result::Result<T, Error>;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut screen = pictures::Screen::default();
    if let [width, height, spans @ ..] = bytes {
        let size = (usize::from(*width), usize::from(*height));
        drop(screen.patch(size, [*width; 3], spans));
    }
    drop(screen.replace(bytes));
    drop(screen.take_spans(|_| Ok(())));
});
