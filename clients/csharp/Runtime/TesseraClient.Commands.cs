using System;
using System.Collections.Generic;
using System.Security.Cryptography;
using System.Threading.Tasks;
using Tessera.Client.V1;

namespace Tessera
{
    // What a player does in the world. All of it goes through SendAsync.
    public sealed partial class TesseraClient
    {
        ulong lastCommandNumber;

        /// <summary>
        /// Sends any command, and gives its result. Being turned down is part of play, so that is a result too: see
        /// <see cref="CommandResult.Applied"/>. While the client is resuming, the command waits.
        /// </summary>
        /// <param name="command">
        /// One about items, gold or a party, or for a script, gets a random operation if it has none. Give it your own,
        /// to send it again after <see cref="ResultCode.Interrupted"/> with no fear of a second transaction.
        /// </param>
        /// <exception cref="TesseraException">The client is closed, or too many commands are open.</exception>
        public async Task<CommandResult> SendAsync(Command command)
        {
            if (State != ClientState.Resuming) Require(ClientState.InWorld);
            if (commands.Count == OpenCommands.CountMax)
                throw new TesseraException($"{OpenCommands.CountMax} commands await their results", canRetry: true);
            command = command.Clone();
            command.Number = ++lastCommandNumber;
            if (!command.IsValuable && !command.IsScripted) command.Operation = 0;
            else if (command.Operation == 0) command.Operation = RandomOperation();
            if (new ClientEnvelope { Command = command }.CalculateSize() > Framing.ClientEnvelopeBytesMax)
                return new CommandResult { Number = command.Number, Code = ResultCode.TooLong };

            var result = commands.Add(command);
            if (State == ClientState.InWorld)
            {
                commands.SendHeld(localMs());
                View.Steering.Predict(command);
            }
            return await result;
        }

        /// <summary>
        /// The player sets out at once. The result comes when the server agrees, long before it arrives.
        /// </summary>
        public Task<CommandResult> MoveToAsync(Cell destination) =>
            SendAsync(new Command { MoveTo = new MoveTo { Destination = destination.Centre.ToPosition() } });

        /// <summary>Walks as if a key were held, until a wall or another command.</summary>
        /// <param name="direction">Degrees from +x toward +y.</param>
        public Task<CommandResult> WalkAsync(double direction) =>
            SendAsync(new Command { Walk = new Walk { Direction = Angles.Whole(direction) } });

        /// <param name="facing">Degrees from +x toward +y. Left out, the player faces as before.</param>
        public Task<CommandResult> StopAsync(double? facing = null)
        {
            // Never the predicted place: false claims are counted.
            var stop = new Stop { Believed = View.Player?.PositionAt(View.TimeMs).ToPosition() };
            if (facing is { } degrees) stop.Facing = Angles.Whole(degrees);
            return SendAsync(new Command { Stop = stop });
        }

        public Task<CommandResult> UseSkillAsync(string skill) =>
            SendAsync(new Command { UseSkill = new UseSkill { Skill = skill } });

        public Task<CommandResult> UseSkillAsync(string skill, Entity target) =>
            SendAsync(new Command { UseSkill = new UseSkill { Skill = skill, Entity = target.Id } });

        public Task<CommandResult> UseSkillAsync(string skill, Point target) =>
            SendAsync(new Command { UseSkill = new UseSkill { Skill = skill, Position = target.ToPosition() } });

        public Task<CommandResult> RespawnAsync() => SendAsync(new Command { Respawn = new Respawn() });

        public Task<CommandResult> UseDoorAsync(string door, bool open) =>
            SendAsync(new Command { UseDoor = new UseDoor { Door = door, Open = open } });

        public Task<CommandResult> SayAsync(string text, ChatChannel channel = ChatChannel.Near) =>
            SendAsync(new Command { Chat = new Chat { Channel = channel, Text = text } });

