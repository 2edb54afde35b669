//! What all services know of persistence jobs.

use crate::cluster::{Job, job::Kind};

/// What a job is queued with. Past the store's ceiling, the earlier of these go first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum JobClass {
    /// Heartbeats, and changes to the roster.
    Cluster,
    /// Polls and scripts' reads, which write nothing.
    Read,
    /// Checkpoints and hand-offs.
    Save,
    Command,
    /// With all else about accounts.
    LogIn,
    Loot,
    /// Support's searches, which write nothing and may be slow.
    LookUp,
}

impl JobClass {
    pub const ALL: [Self; 7] = [
        Self::Cluster,
        Self::Read,
        Self::Save,
        Self::Command,
        Self::LogIn,
        Self::Loot,
        Self::LookUp,
    ];

    /// Its name in metrics.
    pub fn name(self) -> &'static str {
        ["cluster", "read", "save", "command", "log_in", "loot", "look_up"][self as usize]
    }
}

impl From<Kind> for Job {
    fn from(kind: Kind) -> Self {
        Self { kind: Some(kind), trace: None }
    }
}

impl Job {
    pub fn class(&self) -> JobClass {
        let Some(kind) = &self.kind else { return JobClass::Read };
        match kind {
            Kind::Join(_)
            | Kind::Retire(_)
            | Kind::Drain(_)
            | Kind::Place(_)
            | Kind::Suspect(_)
            | Kind::Heartbeat(_)
            | Kind::OpenInstance(_)
            | Kind::CloseInstance(_) => JobClass::Cluster,
            Kind::Survey(_)
            | Kind::Locate(_)
            | Kind::FindPassword(_)
            | Kind::ReadChangeFeed(_)
            | Kind::Fetch(_) => JobClass::Read,
            Kind::Checkpoint(_)
            | Kind::HandOff(_)
            | Kind::Claim(_)
            | Kind::Release(_)
            | Kind::ClaimSpawnGroup(_)
            | Kind::PassSpawnGroup(_) => JobClass::Save,
            Kind::Transact(_) | Kind::MoveDoor(_) | Kind::TransactForWorld(_) | Kind::Expire(_) => {
                JobClass::Command
            }
            Kind::FindAccount(_)
            | Kind::Register(_)
            | Kind::AgreeOnKey(_)
            | Kind::PresentIssuer(_)
            | Kind::ManageCharacters(_)
            | Kind::OpenSession(_)
            | Kind::ResumeSession(_)
            | Kind::CloseSession(_)
            | Kind::Act(_) => JobClass::LogIn,
            Kind::DropLoot(_) | Kind::PrepareWorld(_) => JobClass::Loot,
            Kind::LookUp(_) => JobClass::LookUp,
        }
    }

    /// Its name in metrics and traces. Those that no player waits for share one.
    pub fn name(&self) -> &'static str {
        match self.kind {
            Some(Kind::FindAccount(_)) => "find_account",
            Some(Kind::FindPassword(_)) => "find_password",
            Some(Kind::Register(_)) => "register",
            Some(Kind::ManageCharacters(_)) => "manage_characters",
            Some(Kind::OpenSession(_)) => "open_session",
            Some(Kind::ResumeSession(_)) => "resume_session",
            Some(Kind::Locate(_)) => "locate",
            Some(Kind::Claim(_)) => "claim",
            Some(Kind::Checkpoint(_)) => "checkpoint",
            Some(Kind::HandOff(_)) => "hand_off",
            Some(Kind::Release(_)) => "release",
            Some(Kind::Transact(_)) => "transact",
            Some(Kind::DropLoot(_)) => "drop_loot",
            Some(Kind::MoveDoor(_)) => "move_door",
            Some(Kind::OpenInstance(_)) => "open_instance",
            Some(Kind::Fetch(_)) => "fetch",
            Some(Kind::TransactForWorld(_)) => "transact_for_world",
            Some(Kind::Act(_) | Kind::LookUp(_)) => "support",
            _ => "upkeep",
        }
    }
}
