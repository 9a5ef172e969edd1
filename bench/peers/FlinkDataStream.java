import java.time.Duration;
import org.apache.flink.api.common.eventtime.SerializableTimestampAssigner;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.api.common.serialization.AbstractDeserializationSchema;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.serialization.SimpleStringSchema;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.connector.kafka.sink.KafkaRecordSerializationSchema;
import org.apache.flink.connector.kafka.sink.KafkaSink;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.connector.kafka.source.enumerator.initializer.OffsetsInitializer;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.windowing.WindowFunction;
import org.apache.flink.streaming.api.windowing.assigners.EventTimeSessionWindows;
import org.apache.flink.streaming.api.windowing.assigners.SlidingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.assigners.WindowAssigner;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.util.Collector;

/** Hand-written Flink: streaming Jackson, long[] accumulators, heap state, object reuse, exactly once. */
public final class FlinkDataStream {
  public static void main(String[] args) throws Exception {
    StreamExecutionEnvironment flink = StreamExecutionEnvironment.getExecutionEnvironment(FlinkSettings.configuration());
    DataStream<String> results = switch (Job.VARIANT) {
      case "uuid" -> UuidJob.results(flink);
      case "decimal" -> DecimalJob.results(flink);
      case "distinct" -> DistinctJob.results(flink);
      case "avro" -> totals(flink, new AvroBids());
      case "filter" -> totals(flink, new FilteredBids());
      default -> totals(flink, new Bids());
    };
    results.sinkTo(KafkaSink.<String>builder()
        .setBootstrapServers(Job.BOOTSTRAP)
        .setDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE)
        .setTransactionalIdPrefix(Job.NAME)
        .setProperty("transaction.timeout.ms", "600000")
        .setProperty("batch.size", "262144")
        .setProperty("linger.ms", Job.LIVE ? "0" : "50")
        .setRecordSerializer(KafkaRecordSerializationSchema.builder()
            .setTopic(Job.NAME).setValueSerializationSchema(new SimpleStringSchema()).build())
        .build());
    flink.execute();
  }

  private static DataStream<String> totals(StreamExecutionEnvironment flink, DeserializationSchema<Bid> format) {
    return read(flink, format, (bid, written) -> bid.time)
        .keyBy(bid -> bid.key, Types.LONG)
        .window(windows())
        .aggregate(new Totals(), new Results());
  }

  static <T> DataStream<T> read(
      StreamExecutionEnvironment flink, DeserializationSchema<T> format, SerializableTimestampAssigner<T> time) {
    KafkaSource<T> source = KafkaSource.<T>builder()
        .setBootstrapServers(Job.BOOTSTRAP)
        .setTopics(Job.TOPIC)
        .setGroupId(Job.NAME)
        .setStartingOffsets(OffsetsInitializer.earliest())
        .setProperty("isolation.level", "read_committed")
        .setProperty("max.poll.records", "10000")
        .setProperty("receive.buffer.bytes", "-1")
        .setValueOnlyDeserializer(format)
        .build();
    WatermarkStrategy<T> watermarks = WatermarkStrategy
        .<T>forBoundedOutOfOrderness(Duration.ofMillis(Job.OUT_OF_ORDER_MS))
        .withTimestampAssigner(time);
    return flink.fromSource(source, watermarks, "bids");
  }

  static WindowAssigner<Object, TimeWindow> windows() {
    Duration size = Duration.ofMillis(Job.SIZE_MS);
    return switch (Job.WINDOW) {
      case "sliding" -> SlidingEventTimeWindows.of(size, Duration.ofMillis(Job.EVERY_MS));
      case "session" -> EventTimeSessionWindows.withGap(size);
      default -> TumblingEventTimeWindows.of(size);
    };
  }

  public static final class Bids extends AbstractDeserializationSchema<Bid> {
    @Override public Bid deserialize(byte[] bytes) { return Bid.parse(bytes); }
  }

  public static final class Totals implements AggregateFunction<Bid, long[], long[]> {
    @Override public long[] createAccumulator() { return new long[3]; }
    @Override public long[] add(Bid bid, long[] totals) { return Job.add(totals, bid.price); }
    @Override public long[] merge(long[] a, long[] b) { return Job.merge(a, b); }
    @Override public long[] getResult(long[] totals) { return totals; }
  }

  public static final class Results implements WindowFunction<long[], String, Long, TimeWindow> {
    @Override public void apply(Long key, TimeWindow window, Iterable<long[]> totals, Collector<String> out) {
      out.collect(Job.result(key, window.getStart(), window.getEnd(), totals.iterator().next()));
    }
  }
}
