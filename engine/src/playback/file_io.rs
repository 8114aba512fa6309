//! FileIO, as the XObject and as the Xtra. A movie reads its own folder. What it writes never goes
//! there: it is kept by its name for the rest of the play, and handed to the host.

use std::collections::BTreeMap;

use super::Player;
use crate::limits;
use crate::lingo::{Args, Flow, Handle, Stop, Value, World, fail};

const BAD_NAME: i32 = -37;
const NOT_OPEN: i32 = -38;
const NOT_FOUND: i32 = -43;
const READ_ONLY: i32 = -123;
const EXISTS: i32 = -122;

#[derive(Debug, Default)]
pub struct Files {
    /// By their names in lower case: those that were read or written. `None` for one that was deleted.
    contents: BTreeMap<String, Option<Vec<u8>>>,
    /// The names of those that have changed since the host had them.
    unsaved: BTreeMap<String, String>,
    instances: BTreeMap<usize, Instance>,
    made: usize,
}

#[derive(Debug, Default, Clone)]
struct Instance {
    /// Empty while no file is open.
    path: String,
    position: usize,
    writes: bool,
    status: i32,
}

fn name_of(path: &str) -> &str {
    path.rsplit(['/', '\\', ':']).next().unwrap_or_default()
}

impl Files {
    fn check_room(&self, more: usize) -> Flow<()> {
        let bytes = more
            + self
                .contents
                .values()
                .flatten()
                .map(Vec::len)
                .sum::<usize>();
        if bytes > limits::FILE_IO_BYTES
            || self.contents.len().max(self.instances.len()) > limits::FILE_IO_FILES
        {
            return fail(format!(
                "FileIO holds over {} files or {} MB",
                limits::FILE_IO_FILES,
                limits::FILE_IO_BYTES >> 20
            ));
        }
        Ok(())
    }

    fn replace(&mut self, path: &str, content: Option<Vec<u8>>) {
        let name = name_of(path);
        self.unsaved.insert(name.to_lowercase(), name.into());
        self.contents.insert(name.to_lowercase(), content);
    }
}

