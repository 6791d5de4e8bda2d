"""A pickle names each class by its module, and holds the fields that the class had then."""

import inspect
import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

# The modules of 0.1.0 whose objects could be pickled, each with those that hold its classes now.
MOVED = {
    "classifiers": ("families.linear.classifier", "families.stump"),
    "consensus": ("files.migrations.reshaped",),
    "encoding": (),
    "encoding.codes": ("columns.codes",),
    "encoding.table": ("columns.encoding", "files.migrations.reshaped"),
    "encoding.words": ("columns.words",),
    "estimators.calibrated_logistic": ("problem.fitting.calibrated_logistic",),
    "fitting": (),
    "fitting.calibrated_logistic": ("problem.fitting.calibrated_logistic",),
    "inputs": ("columns.inputs",),
    "missing_codes": ("columns.missing_codes",),
    "one_hot": ("files.migrations.reshaped",),
    "proofs": (),
    "proofs.verifying": ("solving.proofs.verifying",),
    "propensity": (),
    "propensity.estimate": ("problem.propensity.estimate",),
    "result": ("solving.result",),
    "scorecards": ("families.scorecard.classifier",),
    "trees": ("families.tree.classifier", "families.tree.nodes"),
}


class MovedModules:
    """An import finder. It comes last, so it is asked only for a module that is no longer there."""

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        is_ours = name.startswith("erm01.") and name.removeprefix("erm01.") in MOVED
        return ModuleSpec(name, self, is_package=True) if is_ours else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        for home in MOVED[module.__name__.removeprefix("erm01.")]:
            vars(module).update(inspect.getmembers(import_module(f"erm01.{home}"), inspect.isclass))


def find_moved_modules() -> None:
    sys.meta_path.append(MovedModules())


def estimator_state(kind: type, state: dict[str, Any]) -> dict[str, Any]:
    """An estimator that was pickled before it had an option takes that option's default."""
    parameters = inspect.signature(kind).parameters.values()
    later = {p.name: p.default for p in parameters if p.default is not p.empty}
    if "classes_" in state:
        later |= {"pos_label_": state["classes_"][-1]}
    if type(inner := state.get("estimator_")).__name__ == "CalibratedLogistic":
        vars(inner).setdefault("signs", None)
    return later | state


def verification_state(state: dict[str, Any]) -> dict[str, Any]:
    """One of 0.1.0 was about hyperplanes or stumps, and kept no words."""
    if "rivals" in state:
        return state
    from ...families.linear.proofs import words_for
    from ...solving.proofs.claims import Measure

    rivals = words_for(state["family"] == "stump", state["max_features"], state["signs"])
    return state | {"rivals": rivals, "measure": Measure(meaning="", definition="")}
