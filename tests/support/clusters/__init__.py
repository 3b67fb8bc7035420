"""The clusters that the contract suite runs against. To add one, derive from Cluster and list it here."""
from clusters.gridengine import GridEngineCluster
from clusters.htcondor import HtCondorCluster
from clusters.loadleveler import LoadLevelerCluster
from clusters.local import LocalCluster
from clusters.lsf import LsfCluster
from clusters.pbs import PbsCluster
from clusters.slurm import SlurmCluster

CLUSTERS = [LocalCluster, LoadLevelerCluster, SlurmCluster, GridEngineCluster, HtCondorCluster, LsfCluster, PbsCluster]