impl Player<'_> {
    /// The Xtra's `new`, or with a mode and a path the XObject's `mNew`, which gives an error's number.
    pub(super) fn new_file(&mut self, args: Args) -> Flow<Value> {
        let mut instance = Instance::default();
        if !args.0.is_empty() {
            let (mode, path) = (args.get(0).words()?.to_lowercase(), args.get(1).words()?);
            // Nobody answers the dialog that a `?` asks for.
            let status = match mode.as_str() {
                "read" => self.open_file(&mut instance, &path, false)?,
                "write" | "append" => {
                    let empties = mode == "write" || self.file_length(&path)?.is_none();
                    match if empties { self.create_file(&path)? } else { 0 } {
                        0 => self.open_file(&mut instance, &path, true)?,
                        status => status,
                    }
                }
                _ => NOT_FOUND,
            };
            if status != 0 {
                return Ok(status.into());
            }
            if instance.writes {
                instance.position = self.file_length(&path)?.unwrap_or(0);
            }
        }
        self.files.made += 1;
        self.files.instances.insert(self.files.made, instance);
        self.files.check_room(0)?;
        Ok(Handle::File(self.files.made).into())
    }

    /// Reads the file if it has not been read. `None` if there is none.
    fn file_length(&mut self, path: &str) -> Flow<Option<usize>> {
        let key = name_of(path).to_lowercase();
        if !self.files.contents.contains_key(&key) {
            self.vm.spend(1000)?;
            let found = self.host.find(&self.movie().title.folder, path, &[]);
            let Some(file) = found.or_else(|error| fail(format!("cannot read {path}: {error}")))?
            else {
                return Ok(None);
            };
            self.files.check_room(file.bytes.len())?;
            self.files
                .contents
                .insert(key.clone(), Some(file.bytes.to_vec()));
        }
        Ok(self.files.contents[&key].as_ref().map(Vec::len))
    }

    fn open_file(&mut self, instance: &mut Instance, path: &str, writes: bool) -> Flow<i32> {
        if self.file_length(path)?.is_none() {
            return Ok(NOT_FOUND);
        }
        *instance = Instance {
            path: path.into(),
            position: 0,
            writes,
            status: 0,
        };
        Ok(0)
    }

    fn create_file(&mut self, path: &str) -> Flow<i32> {
        let name = name_of(path);
        if name.is_empty() || name.len() > 200 || name.contains(char::is_control) {
            return Ok(BAD_NAME);
        }
        self.files.replace(path, Some(Vec::new()));
        self.files.check_room(0).map(|()| 0)
    }

    /// The XObject's methods are the Xtra's with an `m` in front. `None` if there is no such method.
    pub(super) fn file_method(
        &mut self,
        number: usize,
        method: &str,
        args: Args,
    ) -> Flow<Option<Value>> {
        let Some(mut instance) = self.files.instances.get(&number).cloned() else {
            return fail("this FileIO object has been disposed of");
        };
        self.vm.spend(20)?;
        let (path, last_status) = (instance.path.clone(), std::mem::take(&mut instance.status));
        let value = match method {
            "status" => last_status.into(),
            "error" => describe(args.int(0)?).into(),
            "filename" => path.into(),
            "setfinderinfo" | "setfiltermask" => 0.into(),
            "displayopen" | "displaysave" => "".into(),
            "openfile" | "createfile" => {
                let path = args.get(0).words()?;
                instance.status = match method {
                    "openfile" => self.open_file(&mut instance, &path, args.int(1)? != 1)?,
                    _ if self.file_length(&path)?.is_some() => EXISTS,
                    _ => self.create_file(&path)?,
                };
                Value::Void
            }
            "dispose" | "closefile" | "delete" => {
                if method == "delete" && !path.is_empty() {
                    self.files.replace(&path, None);
                }
                instance.path.clear();
                self.save_files()?;
                0.into()
            }
            _ => match self.read_or_write(&mut instance, method, args)? {
                Some(value) => value,
                None => return Ok(None),
            },
        };
        match method {
            "dispose" => self.files.instances.remove(&number),
            _ => self.files.instances.insert(number, instance),
        };
        Ok(Some(value))
    }

    fn read_or_write(
        &mut self,
        instance: &mut Instance,
        method: &str,
        args: Args,
    ) -> Flow<Option<Value>> {
        let (platform, name) = (self.vm.platform, name_of(&instance.path));
        let written = match method {
            "writechar" if let Value::Int(code) = args.get(0) => Some(vec![*code as u8]),
            "writechar" | "writestring" => Some(
                platform
                    .encoding()
                    .encode(&self.vm.text(args.get(0))?)
                    .0
                    .into_owned(),
            ),
            _ => None,
        };
        self.files
            .check_room(written.as_ref().map_or(0, Vec::len))?;
        let mut closed = Vec::new();
        let bytes = match self.files.contents.get_mut(&name.to_lowercase()) {
            Some(Some(bytes)) => bytes,
            _ => {
                instance.status = NOT_OPEN;
                &mut closed
            }
        };
        let start = instance.position.min(bytes.len());
        if let Some(written) = written {
            if instance.status == 0 && !instance.writes {
                instance.status = READ_ONLY;
            } else if instance.status == 0 {
                instance.position = start + written.len();
                bytes.splice(start..instance.position.min(bytes.len()), written);
                self.files.unsaved.insert(name.to_lowercase(), name.into());
            }
            return Ok(Some(instance.status.into()));
        }
        let rest = &bytes[start..];
        let token = |skipped: &[u8], breaks: &[u8]| {
            let from = rest
                .iter()
                .position(|it| !skipped.contains(it))
                .unwrap_or(rest.len());
            from..rest[from..]
                .iter()
                .position(|it| breaks.contains(it))
                .map_or(rest.len(), |length| from + length)
        };
        let set = |index| {
            Ok(platform
                .encoding()
                .encode(&args.get(index).words()?)
                .0
                .iter()
                .copied()
                .take(256)
                .collect::<Vec<_>>())
        };
        let span = match method {
            "getlength" => return Ok(Some(bytes.len().into())),
            "getposition" => return Ok(Some(start.into())),
            "setposition" => {
                instance.position = args.int(0)?.max(0) as usize;
                return Ok(Some(0.into()));
            }
            "readchar" => 0..rest.len().min(1),
            "readfile" => 0..rest.len(),
            "readline" => 0..rest.len().min(token(b"", b"\r").end + 1),
            "readword" => token(b" \t\r\n", b" \t\r\n"),
            "readtoken" => token(&set(1)?, &set(0)?),
            _ => return Ok(None),
        };
        instance.position = start + span.end;
        Value::checked_text(platform.decode(&rest[span])).map(Some)
    }

    /// Logs each file that has changed, and gives it to the host.
    pub(super) fn save_files(&mut self) -> Flow<()> {
        for (key, name) in std::mem::take(&mut self.files.unsaved) {
            let content = self.files.contents.get(&key).and_then(Option::as_deref);
            self.host.save(&name, content).map_err(Stop::Output)?;
            let length = content.map(<[u8]>::len);
            self.log(&length.map_or(format!("file: {name} is deleted"), |it| {
                format!("file: {name} has {it} bytes")
            }))?;
            self.vm.spend(1000 + length.unwrap_or(0) / 256)?;
        }
        Ok(())
    }
}

fn describe(status: i32) -> &'static str {
    match status {
        0 => "OK",
        BAD_NAME => "Bad file name",
        NOT_OPEN => "File not open",
        NOT_FOUND => "File not found",
        READ_ONLY => "File is opened read-only",
        EXISTS => "File already exists",
        _ => "Unknown error",
    }
}
