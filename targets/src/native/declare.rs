//! From one `[[target]]` table to a declared target, with the checks that span several keys.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Component, Path};

use framelab_model::{
    BrowserOptions, BuiltinOptions, CommandDriver, CostLimits, Data, DataHome, Driver, Limits,
    LogRules, ScummvmDriver, SdlCapture, Target, Threshold, TraceRules,
};
use toml::Spanned;

use super::masks::Mask;
use super::syntax::{self, Home};
use super::values::{CaseName, OneOrMany, Regex, Setting, TableOrFalse, Text, TextOrTable, Word};
use super::{SCREENSHOT_FLAG, split_flags};
use crate::cases::Selector;
use crate::declared::{Adjustment, CaseRule, Checks, Declared, PlayRule, ReferenceRule, Written};
use crate::from_build::write_patterns;
use crate::mistake::Mistake;
use crate::source::{Sources, Span};

pub(super) const SCUMMVM_KEYS: [&str; 5] =
    ["game_id", "debugflags", "screenshots", "config", "builtin"];
pub(super) const COMMAND_KEYS: [&str; 4] = ["command", "setup", "frames", "exit_codes"];
pub(super) const BROWSER_KEYS: [&str; 2] = ["page", "browser"];
/// What cases that come with the build cannot have.
pub(super) const NOT_FROM_BUILD: [&str; 5] = ["case", "expected", "reference", "play", "scripts"];
const COMMAND_PLACEHOLDERS: [&str; 3] = ["engine", "case", "out"];

/// Where the keys of one target stand.
pub(super) struct Table<'a> {
    pub sources: &'a Sources,
    /// Where its own file starts.
    pub file: usize,
    pub keys: Vec<(String, Range<usize>)>,
}

