"""Finding what is wrong with a configuration before any process starts."""

from comanip.config import Config


def check_config(config: Config) -> None:
    """Load what the parameters name. The defaults are known to load, and are skipped for speed."""
    defaults = Config()
    if config.task.strategy != defaults.task.strategy:
        from comanip.control.strategies.registry import find_strategy

        find_strategy(config.task.strategy)
    if config.profile:
        config.load_profile()
    if config.inference.goals_file:
        from comanip.tables.goal_files import read_goal_file

        read_goal_file(config.inference.goals_file, config.inference.width)


def check_simulation(config: Config) -> None:
    check_config(config)
    if config.robot != Config().robot:
        config.load_arm()
    if config.sim.view:
        from comanip.sim.arms.physics import check_screen

        check_screen(config)
    if config.sim.physics == "gazebo":
        from comanip.sim.arms.gazebo_env import find_gazebo

        find_gazebo()
    if config.sim.reaches:
        config.read_reaches(config.sim.reaches)
