//! `inspect.jsonl`: a line for each state that differs from the one before.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use serde_json::{Value, json};

use crate::limits;

pub(super) struct States {
    file: File,
    last: Value,
    bytes: usize,
}

impl States {
    pub(super) fn create(folder: &Path) -> io::Result<Self> {
        Ok(Self {
            file: File::create(folder.join("inspect.jsonl"))?,
            last: Value::Null,
            bytes: 0,
        })
    }

    pub(super) fn add(&mut self, mut state: Value, millis: u32, picture: u32) -> io::Result<()> {
        if state == self.last || self.bytes > limits::STATES_BYTES {
            return Ok(());
        }
        self.last = state.clone();
        self.bytes +=
            state.to_string().len() + size_of_val(r#""millis":86400000,"picture":1000000"#);
        if self.bytes > limits::STATES_BYTES {
            state = json!({ "problem": "the states before this one took all the room" });
        }
        (state["millis"], state["picture"]) = (millis.into(), picture.into());
        self.file.write_all(format!("{state}\n").as_bytes())
    }
}
