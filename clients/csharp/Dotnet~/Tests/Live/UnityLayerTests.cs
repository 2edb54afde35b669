using System.Reflection;
using Tessera.Unity;
using UnityEngine;

/// <summary>The Unity layer and the sample, on stand-ins for Unity.</summary>
static class UnityLayerTests
{
    public static void TheSampleShowsPrefabsAndWalksToAClick()
    {
        using var sandbox = new Sandbox().WithField();
        using var cluster = new Cluster(sandbox, "--world", "world");
        using var game = new GameLoop();
        var (host, ratPrefab) = (new GameObject(), new GameObject());
        var world = host.AddComponent<TesseraWorld>();
        world.prefabs.Add(new() { archetype = "rat", prefab = ratPrefab });
        world.grid = new GameObject().AddComponent<Grid>();
        (world.grid.cellSize, world.grid.transform.position) = (new(2, 2, 0), new(100, 0, 0));
        Start(world, "NewWithPackage", cluster, game);
        var view = world.Client!.View;
        game.Until(() => view.Entities.Count == 2);
        var (player, rat) =
            (world.BodyOf(view.Player)!, world.BodyOf(view.Entities.Values.Single(entity => entity != view.Player))!);
        Equal((player.gameObject.Prefab, rat.gameObject.Prefab), (null, ratPrefab));
        Near(player.transform.position.ToNumerics(), new(121, -17, 0));

        (StandIn.IsClicked, StandIn.Mouse) = (true, new(148.2f, -14.1f, 0));
        game.UntilAt(view, new Cell(24, 7));
        Near(player.transform.position.ToNumerics(), new(149, -15, 0));
        Near(Camera.main.transform.position.ToNumerics(), new(149, -15, -20));

        var told = new List<string>();
        rat.Combat += combat => told.Add($"{combat.KindCase}");
        game.Do(world.Client.UseSkillAsync("slash", rat.Entity));
        game.Until(() => rat.gameObject.IsDestroyed);
        Same(told, ["Hit", "Death"]);

        var client = world.Client;
        Send(world, "OnDestroy");
        True(player.gameObject.IsDestroyed && client.State == ClientState.Closed);
    }

    public static void TheSampleReadsClicksWithAnyInputHandling()
    {
        using var sandbox = new Sandbox().WithField();
        using var cluster = new Cluster(sandbox, "--world", "world");
        foreach (var variant in new[] { "Old", "OldWithPackage", "Both", "BothWithPackage", "NewWithPackage" })
        {
            using var game = new GameLoop();
            var world = new GameObject().AddComponent<TesseraWorld>();
            world.grid = new GameObject().AddComponent<Grid>();
            world.grid.cellSize = new(1, 1, 0);
            Start(world, variant, cluster, game);
            game.Until(() => world.Client!.State == ClientState.InWorld && world.Client.View.Player != null);
            (StandIn.IsClicked, StandIn.Mouse) = (true, new(11.5f, -8.5f, 0));
            game.UntilAt(world.Client!.View, new Cell(11, 8));
            Send(world, "OnDestroy");
        }
        Send(AddSample(new GameObject(), "New"), "Awake");
        True($"{Debug.LastError}".Contains("install the Input System package"));
    }

    /// <param name="variant">One that <c>UnityLayer.csproj</c> compiles.</param>
    static MonoBehaviour AddSample(GameObject host, string variant)
    {
        StandIn.HasInputManager = !variant.StartsWith("New");
        var sample = Assembly.LoadFrom($"target/csharp/samples/{variant}.dll").GetType("ClickToMove");
        return (MonoBehaviour)host.AddComponent(sample);
    }

    static void Start(TesseraWorld world, string variant, Cluster cluster, GameLoop game)
    {
        var sample = AddSample(world.gameObject, variant);
        sample.GetType().GetField("gateway")!.SetValue(sample, cluster.Game);
        sample.GetType().GetField("guestName")!.SetValue(sample, variant);
        game.Frame += () =>
        {
            Send(world, "Update");
            Send(sample, "Update");
            Send(sample, "LateUpdate");
            StandIn.IsClicked = false;
        };
        Send(sample, "Start");
    }

    /// <summary>Calls a method by name, as Unity does.</summary>
    internal static void Send(MonoBehaviour script, string message) =>
        script.GetType().GetMethod(message, BindingFlags.Instance | BindingFlags.NonPublic)!.Invoke(script, null);
}
