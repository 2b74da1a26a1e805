package dunlin.internal;

import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectInputStream;
import java.io.ObjectStreamClass;

/** Finds the application's classes even if it has a class loader that this library cannot see. */
public final class ApplicationStream extends ObjectInputStream {
    public ApplicationStream(InputStream bytes) throws IOException {
        super(bytes);
    }

    @Override
    protected Class<?> resolveClass(ObjectStreamClass description)
        throws IOException, ClassNotFoundException {
        try {
            return Class.forName(description.getName(), false,
                                 Thread.currentThread().getContextClassLoader());
        } catch (ClassNotFoundException unknownThere) {
            return super.resolveClass(description);
        }
    }
}
