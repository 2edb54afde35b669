//! The support tools: their words on the command line.

mod calls;
mod stored;
mod text;

use std::{process::ExitCode, time::Duration};

use serde_json::{Map, Value};
use tessera_gateway::shell::admin::support::{Action, player_key};

use self::{
    calls::{Acting, Asking},
    stored::{ContainerCommand, RecordCommand},
};
use crate::{operator_api::encoded, tool};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Find a player, look at it, or act on it
    #[command(subcommand)]
    Player(PlayerCommand),
    /// Show all that has happened to one stack of items
    Item {
        /// As `player show` and `player ledger` give it
        stack: u64,
        #[command(flatten)]
        asking: Asking,
    },
    /// Look into a container, such as a bank or a letter
    #[command(subcommand)]
    Container(ContainerCommand),
    /// Read or change the records of the world's scripts
    #[command(subcommand)]
    Record(RecordCommand),
    /// Run an operator hook of the world's scripts, and print its result
    Call {
        /// As `game.on_operator` has it
        name: String,
        /// A JSON object, such as '{"player": "Ada"}'
        #[arg(value_parser = fields)]
        fields: Option<Map<String, Value>>,
        #[command(flatten)]
        acting: Acting,
    },
    /// Tell everyone in the world something
    Announce {
        text: String,
        #[command(flatten)]
        acting: Acting,
    },
    /// Limit how many may be in the world. The rest wait in a queue
    MaxPlayers {
        /// 0 is no limit
        count: u32,
        #[command(flatten)]
        acting: Acting,
    },
    /// Close the world to players, or open it again
    #[command(subcommand)]
    Maintenance(Maintenance),
    /// Show how many are playing, the limit on that, and whether the world is in maintenance
    Access(Asking),
    /// Show what operators have done, the newest first
    Actions {
        /// Only what was done to this one's account
        #[arg(value_parser = player)]
        player: Option<String>,
        #[command(flatten)]
        list: List,
    },
}

#[derive(clap::Subcommand)]
pub enum PlayerCommand {
    /// List the characters whose names start so, and those of the account that logs in by this name
    Find {
        name: String,
        #[command(flatten)]
        asking: Asking,
    },
    /// Show an account and its characters, as last saved
    Show {
        #[command(flatten)]
        whom: Whom,
        #[command(flatten)]
        asking: Asking,
    },
    /// Show the items and gold that have come to a character and gone, the newest first
    Ledger {
        #[command(flatten)]
        whom: Whom,
        #[command(flatten)]
        list: List,
    },
    /// Disconnect it. It may log in again
    Kick {
        #[command(flatten)]
        target: Target,
        /// For the player
        #[arg(long)]
        message: Option<String>,
    },
    /// Disconnect it, and keep its account out
    Ban {
        #[command(flatten)]
        target: Target,
        #[command(flatten)]
        term: Term,
        /// For the player
        #[arg(long)]
        message: Option<String>,
    },
    /// Lift a ban
    Unban(Target),
    /// Keep its account from all chat
    Mute {
        #[command(flatten)]
        target: Target,
        #[command(flatten)]
        term: Term,
    },
    /// Lift a mute
    Unmute(Target),
    /// Move a character, playing or not
    Teleport {
        #[command(flatten)]
        target: Target,
        /// SPACE or SPACE/AREA [default: where new characters appear]
        to: Option<String>,
        /// A position in that space, in its map's own coordinates
        #[arg(long, value_name = "X,Y", allow_hyphen_values = true, value_parser = position)]
        at: Option<[f64; 2]>,
    },
    /// Make items or gold for a character
    Grant {
        #[command(flatten)]
        target: Target,
        #[command(flatten)]
        goods: Goods,
    },
    /// Destroy items or gold of a character
    Take {
        #[command(flatten)]
        target: Target,
        #[command(flatten)]
        goods: Goods,
        /// From this stack alone [default: the oldest, and last what is worn]
        #[arg(long, value_name = "ID")]
        stack: Option<u64>,
    },
    /// Show a character's variables
    Variables(Target),
    /// Set a variable of a character, playing or not
    Set {
        #[command(flatten)]
        target: Target,
        name: String,
        /// JSON, such as 3, true or '"a text"'
        #[arg(allow_negative_numbers = true, value_parser = json)]
        value: Value,
    },
    /// Remove a variable of a character, playing or not
    Unset {
        #[command(flatten)]
        target: Target,
        name: String,
    },
    /// Show a character's containers, and what is in them
    Containers(Target),
    /// Show the records that a character owns
    Records(Target),
    /// Print all that is stored of its account, as JSON
    Export(Target),
    /// Erase its account, with all its characters and their goods
    Delete {
        #[command(flatten)]
        target: Target,
        /// Confirms it, since it cannot be undone
        #[arg(long, required = true)]
        yes: bool,
    },
}

#[derive(clap::Subcommand)]
pub enum Maintenance {
    /// Let nobody enter
    Start {
        /// For the players
        #[arg(long)]
        message: Option<String>,
        /// Also disconnect those who are playing
        #[arg(long)]
        kick: bool,
        /// This one's account may play all the same. May be repeated
        #[arg(long, value_name = "PLAYER", value_parser = player)]
        allow: Vec<String>,
        #[command(flatten)]
        acting: Acting,
    },
    /// Let everyone enter again
    End(Acting),
}

#[derive(clap::Args)]
pub struct Whom {
    /// A character's name, or character:ID, account:ID, password:NAME, guest:NAME or jwt:SUBJECT
    #[arg(value_parser = player)]
    player: String,
}

#[derive(clap::Args)]
pub struct Target {
    #[command(flatten)]
    whom: Whom,
    #[command(flatten)]
    acting: Acting,
}

