//! Reading numbers from bytes that cannot be trusted.

use super::{FormatError, Result, damaged};
use crate::geometry::Rect;
use crate::limits;

/// A position in a record. Every read is checked, and an error names the record.
#[derive(Debug, Clone)]
pub struct Reader<'a> {
    what: &'static str,
    bytes: &'a [u8],
    position: usize,
    little_endian: bool,
}

impl<'a> Reader<'a> {
    /// A big-endian reader, as all payloads are but the container's own tables.
    pub fn new(what: &'static str, bytes: &'a [u8]) -> Self {
        Self {
            what,
            bytes,
            position: 0,
            little_endian: false,
        }
    }

    pub fn little_endian(self, little_endian: bool) -> Self {
        Self {
            little_endian,
            ..self
        }
    }

    /// A reader of the same record, at another offset.
    pub fn at(&self, position: usize) -> Self {
        Self { position, ..*self }
    }

    /// A reader of another record, in the same byte order.
    pub fn of<'b>(&self, what: &'static str, bytes: &'b [u8]) -> Reader<'b> {
        Reader::new(what, bytes).little_endian(self.little_endian)
    }

    pub fn rest(&self) -> &'a [u8] {
        self.bytes.get(self.position..).unwrap_or_default()
    }

    pub fn position(&self) -> usize {
        self.position
    }

    pub fn remaining(&self) -> usize {
        self.bytes.len().saturating_sub(self.position)
    }

    pub fn take(&mut self, length: usize) -> Result<&'a [u8]> {
        let rest = self.bytes.get(self.position..);
        let Some(taken) = rest.and_then(|rest| rest.get(..length)) else {
            return damaged(format!(
                "{} has {} bytes, but needs {length} at offset {}",
                self.what,
                self.bytes.len(),
                self.position
            ));
        };
        self.position += length;
        Ok(taken)
    }

    /// `N` bytes, the most significant first. A chunk's tag is read this way too.
    pub fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let mut array = [0; N];
        array.copy_from_slice(self.take(N)?);
        if self.little_endian {
            array.reverse();
        }
        Ok(array)
    }

    pub fn u8(&mut self) -> Result<u8> {
        self.array().map(u8::from_be_bytes)
    }

    pub fn u16(&mut self) -> Result<u16> {
        self.array().map(u16::from_be_bytes)
    }

    pub fn i16(&mut self) -> Result<i16> {
        self.array().map(i16::from_be_bytes)
    }

    pub fn u32(&mut self) -> Result<u32> {
        self.array().map(u32::from_be_bytes)
    }

    /// A 32-bit length, offset or count.
    pub fn size(&mut self) -> Result<usize> {
        self.u32().map(|size| size as usize)
    }

    /// Seven bits in each byte, the most significant first. The top bit says that another follows.
    pub fn varint(&mut self) -> Result<u32> {
        let mut number = 0;
        loop {
            let byte = self.u8()?;
            number = number << 7 | u32::from(byte & 0x7F);
            if byte < 0x80 {
                return Ok(number);
            }
        }
    }

    pub fn rect(&mut self) -> Result<Rect> {
        Ok(Rect {
            top: self.i16()?.into(),
            left: self.i16()?.into(),
            bottom: self.i16()?.into(),
            right: self.i16()?.into(),
        })
    }

    /// Three 16-bit channels, of which the high bytes count.
    pub fn colour(&mut self) -> Result<[u8; 3]> {
        let [red, _, green, _, blue, _] = self.array()?;
        Ok([red, green, blue])
    }

    /// A length byte, and that many bytes.
    pub fn counted(&mut self) -> Result<&'a [u8]> {
        let length = self.u8()?;
        self.take(length.into())
    }

    /// A 16-bit count, one more offset than that, and the items between the offsets.
    pub fn list(&mut self) -> Result<Vec<&'a [u8]>> {
        let count = self.u16()?;
        self.items(count.into())
    }

    /// `count + 1` offsets, and the items between them.
    pub fn items(&mut self, count: usize) -> Result<Vec<&'a [u8]>> {
        let table = self.take(count.saturating_add(1).saturating_mul(4))?;
        let mut offsets = Reader::new(self.what, table);
        let mut start = offsets.size()?;
        let mut items = Vec::new();
        for _ in 0..count {
            let end = offsets.size()?;
            let Some(length) = end.checked_sub(start) else {
                return damaged(format!("the offsets in {} run backwards", self.what));
            };
            items.push(self.at(self.position.saturating_add(start)).take(length)?);
            start = end;
        }
        Ok(items)
    }
}

/// The memory that one file may still take. Chunks can be packed, and shared by many members, so
/// the size of the file says little about it.
#[derive(Debug, Default)]
pub struct Allowance {
    used: usize,
}

impl Allowance {
    /// Call this before allocating.
    pub fn take(&mut self, bytes: usize) -> Result<()> {
        self.used = self.used.saturating_add(bytes);
        if self.used > limits::UNPACKED_BYTES {
            let megabytes = limits::UNPACKED_BYTES >> 20;
            return Err(FormatError::TooLarge(format!(
                "it unpacks to more than {megabytes} MB"
            )));
        }
        Ok(())
    }

    pub fn left(&self) -> usize {
        limits::UNPACKED_BYTES.saturating_sub(self.used)
    }

    pub fn used(&self) -> usize {
        self.used
    }
}
