package dunlin.call;

/**
 * A complex number, which other languages get as their own: {@code complex128} in a schema.
 *
 * @param real the real part
 * @param imaginary the imaginary part
 */
public record Complex(double real, double imaginary) {}
