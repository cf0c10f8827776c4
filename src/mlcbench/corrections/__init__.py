"""Corrections of a binary classifier by its behaviour on near-by validation rows."""

from mlcbench.corrections.bmc import BMC
from mlcbench.corrections.local import Correction, Local, Validation
from mlcbench.corrections.rrc import rrc
from mlcbench.corrections.scm import SCM

__all__ = ["BMC", "SCM", "Correction", "Local", "Validation", "rrc"]
