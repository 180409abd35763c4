"""The build systems that the forge knows, in the order in which it prefers them."""

import re
from dataclasses import replace

from aerbench.core.files import Files
from aerbench.lab.forge.choices import Choices
from aerbench.suites.programs.recipe import Recipe

_PLACES = 'prefix="$PREFIX" PREFIX="$PREFIX"'
_INSTALL = 'make install DESTDIR="$DESTDIR"'
_CHECK = "make -k -i check || make -k -i test || make -k -i tests"
_SYSTEMS = {
    r"Cargo\.toml": Recipe(
        "cargo",
        configure="",
        build='CARGO_HOME=/tmp/cargo cargo build --release --offline --jobs "$JOBS"',
        check="CARGO_HOME=/tmp/cargo cargo test --release --offline --no-fail-fast --tests",
    ),
    r"CMakeLists\.txt": Recipe(
        "cmake",
        configure="cmake -S . -B .build -DCMAKE_BUILD_TYPE=Release -DBUILD_SHARED_LIBS=OFF "
        '-DCMAKE_INSTALL_PREFIX="$PREFIX"',
        build='cmake --build .build --parallel "$JOBS"',
        install="cmake --install .build",
        check='cd .build && ctest --timeout 20 --parallel "$JOBS"',
    ),
    r"configure(\.ac|\.in)?": Recipe(
        "autotools",
        configure="{ [ -f configure ] || autoreconf --force --install; } && "
        './configure --prefix="$PREFIX" --disable-shared',
        build='make -j "$JOBS"',
        install=_INSTALL,
        check=_CHECK,
    ),
    r"(GNUm|M|m)akefile": Recipe("make", "", f'make -j "$JOBS" {_PLACES}', f"{_INSTALL} {_PLACES}", _CHECK),
}


def recipes_for(source: Files, choices: Choices) -> list[Recipe]:
    """Those worth trying, the likeliest first."""
    found = [
        recipe
        for marker, recipe in _SYSTEMS.items()
        if (
            recipe.system == choices.system
            if choices.system
            else any(re.fullmatch(marker, path) for path in source)
        )
    ]
    given = choices.model_dump(
        include={"configure", "build", "install", "check", "executable"}, exclude_none=True
    )
    if choices.build:
        return [replace(found[0] if choices.system else Recipe("its own command", "", ""), **given)]
    in_turn = [
        replace(each, build=each.build.replace(' -j "$JOBS"', ""))
        for each in found
        if "make -j" in each.build
    ]
    return [replace(recipe, **given) for recipe in (*found, *in_turn)]
