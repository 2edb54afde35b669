//! A player's jobs. It has one in flight at a time, and plays on meanwhile.

use tessera_proto::{
    client::DisconnectReason,
    cluster::{Checkpoint, Lease, NotHere, Release, job, notice::Kind as Notice},
    stored::CharacterState,
};

use super::{
    player::{Player, Stage},
    session::ended,
};
use crate::core::ownership::{Context, traces};

impl Player {
    /// A transaction also stores a checkpoint, but a refused one does not. So transactions cannot
    /// replace this.
    pub fn save_if_changed(&mut self, cx: &mut Context) {
        self.missed_round = self.job.is_some() && self.queue.front().is_some();
        if self.job.is_none() && self.is_playing() {
            let state = self.state(cx);
            if self.saved.as_deref() != Some(&state) {
                self.saved = Some(state.clone().into());
                let checkpoint = self.checkpoint(cx, state);
                self.start_job(cx, None, job::Kind::Checkpoint(checkpoint));
            }
        }
    }

    /// Makes the last save, which gives the character up. It is called each tick until that is sent.
    pub fn release(&mut self, cx: &mut Context) {
        // A player that is still playing is let go by a draining node. Its gateway finds it another.
        if self.is_playing() {
            self.is_let_go = true;
            self.leave_world(cx);
        }
        // Its transactions go first, with any that a script has made of its leaving.
        if self.job.is_some() {
            return;
        }
        let last_word = Some(match self.is_let_go {
            true => Notice::NotHere(NotHere {}),
            false => ended(DisconnectReason::LoggedOut, "the character is saved"),
        });
        let (lease, state) = (Some(self.lease(cx)), Some(self.state(cx)));
        self.start_job(cx, None, job::Kind::Release(Release { lease, state }));
        self.stage = Stage::Leaving { last_word };
    }

    pub fn checkpoint(&mut self, cx: &Context, state: CharacterState) -> Checkpoint {
        self.sequence += 1;
        Checkpoint { lease: Some(self.lease(cx)), sequence: self.sequence, state: Some(state) }
    }

    pub fn lease(&self, cx: &Context) -> Lease {
        assert!(cx.scene()[self.slot].is_owned(), "only a character's owner commits for it");
        Lease { node: cx.node(), character: self.character, epoch: cx.ghosts.epoch_of(self.slot) }
    }

    pub fn state(&self, cx: &Context) -> CharacterState {
        CharacterState {
            visit: self.current_visit(cx).cloned(),
            last_summons: self.last_teleport,
            last_message: self.last_message,
            ..cx.simulation.character_state(self.slot)
        }
    }

    /// `command` is the command that waits for the job, if one does.
    pub fn start_job(&mut self, cx: &mut Context, command: Option<u64>, kind: job::Kind) {
        assert!(!self.is_handing_off(), "nothing commits for a player after its hand-off");
        let job = traces::ask_for_character(cx, self.character, Some(self.slot), command, kind);
        assert!(self.job.replace(job).is_none(), "a character has one job in flight");
    }
}
