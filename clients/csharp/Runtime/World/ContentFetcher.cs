using System;
using Google.Protobuf;
using Tessera.Client.V1;

namespace Tessera
{
    /// <summary>
    /// Works out what to fetch, a chunk at a time, until it has the whole of the content that the gateway serves.
    /// </summary>
    sealed class ContentFetcher
    {
        /// <summary>After a fetch is refused for its rate. A gateway allows a few more chunks each second.</summary>
        public const long RatePauseMs = 1000;

        readonly Action<Content> deliver;
        readonly Action<TesseraException> fail;
        ByteString servedHash = ByteString.Empty;
        Version? held;
        /// <summary>Being put together. If a later reload has overtaken it, its maps may still serve.</summary>
        Version? next;
        Download? download;
        /// <summary>Holds off fetching until the gateway next names its content.</summary>
        bool hasFailed;
        bool isStarted;
        long pausedUntilMs;

        public ContentFetcher(Action<Content> deliver, Action<TesseraException> fail) =>
            (this.deliver, this.fail) = (deliver, fail);

        public bool AwaitsAnswer { get; private set; }

        public void Start() => (isStarted, hasFailed) = (true, false);

        /// <summary>The connection is lost. A download goes on from where it was.</summary>
        public void Interrupt() => AwaitsAnswer = false;

        public void HandleServed(ByteString hash) => (servedHash, hasFailed) = (hash, false);

        /// <returns>The request to send, if one is due.</returns>
        public FetchAsset? PollRequest(long localMs)
        {
            if (localMs < pausedUntilMs) return null;
            if (!isStarted || hasFailed || AwaitsAnswer || MissingAsset() is not { } hash) return null;
            if (download?.Hash != hash) download = new Download(hash);
            AwaitsAnswer = true;
            return download!.NextRequest();
        }

        public void HandleChunk(AssetChunk chunk)
        {
            try
            {
                if (TakeAnswer() is { } wanted && wanted.Add(chunk)) Finish(wanted);
            }
            catch (TesseraException cause)
            {
                Fail(cause);
            }
        }

        public void HandleRefusal(Refused refused, long localMs)
        {
            var isWanted = TakeAnswer() != null;
            if (refused.Reason == Refusal.TooManyAttempts) pausedUntilMs = localMs + RatePauseMs;
            else if (isWanted) Fail(new TesseraException(refused));
        }

        ByteString? MissingAsset()
        {
            if (held?.Hash == servedHash) return null;
            return next?.Hash == servedHash ? next.Content.MissingMap() : servedHash;
        }

        /// <returns>The download that is answered, unless a later reload has made it needless.</returns>
        Download? TakeAnswer()
        {
            AwaitsAnswer = false;
            if (download?.Hash != MissingAsset()) download = null;
            return download;
        }

        void Finish(Download whole)
        {
            download = null;
            if (next?.Hash == servedHash)
            {
                next.Content.AddMap(whole.Hash, new WorldMap(whole.Decode(Map.Parser)));
            }
            else
            {
                var content = new Content(whole.Decode(Manifest.Parser));
                content.ShareMapsOf(held?.Content);
                content.ShareMapsOf(next?.Content);
                next = new Version(whole.Hash, content);
            }
            if (next.Content.MissingMap() != null) return;
            (held, next) = (next, null);
            deliver(held.Content);
        }

        void Fail(TesseraException cause)
        {
            (download, hasFailed) = (null, true);
            fail(cause);
        }

        sealed class Version
        {
            public readonly ByteString Hash;
            public readonly Content Content;

            public Version(ByteString hash, Content content) => (Hash, Content) = (hash, content);
        }
    }
}
