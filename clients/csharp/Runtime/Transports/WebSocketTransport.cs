using System;
using System.IO;
using System.Net.WebSockets;
using System.Threading;
using System.Threading.Tasks;

namespace Tessera
{
    /// <summary>One envelope in each binary message.</summary>
    sealed class WebSocketTransport : ITransport
    {
        readonly Func<CancellationToken, Task<WebSocket>> open;
        readonly byte[] piece = new byte[16 << 10];
        WebSocket? socket;

        public WebSocketTransport(Func<CancellationToken, Task<WebSocket>> open) => this.open = open;

        public async Task ConnectAsync(CancellationToken cancellation) => socket = await open(cancellation);

        public Task SendAsync(byte[] envelope, CancellationToken cancellation) =>
            socket!.SendAsync(envelope, WebSocketMessageType.Binary, endOfMessage: true, cancellation);

        public async Task<byte[]?> ReceiveAsync(CancellationToken cancellation)
        {
            var envelope = new MemoryStream();
            while (true)
            {
                var received = await socket!.ReceiveAsync(piece, cancellation);
                if (received.MessageType == WebSocketMessageType.Close)
                {
                    await AnswerCloseAsync(cancellation);
                    return null;
                }
                if (received.MessageType == WebSocketMessageType.Text)
                    throw new InvalidDataException("a message is text");
                Framing.CheckSize(envelope.Length + received.Count);
                envelope.Write(piece, 0, received.Count);
                if (received.EndOfMessage) return envelope.ToArray();
            }
        }

        public void Dispose() => socket?.Dispose();

        /// <summary>RFC 6455 asks for it, and the socket does not do it by itself.</summary>
        async Task AnswerCloseAsync(CancellationToken cancellation)
        {
            try
            {
                await socket!.CloseOutputAsync(WebSocketCloseStatus.NormalClosure, "", cancellation);
            }
            catch (Exception error) when (error is WebSocketException or InvalidOperationException)
            {
                // The gateway has gone already, or a send is under way. The connection is over either way.
            }
        }
    }
}
