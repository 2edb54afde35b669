using System;
using System.Threading.Tasks;
using Google.Protobuf;
using Tessera.Client.V1;

namespace Tessera
{
    // The game data and the maps: fetched before entering, and after each reload while play goes on.
    public sealed partial class TesseraClient
    {
        readonly ContentFetcher fetcher;
        readonly AssetFetcher assets;
        TaskCompletionSource<Content>? firstContent;
        bool isLoggedIn;

        /// <summary>
        /// After a reload, the gateway did not give the content that it named. Play goes on with what is held, and the
        /// next reload or resume brings another attempt.
        /// </summary>
        public event Action<TesseraException>? ContentFailed;

        /// <summary>
        /// Downloads the game data and the maps, once logged in. Entering the world does it if need be. From then on
        /// the client fetches what each reload changes: see <see cref="View.ContentChanged"/>.
        /// </summary>
        public async Task<Content> LoadContentAsync()
        {
            if (View.Content.IsLoaded) return View.Content;
            Require(ClientState.Connected);
            if (!isLoggedIn) throw new InvalidOperationException("the client has not logged in");
            firstContent ??= new TaskCompletionSource<Content>();
            fetcher.Start();
            FetchIfDue();
            return await firstContent.Task;
        }

        /// <summary>
        /// Downloads an image, a scenery or any other file that the manifest names, and checks its hash. Calls take
        /// turns, and go on after a resume. Nothing is cached.
        /// </summary>
        public async Task<byte[]> FetchAssetAsync(ByteString hash)
        {
            if (State == ClientState.Closed) throw ClosedError();
            if (!isLoggedIn) throw new InvalidOperationException("the client has not logged in");
            var asset = assets.Add(hash);
            FetchIfDue();
            return await asset;
        }

        /// <summary>Downloads the translations into one of the manifest's languages.</summary>
        public async Task<Texts> FetchTextsAsync(Language language) =>
            Download.Decode(Texts.Parser, await FetchAssetAsync(language.TextsHash));

        bool AwaitsChunk => fetcher.AwaitsAnswer || assets.AwaitsAnswer;

        void FetchIfDue()
        {
            if (State is not (ClientState.Connected or ClientState.InWorld) || AwaitsChunk) return;
            if ((fetcher.PollRequest(localMs()) ?? assets.PollRequest(localMs())) is { } fetch)
                dialler.Send(new ClientEnvelope { FetchAsset = fetch });
        }

        // A refusal names no request, and any request can be over a rate.
        bool AnswersFetch(Refused refused) => AwaitsChunk
            && (refused.Reason == Refusal.NoSuchAsset || refused.Reason == Refusal.TooManyAttempts && request == null);

        void HandleContent(Content content)
        {
            View.Content = content;
            if (firstContent != null) notices.Post(firstContent.SetResult, content);
            firstContent = null;
        }

        void HandleContentFailure(TesseraException cause)
        {
            if (firstContent == null) notices.Post(ContentFailed, cause);
            else FailFirstContent(cause);
        }

        void FailFirstContent(TesseraException cause)
        {
            if (firstContent != null) notices.Post<Exception>(firstContent.SetException, cause);
            firstContent = null;
        }
    }
}
