using Google.Protobuf;
using Tessera.Unity;
using GameObject = UnityEngine.GameObject;
using static ScriptedGateway;
using Request = Tessera.Client.V1.ClientEnvelope.BodyOneofCase;

static class ReloadTests
{
    static readonly ByteString Walled = Maps.Draw("..#.....").ToByteString(), Cave = Maps.Draw(".").ToByteString();
    static readonly ByteString Second = ManifestOf(Walled), Third = ManifestOf(Walled, Cave);

    public static void AViewThatIsAheadGetsItsMapDoorsAndArchetypesWhenTheyCome()
    {
        using var gateway = new ScriptedGateway().InTheWorld();
        var view = gateway.Client.View;
        gateway.Say(
            new() { ViewReset = new() { You = You, Space = "cave", Edition = 2 } },
            new() { Enter = new() { Entity = You, Archetype = "smith", Motion = new() { Start = new() } } },
            new() { DoorState = new() { Door = "gate", Open = true } },
            new() { ViewComplete = new() },
            Reload(Third, 2));
        gateway.Serve(Third);
        Equal((view.Space!.Key, view.Map, view.Player!.Archetype.Kind), ("cave", null, ArchetypeKind.Unspecified));
        gateway.Serve(Walled, Cave);
        gateway.Game.Until(() => view.Map != null);
        Equal((view.Player.Name, view.Space.Doors.Count, view.IsPassable(new Cell(0, 0))), ("Smith", 1, true));
    }

    public static void TheFirstLoadEndsOnTheNewestOrFails()
    {
        using var gateway = new ScriptedGateway();
        var entering = gateway.EnterAsync();
        gateway.LetLogIn();
        gateway.Hear(Request.FetchAsset);
        gateway.Say(Reload(Second, 2), Gone);
        gateway.Serve(Second);
        gateway.Hear(Request.FetchAsset);
        gateway.Say(Gone);
        Equal(Throws<TesseraException>(() => gateway.Game.Wait(entering)).Refusal, Refusal.NoSuchAsset);
        var loading = gateway.Client.LoadContentAsync();
        gateway.Serve(Walled);
        Equal(gateway.Game.Wait(loading).Manifest.ToByteString(), Second);
    }

    public static void AScenePlacesTheNewMapAndPassesOnEvents()
    {
        using var gateway = new ScriptedGateway();
        var (world, shown) = (new GameObject().AddComponent<TesseraWorld>(), new List<string>());
        world.Show(gateway.Client);
        gateway.InTheWorld();
        var before = world.Map;
        world.BodyOf(gateway.Client.View.Player)!.CustomShown += custom => shown.Add(custom.Name);
        gateway.Say(new() { Event = new() { Entity = You, Custom = new() { Name = "cheer" } } }, Reload(Second, 2));
        gateway.Serve(Second, Walled);
        gateway.Game.Until(() => world.Map != before);
        True(world.Map != null);
        Same(shown, ["cheer"]);
    }

    static ServerMessage Gone => new() { Refused = new() { Reason = Refusal.NoSuchAsset } };

    static ServerMessage Reload(ByteString manifest, ulong edition) =>
        new() { ContentChanged = new() { ContentHash = HashOf(manifest), Edition = edition } };

    static ByteString ManifestOf(ByteString field, ByteString? cave = null)
    {
        var manifest = new Manifest
        {
            Spaces = { new Space { Key = "field", MapHash = HashOf(field) } },
            Archetypes = { new Archetype { Key = "smith", Name = "Smith", Kind = ArchetypeKind.Npc } },
        };
        var gate = new Door { Key = "gate", Area = new() { Width = 1, Height = 1 } };
        if (cave != null) manifest.Spaces.Add(new Space { Key = "cave", MapHash = HashOf(cave), Doors = { gate } });
        return manifest.ToByteString();
    }
}