        public Task<CommandResult> WhisperAsync(string to, string text) =>
            SendAsync(new Command { Chat = new Chat { Channel = ChatChannel.Whisper, To = to, Text = text } });

        /// <param name="label">One of the player's <see cref="Entity.Channels"/>, such as a guild's.</param>
        public Task<CommandResult> SayToChannelAsync(string label, string text) =>
            SendAsync(new Command { Chat = new Chat { Channel = ChatChannel.Named, To = label, Text = text } });

        public Task<CommandResult> PickUpAsync(Entity item) =>
            SendAsync(new Command { PickUp = new PickUp { Entity = item.Id } });

        /// <param name="stack">0 drops gold.</param>
        public Task<CommandResult> DropAsync(ulong stack, long count) =>
            SendAsync(new Command { Drop = new Drop { Stack = stack, Count = count } });

        public Task<CommandResult> UseItemAsync(ulong stack) =>
            SendAsync(new Command { UseItem = new UseItem { Stack = stack } });

        public Task<CommandResult> EquipAsync(ulong stack) =>
            SendAsync(new Command { Equip = new Equip { Stack = stack } });

        public Task<CommandResult> UnequipAsync(ulong stack) =>
            SendAsync(new Command { Unequip = new Unequip { Stack = stack } });

        /// <summary>Makes or replaces the player's one offer, which may be empty.</summary>
        public Task<CommandResult> OfferTradeAsync(Entity partner, IEnumerable<Portion> portions, long gold = 0) =>
            SendAsync(new() { OfferTrade = new() { Partner = partner.Id, Portions = { portions }, Gold = gold } });

        public Task<CommandResult> AcceptTradeAsync(ulong offer) =>
            SendAsync(new Command { AcceptTrade = new AcceptTrade { Offer = offer } });

        public Task<CommandResult> CancelTradeAsync(ulong offer) =>
            SendAsync(new Command { CancelTrade = new CancelTrade { Offer = offer } });

        /// <summary>Speaks to an NPC or a monster. What follows is up to the world's scripts.</summary>
        public Task<CommandResult> InteractAsync(Entity other) =>
            SendAsync(new Command { Interact = new Interact { Entity = other.Id } });

        /// <summary>Makes a request that the world's scripts have declared.</summary>
        /// <param name="fields">Each value is a bool, a number, a string or an <see cref="Entity"/>.</param>
        public Task<CommandResult> SendCustomAsync(string name, params (string Name, ScriptValue Value)[] fields)
        {
            var custom = new Custom { Name = name };
            foreach (var field in fields) custom.Fields[field.Name] = field.Value;
            return SendAsync(new Command { Custom = custom });
        }

        /// <param name="name">Of a character that is in the world.</param>
        public Task<CommandResult> InviteAsync(string name) =>
            SendAsync(new Command { Invite = new Invite { Name = name } });

        /// <param name="host">The character of one of <see cref="Inventory.Invitations"/>.</param>
        public Task<CommandResult> AnswerInvitationAsync(ulong host, bool accept) =>
            SendAsync(new Command { AnswerInvitation = new AnswerInvitation { Host = host, Accept = accept } });

        /// <param name="character">0 is the player. Only the leader may name another.</param>
        public Task<CommandResult> LeavePartyAsync(ulong character = 0) =>
            SendAsync(new Command { LeaveParty = new LeaveParty { Character = character } });

        /// <summary>Completes once the client is closed: as a rule, when the character is saved.</summary>
        public async Task LogOutAsync()
        {
            var result = await SendAsync(new Command { LogOut = new LogOut() });
            if (!result.Applied && State != ClientState.Closed)
                throw new TesseraException($"the log-out was not applied ({result.Code})", canRetry: true);
            if (await closed.Task is { } cause) throw cause;
        }

        static ulong RandomOperation()
        {
            Span<byte> bytes = stackalloc byte[sizeof(ulong)];
            RandomNumberGenerator.Fill(bytes);
            return Math.Max(1, BitConverter.ToUInt64(bytes));
        }
    }
}
