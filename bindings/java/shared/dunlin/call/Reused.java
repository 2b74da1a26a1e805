package dunlin.call;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * The receiver has finished with these buffers or arrays of primitives when the next call of the method
 * arrives, so they may be filled again. That spares their allocation, which takes about as long as their
 * transfer.
 *
 * <p>It stands before an argument, before a method for its results, or before one component of a record of
 * results.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.PARAMETER, ElementType.METHOD, ElementType.RECORD_COMPONENT})
public @interface Reused {}
