package dunlin.internal;

import java.lang.StackWalker.Option;
import java.util.Set;

/**
 * Finds the classes of received objects. The program may have a class loader that this library cannot see and
 * that is not the thread's: one run from its source has, and so may a plug-in.
 */
final class ProgramClasses {
    private static final StackWalker STACK =
        StackWalker.getInstance(Set.of(Option.RETAIN_CLASS_REFERENCE, Option.SHOW_HIDDEN_FRAMES));

    /** That of the code that started MPI. */
    private static volatile ClassLoader program;

    private final ClassLoader context = Thread.currentThread().getContextClassLoader();

    /** That of the code that receives. Walking the stack takes microseconds, so it is found when needed. */
    private ClassLoader caller;
    private boolean isOnStack = true;

    /** The caller may be null. */
    ProgramClasses(ClassLoader caller) {
        this.caller = caller;
    }

    static void rememberCaller() {
        program = callersLoader();
    }

    /** Lets another thread find classes on behalf of this one. */
    void prepareForAnotherThread() {
        caller = seeingMore(caller, callersLoader());
        isOnStack = false;
    }

    Class<?> find(String name) throws ClassNotFoundException {
        // A loader comes before its parent, which may hold stale classes compiled from the same source.
        try {
            return Class.forName(name, false, seeingMore(context, program));
        } catch (ClassNotFoundException unknownToTheThread) {
            try {
                return Class.forName(name, false, program);
            } catch (ClassNotFoundException unknownToTheProgram) {
                return Class.forName(name, false, isOnStack ? seeingMore(caller, callersLoader()) : caller);
            }
        }
    }

    /** The first, unless the second descends from it. */
    static ClassLoader seeingMore(ClassLoader first, ClassLoader second) {
        return descends(second, first) ? second : first;
    }

    /** The innermost loader on the stack, or one further out that descends from it and so sees more. */
    static ClassLoader callersLoader() {
        return STACK.walk(frames
                          -> frames.map(frame -> frame.getDeclaringClass().getClassLoader())
                                 .reduce(null, ProgramClasses::seeingMore));
    }

    /** Null stands for the bootstrap loader, from which all descend. */
    private static boolean descends(ClassLoader loader, ClassLoader ancestor) {
        return loader == ancestor || (loader != null && descends(loader.getParent(), ancestor));
    }
}
