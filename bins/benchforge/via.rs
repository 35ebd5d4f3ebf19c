//! The flags that move the measuring to another machine.

use std::path::PathBuf;

use benchforge_exec::Remote;

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct ViaFlags {
    /// Measure on another machine, through a shell such as 'adb shell' or 'ssh box'
    #[arg(long, value_name = "COMMAND", value_parser = words, conflicts_with = "shards")]
    via: Option<Words>,
    /// With --via, also copy this file or folder, which no command names
    // No `PathBuf`: in benchforge.toml too, it starts from each side's own folder.
    #[arg(long, value_name = "PATH", requires = "via")]
    copy: Vec<String>,
}

#[derive(Clone)]
struct Words(Vec<String>);

fn words(text: &str) -> Result<Words, &'static str> {
    let words = shlex::split(text).filter(|words| !words.is_empty());
    words
        .map(Words)
        .ok_or("it has no program, or an open quote")
}

impl ViaFlags {
    /// The far machine, which is not contacted yet.
    pub fn remote(&self) -> Option<Remote> {
        let extra = self.copy.iter().map(PathBuf::from).collect();
        self.via.clone().map(|Words(via)| Remote::new(via, extra))
    }
}
