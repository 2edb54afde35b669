using System;
using System.IO;
using System.Net;
using System.Net.Security;
using System.Net.Sockets;
using System.Threading;
using System.Threading.Tasks;

namespace Tessera
{
    /// <summary>One address of a URL's host, and the stream to it, with or without TLS.</summary>
    sealed class Endpoint
    {
        readonly Uri url;
        readonly IPAddress address;
        readonly RemoteCertificateValidationCallback? checkCertificate;

        public Endpoint(Uri url, IPAddress address, RemoteCertificateValidationCallback? checkCertificate) =>
            (this.url, this.address, this.checkCertificate) = (url, address, checkCertificate);

        public async Task<Stream> OpenAsync(CancellationToken cancellation)
        {
            // Of the address's own family, since a phone may have IPv6 alone.
            var socket = new Socket(address.AddressFamily, SocketType.Stream, ProtocolType.Tcp) { NoDelay = true };
            try
            {
                using var abort = cancellation.Register(socket.Dispose);
                await socket.ConnectAsync(address, url.Port);
                var stream = new NetworkStream(socket, ownsSocket: true);
                if (url.Scheme is not ("tls" or "wss")) return stream;
                var tls = new SslStream(stream, leaveInnerStreamOpen: false, checkCertificate);
                await tls.AuthenticateAsClientAsync(url.IdnHost);
                return tls;
            }
            catch
            {
                socket.Dispose();
                throw;
            }
        }
    }
}
