using System;
using System.Net;
using System.Net.Security;
using System.Threading.Tasks;

namespace Tessera
{
    /// <summary>Where a gateway is, and how to reach it.</summary>
    public sealed class Gateway
    {
        readonly string name;
        readonly Func<ITransport> newTransport;

        /// <param name="address">
        /// <c>HOST:PORT</c> or <c>tcp://HOST:PORT</c>, <c>tls://HOST:PORT</c>, or a <c>ws://</c> or <c>wss://</c> URL.
        /// </param>
        /// <param name="checkCertificate">Takes the place of the system's check, as for a private authority.</param>
        /// <exception cref="FormatException">The address has none of those forms.</exception>
        public Gateway(string address, RemoteCertificateValidationCallback? checkCertificate = null)
            : this(address, checkCertificate, Dns.GetHostAddressesAsync) { }

        internal Gateway(
            string address, RemoteCertificateValidationCallback? checkCertificate,
            Func<string, Task<IPAddress[]>> lookUp)
        {
            name = address.Trim();
            Uri.TryCreate(name.Contains("://") ? name : $"tcp://{name}", UriKind.Absolute, out var url);
            ITransport Race(Func<Endpoint, ITransport> over) =>
                new RacingTransport(() => lookUp(url.IdnHost), ip => over(new Endpoint(url, ip, checkCertificate)));
            newTransport = url switch
            {
                { Scheme: "tcp" or "tls", Port: > 0, PathAndQuery: "/" } => () => Race(at => new TcpTransport(at)),
                { Scheme: "ws" or "wss" } => () => WebSocketHandshake.HasProxy(url)
                    ? new WebSocketTransport(ending => WebSocketHandshake.ByProxyAsync(url, checkCertificate, ending))
                    : Race(at => new WebSocketTransport(ending => WebSocketHandshake.DirectAsync(url, at, ending))),
                _ => throw new FormatException(
                    $"\"{address}\" is no address: give HOST:PORT, tls://HOST:PORT, or a ws:// or wss:// URL"),
            };
        }

        /// <summary>A gateway behind a transport of your own. Each connection gets a new one.</summary>
        public Gateway(string name, Func<ITransport> newTransport) =>
            (this.name, this.newTransport) = (name, newTransport);

        internal ITransport NewTransport() => newTransport();

        public override string ToString() => name;
    }
}
