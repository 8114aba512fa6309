//! A real S3 server: SeaweedFS, on free ports of the loopback address, with the bucket `lab`.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use tempfile::TempDir;

use crate::skip;

const START_TIMEOUT: Duration = Duration::from_secs(180);
const SERVICES: [&str; 4] = ["s3", "filer", "master", "volume"];

/// It is killed when it is dropped.
pub struct S3 {
    program: PathBuf,
    child: Option<Child>,
    /// Each service's, for HTTP and for gRPC.
    ports: [[u16; 2]; 4],
    dir: TempDir,
}

impl S3 {
    /// The environment of a command that may use it.
    pub const KEYS: [(&str, &str); 3] = [
        ("AWS_ACCESS_KEY_ID", "test-key"),
        ("AWS_SECRET_ACCESS_KEY", "test-secret"),
        ("AWS_SESSION_TOKEN", ""),
    ];

    pub fn start() -> Option<Self> {
        let engines = env::var_os("FRAMELAB_ENGINES").map(PathBuf::from);
        let program = engines.map(|dir| dir.join("seaweedfs/bin/weed"));
        let Some(program) = program.filter(|it| it.is_file()) else {
            skip("SeaweedFS in $FRAMELAB_ENGINES/seaweedfs");
            return None;
        };
        let mut s3 = Self {
            program,
            child: None,
            ports: SERVICES.map(|_| [free_port(), free_port()]),
            dir: TempDir::new().unwrap(),
        };
        s3.restart();
        Some(s3)
    }

    /// Kills it if it runs, and starts it with the same data.
    pub fn restart(&mut self) {
        self.kill();
        let log = self.dir.path().join("log");
        let mut command = Command::new(&self.program);
        command.args([
            "server",
            "-dir=.",
            "-ip=127.0.0.1",
            "-ip.bind=127.0.0.1",
            "-s3",
        ]);
        command.args([
            "-master.telemetry=false",
            "-master.peers=none",
            "-s3.port.iceberg=0",
        ]);
        command.args([
            "-master.volumeSizeLimitMB=256",
            "-volume.max=50",
            "-volume.minFreeSpace=0",
        ]);
        command.args([
            "-s3.localSocket=s3.socket",
            "-filer.localSocket=filer.socket",
        ]);
        for (service, [http, grpc]) in SERVICES.iter().zip(self.ports) {
            command.args([
                format!("-{service}.port={http}"),
                format!("-{service}.port.grpc={grpc}"),
            ]);
        }
        command
            .current_dir(&self.dir)
            .envs(Self::KEYS)
            .stdout(Stdio::null());
        self.child = Some(
            command
                .stderr(fs::File::create(&log).unwrap())
                .spawn()
                .unwrap(),
        );
        let start = Instant::now();
        while TcpStream::connect(self.address()).is_err()
            || self.file("PUT", "ready", b"yes").is_none()
        {
            let has_ended = self.child.as_mut().unwrap().try_wait().unwrap().is_some();
            let log = || fs::read_to_string(&log).unwrap();
            assert!(!has_ended && start.elapsed() < START_TIMEOUT, "{}", log());
            thread::sleep(Duration::from_millis(100));
        }
    }

    pub fn kill(&mut self) {
        if let Some(mut child) = self.child.take() {
            let _ = child.kill();
            let _ = child.wait();
        }
    }

    /// Such as `127.0.0.1:20123`.
    pub fn address(&self) -> String {
        format!("127.0.0.1:{}", self.ports[0][0])
    }

    /// Reads, writes or deletes an object behind S3's back, through the server's own file service.
    pub fn file(&self, method: &str, key: &str, body: &[u8]) -> Option<Vec<u8>> {
        let mut stream = TcpStream::connect(("127.0.0.1", self.ports[1][0])).ok()?;
        let length = body.len();
        let head =
            format!("{method} /buckets/lab/{key} HTTP/1.0\r\nContent-Length: {length}\r\n\r\n");
        stream.write_all(&[head.as_bytes(), body].concat()).ok()?;
        let mut answer = Vec::new();
        stream.read_to_end(&mut answer).ok()?;
        let end = answer.windows(4).position(|four| four == b"\r\n\r\n")?;
        (answer[9] == b'2').then(|| answer.split_off(end + 4))
    }
}

impl Drop for S3 {
    fn drop(&mut self) {
        self.kill();
    }
}

/// One below those that the system hands out, so that no connection takes it before the server does.
fn free_port() -> u16 {
    use std::hash::{BuildHasher, RandomState};
    loop {
        let port = 10_000 + (RandomState::new().hash_one(()) % 20_000) as u16;
        if TcpListener::bind(("127.0.0.1", port)).is_ok() {
            return port;
        }
    }
}
