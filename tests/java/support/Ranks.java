import java.nio.file.Path;
import java.util.Set;
import mpi.MPI;
import mpi.MPIException;
import org.junit.jupiter.api.ClassOrderer;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.ClassNameFilter;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/**
 * Runs the JUnit classes of a folder, in the same order on every rank. Usage: Ranks FOLDER [CLASS PATTERN].
 * The first failure ends the job, since the other ranks may be waiting for this one.
 */
public final class Ranks implements TestExecutionListener {
    private int passed;

    private Ranks() {}

    public static void main(String[] args) throws MPIException {
        MPI.Init(args);
        Ranks listener = new Ranks();
        var request =
            LauncherDiscoveryRequestBuilder.request()
                .selectors(DiscoverySelectors.selectClasspathRoots(Set.of(Path.of(args[0]))))
                .filters(ClassNameFilter.includeClassNamePatterns(args.length > 1 ? args[1] : ".*Test"))
                .configurationParameter(ClassOrderer.DEFAULT_ORDER_PROPERTY_NAME,
                                        ClassOrderer.ClassName.class.getName())
                .configurationParameter(MethodOrderer.DEFAULT_ORDER_PROPERTY_NAME,
                                        MethodOrderer.MethodName.class.getName());
        LauncherFactory.create().execute(request.build(), listener);
        MPI.Finalize();
        System.out.println(listener.passed + " tests passed");
        System.exit(listener.passed > 0 ? 0 : 1);
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        if (result.getStatus() != TestExecutionResult.Status.SUCCESSFUL) {
            System.err.println("FAILED: " + test.getUniqueId());
            result.getThrowable().ifPresent(Throwable::printStackTrace);
            System.exit(1);
        }
        passed += test.isTest() ? 1 : 0;
    }
}
