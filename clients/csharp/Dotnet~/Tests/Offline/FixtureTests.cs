using System.Numerics;
using System.Text.Json.Nodes;
using Google.Protobuf;

/// <summary>The cases that every client must agree on.</summary>
static class FixtureTests
{
    const double Subcells = 256;

    public static void Frames() => ForEachCase("frames", it =>
    {
        var frame = Convert.FromHexString((string)it["hex"]!);
        MessageParser parser = (string)it["from"]! == "client"
            ? ClientEnvelope.Parser.WithDiscardUnknownFields(true)
            : ServerEnvelope.Parser.WithDiscardUnknownFields(true);
        IMessage Decode() =>
            parser.ParseFrom(Framing.ReadAsync(new MemoryStream(frame), default).GetAwaiter().GetResult()!);
        if (it["invalid"] != null)
        {
            True(Throws<Exception>(() => Decode()) is InvalidDataException or InvalidProtocolBufferException);
            return;
        }
        var envelope = parser.ParseJson(it["envelope"]!.ToJsonString());
        Equal(Decode(), envelope);
        if (it["decodeOnly"] == null) Same(Framing.Enclose(envelope.ToByteArray()), frame);
    });

    public static void Clock() => CheckSessions("clock");

    public static void Resuming() => CheckSessions("resuming");

    public static void Reloading() => CheckSessions("reloading");

    public static void Motions() => ForEachCase("motions", it =>
    {
        var motion = Read<Motion>(it["motion"]);
        Equal(motion.IsWellFormed, it["invalid"] == null);
        if (!motion.IsWellFormed) return;
        Equal(motion.EndMs, (long)it["endMs"]!);
        foreach (var sample in Each(it["samples"]))
        {
            var timeMs = (long)sample[0]!;
            Equal(motion.PositionAt(timeMs), PointOf(sample[1], sample[2]), $"the position at {timeMs}");
            Equal(motion.FacingAt(timeMs), (uint)sample[3]!, $"the facing at {timeMs}");
        }
    });

    public static void Mirror() => ForEachCase("mirror", it =>
    {
        var (notices, events) = (new Notices(), new List<string>());
        var view = new View(notices) { Content = new Content(Read<Manifest>(it["manifest"])) };
        view.EntityEntered += entity => events.Add($"entered {entity.Id}");
        view.EntityChanged += (entity, changes) =>
            events.Add($"changed {entity.Id} {changes}".Replace(",", "").ToLowerInvariant());
        view.EntityLeft += (entity, _) => events.Add($"left {entity.Id}");
        view.Combat += (entity, _) => events.Add($"combat {entity.Id}");
        view.CustomShown += (entity, custom) => events.Add($"custom {entity.Id} {custom.Name}");
        view.InventoryChanged += inventory => events.Add($"inventory {inventory.Version}");
        view.DoorChanged += (door, isOpen) => events.Add($"door {door.Key} {(isOpen ? "open" : "closed")}");
        foreach (var step in Each(it["steps"]))
        {
            events.Clear();
            if (step["interrupt"] != null) view.Interrupt();
            foreach (var message in Each(step["messages"])) view.Apply(Read<ServerMessage>(message));
            notices.Deliver();
            Same(events, Strings(step["events"]));
            if (step["view"] is { } expected) CheckView(view, expected);
            foreach (var (id, scripted) in step["scripted"]?.AsObject() ?? [])
                CheckScripted(view.Entities[ulong.Parse(id)], scripted!);
            if (step["items"] is { } items) CheckItems(view, items);
            if (step["channels"] is { } labels) Same(view.Player!.Channels, Strings(labels));
        }
    });

    public static void Creatures()
    {
        var manifest = new Manifest();
        ForEachCase("creatures", it =>
        {
            if (it["manifest"] is { } own) manifest = Read<Manifest>(own);
            var view = new View(new Notices()) { Content = new Content(manifest) };
            view.Apply(new() { ViewReset = new() { You = 1, Space = (string)it["space"]! } });
            foreach (var enter in Each(it["entities"]).Select(Read<Enter>))
                view.Apply(new() { Enter = new(enter) { Motion = new() { Start = new() } } });
            foreach (var row in Each(it["standings"]))
            {
                var (a, b) = (view.Entities[(ulong)row[0]!], view.Entities[(ulong)row[1]!]);
                var expected = Enum.Parse<Standing>((string)row[2]!, ignoreCase: true);
                Equal((a.StandingTo(b), b.StandingTo(a)), (expected, expected), $"{a.Id} and {b.Id}");
            }
            foreach (var (id, reads) in it["reads"]?.AsObject() ?? [])
                CheckReads(view.Entities[ulong.Parse(id)], reads!.AsObject());
        });
    }

