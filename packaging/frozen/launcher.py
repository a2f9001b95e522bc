"""Where the frozen app starts: the likeline command, and the few jobs that only an installed copy has."""

import sys
from pathlib import Path


def launch() -> object:
    match sys.argv[1:]:
        case ["--smoke-test", folder]:
            import smoke

            return smoke.run(Path(folder))
        case ["--add-to-path" | "--remove-from-path" as job]:
            import search_path

            return search_path.update(Path(sys.executable).parent, listed=job == "--add-to-path")
        case _:
            from likeline.cli.main import main

            return main()


if __name__ == "__main__":
    sys.exit(launch())  # type: ignore[arg-type]
