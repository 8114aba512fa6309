//! The files of a classic Mac's HFS volume, with both forks.

use std::collections::HashMap;
use std::io;

use super::damaged;
use super::image::{Image, MAX_LIST_BYTES, Run, number, too_many};
use crate::name;

const BLOCK: u64 = 512;
const MAX_DEPTH: usize = 64;
const ROOT_FOLDER: u64 = 2;
const CATALOG_FILE: u64 = 4;
const RESOURCE_FORK: u8 = 0xff;

/// Where the volume begins: at the start, or where a partition map says.
pub(super) fn start(image: &Image) -> Option<u64> {
    let map = (1..64).map_while(|block| image.bytes(block * BLOCK, BLOCK).ok());
    let partitions = map
        .filter(|it| it.starts_with(b"PM") && it[48..].starts_with(b"Apple_HFS\0"))
        .map(|it| number(&it, 8, 4) * BLOCK);
    let is_volume = |start: &u64| {
        image
            .bytes(start + 1024, 2)
            .is_ok_and(|magic| magic == b"BD")
    };
    [0].into_iter().chain(partitions).find(is_volume)
}

struct Volume {
    first_block: u64,
    block_bytes: u64,
    /// The extents of a fork after its first three, by file and fork.
    further: HashMap<(u64, u8), Vec<u8>>,
}

impl Volume {
    fn runs(&self, first: &[u8], fork: (u64, u8), mut left: u64) -> io::Result<Vec<Run>> {
        let further = self.further.get(&fork).map_or(&[][..], Vec::as_slice);
        let mut runs = Vec::new();
        for extent in first.chunks(4).take(3).chain(further.chunks(4)) {
            let length = left.min(number(extent, 2, 2) * self.block_bytes);
            if length == 0 {
                break;
            }
            runs.push((
                self.first_block + number(extent, 0, 2) * self.block_bytes,
                length,
            ));
            left -= length;
        }
        match left {
            0 => Ok(runs),
            _ => Err(damaged(
                "a file of the Mac volume is larger than its blocks",
            )),
        }
    }

    /// One of the volume's two trees, whose size and extents `place` begins with.
    fn tree(&self, image: &Image, place: &[u8], file: u64) -> io::Result<Vec<u8>> {
        let length = number(place, 0, 4);
        if length > MAX_LIST_BYTES {
            return Err(too_many());
        }
        let runs = self.runs(&place[4..], (file, 0), length)?;
        let parts = runs
            .into_iter()
            .map(|(offset, length)| image.bytes(offset, length));
        Ok(parts.collect::<io::Result<Vec<_>>>()?.concat())
    }
}

/// The key and the data of each record in a tree's leaves, in order.
fn records(tree: &[u8]) -> io::Result<Vec<(&[u8], &[u8])>> {
    let bad = || damaged("the Mac volume's list of files is damaged");
    let nodes: Vec<_> = tree.chunks_exact(BLOCK as usize).collect();
    let (mut records, mut next) = (Vec::new(), number(tree, 24, 4));
    for _ in 0..=nodes.len() {
        if next == 0 {
            return Ok(records);
        }
        let node = nodes.get(next as usize).ok_or_else(bad)?;
        let offset = |index: usize| number(node, node.len() - 2 - 2 * index, 2) as usize;
        for index in 0..(number(node, 10, 2) as usize).min(64) {
            let record = node.get(offset(index)..offset(index + 1)).ok_or_else(bad)?;
            let key = (number(record, 0, 1) as usize + 1).next_multiple_of(2);
            records.push(record.split_at_checked(key).ok_or_else(bad)?);
        }
        next = number(node, 0, 4);
    }
    Err(bad())
}

pub(super) fn list(image: &mut Image, start: u64) -> io::Result<()> {
    let header = image.bytes(start + 1024, BLOCK)?;
    if header[124..].starts_with(b"H+") {
        return Err(damaged(
            "the Mac volume is HFS Plus, which is not read; copy its files out",
        ));
    }
    let mut volume = Volume {
        first_block: start + number(&header, 28, 2) * BLOCK,
        block_bytes: number(&header, 20, 4),
        further: HashMap::new(),
    };
    for (key, extents) in records(&volume.tree(image, &header[130..], 3)?)? {
        let fork = (number(key, 2, 4), key[1]);
        volume
            .further
            .entry(fork)
            .or_default()
            .extend(extents.iter().take(12));
    }
    let catalog = volume.tree(image, &header[146..], CATALOG_FILE)?;
    let records = records(&catalog)?;
    let folders = records.iter().filter(|(_, data)| data.first() == Some(&1));
    let folders: HashMap<_, _> = folders
        .map(|(key, data)| (number(data, 6, 4), *key))
        .collect();
    for (key, data) in &records {
        if data.len() < 98 || data[0] != 2 {
            continue;
        }
        let path = path(key, &folders)
            .ok_or_else(|| damaged("a file of the Mac volume is in no folder"))?;
        let file = number(data, 20, 4);
        let resources = volume.runs(&data[86..], (file, RESOURCE_FORK), number(data, 36, 4))?;
        if !resources.is_empty() {
            image.add_resources(&path, &data[4..20], resources)?;
        }
        image.add(
            path,
            volume.runs(&data[74..], (file, 0), number(data, 26, 4))?,
        )?;
    }
    Ok(())
}

fn path<'a>(mut key: &'a [u8], folders: &HashMap<u64, &'a [u8]>) -> Option<String> {
    let mut components = Vec::new();
    for _ in 0..MAX_DEPTH {
        let stored = key.get(7..7 + number(key, 6, 1) as usize)?;
        let own = encoding_rs::MACINTOSH.decode_without_bom_handling(stored).0;
        components.insert(0, name::encode(&own));
        match number(key, 2, 4) {
            ROOT_FOLDER => return Some(components.join("/")),
            parent => key = folders.get(&parent)?,
        }
    }
    None
}
