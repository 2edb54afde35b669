//! A player's persistence jobs: one in flight at a time, and none of them waited for.

use tessera_proto::{
    cluster::{Checkpoint, Lease, job, outcome::Kind as Outcome},
    stored::CharacterState,
};
use tessera_rules::boundary::CharacterId;

use super::{Alarm, Asker, ZoneCore, player::Stage};

/// A third of the players are saved in each round, so each every 1.5 s. That leaves half a second
/// to commit within the 2 s that a crash may lose.
const ROUND_MS: u64 = 500;
const ROUNDS_PER_CYCLE: u64 = 3;

impl ZoneCore {
    pub(super) fn checkpoint_round(&mut self, round: u64) {
        let next_ms = (self.now_ms / ROUND_MS + 1) * ROUND_MS;
        self.timers.set(next_ms, Alarm::Checkpoints { round: (round + 1) % ROUNDS_PER_CYCLE });
        let due = self.players.keys().filter(|&character| character % ROUNDS_PER_CYCLE == round);
        for character in Vec::from_iter(due.copied()) {
            self.save_if_changed(character);
        }
    }

    /// A refused deal stores nothing, so deals cannot stand in for this.
    fn save_if_changed(&mut self, character: CharacterId) {
        let player = self.player(character);
        player.missed_round = player.job.is_some() && player.queue.front().is_some();
        if player.job.is_none() && matches!(player.stage, Stage::Playing) {
            let state = self.state_of(character);
            let saved = &mut self.player(character).saved;
            if saved.as_deref() != Some(&state) {
                *saved = Some(state.clone().into());
                let checkpoint = self.checkpoint(character, state);
                self.start_job(character, job::Kind::Checkpoint(checkpoint));
            }
        }
    }

    pub(super) fn checkpoint(
        &mut self,
        character: CharacterId,
        state: CharacterState,
    ) -> Checkpoint {
        let (lease, player) = (Some(self.lease(character)), self.player(character));
        player.sequence += 1;
        Checkpoint { lease, sequence: player.sequence, state: Some(state) }
    }

    pub(super) fn lease(&self, character: CharacterId) -> Lease {
        Lease { node: self.node, character, epoch: self.scene[self.players[&character].slot].epoch }
    }

    pub(super) fn state_of(&self, character: CharacterId) -> CharacterState {
        let slot = self.players[&character].slot;
        let body = &self.scene[slot].body;
        CharacterState {
            space: self.world[body.space].key.clone(),
            position: Some(body.motion.position_at(self.now_ms).into()),
            facing: body.motion.facing_at(self.now_ms).into(),
            vitals: Some(self.actors[slot].mind.vitals(&self.world, self.now_ms)),
            came_from: self.came_from(slot).map(|cell| cell.centre().into()),
            visit: self.visit_of(character).cloned(),
            last_summons: self.players[&character].last_summons,
        }
    }

    pub(super) fn start_job(&mut self, character: CharacterId, kind: job::Kind) {
        let job = self.ask(Asker::Player(character), kind);
        assert!(
            self.player(character).job.replace(job).is_none(),
            "one job in flight per character"
        );
    }

    pub(super) fn finish_saving(&mut self, character: CharacterId, outcome: Outcome) {
        let player = self.player(character);
        player.job = None;
        match (&player.stage, outcome) {
            // Fenced too: that is what a repeat of a release hears.
            (Stage::Leaving { last_word: Some(last_word) }, _) => {
                let last_word = last_word.clone();
                self.destroy_player(character, last_word);
            }
            // Only its death ends an epoch against the will of the node that holds it.
            (_, Outcome::Fenced(_)) => self.die(),
            (Stage::HandingOff { .. }, Outcome::TargetDead(_)) => self.cancel_hand_off(character),
            (Stage::HandingOff { .. }, _) => _ = self.confirm_hand_off(character),
            (Stage::Playing | Stage::Leaving { .. }, outcome) => {
                if let Outcome::Transacted(done) = outcome {
                    self.finish_transaction(character, done);
                    if self.player(character).missed_round {
                        self.save_if_changed(character);
                    }
                }
                self.work_off_queue(character);
            }
        }
    }
}
