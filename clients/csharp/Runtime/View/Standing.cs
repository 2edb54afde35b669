using Tessera.Client.V1;

namespace Tessera
{
    /// <summary>How two entities stand to each other, outside safe areas.</summary>
    public enum Standing
    {
        /// <summary>Neither attacks on sight. A player may still attack a neutral monster.</summary>
        Neutral,
        /// <summary>Skills for friends work on it.</summary>
        Friend,
        Enemy,
    }

    static class Standings
    {
        /// <summary>The faction that also stands for every player and player's pet.</summary>
        const string Players = "players";

        public static Standing Between(Entity a, Entity b, bool isPvp)
        {
            if (!Fights(a) || !Fights(b)) return Standing.Neutral;
            var party = a.Integer(PropertyKey.Party);
            if (Leader(a) == Leader(b) || party != 0 && party == b.Integer(PropertyKey.Party)) return Standing.Friend;
            var arePlayers = IsPlayed(a) && IsPlayed(b);
            if (arePlayers && isPvp) return Standing.Enemy;
            var (there, back) = (Attitude(a, b), Attitude(b, a));
            if (there == Standing.Friend || back == Standing.Friend) return Standing.Friend;
            return !arePlayers && (there == Standing.Enemy || back == Standing.Enemy) ? Standing.Enemy : Standing.Neutral;
        }

        static bool Fights(Entity entity) => entity.Archetype.Kind is ArchetypeKind.Player or ArchetypeKind.Monster;

        static ulong Leader(Entity entity) => entity.Owner != 0 ? entity.Owner : entity.Id;

        /// <summary>A player, or a player's pet.</summary>
        static bool IsPlayed(Entity entity) =>
            entity.Archetype.Kind == ArchetypeKind.Player || entity.Integer(PropertyKey.OwnerCharacter) != 0;

        static Standing Attitude(Entity of, Entity toward)
        {
            if (of.Faction is not { } own || toward.Faction is not { } other) return Standing.Neutral;
            var listed = Listed(own, other.Key);
            return listed == Standing.Neutral && IsPlayed(toward) ? Listed(own, Players) : listed;
        }

        static Standing Listed(Faction own, string key) =>
            own.Friendly.Contains(key) ? Standing.Friend : own.Hostile.Contains(key) ? Standing.Enemy : Standing.Neutral;
    }
}