    public static void Smoothing() => ForEachCase("smoothing", it =>
    {
        var (view, latencyMs) = (ViewOf(it), (long)it["latencyMs"]!);
        view.Advance(0, latencyMs);
        view.Apply(new() { ViewReset = new() { You = (bool)it["own"]! ? 1u : 2u, Space = "field" } });
        var speed = new Property { Key = (uint)PropertyKey.Speed, Integer = (long)it["speed"]! };
        view.Apply(new() { Enter = new() { Entity = 1, Motion = Read<Motion>(it["motion"]), Properties = { speed } } });
        foreach (var step in Each(it["steps"]))
        {
            view.Advance((long)step["at"]!, latencyMs);
            if (step["motion"] is { } motion)
                view.Apply(new() { Update = new() { Entity = 1, Motion = Read<Motion>(motion) } });
            if (step["command"] is { } command) view.Steering.Predict(Read<Command>(command));
            if (step["result"] is { } result) view.Steering.HandleResult(Read<CommandResult>(result));
            if (step["pose"] is not { } pose) continue;
            Near(view.Entities[1].Position.X * Subcells, (double)pose[0]!, what: $"x at {view.TimeMs}");
            Near(view.Entities[1].Position.Y * Subcells, (double)pose[1]!, what: $"y at {view.TimeMs}");
            Near(view.Entities[1].Facing, (double)pose[2]!, what: $"the facing at {view.TimeMs}");
        }
    });

    public static void MapsAndFrames() => ForEachCase("maps", it =>
    {
        var map = new WorldMap(Read<Map>(it["map"]));
        var scene = new SceneMap(map);
        Same(Maps.Rows(map), Strings(it["rows"]));
        foreach (var sample in Each(it["points"]))
        {
            var point = PointOf(sample["at"]![0], sample["at"]![1]);
            var position = new Vector3([.. Each(sample["scene"]).Select(number => (float)number)]);
            Near(map.GroundAt(point) * Subcells, (double)sample["height"]!);
            Near(scene.ToScene(point), position);
            Near(scene.ToMap(position).DistanceTo(point), 0, within: 1 / Subcells);
        }
    });

    static void CheckView(View view, JsonNode expected)
    {
        Equal((view.Space!.Key, view.IsComplete), ((string)expected["space"]!, (bool)expected["complete"]!));
        Equal(view.Player, view.Entities.GetValueOrDefault(ulong.Parse((string)expected["you"]!)));
        var entities = view.Entities.Values.OrderBy(entity => entity.Id).Select(entity => new Enter
        {
            Entity = entity.Id,
            Archetype = entity.Archetype.Key,
            Motion = entity.Motion,
            Properties = { entity.Properties.Values.OrderBy(property => property.Key) },
        });
        Same(entities, Each(expected["entities"]).Select(Read<Enter>));
        Same(view.Space.Doors.Select(door => door.Key).Where(view.IsDoorOpen), Strings(expected["openDoors"]));
    }

    static void CheckReads(Entity entity, JsonObject reads)
    {
        if (reads.ContainsKey("faction")) Equal(entity.Faction?.Key, (string?)reads["faction"]);
        if (reads["skills"] is { } skills) Same(entity.Skills, Strings(skills));
        if (reads["owner"] is { } owner) Equal(entity.Owner, ulong.Parse((string)owner!));
        if (reads["hidden"] is { } hidden) Equal(entity.IsHidden, (bool)hidden);
        foreach (var (key, value) in reads["stats"]?.AsObject() ?? []) Equal(entity.Stat(key), (long)value!, key);
        foreach (var (key, value) in reads["stacks"]?.AsObject() ?? []) Equal(entity.Stacks(key), (int)value!, key);
    }

    static void CheckScripted(Entity entity, JsonNode expected)
    {
        var names = entity.Properties.Values.SelectMany(property => property.Table?.Fields.Keys ?? []);
        var found = Plain(names, entity.Scripted);
        True(JsonNode.DeepEquals(found, expected), $"{found} is {expected}");
    }

