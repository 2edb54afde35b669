using System;
using System.Collections.Generic;
using System.Threading.Tasks;
using Google.Protobuf;
using Tessera.Client.V1;

namespace Tessera
{
    /// <summary>Fetches the assets that the game asks for, in turn, a chunk at a time.</summary>
    sealed class AssetFetcher
    {
        readonly Notices notices;
        readonly Queue<(Download Download, TaskCompletionSource<byte[]> Source)> wanted = new();
        long pausedUntilMs;

        public AssetFetcher(Notices notices) => this.notices = notices;

        public bool AwaitsAnswer { get; private set; }

        public Task<byte[]> Add(ByteString hash)
        {
            var source = new TaskCompletionSource<byte[]>();
            wanted.Enqueue((new Download(hash), source));
            return source.Task;
        }

        /// <summary>The connection is lost. A download goes on from where it was.</summary>
        public void Interrupt() => AwaitsAnswer = false;

        /// <returns>The request to send, if one is due.</returns>
        public FetchAsset? PollRequest(long localMs)
        {
            if (AwaitsAnswer || wanted.Count == 0 || localMs < pausedUntilMs) return null;
            AwaitsAnswer = true;
            return wanted.Peek().Download.NextRequest();
        }

        public void HandleChunk(AssetChunk chunk)
        {
            AwaitsAnswer = false;
            var (download, source) = wanted.Peek();
            try
            {
                if (!download.Add(chunk)) return;
                notices.Post(source.SetResult, download.Checked().ToArray());
                wanted.Dequeue();
            }
            catch (TesseraException cause)
            {
                FailFirst(cause);
            }
        }

        public void HandleRefusal(Refused refused, long localMs)
        {
            AwaitsAnswer = false;
            if (refused.Reason == Refusal.TooManyAttempts) pausedUntilMs = localMs + ContentFetcher.RatePauseMs;
            else FailFirst(new TesseraException(refused));
        }

        public void FailAll(TesseraException cause)
        {
            AwaitsAnswer = false;
            while (wanted.Count > 0) FailFirst(cause);
        }

        void FailFirst(TesseraException cause) => notices.Post<Exception>(wanted.Dequeue().Source.SetException, cause);
    }
}
