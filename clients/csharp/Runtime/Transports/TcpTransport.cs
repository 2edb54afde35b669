using System.IO;
using System.Threading;
using System.Threading.Tasks;

namespace Tessera
{
    /// <summary>Frames on TCP, with or without TLS.</summary>
    sealed class TcpTransport : ITransport
    {
        readonly Endpoint endpoint;
        Stream stream = Stream.Null;

        public TcpTransport(Endpoint endpoint) => this.endpoint = endpoint;

        public async Task ConnectAsync(CancellationToken cancellation) =>
            stream = await endpoint.OpenAsync(cancellation);

        public Task SendAsync(byte[] envelope, CancellationToken cancellation)
        {
            var frame = Framing.Enclose(envelope);
            return stream.WriteAsync(frame, 0, frame.Length, cancellation);
        }

        public Task<byte[]?> ReceiveAsync(CancellationToken cancellation) => Framing.ReadAsync(stream, cancellation);

        public void Dispose() => stream.Dispose();
    }
}
