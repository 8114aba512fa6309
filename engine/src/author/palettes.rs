//! Checking the colors and palettes that a movie names.

use toml::Spanned;

use super::Mistake;
use super::colors::Colors;
use super::movie::{Body, PaletteChoice};
use super::resolve::Resolver;
use super::source::{Key, MovieSource};
use super::values::{Color, Rgb};
use crate::movie::Palette;

impl Resolver<'_> {
    /// Comes first, since every color is looked up in this palette.
    pub fn choose_palette(&mut self, source: &MovieSource) -> Result<(), Mistake> {
        let Some(name) = &source.palette else {
            return Ok(());
        };
        let member = source
            .member
            .iter()
            .find(|member| member.name.get_ref().to_lowercase() == name.get_ref().to_lowercase());
        let entries = match member.and_then(|member| member.palette.as_ref()) {
            Some(file) => self.palette_file(file)?,
            None => {
                let (choice, entries) =
                    system_palette(name.get_ref()).ok_or_else(|| self.no_such_palette(name))?;
                self.family.system_palette = Some(choice);
                entries
            }
        };
        self.family.colors = Colors::fixed(entries);
        Ok(())
    }

    pub fn color(&mut self, color: &Key<Color>, default: u8) -> Result<u8, Mistake> {
        let Some(color) = color else {
            return Ok(default);
        };
        match *color.get_ref() {
            Color::Index(index) => Ok(index),
            Color::Rgb(rgb) => self.family.colors.index(rgb),
        }
        .map_err(|full| self.toml.at(color, full))
    }

    pub fn palette(&self, name: &Spanned<String>) -> Result<PaletteChoice, Mistake> {
        let number = self.declared.get(&name.get_ref().to_lowercase());
        match number.map(|number| (number, &self.cast[number].body)) {
            Some((&number, Body::Palette(_))) => Ok(PaletteChoice::Member(number)),
            _ => match system_palette(name.get_ref()) {
                Some((choice, _)) => Ok(choice),
                None => Err(self.no_such_palette(name)),
            },
        }
    }

    fn no_such_palette(&self, name: &Spanned<String>) -> Mistake {
        self.toml
            .at(name, format!("no palette is named `{}`", name.get_ref()))
            .help("use \"mac\", \"win\", or the name of a [[member]] that has `palette`")
    }

    pub fn palette_file(&mut self, file: &Spanned<String>) -> Result<Vec<Rgb>, Mistake> {
        self.picture(file, |picture, _| picture.palette())
    }
}

fn system_palette(name: &str) -> Option<(PaletteChoice, Vec<Rgb>)> {
    match name {
        "mac" => Some((PaletteChoice::Mac, Palette::mac().colours().to_vec())),
        "win" => Some((
            PaletteChoice::Windows,
            Palette::windows().colours().to_vec(),
        )),
        _ => None,
    }
}
