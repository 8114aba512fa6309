//! `framelab serve`

use framelab_dashboard::{Movies, Origin, Prefix, PublicUrl, ServeError, Server, Settings};
use framelab_flows::outline::movie_outline;
use framelab_history::Lab;
use framelab_history::tokens::Role;
use tokio::runtime::Runtime;

use crate::exit::{Exit, Failure, Finish};
use crate::lab::location::LabDir;
use crate::observer::{Cases, context};
use crate::output;
use crate::runtime::stop_on_signal;

/// Where the dashboard listens unless told otherwise.
pub const DEFAULT_ADDRESS: &str = "127.0.0.1:8420";

#[derive(Debug, clap::Args)]
pub struct Serve {
    #[command(flatten)]
    lab: LabDir,
    /// The host and port to listen on; port 0 takes any free one
    #[arg(long, value_name = "ADDRESS", default_value = DEFAULT_ADDRESS)]
    listen: String,
    /// Ask for a token to read, too
    #[arg(long)]
    private: bool,
    /// The path under which a proxy shows the site [default: the path of --public-url]
    #[arg(long, value_name = "PATH")]
    prefix: Option<Prefix>,
    /// The address at which people reach the site, for links that leave it
    #[arg(long, value_name = "URL")]
    public_url: Option<PublicUrl>,
    /// Let another site, such as Buildbot's, show the pages in a frame; may be repeated
    #[arg(long, value_name = "ORIGIN")]
    embed_in: Vec<Origin>,
    #[command(flatten)]
    notices: crate::fleet::NoticeArgs,
    #[command(flatten)]
    sign_in: super::sign_in::SignInArgs,
}

impl Serve {
    pub fn run(self) -> Finish {
        let settings = self.settings()?;
        let channels = self.notices.channels()?;
        let lab = self.lab.create()?;
        runtime()?.block_on(async {
            let server = bind(&lab, &self.listen, settings).await?;
            for channel in channels {
                channel.start(lab.clone(), &server.url())?;
            }
            // Only once the port is ours: a link that was never shown would be lost for good.
            let secret = lab.access().create_first_admin()?;
            answer(server, secret).await
        })
    }

    fn settings(&self) -> Result<Settings, Failure> {
        let of_url = self.public_url.as_ref().map(|url| &url.prefix);
        let of_url = of_url.filter(|prefix| !prefix.as_str().is_empty());
        if let (Some(given), Some(of_url)) = (&self.prefix, of_url)
            && given != of_url
        {
            return Err(Failure::usage(format!(
                "--prefix is {:?}, but the path of --public-url is {:?}; give just one of them",
                given.as_str(),
                of_url.as_str()
            )));
        }
        Ok(Settings {
            private: self.private,
            prefix: self.prefix.as_ref().or(of_url).cloned().unwrap_or_default(),
            origin: self.public_url.as_ref().map(|url| url.origin.clone()),
            embed_in: self.embed_in.clone(),
            movies: None,
            github: self.sign_in.github()?,
        })
    }
}

/// Serves a lab until Ctrl-C, and prints a link that signs in as the reviewer `name`. An earlier
/// token of that name is revoked. `ready` gets that link once the port is open.
pub fn show(lab: &Lab, address: &str, name: &str, ready: impl FnOnce(&str)) -> Finish {
    runtime()?.block_on(async {
        let server = bind(lab, address, Settings::default()).await?;
        lab.access().revoke_token(name)?;
        let secret = lab.access().create_token(name, Role::Reviewer)?;
        ready(&server.sign_in_link(&secret));
        answer(server, Some(secret)).await
    })
}

fn runtime() -> Result<Runtime, Failure> {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    give_memory_back();
    Runtime::new().map_err(Failure::lab)
}

/// glibc would keep eight heaps a core, each as large as its thread's largest request has made it.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code, reason = "mallopt has no safe form")]
fn give_memory_back() {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    for (setting, value) in [
        (libc::M_ARENA_MAX, cores as i32),
        (libc::M_MMAP_THRESHOLD, 4 << 20),
        (libc::M_TRIM_THRESHOLD, 16 << 20),
    ] {
        // SAFETY: it takes two numbers, and the allocator's own lock.
        unsafe { libc::mallopt(setting, value) };
    }
}

async fn bind(lab: &Lab, address: &str, mut settings: Settings) -> Result<Server, Failure> {
    match lab.blobs().reach_bucket() {
        Err(error) if error.is_bad_input() => return Err(error.into()),
        // It may come back, and most pages do without it.
        Err(error) => tracing::warn!("{}", error.in_full()),
        Ok(_) => {}
    }
    let context = context(framelab_flows::default_cache(lab.dir()), Cases::Hidden);
    settings.movies = Some(Movies::new(move |lab, case, movie| {
        movie_outline(lab, case, movie, &context)
    }));
    let bound = Server::bind(lab.clone(), address, settings).await;
    bound.map_err(|error| match error {
        ServeError::Listen { .. } => {
            Failure::input(error).context("give --listen a HOST:PORT that is free")
        }
        _ => Failure::lab(error),
    })
}

async fn answer(server: Server, secret: Option<String>) -> Finish {
    // SIGHUP is left alone, so that `nohup` works.
    let stop = stop_on_signal(&[]).map_err(Failure::lab)?;
    let address = server.address().map_err(Failure::lab)?;
    let mut greeting = format!(
        "Listening on http://{address}\nDashboard: {}\n",
        server.url()
    );
    if let Some(secret) = secret {
        let link = server.sign_in_link(&secret);
        greeting += &format!("Sign in (shown only this once): {link}\n");
    }
    output::text(&greeting)?;
    server.run(stop).await.map_err(Failure::lab)?;
    Ok(Exit::Quiet)
}
