"""What `compare` and `sensitivity` share: each file's record holds a table of classifiers."""

import json
import math
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ..batch import BatchOptions, Record, Task
from ..disk.writing import write_csv
from .batch_progress import BatchReport, run_with_progress
from .console import print_table, printable
from .estimation import estimated_by
from .options import Format
from .solve_report import print_totals

if TYPE_CHECKING:
    import pandas as pd

    from ..files.instance import Instance
    from ..problem import Problem


@dataclass(frozen=True)
class Study:
    rows_key: str  # of the table in a record
    table_fields: Sequence[str]
    csv_fields: Sequence[str]
    remarks: Callable[[Record], Iterable[str]]

    def record(self, table: "pd.DataFrame", instance: "Instance", problem: "Problem", **more: Any) -> Record:
        rows = [_json_row(row, instance) for row in table.to_dict("records")]
        return {
            "status": next((row["status"] for row in rows if row["status"] != "optimal"), "optimal"),
            "n": len(problem.X),
            "labelled": int(problem.terms.labelled.sum()),
            "features": list(instance.features),
            "columns": instance.columns,
            **more,
            self.rows_key: rows,
        }

    def run(self, tasks: Sequence[Task], batch: BatchOptions, output: Format) -> BatchReport:
        printers = {Format.JSON: _print_json, Format.TABLE: self._print_table}
        report = run_with_progress(tasks, batch, printers.get(output))
        if output == Format.CSV:
            self._print_csv(report.records)
        if len(tasks) > 1:
            print_totals(report.records, len(tasks))
        return report

    def _print_table(self, record: Record) -> None:
        if record["status"] == "error":  # already told, on stderr
            return
        print(printable(f"{record['instance']}: {record['n']:,} rows, {record['labelled']:,} labelled"))
        roles = "".join(f"; {role}: {name}" for role, name in record["columns"].items() if name)
        print(printable(f"features: {', '.join(record['features'])}{roles}"))
        rows = record[self.rows_key]
        fields = [name for name in self.table_fields if any(row[name] is not None for row in rows)]
        print_table(fields, ([_cell(row[name]) for name in fields] for row in rows))
        print(*map(printable, self.remarks(record)), "", sep="\n", flush=True)

    def _print_csv(self, records: list[Record]) -> None:
        header = ("instance", *self.csv_fields, "features", "error")
        flat = (
            record
            | {
                "features": ", ".join(record.get("features", ())),
                "estimated_propensity": estimated_by(record),
            }
            | row
            for record in records
            for row in record.get(self.rows_key, [{}])
        )
        write_csv(sys.stdout, header, ([row.get(name) for name in header] for row in flat))


def _json_row(row: dict[Any, Any], instance: "Instance") -> Record:
    from ..model_file import model_document

    finite = {k: None if isinstance(v, float) and not math.isfinite(v) else v for k, v in row.items()}
    return finite | {"classifier": model_document(row["classifier"], instance.one_hot)}


def _print_json(record: Record) -> None:
    print(json.dumps(record), flush=True)


def _cell(value: Any) -> str:
    return f"{value: .4f}" if isinstance(value, float) else "" if value is None else str(value)
