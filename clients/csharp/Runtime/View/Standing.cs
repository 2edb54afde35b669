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
            if (a.Faction is not { } ofA || b.Faction is not { } ofB) return Standing.Neutral;
            var there = Attitude(ofA, ofB, IsPlayed(b) && !IsPlayed(a));
            var back = Attitude(ofB, ofA, IsPlayed(a) && !IsPlayed(b));
            var byFactions = there == Standing.Neutral || back == Standing.Enemy ? back : there;
            if (!IsPlayed(a) || !IsPlayed(b)) return byFactions;
            if (!isPvp) return byFactions == Standing.Enemy ? Standing.Neutral : Standing.Friend;
            var isDeclared = ofA.Key != Players || ofB.Key != Players;
            return byFactions == Standing.Friend && isDeclared ? Standing.Friend : Standing.Enemy;
        }

        static bool Fights(Entity entity) => entity.Archetype.Kind is ArchetypeKind.Player or ArchetypeKind.Monster;

        static ulong Leader(Entity entity) => entity.Owner != 0 ? entity.Owner : entity.Id;

        /// <summary>A player, or a player's pet.</summary>
        static bool IsPlayed(Entity entity) =>
            entity.Archetype.Kind == ArchetypeKind.Player || entity.Integer(PropertyKey.OwnerCharacter) != 0;

        static Standing Attitude(Faction own, Faction other, bool isOtherPlayed)
        {
            var listed = Listed(own, other.Key);
            return listed == Standing.Neutral && isOtherPlayed ? Listed(own, Players) : listed;
        }

        static Standing Listed(Faction own, string key) =>
            own.Friendly.Contains(key) ? Standing.Friend : own.Hostile.Contains(key) ? Standing.Enemy : Standing.Neutral;
    }
}
