# PyInstaller's recipe for all three systems. packaging/freeze.py prepares the folder that it is given.
import os
import sys
from pathlib import Path

sys.path.insert(0, SPECPATH)
import contents
import notices
from product import COPYRIGHT, IDENTIFIER, MIME_TYPE, RUNTIME_FOLDER, VERSION

stage = Path(sys.argv[1])
source = stage / "source"
resources = source / "likeline" / "resources"
(resources / "notices.txt").write_text(notices.notices(), encoding="utf-8")

# Panels and lessons are imported by name, so every module is listed.
modules = [
    ".".join(path.relative_to(source).with_suffix("").parts) for path in source.glob("likeline/**/*.py")
]
found = Analysis(
    [str(source / "launcher.py")],
    pathex=[str(source)],
    hiddenimports=[name.removesuffix(".__init__") for name in modules]
    + [f"PySide6.Qt{name}" for name in contents.QT_MODULES]
    + [f"{name}.fonts" for name in ("ziamath", "ziafont")],
    datas=[(str(source / "likeline" / name), f"likeline/{name}") for name in ("resources", "manual")]
    + [
        (str(file.locate()), str(file.parent))
        for library in notices.shipped_libraries()
        for file in library.files
        if file.parts[0] in ("ziamath", "ziafont", "latex2mathml") and file.suffix in (".ttf", ".txt")
    ],
    excludes=list(contents.EXCLUDED_MODULES),
    # Windows has two programs, and each would hold its own copy of these large libraries.
    module_collection_mode={"scipy": "pyc", "pandas": "pyc"} if sys.platform == "win32" else None,
)


def in_wheel(origin):
    return "site-packages" in Path(origin).parts


def needed(place, origin, kind):
    from_system = kind == "BINARY" and not in_wheel(origin) and sys.platform != "darwin"
    return contents.ships(place) and (not from_system or contents.carried(Path(place).name))


def preferring_pythons_own(place, origin, kind):
    """A Python from conda-forge has its own expat, and cannot use the older one that Qt leads to."""
    own = Path(sys.base_prefix, "lib", place)
    is_shared = sys.platform == "linux" and kind == "BINARY" and not in_wheel(origin)
    return place, str(own) if is_shared and own.is_file() else origin, kind


files = [preferring_pythons_own(*entry) for entry in found.binaries + found.datas if needed(*entry)]

noticed = {file.parts[0] for library in notices.shipped_libraries() for file in library.files} | {
    "PyInstaller"
}
origins = [Path(origin).parts for _, origin, _ in found.pure + files if origin and in_wheel(origin)]
if unnoticed := {parts[parts.index("site-packages") + 1] for parts in origins} - noticed:
    sys.exit(f"These would ship with no licence notice: {sorted(unnoticed)}")

archive = PYZ(found.pure)


def program(name, **options):
    return EXE(
        archive,
        found.scripts,
        name=name,
        exclude_binaries=True,
        contents_directory=RUNTIME_FOLDER,
        upx=False,
        **options,
    )


if sys.platform == "win32":
    from PyInstaller.utils.win32 import versioninfo as info

    numbers = (*map(int, VERSION.split(".")[:3]), 0)
    texts = {"ProductName": "Likeline", "FileDescription": "Likeline", "LegalCopyright": COPYRIGHT}
    texts |= {"ProductVersion": VERSION, "FileVersion": VERSION}
    table = info.StringTable("080904B0", [info.StringStruct(*pair) for pair in texts.items()])
    described = info.VSVersionInfo(
        info.FixedFileInfo(numbers, numbers),
        [info.StringFileInfo([table]), info.VarFileInfo([info.VarStruct("Translation", [0x809, 1200])])],
    )
    look = {"icon": str(stage / "icons" / "likeline.ico"), "version": described}
    programs = [program("Likeline", console=False, **look), program("command", console=True, **look)]
else:
    programs = [
        program(
            "likeline",
            console=sys.platform != "darwin",
            codesign_identity=os.environ.get("MACOS_IDENTITY") or None,
        )
    ]

folder = COLLECT(*programs, files, name="Likeline", upx=False)

if sys.platform == "darwin":
    document = f"{IDENTIFIER}.document"
    BUNDLE(
        folder,
        name="Likeline.app",
        icon=str(stage / "icons" / "likeline.icns"),
        bundle_identifier=IDENTIFIER,
        version=VERSION,
        info_plist={
            "CFBundleVersion": VERSION,
            "LSMinimumSystemVersion": "15.0",  # what PySide's binaries are built for
            "LSApplicationCategoryType": "public.app-category.education",
            "NSHumanReadableCopyright": COPYRIGHT,
            "CFBundleDocumentTypes": [
                {
                    "CFBundleTypeName": "Likeline document",
                    "CFBundleTypeRole": "Editor",
                    "LSHandlerRank": "Owner",
                    "LSItemContentTypes": [document],
                },
                {
                    "CFBundleTypeName": "Table",
                    "CFBundleTypeRole": "Viewer",
                    "LSHandlerRank": "Alternate",
                    "LSItemContentTypes": ["public.delimited-values-text", "public.spreadsheet"],
                },
            ],
            "UTExportedTypeDeclarations": [
                {
                    "UTTypeIdentifier": document,
                    "UTTypeDescription": "Likeline document",
                    "UTTypeConformsTo": ["public.data", "public.content"],
                    "UTTypeIconFile": "likeline.icns",
                    "UTTypeTagSpecification": {
                        "public.filename-extension": ["likeline", "likeline-lesson", "likeline-hand-in"],
                        "public.mime-type": MIME_TYPE,
                    },
                }
            ],
        },
    )
