import com.fasterxml.jackson.core.JsonParser;
import java.io.IOException;
import java.math.BigDecimal;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.api.common.serialization.AbstractDeserializationSchema;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.windowing.WindowFunction;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.util.Collector;

/** Exact totals of prices with any number of places. */
public final class DecimalJob {
  static DataStream<String> results(StreamExecutionEnvironment flink) {
    return FlinkDataStream.read(flink, new Events(), (event, written) -> event.time)
        .keyBy(event -> event.key, Types.LONG)
        .window(FlinkDataStream.windows())
        .aggregate(new Fold(), new Results());
  }

  public static final class Event {
    public long key;
    public BigDecimal price;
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
            case "price" -> event.price = parser.getDecimalValue();
            case "time" -> event.time = parser.getLongValue();
            default -> parser.skipChildren();
          }
        }
        return event;
      }
    }
  }

  public static final class Totals {
    public long count;
    public BigDecimal sum = BigDecimal.ZERO;
    public BigDecimal max = BigDecimal.ZERO;
  }

  public static final class Fold implements AggregateFunction<Event, Totals, Totals> {
    @Override public Totals createAccumulator() { return new Totals(); }
    @Override public Totals merge(Totals a, Totals b) { throw new UnsupportedOperationException("Only sessions merge."); }
    @Override public Totals getResult(Totals totals) { return totals; }

    @Override public Totals add(Event event, Totals totals) {
      totals.count++;
      totals.sum = totals.sum.add(event.price);
      totals.max = totals.max.max(event.price);
      return totals;
    }
  }

  public static final class Results implements WindowFunction<Totals, String, Long, TimeWindow> {
    @Override public void apply(Long key, TimeWindow window, Iterable<Totals> results, Collector<String> out) {
      Totals totals = results.iterator().next();
      out.collect("{\"key\":" + key + ",\"start\":" + window.getStart() + ",\"end\":" + window.getEnd()
          + ",\"count\":" + totals.count + ",\"sum\":\"" + totals.sum.toPlainString()
          + "\",\"max\":\"" + totals.max.toPlainString() + "\"}");
    }
  }
}
