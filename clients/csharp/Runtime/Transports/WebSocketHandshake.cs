using System;
using System.IO;
using System.Linq;
using System.Net;
using System.Net.Security;
using System.Net.WebSockets;
using System.Security.Cryptography;
using System.Text;
using System.Threading;
using System.Threading.Tasks;

namespace Tessera
{
    /// <summary>
    /// Opens a WebSocket by RFC 6455. <see cref="ClientWebSocket"/> cannot be told which address to use, and on Mono it
    /// ignores a certificate check, so it serves only to go through a proxy.
    /// </summary>
    static class WebSocketHandshake
    {
        const string AcceptSuffix = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";
        const int HeadBytesMax = 16 << 10;

        public static async Task<WebSocket> DirectAsync(Uri url, Endpoint endpoint, CancellationToken cancellation)
        {
            var stream = await endpoint.OpenAsync(cancellation);
            try
            {
                using var abort = cancellation.Register(stream.Dispose);
                var key = Convert.ToBase64String(Guid.NewGuid().ToByteArray());
                var host = url.HostNameType == UriHostNameType.IPv6 ? url.Host : url.IdnHost;
                var request = Encoding.ASCII.GetBytes(
                    $"GET {url.PathAndQuery} HTTP/1.1\r\nHost: {host}{(url.IsDefaultPort ? "" : $":{url.Port}")}\r\n" +
                    "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n" +
                    $"Sec-WebSocket-Key: {key}\r\n\r\n");
                await stream.WriteAsync(request, 0, request.Length, cancellation);
                Check(await ReadHeadAsync(stream, cancellation), key);
                return WebSocket.CreateFromStream(stream, isServer: false, null, WebSocket.DefaultKeepAliveInterval);
            }
            catch
            {
                stream.Dispose();
                throw;
            }
        }

        /// <summary>Whether the system names a proxy for it. Unity's sockets use none.</summary>
        public static bool HasProxy(Uri url)
        {
#if UNITY_5_3_OR_NEWER
            return false;
#else
            var page = new UriBuilder(url) { Scheme = url.Scheme == "wss" ? "https" : "http" }.Uri;
            return !page.IsLoopback && WebRequest.GetSystemWebProxy() is { } proxy && !proxy.IsBypassed(page)
                && proxy.GetProxy(page) is { } via && via != page;
#endif
        }

        public static async Task<WebSocket> ByProxyAsync(
            Uri url, RemoteCertificateValidationCallback? checkCertificate, CancellationToken cancellation)
        {
            var socket = new ClientWebSocket();
            if (checkCertificate != null) socket.Options.RemoteCertificateValidationCallback = checkCertificate;
            await socket.ConnectAsync(url, cancellation);
            return socket;
        }

        // A byte at a time, since the first frame may follow at once.
        static async Task<string[]> ReadHeadAsync(Stream stream, CancellationToken cancellation)
        {
            var head = new byte[HeadBytesMax];
            for (var count = 1; count <= head.Length; count++)
            {
                if (await stream.ReadAsync(head, count - 1, 1, cancellation) == 0)
                    throw new IOException("it closed the connection");
                if (count >= 4 && Encoding.ASCII.GetString(head, count - 4, 4) == "\r\n\r\n")
                    return Encoding.ASCII.GetString(head, 0, count).Split("\r\n");
            }
            throw new IOException("its answer is not HTTP");
        }

        static void Check(string[] head, string key)
        {
            int.TryParse(head[0].Split(' ').ElementAtOrDefault(1), out var status);
            if (status != 101) throw new IOException($"it answered with status {status}, and not with a WebSocket");
            using var sha1 = SHA1.Create();
            var proof = Convert.ToBase64String(sha1.ComputeHash(Encoding.ASCII.GetBytes(key + AcceptSuffix)));
            const string Name = "Sec-WebSocket-Accept:";
            var accept = Array.Find(head, line => line.StartsWith(Name, StringComparison.OrdinalIgnoreCase));
            if (accept?.Substring(Name.Length).Trim() != proof) throw new IOException("its handshake is wrong");
        }
    }
}
