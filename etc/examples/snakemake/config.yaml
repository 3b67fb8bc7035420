# A profile for Snakemake 7: snakemake --profile THIS_FOLDER
cluster: submit.py
cluster-status: status.py
cluster-cancel: cancel.sh
jobs: 100
latency-wait: 60
