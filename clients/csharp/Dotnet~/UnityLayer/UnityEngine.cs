// Stand-ins for the parts of Unity's scripting API that the package uses, with the signatures of Unity 2022.3.
// They do only as much as the tests need. What is internal here is not in Unity.
#nullable disable
using System;
using System.Collections.Generic;
using System.Linq;

namespace UnityEngine
{
    public struct Vector2
    {
        public float x, y;
    }

    public struct Vector3
    {
        public float x, y, z;

        public Vector3(float x, float y, float z) => (this.x, this.y, this.z) = (x, y, z);
    }

    public struct Vector3Int
    {
        public Vector3Int(int x, int y, int z) => (this.x, this.y, this.z) = (x, y, z);

        public int x { get; }
        public int y { get; }
        public int z { get; }
    }

    public struct BoundsInt
    {
        public IEnumerable<Vector3Int> allPositionsWithin { get; internal set; }
    }

    public struct Quaternion
    {
        internal Vector3 Forward;

        public static Quaternion LookRotation(Vector3 forward, Vector3 upwards) => new Quaternion { Forward = forward };
    }

    public struct Ray
    {
        public Vector3 origin { get; set; }
        public Vector3 direction { get; set; }
    }

    public enum PrimitiveType { Sphere }

    public class Object
    {
        internal bool IsDestroyed;

        public string name { get; set; }

        public static T Instantiate<T>(T original) where T : Object => new GameObject { Prefab = original } as T;

        public static void Destroy(Object obj) => obj.IsDestroyed = true;
    }

    public sealed class GameObject : Object
    {
        internal Object Prefab;
        readonly List<Component> components = new List<Component>();

        public Transform transform => TryGetComponent<Transform>(out var found) ? found : AddComponent<Transform>();

        public static GameObject CreatePrimitive(PrimitiveType type) => new GameObject();

        public T AddComponent<T>() where T : Component => (T)AddComponent(typeof(T));

        public Component AddComponent(Type componentType)
        {
            var component = (Component)Activator.CreateInstance(componentType);
            component.gameObject = this;
            components.Add(component);
            return component;
        }

        public T GetComponentInParent<T>(bool includeInactive) => transform.parent.GetComponent<T>();

        public bool TryGetComponent<T>(out T component) =>
            (component = components.OfType<T>().FirstOrDefault()) != null;
    }

    public class Component : Object
    {
        public GameObject gameObject { get; internal set; }

        public Transform transform => gameObject.transform;

        public T GetComponent<T>() => gameObject.TryGetComponent<T>(out var found) ? found : default;

        public T[] GetComponentsInChildren<T>(bool includeInactive) =>
            transform.Children.Select(child => child.GetComponent<T>()).OfType<T>().ToArray();
    }

    public class Transform : Component
    {
        internal readonly List<Transform> Children = new List<Transform>();

        public Transform parent { get; private set; }
        public Vector3 position { get; set; }
        public Quaternion rotation { get; set; }

        public void SetParent(Transform p) => (parent = p).Children.Add(this);
    }

    public class MonoBehaviour : Component { }

    public class GridLayout : Component
    {
        public enum CellLayout { Rectangle, Hexagon }

        public CellLayout cellLayout { get; internal set; }
        public Vector3 cellSize { get; internal set; }

        public Vector3 CellToLocalInterpolated(Vector3 cellPosition) =>
            new Vector3(cellPosition.x * cellSize.x, cellPosition.y * cellSize.y, cellPosition.z * cellSize.z);

        public Vector3 LocalToWorld(Vector3 localPosition) =>
            new Vector3(
                localPosition.x + transform.position.x,
                localPosition.y + transform.position.y,
                localPosition.z + transform.position.z);
    }

    public sealed class Grid : GridLayout { }

    /// <summary>Orthographic, looking along +z, with a pixel to the unit.</summary>
    public sealed class Camera : Component
    {
        public static Camera main { get; } = new GameObject().AddComponent<Camera>();

        public Ray ScreenPointToRay(Vector3 pos) =>
            new Ray { origin = new Vector3(pos.x, pos.y, transform.position.z), direction = new Vector3(0, 0, 1) };
    }

    /// <summary>Not in Unity: what the tests set, for both kinds of input.</summary>
    public static class StandIn
    {
        public static bool HasInputManager { get; internal set; }
        public static bool IsClicked { get; internal set; }
        public static Vector3 Mouse { get; internal set; }
    }

    public static class Input
    {
        public static Vector3 mousePosition => IfActive(StandIn.Mouse);

        public static bool GetMouseButtonDown(int button) => IfActive(StandIn.IsClicked);

        static T IfActive<T>(T value) =>
            StandIn.HasInputManager ? value : throw new InvalidOperationException("the Input Manager is not active");
    }

    public static class Debug
    {
        internal static object LastError { get; set; }

        public static void Log(object message) { }

        public static void LogError(object message) => LastError = message;
    }

    public static class Gizmos
    {
        public static void DrawSphere(Vector3 center, float radius) { }
    }

    public sealed class DefaultExecutionOrder : Attribute
    {
        public DefaultExecutionOrder(int order) { }
    }

    public sealed class RequireComponent : Attribute
    {
        public RequireComponent(Type requiredComponent) { }
    }

    public sealed class TooltipAttribute : Attribute
    {
        public TooltipAttribute(string tooltip) { }
    }
}

namespace UnityEngine.Tilemaps
{
    public sealed class Tilemap : GridLayout
    {
        internal readonly List<Vector3Int> Tiles = new List<Vector3Int>();

        /// <summary>Larger than the tiles need, as it is after some were erased.</summary>
        public BoundsInt cellBounds => new BoundsInt { allPositionsWithin = Tiles.Append(new Vector3Int(99, 99, 0)) };

        public bool HasTile(Vector3Int position) => Tiles.Contains(position);
    }
}

namespace UnityEngine.AI
{
    public struct NavMeshTriangulation
    {
        public Vector3[] vertices;
        public int[] indices;
    }

    public static class NavMesh
    {
        internal static NavMeshTriangulation Baked { get; set; }

        public static NavMeshTriangulation CalculateTriangulation() => Baked;
    }
}
