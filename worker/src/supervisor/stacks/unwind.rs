//! From a stopped thread to the places in its files from which it was called.

use std::collections::HashMap;
use std::fs::{self, File};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use framehop::x86_64::{CacheX86_64, UnwindRegsX86_64, UnwinderX86_64};
use framehop::{ExplicitModuleSectionInfo, FrameAddress, Module, Unwinder as _};
use nix::unistd::Pid;
use object::{Object, ObjectSection, ObjectSegment, ReadCache};

/// Deep enough to reach the outermost call of all but a runaway recursion.
const MAX_DEPTH: usize = 1000;

/// An instruction in a file, as the file counts addresses.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Place {
    /// Empty where no code is mapped.
    pub file: PathBuf,
    pub address: u64,
    /// The stack pointer of its caller, which stays the same for as long as the call lasts.
    caller_stack: u64,
}

/// The innermost first.
#[derive(Debug, Clone)]
pub(in crate::supervisor) struct Stack(pub(super) Vec<Place>);

impl Stack {
    /// The calls that are on both. The innermost of them may have moved on within its function.
    pub(super) fn shared_with(mut self, later: Self) -> Self {
        let pairs = self.0.iter().rev().zip(later.0.iter().rev());
        let equal = pairs.clone().take_while(|(old, new)| old == new).count();
        let has_moved = |(old, new): (&Place, &Place)| old.caller_stack == new.caller_stack;
        let shared = equal + usize::from(pairs.clone().nth(equal).is_some_and(has_moved));
        // An unwinding that broke off says nothing about the others.
        if equal > 0 {
            self.0.drain(..self.0.len() - shared);
        }
        self
    }
}

struct Mapping {
    addresses: Range<u64>,
    offset: u64,
    file: PathBuf,
}

impl Mapping {
    /// From a line of `/proc/PID/maps`, if that is one of code.
    fn parse(line: &str) -> Option<Self> {
        let hex = |text| u64::from_str_radix(text, 16).ok();
        let [addresses, access, offset, _, _, file] = line.splitn(6, ' ').collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let (start, end) = addresses.split_once('-').filter(|_| access.contains('x'))?;
        Some(Self {
            addresses: hex(start)?..hex(end)?,
            offset: hex(offset)?,
            file: file.trim_start().into(),
        })
    }

    /// Its tables for unwinding, and what was added to the file's addresses when it was loaded.
    fn load(&self) -> Option<(Module<Vec<u8>>, u64)> {
        let cache = ReadCache::new(File::open(&self.file).ok()?);
        let file = object::File::parse(&cache).ok()?;
        let length = self.addresses.end - self.addresses.start;
        // A mapping starts on a page, at or before its segment.
        let starts_here = |offset: u64| {
            offset
                .checked_sub(self.offset)
                .is_some_and(|it| it < length)
        };
        let segment = file.segments().find(|it| starts_here(it.file_range().0))?;
        let start = self.addresses.start + (segment.file_range().0 - self.offset);
        let shift = start.wrapping_sub(segment.address());
        let range = |name| {
            let section = file.section_by_name(name)?;
            Some(section.address()..section.address().checked_add(section.size())?)
        };
        let bytes = |name| Some(file.section_by_name(name)?.data().ok()?.to_vec());
        let sections = ExplicitModuleSectionInfo {
            text_svma: range(".text"),
            got_svma: range(".got"),
            eh_frame_svma: range(".eh_frame"),
            eh_frame: bytes(".eh_frame"),
            eh_frame_hdr_svma: range(".eh_frame_hdr"),
            eh_frame_hdr: bytes(".eh_frame_hdr"),
            ..ExplicitModuleSectionInfo::default()
        };
        let module = Module::new(String::new(), self.addresses.clone(), shift, sections);
        Some((module, shift))
    }
}

/// Knows one process's files.
pub(super) struct Unwinder {
    memory: File,
    mappings: Vec<Mapping>,
    /// By the start of each mapping that has been loaded.
    shifts: HashMap<u64, u64>,
    tables: UnwinderX86_64<Vec<u8>>,
}

impl Unwinder {
    pub fn of(thread: Pid) -> Option<Self> {
        let folder = Path::new("/proc").join(thread.to_string());
        let maps = fs::read(folder.join("maps")).ok()?;
        let maps = String::from_utf8_lossy(&maps);
        Some(Self {
            memory: File::open(folder.join("mem")).ok()?,
            mappings: maps.lines().filter_map(Mapping::parse).collect(),
            shifts: HashMap::new(),
            tables: UnwinderX86_64::new(),
        })
    }

    /// The calling thread must be the tracer of this one, which must have stopped.
    pub fn unwind(&mut self, thread: Pid) -> Option<Stack> {
        let mut registers = registers(thread)?;
        let mut next = Some(FrameAddress::from_instruction_pointer(registers.ip()));
        let (mut places, mut cache) = (Vec::new(), CacheX86_64::<_>::new());
        while let Some(frame) = next.filter(|_| places.len() < MAX_DEPTH) {
            let found = self.locate(frame.address_for_lookup());
            let mut read = |address| {
                let mut word = [0; 8];
                let read = self.memory.read_exact_at(&mut word, address);
                read.map(|()| u64::from_ne_bytes(word)).map_err(drop)
            };
            let caller = match &found {
                Some(_) => (self.tables)
                    .unwind_frame(frame, &mut registers, &mut cache, &mut read)
                    .unwrap_or_default(),
                // A call through a bad pointer has done nothing but push its return address.
                None if places.is_empty() => {
                    let top = registers.sp();
                    registers.set_sp(top.wrapping_add(8));
                    read(top).ok()
                }
                None => break,
            };
            let (file, address) = found.unwrap_or((PathBuf::new(), frame.address()));
            places.push(Place {
                file,
                address,
                caller_stack: registers.sp(),
            });
            next = caller.and_then(FrameAddress::from_return_address);
        }
        Some(Stack(places))
    }

    fn locate(&mut self, address: u64) -> Option<(PathBuf, u64)> {
        let mapping = (self.mappings.iter()).find(|it| it.addresses.contains(&address))?;
        let start = mapping.addresses.start;
        let shift = self.shifts.entry(start).or_insert_with(|| {
            mapping.load().map_or(start, |(module, shift)| {
                self.tables.add_module(module);
                shift
            })
        });
        Some((mapping.file.clone(), address.wrapping_sub(*shift)))
    }
}

#[cfg(target_arch = "x86_64")]
fn registers(thread: Pid) -> Option<UnwindRegsX86_64> {
    let all = nix::sys::ptrace::getregs(thread).ok()?;
    Some(UnwindRegsX86_64::new(all.rip, all.rsp, all.rbp))
}

#[cfg(not(target_arch = "x86_64"))]
fn registers(_: Pid) -> Option<UnwindRegsX86_64> {
    None
}
