//! A hundred workers whose cases take no time. Each makes a real worker's calls, one after another,
//! on a connection of its own. They write HTTP themselves, since they share the server's cores.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use framelab_model::{Blob, CaseResult, CompactShard, Cost, Digest, Receipt, RunId, Submission};
use futures_util::future::try_join_all;
use rayon::prelude::*;
use serde_json::json;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;

use crate::{Result, Site, scenery};

const WORKERS: u32 = 100;
/// A redrawn run has the cases of so many targets: 1,201.
const REDRAWN_TARGETS: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Load {
    /// Every case does what it did. Its blobs are asked about, and its result is handed in.
    Unchanged,
    /// The same, and its baseline's frames are fetched first.
    WithBaselines,
    /// Every picture of every case is one that the lab has never seen.
    Redrawn,
}

/// A server's address, and a worker's token.
pub type Server<'a> = (&'a str, &'a str);

struct Worker {
    stream: BufReader<TcpStream>,
    headers: String,
}

/// What a worker sends for one case.
struct Job {
    track: Option<Digest>,
    blobs: Vec<u8>,
    pictures: Vec<(Digest, Vec<u8>)>,
    submission: Submission,
    json: Vec<u8>,
}

impl Worker {
    async fn connect((address, token): Server<'_>) -> Result<Self> {
        let stream = TcpStream::connect(address).await?;
        stream.set_nodelay(true)?;
        Ok(Self {
            stream: BufReader::new(stream),
            headers: format!(
                "Host: {address}\r\nAuthorization: Bearer {token}\r\nContent-Type: application/json"
            ),
        })
    }

    async fn call(&mut self, method: &str, path: &str, body: &[u8]) -> Result<Vec<u8>> {
        let (headers, length) = (&self.headers, body.len());
        let head = format!(
            "{method} /api/v1/{path} HTTP/1.1\r\n{headers}\r\nContent-Length: {length}\r\n\r\n"
        );
        self.stream
            .write_all(&[head.as_bytes(), body].concat())
            .await?;
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") {
            if self.stream.read_line(&mut head).await? == 0 {
                return Err("the server has hung up".into());
            }
        }
        let length = head
            .lines()
            .find_map(|it| it.strip_prefix("content-length: "));
        let mut body = vec![0; length.map_or(Ok(0), str::parse)?];
        self.stream.read_exact(&mut body).await?;
        match head.starts_with("HTTP/1.1 2") {
            true => Ok(body),
            false => {
                Err(format!("{method} {path}: {head}{}", String::from_utf8_lossy(&body)).into())
            }
        }
    }

    /// Gives the time that each result took.
    async fn work(&mut self, run: RunId, jobs: Vec<Job>) -> Result<Vec<Duration>> {
        let mut waits = Vec::new();
        for mut job in jobs {
            if let Some(track) = job.track {
                self.call("GET", &format!("runs/{run}/tracks/{track}"), b"")
                    .await?;
            }
            let missing = self.call("POST", "blobs/missing", &job.blobs).await?;
            if serde_json::from_slice::<Vec<Blob>>(&missing)?.len() != job.pictures.len() {
                return Err("the lab lacks other blobs than the new pictures".into());
            }
            for (digest, png) in &job.pictures {
                self.call("PUT", &format!("blobs/picture/{digest}"), png)
                    .await?;
            }
            let start = Instant::now();
            let mut answer = self.call("POST", "results", &job.json).await?;
            waits.push(start.elapsed());
            while serde_json::from_slice::<Receipt>(&answer)?.again.is_some() {
                job.submission.result.attempt += 1;
                answer = self
                    .call("POST", "results", &serde_json::to_vec(&job.submission)?)
                    .await?;
            }
        }
        Ok(waits)
    }
}

fn job(mut result: CaseResult, case: usize, track: Option<Digest>, load: Load) -> Job {
    let mut pictures = Vec::new();
    if load == Load::Redrawn {
        let salt = result.run.0 << 16 | (case as u32) << 1;
        pictures = Vec::from_iter([salt, salt + 1].map(|salt| scenery::redraw(case, salt)));
        for (number, frame) in result.output.frames.iter_mut().enumerate() {
            let (digest, _) = pictures[usize::from(number >= 9)];
            (frame.seen, frame.kept) = (digest, digest);
        }
        pictures.retain(|(digest, _)| result.output.frames.iter().any(|it| it.kept == *digest));
    }
    let mut cost = Cost::default();
    (cost.cpu_millis, cost.peak_bytes) = (result.millis as u32 / 2, 90 << 20);
    cost.pace_micros = 1000;
    let mut submission = Submission::from(result);
    submission.cost = Some(cost);
    Job {
        track: track.filter(|_| load != Load::Unchanged),
        blobs: json!(submission.result.output.blobs()).to_string().into(),
        json: json!(submission).to_string().into(),
        pictures,
        submission,
    }
}

impl Site {
    /// Plans a run, has the workers do it, and prints what it took.
    pub async fn work_run(&mut self, server: Server<'_>, load: Load) -> Result<()> {
        self.world.idle();
        let mut plan = self.world.plan(true);
        plan.shards = WORKERS;
        if load == Load::Redrawn {
            plan.targets.truncate(REDRAWN_TARGETS);
            // As a pull request's, it is no baseline for the next.
            (plan.origin.filtered, plan.revision.off_main) = (true, true);
        }
        let run = self.lab.plan(&plan)?;
        let start = Instant::now();
        let join = |number| async move {
            let mut worker = Worker::connect(server).await?;
            let path = format!("runs/{run}/shard?compact=true&number={number}");
            let shard: CompactShard =
                serde_json::from_slice(&worker.call("GET", &path, b"").await?)?;
            Result::<_>::Ok(shard)
        };
        let shards = try_join_all((1..=WORKERS).map(join)).await?;
        let handed_out = start.elapsed();
        let numbers: HashMap<_, _> = self.world.keys.iter().zip(0..).collect();
        let (scenery, world) = (&self.scenery, &self.world);
        let prepare = |shard: &CompactShard| {
            let cases = shard
                .cases()
                .map(|(case, track)| (numbers[&case.key], track));
            Vec::from_iter(
                cases.map(|(case, track)| job(scenery.result(world, case, 1), case, track, load)),
            )
        };
        let jobs: Vec<_> = shards.par_iter().map(prepare).collect();
        let start = Instant::now();
        let work = |jobs| async { Worker::connect(server).await?.work(run, jobs).await };
        let mut waits = try_join_all(jobs.into_iter().map(work)).await?.concat();
        let seconds = start.elapsed().as_secs_f64();
        waits.sort_unstable();
        let figures = json!({
            "results": waits.len(),
            "seconds": seconds,
            "shard_seconds": handed_out.as_secs_f64(),
            "p95_millis": waits[waits.len() * 95 / 100].as_millis(),
            "verdicts": self.lab.summary(run)?.counts.verdicts,
        });
        println!("{figures}");
        Ok(())
    }
}
