package dunlin.internal;

import java.io.File;
import java.io.IOException;
import java.net.JarURLConnection;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds and loads the native libraries of a Dunlin installation. */
public final class Library {
    private static boolean loaded;

    private Library() {}

    /** Lets the jar be given as an agent, which adds it to the end of any class path. */
    public static void premain(String options) {}

    /** Loads the JNI layer, unless it is there. */
    public static synchronized void load() {
        if (!loaded) {
            load("dunlin_java");
            CallSite.offer();
            loaded = true;
        }
    }

    /**
     * Loads libNAME.so from the installation that holds this jar, or else from that of the launcher or of a
     * folder on the PATH, or else from java.library.path.
     */
    private static void load(String name) {
        String file = System.mapLibraryName(name);
        Optional<Path> found = besideJar(file).or(() -> besideCommands(file));
        if (found.isPresent()) {
            System.load(found.get().toString());
            return;
        }
        try {
            System.loadLibrary(name);
        } catch (UnsatisfiedLinkError cause) {
            String advice = "cannot load " + file
                + ": put Dunlin's bin folder on the PATH, or its lib folder "
                + "in java.library.path";
            throw(UnsatisfiedLinkError) new UnsatisfiedLinkError(advice).initCause(cause);
        }
    }

    private static Optional<Path> besideJar(String file) {
        try {
            if (Library.class.getResource("Library.class").openConnection() instanceof JarURLConnection jar
                && jar.getJarFileURL().getProtocol().equals("file")) {
                Path folder = Path.of(jar.getJarFileURL().toURI()).toRealPath().getParent();
                return existing(folder.resolve("../../lib").resolve(file));
            }
            return Optional.empty();
        } catch (IOException | URISyntaxException notInAnInstallation) {
            return Optional.empty();
        }
    }

    private static Optional<Path> besideCommands(String file) {
        Optional<String> launcher =
            ProcessHandle.current().parent().flatMap(parent -> parent.info().command());
        String path = System.getenv().getOrDefault("PATH", "");
        Stream<Path> folders = Stream.concat(launcher.map(command -> Path.of(command).getParent()).stream(),
                                             Stream.of(path.split(File.pathSeparator)).map(Path::of));
        return folders.filter(Path::isAbsolute)
            .flatMap(bin -> existing(bin.resolve("../lib").resolve(file)).stream())
            .findFirst();
    }

    private static Optional<Path> existing(Path path) {
        return Optional.of(path).filter(Files::isRegularFile);
    }
}
