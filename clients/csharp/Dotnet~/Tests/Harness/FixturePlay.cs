using System.Collections.Concurrent;
using System.Text.Json.Nodes;
using System.Threading.Channels;
using Google.Protobuf;
using Google.Protobuf.Reflection;
using static ScriptedGateway;

/// <summary>Takes a client through the steps of a case about the clock, resuming or reloading.</summary>
sealed class FixturePlay : IDisposable
{
    readonly BlockingCollection<Wire> dialled = [];
    readonly TesseraClient client;
    readonly JsonObject worlds;
    readonly Dictionary<string, ByteString> assets = [];
    /// <summary>By action: each command as it was given, and its number as it was last sent.</summary>
    readonly Dictionary<string, (Command Command, ulong Number)> given = [];
    readonly List<string> sent = [], pings = [], events = [], results = [];
    Wire? wire;
    long nowMs;
    ulong lastNumber, offset;

    public FixturePlay(JsonObject worlds)
    {
        this.worlds = worlds;
        foreach (var (world, rows) in worlds)
        {
            var manifest = new Manifest { World = world };
            foreach (var row in Texts(rows))
            {
                assets[row] = Maps.Draw(row).ToByteString();
                manifest.Spaces.Add(new Space { Key = $"{manifest.Spaces.Count}", MapHash = HashOf(assets[row]) });
            }
            assets[world] = manifest.ToByteString();
        }
        client = new TesseraClient([new Gateway("a", () => new Wire(dialled))], () => Interlocked.Read(ref nowMs));
        client.ConnectionLost += _ => events.Add("lost");
        client.Resumed += () => events.Add("resumed");
        client.Closed += cause => events.Add(EndOf(cause));
        client.ContentFailed += _ => events.Add("content failed");
        client.ChatReceived += line => events.Add($"chat {line.Text}");
        client.View.ContentChanged += content => events.Add($"content {content.Manifest.World}");
        client.View.EntityEntered += entity => events.Add($"entered {entity.Id}");
        client.View.EntityLeft += (entity, _) => events.Add($"left {entity.Id}");
        client.View.EntityChanged += (entity, changes) =>
        {
            if (changes.HasFlag(EntityChanges.Motion)) events.Add($"moved {entity.Id}");
        };
        _ = client.ConnectAsync();
        client.Poll();
    }

    public void Take(JsonNode step, bool checksPings)
    {
        foreach (var list in new[] { sent, pings, events, results }) list.Clear();
        if (step["at"] is { } at) Pass((long)at);
        if (step["welcome"] is { } welcome) Accept(welcome);
        if (step["call"] is { } call) _ = CallAsync((string)call!);
        foreach (var command in step["commands"]?.AsArray() ?? []) _ = GiveAsync(Read<Command>(command!));
        if (step["messages"] is { } messages) Tell([.. messages.AsArray().Select(it => Read<ServerMessage>(it!))]);
        if (step["reload"] is { } reload) Tell(new ServerMessage { ContentChanged = Served(reload) });
        if (step["serve"] is { } asset) Serve(assets[(string)asset!], (int?)step["bytes"], step["corrupt"] != null);
        if (step["admit"] is { } token) Admit((string)token!);
        foreach (var (action, code) in step["answer"]?.AsObject() ?? [])
        {
            var result = Read<CommandResult>(new JsonObject { ["code"] = code!.DeepClone() });
            Tell(Result(given[action].Number, result.Code));
        }
        if (step["lose"] != null) wire!.Lose();
        Settle();

        // A client need not wait for the welcome, so it may have spoken to a gateway that it then gives up.
        if (client.State != ClientState.Closed) Same(sent, Texts(step["sent"]));
        Same(events, Texts(step["events"]));
        Same(results.Order(), (step["results"]?.AsObject() ?? []).Select(it => $"{it.Key} {it.Value}").Order());
        if (checksPings) Same(pings, Texts(step["pings"]));
        if (step["timeMs"] is { } timeMs) Equal(client.View.TimeMs, (long)timeMs);
        if (step["latencyMs"] is { } latencyMs) Equal(client.View.LatencyMs, (long)latencyMs);
        if (step.AsObject().ContainsKey("content")) CheckContent((string?)step["content"]);
    }

