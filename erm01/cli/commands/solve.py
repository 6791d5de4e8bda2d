"""`erm01 solve`."""

import sys
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

import typer

from ...batch import BatchOptions, BeforeProof, Task
from ...batch.runner import runs_here
from ...disk.outputs import atomic_writer, write_csv, write_json
from ...disk.source import Source
from ...errors import InputError
from ...files.options import ReadOptions
from ...files.paths import expand_paths
from ...files.records import Record, consensus_fields, proof_fields, result_record
from ...problem.options import RiskOptions
from ...solving.options import AutoCheckpoint, SearchOptions
from ...wording import printable
from ..batches import run_and_render, sharing_cluster
from ..flags.checks import check_paths, check_sampling, with_cost, wrong_usage
from ..flags.given import flags_of, stored_options
from ..flags.shared import Checkpoint, CostColumn, OutputFormat, Paths
from ..flags.spelling import as_typed
from ..live_line import LiveLine
from ..render import Format
from ..reports.solve import solve_view

if TYPE_CHECKING:
    from ...problem.checked import Problem
    from ...solving.consensus import Consensus
    from ...solving.controls import OnProgress
    from ...solving.result import Result

_proof = partial(typer.Option, rich_help_panel="Proof")
_consensus = partial(typer.Option, rich_help_panel="Consensus")


def solve(
    paths: Paths,
    *,
    output: OutputFormat = Format.TABLE,
    save: Annotated[Path | None, typer.Option(metavar="MODEL.json", help="Save the classifier.")] = None,
    cost: CostColumn = None,
    checkpoint: Checkpoint = None,
    proof: Annotated[
        Path | None, _proof(metavar="FILE", help="Write a proof, for erm01 verify to check.")
    ] = None,
    proofs: Annotated[bool, _proof("--proofs", help="Write a proof beside each result in --out.")] = False,
    consensus: Annotated[
        bool, _consensus("--consensus", help="Average the near-optimal hyperplanes: better on new rows.")
    ] = False,
    seed: Annotated[
        int | None, _consensus(metavar="N", min=0, help="The seed of the consensus. Default: 0.")
    ] = None,
    shares: Annotated[
        Path | None,
        _consensus(metavar="FILE.csv", help="Write the share of those rules that call each row positive."),
    ] = None,
    reading: ReadOptions,
    risk: RiskOptions,
    search: SearchOptions,
    batch: BatchOptions,
) -> None:
    """Find the classifier of least risk for each file, and prove it.

    Exit codes: 0 all proved, 1 some failed, 2 wrong usage, 3 some unproved, 130 interrupted.
    """
    reading = with_cost(reading, risk, cost)
    check_sampling(risk)
    files = expand_paths(paths)
    check_paths(
        files, reading.other_files, batch.out, save=save, shares=shares, checkpoint=checkpoint, proof=proof
    )
    options = stored_options("solve", reading, risk, search)
    unlimited = stored_options("solve", reading, risk, replace(search, time_limit=None, work_limit=None))
    with wrong_usage():
        search = replace(
            search, checkpoint=checkpoint, consensus_seed=_seed(consensus, seed, shares, reading)
        )
        search.check_beside(risk)
        if proof or proofs:
            _check_proofs(proof, proofs, search, batch)
            options["proof"] = True
    if consensus:
        options["consensus"] = {"seed": search.consensus_seed, "shares": shares is not None}
    search, batch = sharing_cluster(search, batch, len(files))
    line = LiveLine(len(files))
    on_progress = line.show if runs_here(batch, len(files)) else None
    work = _Solve(reading, risk, search, shares is not None, bool(proof or proofs), on_progress)
    kept: dict[str, Any] = {"goes_on": True} if checkpoint else {"checkpoint_options": unlimited}
    tasks = [
        Task(file, work, options, file, proof=proof or proofs, unlabelled=reading.unlabelled, **kept)
        for file in files
    ]
    report = run_and_render(tasks, batch, solve_view(len(files)), output, partial(_save, save, shares), line)
    for record in report.records:
        if "proof" in record:
            command = as_typed(["erm01", "verify", record["proof"], record["instance"]])
            choice = record.get("size_choice")
            family = search.family.of_size(choice["size"]) if choice else search.family
            check = " ".join(["To check the proof, run:", command, *flags_of(reading, risk, family)])
            print(printable(check), file=sys.stdout if output == Format.TABLE else sys.stderr)
    raise typer.Exit(report.exit_code)


@dataclass(frozen=True)
class _Solve:
    """The work on one file."""

    reading: ReadOptions
    risk: RiskOptions
    search: SearchOptions
    with_shares: bool
    with_proof: bool
    on_progress: "OnProgress"

    def __call__(self, source: Source, threads: int, checkpoint: str | None = None) -> Record | BeforeProof:
        from ...files.reading import load_problem
        from ...solving.estimating import allowance_to_estimate
        from ...solving.pipeline import solve_and_warn

        allowance = allowance_to_estimate(self.search.time_limit, self.on_progress)
        instance, problem = load_problem(source, self.reading, self.risk, allowance=allowance)
        kept = AutoCheckpoint(checkpoint) if checkpoint else self.search.checkpoint
        result = solve_and_warn(
            problem, replace(self.search, threads=threads, checkpoint=kept), self.on_progress
        )
        record = result_record(result, instance, problem)
        if self.search.consensus_seed is not None:
            mean = cast("Consensus", result)
            record |= consensus_fields(mean, self.search.consensus_seed)
            if self.with_shares:
                record["positive_shares"] = mean.positive_share(problem.given.X).tolist()
        return BeforeProof(record, partial(self._prove, result, problem)) if self.with_proof else record

    def _prove(self, result: "Result", problem: "Problem", threads: int, proof: str) -> Record:
        from ...solving.proofs.writing import with_proof

        search = replace(self.search, threads=threads, proof=proof)
        return proof_fields(with_proof(result, problem, search, self.on_progress))


def _seed(consensus: bool, seed: int | None, shares: Path | None, reading: ReadOptions) -> int | None:
    if not consensus and (seed is not None or shares):
        raise InputError(
            f"{'--shares' if shares else '--seed'} needs --consensus; add that, or leave it out."
        )
    if shares and reading.drop_missing:
        raise InputError(
            "--shares writes a line for every row, and --drop-missing leaves some out; use --encode for gaps."
        )
    return (seed or 0) if consensus else None


def _check_proofs(proof: Path | None, proofs: bool, search: SearchOptions, batch: BatchOptions) -> None:
    if proof and proofs:
        raise InputError("--proof names a file, and --proofs puts it in --out; give one of them.")
    if proofs and not batch.out:
        raise InputError("--proofs needs --out DIR; for one instance, --proof FILE will do.")
    search.require_proofs("proofs" if proofs else "proof")


def _save(model: Path | None, shares: Path | None, record: Record) -> None:
    if model:
        write_json(model, record["classifier"])
    if shares:
        with atomic_writer(shares) as stream:
            write_csv(stream, ["positive_share"], ([share] for share in record["positive_shares"]))
