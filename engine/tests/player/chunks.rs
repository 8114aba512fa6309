//! Takes a Director file apart and packs it again, to make the forms that the compiler does not write.

use std::collections::BTreeMap;
use std::io::Write;

use flate2::Compression;
use flate2::write::ZlibEncoder;
use framelab_engine::{PlayError, Settings};

use crate::stage::{Movie, Play};

pub type Tag = [u8; 4];

#[derive(Clone)]
pub struct Chunks {
    pub all: BTreeMap<u32, (Tag, Vec<u8>)>,
    little_endian: bool,
}

pub fn be16(bytes: &[u8], at: usize) -> usize {
    u16::from_be_bytes(bytes[at..at + 2].try_into().unwrap()).into()
}

pub fn be32(bytes: &[u8], at: usize) -> usize {
    u32::from_be_bytes(bytes[at..at + 4].try_into().unwrap()) as usize
}

pub fn words(numbers: &[usize]) -> Vec<u8> {
    numbers
        .iter()
        .flat_map(|it| (*it as u16).to_be_bytes())
        .collect()
}

pub fn longs(numbers: &[usize]) -> Vec<u8> {
    numbers
        .iter()
        .flat_map(|it| (*it as u32).to_be_bytes())
        .collect()
}

pub fn counted(text: &str) -> Vec<u8> {
    [&[text.len() as u8], text.as_bytes()].concat()
}

/// An information block.
pub fn info(flags: usize, script_number: usize, items: &[&[u8]]) -> Vec<u8> {
    let ends = items.iter().scan(0, |end, item| {
        *end += item.len();
        Some(*end)
    });
    let offsets: Vec<_> = [0].into_iter().chain(ends).collect();
    [
        longs(&[20, 0, 0, flags, script_number]),
        words(&[items.len()]),
        longs(&offsets),
        items.concat(),
    ]
    .concat()
}

/// Plays a file of this name, alone in a folder.
pub fn play(name: &str, bytes: &[u8], settings: Settings) -> Result<Play, PlayError> {
    let folder = tempfile::tempdir().unwrap();
    framelab_testkit::write(folder.path().join(name), bytes);
    Play::of(&folder.path().join(name), settings)
}

fn varint(number: usize) -> Vec<u8> {
    let groups = (0..5)
        .rev()
        .skip_while(|group| *group > 0 && number >> (7 * group) == 0);
    groups
        .map(|group| (number >> (7 * group)) as u8 & 0x7F | u8::from(group > 0) << 7)
        .collect()
}

