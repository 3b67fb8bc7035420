#!/bin/sh
# Cancels the activities that Snakemake names. Snakemake 7 names those that have ended too, which is no fault.
gridgate cancel "$@" || true
