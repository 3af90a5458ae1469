"""The car, the tire and trained policies as files that need no Python."""

from vehgym.export.c_policy import export_c
from vehgym.export.fmu.package import export_fmu
from vehgym.export.onnx_policy import export_onnx

__all__ = ["export_c", "export_fmu", "export_onnx"]
