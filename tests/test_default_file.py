import re

from comanip.config import Config, declarations, load_config, read_parameter_file
from comanip.default_file import find_default_file, write_default_file


def test_the_shipped_file_describes_the_present_parameters():
    def comments(text):
        return [line for line in text.splitlines() if line.lstrip().startswith("##")]

    shipped = find_default_file().read_text(encoding="utf-8")
    assert comments(shipped) == comments(write_default_file()), "Run `make parameters`."


def test_with_every_line_switched_on_it_sets_each_parameter_to_its_default(tmp_path):
    file = tmp_path / "all.yaml"
    file.write_text(re.sub(r"^    #(?!#)", "    ", write_default_file(), flags=re.M), "utf-8")
    assert read_parameter_file(file).keys() == declarations().keys()
    assert load_config(file) == Config()