    public void Dispose() => client.Dispose();

    void Pass(long untilMs)
    {
        Interlocked.Exchange(ref nowMs, untilMs);
        Settle();
    }

    void Accept(JsonNode json)
    {
        True(dialled.TryTake(out wire, Patience), "the client opens a new connection");
        lastNumber = 0;
        var served = Served(json);
        var welcome = new Welcome
        {
            ProtocolVersion = (uint?)json["protocolVersion"] ?? 1,
            TimeMs = (ulong?)json["timeMs"] ?? 0,
            ContentHash = served.ContentHash,
            Edition = served.Edition,
        };
        Tell(new ServerMessage { Welcome = welcome });
    }

    ContentChanged Served(JsonNode json) =>
        new() { ContentHash = HashOf(assets[(string)json["world"]!]), Edition = (ulong)json["edition"]! };

    async Task CallAsync(string call)
    {
        if (call == "logIn") await client.LogInAsGuestAsync("Ada");
        if (call == "enterWorld") await client.EnterWorldAsync();
        try
        {
            if (call == "fetchContent") await client.LoadContentAsync();
        }
        catch (TesseraException)
        {
            events.Add("content failed");
        }
    }

    async Task GiveAsync(Command command)
    {
        var action = CamelCase(command.ActionCase);
        given[action] = (command, 0);
        var result = await client.SendAsync(command);
        results.Add($"{action} {(result.Applied ? "applied" : result.Rejected ? NameOf(result.Code) : "unknown")}");
    }

    void Serve(ByteString asset, int? length, bool isCorrupt)
    {
        var data = asset.Skip((int)offset).Take(length ?? asset.Length).ToArray();
        if (isCorrupt) data[^1] ^= 1;
        var chunk = Chunk(asset);
        (chunk.AssetChunk.Offset, chunk.AssetChunk.Data) = (offset, ByteString.CopyFrom(data));
        Tell(chunk);
    }

    void Admit(string token) => Tell(
        new() { Entered = new() { Character = new(), Resume = new() { Token = ByteString.FromBase64(token) } } },
        new() { ViewReset = new() { You = You, Space = "0" } },
        new() { Enter = new() { Entity = You, Motion = new() { Start = new() { X = 128, Y = 128 } } } },
        new() { ViewComplete = new() },
        new() { Inventory = new() });

    void Tell(params ServerMessage[] messages)
    {
        wire!.Say(messages);
        Settle();
    }

    /// <summary>Has the client take in all that was said, and notes all that it then sends.</summary>
    void Settle()
    {
        // The link answers a ping just before it hands the envelope over, so only a second pong proves that it has.
        for (var i = 0; i < 2; i++) wire?.Flush().ForEach(Hear);
        client.Poll();
        wire?.Flush().ForEach(Hear);
    }

    void Hear(ClientEnvelope envelope)
    {
        // With this time, a ping only asks for a sign of life.
        if (envelope.Ping?.SentMs == ulong.MaxValue) return;
        if (envelope.Ping is { } ping) pings.Add($"{ping.SentMs}");
        else if (envelope.Resume is { } resume) sent.Add($"resume {resume.Token.ToBase64()}");
        else if (envelope.FetchAsset is { } fetch) sent.Add(HearFetch(fetch));
        else if (envelope.Command is { } command) sent.Add(HearCommand(command));
        else sent.Add(CamelCase(envelope.BodyCase));
    }

    string HearFetch(FetchAsset fetch)
    {
        offset = fetch.Offset;
        var name = assets.First(asset => HashOf(asset.Value) == fetch.Hash).Key;
        return offset == 0 ? $"fetch {name}" : $"fetch {name} from {offset}";
    }

