//! Sending the lab what it would like to have beside a result.

use framelab_frames::Picture;
use framelab_input::Script;
use framelab_model::{Attachments, Blob, Digest, EngineState, Receipt, Verdict};

use super::Question;
use crate::attempt::{Attempt, Task};
use crate::context::{Program, ShardContext};
use crate::driver::Engine;
use crate::isolation::Slot;
use crate::{WorkError, playthrough};

impl ShardContext {
    /// `earlier` finds the build of the case's baseline.
    pub fn attach(
        &self,
        (task, made, receipt): (&Task<'_>, &Attempt, &Receipt),
        mut attachments: Attachments,
        slot: &mut Slot,
        earlier: impl FnOnce() -> Result<Option<Program>, WorkError>,
    ) -> Result<(), WorkError> {
        let is_builtin = matches!(task.player.engine, Engine::Builtin(_));
        // The lab's budget for further attempts then bounds ScummVM's replays too.
        let is_confirmed = matches!(task.player.engine, Engine::Scummvm(_))
            && attachments.attempt > 1
            && receipt.again.is_none();
        let listening = made.collected.listening.as_ref();
        if listening.is_none() && (receipt.verdict == Verdict::Same || !is_builtin && !is_confirmed)
        {
            return Ok(());
        }
        let wanted = self.store.wanted(&attachments)?;
        if let Some(listening) = listening.filter(|_| wanted.sound) {
            attachments.sound = Some(self.store.add_file(listening.to_wav())?);
        }
        let at = wanted.at.as_deref().filter(|_| is_builtin || is_confirmed);
        if at.is_none() && !wanted.all_states && attachments.sound.is_none() {
            return Ok(());
        }

        let setup =
            playthrough::setup_of(task, self.program.kind, &self.store)?.unwrap_or_default();
        let script = setup.map_or_else(Script::default, |it| it.script);
        let mut ask = |task: &Task<'_>, side: usize| {
            let digest = wanted
                .pictures
                .get(side)
                .copied()
                .flatten()
                .filter(|_| !is_builtin);
            let file = digest
                .map(|it| self.store.read_once(Blob::picture(it)))
                .transpose()?;
            let picture = file.flatten().and_then(|file| Picture::decode(&file).ok());
            self.states(
                task,
                slot,
                Question::new(at.unwrap_or_default(), picture.as_ref(), &script),
            )
        };
        if wanted.all_states || at.is_some() && !is_builtin {
            let states = ask(task, 1)?;
            attachments.states = self.add_states(&states)?;
            // An engine without the console would not have had it in the build before.
            if !is_builtin
                && states.iter().any(|it| it.problem.is_none())
                && let Some(program) = earlier()?
            {
                attachments.old_states = self.add_states(&ask(
                    &Task {
                        turn: Some(&program),
                        ..*task
                    },
                    0,
                )?)?;
            }
        }
        self.store.attach(&attachments)
    }

    fn add_states(&self, states: &[EngineState]) -> Result<Option<Digest>, WorkError> {
        let file = serde_json::to_vec(states)
            .ok()
            .filter(|it| !states.is_empty() && it.len() <= EngineState::MAX_BYTES);
        file.map(|file| self.store.add_file(file)).transpose()
    }
}
