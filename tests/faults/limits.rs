//! Input past a parser's limits is refused in words, within a cap on memory and on processor time.

use std::fs::{self, File};
use std::process::Command;

use framelab_testkit::{flat_png, write};
use tempfile::TempDir;

use crate::rig::{FRAMELAB, errors};

const MIB: u64 = 1 << 20;
/// Processor time does not stretch on a loaded machine, as a deadline's would.
const SECONDS: u32 = 10;

struct Folder {
    dir: TempDir,
    memory: u64,
}

impl Folder {
    fn new() -> Self {
        Self {
            dir: TempDir::new().unwrap(),
            memory: 200 * MIB,
        }
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        write(self.dir.path().join(name), bytes);
    }

    /// A file of 4 GiB that starts with these bytes and takes no room.
    fn write_vast(&self, name: &str, start: impl AsRef<[u8]>) {
        self.write(name, start);
        let file = File::options().write(true).open(self.dir.path().join(name));
        file.unwrap().set_len(4096 * MIB).unwrap();
    }

    /// Compiles `m.dir`, and gives its bytes.
    fn movie(&self, toml: &str, script: &str) -> Vec<u8> {
        self.write("m/movie.toml", format!("script = 'main.lingo'\n{toml}"));
        self.write("m/main.lingo", script);
        let compiled = framelab_engine::author::compile(&self.dir.path().join("m")).unwrap();
        for (name, bytes) in compiled.files {
            self.write(&name, bytes);
        }
        fs::read(self.dir.path().join("m.dir")).unwrap()
    }

    #[track_caller]
    fn ends(&self, args: &str, code: i32, words: &str) {
        let output = Command::new("prlimit")
            .arg(format!("--data={}", self.memory))
            .arg(format!("--cpu={SECONDS}"))
            .args(["--core=0", FRAMELAB])
            .args(args.split(' '))
            .current_dir(&self.dir)
            // Each thread's stack counts against the cap.
            .env("RAYON_NUM_THREADS", "2")
            .env("FRAMELAB_CACHE", self.dir.path().join("cache"))
            .env_remove("FRAMELAB_LAB")
            .output()
            .unwrap();
        let said = errors(&output) + &String::from_utf8_lossy(&output.stdout);
        assert!(
            output.status.code() == Some(code) && said.contains(words) && said.len() < 20_000,
            "{args:.80}: {}, with {} bytes: {said:.2000}",
            output.status,
            said.len()
        );
    }

    #[track_caller]
    fn refuses(&self, args: &str, words: &str) {
        self.ends(args, 2, words);
    }
}

/// Replaces every big-endian 16-bit number of one value.
fn patched(mut bytes: Vec<u8>, old: u16, new: u16) -> Vec<u8> {
    let is_old = |pair: &[u8]| pair == old.to_be_bytes();
    while let Some(at) = bytes.windows(2).position(is_old) {
        bytes[at..at + 2].copy_from_slice(&new.to_be_bytes());
    }
    bytes
}

#[test]
fn movies() {
    let folder = Folder::new();
    let movie = folder.movie("stage = [1111, 1111]\nframes = 1", "");
    folder.write_vast("vast.dir", &movie);
    folder.refuses("play vast.dir --out o", "256");
    folder.write("wide.dir", patched(movie, 1111, 32_000));
    folder.refuses("play wide.dir --out o", "4096");
    folder.refuses("play /dev/zero --out o", "not a file");
    folder.write_vast("input", "1 click 1 1\n");
    folder.refuses("play m.dir --out o --input input", "input");
    folder.refuses("play m.dir --out o --input /dev/zero", "input");

    folder.write("m/tile.png", flat_png(1111, 1111, [0; 3]));
    let movie = folder.movie("stage = [8, 8]\n[[sprite]]\nmember = 'tile.png'", "");
    folder.write("tile.dir", patched(movie, 1111, 32_000));
    folder.refuses("play tile.dir --out o --frames 1", "4096");
}

#[test]
fn movie_sources() {
    let folder = Folder::new();
    let refuses = |words| folder.refuses("movie build m", words);
    folder.write_vast("m/movie.toml", "frames = 1\n");
    refuses("16 MiB");
    folder.write("m/movie.toml", format!("a = [{}]", "1,".repeat(5_000_000)));
    refuses("2 MiB");
    for (toml, words) in [
        ("stage = [60000, 60000]".into(), "4000"),
        ("frames = 2000000000".into(), "32000"),
        ("[[member]]\nname = 'me'\nmovie = '.'".into(), "movie"),
        (format!("stage = {}", "[".repeat(100_000)), "movie.toml"),
    ] {
        folder.write("m/movie.toml", toml);
        refuses(words);
    }
}