    string HearCommand(Command command)
    {
        var action = CamelCase(command.ActionCase);
        var original = given[action].Command;
        True(command.Number > lastNumber);
        Equal(new Command(command) { Number = 0, Operation = original.Operation }, original);
        (lastNumber, given[action]) = (command.Number, (original, command.Number));
        // Chat has no use for an operation, so a client may send it or leave it out.
        return command.Operation == 0 || command.Chat != null ? action : $"{action} {command.Operation}";
    }

    void CheckContent(string? world)
    {
        var content = client.View.Content;
        Equal(content.IsLoaded ? content.Manifest.World : null, world);
        if (world == null) return;
        Same(content.Manifest.Spaces.SelectMany(space => Maps.Rows(content.MapOf(space)!)), Texts(worlds[world]));
    }

    static string EndOf(TesseraException? cause)
    {
        if (cause == null) return $"ended {NameOf(DisconnectReason.LoggedOut)}";
        if (((Enum?)cause.Refusal ?? cause.DisconnectReason) is not { } reason) return "ended";
        // The detail follows the reason, which is in brackets.
        return $"ended {NameOf(reason)}{cause.Message[(cause.Message.IndexOf(')') + 1)..]}";
    }

    /// <summary>As in the .proto file. A value that is new to the client counts as unspecified.</summary>
    static string NameOf(Enum value)
    {
        var type = value.GetType();
        var field = type.GetField(Enum.GetName(type, value) ?? "Unspecified")!;
        return ((OriginalNameAttribute)field.GetCustomAttributes(typeof(OriginalNameAttribute), false)[0]).Name;
    }

    static string CamelCase(Enum value) => System.Text.Json.JsonNamingPolicy.CamelCase.ConvertName($"{value}");

    static IEnumerable<string> Texts(JsonNode? array) => (array?.AsArray() ?? []).Select(it => $"{it}");

    static T Read<T>(JsonNode json) where T : IMessage, new() => JsonParser.Default.Parse<T>(json.ToJsonString());

    /// <summary>The client runs it on the thread pool, so the test waits for signals from there.</summary>
    sealed class Wire(BlockingCollection<Wire> dialled) : ITransport
    {
        /// <summary>Null marks that the client has let go.</summary>
        readonly BlockingCollection<ClientEnvelope?> heard = [];
        readonly Channel<byte[]?> said = Channel.CreateUnbounded<byte[]?>();
        bool isDropped;

        public void Say(params ServerMessage[] messages) =>
            said.Writer.TryWrite(new ServerEnvelope { Messages = { messages } }.ToByteArray());

        public void Lose() => said.Writer.TryWrite(null);

        /// <summary>
        /// Gives all that the client has sent. Its pong queues up behind that, and so marks the end.
        /// </summary>
        public List<ClientEnvelope> Flush()
        {
            Say(new ServerMessage { Ping = new() });
            var envelopes = new List<ClientEnvelope>();
            while (!isDropped)
            {
                True(heard.TryTake(out var envelope, Patience), "the client answers a ping, or hangs up");
                if (envelope == null) isDropped = true;
                else if (envelope.Pong != null) break;
                else envelopes.Add(envelope);
            }
            return envelopes;
        }

        public Task ConnectAsync(CancellationToken cancellation)
        {
            dialled.Add(this);
            return Task.CompletedTask;
        }

        public Task SendAsync(byte[] envelope, CancellationToken cancellation)
        {
            heard.Add(ClientEnvelope.Parser.ParseFrom(envelope));
            return Task.CompletedTask;
        }

        public Task<byte[]?> ReceiveAsync(CancellationToken cancellation) =>
            said.Reader.ReadAsync(cancellation).AsTask();

        public void Dispose() => heard.Add(null);
    }
}
