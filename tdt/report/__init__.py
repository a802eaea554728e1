"""Results for people and for programs: tables, plots and output folders."""

from tdt.report.det import det_plot
from tdt.report.output import output_folder, write_json
from tdt.report.result import Result
from tdt.report.tables import for_spreadsheets, measures_text, text_table

__all__ = [
    "Result",
    "det_plot",
    "for_spreadsheets",
    "measures_text",
    "output_folder",
    "text_table",
    "write_json",
]
