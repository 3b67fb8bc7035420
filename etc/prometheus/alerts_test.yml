# promtool test rules alerts_test.yml
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: a healthy service, and one with passing troubles, raise nothing
    interval: 1m
    input_series:
      - {series: 'up{job="gridgate", instance="gate"}', values: '1 0 1+0x90'}
      - {series: 'gridgate_store_writable{instance="gate"}', values: '1+0x90'}
      - {series: 'gridgate_snapshot_stale{instance="gate", list="jobs"}', values: '0 1 1 1 0+0x90'}
      - {series: 'gridgate_hosts{instance="gate", state="up"}', values: '99+0x90'}
      - {series: 'gridgate_hosts{instance="gate", state="down"}', values: '1+0x90'}
      - {series: 'gridgate_troubled_hosts{instance="gate", diagnosis="MemoryFloor"}', values: '9+0x90'}
      - {series: 'gridgate_stuck_jobs{instance="gate", diagnosis="TooMuchTime"}', values: '9+0x90'}
      - {series: 'gridgate_undelivered_messages{instance="gate"}', values: '1+0x20 0+0x70'}
      - {series: 'gridgate_certificate_expiry_timestamp_seconds{instance="gate"}', values: '2592000+0x90'}
      - {series: 'gridgate_crl_expiry_timestamp_seconds{instance="gate", ca="/CN=CA"}', values: '259200+0x90'}
      - {series: 'gridgate_ca_expiry_timestamp_seconds{instance="gate", ca="/CN=CA"}', values: '2592000+0x90'}
      - {series: 'gridgate_pool_accounts{instance="gate", pool="astro"}', values: '50+0x90'}
      - {series: 'gridgate_pool_free_accounts{instance="gate", pool="astro"}', values: '6+0x90'}
      - {series: 'gridgate_apel_written_timestamp_seconds{instance="gate"}', values: '0+0x90'}
      - series: 'gridgate_request_duration_seconds_bucket{instance="gate", operation="WaitForActivities", le="60"}'
        values: '0+9x90'
      - series: 'gridgate_request_duration_seconds_bucket{instance="gate", operation="WaitForActivities", le="+Inf"}'
        values: '0+9x90'
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{alertstate="firing"}[80m])', eval_time: 80m, exp_samples: []}

  - name: each lasting trouble raises its alert
    interval: 1m
    input_series:
      - {series: 'up{job="gridgate", instance="gate"}', values: '0+0x90'}
      - {series: 'gridgate_store_writable{instance="gate"}', values: '0+0x90'}
      - {series: 'gridgate_troubles{instance="gate", part="store"}', values: '1+0x90'}
      - {series: 'gridgate_troubles{instance="gate", part="share"}', values: '1+0x90'}
      - {series: 'gridgate_snapshot_stale{instance="gate", list="jobs"}', values: '1+0x90'}
      - {series: 'gridgate_snapshot_stale{instance="gate", list="hosts"}', values: '1+0x90'}
      - {series: 'gridgate_hosts{instance="gate", state="up"}', values: '3+0x90'}
      - {series: 'gridgate_hosts{instance="gate", state="down"}', values: '1+0x90'}
      - {series: 'gridgate_troubled_hosts{instance="gate", diagnosis="FailingHost"}', values: '1+0x90'}
      - {series: 'gridgate_stuck_jobs{instance="gate", diagnosis="HostDown"}', values: '4+0x90'}
      - {series: 'gridgate_certificate_expiry_timestamp_seconds{instance="gate"}', values: '86400+0x90'}
      - {series: 'gridgate_crl_expiry_timestamp_seconds{instance="gate", ca="/CN=CA"}', values: '3600+0x90'}
      - {series: 'gridgate_ca_expiry_timestamp_seconds{instance="gate", ca="/CN=CA"}', values: '86400+0x90'}
      - {series: 'gridgate_pool_accounts{instance="gate", pool="astro"}', values: '50+0x90'}
      - {series: 'gridgate_pool_free_accounts{instance="gate", pool="astro"}', values: '5+0x90'}
      - {series: 'gridgate_apel_written_timestamp_seconds{instance="gate"}', values: '-259200+0x90'}
      - {series: 'gridgate_undelivered_messages{instance="gate"}', values: '1+0x90'}
      - series: 'gridgate_request_duration_seconds_bucket{instance="gate", operation="CreateActivity", le="2.5"}'
        values: '0+9x90'
      - series: 'gridgate_request_duration_seconds_bucket{instance="gate", operation="CreateActivity", le="+Inf"}'
        values: '0+9x90'
      - series: 'gridgate_scheduler_command_duration_seconds_bucket{instance="gate", command="squeue", le="60"}'
        values: '0+6x90'
      - series: 'gridgate_scheduler_command_duration_seconds_bucket{instance="gate", command="squeue", le="+Inf"}'
        values: '0+6x90'
    promql_expr_test:
      - expr: 'count(ALERTS{alertstate="firing"})'
        eval_time: 80m
        exp_samples: [{labels: '{}', value: 15}]
    alert_rule_test:
      - alertname: GridgateHostsDown
        eval_time: 11m
        exp_alerts:
          - exp_labels: {instance: gate, severity: warning}
            exp_annotations: {summary: 25% of the hosts behind gate are down}
      - alertname: GridgateJobsStuck
        eval_time: 31m
        exp_alerts:
          - exp_labels: {instance: gate, severity: warning, diagnosis: HostDown}
            exp_annotations: {summary: "Jobs stuck as HostDown on gate: 4; see gridgate health"}
