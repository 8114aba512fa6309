//! One case's settings, and the files that it is compared with.

use std::io;
use std::path::Path;

use framelab_model::{Attachment, Case, Digest, Reference};

use super::Resolver;
use crate::declared::{Checks, ReferenceRule, Written};
use crate::mistake::MistakeKind;
use crate::source::{Span, read_small};

/// Files of a movie source folder that count without being named.
const SOURCE_LOG: &str = "expected.log";
const SOURCE_PICTURE: &str = "expected.png";
pub(crate) const SOURCE_CHECKS: [&str; 2] = [SOURCE_LOG, SOURCE_PICTURE];

impl Resolver<'_> {
    /// The target's settings, then those of each rule that names the case.
    pub(super) fn case(&mut self, name: String, source: Option<&Path>, will_run: bool) -> Case {
        let declared = self.declared;
        let mut case = Case::named(name);
        let mut threshold = declared.target.threshold.clone();
        let mut checks = source.map(checks_of_source).unwrap_or_default();
        checks.override_with(&declared.checks);
        for (_, rule) in declared
            .rules
            .iter()
            .filter(|(it, _)| it.value.matches(&case.name))
        {
            case.was.extend_from_slice(&rule.was);
            case.args.extend_from_slice(&rule.args);
            case.timeout_ms = rule.timeout_ms.or(case.timeout_ms);
            threshold = rule.threshold.applied_to(&threshold);
            checks.override_with(&rule.checks);
        }
        if will_run {
            if let Some(Written {
                value: Some(file),
                span,
            }) = &checks.expected
            {
                case.expected = self.attach("expected", file, &case.name, span);
            }
            if let Some(references) = &checks.references {
                for rule in &references.value {
                    let picture =
                        self.attach("reference", &rule.picture, &case.name, &references.span);
                    case.references.extend(picture.map(|picture| Reference {
                        frame: rule.frame.clone(),
                        picture,
                        threshold: rule.threshold.applied_to(&threshold),
                    }));
                }
            }
        }
        self.set_play(&mut case, checks.play, will_run);
        case.threshold = (threshold != declared.target.threshold).then_some(threshold);
        case
    }

    pub(super) fn attach(
        &mut self,
        key: &str,
        template: &str,
        case: &str,
        span: &Span,
    ) -> Option<Attachment> {
        let name = fill(template, case, &self.declared.path.value);
        let path = self.folder_of(template, span).join(&name);
        // Opening a pipe would wait for ever.
        let read = match path.exists() && !path.is_file() {
            true => Err(io::Error::other("it is not a plain file")),
            false => read_small(&path),
        };
        match read {
            Ok(bytes) => {
                let digest = Digest::of(bytes);
                self.attachments.push((digest, path));
                // The name is in error lines, which must not look new because the game was moved.
                let name = fill(
                    template.trim_start_matches("{path}/"),
                    case,
                    &self.declared.path.value,
                );
                Some(Attachment { name, digest })
            }
            Err(error) => {
                let without = match key {
                    "input" => "give it a `play` of its own".to_owned(),
                    key => format!("set {key} = false"),
                };
                let mend = format!(
                    "the path is relative to the target file, and may hold {{path}}, {{case}} and {{stem}}; \
                     to go without, {without} under [target.case.{case:?}]"
                );
                let message = format!("cannot read {name:?} for the case {case:?}: {error}");
                self.note(MistakeKind::MissingFile, span, message, mend);
                None
            }
        }
    }
}

impl Checks {
    fn override_with(&mut self, nearer: &Self) {
        self.expected = nearer.expected.clone().or(self.expected.take());
        self.play = nearer.play.clone().or(self.play.take());
        self.references = nearer.references.clone().or(self.references.take());
    }
}

fn checks_of_source(folder: &Path) -> Checks {
    let present = |file| {
        folder
            .join(file)
            .exists()
            .then(|| format!("{{path}}/{{case}}/{file}"))
    };
    let rule = |picture| ReferenceRule {
        picture,
        ..ReferenceRule::default()
    };
    Checks {
        play: None,
        expected: Some(Written::unplaced(present(SOURCE_LOG))),
        references: Some(Written::unplaced(
            present(SOURCE_PICTURE).map(rule).into_iter().collect(),
        )),
    }
}

/// In one pass, so that braces in a case's own name stay as they are.
fn fill(template: &str, case: &str, path: &str) -> String {
    let extension = Path::new(case).extension().map_or(0, |it| it.len() + 1);
    let stem = case.get(..case.len() - extension).unwrap_or(case);
    let values = [
        ("{case}", case),
        ("{stem}", stem),
        ("{path}", path.trim_end_matches('/')),
    ];
    let mut filled = String::new();
    for piece in template.split_inclusive('}') {
        match values
            .iter()
            .find_map(|(key, value)| Some((piece.strip_suffix(key)?, value)))
        {
            Some((before, value)) => filled.extend([before, value]),
            None => filled.push_str(piece),
        }
    }
    filled
}