impl Table<'_> {
    pub fn declare(&self, written: syntax::Target, beside: &Path) -> Result<Declared, Mistake> {
        if written.cases.is_empty() {
            return Err(self
                .at("cases", "a target needs a case")
                .mend(r#"list names or patterns, such as ["*.DIR"]"#));
        }
        if let Some(traces) = &written.traces
            && traces.files.is_none()
            && !written.builtin.state
            && written.browser.state.is_none()
        {
            return Err(self
                .at("traces", "no file is named as a trace")
                .mend(r#"add files = "*.jsonl", a pattern under {out}"#));
        }
        let driver = match written.driver {
            syntax::Driver::Scummvm => Driver::Scummvm(self.scummvm(&written)?),
            syntax::Driver::Command => Driver::Command(self.command(&written)?),
            syntax::Driver::Browser => Driver::Command(CommandDriver::default()),
        };
        let browser = self.browser(&written)?;
        let (cases, exclude) = (selectors(&written.cases), selectors(&written.exclude));
        let patterns = write_patterns(&cases, &exclude);
        let in_build = written.path_in_build.as_ref();
        let in_build = in_build.map(|path| self.in_build("path_in_build", &path.0, &patterns));
        let (data, in_build) = (self.data(&written, &patterns)?, in_build.transpose()?);
        let mut rules = Vec::new();
        for (name, case) in written.case {
            rules.push(self.rule(name, case)?);
        }
        rules.sort_by_key(|(name, _)| name.span.as_ref().map(|span| span.start));
        let usual = Limits::default();
        let name_span = Some(written.name.span());
        let name = written.name.into_inner().0;
        let default_timeout = written.timeout.is_none();
        let target = Target {
            id: name.clone(),
            was: words(written.was),
            edition: written.edition.map(|word| word.0),
            data,
            cases: Vec::new(),
            driver,
            browser,
            args: texts(written.args),
            env: self.settings(&written.env)?,
            sdl: written.sdl.map(|sdl| SdlCapture {
                frames: sdl.frames.get(),
                skip: sdl.skip,
            }),
            builtin: BuiltinOptions {
                frames: written.builtin.frames.map(u32::from),
                args: texts(written.builtin.args),
                state: written.builtin.state,
            },
            threshold: adjustment(written.threshold, written.masks)
                .applied_to(&Threshold::default()),
            log: log_rules(written.log),
            cost: self.cost(written.cost)?,
            traces: written.traces.map(trace_rules).unwrap_or_default(),
            limits: Limits {
                timeout_ms: written.timeout.map_or(usual.timeout_ms, |it| it.0),
                log_bytes: written.limits.log.map_or(usual.log_bytes, |it| it.0),
                output_bytes: written.limits.output.map_or(usual.output_bytes, |it| it.0),
                frames: written.limits.frames.map_or(usual.frames, u32::from),
            },
        };
        if target
            .sdl
            .is_some_and(|sdl| sdl.frames > target.limits.frames)
        {
            let message = format!("a case may draw only {} frames", target.limits.frames);
            return Err(self
                .at("sdl", &message)
                .mend("ask for fewer, or raise `limits.frames`"));
        }
        let path = Written {
            span: Some(written.path.span()),
            value: written.path.into_inner().0,
        };
        Ok(Declared {
            target,
            name,
            name_span,
            file: self.file,
            beside: beside.to_owned(),
            in_build,
            folder: (written.data != Home::Build)
                .then(|| beside.join(&path.value).components().collect()),
            path,
            cases,
            exclude,
            default_flags: written.debugflags.is_none(),
            plays_with_flags: written.debugflags.is_some(),
            default_timeout,
            default_frames: written.limits.frames.is_none(),
            scripts: written.scripts.map(|it| Written {
                span: Some(it.span()),
                value: it.into_inner().0,
            }),
            checks: self.checks(written.expected, written.reference, written.play)?,
            rules,
        })
    }

    fn cost(&self, written: syntax::Cost) -> Result<CostLimits, Mistake> {
        let mut limits = CostLimits::default();
        limits.judged = written.judged.unwrap_or(limits.judged);
        limits.cpu_factor = written.cpu_factor.unwrap_or(limits.cpu_factor);
        limits.cpu_millis = written.cpu_more.map_or(limits.cpu_millis, |it| it.0);
        limits.memory_factor = written.memory_factor.unwrap_or(limits.memory_factor);
        limits.memory_bytes = written.memory_more.map_or(limits.memory_bytes, |it| it.0);
        if ![limits.cpu_factor, limits.memory_factor]
            .iter()
            .all(|it| (1.0..=1000.0).contains(it))
        {
            return Err(self
                .at("cost", "a factor is from 1 to 1000")
                .mend("write 1.5 for half as much again"));
        }
        Ok(limits)
    }

    fn mistake(&self, span: Span, message: impl Into<String>) -> Mistake {
        self.sources.of(&span, self.file).mistake(span, message)
    }

    fn at(&self, key: &str, message: &str) -> Mistake {
        let found = self.keys.iter().find(|(name, _)| name == key);
        self.mistake(found.map(|(_, span)| span.clone()), message)
    }

    /// Refuses keys that would be ignored in silence.
    fn refuse(&self, keys: &[&str], reason: &str, mend: &str) -> Result<(), Mistake> {
        match self
            .keys
            .iter()
            .find(|(key, _)| keys.contains(&key.as_str()))
        {
            Some((key, _)) => Err(self.at(key, &format!("`{key}` {reason}")).mend(mend)),
            None => Ok(()),
        }
    }

    fn scummvm(&self, written: &syntax::Target) -> Result<ScummvmDriver, Mistake> {
        self.refuse(
            &COMMAND_KEYS,
            "belongs to the command driver",
            r#"remove it, or set driver = "command""#,
        )?;
        if written.sdl.is_some() {
            self.refuse(
                &["screenshots"],
                "has no meaning with `sdl`",
                "remove one of them",
            )?;
        }
        let mut debugflags = match &written.debugflags {
            Some(flags) => flags
                .0
                .iter()
                .flat_map(|text| split_flags(&text.0))
                .collect(),
            // The usual flags are the Director engine's, and SDL capture is for the others.
            None if written.sdl.is_some() => Vec::new(),
            None => ScummvmDriver::default().debugflags,
        };
        if let Some(wanted) = written.screenshots {
            debugflags.retain(|flag| flag != SCREENSHOT_FLAG);
            debugflags.extend(wanted.then(|| SCREENSHOT_FLAG.to_owned()));
        }
        Ok(ScummvmDriver {
            game_id: written.game_id.clone().map(|word| word.0),
            debugflags,
            config: self.settings(&written.config)?,
        })
    }

    fn command(&self, written: &syntax::Target) -> Result<CommandDriver, Mistake> {
        self.refuse(
            &SCUMMVM_KEYS,
            "belongs to the scummvm driver",
            "remove it; `args` and `env` reach any engine",
        )?;
        if written.sdl.is_some() {
            self.refuse(
                &["frames"],
                "has no meaning with `sdl`",
                "remove one of them",
            )?;
        }
        if written
            .command
            .first()
            .is_none_or(|program| program.get_ref().0.is_empty())
        {
            let mistake = self.at("driver", "the command driver needs a command");
            return Err(mistake.mend(r#"add command = ["{engine}", "{case}", "{out}"]"#));
        }
        let mut exit_codes = BTreeMap::new();
        for (code, meaning) in &written.exit_codes {
            let number: u8 = code.get_ref().parse().map_err(|_| {
                self.mistake(Some(code.span()), "an exit code is a number from 0 to 255")
            })?;
            exit_codes.insert(number.to_string(), meaning.0);
        }
        Ok(CommandDriver {
            command: self.arguments(&written.command)?,
            setup: self.arguments(&written.setup)?,
            frames: written.frames.clone().map(|pattern| pattern.0),
            exit_codes,
        })
    }

    fn browser(&self, written: &syntax::Target) -> Result<Option<BrowserOptions>, Mistake> {
        if written.driver != syntax::Driver::Browser {
            let mend = r#"remove it, or set driver = "browser""#;
            return self
                .refuse(&BROWSER_KEYS, "belongs to the browser driver", mend)
                .map(|()| None);
        }
        self.refuse(
            &[&SCUMMVM_KEYS[..], &COMMAND_KEYS, &["sdl", "path_in_build"]].concat(),
            "has no meaning for a page",
            "remove it",
        )?;
        let (own, mut options) = (&written.browser, BrowserOptions::default());
        let word = |word: &Option<Word>| word.clone().map(|it| it.0);
        options.page =
            word(&written.page).map_or(options.page, |it| it.trim_start_matches('/').into());
        (options.picture, options.version) = (word(&own.picture), word(&own.version));
        (options.state, options.size) = (
            own.state.clone().map(|it| it.0),
            own.size.unwrap_or(options.size),
        );
        if options
            .page
            .split(['?', '#'])
            .next()
            .is_some_and(|path| path.contains("://"))
        {
            let mistake = self.at(
                "page",
                "a page can only be a file of the build or of the game",
            );
            return Err(mistake.mend(r#"write its path, such as "index.html" or "game/test.html""#));
        }
        if !options.size.iter().all(|side| (1..=4096).contains(side)) {
            return Err(self
                .at("browser", "a side of the window is from 1 to 4096")
                .mend("write size = [800, 600]"));
        }
        if written.traces.as_ref().is_some_and(|it| it.files.is_some()) {
            return Err(self
                .at("traces", "a page writes no files")
                .mend(r#"remove `files`, and set browser.state = "EXPRESSION""#));
        }
        Ok(Some(options))
    }

    /// Braces are common in scripts, so only a near miss of a placeholder is taken for a typo.
    fn arguments(&self, arguments: &[Spanned<Text>]) -> Result<Vec<String>, Mistake> {
        for argument in arguments {
            let text = &argument.get_ref().0;
            let opened = text
                .match_indices('{')
                .filter(|(at, _)| !text[..*at].ends_with('$'));
            for (word, _) in opened.filter_map(|(at, _)| text[at + 1..].split_once('}')) {
                let is_near =
                    |known: &&str| strsim::damerau_levenshtein(&word.to_lowercase(), known) <= 1;
                if let Some(meant) = COMMAND_PLACEHOLDERS
                    .into_iter()
                    .find(is_near)
                    .filter(|it| *it != word)
                {
                    let mistake = self.mistake(
                        Some(argument.span()),
                        format!("unknown placeholder {{{word}}}"),
                    );
                    return Err(mistake.mend(format!("did you mean {{{meant}}}?")));
                }
            }
        }
        Ok(arguments.iter().map(|it| it.get_ref().0.clone()).collect())
    }

    fn settings(
        &self,
        table: &BTreeMap<Spanned<String>, Setting>,
    ) -> Result<BTreeMap<String, String>, Mistake> {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.');
        let setting = |(key, value): (&Spanned<String>, &Setting)| match key.get_ref() {
            name if !name.is_empty() && name.chars().all(is_plain) => {
                Ok((name.clone(), value.0.clone()))
            }
            _ => Err(self.mistake(
                Some(key.span()),
                "this name may hold only letters, digits, _, - and .",
            )),
        };
        table.iter().map(setting).collect()
    }

    fn data(&self, written: &syntax::Target, patterns: &[String]) -> Result<Data, Mistake> {
        let text = &written.path.get_ref().0;
        let path = Path::new(text);
        if written.data != Home::Worker {
            self.refuse(
                &["digest"],
                "is for data that stays on the worker",
                r#"remove it, or set data = "worker""#,
            )?;
        }
        if written.data != Home::Lab {
            self.refuse(
                &["path_in_build"],
                "has no meaning with `data`",
                "remove one of them",
            )?;
        }
        let home = match written.data {
            Home::Lab => DataHome::Lab,
            Home::Worker => {
                let folder = plain(path).or_else(|| plain(Path::new(path.file_name()?)));
                let folder = folder.ok_or_else(|| self.leads_out("path"))?;
                DataHome::Worker { folder }
            }
            Home::Build => self.in_build("path", text, patterns)?,
        };
        Ok(Data {
            digest: written.digest,
            home,
        })
    }

    fn in_build(&self, key: &str, path: &str, patterns: &[String]) -> Result<DataHome, Mistake> {
        self.refuse(
            &NOT_FROM_BUILD,
            "cannot apply to cases that come with the build",
            "remove it, or give those cases a target of their own",
        )?;
        Ok(DataHome::Build {
            folder: plain(Path::new(path)).ok_or_else(|| self.leads_out(key))?,
            patterns: patterns.to_vec(),
        })
    }

    fn leads_out(&self, key: &str) -> Mistake {
        let message =
            "this must name a folder inside the build, or inside the worker's games folder";
        self.at(key, message)
            .mend("write a relative path without `..`")
    }

    fn rule(
        &self,
        name: Spanned<String>,
        case: syntax::Case,
    ) -> Result<(Written<Selector>, CaseRule), Mistake> {
        let span = Some(name.span());
        let value =
            Selector::parse(name.get_ref()).map_err(|why| self.mistake(span.clone(), why))?;
        let rule = CaseRule {
            was: words(case.was),
            args: texts(case.args),
            threshold: adjustment(case.threshold, case.masks),
            timeout_ms: case.timeout.map(|it| it.0),
            checks: self.checks(case.expected, case.reference, case.play)?,
        };
        Ok((Written { value, span }, rule))
    }

    fn checks(
        &self,
        expected: Option<Spanned<OneOrMany<Word>>>,
        references: Option<syntax::References>,
        play: Option<Spanned<TableOrFalse<syntax::Play>>>,
    ) -> Result<Checks, Mistake> {
        let play = play
            .map(Written::from)
            .map(|Written { value, span }| Written {
                value: value.0.map(play_rule),
                span,
            });
        if let Some(Written {
            value: Some(rule),
            span,
        }) = &play
        {
            self.refuse(&["sdl"], "has no meaning with `play`", "remove one of them")?;
            if rule.millis == 0 {
                return Err(self.mistake(span.clone(), "a play needs a duration above zero"));
            }
        }
        let expected = expected.map(Written::from);
        if let Some(many) = expected.as_ref().filter(|it| it.value.0.len() > 1) {
            return Err(self.mistake(many.span.clone(), "a case has one expected file"));
        }
        Ok(Checks {
            play,
            expected: expected.map(|Written { mut value, span }| Written {
                value: value.0.pop().map(|word| word.0),
                span,
            }),
            references: references
                .map(Written::from)
                .map(|Written { value, span }| Written {
                    value: value.0.into_iter().map(reference_rule).collect(),
                    span,
                }),
        })
    }
}

/// A relative path that stays inside its folder, with `/` between its parts.
fn plain(path: &Path) -> Option<String> {
    let parts = path.components().filter(|part| *part != Component::CurDir);
    let parts: Option<Vec<_>> = parts
        .map(|part| match part {
            Component::Normal(name) => name.to_str(),
            _ => None,
        })
        .collect();
    parts
        .filter(|parts| !parts.is_empty())
        .map(|parts| parts.join("/"))
}

fn selectors(names: &[Spanned<CaseName>]) -> Vec<Written<Selector>> {
    let written = |name: &Spanned<CaseName>| Written {
        value: name.get_ref().0.clone(),
        span: Some(name.span()),
    };
    names.iter().map(written).collect()
}

fn words(list: OneOrMany<Word>) -> Vec<String> {
    list.0.into_iter().map(|word| word.0).collect()
}

fn texts(list: Vec<Text>) -> Vec<String> {
    list.into_iter().map(|text| text.0).collect()
}

fn adjustment(threshold: syntax::Threshold, masks: Vec<Mask>) -> Adjustment {
    let mut adjustment = Adjustment {
        tolerance: threshold.tolerance,
        allowance: threshold.allowance,
        ..Adjustment::default()
    };
    for mask in masks {
        match mask {
            Mask::Always(rect) => adjustment.masks.push(rect),
            Mask::Timed(mask) => adjustment.time_masks.push(mask),
        }
    }
    adjustment
}

fn play_rule(play: syntax::Play) -> PlayRule {
    PlayRule {
        millis: play.duration.0,
        monkey: play.monkey,
        input: play.input.map(|word| word.0),
    }
}

fn reference_rule(written: TextOrTable<syntax::Reference>) -> ReferenceRule {
    match written {
        TextOrTable::Text(picture) => ReferenceRule {
            picture: picture.0,
            ..ReferenceRule::default()
        },
        TextOrTable::Table(table) => ReferenceRule {
            picture: table.picture.0,
            frame: table.frame.map(|name| name.0),
            threshold: adjustment(table.threshold, table.masks),
        },
    }
}

fn log_rules(log: syntax::Log) -> LogRules {
    let patterns = |list: OneOrMany<Regex>| list.0.into_iter().map(|regex| regex.0).collect();
    LogRules {
        errors: patterns(log.errors),
        ignore: patterns(log.ignore),
        replay: log.replay.map(patterns),
        masks: patterns(log.masks),
    }
}

fn trace_rules(traces: syntax::Traces) -> TraceRules {
    TraceRules {
        files: traces.files.map(|pattern| pattern.0),
        masks: words(traces.masks),
        tolerance: traces.tolerance.map_or(0.0, |it| it.0),
    }
}
