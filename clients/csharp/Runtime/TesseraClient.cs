using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Threading.Tasks;
using Google.Protobuf;
using Tessera.Client.V1;
using Message = Tessera.Client.V1.ServerMessage.BodyOneofCase;

namespace Tessera
{
    public enum ClientState
    {
        New,
        Connecting,
        /// <summary>Greeted by a gateway, and not yet in the world.</summary>
        Connected,
        InWorld,
        /// <summary>Trying the gateways after a lost connection. The view gets no news, and commands wait.</summary>
        Resuming,
        /// <summary>For good. Make another client to play again.</summary>
        Closed,
    }

    /// <summary>
    /// One player's session. Use it from one thread, and call <see cref="Poll"/> there every frame: events are raised
    /// and tasks complete inside that call. So await its tasks, and never block on one.
    /// </summary>
    public sealed partial class TesseraClient : IDisposable
    {
        const uint ProtocolVersion = 1;
        /// <summary>As long as a body lingers, by default.</summary>
        const long ResumeTimeoutMs = 30_000;

        readonly Func<long> localMs;
        readonly Notices notices = new Notices();
        readonly ClusterClock clock = new ClusterClock();
        readonly Dialler dialler;
        readonly OpenCommands commands;
        readonly TaskCompletionSource<TesseraException?> closed = new();
        ByteString? resumeToken;
        TesseraException? closedBy;
        long lostMs;
        bool isPolling;

        /// <param name="gateways">Addresses as for a <see cref="Tessera.Gateway"/>. They are tried in turn.</param>
        public TesseraClient(params string[] gateways)
            : this(Array.ConvertAll(gateways, address => new Gateway(address))) { }

        public TesseraClient(params Gateway[] gateways) : this(gateways, StartStopwatch()) { }

        internal TesseraClient(IEnumerable<Gateway> gateways, Func<long> localMs)
        {
            var list = new List<Gateway>(gateways);
            if (list.Count == 0) throw new ArgumentException("a client needs at least one gateway", nameof(gateways));
            this.localMs = localMs;
            dialler = new Dialler(list, localMs);
            commands = new OpenCommands(notices, dialler.Send);
            View = new View(notices);
            fetcher = new ContentFetcher(HandleContent, HandleContentFailure);
            assets = new AssetFetcher(notices);
        }

        /// <summary>What a player said or, as a <see cref="ChatChannel.Notice"/>, what the server tells.</summary>
        public event Action<ChatLine>? ChatReceived;

        /// <summary>From the world's scripts, for this player alone. It may come before the first view.</summary>
        public event Action<Custom>? CustomReceived;

        /// <summary>A log-in waits its turn. Place 1 is next.</summary>
        public event Action<uint>? Queued;

        /// <summary>
        /// The client begins to resume. Open commands end as <see cref="ResultCode.Interrupted"/>, except those about
        /// items, gold and parties, which are sent again.
        /// </summary>
        public event Action<TesseraException>? ConnectionLost;

        /// <summary>The view is true again. Chat and combat events of the time between are lost.</summary>
        public event Action? Resumed;

        /// <summary>The cause is null after a log-out or <see cref="Dispose"/>.</summary>
        public event Action<TesseraException?>? Closed;

        public ClientState State { get; private set; }

        public View View { get; }

        /// <summary>The gateway in use, or last tried.</summary>
        public Gateway Gateway => dialler.Gateway;

        /// <summary>Takes in what has arrived, and moves <see cref="View.TimeMs"/> on. It never waits.</summary>
        /// <remarks>What a handler throws comes out of here, and the next call goes on with the next event.</remarks>
        public void Poll()
        {
            if (isPolling) throw new InvalidOperationException("Poll was called from inside Poll");
            isPolling = true;
            try
            {
                notices.Deliver();
                AdvanceView();
                dialler.Collect();
                while (dialler.TryTake(out var arrival))
                {
                    Handle(arrival.Message, arrival.ReceivedMs);
                    notices.Deliver();
                }
                TendConnection();
                notices.Deliver();
            }
            finally
            {
                isPolling = false;
            }
        }

        /// <summary>Drops the connection, and ends every task. Without a log-out first, the body lingers.</summary>
        public void Dispose()
        {
            Close(null);
            if (!isPolling) notices.Deliver();
        }

