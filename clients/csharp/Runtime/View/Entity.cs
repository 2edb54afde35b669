using System;
using System.Collections.Generic;
using System.Linq;
using Tessera.Client.V1;

namespace Tessera
{
    [Flags]
    public enum EntityChanges
    {
        None = 0,
        Motion = 1,
        Properties = 2,
    }

    /// <summary>
    /// A player, monster, NPC, prop, projectile or ground item. It is one object for as long as it stays in view.
    /// </summary>
    public sealed class Entity
    {
        readonly View view;
        readonly Dictionary<uint, Property> properties = new();

        internal Entity(View view, Enter enter)
        {
            (this.view, Id, Motion) = (view, enter.Entity, enter.Motion);
            Archetype = view.Content.ArchetypeOf(enter.Archetype);
            Track = new Track(Motion, view.TimeMs, view.ShiftOf(Id));
            Merge(enter.Properties);
        }

        /// <summary>Never used for another entity: a respawn is a new one.</summary>
        public ulong Id { get; }

        /// <summary>Around a reload the content may lack it, and it then has only its key.</summary>
        public Archetype Archetype { get; internal set; }

        /// <summary>The newest that the server has published.</summary>
        public Motion Motion { get; internal set; }

        /// <summary>By <see cref="PropertyKey"/>.</summary>
        public IReadOnlyDictionary<uint, Property> Properties => properties;

        /// <summary>Where to draw it in this frame: smoothed, and for the player predicted.</summary>
        public Point Position => Track.PositionAt(view.TimeMs);

        /// <summary>Which way to draw it in this frame, in degrees from +x toward +y. Read it every frame.</summary>
        public double Facing => Track.Face(view.TimeMs);

        /// <summary>A player's name, or else the archetype's. It is plain text, never markup.</summary>
        public string Name => Property(PropertyKey.Name)?.Text ?? Archetype.Name;

        public long Health => Integer(PropertyKey.Health);

        public long HealthMax => Integer(PropertyKey.HealthMax);

        public bool IsDead => Integer(PropertyKey.State) == (long)CreatureState.Dead;

        /// <summary>Whether only some have it in view, such as its party.</summary>
        public bool IsHidden => Property(PropertyKey.Hidden)?.Flag == true;

        /// <summary>The id of the entity whose pet it is, or 0.</summary>
        public ulong Owner => Property(PropertyKey.Owner)?.Entity ?? 0;

        /// <summary>Only players and monsters have one.</summary>
        public Faction? Faction =>
            view.Content.Factions.TryGetValue(Property(PropertyKey.Faction)?.Text ?? Archetype.Faction, out var faction)
                ? faction
                : null;

        /// <summary>The keys of the player's skills, in order. For another entity, those of its archetype.</summary>
        public IEnumerable<string> Skills =>
            Property(PropertyKey.Skills)?.Table?.Fields.OrderBy(skill => skill.Value.Number).Select(skill => skill.Key)
            ?? Archetype.Skills;

        /// <summary>What a ground item has beside its kind, or null.</summary>
        public Attributes? Attributes => Property(PropertyKey.Attributes)?.Attributes;

        /// <summary>What a player wears.</summary>
        public IReadOnlyList<Stack> Equipment =>
            (IReadOnlyList<Stack>?)Property(PropertyKey.Equipment)?.Equipment?.Stacks ?? Array.Empty<Stack>();

        /// <summary>
        /// The labels of the named channels in which the player may speak, sorted. Only its own entity has any.
        /// </summary>
        public IEnumerable<string> Channels =>
            Property(PropertyKey.Channels)?.Table?.Fields.Keys.OrderBy(label => label, StringComparer.Ordinal)
            ?? Enumerable.Empty<string>();

        internal Track Track { get; }

        /// <summary>Held from before the open snapshot, which has yet to name it.</summary>
        internal bool IsUnconfirmed { get; set; }

        /// <summary>Exactly where the server has it at a cluster time.</summary>
        public Point PositionAt(long timeMs) => Motion.PositionAt(timeMs);

        public Property? Property(PropertyKey key) =>
            properties.TryGetValue((uint)key, out var property) ? property : null;

        /// <returns>0 if the entity lacks the property.</returns>
        public long Integer(PropertyKey key) => Property(key)?.Integer ?? 0;

        /// <summary>One of the manifest's stats, with all bonuses. Only the player's own entity has any.</summary>
        public long Stat(string key) => (long)(FieldOf(PropertyKey.Stats, key)?.Number ?? 0);

        /// <returns>0 if it does not have the buff.</returns>
        public int Stacks(string buff) => Property(PropertyKey.Buffs)?.Deadlines?.EndsMs.ContainsKey(buff) == true
            ? (int)(FieldOf(PropertyKey.BuffStacks, buff)?.Number ?? 1)
            : 0;

        /// <summary>It is the same in both directions.</summary>
        public Standing StandingTo(Entity other) => Standings.Between(this, other, view.Space?.Pvp == true);

        /// <summary>A property that the world's scripts have set: a public one or, on the player, any.</summary>
        public ScriptValue? Scripted(string name) =>
            FieldOf(PropertyKey.OwnScripted, name) ?? FieldOf(PropertyKey.Scripted, name);

        /// <returns>Whether anything changed.</returns>
        internal bool Merge(IEnumerable<Property> changes)
        {
            var changed = false;
            foreach (var change in changes)
            {
                if (change.ValueCase == Client.V1.Property.ValueOneofCase.None)
                {
                    changed |= properties.Remove(change.Key);
                }
                else if (!properties.TryGetValue(change.Key, out var held) || !held.Equals(change))
                {
                    (properties[change.Key], changed) = (change, true);
                }
            }
            return changed;
        }

        /// <returns>Whether anything changed.</returns>
        internal bool Replace(IEnumerable<Property> all)
        {
            var unnamed = new HashSet<uint>(properties.Keys);
            foreach (var property in all) unnamed.Remove(property.Key);
            foreach (var key in unnamed) properties.Remove(key);
            return Merge(all) || unnamed.Count > 0;
        }

        ScriptValue? FieldOf(PropertyKey key, string name) =>
            Property(key)?.Table is { } table && table.Fields.TryGetValue(name, out var value) ? value : null;
    }
}
