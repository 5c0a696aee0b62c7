"""A linear calibration as an Excel workbook with live formulas: paste a spectrum, and read the result."""

from fda_core.export.workbook.book import why_no_workbook, workbook_bytes

__all__ = ["why_no_workbook", "workbook_bytes"]
