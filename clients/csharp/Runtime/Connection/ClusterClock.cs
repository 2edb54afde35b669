using System;
using System.Collections.Generic;
using Tessera.Client.V1;

namespace Tessera
{
    /// <summary>
    /// Cluster time, from pings. It steps during the first few; after that it slews, and never runs back.
    /// </summary>
    sealed class ClusterClock
    {
        /// <summary>These go one after the other, while the client logs in.</summary>
        const int FirstPings = 4;
        /// <summary>Rare, since each pong may cost the gateway a write.</summary>
        const long PingIntervalMs = 30_000;
        /// <summary>
        /// The quickest of this many round trips is believed, since it had the least room for queueing.
        /// </summary>
        const int SamplesKept = 8;
        /// <summary>A correction runs at most 1 ms in this many, too slowly to see in a walk.</summary>
        const long SlewDivisor = 20;
        /// <summary>The local clock stands still while a phone sleeps. This far behind, it is set anew.</summary>
        const long BehindMsMax = 1000;

        readonly Queue<(long RoundTripMs, long OffsetMs)> samples = new();
        long nextPingMs, slewStartMs, slewFromMs, targetMs;
        long? awaitedPingMs;

        /// <summary>Half of the round trip that is believed.</summary>
        public long LatencyMs { get; private set; }

        public long ClusterMs(long localMs) => localMs + OffsetAt(localMs);

        /// <summary>Takes a time whose age is unknown, to go by if nothing better is known.</summary>
        public void Guess(long localMs, long clusterMs)
        {
            if (samples.Count > 0 && clusterMs - ClusterMs(localMs) <= BehindMsMax) return;
            samples.Clear();
            slewFromMs = targetMs = clusterMs - localMs;
            nextPingMs = localMs;
        }

        /// <summary>The connection is lost, and perhaps one of the first pings with it.</summary>
        public void Interrupt()
        {
            if (samples.Count < FirstPings) nextPingMs = 0;
        }

        /// <returns>The ping to send, if one is due.</returns>
        public Ping? PollPing(long localMs)
        {
            if (localMs < nextPingMs) return null;
            (awaitedPingMs, nextPingMs) = (localMs, localMs + PingIntervalMs);
            return new Ping { SentMs = (ulong)localMs };
        }

        /// <param name="localMs">Now, which may be a frame after <paramref name="receivedMs"/>.</param>
        public void HandlePong(Pong pong, long receivedMs, long localMs)
        {
            if (awaitedPingMs != (long)pong.PingSentMs) return;
            awaitedPingMs = null;
            Guess(receivedMs, (long)pong.SentMs);
            var heldMs = Math.Max(0, (long)pong.SentMs - (long)pong.ReceivedMs);
            var roundTripMs = Math.Max(0, receivedMs - (long)pong.PingSentMs - heldMs);
            var (isSettled, offsetMs) = (samples.Count >= FirstPings, OffsetAt(localMs));
            if (samples.Count == SamplesKept) samples.Dequeue();
            samples.Enqueue((roundTripMs, (long)pong.SentMs + roundTripMs / 2 - receivedMs));

            var quickestMs = long.MaxValue;
            foreach (var sample in samples)
            {
                if (sample.RoundTripMs <= quickestMs) (quickestMs, targetMs) = sample;
            }
            (LatencyMs, slewStartMs, slewFromMs) = (quickestMs / 2, localMs, isSettled ? offsetMs : targetMs);
            if (samples.Count < FirstPings) nextPingMs = localMs;
        }

        long OffsetAt(long localMs)
        {
            var mostMs = Math.Max(0, localMs - slewStartMs) / SlewDivisor;
            return slewFromMs + Math.Clamp(targetMs - slewFromMs, -mostMs, mostMs);
        }
    }
}
