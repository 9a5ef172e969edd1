import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.*;
import org.apache.kafka.streams.state.SessionStore;

/** Kafka Streams: streaming Jackson, binary serdes, in-memory window stores, a 256 MB cache, suppress, exactly once. */
public final class Streams {
  /** Its repartition topic lets one partition overtake another, and a shorter grace drops events that are on time. */
  private static final Duration GRACE = Duration.ofMillis(Job.LIVE ? 0 : 30_000);

  private static final Serde<Bid> BIDS = Serdes.serdeFrom((topic, bid) -> null, (topic, bytes) -> Bid.parse(bytes));
  private static final Serde<long[]> TOTALS = Serdes.serdeFrom(
      (topic, totals) -> totals == null ? null
          : ByteBuffer.allocate(24).putLong(totals[0]).putLong(totals[1]).putLong(totals[2]).array(),
      (topic, bytes) -> {
        if (bytes == null) return null;
        ByteBuffer buffer = ByteBuffer.wrap(bytes);
        return new long[] {buffer.getLong(), buffer.getLong(), buffer.getLong()};
      });

  public static void main(String[] args) {
    StreamsBuilder builder = new StreamsBuilder();
    KGroupedStream<Long, Long> prices = builder
        .stream(Job.TOPIC, Consumed.with(Serdes.ByteArray(), BIDS)
            .withTimestampExtractor((record, streamTime) -> ((Bid) record.value()).time))
        .map((ignored, bid) -> KeyValue.pair(bid.key, bid.price))
        .groupByKey(Grouped.with(Serdes.Long(), Serdes.Long()));
    // Its sessions end at their last event.
    long gap = Job.WINDOW.equals("session") ? Job.SIZE_MS : 0;
    aggregate(prices)
        .suppress(Suppressed.untilWindowCloses(Suppressed.BufferConfig.unbounded()))
        .toStream()
        .filter((window, totals) -> totals != null)
        // The check reads keys as text.
        .map((at, totals) -> KeyValue.pair(at.key().toString(), Job.result(at.key(), at.window().start(), at.window().end() + gap, totals)))
        .to(Job.NAME, Produced.with(Serdes.String(), Serdes.String()));

    Properties settings = new Properties();
    settings.putAll(Map.of(
        "application.id", Job.NAME,
        "bootstrap.servers", Job.BOOTSTRAP,
        "processing.guarantee", "exactly_once_v2",
        "commit.interval.ms", 1000,
        "statestore.cache.max.bytes", 256L << 20,
        "dsl.store.suppliers.class", "org.apache.kafka.streams.state.BuiltInDslStoreSuppliers$InMemoryDslStoreSuppliers",
        "producer.batch.size", 262144,
        "producer.transaction.timeout.ms", 120_000,
        "consumer.receive.buffer.bytes", -1));
    new KafkaStreams(builder.build(), settings).start();
  }

  private static KTable<Windowed<Long>, long[]> aggregate(KGroupedStream<Long, Long> prices) {
    Duration size = Duration.ofMillis(Job.SIZE_MS);
    Aggregator<Long, Long, long[]> add = (key, price, totals) -> Job.add(totals, price);
    if (Job.WINDOW.equals("session")) {
      // The in-memory session store looks through every end time for each event, and is many times slower.
      Materialized<Long, long[], SessionStore<Bytes, byte[]>> store = Materialized.with(Serdes.Long(), TOTALS);
      return prices.windowedBy(SessionWindows.ofInactivityGapAndGrace(size, GRACE))
          .aggregate(() -> new long[3], add, (key, a, b) -> Job.merge(a, b), store.withStoreType(Materialized.StoreType.ROCKS_DB));
    }
    return prices.windowedBy(TimeWindows.ofSizeAndGrace(size, GRACE).advanceBy(Duration.ofMillis(Job.EVERY_MS)))
        .aggregate(() -> new long[3], add, Materialized.with(Serdes.Long(), TOTALS));
  }
}
