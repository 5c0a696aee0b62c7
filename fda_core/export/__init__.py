"""A calibration in forms that run without FDA Core: an ONNX graph, and a workbook with live formulas."""
