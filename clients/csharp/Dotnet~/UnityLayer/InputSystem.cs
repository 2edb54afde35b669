// Stand-ins for the Input System package, which only some builds of the sample get.
namespace UnityEngine.InputSystem
{
    public class Pointer
    {
        public static Pointer current { get; } = new Pointer();

        public Controls.ButtonControl press { get; } = new Controls.ButtonControl();
        public Controls.Vector2Control position { get; } = new Controls.Vector2Control();
    }
}

namespace UnityEngine.InputSystem.Controls
{
    public class ButtonControl
    {
        public bool wasPressedThisFrame => StandIn.IsClicked;
    }

    public class Vector2Control
    {
        public Vector2 ReadValue() => new Vector2 { x = StandIn.Mouse.x, y = StandIn.Mouse.y };
    }
}
