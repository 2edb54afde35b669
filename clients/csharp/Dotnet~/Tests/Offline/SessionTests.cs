using static ScriptedGateway;
using Request = Tessera.Client.V1.ClientEnvelope.BodyOneofCase;

static class SessionTests
{
    public static void AllOfTheGamesCodeRunsInsidePoll()
    {
        // The second is like Unity's: whatever is posted to it would run outside Poll.
        foreach (var context in new SynchronizationContext?[] { null, new NeverRuns() })
        {
            SynchronizationContext.SetSynchronizationContext(context);
            try
            {
                using var gateway = new ScriptedGateway();
                var steps = 0;
                void Step()
                {
                    Throws<InvalidOperationException>(gateway.Client.Poll, "inside Poll");
                    Equal(SynchronizationContext.Current, context);
                    steps += Thread.CurrentThread.IsThreadPoolThread ? 0 : 1;
                }
                async Task PlayAsync()
                {
                    await gateway.EnterAsync();
                    Step();
                }
                gateway.Client.View.EntityEntered += _ => Step();
                gateway.Play(PlayAsync());
                Equal(steps, 2);
            }
            finally
            {
                SynchronizationContext.SetSynchronizationContext(null);
            }
        }
    }

    public static void AHandlerThatThrowsLosesNoOtherEvent()
    {
        using var gateway = new ScriptedGateway().InTheWorld();
        var heard = new List<string>();
        gateway.Client.ChatReceived += line => heard.Add(line.Text == "b" ? throw new FormatException() : line.Text);
        gateway.Say([.. "abc".Select(letter => new ServerMessage { ChatLine = new() { Text = $"{letter}" } })]);
        Throws<FormatException>(() => gateway.Game.Until(() => false));
        gateway.Client.Poll();
        Same(heard, ["a", "c"]);
    }

    public static void PingsAreAnsweredWhileTheGameDoesNotPoll()
    {
        using var gateway = new ScriptedGateway().InTheWorld();
        gateway.Say(new ServerMessage { Ping = new() { SentMs = 7 } });
        True(SpinWait.SpinUntil(() => gateway.HasHeard(Request.Pong), Patience));
        Equal(gateway.Hear(Request.Pong).Pong.PingSentMs, 7ul);
    }

    public static void ResultsFindTheirCommandsInAnyOrder()
    {
        using var gateway = new ScriptedGateway().InTheWorld();
        var (first, second) = (gateway.Client.UseItemAsync(5), gateway.Client.RespawnAsync());
        gateway.Say(Result(9, ResultCode.Ok), Result(2, ResultCode.NotDead), Result(1, ResultCode.Ok));
        Equal((gateway.Game.Wait(first).Code, second.Result.Code), (ResultCode.Ok, ResultCode.NotDead));
    }

    public static void AResultOfAnUnknownKindIsNeitherAppliedNorRejected()
    {
        var results = new[] { ResultCode.Corrected, ResultCode.Dead, ResultCode.Interrupted, (ResultCode)999 }
            .Select(code => new CommandResult { Code = code });
        Same(results.Select(it => (it.Applied, it.Rejected)), [(true, false), (false, true), default, default]);
    }

    public static void WhatCannotBeSentIsRefusedAtOnce()
    {
        using var gateway = new ScriptedGateway();
        Throws<InvalidOperationException>(() => gateway.Game.Wait(gateway.Client.RespawnAsync()), "the client is New");
        gateway.InTheWorld();
        Equal(gateway.Client.SayAsync(new string('a', 20_000)).Result.Code, ResultCode.TooLong);
        for (var i = 0; i < OpenCommands.CountMax; i++) _ = gateway.Client.RespawnAsync();
        Throws<TesseraException>(() => gateway.Game.Wait(gateway.Client.RespawnAsync()), "1024 commands");
    }

    public static void AnOverdueResultIsUnknown()
    {
        using var gateway = new ScriptedGateway().InTheWorld();
        var command = gateway.Client.UseItemAsync(5);
        gateway.Pass(59_999);
        True(!command.IsCompleted);
        gateway.Pass(1);
        Equal(gateway.Game.Wait(command).Code, ResultCode.Interrupted);
    }

    public static void DisposingEndsEveryTask()
    {
        using var gateway = new ScriptedGateway().InTheWorld();
        var (command, closings) = (gateway.Client.UseItemAsync(5), new List<TesseraException?>());
        gateway.Client.Closed += closings.Add;
        gateway.Client.Dispose();
        gateway.Client.Dispose();
        True(command.IsCompleted && command.Result.Code == ResultCode.Interrupted && closings is [null]);
        gateway.AwaitHangUp();
        Throws<TesseraException>(() => gateway.Game.Wait(gateway.Client.RespawnAsync()), "closed");
    }

    public static void ConnectingTriesEachGatewayOnce()
    {
        using var gateway = new ScriptedGateway("a", "b");
        var connecting = gateway.Client.ConnectAsync();
        for (var i = 0; i < 2; i++)
        {
            gateway.Accept();
            gateway.HangUp();
        }
        True(Throws<TesseraException>(() => gateway.Game.Wait(connecting), "b closed the connection").CanRetry);
    }

    public static void ConnectingPassesOverASilentGateway()
    {
        using var gateway = new ScriptedGateway("a", "b");
        var connecting = gateway.Client.ConnectAsync();
        gateway.Accept();
        for (var i = 0; i < 2; i++) gateway.Pass(4000);
        gateway.Accept();
        gateway.Say(Greeting);
        gateway.Game.Wait(connecting);
        Equal($"{gateway.Client.Gateway}", "b");
    }

    public static void AnotherVersionOrProtocolIsNamed()
    {
        var faults = new (Action<ScriptedGateway> Say, string Words)[]
        {
            (gateway => gateway.Say(new ServerMessage { Welcome = new() { ProtocolVersion = 2 } }),
                "version 2, and this client 1"),
            (gateway => gateway.Say("HTTP/1.1 400"u8.ToArray()), "not Tessera's protocol"),
        };
        foreach (var (say, words) in faults)
        {
            using var gateway = new ScriptedGateway();
            var connecting = gateway.Client.ConnectAsync();
            gateway.Accept();
            say(gateway);
            True(!Throws<TesseraException>(() => gateway.Game.Wait(connecting), words).CanRetry);
        }
    }

    public static void AnAddressMustHaveAKnownForm()
    {
        string[] good = ["a:1", " 127.0.0.1:7\n", "[::1]:7", "TLS://a:443", "tcp://a:1/", "ws://a/ws", "wss://a:8/ws"];
        foreach (var address in good)
            Equal(new Gateway(address).ToString(), address.Trim());
        foreach (var address in new[] { "", "a", "a:port", "a:99999", "tls://a", "a:1/ws", "http://a:1", "ws://" })
            Throws<FormatException>(() => _ = new Gateway(address), $"\"{address}\"");
    }

    sealed class NeverRuns : SynchronizationContext
    {
        public override void Post(SendOrPostCallback callback, object? state) { }
    }
}
