//! Movies of Director 2 and 3. Their cast is one table, and a member's parts are the resources whose
//! number is the movie's plus the member's.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::cast::{Info, Parts, Reading};
use super::font::Families;
use super::{
    Config, Content, Library, Member, MemberId, Movie, Platform, Score, ScriptKind, read_labels,
};
use crate::format::{Allowance, FormatError, Reader, Resources, Result, damaged};

/// Commands in a sprite's script that act as soon as the sprite is on the stage.
const MARKS: [&str; 2] = ["moveableSprite", "editableText"];

pub(super) fn read(file: &Resources, platform: Platform) -> Result<Movie> {
    let base = file.first(b"VWCF").ok_or(FormatError::NotAMovie)?;
    let own = |tag| {
        file.get(tag, base)
            .or_else(|| file.get(tag, file.first(tag)?))
    };
    let config = Config::read_early(own(b"VWCF").unwrap_or_default(), platform)?;
    let reading = Reading {
        config: &config,
        families: Families::read_early(own(b"VWFM").unwrap_or_default(), platform),
    };
    let (mut allowance, mut members) = (Allowance::default(), BTreeMap::new());
    let mut table = Reader::new("the VWCR resource", own(b"VWCR").unwrap_or_default());
    for number in config.first_member.max(1)..=u16::MAX {
        if table.remaining() == 0 {
            break;
        }
        let [kind, data @ ..] = table.counted()? else {
            continue;
        };
        let id = base.wrapping_add(number);
        let member = Info::read(file.get(b"VWCI", id).unwrap_or_default()).and_then(|info| {
            let parts = Parts {
                kind: (*kind).into(),
                data: data.get(1..).unwrap_or_default(),
                info,
                child: &|tag| file.get(&tag.map(|it| it.to_ascii_uppercase()), id),
            };
            reading.member(parts, None, &mut allowance)
        });
        let member = member.map_err(|error| error.within(format_args!("member {number}")))?;
        members.insert(MemberId::new(1, number), Rc::new(member));
    }
    let scripts = score_scripts(own(b"VWAC").unwrap_or_default(), platform)?;
    let marks = |text: &String| {
        MARKS.map(|word| {
            text.split('\r')
                .any(|line| line.trim().eq_ignore_ascii_case(word))
        })
    };
    let marks: Vec<_> = scripts.iter().map(marks).collect();
    let score = match own(b"VWSC") {
        Some(bytes) => Score::read(bytes, &config, &marks, &mut allowance)?,
        None => Score::default(),
    };
    for (_, member) in members
        .iter_mut()
        .filter(|(id, _)| score.buttons.contains(id))
    {
        if let Content::Text(text) = &mut Rc::make_mut(member).content {
            *text = Rc::new(text.edited(|it| (it.button, it.border, it.gutter) = (true, 1, 1)));
        }
    }
    for (number, script) in (1..=u16::MAX).zip(scripts).filter(|(_, it)| !it.is_empty()) {
        let member = Member {
            name: format!("score script {number}"),
            script,
            ..Member::of(Content::Script(ScriptKind::Score))
        };
        members.insert(
            MemberId::new(MemberId::SCORE_SCRIPTS, number),
            Rc::new(member),
        );
    }
    Ok(Movie {
        libraries: vec![Library::only(&config)],
        members,
        script: Info::read(own(b"VWFI").unwrap_or_default())?.source(platform),
        code: None,
        score,
        labels: own(b"VWLB").map_or(Ok(Vec::new()), |it| read_labels(it, platform))?,
        bytes: allowance.used(),
        config,
    })
}

/// The scripts that frames and sprites name by their place.
fn score_scripts(bytes: &[u8], platform: Platform) -> Result<Vec<String>> {
    let table = Reader::new("the VWAC resource", bytes);
    let count = if bytes.is_empty() {
        0
    } else {
        usize::from(table.at(0).u16()?)
    };
    let offset = |place: usize| table.at(4 + 4 * place).u16().map(usize::from);
    (0..count)
        .map(|place| {
            let Some(length) = offset(place + 1)?.checked_sub(offset(place)?) else {
                return damaged("the offsets of its score's scripts run backwards");
            };
            Ok(platform.decode(table.at(6 + 4 * count + offset(place)?).take(length)?))
        })
        .collect()
}
