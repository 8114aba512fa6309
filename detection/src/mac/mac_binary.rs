//! MacBinary: a 128-byte header, the data fork, and the resource fork.

use super::{FinderInfo, Forks, Tried, be16, be32};
use crate::folder::{Extent, FileError, Folder};

const HEADER: u64 = 128;
const CHECKSUM_AT: usize = 124;

/// MacBinary I has no checksum, and ScummVM accepts it only in some places.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Checksum {
    Needed,
    Ignored,
}

pub(super) fn open(folder: &Folder, file: Extent, checksum: Checksum) -> Result<Tried, FileError> {
    let header = folder.read(file, 0, HEADER)?;
    Ok(parse(&header, file, checksum).unwrap_or(Tried::Other))
}

fn parse(header: &[u8], file: Extent, checksum: Checksum) -> Option<Tried> {
    let header: &[u8; HEADER as usize] = header.try_into().ok()?;
    let (data_length, resource_length) = (be32(header, 83)?, be32(header, 87)?);
    let is_blank = header[1] == 0 && data_length + resource_length == 0 && header[65..73] == [0; 8];
    if [header[0], header[74], header[82]] != [0; 3] || header[1] > 63 || is_blank {
        return None;
    }
    if checksum == Checksum::Needed && be16(header, CHECKSUM_AT)? != crc16(&header[..CHECKSUM_AT]) {
        let looks_named = header[1] > 0 && header[65..69].iter().all(|b| !b.is_ascii_control());
        return looks_named.then_some(Tried::Broken(
            "looks like MacBinary, but its checksum is wrong or missing",
        ));
    }
    let resource_at = HEADER + data_length.next_multiple_of(HEADER);
    let Some(resource) = file.part(resource_at, resource_length) else {
        return Some(Tried::Broken("is MacBinary, but cut short"));
    };
    Some(Tried::Holds(Forks {
        data: file.part(HEADER, data_length),
        resource,
        finder: FinderInfo::read(header, 65),
    }))
}

/// CRC-16/XMODEM.
fn crc16(bytes: &[u8]) -> u16 {
    bytes.iter().fold(0, |crc, &byte| {
        (0..8).fold(crc ^ (u16::from(byte) << 8), |crc, _| {
            (crc << 1) ^ if crc & 0x8000 == 0 { 0 } else { 0x1021 }
        })
    })
}
