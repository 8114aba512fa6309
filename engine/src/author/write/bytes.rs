//! Big-endian fields, written one after another.

use crate::author::values::{Point, Size};

#[derive(Default)]
pub(super) struct Bytes(pub Vec<u8>);

impl Bytes {
    pub fn raw(mut self, bytes: &[u8]) -> Self {
        self.0.extend_from_slice(bytes);
        self
    }

    pub fn u8(self, value: u8) -> Self {
        self.raw(&[value])
    }

    pub fn u16(self, value: u16) -> Self {
        self.raw(&value.to_be_bytes())
    }

    pub fn i16(self, value: i16) -> Self {
        self.raw(&value.to_be_bytes())
    }

    pub fn u32(self, value: u32) -> Self {
        self.raw(&value.to_be_bytes())
    }

    pub fn i32(self, value: i32) -> Self {
        self.raw(&value.to_be_bytes())
    }

    /// A length, count or offset in 32 bits.
    pub fn len32(self, value: usize) -> Self {
        self.u32(value as u32)
    }

    /// A length, count or offset that the source's limits keep within 16 bits.
    pub fn len16(self, value: usize) -> Self {
        self.u16(value as u16)
    }

    pub fn zeros(self, count: usize) -> Self {
        self.raw(&vec![0; count])
    }

    pub fn rect(self, corner: Point, size: Size) -> Self {
        let (bottom, right) = (corner.y + size.height, corner.x + size.width);
        self.i16(corner.y).i16(corner.x).i16(bottom).i16(right)
    }

    /// A length byte, then the text.
    pub fn pstr(self, text: &[u8]) -> Self {
        self.u8(text.len() as u8).raw(text)
    }

    pub fn each<T>(
        self,
        items: impl IntoIterator<Item = T>,
        put: impl FnMut(Self, T) -> Self,
    ) -> Self {
        items.into_iter().fold(self, put)
    }

    /// The offset of each item and of the end, then the items.
    pub fn table(self, items: &[Vec<u8>]) -> Self {
        let mut end = 0;
        self.u32(0)
            .each(items, |bytes, item| {
                end += item.len();
                bytes.len32(end)
            })
            .each(items, |bytes, item| bytes.raw(item))
    }
}

pub(super) fn bytes() -> Bytes {
    Bytes::default()
}
