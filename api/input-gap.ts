/** Where `onDataLoss: Skip` last took a partition past lost records. */
export interface InputGap {
  readonly cause: (typeof GAP_CAUSES)[number];
  /** The offset that the flow was to read next, and the one that it went on from. */
  readonly from: number;
  readonly to: number;
  /** When, in epoch milliseconds. */
  readonly at: number;
}

export const GAP_CAUSES = ['Retention', 'Truncated', 'Recreated'] as const;

export function describeGap(topic: string, partition: number, { cause, from, to }: InputGap): string {
  const what = {
    Retention: `Retention removed offsets ${from} to ${to - 1} of ${topic}, partition ${partition}, before they were read.`,
    Truncated: `Partition ${partition} of ${topic} was truncated after the flow had read up to offset ${from}.`,
    Recreated: `The topic ${topic} was deleted and made again while the flow was at offset ${from} of partition ${partition}.`,
  };
  return `${what[cause]} The flow goes on from offset ${to}, so results may lack events.`;
}
