groups:
  - name: mullion
    rules:
      - alert: MullionFlowStalled
        expr: mullion_flow_condition{type="Stalled", status="True"} == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: 'The flow {{ $labels.namespace }}/{{ $labels.flow }} is stalled with {{ $labels.reason }}, and needs a person.'
      - alert: MullionFlowNotReady
        expr: max by (namespace, flow) (mullion_flow_condition{type="Reconciling", status="True"}) == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: 'The flow {{ $labels.namespace }}/{{ $labels.flow }} has not been ready for 15 minutes.'
      - alert: MullionFlowDropsEverything
        expr: mullion_flow_condition{type="Producing", status="False", reason=~"AllDeadLettered|FieldNeverSeen"} == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: 'The flow {{ $labels.namespace }}/{{ $labels.flow }} reads events and writes nothing: {{ $labels.reason }}.'
      - alert: MullionWatermarkHeld
        expr: max by (namespace, flow) (mullion_flow_condition{type="Producing", status="False", reason="WatermarkHeld"}) == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: 'The flow {{ $labels.namespace }}/{{ $labels.flow }} has open windows, and its watermark stands still. Its Producing condition names the partition.'
      - alert: MullionWorkersUnreachable
        expr: max by (namespace, flow) (mullion_flow_condition{type="Producing", reason="WorkersUnreachable"}) == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: 'The operator cannot reach the workers of {{ $labels.namespace }}/{{ $labels.flow }}, so it would not see them stall.'
      - alert: MullionDeadLetters
        expr: sum by (namespace, flow, reason) (increase(mullion_dead_letters_total[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: 'The flow {{ $labels.namespace }}/{{ $labels.flow }} is dead-lettering records as {{ $labels.reason }}.'
      - alert: MullionInputSkipped
        expr: time() - max by (namespace, flow, topic) (mullion_input_gap_timestamp_seconds) < 3600
        labels: {severity: warning}
        annotations:
          summary: 'The flow {{ $labels.namespace }}/{{ $labels.flow }} skipped lost records of {{ $labels.topic }}, so its results may lack events.'
      - alert: MullionLagGrowing
        # Only the stages that read a source count records.
        expr: >-
          sum by (namespace, flow) (mullion_input_lag_records and on (namespace, flow, stage) mullion_records_total) > 100000
          and sum by (namespace, flow) (deriv(mullion_input_lag_records[10m]) and on (namespace, flow, stage) mullion_records_total) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: 'The flow {{ $labels.namespace }}/{{ $labels.flow }} is falling behind its source. Add replicas.'
      - alert: MullionShuffleLagging
        # A shuffle record holds many events, and a full shuffle pauses its senders, so the lag is small and need not grow.
        expr: max by (namespace, flow, stage) (min_over_time(mullion_input_lag_records[5m]) unless on (namespace, flow, stage) mullion_records_total) > 30
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: 'Stage {{ $labels.stage }} of the flow {{ $labels.namespace }}/{{ $labels.flow }} does not catch up with its shuffle. Look for a hot key or a slow sink, or add replicas.'
      - alert: MullionStoreStalled
        expr: mullion_store_condition{type="Stalled", status="True"} == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: 'The store {{ $labels.namespace }}/{{ $labels.store }} is stalled with {{ $labels.reason }}, and needs a person.'
      - alert: MullionStoreNotReady
        expr: max by (namespace, store) (mullion_store_condition{type="Reconciling", status="True"}) == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: 'The store {{ $labels.namespace }}/{{ $labels.store }} has not been ready for 15 minutes.'
      - alert: MullionStoreNotSynced
        expr: max by (namespace, store) (mullion_store_condition{type="Synced", status="False"}) == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: 'Workers cannot write to the store {{ $labels.namespace }}/{{ $labels.store }}. Its Synced condition says why.'
      - alert: MullionStoreBehind
        expr: max by (namespace, flow) (mullion_store_sync_failing) == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: 'The flow {{ $labels.namespace }}/{{ $labels.flow }} cannot write to its store. Its state log grows, and a restart would wait for the store.'
      - alert: MullionHeapNearlyFull
        # State fills a healthy heap too. It is squeezed out only by what cannot go to disk.
        expr: >-
          min_over_time(nodejs_heap_size_used_bytes[10m]) / mullion_heap_limit_bytes > 0.6
          unless mullion_state_room_bytes / mullion_heap_limit_bytes > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: 'A worker of {{ $labels.namespace }}/{{ $labels.flow }} is close to StateTooLarge. Raise its memory limit, or add replicas.'
      - alert: MullionOperatorDown
        expr: absent(mullion_operator_leader == 1)
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: No Mullion operator leads. Flows run on, but edits and status wait.
