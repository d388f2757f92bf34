"""qgnn train."""

from pathlib import Path
from typing import Annotated

from typer import Option

from qiskit_qgnn.cli.console import check_writable, notify, progress_bar
from qiskit_qgnn.support.errors import InputError


def train(
    recipe: Annotated[str, Option(help="A shipped recipe's name, or a TOML file.")],
    out: Annotated[Path, Option(help="The model file to write.")],
    seed: Annotated[int | None, Option(help="Replaces the recipe's seed.")] = None,
) -> None:
    """Train a model. After Ctrl-C or a crash, the same command carries on."""
    from qiskit_qgnn import training

    if out.suffix.lower() != ".json":
        raise InputError(f"--out is {str(out)!r}; give a file name that ends in .json")
    check_writable(out)
    checkpoint = out.with_name(out.name + ".checkpoint")
    if checkpoint.exists():
        notify(f"resuming from {checkpoint}")
    try:
        with progress_bar("training") as display:
            model = training.train(
                recipe,
                seed=seed,
                checkpoint=checkpoint,
                callbacks=[
                    lambda at: display.update(at.done, at.total, f"loss {at.fit.history[-1].loss:.4f}")
                ],
            )
    except KeyboardInterrupt:
        notify("stopped; run the same command to carry on")
        raise
    model.save(out)
    checkpoint.unlink()
    validation = model.provenance["validation"]
    print(
        f"Wrote {out}: {len(model.angles)} angles, "
        f"score {validation['score']:.4f} on {validation['graphs']:,} validation graphs"
    )
