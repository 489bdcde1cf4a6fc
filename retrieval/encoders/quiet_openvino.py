"""The one import of OpenVINO. It reports usage as it is imported, unless told not to first."""

import os

os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"

import openvino

__all__ = ["openvino"]
