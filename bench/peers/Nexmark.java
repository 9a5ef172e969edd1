import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.TableDescriptor;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.catalog.Column;

/** Runs one of Nexmark's queries in Flink SQL, from Kafka to Kafka and exactly once. */
public final class Nexmark {
  static final String BOOTSTRAP = System.getProperty("job.bootstrap");
  static final String TOPIC = System.getProperty("job.topic");
  /** Of the sink, the group and the transactions. */
  private static final String NAME = System.getProperty("job.name");

  private record View(String name, String kind, String fields) {
    /** The source decodes every column that it declares, so it gets only those that the query names. */
    List<String> fieldsIn(String query) {
      return Stream.of(fields.split(", ")).filter(field -> names(query, nameOf(field))).toList();
    }
  }

  private static final List<View> VIEWS = List.of(
      new View("people", "person", "id BIGINT, name STRING, city STRING, state STRING"),
      new View("auctions", "auction", "id BIGINT, item STRING, description STRING, initialBid BIGINT, reserve BIGINT, "
          + "expires BIGINT, seller BIGINT, category BIGINT, extra STRING"),
      new View("bids", "bid", "auction BIGINT, bidder BIGINT, price BIGINT, channel STRING, url STRING, extra STRING"));

  public static void main(String[] args) throws Exception {
    String query = Files.readString(Path.of(System.getProperty("job.query")));
    List<String> key = Stream.of(System.getProperty("job.updatesBy").split(",")).filter(name -> !name.isEmpty()).toList();
    StreamTableEnvironment sql = StreamTableEnvironment.create(
        StreamExecutionEnvironment.getExecutionEnvironment(FlinkSettings.configuration()));
    sql.getConfig().set("table.local-time-zone", "UTC").set("table.optimizer.agg-phase-strategy", "TWO_PHASE");
    if (!key.isEmpty()) {
      // A second's updates are gathered, as the manifests' trigger does.
      sql.getConfig()
          .set("table.exec.mini-batch.enabled", "true")
          .set("table.exec.mini-batch.allow-latency", "1s")
          .set("table.exec.mini-batch.size", "50000")
          // One thread cannot reorder a key's updates.
          .set("table.exec.sink.upsert-materialize", "NONE");
    }
    sql.createTemporarySystemFunction("SIDE_LABEL", SideLabel.class);
    declareSource(sql, query);
    Table results = sql.sqlQuery(query);
    results.executeInsert(sink(results, key)).await();
  }

  private static void declareSource(StreamTableEnvironment sql, String query) {
    List<View> views = VIEWS.stream().filter(view -> names(query, view.name)).toList();
    String rows = views.stream()
        .map(view -> "%s ROW<%s>".formatted(view.kind, String.join(", ", view.fieldsIn(query))))
        .collect(Collectors.joining(", "));
    sql.executeSql("""
        CREATE TABLE events (kind STRING, serial BIGINT, `time` BIGINT, %s,
          t AS TO_TIMESTAMP_LTZ(`time`, 3), WATERMARK FOR t AS t - INTERVAL '4' SECOND) WITH (
          'connector' = 'kafka', 'topic' = '%s', 'properties.bootstrap.servers' = '%s', 'properties.group.id' = '%s',
          'properties.isolation.level' = 'read_committed', 'properties.max.poll.records' = '10000',
          'properties.receive.buffer.bytes' = '-1', 'scan.startup.mode' = 'earliest-offset', 'format' = 'json')
        """.formatted(rows, TOPIC, BOOTSTRAP, NAME));
    for (View view : views) {
      String columns = view.fieldsIn(query).stream()
          .map(field -> "e.%s.%s".formatted(view.kind, nameOf(field)))
          .collect(Collectors.joining(", "));
      sql.executeSql("CREATE VIEW %s AS SELECT %s, serial, `time`, t FROM events e WHERE kind = '%s'"
          .formatted(view.name, columns, view.kind));
    }
  }

  private static TableDescriptor sink(Table results, List<String> key) {
    Schema.Builder schema = Schema.newBuilder();
    for (Column column : results.getResolvedSchema().getColumns()) {
      schema.column(column.getName(), key.contains(column.getName()) ? column.getDataType().notNull() : column.getDataType());
    }
    TableDescriptor.Builder sink = TableDescriptor.forConnector(key.isEmpty() ? "kafka" : "upsert-kafka")
        .option("topic", NAME)
        .option("value.format", "json")
        .option("value.json.timestamp-format.standard", "ISO-8601")
        .option("sink.delivery-guarantee", "exactly-once")
        .option("sink.transactional-id-prefix", NAME)
        .option("properties.bootstrap.servers", BOOTSTRAP)
        .option("properties.transaction.timeout.ms", "600000")
        .option("properties.batch.size", "262144")
        .option("properties.linger.ms", "50");
    if (!key.isEmpty()) {
      schema.primaryKey(key);
      sink.option("key.format", "json")
          .option("sink.buffer-flush.interval", "1s")
          .option("sink.buffer-flush.max-rows", "50000");
    }
    return sink.schema(schema.build()).build();
  }

  private static String nameOf(String field) {
    return field.split(" ")[0];
  }

  private static boolean names(String query, String word) {
    return Pattern.compile("\\b" + word + "\\b").matcher(query).find();
  }
}