#[derive(clap::Args)]
pub struct Term {
    /// Such as 30m, 12h or 7d [default: for good]
    #[arg(long = "for", value_name = "TIME", value_parser = humantime::parse_duration)]
    duration: Option<Duration>,
}

#[derive(clap::Args)]
pub struct Goods {
    /// An item's key, or `gold`
    item: String,
    #[arg(default_value_t = 1, value_parser = clap::value_parser!(i64).range(1..))]
    count: i64,
}

#[derive(clap::Args)]
pub struct List {
    /// How many to show. 0 is all
    #[arg(long, value_name = "N", default_value_t = 50)]
    limit: usize,
    #[command(flatten)]
    asking: Asking,
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        tool::block_on(self.call()).map(|()| ExitCode::SUCCESS)
    }

    async fn call(self) -> anyhow::Result<()> {
        match self {
            Self::Player(command) => command.call().await,
            Self::Item { stack, asking } => {
                asking.list(&format!("/v1/stacks/{stack}/ledger"), "entries", 0, text::entry).await
            }
            Self::Container(command) => command.call().await,
            Self::Record(command) => command.call().await,
            Self::Call { name, fields, acting } => {
                acting.show(Action::Call { name, fields }, text::result).await
            }
            Self::Announce { text, acting } => acting.act(Action::Announce { text }).await,
            Self::MaxPlayers { count, acting } => acting.act(Action::MaxPlayers { count }).await,
            Self::Maintenance(Maintenance::Start { message, kick, allow, acting }) => {
                let (kick, allow) = (kick.then_some(true), (!allow.is_empty()).then_some(allow));
                acting.act(Action::StartMaintenance { message, kick, allow }).await
            }
            Self::Maintenance(Maintenance::End(acting)) => {
                acting.act(Action::EndMaintenance {}).await
            }
            Self::Access(asking) => asking.show("/v1/access", text::access).await,
            Self::Actions { player, list: List { limit, asking } } => {
                let under = player.map_or("/v1".into(), |player| Whom { player }.path());
                asking.list(&format!("{under}/actions"), "actions", limit, text::action).await
            }
        }
    }
}

impl PlayerCommand {
    async fn call(self) -> anyhow::Result<()> {
        match self {
            Self::Find { name, asking } => {
                asking.show(&format!("/v1/players?name={}", encoded(&name)), text::matches).await
            }
            Self::Show { whom, asking } => asking.show(&whom.path(), text::dossier).await,
            Self::Ledger { whom, list: List { limit, asking } } => {
                asking.list(&format!("{}/ledger", whom.path()), "entries", limit, text::entry).await
            }
            Self::Kick { target, message } => {
                target.act(|player| Action::Kick { player, message }).await
            }
            Self::Ban { target, term, message } => {
                target.act(|player| Action::Ban { player, seconds: term.seconds(), message }).await
            }
            Self::Unban(target) => target.act(|player| Action::Unban { player }).await,
            Self::Mute { target, term } => {
                target.act(|player| Action::Mute { player, seconds: term.seconds() }).await
            }
            Self::Unmute(target) => target.act(|player| Action::Unmute { player }).await,
            Self::Teleport { target, to, at } => {
                target.act(|player| Action::Teleport { player, to, at }).await
            }
            Self::Grant { target, goods: Goods { item, count } } => {
                target.act(|player| Action::Grant { player, item, count: Some(count) }).await
            }
            Self::Take { target, goods: Goods { item, count }, stack } => {
                target.act(|player| Action::Take { player, item, count: Some(count), stack }).await
            }
            Self::Variables(Target { whom: Whom { player }, acting }) => {
                acting.show(Action::ReadVariables { player }, text::variables).await
            }
            Self::Set { target, name, value } => {
                target.act(|player| Action::SetVariable { player, name, value }).await
            }
            Self::Unset { target, name } => {
                target.act(|player| Action::RemoveVariable { player, name }).await
            }
            Self::Containers(Target { whom, acting }) => {
                let next = stored::containers_of(whom.player);
                acting.list("containers", 0, next, text::container).await
            }
            Self::Records(Target { whom, acting }) => {
                acting.list("records", 0, stored::records_of(whom.player), text::record).await
            }
            Self::Export(Target { whom, acting }) => acting.export(whom.player).await,
            Self::Delete { target, .. } => target.act(|player| Action::Delete { player }).await,
        }
    }
}

impl Whom {
    fn path(&self) -> String {
        format!("/v1/players/{}", encoded(&self.player))
    }
}

impl Target {
    async fn act(self, action: impl FnOnce(String) -> Action) -> anyhow::Result<()> {
        self.acting.act(action(self.whom.player)).await
    }
}

impl Term {
    fn seconds(&self) -> Option<u64> {
        self.duration.map(|duration| duration.as_secs())
    }
}

fn player(text: &str) -> Result<String, String> {
    player_key(text).map(|_| text.into())
}

fn json(text: &str) -> Result<Value, String> {
    serde_json::from_str(text)
        .map_err(|error| format!("it is not JSON, in which a text has double quotes: {error}"))
}

fn fields(text: &str) -> Result<Map<String, Value>, String> {
    serde_json::from_str(text).map_err(|error| format!("it is not a JSON object: {error}"))
}

fn position(text: &str) -> Result<[f64; 2], &'static str> {
    let number = |text: &str| text.trim().parse().ok().filter(|number: &f64| number.is_finite());
    let position = text.split_once(',').and_then(|(x, y)| Some([number(x)?, number(y)?]));
    position.ok_or("expected two numbers, such as 12,-7")
}
