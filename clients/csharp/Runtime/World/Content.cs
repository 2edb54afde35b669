using System;
using System.Collections.Generic;
using Google.Protobuf;
using Tessera.Client.V1;

namespace Tessera
{
    /// <summary>A world's public game data and maps, by key.</summary>
    public sealed class Content
    {
        /// <summary>By hash, since spaces may share a map.</summary>
        readonly Dictionary<ByteString, WorldMap> maps = new();

        internal Content(Manifest manifest)
        {
            Manifest = manifest;
            Spaces = Index(manifest.Spaces, space => space.Key);
            Archetypes = Index(manifest.Archetypes, archetype => archetype.Key);
            Skills = Index(manifest.Skills, skill => skill.Key);
            Items = Index(manifest.Items, item => item.Key);
            Buffs = Index(manifest.Buffs, buff => buff.Key);
            Stats = Index(manifest.Stats, stat => stat.Key);
            Factions = Index(manifest.Factions, faction => faction.Key);
        }

        public Manifest Manifest { get; }

        public IReadOnlyDictionary<string, Space> Spaces { get; }

        public IReadOnlyDictionary<string, Archetype> Archetypes { get; }

        public IReadOnlyDictionary<string, Skill> Skills { get; }

        public IReadOnlyDictionary<string, Item> Items { get; }

        public IReadOnlyDictionary<string, Buff> Buffs { get; }

        /// <summary>Those that the world declares, beside the five built in.</summary>
        public IReadOnlyDictionary<string, Stat> Stats { get; }

        public IReadOnlyDictionary<string, Faction> Factions { get; }

        /// <summary>Every world has a space.</summary>
        internal bool IsLoaded => Spaces.Count > 0;

        public WorldMap? MapOf(Space space) => maps.TryGetValue(space.MapHash, out var map) ? map : null;

        internal Space SpaceOf(string key) => Spaces.TryGetValue(key, out var known) ? known : new Space { Key = key };

        internal Archetype ArchetypeOf(string key) =>
            Archetypes.TryGetValue(key, out var known) ? known : new Archetype { Key = key };

        /// <returns>The hash of a map that is still to be added.</returns>
        internal ByteString? MissingMap()
        {
            foreach (var space in Manifest.Spaces)
            {
                if (MapOf(space) == null) return space.MapHash;
            }
            return null;
        }

        internal void AddMap(ByteString hash, WorldMap map) => maps[hash] = map;

        /// <summary>Adds those of its maps that the other has.</summary>
        internal void ShareMapsOf(Content? other)
        {
            foreach (var space in Manifest.Spaces)
            {
                if (other?.MapOf(space) is { } map) AddMap(space.MapHash, map);
            }
        }

        static Dictionary<string, T> Index<T>(IEnumerable<T> entries, Func<T, string> keyOf)
        {
            var index = new Dictionary<string, T>();
            foreach (var entry in entries) index[keyOf(entry)] = entry;
            return index;
        }
    }
}
