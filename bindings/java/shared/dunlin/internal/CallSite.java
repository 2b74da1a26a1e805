package dunlin.internal;

/** Tells a deadlock report where the program called the binding. */
final class CallSite {
    private CallSite() {}

    /** Makes {@link #describe} known to the MPI library, if that is Dunlin. */
    static native void offer();

    /** Such as "Ring.java:12 in main", or null. Native code calls it, on a thread that is inside MPI. */
    static String describe() {
        for (StackTraceElement frame : new Throwable().getStackTrace()) {
            String owner = frame.getClassName();
            if (!owner.startsWith("dunlin.") && !owner.startsWith("mpi.") && !owner.startsWith("java.")) {
                return frame.getFileName() + ":" + frame.getLineNumber() + " in " + frame.getMethodName();
            }
        }
        return null;
    }
}
