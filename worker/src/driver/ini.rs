//! ScummVM's configuration file, as far as it takes to lay settings over a game's own.

/// Sections of keys and values, in their order. Old files are not always UTF-8.
#[derive(Debug, Default)]
pub(super) struct Ini(Vec<Section>);

#[derive(Debug)]
struct Section {
    name: Vec<u8>,
    settings: Vec<(Vec<u8>, Vec<u8>)>,
}

impl Ini {
    /// Lays a file's settings over those so far.
    pub fn read(&mut self, file: &[u8]) {
        let file = file.strip_prefix("\u{feff}".as_bytes()).unwrap_or(file);
        let mut section = None;
        for line in file
            .split(|byte| b"\r\n".contains(byte))
            .map(<[u8]>::trim_ascii)
        {
            let mut halves = line.splitn(2, |&byte| byte == b'=').map(<[u8]>::trim_ascii);
            if let Some(header) = line.strip_prefix(b"[") {
                section = header.split(|&byte| byte == b']').next();
            } else if let (Some(section), Some(key), Some(value)) =
                (section, halves.next(), halves.next())
                && !key.starts_with(b"#")
            {
                self.set(section, key, value);
            }
        }
    }

    pub fn set(
        &mut self,
        section: impl AsRef<[u8]>,
        key: impl AsRef<[u8]>,
        value: impl AsRef<[u8]>,
    ) {
        let index = self.position(section.as_ref()).unwrap_or_else(|| {
            self.0.push(Section {
                name: section.as_ref().into(),
                settings: Vec::new(),
            });
            self.0.len() - 1
        });
        let settings = &mut self.0[index].settings;
        settings.retain(|(old, _)| !old.eq_ignore_ascii_case(key.as_ref()));
        settings.push((key.as_ref().into(), value.as_ref().into()));
    }

    pub fn has_section(&self, section: &str) -> bool {
        self.position(section.as_bytes()).is_some()
    }

    pub fn get(&self, section: &str, key: &str) -> Option<&[u8]> {
        let mut settings = self.0[self.position(section.as_bytes())?].settings.iter();
        let (_, value) = settings.find(|(name, _)| name.eq_ignore_ascii_case(key.as_bytes()))?;
        Some(value)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut file = Vec::new();
        for Section { name, settings } in &self.0 {
            file.extend([b"[", &name[..], b"]\n"].concat());
            for (key, value) in settings {
                file.extend([&key[..], b"=", value, b"\n"].concat());
            }
        }
        file
    }

    fn position(&self, name: &[u8]) -> Option<usize> {
        self.0
            .iter()
            .position(|section| section.name.eq_ignore_ascii_case(name))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn later_settings_win_however_the_file_was_saved() {
        let mut ini = Ini::default();
        ini.set("scummvm", "vsync", "false");
        ini.read(b"\xef\xbb\xbf[ScummVM]\r\n# a=b\r\nVSync = true\r\n\r\n[game]\r\nname=caf\x8e=1");
        assert_eq!(
            ini.to_bytes(),
            b"[scummvm]\nVSync=true\n[game]\nname=caf\x8e=1\n"
        );
    }
}
