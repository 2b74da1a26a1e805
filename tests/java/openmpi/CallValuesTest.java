import static org.junit.jupiter.api.Assertions.*;

import dunlin.call.*;
import java.util.Arrays;
import java.util.List;
import mpi.MPIException;
import org.junit.jupiter.api.Test;

/** The values that cross to other languages. tests/call/languages.py takes them there. */
class CallValuesTest extends Groups {
    enum Phase { SOLID, LIQUID }

    record Atom(boolean charged, Complex wave, char symbol, @Unsigned int id, @Length({2, 3}) float[][] spin,
                Phase phase, short level) {}

    record Molecule(String name, byte bonds, Atom[] atoms, List<Long> marks, @Length(2) String[] ends,
                    List<double[]>[] paths) {}

    interface Lab {
        IGather<Molecule> mirror(IGather<Molecule> molecules);

        IGather<String[][]> table(IGather<String[][]> tables);
    }

    record Coded(int phase) {}

    record Decoded(Phase phase) {}

    interface CodedLab {
        IGather<Coded> get();
    }

    interface DecodedLab {
        IGather<Decoded> get();
    }

    interface WrongLab {
        IGather<Integer> mirror(IGather<Integer> numbers);
    }

    record Chain(Chain next) {}

    record Bag(Object content) {}

    interface Endless {
        void put(Chain chain);
    }

    interface Opaque {
        void put(Bag bag);
    }

    private static final class Mirror implements Lab {
        @Override
        public IGather<Molecule> mirror(IGather<Molecule> molecules) {
            return Values.each(molecules.gather());
        }

        @Override
        public IGather<String[][]> table(IGather<String[][]> tables) {
            return Values.each(tables.gather());
        }
    }

    private static Atom atom(int id, int spins) {
        return new Atom(id % 2 == 0, new Complex(id, -0.5), '☘', -id,
                        new float[][] {{1, 2, id}, new float[spins]}, Phase.LIQUID, (short) -7);
    }

    private static String describe(Atom atom) {
        return Arrays.deepToString(
            new Object[] {atom.charged, atom.wave, atom.symbol, atom.id, atom.spin, atom.phase, atom.level});
    }

    private static String describe(Molecule molecule) {
        return Arrays.deepToString(
            new Object[] {molecule.name, molecule.bonds,
                          Arrays.stream(molecule.atoms).map(CallValuesTest::describe).toArray(),
                          molecule.marks, molecule.ends, molecule.paths[0].toArray(), molecule.paths[1]});
    }

    @SuppressWarnings({"unchecked", "rawtypes"})
    private Molecule molecule(Atom... atoms) {
        return new Molecule(member == 0 ? null : "größe", (byte) -3, atoms, List.of(1L << 40, (long) member),
                            new String[] {"", null},
                            new List[] {List.of(new double[40], new double[] {member}), null});
    }

    @Test
    void recordsHoldNumbersStringsListsAndEachOther() throws MPIException {
        meet(1, server -> server.add(Lab.class, new Mirror()), client -> {
            Lab lab = client.proxy(Lab.class);
            Atom[] atoms = new Atom[1000 * member];
            Arrays.setAll(atoms, i -> atom(i, 3));
            assertEquals(describe(molecule(atoms)),
                         describe(lab.mirror(Values.one(molecule(atoms))).gather().get(0)));
            String[][] table = member == 0 ? null : new String[][] {{"a", null}, null, {}};
            assertArrayEquals(table, lab.table(Values.one(table)).gather().get(0));
        });
    }

    @Test
    void theSchemaIsThatOfTheManual() throws MPIException {
        meet(1, server -> server.add(Lab.class, new Mirror()), client -> {
            String message =
                failureOf(() -> client.proxy(WrongLab.class, "lab").mirror(Values.one(1))).message();
            for (String words :
                 List.of("complex128", "uint16", "uint32", "float32[3][2]", "string[2]", "float64[][][]")) {
                assertTrue(message.contains(words), message);
            }
        });
    }

    @Test
    void valuesThatDoNotFitTheirSchemaFail() throws MPIException {
        meet(1,
             server
             -> server.add(Lab.class, new Mirror()).add(CodedLab.class, () -> Values.one(new Coded(2))),
             client -> {
                 Lab lab = client.proxy(Lab.class);
                 assertFails("float32[3] has 4 items",
                             () -> lab.mirror(Values.one(molecule(atom(0, 3 + member)))));
                 assertFails("cannot be null", () -> lab.mirror(Values.one(null)));
                 assertEquals("Phase has no constant number 2",
                              assertThrows(IllegalArgumentException.class,
                                           client.proxy(DecodedLab.class, "CodedLab")::get)
                                  .getMessage());
                 assertTrue(assertThrows(IllegalArgumentException.class, () -> client.proxy(Endless.class))
                                .getMessage()
                                .startsWith("Endless.put: Chain.next contains itself"));
                 assertTrue(assertThrows(IllegalArgumentException.class, () -> client.proxy(Opaque.class))
                                .getMessage()
                                .startsWith("Opaque.put: Bag.content is a java.lang.Object"));
             });
    }
}
