"""`python -m comanip.inference.training`: make the network and the profile that comanip ships."""

from pathlib import Path

import click
import numpy as np
from tqdm import tqdm

from comanip.errors import ComanipError
from comanip.folders import check_unused, new_file
from comanip.inference.fitting.motor import fit_motor, plan_model_reach
from comanip.inference.fitting.profile import is_usable
from comanip.inference.goal.model import USUAL_WIDTH, GoalModel
from comanip.inference.goal.network import SHIPPED_NETWORK
from comanip.inference.profile import DEFAULT_PROFILE, load_profile, save_profile
from comanip.inference.training.descent import STEPS, train_network
from comanip.inference.training.examples import REACHES, Examples, make_up_examples, vary_recordings
from comanip.tables.reach_files import read_reaches


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("more", nargs=-1, type=click.Path(exists=True, dir_okay=False, path_type=Path))
def train(folder: Path, file: Path, more: tuple[Path, ...]) -> None:
    """Write network.npz and default_profile.yaml into FOLDER, from the people in FILE.

    The network also sees those in the MORE files. Each person counts alike.
    """
    network_file, profile_file = folder / SHIPPED_NETWORK.name, folder / DEFAULT_PROFILE.name
    try:
        check_unused(network_file)
        reaches = list(filter(is_usable, read_reaches(file)))
        others = [reach for path in more for reach in read_reaches(path) if is_usable(reach)]
        motor, people = fit_motor(reaches, USUAL_WIDTH), len({reach.subject for reach in reaches})
        fitted = {"motor": motor, "goal": GoalModel(model_reach=plan_model_reach(motor))}
        source = {"source": f"{len(reaches)} reaches of {people} people in {file.name}"}
        save_profile(load_profile().model_copy(update=fitted | source), profile_file)
    except ComanipError as error:
        raise click.ClickException(str(error)) from error
    random = np.random.default_rng(0)
    parts = [make_up_examples(REACHES, random), vary_recordings(reaches + others, REACHES, random)]
    with tqdm(total=STEPS, desc="Training", disable=None) as bar:
        network = train_network(Examples.join(parts), STEPS, random, lambda _: bar.update())
    with new_file(network_file) as draft:
        network.save(draft)


if __name__ == "__main__":
    train()
