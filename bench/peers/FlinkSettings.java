import java.util.Map;
import org.apache.flink.configuration.Configuration;

final class FlinkSettings {
  /** One thread, heap state, object reuse, a checkpoint a second, and nothing listening beyond loopback. */
  static Configuration configuration() {
    return Configuration.fromMap(Map.of(
        "parallelism.default", "1",
        "pipeline.object-reuse", "true",
        "state.backend.type", "hashmap",
        "execution.checkpointing.interval", "1s",
        "execution.checkpointing.dir", "file://" + System.getProperty("java.io.tmpdir") + "/checkpoints",
        "restart-strategy.type", "none",
        "taskmanager.memory.managed.size", "256m",
        "rest.bind-address", "127.0.0.1",
        "jobmanager.bind-host", "127.0.0.1",
        "taskmanager.bind-host", "127.0.0.1"));
  }
}
