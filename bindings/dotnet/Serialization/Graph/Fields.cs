using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;

namespace MPI;

/// <summary>What the serializer asks of reflection about classes and their instance fields.</summary>
internal static class Fields
{
    public const BindingFlags Declared =
        BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.DeclaredOnly;

    /// <summary>The type and then its base classes.</summary>
    public static IEnumerable<Type> Lineage(Type type)
    {
        for (Type? each = type; each is not null; each = each.BaseType)
        {
            yield return each;
        }
    }

    /// <summary>Those of base classes first, and none that <paramref name="omitted"/> has.</summary>
    public static IEnumerable<FieldInfo> All(Type type, Type? omitted = null) => Lineage(type)
        .TakeWhile(each => each != omitted)
        .Reverse()
        .SelectMany(each => each.GetFields(Declared).OrderBy(field => field.MetadataToken));

    public static bool Travels(FieldInfo field) => !field.IsDefined(typeof(NonSerializedAttribute));

    /// <summary>The distance of each field from <see cref="TypeLayout.StartOf"/> its object or box.</summary>
    public static int[] Offsets(Type type, FieldInfo[] fields)
    {
        int[] offsets = new int[fields.Length];
        if (fields.Length == 0)
        {
            return offsets;
        }

        // An array holds the sample of a struct, since a Nullable has no box.
        object sample = type.IsValueType ? Array.CreateInstance(type, 1) : RuntimeHelpers.GetUninitializedObject(type);
#pragma warning disable CA1816 // No constructor has run, so no finalizer may.
        GC.SuppressFinalize(sample);
#pragma warning restore CA1816
        Compile<Action<object, int[]>>([typeof(object), typeof(int[])], code =>
        {
            void LoadHolder()
            {
                code.Emit(OpCodes.Ldarg_0);
                if (type.IsValueType)
                {
                    code.Emit(OpCodes.Ldc_I4_0);
                    code.Emit(OpCodes.Ldelema, type);
                }
            }

            foreach ((int index, FieldInfo field) in fields.Index())
            {
                code.Emit(OpCodes.Ldarg_1);
                code.Emit(OpCodes.Ldc_I4, index);
                LoadHolder();
                code.Emit(OpCodes.Ldflda, field);
                LoadHolder();
                if (!type.IsValueType)
                {
                    code.Emit(OpCodes.Call, typeof(TypeLayout).GetMethod(nameof(TypeLayout.StartOf))!);
                }
                code.Emit(OpCodes.Sub);
                code.Emit(OpCodes.Conv_I4);
                code.Emit(OpCodes.Stelem_I4);
            }
        })(sample, offsets);
        return offsets;
    }

    /// <summary>A function that copies all fields of a class from its second argument to its first.</summary>
    public static Action<object, object> Copier(Type type) =>
        Compile<Action<object, object>>([typeof(object), typeof(object)], code =>
        {
            foreach (FieldInfo field in All(type))
            {
                code.Emit(OpCodes.Ldarg_0);
                code.Emit(OpCodes.Castclass, type);
                code.Emit(OpCodes.Ldarg_1);
                code.Emit(OpCodes.Castclass, type);
                code.Emit(OpCodes.Ldfld, field);
                code.Emit(OpCodes.Stfld, field);
            }
        });

    private static TAction Compile<TAction>(Type[] parameters, Action<ILGenerator> write)
        where TAction : Delegate
    {
        var method = new DynamicMethod(nameof(Fields), null, parameters, typeof(Fields).Module, skipVisibility: true);
        write(method.GetILGenerator());
        method.GetILGenerator().Emit(OpCodes.Ret);
        return method.CreateDelegate<TAction>();
    }
}
