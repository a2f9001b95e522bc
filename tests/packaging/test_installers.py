import icons
import pytest
from PySide6.QtCore import QBuffer, QByteArray
from PySide6.QtGui import QImage, QImageReader
from search_path import edited

FOLDER = "C:\\Users\\Зоя\\Likeline"


@pytest.mark.parametrize("path", ["", "C:\\a", "%USERPROFILE%\\bin;;C:\\b;", f"{FOLDER} 2;{FOLDER}\\bin"])
def test_uninstalling_leaves_the_path_as_it_was(path):
    installed = edited(path, FOLDER, listed=True)
    assert installed.split(";")[-1] == FOLDER
    assert edited(installed, FOLDER, listed=True) == installed
    assert edited(installed, FOLDER, listed=False) == path


def test_the_folder_is_found_on_the_path_however_it_is_spelt():
    assert edited(f'C:\\a;"{FOLDER.upper()}\\";C:\\b', FOLDER, listed=False) == "C:\\a;C:\\b"


def pictures_in(content, kind):
    buffer = QBuffer()
    buffer.setData(QByteArray(content))
    reader = QImageReader(buffer, kind)
    return [reader.read() for index in range(reader.imageCount()) if reader.jumpToImage(index)]


def test_qt_reads_every_size_back_from_the_icon_files():
    from_ico = pictures_in(icons.ico(icons.SIZES), b"ico")
    assert from_ico == [QImage.fromData(icons.png(size)) for size in icons.SIZES]
    assert sorted(image.width() for image in pictures_in(icons.icns(), b"icns")) == [
        32,
        64,
        128,
        256,
        512,
        1024,
    ]
