//! The files of an ISO 9660 disc, by their Joliet names if it has those.

use std::io;

use super::damaged;
use super::image::{Image, MAX_LIST_BYTES, Run, number, too_many};
use crate::name;

const SECTOR: u64 = 2048;
const MAX_PATH_BYTES: usize = 4096;

/// The top folder's list, and whether the names are Joliet's.
pub(super) fn root(image: &Image) -> Option<(Run, bool)> {
    let descriptors = (16..32).map_while(|sector| image.bytes(sector * SECTOR, SECTOR).ok());
    descriptors
        .take_while(|it| &it[1..6] == b"CD001" && it[0] != 255)
        .filter(|it| it[0] == 1 || it[0] == 2 && it[88..].starts_with(b"%/"))
        .map(|it| (run(&it[156..]), it[0] == 2))
        .max_by_key(|&(_, is_joliet)| is_joliet)
}

/// Numbers are stored both ways round, and some mastering programs got only the first right.
fn run(record: &[u8]) -> Run {
    let little = |at| u64::from((number(record, at, 4) as u32).swap_bytes());
    ((little(2) + u64::from(record[1])) * SECTOR, little(10))
}

pub(super) fn list(image: &mut Image, (root, is_joliet): (Run, bool)) -> io::Result<()> {
    let (mut folders, mut read) = (vec![(String::new(), root)], 0);
    while let Some((folder, (offset, length))) = folders.pop() {
        read += length;
        for sector in image.bytes(offset, length)?.chunks(SECTOR as usize) {
            let mut rest = sector;
            while let Some(&length @ 1..) = rest.first() {
                let bad = || damaged("a folder of the disc is damaged");
                let (record, after) = rest.split_at_checked(length.into()).ok_or_else(bad)?;
                let name = record
                    .get(33..33 + number(record, 32, 1) as usize)
                    .ok_or_else(bad)?;
                rest = after;
                if matches!(name, [0 | 1]) {
                    continue;
                }
                let path = folder.clone() + &decoded(name, is_joliet);
                read += path.len() as u64;
                if read > MAX_LIST_BYTES || path.len() > MAX_PATH_BYTES {
                    return Err(too_many());
                }
                match record[25] {
                    flags if flags & 2 != 0 => folders.push((path + "/", run(record))),
                    flags if flags & 0x80 != 0 => {
                        return Err(damaged("a file of the disc is over 4 GiB"));
                    }
                    // Apple's discs keep a resource fork as an associated file.
                    flags if flags & 4 != 0 => {
                        image.add_resources(&path, &[], vec![run(record)])?
                    }
                    _ => image.add(path, vec![run(record)])?,
                }
            }
        }
    }
    Ok(())
}

fn decoded(name: &[u8], is_joliet: bool) -> String {
    let encoding = if is_joliet {
        encoding_rs::UTF_16BE
    } else {
        encoding_rs::WINDOWS_1252
    };
    let name = encoding.decode_without_bom_handling(name).0;
    let name = name.rsplit_once(';').map_or(&*name, |(name, _)| name);
    name::encode(name.strip_suffix('.').unwrap_or(name))
}
