"""What `compare` and `sensitivity` share: each file's record holds a table of classifiers."""

import json
import math
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ..batch import BatchOptions, Record, Task
from ..disk.source import Source
from ..disk.writing import write_csv
from ..files.options import ReadOptions
from ..options import RiskOptions
from ..wording import printable
from .batch_progress import BatchReport, run_with_progress
from .console import RulesBelow, print_table
from .estimation import estimated_by
from .miss_cost import miss_cost_fields, miss_cost_remarks
from .options import Format
from .recount import agree, stored_classifier
from .solve_report import print_totals

if TYPE_CHECKING:
    import pandas as pd

    from ..classifiers import Classifier
    from ..files.instance import Instance
    from ..problem import Problem


@dataclass(frozen=True)
class Study:
    rows_key: str  # of the table in a record
    table_fields: Sequence[str]
    csv_fields: Sequence[str]
    optional_csv_fields: Sequence[str]  # those that only some options bring
    remarks: Callable[[Record], Iterable[str]]
    recount: Callable[[Record, "Classifier", "Problem"], Record]  # those figures of a row that need no fit
    print_more: Callable[[Record], None] = lambda _: None  # under the table
    shown: Callable[[Record], Record] = lambda row: row  # a row as that table has it

    def record(self, table: "pd.DataFrame", instance: "Instance", problem: "Problem", **more: Any) -> Record:
        rows = [_json_row(row, instance) for row in table.to_dict("records")]
        costs = miss_cost_fields(problem.terms.options)
        return {**_summary(rows, instance, problem), **costs, **more, self.rows_key: rows}

    def confirms(self, record: Record, source: Source, *, reading: ReadOptions, risk: RiskOptions) -> bool:
        """Whether every field is there, and each row's classifier gives its rule and its risk again."""
        from ..files.instance import problem_of
        from ..files.reading import load_instance
        from ..result import Status

        instance = load_instance(source, reading, risk)
        problem, rows = problem_of(instance, risk), record[self.rows_key]
        for row in rows:
            classifier = stored_classifier(row)
            counted = self.recount(row, classifier, problem) | {
                "rule": classifier.rule(problem.X),
                "status": Status(row["status"]),
            }
            if not (
                set(self.csv_fields) <= {*row, *record}
                and agree({name: row[name] for name in counted}, counted)
            ):
                return False
        list(self.remarks(record))  # raises where a field that they need is gone
        return all(record[name] == value for name, value in _summary(rows, instance, problem).items())

    def run(
        self,
        tasks: Sequence[Task],
        batch: BatchOptions,
        output: Format | None,
        keep: Callable[[Record], None] | None = None,
    ) -> BatchReport:
        """`keep` sees each finished record before it is printed, so that a closed pipe cannot cost it."""

        def on_record(record: Record) -> None:
            if keep and record["status"] != "error":
                keep(record)
            if output == Format.JSON:
                _print_json(record)
            elif output == Format.TABLE:
                self._print_table(record)

        report = run_with_progress(tasks, batch, on_record)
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
        print_rows(self.table_fields, list(map(self.shown, record[self.rows_key])))
        self.print_more(record)
        remarks = (*miss_cost_remarks([record]), *self.remarks(record))
        print(*map(printable, remarks), "", sep="\n", flush=True)

    def _print_csv(self, records: list[Record]) -> None:
        flat = [
            record
            | {
                "features": ", ".join(record.get("features", ())),
                "estimated_propensity": estimated_by(record),
            }
            | row
            for record in records
            for row in record.get(self.rows_key, [{}])
        ]
        optional = (
            name for name in self.optional_csv_fields if any(row.get(name) is not None for row in flat)
        )
        header = ("instance", *self.csv_fields, "features", "error", *optional)
        write_csv(sys.stdout, header, ([_csv_cell(row.get(name)) for name in header] for row in flat))


def print_rows(fields: Sequence[str], rows: list[Record]) -> None:
    """Of the fields, those that some row has."""
    filled = [name for name in fields if any(row.get(name) is not None for row in rows)]
    rules = RulesBelow()
    cells = ([(rules.cell if name == "rule" else _cell)(row[name]) for name in filled] for row in rows)
    print_table(filled, cells)
    rules.print()


def _summary(rows: list[Record], instance: "Instance", problem: "Problem") -> Record:
    return {
        "status": next((row["status"] for row in rows if row["status"] not in ("optimal", None)), "optimal"),
        "n": len(problem.X),
        "labelled": int(problem.terms.labelled.sum()),
        "features": list(instance.features),
        "columns": instance.columns,
    }


def _json_row(row: dict[Any, Any], instance: "Instance") -> Record:
    from ..model_file import model_document
    from ..studies.fitted_estimator import FittedEstimator

    finite = {k: None if isinstance(v, float) and not math.isfinite(v) else v for k, v in row.items()}
    is_rule = not isinstance(row["classifier"], FittedEstimator)
    return finite | {"classifier": model_document(row["classifier"], instance.one_hot) if is_rule else None}


def _print_json(record: Record) -> None:
    print(json.dumps(record), flush=True)


def _csv_cell(value: Any) -> Any:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, dict) else value


def _cell(value: Any) -> str:
    return f"{value: .4f}" if isinstance(value, float) else "" if value is None else str(value)
