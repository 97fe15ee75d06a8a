"""The ``%hds`` magic."""

import argparse
import shlex
from typing import Any

from .command_options import add_cohort_options, explorer_arguments


def register(shell: Any) -> None:
    from IPython.core.error import UsageError
    from IPython.core.magic import no_var_expand

    @no_var_expand
    def hds(line: str) -> Any:
        """%hds [VARIABLE or FILE] [--time COLUMN --event COLUMN --markers COLUMN ...]

        Open the explorer. Whatever is not given is chosen in its set-up step. It takes the
        options that ``hds-widgets open --help`` lists, such as --competing-value, --no-competing,
        --cause, --controls, --weight, --strata and --group.
        """
        from .widgets.explorer import explore

        parser = argparse.ArgumentParser(prog="%hds")
        parser.add_argument("data", nargs="?")
        add_cohort_options(parser, required=False)
        words = shlex.shlex(line, posix=True)
        words.whitespace_split, words.escape, words.commenters = True, "", ""  # Windows paths
        try:
            options = parser.parse_args(list(words))
        except SystemExit:
            raise UsageError("See %hds? for the options.") from None
        data = shell.user_ns.get(options.data, options.data)
        return explore(data, **explorer_arguments(options))

    shell.register_magic_function(hds, "line")
