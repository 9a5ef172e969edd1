import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.functions.FunctionContext;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;

/** The table of q13, read once into a map. That is what a lookup join with a full cache does, and Kafka's connector has none. */
public final class SideLabel extends ScalarFunction {
  private final Map<Long, String> labels = new HashMap<>();

  @Override public void open(FunctionContext context) throws Exception {
    TopicPartition side = new TopicPartition(Nexmark.TOPIC + "-side", 0);
    ObjectMapper json = new ObjectMapper();
    Map<String, Object> settings = Map.of("bootstrap.servers", Nexmark.BOOTSTRAP, "auto.offset.reset", "earliest");
    try (KafkaConsumer<String, String> reader = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
      reader.assign(List.of(side));
      for (long end = reader.endOffsets(List.of(side)).get(side); reader.position(side) < end; ) {
        for (ConsumerRecord<String, String> record : reader.poll(Duration.ofSeconds(1))) {
          JsonNode row = json.readTree(record.value());
          labels.put(row.get("id").asLong(), row.get("label").asText());
        }
      }
    }
  }

  public String eval(Long id) {
    return labels.get(id);
  }
}