#[test]
fn lingo_sources() {
    let folder = Folder::new();
    folder.write("m/movie.toml", "frames = 1\nscript = 'main.lingo'");
    for opening in ["(", "[", "- ", "not ", "f(", "char 1 of "] {
        let script = format!("on startMovie\nput {}1\nend", opening.repeat(50_000));
        folder.write("m/main.lingo", script);
        folder.refuses("movie build m", "nest");
    }
    for block in ["if 1 then\n", "repeat while 1\n", "if 1 then "] {
        let script = format!("on startMovie\n{}", block.repeat(50_000));
        folder.write("m/main.lingo", script);
        folder.refuses("movie build m", "nest");
    }
    folder.write("m/main.lingo", "put 1\n".repeat(1_000_000));
    folder.refuses("movie build m", "main.lingo");
}

#[test]
fn lingo_that_runs_away() {
    let mut folder = Folder::new();
    // A play may hold 512 MB.
    folder.memory = 800 * MIB;
    let vast = "set s = \"x\"\nrepeat with i = 1 to 21\nset s = s & s\nend repeat";
    for statements in [
        "startMovie".into(),
        "set s = \"x\"\nrepeat while 1\nset s = s & s\nend repeat".into(),
        "set l = []\nsetAt(l, 2000000000, 1)".into(),
        "set s = \"\"\nput \"x\" into line 2000000000 of s".into(),
        "set l = []\nadd(l, l)\nput l".into(),
        "set l = [1]\nrepeat with i = 1 to 60\nset l = [l, l]\nend repeat\nput l".into(),
        format!("{vast}\nset l = []\nrepeat while 1\nadd(l, s & \"y\")\nend repeat"),
    ] {
        let script = format!("on startMovie\n{statements}\nend");
        folder.movie("stage = [8, 8]\nframes = 1", &script);
        folder.ends("play m.dir --out o", 1, "ERROR: ");
    }
}

#[test]
fn mac_containers() {
    let folder = Folder::new();
    let words =
        |words: &[u32]| -> Vec<u8> { words.iter().flat_map(|it| it.to_be_bytes()).collect() };
    // AppleDouble with 65,535 entries, and a fork that claims all that 32 bits can.
    let mut double = words(&[0x0005_1607, 0x0002_0000, 0, 0, 0, 0]);
    double.extend([0xff, 0xff]);
    double.extend(words(&[2, 38, u32::MAX]));
    folder.write("double/._game", double);
    folder.write("double/game", "");
    folder.refuses("detect hash double/game --prefix r --bytes 0", "cut short");
    folder.write("fork/game.rsrc", words(&[16, 16, u32::MAX, u32::MAX, 0]));
    folder.refuses("detect hash fork/game --prefix r --bytes 0", "bad offsets");
    // MacBinary whose two forks each claim 2 GiB.
    let mut binary = vec![0; 256];
    binary[1..3].copy_from_slice(b"\x01g");
    binary[83..91].copy_from_slice(&words(&[0x7fff_ffff; 2]));
    folder.write("binary/game.bin", binary);
    folder.refuses("detect hash binary/game --prefix r --bytes 0", "game.bin");

    // Forks that really are vast are read only where they are hashed.
    let half = 0x7000_0000;
    folder.write_vast("vast/game.rsrc", words(&[256, half + 256, half, half]));
    folder.ends("detect hash vast/game --prefix r", 0, "r:");
}

#[test]
fn names() {
    let folder = Folder::new();
    folder.refuses(&format!("name encode {}", "é".repeat(50_000)), "1024");
    // What is too long to be an encoded name comes back as it is.
    let name = format!("xn--{}", "z".repeat(17_000));
    folder.ends(&format!("name decode {name}"), 0, &name);
}

