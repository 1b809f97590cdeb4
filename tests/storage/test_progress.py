import shutil
from pathlib import Path

import pytest

from p2p_chicago.storage.data_folder import Home
from p2p_chicago.storage.disk import StorageError
from p2p_chicago.storage.progress import Progress, add_progress, has_progress, load_progress

GOLDEN = Path(__file__).with_name("golden") / "2" / "progress.json"


def test_the_golden_file_opens_whole(tmp_path):
    shutil.copy(GOLDEN, tmp_path)
    assert load_progress(Home(tmp_path)) == Progress(lessons=("place", "street"), puzzles=(1, 2, 17))


def test_progress_adds_up_to_the_golden_file(tmp_path):
    assert not has_progress(Home(tmp_path))
    add_progress(Home(tmp_path), lessons=["street"], puzzles=[17, 2])
    add_progress(Home(tmp_path), lessons=["place"], puzzles=[1, 2])
    assert (tmp_path / "progress.json").read_text() == GOLDEN.read_text()


@pytest.mark.parametrize(("text", "said"), [('{"puzzles": ["x"]}', "damaged"), ('{"version": 9}', "Upgrade")])
def test_a_file_that_cannot_be_read_is_left_alone(tmp_path, text, said):
    (tmp_path / "progress.json").write_text(text)
    with pytest.raises(StorageError, match=said):
        add_progress(Home(tmp_path), puzzles=[1])
    assert (tmp_path / "progress.json").read_text() == text
