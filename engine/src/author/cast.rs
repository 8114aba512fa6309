//! Checking the cast.

use std::collections::BTreeSet;
use std::path::Path;

use toml::Spanned;

use super::Mistake;
use super::movie::{Body, Member, MemberNumber, ScriptKind, Text};
use super::resolve::Resolver;
use super::source::{Key, MAX_MEMBERS, MemberSource};
use super::values::{Point, Shape, Size};

const MAX_BITMAP_MIB: usize = 256;
const MAX_NAME: usize = 255;
const MAX_TEXT: usize = 32_000;

/// The key that gives each kind of member, and the other keys that it takes.
const KINDS: [(&str, &[&str]); 8] = [
    ("bitmap", &["script", "anchor", "depth"]),
    ("shape", &["script", "size", "filled", "border"]),
    (
        "text",
        &["script", "size", "align", "border", "editable", "font_size"],
    ),
    ("button", &["script", "size", "align", "font_size"]),
    ("palette", &[]),
    ("loop", &["script", "sprite", "repeat"]),
    ("movie", &["script", "run_scripts", "repeat"]),
    ("parent", &[]),
];

fn value<T: Copy>(key: &Key<T>) -> Option<T> {
    key.as_ref().map(|value| *value.get_ref())
}

impl Resolver<'_> {
    /// Reads every `[[member]]`.
    pub fn members(&mut self, sources: &[MemberSource]) -> Result<(), Mistake> {
        let numbers = self.number(sources)?;
        let mut members: Vec<_> = sources.iter().zip(numbers).collect();
        // A film loop needs the sizes of the members that it shows.
        members.sort_by_key(|(source, _)| source.film_loop.is_some());
        for (source, number) in members {
            self.check_keys(source)?;
            let script = source.script.as_ref().or(source.parent.as_ref());
            let member = Member {
                name: self.name(&source.name)?,
                script: script.map_or(Ok(Vec::new()), |file| self.lingo(file))?,
                body: self.body(source)?,
            };
            self.cast.insert(number, member);
        }
        Ok(())
    }

    /// A member without a `number` follows the one before it.
    fn number(&mut self, sources: &[MemberSource]) -> Result<Vec<MemberNumber>, Mistake> {
        let mut numbers = Vec::new();
        let mut taken = BTreeSet::new();
        for source in sources {
            let next = numbers.last().map_or(1, |last| last + 1);
            let number = value(&source.number).map_or(next, |number| number.0);
            self.check_room(number, &source.name)?;
            if !taken.insert(number) {
                let span = source
                    .number
                    .as_ref()
                    .map_or(source.name.span(), Spanned::span);
                return Err(self.toml.mistake(span, format!("member {number} is taken")));
            }
            // Director finds the first of several members with one name, and so do sprites here.
            let name = source.name.get_ref().to_lowercase();
            let first = self.declared.entry(name).or_insert(number);
            *first = number.min(*first);
            self.last_number = self.last_number.max(number);
            numbers.push(number);
        }
        Ok(numbers)
    }

    fn check_room(&self, number: MemberNumber, name: &Spanned<String>) -> Result<(), Mistake> {
        if number > MAX_MEMBERS {
            return Err(self
                .toml
                .at(name, format!("the cast ends at member {MAX_MEMBERS}")));
        }
        Ok(())
    }

    fn check_keys(&self, source: &MemberSource) -> Result<(), Mistake> {
        let kind = source
            .options()
            .find_map(|(key, _)| KINDS.iter().find(|kind| kind.0 == key));
        let Some(&(kind, takes)) = kind else {
            return Err(self.no_kind(source));
        };
        match source
            .options()
            .find(|(key, _)| *key != kind && !takes.contains(key))
        {
            Some((key, span)) => Err(self
                .toml
                .mistake(span, format!("a member with `{kind}` takes no `{key}`"))
                .help(format!(
                    "it takes: {}",
                    [&["name", "number"], takes].concat().join(", ")
                ))),
            None => Ok(()),
        }
    }

    fn no_kind(&self, source: &MemberSource) -> Mistake {
        let kinds = KINDS.map(|(kind, _)| kind).join(", ");
        self.toml
            .at(&source.name, "this member does not say what it is")
            .help(format!("add one of: {kinds}"))
    }

    fn body(&mut self, source: &MemberSource) -> Result<Body, Mistake> {
        let repeat = value(&source.repeat).unwrap_or(true);
        if let Some(file) = &source.bitmap {
            self.bitmap(
                file,
                &source.depth,
                value(&source.anchor).unwrap_or_default(),
            )
        } else if let Some(shape) = value(&source.shape) {
            let filled = value(&source.filled).unwrap_or(!matches!(shape, Shape::Line));
            let border = value(&source.border).map_or(u8::from(!filled), |border| border.0 as u8);
            Ok(Body::Shape {
                shape,
                size: self.size(source)?,
                filled,
                // Director counts "no line" as 1.
                line: border + 1,
            })
        } else if let Some(text) = &source.text {
            self.text(text, source).map(Body::Text)
        } else if let Some(text) = &source.button {
            self.text(text, source).map(Body::Button)
        } else if let Some(file) = &source.palette {
            self.palette_file(file).map(Body::Palette)
        } else if let Some(length) = &source.film_loop {
            let length = Spanned::new(length.span(), length.get_ref().0);
            self.film_loop(&length, &source.sprite, repeat)
        } else if let Some(folder) = &source.movie {
            let movie = self.link(folder)?;
            let (size, file_name) = (movie.stage, movie.file_name.clone());
            Ok(Body::Movie {
                file_name: self.name(&Spanned::new(folder.span(), file_name))?,
                size,
                run_scripts: value(&source.run_scripts).unwrap_or(true),
                repeat,
            })
        } else {
            Ok(Body::Script(ScriptKind::Parent))
        }
    }

    fn bitmap(
        &mut self,
        file: &Spanned<String>,
        depth: &Key<i64>,
        anchor: Point,
    ) -> Result<Body, Mistake> {
        let bitmap = match depth.as_ref().map(|depth| (*depth.get_ref(), depth)) {
            None | Some((8, _)) => self.picture(file, |picture, colors| picture.eight_bit(colors)),
            Some((1, _)) => self.picture(file, |picture, _| picture.one_bit()),
            Some((_, other)) => Err(self.toml.at(other, "the depth is 1 or 8")),
        }?;
        self.family.bitmap_bytes += bitmap.rows.len();
        if self.family.bitmap_bytes > MAX_BITMAP_MIB << 20 {
            let limit = format!("all bitmaps together may take {MAX_BITMAP_MIB} MiB");
            return Err(self.toml.at(file, limit));
        }
        Ok(Body::Bitmap { bitmap, anchor })
    }

    fn text(&self, text: &Spanned<String>, source: &MemberSource) -> Result<Text, Mistake> {
        Ok(Text {
            text: self
                .toml
                .encoded_value(text, self.family.platform, MAX_TEXT)?,
            size: self.size(source)?,
            align: value(&source.align).unwrap_or_default(),
            border: value(&source.border).map_or(0, |border| border.0 as u8),
            editable: value(&source.editable).unwrap_or(false),
            font_size: value(&source.font_size).map_or(12, |size| size.0),
        })
    }

    fn size(&self, source: &MemberSource) -> Result<Size, Mistake> {
        value(&source.size).ok_or_else(|| {
            self.toml
                .at(&source.name, "this member needs `size = [width, height]`")
        })
    }

    pub fn name(&self, name: &Spanned<String>) -> Result<Vec<u8>, Mistake> {
        self.toml
            .encoded_value(name, self.family.platform, MAX_NAME)
    }

    /// Adds a member after all others.
    pub fn append(
        &mut self,
        name: &Spanned<String>,
        script: Vec<u8>,
        body: Body,
    ) -> Result<MemberNumber, Mistake> {
        self.last_number += 1;
        self.check_room(self.last_number, name)?;
        let name = self.name(name)?;
        self.cast
            .insert(self.last_number, Member { name, script, body });
        Ok(self.last_number)
    }

    /// The member that holds a `.lingo` file.
    pub fn script_member(
        &mut self,
        file: &Spanned<String>,
        kind: ScriptKind,
    ) -> Result<MemberNumber, Mistake> {
        self.implied_member(file, Some(kind))
    }

    /// The member that a sprite names: a `[[member]]`, or a PNG file.
    pub fn shown_member(&mut self, name: &Spanned<String>) -> Result<MemberNumber, Mistake> {
        let lower = name.get_ref().to_lowercase();
        match self.declared.get(&lower) {
            Some(&number) => Ok(number),
            None if lower.ends_with(".png") => self.implied_member(name, None),
            None => Err(self
                .toml
                .at(name, format!("no member is named `{}`", name.get_ref()))
                .help("use the name of a [[member]], or a PNG file")),
        }
    }

    fn implied_member(
        &mut self,
        file: &Spanned<String>,
        kind: Option<ScriptKind>,
    ) -> Result<MemberNumber, Mistake> {
        let key = (file.get_ref().clone(), kind);
        if let Some(&number) = self.implied.get(&key) {
            return Ok(number);
        }
        let (script, body) = match kind {
            Some(kind) => (self.lingo(file)?, Body::Script(kind)),
            None => (Vec::new(), self.bitmap(file, &None, Point::default())?),
        };
        let stem = Path::new(file.get_ref()).file_stem().unwrap_or_default();
        let name = Spanned::new(file.span(), stem.to_string_lossy().into_owned());
        let number = self.append(&name, script, body)?;
        self.implied.insert(key, number);
        Ok(number)
    }
}
