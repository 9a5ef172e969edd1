/** Of the record that ends each transaction in a state topic. */
export const CHECKPOINT_KEY = Buffer.from('checkpoint');

/** What tells one life of one flow from every other on a Kafka cluster. */
export interface FlowIdentity {
  readonly resourcePrefix: string;
  readonly namespace: string;
  readonly flowId: string;
  readonly stateVersion: number;
}

/** The names of a flow's internal Kafka resources. They are a stored format: never change one. */
export class FlowNames {
  readonly group: string;
  readonly defaultDeadLetterTopic: string;
  readonly ledgerTopic: string;
  /** Holds the state on its way into this generation. */
  readonly cutTopic: string;
  readonly generation: number;
  private readonly stem: string;

  /** Each move of a state version's state begins a new generation. */
  constructor({ resourcePrefix, namespace, flowId, stateVersion }: FlowIdentity, generation = 0) {
    const flow = `${resourcePrefix}${namespace}.${flowId}`;
    this.group = `${flow}.v${stateVersion}`;
    this.defaultDeadLetterTopic = `${flow}.dead-letter`;
    this.ledgerTopic = `${this.group}.generations`;
    this.generation = generation;
    this.stem = generation === 0 ? this.group : `${this.group}.g${generation}`;
    this.cutTopic = `${this.stem}.cut`;
  }

  /** The topic that feeds a stage that reads no source. */
  shuffleTopic(stage: number): string {
    return `${this.stem}.shuffle-${stage}`;
  }

  /** Every stage has one, with a partition per task: a stage with no windows still has checkpoints. */
  stateTopic(stage: number): string {
    return `${this.stem}.state-${stage}`;
  }

  transactionalId(stage: number, task: number): string {
    return `${this.stem}.task-${stage}-${task}`;
  }

  /** A table store's `job` column. */
  job(stage: number, stateTopicId: string): string {
    return `${this.stateTopic(stage)}/${stateTopicId}`;
  }
}

/** It does not name the flow, since a snapshot outlives its flow and another may start from it. */
export function snapshotTopic(resourcePrefix: string, namespace: string, name: string): string {
  return `${resourcePrefix}${namespace}.${name}.snapshot`;
}
