/**
 * Collective remote calls: M clients call a service that runs on N servers.
 *
 * <p>A service is an interface whose parameters and results are {@link dunlin.call.IGather}, {@link
 * dunlin.call.IReduce}, {@link dunlin.call.IScan} or {@link dunlin.call.DistributedArray}; a record of them
 * stands for several results. Numbers, strings, arrays and records cross to other languages. Start at {@link
 * dunlin.call.CallServer} and {@link dunlin.call.CallClient}.
 */
package dunlin.call;
