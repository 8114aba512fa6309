//! `framelab store`: where a lab keeps its files.

use framelab_history::upkeep::Holdings;
use framelab_history::{BucketAddress, Lab};
use framelab_report::count;
use indicatif::HumanBytes;

use crate::exit::{Exit, Failure, Finish};
use crate::lab::location::LabDir;
use crate::output;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Say where the files are, and how many
    Show {
        #[command(flatten)]
        lab: LabDir,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Move the files into a bucket of S3, or back into the lab's folder
    Move(Move),
}

#[derive(Debug, clap::Args)]
#[command(
    after_help = "The bucket's keys come from AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY. \
                  A move that was interrupted is finished by the same command."
)]
pub struct Move {
    /// s3://BUCKET, s3://BUCKET/PREFIX or disk
    #[arg(value_name = "STORE")]
    to: String,
    /// The S3 server, by an address that workers can reach too [default: that of the lab's bucket, or Amazon's]
    #[arg(
        long,
        value_name = "URL",
        env = "AWS_ENDPOINT_URL",
        hide_env_values = true
    )]
    endpoint: Option<String>,
    /// The bucket's region [default: that of the lab's bucket, or us-east-1]
    #[arg(long, env = "AWS_REGION")]
    region: Option<String>,
    /// Use a bucket that names another lab, which can then use it no more
    #[arg(long)]
    take_over: bool,
    #[command(flatten)]
    lab: LabDir,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Command {
    pub fn run(self) -> Finish {
        match self {
            Self::Show { lab, json } => {
                let holdings = lab.open()?.upkeep().holdings()?;
                match json {
                    true => output::json(&holdings)?,
                    false => output::line(format!("The lab has {}.", describe(&holdings)))?,
                }
                Ok(Exit::Quiet)
            }
            Self::Move(args) => args.run(),
        }
    }
}

impl Move {
    fn address(&self) -> Result<Option<BucketAddress>, Failure> {
        if self.to == "disk" {
            return Ok(None);
        }
        let now = self.lab.create()?.blobs().bucket().cloned();
        let (endpoint, region) = now.map(|it| (it.endpoint, it.region)).unzip();
        let endpoint = self.endpoint.clone().or(endpoint.flatten());
        let region = self.region.clone().or(region);
        let region = region.as_deref().unwrap_or("us-east-1");
        Ok(Some(BucketAddress::new(
            &self.to,
            endpoint.as_deref(),
            region,
        )?))
    }

    fn run(self) -> Finish {
        let moved = Lab::move_blobs(&self.lab.dir, self.address()?, self.take_over)?;
        for blob in &moved.damaged {
            output::note(format!(
                "The {blob} is damaged, and was not copied; it is mended when a run next produces it."
            ));
        }
        let holdings = describe(&moved.holdings);
        match (self.json, moved.is_finished) {
            (true, _) => output::json(&moved)?,
            (_, true) => output::line(format!("The lab now has {holdings}."))?,
            (_, false) => output::line(format!(
                "The lab is in use, so it keeps its store for now. There are copies of {holdings}.\n\
                 Stop its server and any run, and give this command again to finish."
            ))?,
        }
        Ok(Exit::Incomplete.unless(moved.is_finished))
    }
}

fn describe(holdings: &Holdings) -> String {
    let place = holdings
        .bucket
        .as_ref()
        .map(|it| format!("{it} at {}", it.endpoint()));
    format!(
        "{} ({}) in {}",
        count(holdings.blobs, "file"),
        HumanBytes(holdings.bytes),
        place.as_deref().unwrap_or("its own folder")
    )
}