    static void CheckItems(View view, JsonNode expected)
    {
        var found = new JsonObject();
        foreach (var stack in view.Inventory.Stacks) found[$"{stack.Id} owned"] = Plain(stack.Attributes);
        foreach (var offer in view.Inventory.OffersReceived.Append(view.Inventory.Offer).OfType<Offer>())
        {
            foreach (var stack in offer.Stacks) found[$"{stack.Id} in offer {offer.Id}"] = Plain(stack.Attributes);
        }
        foreach (var entity in view.Entities.Values)
        {
            foreach (var stack in entity.Equipment) found[$"{stack.Id} worn by {entity.Id}"] = Plain(stack.Attributes);
            if (entity.Attributes != null) found[$"{entity.Id} on the ground"] = Plain(entity.Attributes);
        }
        True(JsonNode.DeepEquals(found, expected), $"{found} is {expected}");
    }

    static JsonObject? Plain(Attributes? attributes) => attributes == null ? null : new()
    {
        ["data"] = attributes.Data == null ? null : Plain(attributes.Data),
        ["bonus"] = new JsonObject(attributes.Bonus.Select(it => KeyValuePair.Create(it.Key, (JsonNode?)it.Value))),
        ["bound"] = attributes.Bound,
        ["revision"] = attributes.Revision,
    };

    static JsonObject Plain(IEnumerable<string> names, Func<string, ScriptValue?> field) =>
        new(names.Select(name => KeyValuePair.Create(name, Plain(field(name)!))));

    static JsonNode? Plain(ScriptValue value) => value.KindCase switch
    {
        ScriptValue.KindOneofCase.Flag => value.Flag,
        ScriptValue.KindOneofCase.Number => value.Number,
        ScriptValue.KindOneofCase.Text => value.Text,
        ScriptValue.KindOneofCase.List => new JsonArray([.. value.Items.Select(item => Plain(item))]),
        _ => Plain(value.Table.Fields.Keys, name => value[name]),
    };

    static View ViewOf(JsonNode smoothingCase)
    {
        var rows = Strings(smoothingCase["map"]).ToArray();
        var whole = new Area { Width = (uint)rows[0].Length, Height = (uint)rows.Length };
        var doors = Maps.Cells(rows[0].Length, rows.Length).Where(cell => rows[cell.Y][cell.X] is 'D' or 'P')
            .Select(cell => new Area { X = cell.X, Y = cell.Y, Width = 1, Height = 1 })
            .Select((area, number) => rows[area.Y][area.X] == 'D'
                ? new Door { Key = $"{number}", Area = area }
                : new Door { Key = $"{number}", Area = whole, Parts = { area } });
        var manifest = Read<Manifest>(new JsonObject { ["movement"] = smoothingCase["movement"]!.DeepClone() });
        manifest.Spaces.Add(new Space { Key = "field", Doors = { doors } });
        var content = new Content(manifest);
        content.AddMap(ByteString.Empty, new WorldMap(Maps.Draw(rows)));
        return new View(new Notices()) { Content = content };
    }

    static void CheckSessions(string file)
    {
        var earlier = new Dictionary<string, (JsonObject Worlds, JsonNode[] Steps)>();
        ForEachCase(file, it =>
        {
            var (worlds, steps) = it["after"] is { } after ? earlier[(string)after!] : (it["worlds"]!.AsObject(), []);
            steps = [.. steps, .. Each(it["steps"])];
            earlier[(string)it["name"]!] = (worlds, steps);
            using var play = new FixturePlay(worlds);
            foreach (var step in steps)
            {
                try
                {
                    play.Take(step, checksPings: file == "clock");
                }
                catch (Exception error)
                {
                    throw new Exception($"in the step {step.ToJsonString()}", error);
                }
            }
        });
    }

    static void ForEachCase(string file, Action<JsonNode> check)
    {
        var cases = Each(JsonNode.Parse(File.ReadAllText($"clients/fixtures/{file}.json"))).ToList();
        True(cases.Count > 0);
        foreach (var it in cases)
        {
            try
            {
                check(it);
            }
            catch (Exception error)
            {
                throw new Exception($"in the case \"{it["name"]}\"", error);
            }
        }
    }

    static IEnumerable<JsonNode> Each(JsonNode? array) => array?.AsArray().OfType<JsonNode>() ?? [];

    static IEnumerable<string> Strings(JsonNode? array) => Each(array).Select(text => (string)text!);

    static T Read<T>(JsonNode? json) where T : IMessage, new() => JsonParser.Default.Parse<T>(json!.ToJsonString());

    static Point PointOf(JsonNode? x, JsonNode? y) => new((double)x! / Subcells, (double)y! / Subcells);
}
