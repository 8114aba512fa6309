//! The two forks of a Mac file, in whatever holds them.

use std::ops::Range;

use super::{Resources, Result, damaged};

#[derive(Debug, Clone, Copy, Default)]
pub struct Forks<'a> {
    pub data: &'a [u8],
    pub resources: &'a [u8],
}

/// Takes MacBinary, AppleDouble or a bare resource fork apart. Any other file is a data fork.
pub fn split(file: &[u8]) -> Result<Forks<'_>> {
    if Resources::is_fork(file) {
        return Ok(Forks {
            data: &[],
            resources: file,
        });
    }
    let length = file.len() as u64;
    // MacBinary I has no checksum, so only its lengths tell it from other files.
    let layout = framelab_forks::apple_double(file, length).or_else(|| {
        let unchecked = framelab_forks::mac_binary(file, length, false)?;
        let checked = framelab_forks::mac_binary(file, length, true);
        (checked == Some(unchecked.clone()) || unchecked.is_ok() && file[1] > 0)
            .then_some(unchecked)
    });
    let part = |range: Range<u64>| &file[range.start as usize..range.end as usize];
    match layout {
        None => Ok(Forks {
            data: file,
            resources: &[],
        }),
        Some(Err(reason)) => damaged(format!("it {reason}")),
        Some(Ok(layout)) => Ok(Forks {
            data: layout.data.map_or(&[], part),
            resources: part(layout.resource),
        }),
    }
}
