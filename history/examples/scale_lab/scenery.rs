//! The pictures and logs that the invented cases produce. Cases share them, since a picture for
//! each of a lab's 100,000 changes would take an hour to draw.

use std::fs;

use framelab_frames::Picture;
use framelab_history::Lab;
use framelab_model::{CaseResult, Digest, Frame, Outcome, Output, RunId, Size};
use rayon::prelude::*;

use crate::Result;
use crate::world::{Nature, World};

const SCENES: usize = 127;
const VERSIONS: usize = 8;
const FRAMES: usize = 19;
const LOG_LINES: usize = 60;
/// Beside the lab's own files, so that the pictures are drawn once.
const INDEX: &str = "scenery.json";

/// For each scene, its log and then each version of its picture.
pub struct Scenery(Vec<(Digest, Vec<Digest>)>);

impl Scenery {
    pub fn of(lab: &Lab) -> Result<Self> {
        let index = lab.dir().join(INDEX);
        if let Ok(json) = fs::read(&index) {
            return Ok(Self(serde_json::from_slice(&json)?));
        }
        let store = |scene| {
            let pictures = (0..VERSIONS).map(|it| lab.blobs().add_picture(&draw(scene, it)));
            let pictures = pictures.collect::<Result<_, _>>()?;
            Ok((lab.blobs().add(log(scene).as_bytes())?, pictures))
        };
        let scenes: framelab_history::Result<_> = (0..SCENES).into_par_iter().map(store).collect();
        let scenery = Self(scenes?);
        fs::write(index, serde_json::to_vec(&scenery.0)?)?;
        Ok(scenery)
    }

    /// An attempt at a case in the world's newest run.
    pub fn result(&self, world: &World, case: usize, attempt: u32) -> CaseResult {
        let (play, nature) = (world.now[case], Nature::of(case));
        let (log, pictures) = &self.0[case % SCENES];
        let version = play.version as usize + usize::from(play.flakes && attempt == 1);
        let crashes = play.crashes_until.is_some() || nature == Nature::Hopeless;
        // Two pictures a case, as nine real frames in ten repeat.
        let frame = |number: usize| Frame {
            line: Some(3 * number as u32),
            ..Frame::exact(
                number.to_string(),
                match number {
                    ..10 => self.0[case / SCENES % SCENES].1[0],
                    _ => pictures[version % VERSIONS],
                },
            )
        };
        let mut output = Output::bare(match nature {
            _ if crashes => Outcome::Crashed,
            Nature::Failing => Outcome::Failed,
            _ => Outcome::Ok,
        });
        output.frames = (1..=if crashes { 4 } else { FRAMES }).map(frame).collect();
        output.log = Some(*log);
        output.detail = crashes.then(|| "SIGSEGV".into());
        if nature == Nature::Failing {
            let error = format!("BUILDBOT: Uncaught Lingo error: no handler 'cue{case}'");
            output.errors = vec![error; 3];
        }
        CaseResult {
            run: RunId(world.run),
            key: world.keys[case].clone(),
            attempt,
            output,
            millis: 300 + (case as u64 * 7919) % 2500,
            worker: format!("worker-{}", case % 2),
            under_load: true,
            raw_log: None,
        }
    }
}

/// A tiled backdrop of 640 by 480, with a sprite that each version moves.
fn draw(scene: usize, version: usize) -> Picture {
    let (scene, left) = (scene as u32, 40 + scene as u32 * 3 + version as u32 * 9);
    let size = Size {
        width: 640,
        height: 480,
    };
    Picture::from_fn(size, |x, y| {
        let shade = (x / 24 * 7 + y / 16 * 13 + scene * 29) as u8;
        if (left..left + 64).contains(&x) && (200..264).contains(&y) {
            [250, (x - left) as u8 * 4, y as u8, 255]
        } else {
            [shade, scene as u8, shade / 2, 255]
        }
    })
}

/// A picture for a case that no other `salt` gives, and its file.
pub fn redraw(case: usize, salt: u32) -> (Digest, Vec<u8>) {
    let scene = draw(case % SCENES, VERSIONS);
    let picture = Picture::from_fn(scene.size(), |x, y| match y {
        ..8 if x < 320 && salt >> (x / 10) & 1 == 1 => [255; 4],
        _ => scene.pixels()[(y * 640 + x) as usize],
    });
    (picture.digest(), picture.to_png())
}

fn log(scene: usize) -> String {
    let line = |n| format!("Score::update(): scene {scene}, step {n}: the stage is drawn again\n");
    (0..LOG_LINES).map(line).collect()
}
