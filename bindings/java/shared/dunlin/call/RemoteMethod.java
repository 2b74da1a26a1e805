package dunlin.call;

/** A method of one proxy, with the native memory for its results. It is used under the client's lock. */
final class RemoteMethod {
    final Signature signature;
    private final long proxy;
    private final int index;
    /** Those of the whole proxy. */
    private final Receiver[] receivers;
    private long results;

    RemoteMethod(Signature signature, long proxy, int index, Receiver[] receivers) {
        this.signature = signature;
        this.proxy = proxy;
        this.index = index;
        this.receivers = receivers;
    }

    void want(int result, Part part) {
        CallException.check(Native.want(proxy, index, result, part == null ? 0 : part.handle));
    }

    Object call(Packet arguments) {
        CallException.check(
            Native.call(proxy, index, arguments.address(), signature.arguments.size(), results(), receivers));
        return signature.readResults(results);
    }

    /** Gives a dunlin_pending. */
    long start(Packet arguments) {
        return Native.start(proxy, index, arguments.address(), signature.arguments.size());
    }

    Object finish(long pending) {
        CallException.check(Native.await(pending, results(), receivers));
        return signature.readResults(results);
    }

    void freeResults() {
        if (results != 0) {
            Native.freeResults(results, signature.results.size());
            results = 0;
        }
    }

    private long results() {
        if (results == 0) {
            results = Native.newResults(signature.results.size());
        }
        return results;
    }
}
