"""A file that is not what was wanted is refused as what it is."""

import gzip

import pytest
from PIL import Image

import hopfloom as hl


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (lambda path: Image.new("L", (2, 2)).save(path, "PNG"), "it is a PNG picture"),
        (lambda path: Image.new("L", (2, 2)).save(path, "JPEG"), "it is a JPEG picture"),
        (lambda path: path.write_bytes(gzip.compress(b"ticks = 1")), "gzip"),
        (lambda path: path.write_bytes(bytes(range(255, -1, -1))[2:]), "binary data"),
        (lambda path: path.write_text("title = 'é'", "utf-16"), "UTF-16"),
        (lambda path: path.write_text("title = 'é'", "latin-1"), "not text in UTF-8"),
    ],
)
@pytest.mark.parametrize("read", [hl.open, hl.Palette.load])
def test_a_file_of_another_type(tmp_path, read, write, message):
    write(tmp_path / "a.toml")
    with pytest.raises(hl.HopfloomError, match=message):
        read(tmp_path / "a.toml")


def test_a_run_is_known_by_its_contents(tmp_path):
    hl.save(field := hl.Field(size=(4, 4, 4)), tmp_path / "a.hopf")
    path = (tmp_path / "a.hopf").rename(tmp_path / "a.hopf.part")
    assert hl.open(path).digest() == field.digest()
    with pytest.raises(hl.HopfloomError, match="it is a saved run"):
        hl.Palette.load(path)
    path.write_bytes(path.read_bytes()[:-50])
    with pytest.raises(hl.HopfloomError, match="its end is missing"):
        hl.open(path)


@pytest.mark.parametrize(
    ("line", "name"),
    [
        *((line, "no-break space") for line in ("ticks\xa0= 1", "ticks =\xa01", "ticks = 1\xa0000", "\xa0[world]")),
        ("\u200bticks = 1", "zero width space"),
        ("about = \u201cMine\u201d", "left double quotation mark"),
    ],
)
def test_a_character_that_only_looks_right_is_named_with_its_line(tmp_path, line, name):
    (tmp_path / "a.toml").write_text(f"title = 'a\xa0b'  # here\xa0it may stand\r\n\r\n{line}\r\n", "utf-8")
    with pytest.raises(hl.HopfloomError, match=rf"the {name} \(U\+....\) at line 3,"):
        hl.open(tmp_path / "a.toml")
