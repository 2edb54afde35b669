using System;
using System.Collections.Generic;
using Tessera.Client.V1;

namespace Tessera
{
    /// <summary>The doors of one space: as the manifest has them, unless the server has said otherwise.</summary>
    sealed class Doors
    {
        readonly Action<Door, bool> report;
        /// <summary>Around a reload, it may hold doors that the manifest lacks.</summary>
        readonly Dictionary<string, bool> told = new();
        /// <summary>Those that the open snapshot has yet to name.</summary>
        readonly SortedSet<string> unconfirmed = new(StringComparer.Ordinal);

        public Doors(Action<Door, bool> report) => this.report = report;

        /// <summary>As the manifest has them.</summary>
        public IReadOnlyList<Door> Listed { get; set; } = Array.Empty<Door>();

        public bool IsOpen(string key) => told.TryGetValue(key, out var isOpen) ? isOpen : Find(key).Open;

        public bool Blocks(Cell cell)
        {
            foreach (var door in Listed)
            {
                if (door.Area is not { } area || !Holds(area, cell) || IsOpen(door.Key)) continue;
                if (door.Parts.Count == 0) return true;
                foreach (var part in door.Parts)
                {
                    if (Holds(part, cell)) return true;
                }
            }
            return false;
        }

        static bool Holds(Area area, Cell cell)
        {
            long x = (long)cell.X - area.X, y = (long)cell.Y - area.Y;
            return x >= 0 && x < area.Width && y >= 0 && y < area.Height;
        }

        public void Set(string key, bool isOpen)
        {
            if (IsOpen(key) != isOpen) report(Find(key), isOpen);
            told[key] = isOpen;
            unconfirmed.Remove(key);
        }

        public void OpenSnapshot() => unconfirmed.UnionWith(told.Keys);

        /// <summary>What the snapshot did not name is as the manifest has it.</summary>
        public void CloseSnapshot()
        {
            foreach (var key in unconfirmed)
            {
                var door = Find(key);
                if (told.Remove(key, out var wasOpen) && wasOpen != door.Open) report(door, door.Open);
            }
            unconfirmed.Clear();
        }

        Door Find(string key)
        {
            foreach (var door in Listed)
            {
                if (door.Key == key) return door;
            }
            return new Door { Key = key };
        }
    }
}
