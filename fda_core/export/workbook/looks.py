"""The formats of the workbook's cells."""

from typing import Any

from fda_core._base.display import fixed


class Looks:
    def __init__(self, book: Any) -> None:
        self._book = book
        self.title = book.add_format({"bold": True, "font_size": 14})
        self.heading = book.add_format({"bold": True, "text_wrap": True, "bottom": 1, "align": "center"})
        self.paragraph = book.add_format({"text_wrap": True, "valign": "top"})
        self.cell = self._in_table()
        self.warning = self._in_table(bold=True, font_color="#B3261E")
        self.status = book.add_format({"bold": True, "text_wrap": True, "valign": "vcenter"})
        self.alarm = book.add_format({"font_color": "#B3261E"})
        self.paste_here = book.add_format({"bg_color": "#FFF8DC", "border": 1, "border_color": "#D9D9D9"})

    def _in_table(self, **properties: object) -> Any:
        return self._book.add_format({"text_wrap": True, "align": "center", "valign": "vcenter", **properties})

    def number(self, decimals: int, **properties: object) -> Any:
        return self._in_table(num_format=fixed(0, decimals), **properties)
