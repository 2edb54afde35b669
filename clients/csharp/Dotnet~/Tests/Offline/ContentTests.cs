using System.Numerics;
using Google.Protobuf;
using Request = Tessera.Client.V1.ClientEnvelope.BodyOneofCase;

static class ContentTests
{
    public static void AnAssetIsJoinedFromItsChunksAndChecked()
    {
        var asset = new Manifest { World = "ab" }.ToByteString();
        var hash = ScriptedGateway.HashOf(asset);
        Manifest Join(params (ulong Offset, ulong Total, ByteString Data)[] chunks)
        {
            var download = new Download(hash);
            foreach (var (offset, total, data) in chunks)
                download.Add(new() { Hash = hash, Offset = offset, TotalBytes = total, Data = data });
            return download.Decode(Manifest.Parser);
        }
        ByteString Part(Range range) => ByteString.CopyFrom(asset.Span[range]);
        Equal(Join((0, 4, Part(..3)), (3, 4, Part(3..))).World, "ab");
        Throws<TesseraException>(() => Join((0, 4, ByteString.CopyFromUtf8("abcd"))), "does not match its hash");
        Throws<TesseraException>(() => Join((0, 1ul << 40, asset)), "over the limit of 256 MiB");
        foreach (var endless in new[] { (1ul, 4ul, Part(..1)), (0ul, 4ul, Part(..0)), (0ul, 2ul, asset) })
            Throws<TesseraException>(() => Join(endless), "out of place");
    }

    public static void AssetsAreFetchedInTurnThroughARateLimitAndAResume()
    {
        using var gateway = new ScriptedGateway().InTheWorld();
        var (client, game) = (gateway.Client, gateway.Game);
        var image = ByteString.CopyFromUtf8("image");
        var texts = new Texts { Phrases = { new Phrase { Original = "Hello", Translation = "Olá" } } };
        var missing = client.FetchAssetAsync(ByteString.CopyFromUtf8("nothing"));
        var fetchingImage = client.FetchAssetAsync(ScriptedGateway.HashOf(image));
        var fetchingTexts = client.FetchTextsAsync(new() { TextsHash = ScriptedGateway.HashOf(texts.ToByteString()) });
        var unanswered = client.FetchAssetAsync(ScriptedGateway.HashOf(image));
        foreach (var reason in new[] { Refusal.NoSuchAsset, Refusal.TooManyAttempts })
        {
            gateway.Hear(Request.FetchAsset);
            gateway.Say(new ServerMessage { Refused = new() { Reason = reason } });
        }
        gateway.HangUp();
        gateway.AcceptResume();
        gateway.Say([ScriptedGateway.Greeting, .. ScriptedGateway.Snapshot]);
        gateway.Serve(image, texts.ToByteString());
        Throws<TesseraException>(() => game.Wait(missing));
        Same(game.Wait(fetchingImage), image);
        Equal(game.Wait(fetchingTexts), texts);
        client.Dispose();
        Throws<TesseraException>(() => game.Wait(unanswered), "closed");
    }

    public static void AMapWhoseCellsDoNotFitItsSizeIsRefused()
    {
        Action<Map>[] faults = [map => map.Width = 100, map => map.Height = 0, map => map.HeightSteps.Add(1)];
        foreach (var spoil in faults)
        {
            var map = Maps.Draw("..", "..");
            spoil(map);
            Throws<TesseraException>(() => _ = new WorldMap(map), "is no map");
        }
    }

    public static void ARayStopsAtTheFirstHillInItsWay()
    {
        var map = Maps.Draw("........");
        map.HeightSteps.Add([0, 0, 0, 1024, -1024, 0, 0, 0]);
        map.Frame = new()
        {
            Origin = new() { X = 100 }, Column = new() { X = 2 }, Row = new() { Z = -2 }, Up = new() { Y = 2 },
        };
        var scene = new SceneMap(new WorldMap(map));
        Near(scene.Raycast(new(90, 4, -1), Vector3.UnitX)!.Value.X, 3);
        Near(scene.Raycast(new(130, 4, -1), -Vector3.UnitX)!.Value.X, 4);
        Equal(scene.Raycast(new(113, 50, -1), -Vector3.UnitY), new Point(6.5, 0.5));
        foreach (var away in new[] { Vector3.UnitY, Vector3.UnitZ, -Vector3.UnitX, Vector3.Zero, Vector3.NaN })
            Equal(scene.Raycast(new(90, 4, -1), away), null);
    }

    public static void AnEntityIsNeverDrawnWhereTheHeightIsUnknown()
    {
        var map = Maps.Draw(".####.");
        map.HeightSteps.Add([2560, 0, 0, 0, 0, -2304]);
        var motion = new Motion { Start = new Point(3.5, 0.5).ToPosition() };
        var entity = new Entity(new View(new Notices()), new Enter { Motion = motion });
        Near(new SceneMap(new WorldMap(map)).ToScene(entity), new(5, -0.5f, -1));
    }

    public static void APlacementMayBeIsometricAndHaveNoDepth()
    {
        var map = new WorldMap(Maps.Draw("...", "..."));
        var scene = new SceneMap(map, cell => new(10 + (cell.X - cell.Y) / 2, (cell.X + cell.Y) / 4, 0));
        var position = scene.ToScene(new Cell(2, 1).Centre);
        Near(position, new(12, 0.25f, 0));
        Near(scene.Up, -Vector3.UnitZ);
        Equal(scene.Raycast(position with { Z = -10 }, Vector3.UnitZ)?.Cell, new Cell(2, 1));
        Near(scene.ToFacing(scene.ToDirection(135)), 135);
    }

    public static void ATilemapLaidOnTheFloorFacesUp()
    {
        var scene = new SceneMap(new WorldMap(Maps.Draw("...", "...")), cell => new(cell.X, cell.Z, cell.Y));
        Near(scene.Up, Vector3.UnitY);
        Equal(scene.Raycast(new(2.5f, 10, -1.5f), -Vector3.UnitY)?.Cell, new Cell(2, 1));
    }
}
