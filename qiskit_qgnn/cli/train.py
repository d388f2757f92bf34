"""qgnn train."""

from pathlib import Path
from typing import Annotated

from typer import Option

from qiskit_qgnn.cli.console import check_writable, notify, progress_bar


def train(
    recipe: Annotated[str, Option(help="A shipped recipe's name, or a TOML file.")],
    out: Annotated[Path, Option(help="The model file to write.")],
    seed: Annotated[int | None, Option(help="Replaces the recipe's seed.")] = None,
) -> None:
    """Train a model. After Ctrl-C or a crash, the same command carries on."""
    from qiskit_qgnn import training

    check_writable(out)
    checkpoint = out.with_name(out.name + ".checkpoint")
    if checkpoint.exists():
        notify(f"resuming from {checkpoint}")
    try:
        with progress_bar("training") as report:
            model = training.train(
                recipe,
                seed=seed,
                checkpoint=checkpoint,
                callbacks=[lambda at: report(at.done, at.total, f"loss {at.fit.history[-1].loss:.4f}")],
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
