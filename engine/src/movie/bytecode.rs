//! Compiled scripts, as the tables and the bytes that a file holds. `lingo` gives them meaning.

use std::rc::Rc;

use super::{Config, Version};
use crate::format::{Allowance, ChunkId, Container, MOVIE, Reader, Result, damaged};

/// The position of a name in [`Bytecode::names`].
pub type NameId = u16;

/// One script, or one factory in it.
#[derive(Debug)]
pub struct Bytecode {
    pub version: Version,
    /// Shared by all the scripts of a cast.
    pub names: Rc<[String]>,
    /// The name of a factory.
    pub name: NameId,
    pub properties: Vec<NameId>,
    pub globals: Vec<NameId>,
    pub constants: Vec<Constant>,
    pub routines: Vec<Routine>,
    pub factories: Vec<Bytecode>,
}

#[derive(Debug)]
pub enum Constant {
    Text(String),
    Integer(i32),
    Float(f64),
}

/// A handler, or without a name the lines outside any handler.
#[derive(Debug)]
pub struct Routine {
    pub name: NameId,
    pub parameters: Vec<NameId>,
    pub locals: Vec<NameId>,
    pub globals: Vec<NameId>,
    pub code: Vec<u8>,
}

impl Bytecode {
    pub const NO_NAME: NameId = u16::MAX;

    /// The bytes of text that its instructions may ask for in all. Two bytes can name a long string.
    pub fn room(&self) -> usize {
        let length = |constant: &Constant| match constant {
            Constant::Text(text) => text.len(),
            _ => 0,
        };
        let code: usize = self.routines.iter().map(|it| it.code.len()).sum();
        4096 + 30 * code + 4 * self.constants.iter().map(length).sum::<usize>()
    }

    /// What an instruction multiplies the number of a constant or a variable by.
    pub fn stride(version: Version) -> usize {
        if version == Version::D4 { 6 } else { 8 }
    }
}

/// The scripts of one cast, which its members name by number.
#[derive(Default)]
pub(super) struct Scripts<'a> {
    names: Rc<[String]>,
    chunks: Vec<Option<&'a [u8]>>,
    /// The positions of a script and of a factory in it, sorted.
    factories: Vec<(usize, usize)>,
}

impl<'a> Scripts<'a> {
    pub fn read(
        file: &'a Container,
        owner: ChunkId,
        config: &Config,
        allowance: &mut Allowance,
    ) -> Result<Self> {
        let own = file.child(owner, b"Lctx");
        let Some(context) = own.or_else(|| file.single(b"Lctx").filter(|_| owner == MOVIE)) else {
            return Ok(Self::default());
        };
        let context = Reader::new("the Lctx chunk", context);
        let (mut entries, mut chunks) = (context.at(context.at(16).u16()?.into()), Vec::new());
        for _ in 0..context.at(8).u32()? {
            allowance.take(32)?;
            let (_, id, _) = (entries.u32()?, entries.u32()?, entries.u32()?);
            chunks.push(file.chunk(id, b"Lscr"));
        }
        let mut names = Vec::new();
        if let Some(table) = file.chunk(context.at(32).u32()?, b"Lnam") {
            let table = Reader::new("the Lnam chunk", table);
            let mut list = table.at(table.at(16).u16()?.into());
            for _ in 0..table.at(18).u16()? {
                let name = list.counted()?;
                allowance.take(size_of::<String>() + name.len())?;
                names.push(config.platform.decode(name));
            }
        }
        let parent = |(place, chunk): (usize, &Option<&[u8]>)| {
            let header = Reader::new("", (*chunk)?);
            let parent = usize::try_from(header.at(22).i16().ok()?).ok()?;
            (header.at(48).u16().ok()? != Bytecode::NO_NAME).then_some((parent, place))
        };
        let mut factories: Vec<_> = chunks.iter().enumerate().filter_map(parent).collect();
        factories.sort_unstable();
        Ok(Self {
            names: names.into(),
            chunks,
            factories,
        })
    }