        void Handle(ServerMessage message, long receivedMs)
        {
            switch (message.BodyCase)
            {
                case Message.Welcome:
                    HandleWelcome(message, receivedMs);
                    break;
                case Message.Pong:
                    clock.HandlePong(message.Pong, receivedMs, localMs());
                    AdvanceView();
                    break;
                case Message.Result:
                    View.Steering.HandleResult(message.Result);
                    commands.Close(message.Result);
                    break;
                case Message.ChatLine:
                    notices.Post(ChatReceived, message.ChatLine);
                    break;
                case Message.Custom:
                    notices.Post(CustomReceived, message.Custom);
                    break;
                case Message.Queued:
                    notices.Post(Queued, message.Queued.Place);
                    break;
                case Message.ResumeToken:
                    resumeToken = message.ResumeToken.Token;
                    break;
                case Message.ContentChanged:
                    fetcher.HandleServed(message.ContentChanged.ContentHash);
                    break;
                case Message.AssetChunk when fetcher.AwaitsAnswer:
                    fetcher.HandleChunk(message.AssetChunk);
                    break;
                case Message.AssetChunk when assets.AwaitsAnswer:
                    assets.HandleChunk(message.AssetChunk);
                    break;
                case Message.LoggedIn:
                    isLoggedIn = true;
                    AnswerRequest(message);
                    break;
                case Message.Entered:
                    (resumeToken, character) = (message.Entered.Resume?.Token, message.Entered.Character);
                    if (State == ClientState.Connected) State = ClientState.InWorld;
                    break;
                case Message.Disconnect:
                    if (message.Disconnect.Reason == DisconnectReason.LoggedOut) Close(null);
                    else HandleLoss(new TesseraException(message.Disconnect));
                    break;
                case Message.Refused when State == ClientState.Resuming:
                    HandleLoss(new TesseraException(message.Refused));
                    break;
                case Message.Refused when AnswersFetch(message.Refused):
                    if (fetcher.AwaitsAnswer) fetcher.HandleRefusal(message.Refused, localMs());
                    else assets.HandleRefusal(message.Refused, localMs());
                    break;
                case Message.Refused:
                    FailRequest(new TesseraException(message.Refused));
                    break;
                default:
                    View.Apply(message);
                    if (State == ClientState.Resuming && View.IsComplete) FinishResuming();
                    AnswerRequest(message);
                    break;
            }
        }

        void HandleWelcome(ServerMessage message, long receivedMs)
        {
            var welcome = message.Welcome;
            fetcher.HandleServed(welcome.ContentHash);
            clock.Guess(receivedMs, (long)welcome.TimeMs);
            AdvanceView();
            if (welcome.ProtocolVersion != ProtocolVersion)
            {
                Close(new TesseraException(
                    $"{Gateway} speaks protocol version {welcome.ProtocolVersion}, and this client {ProtocolVersion}"));
            }
            else if (State == ClientState.Connecting)
            {
                State = ClientState.Connected;
                AnswerRequest(message);
            }
        }

        void TendConnection()
        {
            if (dialler.Check() is { } failure) HandleLoss(failure);
            // A gateway may answer pings and yet never let the player in.
            else if (IsResumeOverdue) HandleLoss(new TesseraException($"{Gateway} does not answer", canRetry: true));

            if (dialler.DialIfDue())
            {
                dialler.Send(new ClientEnvelope { Hello = new Hello { ProtocolVersion = ProtocolVersion } });
                if (resumeToken != null)
                    dialler.Send(new ClientEnvelope { Resume = new Resume { Token = resumeToken } });
            }
            if (State is ClientState.Connected or ClientState.InWorld && clock.PollPing(localMs()) is { } ping)
                dialler.Send(new ClientEnvelope { Ping = ping });
            FetchIfDue();
            commands.GiveUpOverdue(localMs());
        }

        bool IsResumeOverdue => State == ClientState.Resuming && localMs() - lostMs >= ResumeTimeoutMs;

        void HandleLoss(TesseraException cause)
        {
            if (State == ClientState.Connecting && !dialler.HasTriedAll)
            {
                dialler.DialAtOnce();
            }
            else if (resumeToken == null || !cause.CanRetry || commands.IsLoggingOut)
            {
                Close(cause);
            }
            else if (IsResumeOverdue)
            {
                var message = $"no gateway took the session back in {ResumeTimeoutMs / 1000} s; the last attempt: ";
                Close(new TesseraException(message + cause.Message, canRetry: true, cause));
            }
            else
            {
                if (State != ClientState.Resuming) StartResuming(cause);
                View.Interrupt();
                clock.Interrupt();
                fetcher.Interrupt();
                assets.Interrupt();
                dialler.Redial();
            }
        }

        void StartResuming(TesseraException cause)
        {
            (State, lostMs, dialler.Attempts) = (ClientState.Resuming, localMs(), 0);
            notices.Post(ConnectionLost, cause);
            commands.Interrupt();
        }

        void FinishResuming()
        {
            State = ClientState.InWorld;
            notices.Post(Resumed);
            commands.SendHeld(localMs());
        }

        void Close(TesseraException? cause)
        {
            if (State == ClientState.Closed) return;
            (State, closedBy) = (ClientState.Closed, cause);
            dialler.HangUp();
            notices.Post(Closed, cause);
            commands.GiveUpAll();
            FailRequest(ClosedError());
            FailFirstContent(ClosedError());
            assets.FailAll(ClosedError());
            notices.Post(closed.SetResult, cause);
        }

        TesseraException ClosedError() => closedBy ?? new TesseraException("the client is closed");

        void AdvanceView() => View.Advance(clock.ClusterMs(localMs()), clock.LatencyMs);

        static Func<long> StartStopwatch()
        {
            var stopwatch = Stopwatch.StartNew();
            return () => stopwatch.ElapsedMilliseconds;
        }
    }
}
