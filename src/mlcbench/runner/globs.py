"""What `glob(...)` matched and cannot run is left out and named. A choice that is typed out is refused."""

from mlcbench.config.cells import Cell
from mlcbench.config.loading import working_directory_importable
from mlcbench.errors import InputError
from mlcbench.runner.display import Display
from mlcbench.runner.usage import Scope, watching


def without_misfits(jobs: list[list[Cell]], display: Display) -> list[list[Cell]]:
    cells = [cell for job in jobs for cell in job]
    if any(map(_lacks_its_file, cells)):
        display.warn("Left out dataset=file: it needs a dataset.path.")
    misfits = set()
    if doubtful := {cell.name: cell for cell in cells if cell.globbed - {"dataset"}}:
        from mlcbench.config.method_checks import check_method  # late, as it imports scikit-learn

        configs = [cell.method.to_config() for cell in doubtful.values()]
        with working_directory_importable(), watching(Scope(configs)):
            for name, cell in doubtful.items():
                try:
                    check_method(cell.method)
                except InputError as error:
                    display.warn(f"Left out {name}: {error}")
                    misfits.add(name)
    kept = [[cell for cell in job if cell.name not in misfits and not _lacks_its_file(cell)] for job in jobs]
    if not any(kept):
        raise InputError("Nothing that glob matched can run.")
    return [job for job in kept if job]


def _lacks_its_file(cell: Cell) -> bool:
    return "dataset" in cell.globbed and cell.choices["dataset"] == "file" and not cell.data.is_users
