"""What every question returns."""

import json
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from payoff.findings import Finding
from payoff.options import Place
from payoff.results.page import Page, Sheet

if TYPE_CHECKING:
    import polars as pl

    from payoff.measures.intervals import Estimate
    from payoff.models.file import Saved
    from payoff.tables.write import Rows, Writer

REPORT, SUMMARY, ROWS, MODEL = "report.html", "result.json", "rows.csv", "model.payoff"
WORKBOOK = "rows.xlsx"


@dataclass(frozen=True, repr=False)
class Result:
    """A headline, and the figures, tables and findings behind it."""

    headline: str
    figures: Mapping[str, "Estimate"] = field(default_factory=dict)
    tables: Mapping[str, Sequence[Mapping[str, Any]]] = field(default_factory=dict)
    findings: Sequence[Finding] = ()
    provenance: Mapping[str, Any] = field(default_factory=dict)
    model: "Saved | None" = None
    row_table: "Rows | None" = None
    # What a terminal shows under the headline.
    summary: Sequence[str | Sheet] = ()
    next_step: str = ""
    # Called only when a page is wanted.
    page: Callable[[], Page] = Page
    # The files that were read, which saving never overwrites.
    inputs: Sequence[Path] = ()
    # Text files to save, by name. The command line prints the first alone on standard output.
    documents: Mapping[str, str] = field(default_factory=dict)
    # What is worth saving with --out, or with --rows, such as "every rule". Until it is, the next step says so first.
    out_saves: str = ""
    rows_saves: str = ""

    @property
    def document(self) -> str | None:
        """The text that the question was asked for, such as export's SQL."""
        return next(iter(self.documents.values()), None)

    @cached_property
    def rows(self) -> "pl.DataFrame | None":
        """The per-row table: the input's columns, then the new ones."""
        return None if self.row_table is None else self.row_table.frame()

    def to_dict(self) -> dict[str, Any]:
        figures = {
            name: {part: value for part, value in vars(figure).items() if part == "value" or value is not None}
            for name, figure in self.figures.items()
        }
        findings = [
            {"code": finding.code, "columns": finding.columns, "message": finding.message} for finding in self.findings
        ]
        whole = {"figures": figures, "tables": self.tables, "findings": findings, "provenance": self.provenance}
        document = {} if self.document is None else {"document": self.document}
        return {"headline": self.headline, **_plain(whole), "next_step": self.next_step, **document}

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=2, allow_nan=False)

    def to_html(self) -> str:
        from payoff.results.report import render_report

        return render_report(self)

    def save(self, folder: Place) -> Path:
        """Write the report, the result, and any rows and model. Returns the folder."""
        from payoff.tables.write import write_files

        folder = Path(folder).expanduser()
        write_files({folder / name: writer for name, writer in self.files().items()}, self.inputs)
        return folder

    def files(self) -> "dict[str, Writer]":
        """What `save` writes, by file name."""
        from payoff.models.file import can_be_saved, write_model

        writers: dict[str, Writer] = {REPORT: lambda file: file.write(self.to_html().encode())}
        if self.row_table is not None:
            writers[ROWS] = self.row_table.write_csv
            from_workbook = any("sheet" in source for source in self.provenance.get("inputs", ()))
            if from_workbook and self.row_table.fit_a_worksheet():
                writers[WORKBOOK] = self.row_table.writer(".xlsx")
        if (model := self.model) is not None and can_be_saved(model):
            writers[MODEL] = lambda file: write_model(model, file)
        writers |= {name: _text_writer(text) for name, text in self.documents.items()}
        writers[SUMMARY] = lambda file: file.write(self.to_json().encode() + b"\n")
        return writers

    def __repr__(self) -> str:
        from payoff.results.terminal import render_text

        return render_text(self)

    def _repr_html_(self) -> str:
        from payoff.results.notebook import render_cell

        return render_cell(self)


def _text_writer(text: str) -> "Writer":
    return lambda file: file.write(text.encode())


def _plain(value: Any) -> Any:
    """The value in JSON's own types."""
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    value = value.item() if hasattr(value, "item") else value
    return None if isinstance(value, float) and not math.isfinite(value) else value
