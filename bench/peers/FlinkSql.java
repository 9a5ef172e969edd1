import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;

/** Flink SQL: a two-phase window aggregate over just the columns that it reads, exactly once. */
public final class FlinkSql {
  public static void main(String[] args) throws Exception {
    StreamTableEnvironment sql = StreamTableEnvironment.create(
        StreamExecutionEnvironment.getExecutionEnvironment(FlinkSettings.configuration()));
    sql.getConfig().set("table.local-time-zone", "UTC").set("table.optimizer.agg-phase-strategy", "TWO_PHASE");

    String columns = Job.NESTED
        ? "bid ROW<%1$s BIGINT, price BIGINT>, %1$s AS bid.%1$s, price AS bid.price".formatted(Job.KEY)
        : "%s BIGINT, price BIGINT".formatted(Job.KEY);
    sql.executeSql("""
        CREATE TABLE bids (%s, `time` BIGINT, t AS TO_TIMESTAMP_LTZ(`time`, 3), WATERMARK FOR t AS t - %s) WITH (
          'connector' = 'kafka', 'topic' = '%s', 'properties.bootstrap.servers' = '%s', 'properties.group.id' = '%s',
          'properties.isolation.level' = 'read_committed', 'properties.max.poll.records' = '10000',
          'properties.receive.buffer.bytes' = '-1', 'scan.startup.mode' = 'earliest-offset', 'format' = 'json')
        """.formatted(columns, interval(Job.OUT_OF_ORDER_MS), Job.TOPIC, Job.BOOTSTRAP, Job.NAME));
    sql.executeSql("""
        CREATE TABLE results (`key` BIGINT, `start` TIMESTAMP(3), `end` TIMESTAMP(3), `count` BIGINT, `sum` BIGINT, `max` BIGINT) WITH (
          'connector' = 'kafka', 'topic' = '%1$s', 'properties.bootstrap.servers' = '%2$s', 'format' = 'json',
          'json.timestamp-format.standard' = 'ISO-8601', 'sink.delivery-guarantee' = 'exactly-once',
          'sink.transactional-id-prefix' = '%1$s', 'properties.transaction.timeout.ms' = '600000',
          'properties.batch.size' = '262144', 'properties.linger.ms' = '%3$s')
        """.formatted(Job.NAME, Job.BOOTSTRAP, Job.LIVE ? 0 : 50));
    sql.executeSql("""
        INSERT INTO results SELECT %1$s, window_start, window_end, COUNT(*), SUM(price), MAX(price)
        FROM TABLE(%2$s) GROUP BY %1$s, window_start, window_end
        """.formatted(Job.KEY, windows())).await();
  }

  private static String windows() {
    return switch (Job.WINDOW) {
      case "sliding" -> "HOP(TABLE bids, DESCRIPTOR(t), %s, %s)".formatted(interval(Job.EVERY_MS), interval(Job.SIZE_MS));
      case "session" -> "SESSION(TABLE bids PARTITION BY %s, DESCRIPTOR(t), %s)".formatted(Job.KEY, interval(Job.SIZE_MS));
      default -> "TUMBLE(TABLE bids, DESCRIPTOR(t), %s)".formatted(interval(Job.SIZE_MS));
    };
  }

  private static String interval(long ms) {
    return "INTERVAL '%d.%03d' SECOND".formatted(ms / 1000, ms % 1000);
  }
}