#[test]
fn detection_tables() {
    let folder = Folder::new();
    let start = "static const DirectorGameDescription gameDescriptions[] = {\n";
    folder.write_vast("vast.h", start);
    for command in ["detect lint", "detect import"] {
        folder.refuses(&format!("{command} vast.h"), "32768 KiB");
        folder.refuses(&format!("{command} /dev/zero"), "32768 KiB");
    }
    folder.write("long.h", format!("{start}{}", "// more\n".repeat(600_000)));
    folder.refuses("detect lint long.h", "4096 KiB");
    folder.write("deep.h", format!("{start}{}", "WINGAME1({".repeat(300_000)));
    folder.refuses("detect lint deep.h", "deep.h");
    folder.write("deep.json", "[".repeat(1_000_000));
    folder.refuses("detect import deep.json", "deep.json");
    let pack = "head -c 250M /dev/zero | gzip -1 >bomb.gz";
    let mut shell = Command::new("sh");
    assert!(
        shell
            .args(["-c", pack])
            .current_dir(&folder.dir)
            .status()
            .unwrap()
            .success()
    );
    folder.refuses("detect import bomb.gz", "32768 KiB");
}

#[test]
fn pictures() {
    let folder = Folder::new();
    let small = flat_png(1, 1, [0; 3]);
    folder.write("small.png", &small);
    folder.write_vast("vast.png", &small);
    folder.refuses("diff small.png vast.png", "320 MiB");
    for (width, height) in [(16_385, 1), (16_384, 16_384), (i32::MAX, i32::MAX)] {
        let mut png = small.clone();
        png[16..24].copy_from_slice(&[width.to_be_bytes(), height.to_be_bytes()].concat());
        let checksum = crc32fast::hash(&png[12..29]);
        png[29..33].copy_from_slice(&checksum.to_be_bytes());
        folder.write("wide.png", png);
        folder.refuses("diff small.png wide.png", "wide.png");

        let header = [0, 0, 54, 40, width, height, 0x0018_0001, 0, 0, 0, 0, 0, 0];
        let header = header.iter().flat_map(|word| word.to_le_bytes());
        folder.write(
            "wide.bmp",
            b"BM".iter().copied().chain(header).collect::<Vec<_>>(),
        );
        folder.refuses("diff small.png wide.bmp", "wide.bmp");
    }
}

#[test]
fn target_files() {
    let folder = Folder::new();
    for name in ["vast.toml", "vast.json"] {
        folder.write_vast(name, "[");
        folder.refuses(&format!("targets list --targets {name}"), "64 MiB");
    }
    folder.write("long.toml", format!("a = [{}]", "1,".repeat(5_000_000)));
    folder.refuses("targets list --targets long.toml", "2 MiB");
    folder.refuses("targets list --targets /dev/zero", "/dev/zero");
    for (name, start) in [("deep.toml", "target = "), ("deep.json", "")] {
        folder.write(name, format!("{start}{}", "[".repeat(100_000)));
        folder.refuses(&format!("targets list --targets {name}"), name);
    }
    folder.write("game/A.DIR", "");
    folder.write_vast("vast.log", "");
    let deep = format!("{}A{}", "{a,".repeat(2000), "}".repeat(2000));
    for (setting, words) in [
        ("expected = 'vast.log'".into(), "64 MiB"),
        ("reference = 'vast.log'".into(), "64 MiB"),
        (
            "log.errors = ['((a{1000}){1000}){1000}']".into(),
            "framelab.toml",
        ),
        (format!("exclude = ['{deep}']"), "framelab.toml"),
    ] {
        let target = format!("[[target]]\nname = 'g'\npath = 'game'\ncases = ['A.DIR']\n{setting}");
        folder.write("framelab.toml", target);
        folder.refuses("run", words);
    }
}

#[test]
fn an_archive_with_a_vast_name() {
    let folder = Folder::new();
    let mut header = tar::Header::new_gnu();
    header.set_entry_type(tar::EntryType::GNULongName);
    header.set_size(800 * MIB);
    header.set_cksum();
    let name = zstd::encode_all(&vec![b'n'; MIB as usize][..], 1)
        .unwrap()
        .repeat(800);
    folder.write(
        "build",
        [zstd::encode_all(&header.as_bytes()[..], 1).unwrap(), name].concat(),
    );
    folder.write("game/A.DIR", "");
    folder.write(
        "framelab.toml",
        "[[target]]\nname = 'g'\npath = 'game'\ncases = ['A.DIR']",
    );
    folder.refuses("run --engine build", "name or header is over 1 MiB");
}
