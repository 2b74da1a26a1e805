using System.Buffers;
using MessagePack;
using MessagePack.Formatters;
using MessagePack.Resolvers;

namespace MPI;

/// <summary>
/// A type with MessagePack's attributes is written by MessagePack, into its head. Members other than numbers and
/// strings stay objects of the graph, so they need no attributes and may be shared. They are its body.
/// </summary>
internal sealed class MessagePackFormat<T>() : ObjectFormat(typeof(T), TypeLayout.Hash("MessagePack"))
{
    private readonly IMessagePackFormatter<T> formatter =
        StandardResolverAllowPrivate.Instance.GetFormatterWithVerify<T>();

    public override bool IsLate(object contents) => true;

    public override object? WriteHead(GraphWriter writer, object value)
    {
        var session = MessagePackSession.Rent();
        var packer = new MessagePackWriter(session.Bytes);
        formatter.Serialize(ref packer, (T)value, session);
        packer.Flush();
        writer.Bytes.WriteBytes(session.Bytes.WrittenSpan);
        writer.Bytes.WriteNumber(session.Members.Count);
        object?[]? members = session.Members is [] ? null : [.. session.Members];
        session.Return();
        return members;
    }

    public override void WriteBody(GraphWriter writer, object contents) => writer.WritePart((object?[])contents);

    public override object ReadHead(GraphReader reader)
    {
        byte[] bytes = reader.Bytes.ReadBytes();
        return reader.Bytes.ReadNumber() == 0 ? Unpack(bytes, []) : new Received(this, bytes);
    }

    public override void ReadBody(GraphReader reader, object head) =>
        (head as Received)?.Members = reader.ReadPart<object?>();

    private object Unpack(byte[] bytes, object?[] members)
    {
        var session = MessagePackSession.Rent();
        session.Members.AddRange(members);
        var unpacker = new MessagePackReader(bytes);
        object value = formatter.Deserialize(ref unpacker, session)!;
        session.Return();
        return value;
    }

    private sealed class Received(MessagePackFormat<T> format, byte[] bytes)
        : Unfinished(typeof(T), Callbacks.None, isLate: true)
    {
        public object?[] Members { get; set; } = [];

        protected override void Construct(bool keysMayChange) => Instance = format.Unpack(bytes, Members);
    }
}

/// <summary>Options under which MessagePack writes a member as its place in a list. They serve one object.</summary>
internal sealed class MessagePackSession() : MessagePackSerializerOptions(new MemberResolver())
{
    [ThreadStatic]
    private static MessagePackSession? spare;

    public ArrayBufferWriter<byte> Bytes { get; } = new();

    public List<object?> Members { get; } = [];

    public static MessagePackSession Rent()
    {
        MessagePackSession session = spare ?? new();
        spare = null;
        return session;
    }

    public void Return()
    {
        Bytes.ResetWrittenCount();
        Members.Clear();
        spare = Bytes.Capacity <= ByteWriter.BufferSize ? this : null;
    }

    private sealed class MemberResolver : IFormatterResolver
    {
        public IMessagePackFormatter<T> GetFormatter<T>() => MemberFormatter<T>.Instance;
    }

    private sealed class MemberFormatter<T> : IMessagePackFormatter<T>
    {
        public static readonly IMessagePackFormatter<T> Instance = typeof(T) == typeof(string) || typeof(T).IsPrimitive
            ? BuiltinResolver.Instance.GetFormatter<T>() ?? new MemberFormatter<T>()
            : new MemberFormatter<T>();

        public void Serialize(ref MessagePackWriter writer, T value, MessagePackSerializerOptions options)
        {
            List<object?> members = ((MessagePackSession)options).Members;
            writer.Write(members.Count);
            members.Add(value);
        }

        public T Deserialize(ref MessagePackReader reader, MessagePackSerializerOptions options) =>
            (T)((MessagePackSession)options).Members[reader.ReadInt32()]!;
    }
}
