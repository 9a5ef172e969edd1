import com.fasterxml.jackson.core.JsonParser;
import java.io.IOException;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.api.common.serialization.AbstractDeserializationSchema;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.windowing.WindowFunction;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.util.Collector;

/** Totals and the number of different bidders, in a hash set of primitives. */
public final class DistinctJob {
  static DataStream<String> results(StreamExecutionEnvironment flink) {
    return FlinkDataStream.read(flink, new Events(), (event, written) -> event.time)
        .keyBy(event -> event.key, Types.LONG)
        .window(FlinkDataStream.windows())
        .aggregate(new Fold(), new Results());
  }

  public static final class Event {
    public long key;
    public long bidder;
    public long price;
    public long time;
  }

  public static final class Events extends AbstractDeserializationSchema<Event> {
    @Override public Event deserialize(byte[] bytes) throws IOException {
      try (JsonParser parser = Bid.JSON.createParser(bytes)) {
        Event event = new Event();
        parser.nextToken();
        for (String name; (name = parser.nextFieldName()) != null; ) {
          parser.nextToken();
          switch (name) {
            case "auction" -> event.key = parser.getLongValue();
            case "bidder" -> event.bidder = parser.getLongValue();
            case "price" -> event.price = parser.getLongValue();
            case "time" -> event.time = parser.getLongValue();
            default -> parser.skipChildren();
          }
        }
        return event;
      }
    }
  }

  /** One array holds the three totals, the set's size, and then its slots. A slot holds a bidder plus one, or 0. */
  public static final class Fold implements AggregateFunction<Event, long[], long[]> {
    static final int SIZE = 3;
    static final int SLOTS = 4;

    @Override public long[] createAccumulator() { return new long[SLOTS + 16]; }
    @Override public long[] merge(long[] a, long[] b) { throw new UnsupportedOperationException("Only sessions merge."); }
    @Override public long[] getResult(long[] totals) { return totals; }

    @Override public long[] add(Event event, long[] totals) {
      if (insert(totals, event.bidder + 1)) totals[SIZE]++;
      Job.add(totals, event.price);
      return totals[SIZE] * 4 > (totals.length - SLOTS) * 3L ? grown(totals) : totals;
    }

    private static boolean insert(long[] totals, long value) {
      int mask = totals.length - SLOTS - 1;
      for (int at = (int) ((value * 0x9e3779b97f4a7c15L) >>> 40) & mask; ; at = (at + 1) & mask) {
        if (totals[SLOTS + at] == value) return false;
        if (totals[SLOTS + at] == 0) {
          totals[SLOTS + at] = value;
          return true;
        }
      }
    }

    private static long[] grown(long[] totals) {
      long[] larger = new long[2 * totals.length - SLOTS];
      System.arraycopy(totals, 0, larger, 0, SLOTS);
      for (int at = SLOTS; at < totals.length; at++) if (totals[at] != 0) insert(larger, totals[at]);
      return larger;
    }
  }

  public static final class Results implements WindowFunction<long[], String, Long, TimeWindow> {
    @Override public void apply(Long key, TimeWindow window, Iterable<long[]> results, Collector<String> out) {
      long[] totals = results.iterator().next();
      out.collect("{\"key\":" + key + ",\"start\":" + window.getStart() + ",\"end\":" + window.getEnd()
          + ",\"count\":" + totals[0] + ",\"sum\":" + totals[1] + ",\"max\":" + totals[2]
          + ",\"bidders\":" + totals[Fold.SIZE] + "}");
    }
  }
}
