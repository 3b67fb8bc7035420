# The same for Snakemake 8 and later, which need snakemake-executor-plugin-cluster-generic.
executor: cluster-generic
cluster-generic-submit-cmd: submit.py
cluster-generic-status-cmd: status.py
cluster-generic-cancel-cmd: cancel.sh
jobs: 100
latency-wait: 60