    /// The script of this number, from 1. `None` if there is none, or it does nothing.
    pub fn get(
        &self,
        number: usize,
        config: &Config,
        allowance: &mut Allowance,
    ) -> Result<Option<Rc<Bytecode>>> {
        let Some(place) = number.checked_sub(1) else {
            return Ok(None);
        };
        let Some(mut script) = self.at(place, config, allowance)? else {
            return Ok(None);
        };
        let first = self
            .factories
            .partition_point(|(parent, _)| *parent < place);
        for (_, factory) in self.factories[first..]
            .iter()
            .take_while(|(parent, _)| *parent == place)
        {
            script
                .factories
                .extend(self.at(*factory, config, allowance)?);
        }
        let is_empty = script.routines.is_empty()
            && script.factories.is_empty()
            && script.properties.is_empty();
        Ok((!is_empty).then(|| script.into()))
    }

    fn at(
        &self,
        place: usize,
        config: &Config,
        allowance: &mut Allowance,
    ) -> Result<Option<Bytecode>> {
        let Some(bytes) = self.chunks.get(place).copied().flatten() else {
            return Ok(None);
        };
        let chunk = Reader::new("its Lscr chunk", bytes);
        allowance.take(8192)?;
        let (count, mut records) = table(&mut chunk.at(72))?;
        let mut routines = Vec::new();
        for _ in 0..count {
            let (name, _event) = (records.u16()?, records.u16()?);
            let (length, start) = (records.size()?, records.size()?);
            // The tree and the text that are made of it take far more room than the code.
            allowance.take(4 * size_of::<Routine>() + 200 * length.min(bytes.len()))?;
            routines.push(Routine {
                name,
                code: chunk.at(start).take(length)?.into(),
                parameters: name_list(&mut records, allowance)?,
                locals: name_list(&mut records, allowance)?,
                globals: name_list(&mut records, allowance)?,
            });
            records.take(12)?;
        }
        Ok(Some(Bytecode {
            version: config.version,
            names: self.names.clone(),
            name: chunk.at(48).u16()?,
            properties: name_list(&mut chunk.at(60), allowance)?,
            globals: name_list(&mut chunk.at(66), allowance)?,
            constants: constants(&chunk, config, allowance)?,
            routines,
            factories: Vec::new(),
        }))
    }
}

/// A count, and a reader at the offset that follows it.
fn table<'a>(record: &mut Reader<'a>) -> Result<(u16, Reader<'a>)> {
    let (count, offset) = (record.u16()?, record.size()?);
    Ok((count, record.at(offset)))
}

fn name_list(record: &mut Reader, allowance: &mut Allowance) -> Result<Vec<NameId>> {
    let (count, mut list) = table(record)?;
    allowance.take(300 * usize::from(count))?;
    (0..count).map(|_| list.u16()).collect()
}

fn constants(chunk: &Reader, config: &Config, allowance: &mut Allowance) -> Result<Vec<Constant>> {
    let ((count, mut records), data) = (table(&mut chunk.at(78))?, chunk.at(88).size()?);
    let mut constants = Vec::new();
    for _ in 0..count {
        let kind = match config.version {
            Version::D4 => records.u16()?.into(),
            _ => records.u32()?,
        };
        let word = records.u32()?;
        let bytes = || {
            let mut value = chunk.at(data + word as usize);
            let length = value.size()?;
            value.take(length)
        };
        allowance.take(64)?;
        constants.push(match kind {
            1 => {
                allowance.take(20 * bytes()?.len())?;
                let text = bytes()?;
                Constant::Text(
                    config
                        .platform
                        .decode(text.strip_suffix(&[0]).unwrap_or(text)),
                )
            }
            4 => Constant::Integer(word as i32),
            9 => Constant::Float(float(bytes()?)?),
            _ => return damaged(format!("{kind} is no kind of constant")),
        });
    }
    Ok(constants)
}

/// Of 64 bits, or Apple's of 80.
fn float(bytes: &[u8]) -> Result<f64> {
    let mut number = Reader::new("a number", bytes);
    if bytes.len() == 8 {
        return number.array().map(f64::from_be_bytes);
    }
    let (head, fraction) = (number.u16()?, u64::from_be_bytes(number.array()?));
    let size = fraction as f64 / 2f64.powi(63) * 2f64.powi(i32::from(head & 0x7FFF) - 16_383);
    Ok(if head & 0x8000 == 0 { size } else { -size })
}
