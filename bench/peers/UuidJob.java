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

/** Totals by a key that is text. */
public final class UuidJob {
  static DataStream<String> results(StreamExecutionEnvironment flink) {
    return FlinkDataStream.read(flink, new Events(), (event, written) -> event.time)
        .keyBy(event -> event.key, Types.STRING)
        .window(FlinkDataStream.windows())
        .aggregate(new Fold(), new Results());
  }

  public static final class Event {
    public String key;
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
            case "auction" -> event.key = parser.getText();
            case "price" -> event.price = parser.getLongValue();
            case "time" -> event.time = parser.getLongValue();
            default -> parser.skipChildren();
          }
        }
        return event;
      }
    }
  }

  public static final class Fold implements AggregateFunction<Event, long[], long[]> {
    @Override public long[] createAccumulator() { return new long[3]; }
    @Override public long[] add(Event event, long[] totals) { return Job.add(totals, event.price); }
    @Override public long[] merge(long[] a, long[] b) { return Job.merge(a, b); }
    @Override public long[] getResult(long[] totals) { return totals; }
  }

  public static final class Results implements WindowFunction<long[], String, String, TimeWindow> {
    @Override public void apply(String key, TimeWindow window, Iterable<long[]> results, Collector<String> out) {
      long[] totals = results.iterator().next();
      out.collect("{\"key\":\"" + key + "\",\"start\":" + window.getStart() + ",\"end\":" + window.getEnd()
          + ",\"count\":" + totals[0] + ",\"sum\":" + totals[1] + ",\"max\":" + totals[2] + "}");
    }
  }
}
