//! Where MacBinary and AppleDouble files keep the forks of a Mac file. It reads only their headers,
//! does no I/O, and knows nothing of what the forks hold.

use std::ops::Range;

/// The bytes at the start of a file that tell which container it is.
pub const HEADER: u64 = 128;

const CHECKSUM_AT: usize = 124;
const DOUBLE_MAGIC: u64 = 0x0005_1607;
const DOUBLE_ENTRIES_AT: usize = 26;
const DOUBLE_ENTRY: usize = 12;
const RESOURCE_FORK: u64 = 2;
const FINDER_INFO: u64 = 9;

/// Places in a container.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Layout {
    /// AppleDouble has none.
    pub data: Option<Range<u64>>,
    pub resource: Range<u64>,
    /// Where the Finder's file type and creator are.
    pub finder: Option<u64>,
}

/// `None` for a file of another kind. An error completes a sentence that starts with the file's name.
pub type Tried = Option<Result<Layout, &'static str>>;

/// Reads the [`HEADER`] of a file of `length` bytes. MacBinary I has no checksum.
pub fn mac_binary(header: &[u8], length: u64, needs_checksum: bool) -> Tried {
    let header: &[u8; HEADER as usize] = header.first_chunk()?;
    let (data_length, resource_length) = (be32(header, 83)?, be32(header, 87)?);
    let is_blank = header[1] == 0 && data_length + resource_length == 0 && header[65..73] == [0; 8];
    if [header[0], header[74], header[82]] != [0; 3] || header[1] > 63 || is_blank {
        return None;
    }
    if needs_checksum && be16(header, CHECKSUM_AT)? != crc16(&header[..CHECKSUM_AT]) {
        let looks_named = header[1] > 0 && header[65..69].iter().all(|b| !b.is_ascii_control());
        return looks_named.then_some(Err(
            "looks like MacBinary, but its checksum is wrong or missing",
        ));
    }
    let resource_at = HEADER + data_length.next_multiple_of(HEADER);
    if resource_at + resource_length > length {
        return Some(Err("is MacBinary, but cut short"));
    }
    Some(Ok(Layout {
        data: Some(HEADER..HEADER + data_length),
        resource: resource_at..resource_at + resource_length,
        finder: Some(65),
    }))
}

/// How many bytes [`apple_double`] needs of a file that has this [`HEADER`]; `None` if it is not AppleDouble.
pub fn apple_double_head(header: &[u8]) -> Option<u64> {
    let entries = usize::from(be16(header, 24).unwrap_or_default());
    (be32(header, 0)? == DOUBLE_MAGIC)
        .then_some((DOUBLE_ENTRIES_AT + entries * DOUBLE_ENTRY) as u64)
}

/// Reads the start of a file of `length` bytes.
pub fn apple_double(head: &[u8], length: u64) -> Tried {
    let end = head.len().min(apple_double_head(head)? as usize);
    let entries = head.get(DOUBLE_ENTRIES_AT..end).unwrap_or_default();
    let find = |id| {
        let mut entries = entries.chunks_exact(DOUBLE_ENTRY);
        let entry = entries.find(|entry| be32(entry, 0) == Some(id))?;
        let start = be32(entry, 4)?;
        Some(start..start + be32(entry, 8)?)
    };
    Some(match find(RESOURCE_FORK) {
        None => Err("is AppleDouble without a resource fork"),
        Some(resource) if resource.end > length => Err("is AppleDouble, but cut short"),
        Some(resource) => Ok(Layout {
            data: None,
            resource,
            finder: find(FINDER_INFO).map(|place| place.start),
        }),
    })
}

/// CRC-16/XMODEM.
fn crc16(bytes: &[u8]) -> u16 {
    bytes.iter().fold(0, |crc, &byte| {
        (0..8).fold(crc ^ (u16::from(byte) << 8), |crc, _| {
            (crc << 1) ^ if crc & 0x8000 == 0 { 0 } else { 0x1021 }
        })
    })
}

fn be16(bytes: &[u8], at: usize) -> Option<u16> {
    Some(u16::from_be_bytes(*bytes.get(at..)?.first_chunk()?))
}

fn be32(bytes: &[u8], at: usize) -> Option<u64> {
    Some(u32::from_be_bytes(*bytes.get(at..)?.first_chunk()?).into())
}
