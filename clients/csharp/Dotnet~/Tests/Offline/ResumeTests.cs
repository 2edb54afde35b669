using static ScriptedGateway;
using Request = Tessera.Client.V1.ClientEnvelope.BodyOneofCase;

static class ResumeTests
{
    public static void TheNextGatewayGetsTheOperationThatTheClientChose()
    {
        using var gateway = new ScriptedGateway("a", "b").InTheWorld();
        _ = gateway.Client.UseItemAsync(5);
        var valuable = gateway.Hear(Request.Command).Command;
        gateway.HangUp();
        gateway.AcceptResume();
        gateway.Say([Greeting, .. Snapshot]);
        True(valuable.Operation != 0);
        Equal((gateway.Hear(Request.Command).Command, $"{gateway.Client.Gateway}"), (valuable, "b"));
    }

    public static void AGatewayIsGivenUpOnlyIfItIgnoresAProbe()
    {
        using var gateway = new ScriptedGateway().InTheWorld();
        gateway.Pass(3_600_000);
        gateway.Pass(3999);
        Equal(gateway.Client.State, ClientState.InWorld);
        gateway.Pass(1);
        Equal(gateway.Client.State, ClientState.Resuming);
    }

    public static void ItGivesUpAfterThirtySeconds()
    {
        using var gateway = new ScriptedGateway().InTheWorld();
        var potion = gateway.Client.UseItemAsync(5);
        gateway.HangUp();
        for (var second = 1; second < 30; second++)
        {
            gateway.AcceptResume();
            gateway.HangUp();
        }
        gateway.Pass(1000);
        Equal((gateway.Client.State, gateway.Game.Wait(potion).Code), (ClientState.Closed, ResultCode.Interrupted));
        Throws<TesseraException>(() => gateway.Game.Wait(gateway.Client.RespawnAsync()), "in 30 s");
    }

    public static void ThePauseDoublesWithEachRound()
    {
        long nowMs = 0;
        var dead = new Gateway("dead", () => throw new IOException());
        var dialler = new Dialler([dead, dead], () => nowMs);
        foreach (var mostMs in new[] { 50, 50, 100, 100, 200, 200, 400, 400, 800, 800, 1000, 1000, 1000 })
        {
            var startMs = nowMs;
            for (dialler.Redial(); !dialler.DialIfDue();) nowMs++;
            Near(nowMs - startMs, 0.75 * mostMs, within: 0.25 * mostMs);
        }
    }

    public static void APlayerWhoIsLeavingOrReplacedIsNotResumed()
    {
        using var leaving = new ScriptedGateway().InTheWorld();
        var logOut = leaving.Client.LogOutAsync();
        leaving.HangUp();
        Throws<TesseraException>(() => leaving.Game.Wait(logOut), "closed the connection");

        using var replaced = new ScriptedGateway().InTheWorld();
        replaced.Say(new ServerMessage { Disconnect = new() { Reason = DisconnectReason.Replaced } });
        replaced.HangUp();
        var cause = Throws<TesseraException>(() => replaced.Game.Wait(replaced.Client.RespawnAsync()));
        Equal(cause.DisconnectReason, DisconnectReason.Replaced);
    }

    public static void APartyCommandIsSentAgainButNoScriptIsRunTwice()
    {
        using var gateway = new ScriptedGateway().InTheWorld();
        var (client, player) = (gateway.Client, gateway.Client.View.Player!);
        var talk = client.InteractAsync(player);
        var request = client.SendCustomAsync("buy", ("npc", player), ("count", 2));
        _ = client.InviteAsync("Bo");
        var sent = Enumerable.Range(0, 3).Select(_ => gateway.Hear(Request.Command).Command).ToList();
        True(sent.All(command => command.Operation != 0));
        Equal((sent[1].Custom["npc"]?.EntityId, sent[1].Custom["count"]?.Number), (You, 2));
        gateway.HangUp();
        Equal((talk.Result.Code, request.Result.Code), (ResultCode.Interrupted, ResultCode.Interrupted));
        gateway.AcceptResume();
        gateway.Say([Greeting, .. Snapshot]);
        Equal(gateway.Hear(Request.Command).Command, sent[2]);
    }
}
