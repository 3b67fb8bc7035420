# Alerts on gridgate's /metrics. They take the scrape job to be called "gridgate".
groups:
  - name: gridgate
    rules:
      - alert: GridgateDown
        expr: up{job="gridgate"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer, or refuses Prometheus's credentials"

      - alert: GridgateStoreFailing
        expr: gridgate_store_writable == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot write its store, and refuses new jobs; look at the disk of state_dir"

      - alert: GridgateSchedulerUnreadable
        expr: max without (list) (gridgate_snapshot_stale) == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot read its scheduler; run gridgated --check"

      # The store and the scheduler have the two alerts above.
      - alert: GridgateWorkStuck
        expr: gridgate_troubles{part!~"store|scheduler"} > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Jobs on {{ $labels.instance }} wait for a fault of the site ({{ $labels.part }}); /healthz names it"

      - alert: GridgateSchedulerSlow
        expr: >
          histogram_quantile(0.9, sum without (command) (rate(gridgate_scheduler_command_duration_seconds_bucket[10m])))
          > 10
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "A tenth of the scheduler's commands on {{ $labels.instance }} take over 10 seconds"

      # The other operations wait by design, or for the scheduler.
      - alert: GridgateRequestsSlow
        expr: >
          histogram_quantile(0.9, sum without (operation) (rate(
            gridgate_request_duration_seconds_bucket{operation=~"CreateActivity|GetActivityStatuses"}[10m]))) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "A tenth of the submissions and status requests to {{ $labels.instance }} take over a second"

      - alert: GridgateHostsDown
        expr: sum without (state) (gridgate_hosts{state="down"}) / sum without (state) (gridgate_hosts) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the hosts behind {{ $labels.instance }} are down"

      - alert: GridgateHostFailsJobs
        expr: gridgate_troubled_hosts{diagnosis="FailingHost"} > 0
        labels: {severity: warning}
        annotations:
          summary: "Jobs fail at once on a host behind {{ $labels.instance }}; gridgate health names it"

      # A request that can never be met is its owner's to mend.
      - alert: GridgateJobsStuck
        expr: gridgate_stuck_jobs{diagnosis=~"HeldBySystem|HostDown|PastLimit|StuckCompleting|RequeuedRepeatedly"} > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "Jobs stuck as {{ $labels.diagnosis }} on {{ $labels.instance }}: {{ $value }}; see gridgate health"

      - alert: GridgateMessagesUndelivered
        expr: gridgate_undelivered_messages > 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot deliver its notifications; gridgate health says why"

      - alert: GridgateCertificateExpiring
        expr: gridgate_certificate_expiry_timestamp_seconds - time() < 14 * 86400
        labels: {severity: warning}
        annotations:
          summary: "The certificate of {{ $labels.instance }} expires within two weeks; renew it"

      # A CA's users are refused once its CRL has expired.
      - alert: GridgateCrlExpiring
        expr: gridgate_crl_expiry_timestamp_seconds - time() < 86400
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "The CRL of {{ $labels.ca }} on {{ $labels.instance }} expires within a day; is fetch-crl running?"

      - alert: GridgateCaExpiring
        expr: gridgate_ca_expiry_timestamp_seconds - time() < 14 * 86400
        labels: {severity: warning}
        annotations:
          summary: "The CA {{ $labels.ca }} on {{ $labels.instance }} expires within two weeks; update the CAs"

      - alert: GridgatePoolEmptying
        expr: gridgate_pool_free_accounts / gridgate_pool_accounts <= 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The pool {{ $labels.pool }} on {{ $labels.instance }} is nearly used up; see gridgate admin leases"

      - alert: GridgateApelBehind
        expr: time() - gridgate_apel_written_timestamp_seconds > 2 * 86400
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has not written its APEL messages for two days; its log says why"
