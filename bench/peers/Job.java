/** The job to run, from the system properties that the harness sets. */
final class Job {
  static final String BOOTSTRAP = text("bootstrap");
  static final String TOPIC = text("topic");
  /** Of the sink, the group and the transactions. */
  static final String NAME = text("name");
  static final String KEY = text("key");
  static final String WINDOW = text("window");
  static final long SIZE_MS = Long.parseLong(text("sizeMs"));
  static final long EVERY_MS = Long.parseLong(text("everyMs"));
  static final long OUT_OF_ORDER_MS = Long.parseLong(text("outOfOrderMs"));
  static final String VARIANT = text("variant");
  static final boolean NESTED = VARIANT.equals("untidy");
  /** The latency job, where waiting to fill a batch would count against the engine. */
  static final boolean LIVE = OUT_OF_ORDER_MS == 0;

  private static String text(String name) {
    return System.getProperty("job." + name);
  }

  static long[] add(long[] totals, long price) {
    totals[0]++;
    totals[1] += price;
    totals[2] = Math.max(totals[2], price);
    return totals;
  }

  static long[] merge(long[] a, long[] b) {
    return new long[] {a[0] + b[0], a[1] + b[1], Math.max(a[2], b[2])};
  }

  static String result(long key, long start, long end, long[] totals) {
    return "{\"key\":" + key + ",\"start\":" + start + ",\"end\":" + end
        + ",\"count\":" + totals[0] + ",\"sum\":" + totals[1] + ",\"max\":" + totals[2] + "}";
  }
}
