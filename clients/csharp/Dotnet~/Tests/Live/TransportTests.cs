using System.Net;
using System.Net.Security;
using System.Net.Sockets;
using System.Security.Cryptography;
using System.Security.Cryptography.X509Certificates;

static class TransportTests
{
    public static void TcpAndWebSocketCarryAGame()
    {
        using var sandbox = new Sandbox();
        using var cluster = new Cluster(sandbox);
        Play(new Gateway($"tcp://{cluster.Game}"), new Gateway(WebSocketOf(cluster)));
    }

    public static void TlsCarriesAGameOnlyWithATrustedCertificate()
    {
        using var key = ECDsa.Create(ECCurve.NamedCurves.nistP256);
        using var certificate = SelfSigned(key);
        using var sandbox = new Sandbox()
            .With("certificate.pem", certificate.ExportCertificatePem())
            .With("key.pem", key.ExportPkcs8PrivateKeyPem())
            .With("tls.toml", "[gateway]\ntls_certificate = 'certificate.pem'\ntls_key = 'key.pem'");
        using var cluster = new Cluster(sandbox, "--config", "tls.toml");
        string[] addresses = [$"tls://{cluster.Game}", WebSocketOf(cluster)];
        True(addresses[1].StartsWith("wss://"));

        using var game = new GameLoop();
        foreach (var address in addresses)
            Throws<TesseraException>(() => game.Wait(game.Add(new(address)).ConnectAsync()), "certificate");

        RemoteCertificateValidationCallback isOurs = (_, shown, _, errors) =>
            errors == SslPolicyErrors.RemoteCertificateChainErrors && certificate.Equals(shown);
        using var obstacles = new Obstacles();
        Play(obstacles.Before(addresses[0], isOurs), obstacles.Before(addresses[1], isOurs));
    }

    public static void AddressesThatRefuseHangOrSayNothingArePassedOver()
    {
        using var sandbox = new Sandbox();
        using var cluster = new Cluster(sandbox);
        using var obstacles = new Obstacles();
        Play(obstacles.Before($"tcp://{cluster.Game}"), obstacles.Before(WebSocketOf(cluster)));
    }

    public static void TheFamiliesOfAddressesTakeTurns() => Same(
        RacingTransport.ByTurns("::1 ::2 ::3 127.0.0.1 127.0.0.2".Split().Select(IPAddress.Parse)),
        "::1 127.0.0.1 ::2 127.0.0.2 ::3".Split().Select(IPAddress.Parse));

    public static void AWebSocketGoesThroughTheSystemsProxy()
    {
        using var proxy = new TcpListener(IPAddress.Loopback, 0);
        proxy.Start();
        var before = HttpClient.DefaultProxy;
        HttpClient.DefaultProxy = new WebProxy($"http://{proxy.LocalEndpoint}");
        try
        {
            using var game = new GameLoop();
            var gateway = new Gateway("ws://game.invalid:1/ws", null, _ => throw new IOException("it went direct"));
            _ = game.Add(new(gateway)).ConnectAsync();
            using var asked = game.Wait(proxy.AcceptTcpClientAsync());
            Equal(game.Wait(new StreamReader(asked.GetStream()).ReadLineAsync()), "CONNECT game.invalid:1 HTTP/1.1");
        }
        finally
        {
            HttpClient.DefaultProxy = before;
        }
    }

    public static void AWebSocketAtTheWrongPathSaysSo()
    {
        using var sandbox = new Sandbox();
        using var cluster = new Cluster(sandbox);
        using var game = new GameLoop();
        var client = game.Add(new(WebSocketOf(cluster) + "/wrong"));
        Throws<TesseraException>(() => game.Wait(client.ConnectAsync()), "status 404");
    }

    /// <summary>A player on each enters the demo, whose map takes several reads, and hears the other.</summary>
    static void Play(Gateway first, Gateway second)
    {
        using var game = new GameLoop();
        TesseraClient[] clients =
            [game.Enter("Ada", new TesseraClient(first)), game.Enter("Bo", new TesseraClient(second))];
        var heard = new List<string>();
        foreach (var client in clients)
            client.ChatReceived += line => heard.Add($"{client.View.Player!.Name} {line.Text}");
        foreach (var client in clients) game.Do(client.SayAsync("안녕", ChatChannel.World));
        game.Until(() => heard.Count == 4);
        Same(heard.Order(), ["Ada 안녕", "Ada 안녕", "Bo 안녕", "Bo 안녕"]);
        foreach (var client in clients) game.Wait(client.LogOutAsync());
    }

    static string WebSocketOf(Cluster cluster) => cluster.Addresses("web")[0].Replace("http", "ws") + "/ws";

    /// <summary>Sockets on other loopback addresses, at a gateway's port, that never greet.</summary>
    sealed class Obstacles : IDisposable
    {
        readonly List<Socket> sockets = [];

        public Gateway Before(string address, RemoteCertificateValidationCallback? checkCertificate = null)
        {
            var (refusing, hanging, silent) = (Bind(2, address), Bind(3, address), Bind(4, address));
            silent.Listen(8);
            // Once a listener's backlog is full, a connect gets no answer.
            hanging.Listen(1);
            for (var count = 0; count < 4; count++) _ = NewSocket().ConnectAsync(hanging.LocalEndPoint!);
            var others = new[] { refusing, hanging, silent }.Select(it => ((IPEndPoint)it.LocalEndPoint!).Address);
            return new(address, checkCertificate, _ => Task.FromResult<IPAddress[]>([.. others, IPAddress.Loopback]));
        }

        public void Dispose() => sockets.ForEach(socket => socket.Dispose());

        Socket Bind(byte host, string address)
        {
            var socket = NewSocket();
            socket.Bind(new IPEndPoint(new IPAddress([127, 0, 0, host]), new Uri(address).Port));
            return socket;
        }

        Socket NewSocket()
        {
            sockets.Add(new(AddressFamily.InterNetwork, SocketType.Stream, ProtocolType.Tcp));
            return sockets[^1];
        }
    }

    static X509Certificate2 SelfSigned(ECDsa key)
    {
        var (request, names) =
            (new CertificateRequest("CN=test", key, HashAlgorithmName.SHA256), new SubjectAlternativeNameBuilder());
        names.AddIpAddress(IPAddress.Loopback);
        request.CertificateExtensions.Add(names.Build());
        return request.CreateSelfSigned(DateTimeOffset.Now.AddDays(-1), DateTimeOffset.Now.AddDays(1));
    }
}
