//! Finding cast members, and their properties.

use std::rc::Rc;

use super::title::same_name;
use super::{MovieId, Player, Title};
use crate::geometry::{Point, Rect};
use crate::limits;
use crate::lingo::{Charge, Flow, Handle, Object, Value, fail};
use crate::movie::{Align, Content, Family, Member, MemberId, Style, TextBox};

impl Player<'_> {
    /// The movie that has a member: this one, or else one that it is a member of.
    fn owner(&self, movie: MovieId, id: MemberId) -> Option<MovieId> {
        self.hosts(movie)
            .find(|&movie| self.movies[movie].title.members.contains_key(&id))
    }

    pub(super) fn member_in(&self, movie: MovieId, id: MemberId) -> Option<&Rc<Member>> {
        if id.number == 0 {
            return None;
        }
        self.movies[self.owner(movie, id)?].title.members.get(&id)
    }

    pub(super) fn member(&self, id: MemberId) -> Option<&Rc<Member>> {
        self.member_in(self.current, id)
    }

    pub(super) fn script(&self, id: MemberId) -> Option<Rc<Object>> {
        self.movies[self.owner(self.current, id)?]
            .title
            .scripts
            .get(&id)
            .cloned()
    }

    /// A name that no member has gives the empty id, whose number Lingo sees as -1.
    pub(super) fn member_named(&self, which: &Value, library: &Value) -> Flow<MemberId> {
        let libraries = &self.movie().title.libraries;
        let library = match library {
            Value::Void => None,
            Value::Text(name) => {
                match libraries.iter().position(|own| same_name(&own.name, name)) {
                    Some(index) => Some(index as u16 + 1),
                    None => return fail(format!("there is no castLib {}", library.brief())),
                }
            }
            number => Some(number.int()? as u16),
        };
        Ok(match (which, library) {
            (Value::Handle(Handle::Member(id)), _) => *id,
            (Value::Text(name), _) => self
                .hosts(self.current)
                .find_map(|movie| self.movies[movie].title.named(name, library))
                .unwrap_or_default(),
            (number, Some(library)) => MemberId::new(library, number.int()? as u16),
            (number, None) => MemberId::from_number(number.int()?),
        })
    }

    fn existing(&self, id: MemberId) -> Flow<&Rc<Member>> {
        self.member(id).map_or_else(
            || match id.number {
                0 => fail("there is no cast member of that name"),
                number => fail(format!("there is no cast member {number}")),
            },
            Ok,
        )
    }

    pub(super) fn text_box(&self, id: MemberId) -> Flow<Rc<TextBox>> {
        match &self.existing(id)?.content {
            Content::Text(text) => Ok(text.clone()),
            _ => fail(format!(
                "cast member {} is not a field or a button",
                id.number
            )),
        }
    }

    pub(super) fn member_property(&self, id: MemberId, property: &str) -> Flow<Option<Value>> {
        match property {
            "number" if id.number == 0 => return Ok(Some((-1).into())),
            "number" => return Ok(Some(id.to_number().into())),
            "membernum" => return Ok(Some(i32::from(id.number).into())),
            "castlibnum" => return Ok(Some(i32::from(id.library).into())),
            "type" | "casttype" => {
                return Ok(Some(Value::symbol(
                    self.member(id).map_or("empty", |member| member.kind()),
                )));
            }
            _ => {}
        }
        let member = self.existing(id)?;
        let bounds = member.bounds();
        Ok(Some(match (property, &member.content) {
            ("name", _) => member.name.as_str().into(),
            ("filename", _) => member.file.as_str().into(),
            ("scripttext", _) => member.script.as_str().into(),
            ("loaded" | "mediaready", _) => true.into(),
            ("width", _) => bounds.width().into(),
            ("height", _) => bounds.height().into(),
            ("rect", _) => Rect::sized(bounds.width(), bounds.height()).into(),
            ("regpoint", _) => Point::new(-bounds.left, -bounds.top).into(),
            ("depth", Content::Bitmap(bitmap)) => i32::from(bitmap.depth).into(),
            ("loop", Content::FilmLoop(reel, _) | Content::Movie(reel)) => reel.looping.into(),
            ("scriptsenabled", Content::Movie(reel)) => reel.scripts.into(),
            ("text", Content::Text(text)) => text.text.iter().collect::<String>().into(),
            ("linecount", Content::Text(text)) => text.lines().len().into(),
            ("hilite", Content::Text(text)) => text.hilite.into(),
            ("editable", Content::Text(text)) => text.editable.into(),
            ("textfont" | "font", Content::Text(text)) => text.style(0).family.name().into(),
            ("wordwrap", Content::Text(text)) => text.wrap.into(),
            ("textsize" | "fontsize", Content::Text(text)) => i32::from(text.style(0).size).into(),
            _ => return Ok(None),
        }))
    }

    /// Says whether there is such a property to set.
    pub(super) fn set_member_property(
        &mut self,
        id: MemberId,
        property: &str,
        value: &Value,
    ) -> Flow<bool> {
        let mut member = Member::clone(self.existing(id)?);
        self.vm.spend(member.script.len() / 256)?;
        match (property, &mut member.content) {
            ("name", _) => member.name = value.words()?.chars().take(255).collect(),
            ("filename", Content::Movie(_)) => {
                member.file = value.words()?.chars().take(255).collect()
            }
            ("loop", Content::FilmLoop(reel, _) | Content::Movie(reel)) => {
                reel.looping = value.truth()?
            }
            ("scriptsenabled", Content::Movie(reel)) => reel.scripts = value.truth()?,
            (_, Content::Text(_)) => return self.set_text_property(id, property, value),
            _ => return Ok(false),
        }
        self.replace_member(id, member);
        Ok(true)
    }

    fn set_text_property(&mut self, id: MemberId, property: &str, value: &Value) -> Flow<bool> {
        let (words, number) = (self.vm.text(value)?, || value.int());
        match property {
            "text" => self.edit_text(id, |field| {
                field.text = words.chars().collect();
                field.runs.truncate(1);
            }),
            "hilite" | "editable" | "wordwrap" => {
                let on = value.truth()?;
                self.edit_text(id, |field| match property {
                    "hilite" => field.hilite = on,
                    "editable" => field.editable = on,
                    _ => field.wrap = on,
                })
            }
            "forecolor" => number()
                .and_then(|colour| self.edit_text(id, |field| field.fore = Some(colour as u8))),
            "textsize" | "fontsize" => {
                let size = number()?.clamp(1, 255) as u16;
                self.edit_styles(id, |style| {
                    (style.size, style.line_height, style.ascent) = (size, 0, 0)
                })
            }
            "textheight" | "lineheight" => {
                let height = number()?.clamp(0, limits::SIDE) as u16;
                self.edit_styles(id, |style| style.line_height = height)
            }
            "textstyle" | "fontstyle" => {
                let has = |face| words.to_lowercase().contains(face);
                let faces = (has("bold"), has("italic"), has("underline"));
                self.edit_styles(id, |style| {
                    (style.bold, style.italic, style.underline) = faces
                })
            }
            "textalign" | "alignment" => {
                let align = match words.to_lowercase().as_str() {
                    "left" => Align::Left,
                    "center" => Align::Centre,
                    "right" => Align::Right,
                    _ => return value.mismatch("\"left\", \"center\" or \"right\""),
                };
                self.edit_text(id, |field| field.align = align)
            }
            "textfont" | "font" => {
                let family = Family::named(&words);
                self.edit_styles(id, |style| style.family = family)
            }
            _ => return Ok(false),
        }?;
        Ok(true)
    }

    fn edit_styles(&mut self, id: MemberId, change: impl Fn(&mut Style)) -> Flow<()> {
        self.edit_text(id, |field| {
            field.runs.iter_mut().for_each(|(_, style)| change(style))
        })
    }

    pub(super) fn edit_text(
        &mut self,
        id: MemberId,
        change: impl FnOnce(&mut TextBox),
    ) -> Flow<()> {
        let text = self.text_box(id)?.edited(change);
        if text.text.len() > limits::FIELD_CHARACTERS {
            return fail(format!(
                "a field has over {} characters",
                limits::FIELD_CHARACTERS
            ));
        }
        self.vm.spend(text.text.len() / 4)?;
        let charge = Charge::new(text.bytes());
        let member = Member {
            content: Content::Text(Rc::new(text)),
            ..Member::clone(self.existing(id)?)
        };
        self.replace_member(id, member).edits.insert(id, charge);
        Ok(())
    }

    pub(super) fn library_property(&self, number: u16, property: &str) -> Option<Value> {
        let title = &self.movie().title;
        let library = title.libraries.get(usize::from(number).checked_sub(1)?)?;
        let last = title.members.keys().rfind(|id| id.library == number);
        Some(match property {
            "number" => i32::from(number).into(),
            "name" => library.name.as_str().into(),
            "filename" => library.file.as_str().into(),
            "number of members" | "number of castmembers" => {
                last.map_or(0, |id| i32::from(id.number)).into()
            }
            _ => return None,
        })
    }

    /// Into a slot, or else the first empty one after it. Gives the copy's number.
    pub(super) fn duplicate_member(&mut self, original: &Value, slot: &Value) -> Flow<Value> {
        let from = self.member_named(original, &Value::Void)?;
        let member = Member::clone(self.existing(from)?);
        let mut later = (from.number..=u16::MAX).map(|number| MemberId { number, ..from });
        let id = match slot {
            Value::Void => later
                .find(|id| self.member(*id).is_none())
                .unwrap_or_default(),
            _ => self.member_named(slot, &Value::Void)?,
        };
        if id.number == 0 {
            return fail("there is no slot for the copy");
        }
        self.vm.spend(100 + usize::from(id.number) / 16)?;
        let (charge, script) = (
            Charge::new(size_of::<Member>() + member.script.len()),
            self.script(from),
        );
        let title = self.replace_member(id, member);
        title.edits.insert(id, charge);
        title.scripts.remove(&id);
        title.scripts.extend(script.map(|script| (id, script)));
        Ok(id.to_number().into())
    }

    fn replace_member(&mut self, id: MemberId, member: Member) -> &mut Title {
        let owner = self.owner(self.current, id).unwrap_or(self.current);
        let title = &mut self.movies[owner].title;
        title.members.insert(id, Rc::new(member));
        title
    }
}
