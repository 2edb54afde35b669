using Tessera;
using Tessera.Unity;
using UnityEngine;

/// <summary>
/// Run `tessera dev`, add this to an empty object in a new scene, and press Play. Turn Gizmos on to see the walls.
/// It reads clicks through the Input System or the Input Manager, whichever the project has active.
/// </summary>
[RequireComponent(typeof(TesseraWorld))]
public sealed class ClickToMove : MonoBehaviour
{
    const int WallRangeCells = 20;

    public string gateway = "127.0.0.1:7777";
    public string guestName = "Ada";
    public float cameraDistance = 20;

    TesseraWorld World => GetComponent<TesseraWorld>();

    async void Start()
    {
        var client = new TesseraClient(gateway);
        World.Show(client);
        client.ConnectionLost += cause => Debug.Log($"Reconnecting: {cause.Message}");
        client.Closed += cause => Debug.Log(cause?.Message ?? "Left the world");
        await client.ConnectAsync();
        await client.LogInAsGuestAsync(guestName);
        await client.EnterWorldAsync();
    }

    void Update()
    {
        if (World.Client is not { State: ClientState.InWorld } client || Click() is not { } click) return;
        if (World.CellUnder(Camera.main.ScreenPointToRay(click)) is { } cell) _ = client.MoveToAsync(cell);
    }

    // Where the screen was clicked in this frame. Unity defines the symbols that start with ENABLE by the setting
    // Active Input Handling, even if the package is missing, so the assembly definition has one for the package.
#if ENABLE_INPUT_SYSTEM && HAS_INPUT_SYSTEM_PACKAGE
    static Vector3? Click()
    {
        var pointer = UnityEngine.InputSystem.Pointer.current;
        if (pointer == null || !pointer.press.wasPressedThisFrame) return null;
        var position = pointer.position.ReadValue();
        return new Vector3(position.x, position.y, 0);
    }
#elif ENABLE_LEGACY_INPUT_MANAGER
    static Vector3? Click() => Input.GetMouseButtonDown(0) ? Input.mousePosition : (Vector3?)null;
#else
    static Vector3? Click() => null;

    void Awake() => Debug.LogError("No click can be read: install the Input System package, or set Active Input " +
        "Handling to Input Manager in the player's settings.");
#endif

    // Looks straight down on the player, with the map's first row at the top.
    void LateUpdate()
    {
        if (World.Map is not { } map || World.Client?.View.Player is not { } player) return;
        Camera.main.transform.position = (map.ToScene(player) + map.Up * cameraDistance).ToUnity();
        Camera.main.transform.rotation = Quaternion.LookRotation((-map.Up).ToUnity(), map.ToDirection(270).ToUnity());
    }

    void OnDrawGizmos()
    {
        if (World.Map is not { } map || World.Client?.View is not { Player: { } player } view) return;
        for (var dy = -WallRangeCells; dy <= WallRangeCells; dy++)
        {
            for (var dx = -WallRangeCells; dx <= WallRangeCells; dx++)
            {
                var cell = new Cell(player.Position.Cell.X + dx, player.Position.Cell.Y + dy);
                if (!view.IsPassable(cell)) Gizmos.DrawSphere(map.ToScene(cell.Centre).ToUnity(), 0.2f);
            }
        }
    }
}
