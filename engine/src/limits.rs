//! Every limit on what a movie or an input script may ask of the player. `docs/built-in-player.md` lists them.

/// The size of a movie, cast or linked picture, in bytes.
pub const FILE_BYTES: u64 = 256 << 20;
/// What one file may take in memory once it is unpacked, in bytes.
pub const UNPACKED_BYTES: usize = 256 << 20;
/// The width or height of a stage, bitmap or text box, in pixels.
pub const SIDE: i32 = 4096;
/// The frames of one score. It is Director's own limit.
pub const SCORE_FRAMES: usize = 32_000;
/// The source text of one script, in bytes.
pub const SCRIPT_BYTES: usize = 1 << 20;
/// How deep brackets and blocks nest in a script, and lists in a value that is printed or compared.
pub const NESTING: usize = 100;
/// Handlers that run inside one another.
pub const CALL_DEPTH: usize = 500;
/// Calls, blocks and expressions that run inside one another. With [`STACK_BYTES`], this is what
/// keeps a script from overflowing the stack.
pub const RUN_DEPTH: usize = 4000;
/// The stack of the thread that plays.
pub const STACK_BYTES: usize = 64 << 20;
/// One Lingo string, in bytes.
pub const STRING_BYTES: usize = 4 << 20;
/// The characters of one field. It is Director's own limit.
pub const FIELD_CHARACTERS: usize = 32_767;
/// The items of one Lingo list.
pub const LIST_ITEMS: usize = 1_000_000;
/// All that a play holds at one time: movies, strings, lists and objects, in bytes.
pub const LIVE_BYTES: usize = 512 << 20;
/// The default number of Lingo steps in one frame.
pub const STEPS_PER_FRAME: u64 = 5_000_000;
/// The default number of frames to play.
pub const FRAMES: u32 = 1000;
/// Movies open at one time: the stage, windows and movie cast members.
pub const OPEN_MOVIES: usize = 32;
/// How deep film loops and movie cast members lie inside one another.
pub const SPRITE_NESTING: usize = 8;
/// The sprites of one picture, those inside film loops and movie cast members included.
pub const SCENE_SPRITES: usize = 4096;
/// The log of one play, in bytes.
pub const LOG_BYTES: usize = 64 << 20;
/// The pictures that one play may ask for by name.
pub const NAMED_PICTURES: usize = 10_000;
/// Roughly, the values and string bytes in one snapshot of the globals.
pub const SNAPSHOT_BYTES: usize = 1 << 20;
/// The size of an input script, in bytes.
pub const INPUT_BYTES: usize = framelab_input::MAX_BYTES;
/// All the states that a play writes for the inspector.
pub const STATES_BYTES: usize = 12 << 20;
/// The resources of one movie of Director 2 or 3.
pub const RESOURCES: usize = 100_000;
/// All the files that a play has written or holds open with FileIO, in bytes.
pub const FILE_IO_BYTES: usize = 16 << 20;
/// The files that a play may write, and those that it may hold open.
pub const FILE_IO_FILES: usize = 256;
/// The sound that `sound.wav` holds, in milliseconds.
pub const SOUND_FILE_MILLIS: u32 = 3_600_000;