pub fn zlib(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

impl Chunks {
    pub fn of(movie: &Movie) -> Self {
        Self::read(&movie.build_bytes())
    }

    pub fn read(file: &[u8]) -> Self {
        let mut chunks = Self {
            all: BTreeMap::new(),
            little_endian: file.starts_with(b"XFIR"),
        };
        let map = be32(&chunks.ordered(&file[24..28]), 0);
        for id in 3..be32(&chunks.ordered(&file[map + 16..map + 20]), 0) {
            let entry = chunks.ordered(&file[map + 32 + 20 * id..][..12]);
            let tag = entry[..4].try_into().unwrap();
            if ![b"free", b"junk"].contains(&&tag) {
                chunks.all.insert(
                    id as u32,
                    (tag, file[be32(&entry, 8) + 8..][..be32(&entry, 4)].to_vec()),
                );
            }
        }
        chunks
    }

    /// Words of four bytes, from big-endian to the file's order or back.
    fn ordered(&self, bytes: &[u8]) -> Vec<u8> {
        let mut bytes = bytes.to_vec();
        bytes
            .chunks_mut(4)
            .filter(|_| self.little_endian)
            .for_each(<[u8]>::reverse);
        bytes
    }

    fn short(&self, number: u16) -> [u8; 2] {
        if self.little_endian {
            number.to_le_bytes()
        } else {
            number.to_be_bytes()
        }
    }

    pub fn one(&mut self, tag: &Tag) -> &mut Vec<u8> {
        &mut self.all.values_mut().find(|it| it.0 == *tag).unwrap().1
    }

    /// To a file that the compiler wrote.
    pub fn add(&mut self, owner: usize, tag: &Tag, payload: Vec<u8>) -> usize {
        let id = self.all.keys().last().unwrap() + 1;
        self.all.insert(id, (*tag, payload));
        let keys = self.one(b"KEY*");
        keys.extend([&longs(&[id as usize, owner]), &tag[..]].concat());
        let count = keys.len() / 12 - 1;
        keys.splice(4..12, longs(&[count, count]));
        id as usize
    }

    /// In place of a member of a movie of version 4. It plays once, if it is a sound.
    pub fn replace_member(&mut self, number: usize, name: &str, kind: u8, child: (&Tag, Vec<u8>)) {
        let (id, info) = (
            be32(self.one(b"CAS*"), 4 * number - 4),
            info(16, 0, &[b"", &counted(name)]),
        );
        self.all.get_mut(&(id as u32)).unwrap().1 =
            [words(&[2]), longs(&[info.len()]), vec![kind, 0], info].concat();
        self.add(id, child.0, child.1);
    }

    /// Writes bytes into the channels of a movie of version 4, from a frame on.
    pub fn patch(&mut self, frame: usize, offset: usize, bytes: &[u8]) -> &mut Self {
        let (score, patch) = (
            self.one(b"VWSC"),
            [&words(&[bytes.len(), offset]), bytes].concat(),
        );
        let start = (1..frame).fold(20, |at, _| at + be16(score, at));
        let length = be16(score, start);
        score.splice(start + length..start + length, patch.clone());
        score.splice(start..start + 2, words(&[length + patch.len()]));
        score.splice(..4, longs(&[score.len()]));
        self
    }

    /// Takes the source text out of every member of a movie of version 4, as protecting it does.
    pub fn protect(&mut self) {
        for (_, record) in self
            .all
            .values_mut()
            .filter(|it| it.0 == *b"CASt" && be32(&it.1, 2) > 0)
        {
            let block = 6 + be16(record, 0);
            let table = block + be32(record, block);
            if be16(record, table) > 0 {
                record.copy_within(table + 6..table + 10, table + 2);
            }
        }
    }

    pub fn play(&self, settings: Settings) -> Play {
        play("test.dir", &self.rifx(b"MV93", 0), settings).unwrap()
    }

    /// Its offsets count from `base`, as in a projector.
    pub fn rifx(&self, kind: &Tag, base: usize) -> Vec<u8> {
        let count = *self.all.keys().last().unwrap() as usize + 1;
        let (start, mut body) = (44 + 32 + 20 * count, Vec::new());
        let head =
            |tag: &Tag, numbers: &[usize]| self.ordered(&[&tag[..], &longs(numbers)].concat());
        let mut map = Vec::new();
        for id in 0..count as u32 {
            let Some((tag, payload)) = self.all.get(&id) else {
                map.extend(head(b"free", &[0; 4]));
                continue;
            };
            map.extend(head(tag, &[payload.len(), base + start + body.len(), 0, 0]));
            body.extend(
                [
                    head(tag, &[payload.len()]),
                    payload.clone(),
                    vec![0; payload.len() % 2],
                ]
                .concat(),
            );
        }
        [
            head(b"RIFX", &[start + body.len() - 8]),
            self.ordered(kind),
            head(b"imap", &[24, 1, base + 44, 0, 0, 0, 0]),
            head(b"mmap", &[24 + map.len()]),
            [self.short(24), self.short(20)].concat(),
            self.ordered(&longs(&[count, count, 0, 0, 0])),
            map,
            body,
        ]
        .concat()
    }

    /// Media are compressed one by one or stored, and the rest together.
    pub fn shockwave(&self) -> Vec<u8> {
        self.shockwave_with(|map| map)
    }

    /// With a change to its map, which a change to the file would only make unreadable.
    pub fn shockwave_with(&self, change: impl FnOnce(Vec<u8>) -> Vec<u8>) -> Vec<u8> {
        let is_media = |tag: &Tag| [b"BITD", b"STXT"].contains(&tag);
        let initial: Vec<u8> = (self.all.iter().filter(|(_, it)| !is_media(&it.0)))
            .flat_map(|(id, (_, payload))| [varint(*id as usize), payload.clone()].concat())
            .collect();
        let entry = |numbers: [usize; 5], tag: &Tag| {
            [numbers.map(varint).concat(), self.ordered(tag)].concat()
        };
        let mut body = zlib(&initial);
        let mut map = [
            [0, 0, self.all.len() + 1].map(varint).concat(),
            entry([2, 0, body.len(), initial.len(), 0], b"ILS "),
        ]
        .concat();
        for (id, (tag, payload)) in &self.all {
            let (id, whole) = (*id as usize, payload.len());
            if is_media(tag) {
                let stored = if tag == b"BITD" {
                    zlib(payload)
                } else {
                    payload.clone()
                };
                map.extend(entry(
                    [
                        id,
                        body.len(),
                        stored.len(),
                        whole,
                        usize::from(tag != b"BITD"),
                    ],
                    tag,
                ));
                body.extend(stored);
            } else {
                map.extend(entry([id, u32::MAX as usize, whole, whole, 1], tag));
            }
        }
        let guid = |first: usize, second: u16, third: u16| {
            [
                self.ordered(&longs(&[first])),
                [self.short(second), self.short(third)].concat(),
                longs(&[0x0800, 0x0737_7A34]),
            ]
            .concat()
        };
        let table = [
            self.short(2).into(),
            guid(0xAC99_E904, 0x70, 0xB36),
            guid(0xAC99_982E, 0x5D, 0xD50),
            b"zlib\0none\0".into(),
        ];
        let section = |tag: &Tag, payload: Vec<u8>| {
            [self.ordered(tag), varint(payload.len()), payload].concat()
        };
        let rest = [
            self.ordered(b"FGDM"),
            section(b"Fver", varint(0x400)),
            section(b"Fcdr", zlib(&table.concat())),
            section(
                b"ABMP",
                [varint(0), varint(map.len()), zlib(&change(map))].concat(),
            ),
            section(b"FGEI", Vec::new()),
            body,
        ]
        .concat();
        [
            self.ordered(&[&b"RIFX"[..], &longs(&[rest.len()])].concat()),
            rest,
        ]
        .concat()
    }
}

/// The RIFX part of a projector, which will lie at `base`. The movies are in one byte order.
pub fn application(movies: &[(&str, Chunks)], base: usize) -> Vec<u8> {
    let first = &movies[0].1;
    let (mut entries, mut names) = (Vec::new(), vec![0; 20]);
    for (place, (name, _)) in movies.iter().enumerate() {
        entries.extend([names.len(), place]);
        names.extend([first.ordered(&longs(&[name.len()])), name.as_bytes().into()].concat());
        names.resize(names.len().next_multiple_of(4), 0);
    }
    let sizes = longs(&[
        28 + 8 * movies.len(),
        names.len(),
        0,
        0,
        movies.len(),
        movies.len(),
    ]);
    let dictionary = [
        first.ordered(&sizes),
        [first.short(28), first.short(8)].concat(),
        vec![0; 8],
        first.ordered(&longs(&entries)),
        names,
    ];
    let mut whole = Chunks {
        all: BTreeMap::from([(3, (*b"Dict", dictionary.concat()))]),
        ..first.clone()
    };
    let lengths = movies.iter().map(|it| it.1.rifx(b"MV93", 0).len());
    whole.all.extend(
        (4..)
            .zip(lengths.clone())
            .map(|(id, length)| (id, (*b"File", vec![0; length - 8]))),
    );
    let mut file = whole.rifx(b"APPL", base);
    file.truncate(file.len() - lengths.sum::<usize>());
    for (_, movie) in movies {
        file.extend(movie.rifx(b"MV93", base + file.len()));
    }
    file
}
