using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Net;
using System.Net.Sockets;
using System.Threading;
using System.Threading.Tasks;

namespace Tessera
{
    /// <summary>
    /// Uses the first of a name's addresses at which a gateway speaks. Nothing is sent before there is a winner. The
    /// last one left wins by connecting, so that the session can say what is wrong with it.
    /// </summary>
    sealed class RacingTransport : ITransport
    {
        /// <summary>
        /// How long an address is tried alone before the next joins it. Longer than RFC 8305 advises, as it covers the
        /// handshakes too.
        /// </summary>
        const int HeadStartMs = 500;

        readonly Func<Task<IPAddress[]>> lookUp;
        readonly Func<IPAddress, ITransport> newTransport;
        Attempt? winner;
        bool hasGivenFirst;

        public RacingTransport(Func<Task<IPAddress[]>> lookUp, Func<IPAddress, ITransport> newTransport) =>
            (this.lookUp, this.newTransport) = (lookUp, newTransport);

        public async Task ConnectAsync(CancellationToken cancellation)
        {
            var (waiting, attempts) = (new Queue<IPAddress>(ByTurns(await lookUp())), new List<Attempt>());
            Exception failure = new SocketException((int)SocketError.HostNotFound);
            try
            {
                while (winner == null)
                {
                    cancellation.ThrowIfCancellationRequested();
                    if (waiting.TryDequeue(out var next)) attempts.Add(new Attempt(newTransport(next), cancellation));
                    if (attempts.Count == 0) throw failure;
                    var isLast = waiting.Count == 0 && attempts.Count == 1;
                    var outcomes = attempts.ConvertAll(it => isLast ? it.Connected : it.Greeted);
                    var headStart = Task.Delay(waiting.Count > 0 ? HeadStartMs : Timeout.Infinite, cancellation);
                    await Task.WhenAny(outcomes.Append(headStart));
                    var index = outcomes.FindIndex(outcome => outcome.IsCompleted);
                    if (index < 0) continue;
                    if (outcomes[index].Result is { } error)
                    {
                        failure = error;
                        attempts[index].Dispose();
                    }
                    else
                    {
                        winner = attempts[index];
                    }
                    attempts.RemoveAt(index);
                }
            }
            finally
            {
                attempts.ForEach(loser => loser.Dispose());
            }
        }

        public Task SendAsync(byte[] envelope, CancellationToken cancellation) =>
            winner!.Transport.SendAsync(envelope, cancellation);

        public Task<byte[]?> ReceiveAsync(CancellationToken cancellation)
        {
            if (hasGivenFirst) return winner!.Transport.ReceiveAsync(cancellation);
            hasGivenFirst = true;
            return winner!.First;
        }

        public void Dispose() => winner?.Dispose();

        /// <summary>IPv6 and IPv4 alternate, since a broken network silences a whole family.</summary>
        internal static IEnumerable<IPAddress> ByTurns(IEnumerable<IPAddress> addresses) => addresses
            .GroupBy(address => address.AddressFamily)
            .SelectMany(family => family.Select((address, rank) => (address, rank)))
            .OrderBy(it => it.rank)
            .Select(it => it.address);

        sealed class Attempt : IDisposable
        {
            public readonly ITransport Transport;
            public readonly Task<byte[]?> First;
            /// <summary>Each gives what went wrong, or null.</summary>
            public readonly Task<Exception?> Connected, Greeted;
            readonly CancellationTokenSource ending;

            public Attempt(ITransport transport, CancellationToken cancellation)
            {
                (Transport, ending) = (transport, CancellationTokenSource.CreateLinkedTokenSource(cancellation));
                var connecting = transport.ConnectAsync(ending.Token);
                First = ReceiveAfterAsync(connecting);
                (Connected, Greeted) = (FailureOfAsync(connecting), FailureOfAsync(AwaitGreetingAsync()));
            }

            public void Dispose()
            {
                ending.Cancel();
                // Not sooner, or a socket that opens just now would stay open.
                _ = Connected.ContinueWith(_ => Transport.Dispose(), TaskScheduler.Default);
            }

            async Task<byte[]?> ReceiveAfterAsync(Task connecting)
            {
                await connecting;
                return await Transport.ReceiveAsync(ending.Token);
            }

            async Task AwaitGreetingAsync() => _ = await First ?? throw new IOException("it closed the connection");

            static async Task<Exception?> FailureOfAsync(Task task)
            {
                try
                {
                    await task;
                    return null;
                }
                catch (Exception error)
                {
                    return error;
                }
            }
        }
    }
}
