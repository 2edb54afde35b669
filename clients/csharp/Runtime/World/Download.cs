using System;
using System.IO;
using System.Security.Cryptography;
using Google.Protobuf;
using Tessera.Client.V1;

namespace Tessera
{
    /// <summary>Puts one asset together from its chunks, and checks it against its hash.</summary>
    sealed class Download
    {
        /// <summary>Holds the largest map with its heights. A larger asset is refused at its first chunk.</summary>
        const ulong AssetBytesMax = 256 << 20;

        readonly MemoryStream bytes = new MemoryStream();

        public Download(ByteString hash) => Hash = hash;

        public ByteString Hash { get; }

        public FetchAsset NextRequest() => new FetchAsset { Hash = Hash, Offset = (ulong)bytes.Length };

        /// <returns>Whether the asset is whole.</returns>
        public bool Add(AssetChunk chunk)
        {
            if (chunk.TotalBytes > AssetBytesMax) throw Bad($"is over the limit of {AssetBytesMax >> 20} MiB");
            var (start, end) = ((ulong)bytes.Length, (ulong)(bytes.Length + chunk.Data.Length));
            var advances = end == chunk.TotalBytes || (start < end && end < chunk.TotalBytes);
            if (chunk.Hash != Hash || chunk.Offset != start || !advances) throw Bad("has a chunk out of place");
            chunk.Data.WriteTo(bytes);
            return end == chunk.TotalBytes;
        }

        /// <summary>The whole asset, if it has the hash that was asked for.</summary>
        public ReadOnlySpan<byte> Checked()
        {
            var (buffer, length) = (bytes.GetBuffer(), (int)bytes.Length);
            // SHA256.Create looks its class up by name, which code stripping can break.
            using var sha256 = new SHA256Managed();
            if (ByteString.CopyFrom(sha256.ComputeHash(buffer, 0, length)) != Hash)
                throw Bad("does not match its hash");
            return buffer.AsSpan(0, length);
        }

        public T Decode<T>(MessageParser<T> parser) where T : IMessage<T> => Decode(parser, Checked());

        public static T Decode<T>(MessageParser<T> parser, ReadOnlySpan<byte> asset) where T : IMessage<T>
        {
            try
            {
                return parser.ParseFrom(asset);
            }
            catch (InvalidProtocolBufferException)
            {
                throw Bad("cannot be decoded");
            }
        }

        public static TesseraException Bad(string fault) =>
            new TesseraException($"the gateway sent an asset that {fault}");
    }
}
