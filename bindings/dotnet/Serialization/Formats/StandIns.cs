using System.Net;
using System.Net.NetworkInformation;
using System.Text.RegularExpressions;
using System.Xml;
using System.Xml.Linq;

namespace MPI;

/// <summary>
/// The runtime's types that travel as a simpler value, because their fields hold a hash code, compiled code or memory
/// that is not theirs, or because each process keeps one instance for each value.
/// </summary>
internal static class StandIns
{
    private static readonly Dictionary<string, string> Makers = new()
    {
        ["System.Memory`1"] = nameof(ForMemory),
        ["System.ReadOnlyMemory`1"] = nameof(ForReadOnlyMemory),
        ["System.Lazy`1"] = nameof(ForLazy),
        ["System.Net.IPAddress"] = nameof(ForAddress),
        ["System.Net.IPAddress+ReadOnlyIPAddress"] = nameof(ForAddress),
        ["System.Net.NetworkInformation.PhysicalAddress"] = nameof(ForPhysicalAddress),
        ["System.Xml.XmlQualifiedName"] = nameof(ForQualifiedName),
        ["System.Text.RegularExpressions.Regex"] = nameof(ForRegex),
        ["System.Xml.Linq.XName"] = nameof(ForXmlName),
        ["System.Xml.Linq.XNamespace"] = nameof(ForXmlNamespace),
    };

    public static bool Serve(Type type) => Makers.ContainsKey(Generics.DefinitionName(type));

    public static ObjectFormat FormatOf(Type type) => Generics.Call<ObjectFormat>(
        typeof(StandIns), Makers[Generics.DefinitionName(type)], type.GenericTypeArguments, type);

    private static Format<Memory<T>, T[]> ForMemory<T>(Type type) =>
        new(type, memory => memory.ToArray(), array => array);

    private static Format<ReadOnlyMemory<T>, T[]> ForReadOnlyMemory<T>(Type type) =>
        new(type, memory => memory.ToArray(), array => array);

    private static Format<Lazy<T>, T> ForLazy<T>(Type type) => new(type, lazy => lazy.Value, value => new(value));

    private static Format<IPAddress, string> ForAddress(Type type) =>
        new(type, address => address.ToString(), IPAddress.Parse);

    private static Format<PhysicalAddress, string> ForPhysicalAddress(Type type) =>
        new(type, address => address.ToString(), PhysicalAddress.Parse);

    private static Format<XmlQualifiedName, (string Name, string Space)> ForQualifiedName(Type type) =>
        new(type, name => (name.Name, name.Namespace), form => new(form.Name, form.Space));

    private static Format<Regex, (string Pattern, RegexOptions Options, TimeSpan Timeout)> ForRegex(Type type) => new(
        type,
        regex => (regex.ToString(), regex.Options, regex.MatchTimeout),
        form => new(form.Pattern, form.Options, form.Timeout));

    private static Format<XName, string> ForXmlName(Type type) => new(type, name => name.ToString(), XName.Get);

    private static Format<XNamespace, string> ForXmlNamespace(Type type) =>
        new(type, space => space.NamespaceName, XNamespace.Get);

    private sealed class Format<T, TForm>(Type type, Func<T, TForm> describe, Func<TForm, T> make)
        : ObjectFormat(type, TypeLayout.Hash(type.Name, TypeLayout.Of<TForm>().Fingerprint))
    {
        public override bool IsLate(object contents) => true;

        public override object WriteHead(GraphWriter writer, object value) => new[] { describe((T)value) };

        public override void WriteBody(GraphWriter writer, object contents) => writer.WritePart((TForm[])contents);

        public override object ReadHead(GraphReader reader) => new Received(make);

        public override void ReadBody(GraphReader reader, object head) =>
            ((Received)head).Form = reader.ReadPart<TForm>();

        private sealed class Received(Func<TForm, T> make) : Unfinished(typeof(T), Callbacks.None, isLate: true)
        {
            public TForm[] Form { get; set; } = [];

            protected override void Construct(bool keysMayChange) => Instance = make(Form[0])!;
        }
    }
}
