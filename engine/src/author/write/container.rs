//! The RIFX container: chunks, the map that finds them and the table of who owns which.

use super::bytes::{Bytes, bytes};

pub(super) type Tag = [u8; 4];

/// The owner of the chunks that belong to the movie as a whole.
pub(super) const MOVIE: u32 = 1024;

/// RIFX, imap, mmap and KEY* take the first ids.
const FIRST_ID: usize = 4;
const HEADER: usize = 8;
const IMAP_AT: usize = 12;
const IMAP_LENGTH: usize = 24;
const MMAP_AT: usize = IMAP_AT + HEADER + IMAP_LENGTH;

#[derive(Default)]
pub(super) struct Container {
    chunks: Vec<(Tag, Vec<u8>)>,
    /// Owner, tag and id: the order that the table is sorted in.
    keys: Vec<(u32, Tag, u32)>,
}

impl Container {
    /// Adds a chunk that nothing owns, and gives its id.
    pub fn add(&mut self, tag: &Tag, payload: Bytes) -> u32 {
        // An owner with the movie's own id would be taken for the movie.
        if FIRST_ID + self.chunks.len() == MOVIE as usize {
            self.chunks.push((*b"junk", Vec::new()));
        }
        self.chunks.push((*tag, payload.0));
        (FIRST_ID + self.chunks.len() - 1) as u32
    }

    pub fn add_owned(&mut self, owner: u32, tag: &Tag, payload: Bytes) {
        let id = self.add(tag, payload);
        self.keys.push((owner, *tag, id));
    }

    pub fn finish(mut self, version: u32) -> Vec<u8> {
        self.keys.sort_unstable();
        let keys = bytes()
            .u16(12)
            .u16(12)
            .len32(self.keys.len())
            .len32(self.keys.len());
        let keys = keys.each(&self.keys, |table, (owner, tag, id)| {
            table.u32(*id).u32(*owner).raw(tag)
        });
        self.chunks.insert(0, (*b"KEY*", keys.0));

        let count = FIRST_ID - 1 + self.chunks.len();
        let map_length = 24 + 20 * count;
        let mut end = MMAP_AT + HEADER + map_length;
        let mut entries = vec![
            (*b"imap", IMAP_LENGTH, IMAP_AT),
            (*b"mmap", map_length, MMAP_AT),
        ];
        for (tag, payload) in &self.chunks {
            entries.push((*tag, payload.len(), end));
            end += HEADER + payload.len().next_multiple_of(2);
        }
        entries.insert(0, (*b"RIFX", end - HEADER, 0));

        let imap = bytes().u32(1).len32(MMAP_AT).u32(version).zeros(12);
        let map = bytes()
            .u16(24)
            .u16(20)
            .len32(count)
            .len32(count)
            .i32(-1)
            .i32(-1)
            .i32(-1);
        let map = map.each(entries, |map, (tag, length, at)| {
            map.raw(&tag).len32(length).len32(at).zeros(8)
        });
        let chunks = [(*b"imap", imap.0), (*b"mmap", map.0)]
            .into_iter()
            .chain(self.chunks);
        let file = bytes().raw(b"RIFX").len32(end - HEADER).raw(b"MV93");
        let file = file.each(chunks, |file, (tag, payload)| {
            file.raw(&tag)
                .len32(payload.len())
                .raw(&payload)
                .zeros(payload.len() % 2)
        });
        file.0
    }
}
